// Shows effects as text.
#pragma once

#include "arguments.hpp"

namespace attrs::detail {

inline std::string show(Int value) { return to_string(value); }
inline std::string show(bool flag) { return flag ? "true" : "false"; }
inline std::string show(std::string_view text) { return in_quotes(text); }

/// With the fewest digits that give the number back, and with a dot whatever the locale.
inline std::string show(double value) {
  std::string text;
  for (int digits = 15; digits <= 17 && ops::finite_value(text) != value; ++digits) {
    char printed[64];
    std::snprintf(printed, sizeof printed, "%.*g", digits, value);
    text.clear();
    for (char each : std::string_view(printed)) {
      if (contains("0123456789+-e"sv, each)) text += each;
      else if (!contains(text, '.')) text += '.';
    }
  }
  return text;
}

template <class T> std::string show(const std::vector<T> &list) {
  return cat({"[", joined(ops::map<Texts>(list, [](const T &item) { return show(item); }), ", "), "]"});
}

/// The base of a target that lists its effects. Its members are named as no effect can be.
struct Listing {
  Texts &Lines;

  explicit Listing(Texts &lines) : Lines(lines) {}

  /// Adds `target.effect(values)`.
  template <class... T> void Add(std::string_view name, const T &...values) {
    Lines.push_back(cat({name, "(", joined(Texts{detail::show(values)...}, ", "), ")"}));
  }
};

} // namespace attrs::detail
