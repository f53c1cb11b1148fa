// The functions of the expression language. Arithmetic saturates, and nothing is undefined.
#pragma once

#include "support.hpp"

namespace attrs::detail {

using Ints = std::vector<Int>;
using Texts = std::vector<std::string>;

namespace ops {

inline constexpr Int greatest = (Int(1) << 126) - 1 + (Int(1) << 126);
inline constexpr Int least = -greatest - 1;

inline Int add(Int a, Int b) {
  if (b < 0) return a < least - b ? least : a + b;
  return a > greatest - b ? greatest : a + b;
}

inline Int sub(Int a, Int b) {
  if (b < 0) return a > greatest + b ? greatest : a - b;
  return a < least + b ? least : a - b;
}

inline Int mul(Int a, Int b) {
  if (a == 0 || b == 0) return 0;
  if (a > 0 && b > 0) return a > greatest / b ? greatest : a * b;
  if (a < 0 && b < 0) return a < greatest / b ? greatest : a * b;
  return (a < 0 ? a < least / b : b < least / a) ? least : a * b;
}

inline Int div(Int a, Int b) { return b == 0 ? 0 : b == -1 ? sub(0, a) : a / b; }
inline Int rem(Int a, Int b) { return b == 0 ? a : b == -1 ? 0 : a % b; }
inline bool is_power_of_two(Int value) { return value > 0 && (value & (value - 1)) == 0; }
inline std::string digits(Int value) { return to_string(value); }

template <class T> Int len(const std::vector<T> &list) { return static_cast<Int>(list.size()); }
template <class T> T first(const std::vector<T> &list) { return list.empty() ? T() : list.front(); }
template <class T> T last(const std::vector<T> &list) { return list.empty() ? T() : list.back(); }

template <class T> T at(const std::vector<T> &list, Int index) {
  return index >= 0 && index < len(list) ? list[static_cast<std::size_t>(index)] : T();
}

template <class T> bool is_distinct(std::vector<T> list) {
  std::sort(list.begin(), list.end());
  return std::adjacent_find(list.begin(), list.end()) == list.end();
}

inline Int min(const Ints &list) { return list.empty() ? 0 : *std::min_element(list.begin(), list.end()); }
inline Int max(const Ints &list) { return list.empty() ? 0 : *std::max_element(list.begin(), list.end()); }
inline Ints reverse(const Ints &list) { return Ints(list.rbegin(), list.rend()); }
inline bool contains(const Ints &list, Int value) { return detail::contains(list, value); }

inline Int sum(const Ints &list) {
  Int total = 0;
  for (Int value : list) total = add(total, value);
  return total;
}

inline Int product(const Ints &list) {
  Int total = 1;
  for (Int value : list) total = mul(total, value);
  return total;
}

inline Ints pad(Ints list, std::size_t length, Int filler) {
  while (list.size() < length) list.push_back(filler);
  return list;
}

inline bool fits(const Ints &list, const Ints &limits) {
  for (std::size_t index = 0; index < list.size() && index < limits.size(); ++index)
    if (list[index] > limits[index]) return false;
  return true;
}

inline Texts texts(std::initializer_list<std::string_view> items) { return Texts(items.begin(), items.end()); }
inline Int count(const Texts &list) { return len(list); }
inline std::string first_text(const Texts &list) { return first(list); }
inline std::string last_text(const Texts &list) { return last(list); }
inline std::string text_at(const Texts &list, Int index) { return at(list, index); }
inline bool contains_text(const Texts &list, std::string_view text) { return detail::contains(list, text); }
inline bool is_distinct_text(const Texts &list) { return is_distinct(list); }
inline std::string join(const Texts &list, std::string_view separator) { return joined(list, separator); }
inline std::string concat(std::string_view a, std::string_view b) { return cat({a, b}); }
inline bool contains_part(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }
inline bool starts_with(std::string_view text, std::string_view part) { return text.substr(0, part.size()) == part; }

inline bool ends_with(std::string_view text, std::string_view part) {
  return text.size() >= part.size() && text.substr(text.size() - part.size()) == part;
}

/// The number of characters in UTF-8.
inline Int length(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

inline Texts split(std::string_view text, std::string_view separator) {
  Texts parts;
  for (std::size_t end; !separator.empty() && (end = text.find(separator)) != text.npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

template <class T, class Test> bool all(const std::vector<T> &list, Test test) {
  for (const T &item : list)
    if (!test(item)) return false;
  return true;
}

template <class T, class Test> bool any(const std::vector<T> &list, Test test) {
  for (const T &item : list)
    if (test(item)) return true;
  return false;
}

template <class T, class Test> std::vector<T> filter(const std::vector<T> &list, Test test) {
  std::vector<T> kept;
  for (const T &item : list)
    if (test(item)) kept.push_back(item);
  return kept;
}

template <class List, class T, class Change> List map(const std::vector<T> &list, Change change) {
  List changed;
  for (const T &item : list) changed.emplace_back(change(item));
  return changed;
}

inline bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

/// The value of decimal digits. It saturates.
inline Int decimal(std::string_view text) {
  Int value = 0;
  for (char digit : text) value = add(mul(value, 10), digit - '0');
  return value;
}

/// Takes a `+` or `-` off a text, and says whether it was `-`.
inline bool take_sign(std::string_view &text) {
  bool is_negative = starts_with(text, "-");
  if (is_negative || starts_with(text, "+")) text.remove_prefix(1);
  return is_negative;
}

/// The value of a decimal number such as `-1.5e3`, unless it is too large.
inline std::optional<double> finite_value(std::string_view text) {
  bool is_negative = take_sign(text);
  std::size_t letter = text.find_first_of("eE");
  std::string_view mantissa = text.substr(0, letter), exponent = letter == text.npos ? "0" : text.substr(letter + 1);
  bool is_small = take_sign(exponent);
  std::size_t dot = mantissa.find('.');
  std::string_view fraction = dot == text.npos ? "" : mantissa.substr(dot + 1);
  std::string whole = cat({mantissa.substr(0, dot), fraction});
  if (!is_digits(whole) || !is_digits(exponent)) return std::nullopt;
  // The locale chooses the decimal point, so `strtod` gets a number that has none.
  Int power = sub(mul(decimal(exponent), is_small ? -1 : 1), static_cast<Int>(fraction.size()));
  double value = std::strtod(cat({whole, "e", to_string(power)}).c_str(), nullptr);
  if (value > std::numeric_limits<double>::max()) return std::nullopt;
  return is_negative ? -value : value;
}

inline double float_value(std::string_view text) { return finite_value(text).value_or(0.0); }

/// -1, 0 or 1.
template <class T> int order(const T &a, const T &b) { return a < b ? -1 : b < a ? 1 : 0; }

inline Int compare_floats(std::string_view a, std::string_view b) { return order(float_value(a), float_value(b)); }

/// The numbers of a version such as `1.2.0`, without the zeros at its end.
inline std::optional<std::vector<std::uint64_t>> version(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (const std::string &part : split(text, ".")) {
    if (!is_digits(part) || decimal(part) > std::numeric_limits<std::uint64_t>::max()) return std::nullopt;
    numbers.push_back(static_cast<std::uint64_t>(decimal(part)));
  }
  while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
  return numbers;
}

inline Int compare_versions(std::string_view a, std::string_view b) {
  const std::vector<std::uint64_t> none;
  return order(version(a).value_or(none), version(b).value_or(none));
}

} // namespace ops
} // namespace attrs::detail
