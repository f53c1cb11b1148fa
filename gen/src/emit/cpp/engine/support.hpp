// The small types that every other header uses, and all that they need of the standard library.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace attrs {

using namespace std::string_view_literals;

/// The integers of a spec. They hold every signed and unsigned 64-bit value.
__extension__ typedef __int128 Int;

/// The decimal digits of an integer.
inline std::string to_string(Int value) {
  std::string reversed;
  for (Int rest = value; rest != 0 || reversed.empty(); rest /= 10)
    reversed += static_cast<char>('0' + (value < 0 ? -(rest % 10) : rest % 10));
  if (value < 0) reversed += '-';
  return std::string(reversed.rbegin(), reversed.rend());
}

/// A view of a constant array.
template <class T> class Span {
public:
  constexpr Span() = default;
  template <std::size_t N> constexpr Span(const T (&items)[N]) : first(items), count(N) {}

  constexpr const T *begin() const { return first; }
  constexpr const T *end() const { return first + count; }
  constexpr std::size_t size() const { return count; }
  constexpr bool empty() const { return count == 0; }
  constexpr const T &operator[](std::size_t at) const { return first[at]; }

private:
  const T *first = nullptr;
  std::size_t count = 0;
};

namespace detail {

/// Has `names` for each enumeration of a spec's names.
template <class Enum> struct Names;

template <class T> struct Identity {
  using Type = T;
};

/// A parameter of this type takes no part in deducing `T`.
template <class T> using Given = typename Identity<T>::Type;

/// Lets a constant name the fields that it sets, since C++17 has no designated initialisers.
template <class Self> struct Fields {
  template <class Field> constexpr Self with(Field Self::*field, const Given<Field> &value) const {
    Self changed = static_cast<const Self &>(*this);
    changed.*field = value;
    return changed;
  }
};

inline std::string cat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (std::string_view part : parts) text += part;
  return text;
}

template <class List, class T> bool contains(const List &list, const T &wanted) {
  for (const auto &item : list)
    if (item == wanted) return true;
  return false;
}

template <class List> std::string joined(const List &texts, std::string_view separator) {
  std::string all;
  std::string_view before;
  for (std::string_view text : texts) all.append(std::exchange(before, separator)).append(text);
  return all;
}

/// Sets an option by name. `options` has the name and the values of each, and `store` gets the two positions.
template <class List, class Store>
std::optional<std::string> set_option(const List &options, std::string_view name, std::string_view value, Store store) {
  std::vector<std::string_view> names;
  for (const auto &[known, values] : options) {
    if (known == name) {
      for (std::size_t at = 0; at < values.size(); ++at) {
        if (values[at] != value) continue;
        store(names.size(), at);
        return std::nullopt;
      }
      return cat({"invalid ", name, " '", value, "'; the values are ", joined(values, ", ")});
    }
    names.push_back(known);
  }
  return cat({"unknown option '", name, "'; the options are ", joined(names, ", ")});
}

} // namespace detail

/// An enumerator's name in the spec.
template <class Enum> constexpr std::string_view name_of(Enum value) {
  return detail::Names<Enum>::names[static_cast<std::size_t>(value)];
}

/// Every enumerator, in the spec's order.
template <class Enum> std::vector<Enum> all() {
  std::vector<Enum> values;
  while (values.size() != detail::Names<Enum>::names.size()) values.push_back(static_cast<Enum>(values.size()));
  return values;
}

/// The enumerator that has this name in the spec.
template <class Enum> constexpr std::optional<Enum> from_name(std::string_view name) {
  for (std::size_t at = 0; at != detail::Names<Enum>::names.size(); ++at)
    if (detail::Names<Enum>::names[at] == name) return static_cast<Enum>(at);
  return std::nullopt;
}

} // namespace attrs
