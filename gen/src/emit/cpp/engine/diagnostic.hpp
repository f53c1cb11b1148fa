// What the checks report.
#pragma once

#include "support.hpp"

namespace attrs {

/// How a diagnostic is shown unless the user asks otherwise.
enum class Severity {
  /// The program is rejected.
  Error,
  /// The program is accepted.
  Warning,
  /// A warning that is shown only on request.
  Off,
};

/// Another place that a diagnostic involves.
template <class L> struct Note {
  L place;
  std::string message;
};

/// A fault in a program. `L` is the caller's type for a place in the source.
template <class L> struct Diagnostic {
  /// A stable name: one of `diagnostic_names()`.
  std::string_view name;
  /// Its default severity.
  Severity severity;
  /// What is wrong.
  std::string message;
  /// Where.
  L place;
  /// The other places involved.
  std::vector<Note<L>> notes;
};

/// A rule of the spec, as the reason for a decision.
struct Rule {
  /// The rule in words.
  std::string_view text;
  /// The spec's `file:line`.
  std::string_view origin;
};

namespace detail::code {

inline constexpr std::string_view subject = "attribute-subject";
inline constexpr std::string_view count = "attribute-argument-count";
inline constexpr std::string_view type = "attribute-argument-type";
inline constexpr std::string_view name = "attribute-argument-name";
inline constexpr std::string_view unknown = "unknown-attribute";
inline constexpr std::string_view unavailable = "unavailable-attribute";
inline constexpr std::string_view value = "attribute-argument-value";
inline constexpr std::string_view ignored = "ignored-attribute";
inline constexpr std::string_view deprecated = "deprecated-attribute";
inline constexpr std::string_view extension = "attribute-extension";
inline constexpr std::string_view compatibility = "attribute-compatibility";
inline constexpr std::string_view repeated = "repeated-attribute";
inline constexpr std::string_view mismatched = "mismatched-attribute";
inline constexpr std::string_view not_first = "attribute-not-on-first-declaration";
inline constexpr std::string_view late = "attribute-after-definition";
inline constexpr std::string_view excluded = "incompatible-attributes";
inline constexpr std::string_view incomplete = "attribute-requirement";
inline constexpr std::string_view conflict = "conflicting-attributes";
inline constexpr std::string_view on_callee = "attribute-on-callee";
inline constexpr std::string_view callee_mismatch = "callee-attribute-mismatch";

} // namespace detail::code
} // namespace attrs
