// The finer kinds of parameters, which only the checks know.
#pragma once

#include "support.hpp"

namespace attrs::detail {

/// What more there is to a parameter's values than its `ArgType` says.
enum class Form { Plain, Deferred, Float, Version, Pattern, Nested, Expr };

enum class Join { Max, Min, Sum, Union };

/// In the state `from`, a byte from `first` to `last` leads to the state `to`.
struct Step {
  std::size_t from;
  unsigned char first, last;
  std::size_t to;
};

/// A regular expression, as an automaton over bytes. It starts in the state 0.
struct Pattern {
  std::string_view text;
  /// Sorted by `from`.
  Span<Step> steps;
  /// The states in which a text may end.
  Span<std::size_t> ends;

  bool matches(std::string_view candidate) const {
    std::size_t state = 0;
    for (char each : candidate) {
      auto byte = static_cast<unsigned char>(each);
      const Step *step = std::partition_point(steps.begin(), steps.end(), [&](const Step &earlier) {
        return earlier.from < state || (earlier.from == state && earlier.last < byte);
      });
      if (step == steps.end() || step->from != state || step->first > byte) return false;
      state = step->to;
    }
    return contains(ends, state);
  }
};

} // namespace attrs::detail
