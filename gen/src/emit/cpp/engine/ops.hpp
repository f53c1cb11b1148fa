// What an expression sees of attributes.
#pragma once

#include "attr.hpp"

namespace attrs::detail {

/// What a constraint sees of an entity, or of the attributes that reach a root.
struct Entity {
  /// In the order of `Parties::named`.
  std::vector<const Attr *> chosen;
  /// Where in `all` the chosen ones are.
  std::vector<std::size_t> positions;
  const std::vector<const Attr *> *all = nullptr;
  /// The name of its subject.
  std::string_view subject;

  const Attr &named(std::size_t at) const { return *chosen[at]; }

  bool has(AttrKind kind) const {
    return ops::any(*all, [&](const Attr *attr) { return attr->kind() == kind; });
  }
};

/// The attributes of one entity that a constraint is about.
struct Parties {
  /// It is checked for each choice of one use of each of these.
  Span<AttrKind> named;
  /// It asks only whether these are present.
  Span<AttrKind> asked;
};

/// A rule over some attributes.
struct Constraint : Fields<Constraint> {
  /// Gets an entity and its sibling.
  using Test = bool (*)(const Options &, const Entity &, const Entity &);

  std::string_view name;
  Severity severity;
  std::string_view message;
  Test holds;
  Parties own;
  /// What it reads of a sibling, if it spans siblings.
  std::optional<Parties> sibling;
  bool across_calls = false;

  constexpr Constraint(std::string_view code, Severity level, std::string_view text, Test test)
      : name(code), severity(level), message(text), holds(test) {}
};

namespace ops {

inline Ints args(const Attr &attr) {
  Ints values;
  Span<Param> params = params_of(attr.kind());
  for (std::size_t at = 0; at < params.size(); ++at)
    for (const Value &value : Slots::of(attr)[at])
      if (params[at].by_position && params[at].parent == top && value.kind == Value::Kind::Int)
        values.push_back(value.number);
  return values;
}

inline bool has(const std::vector<Attr> &list, AttrKind kind) {
  return any(list, [&](const Attr &attr) { return attr.kind() == kind; });
}

inline std::string_view as_text(const std::string &text) { return text; }
inline std::string_view as_text(const Float &number) { return number.text; }
inline std::string_view as_text(const Version &numbers) { return numbers.text; }

template <class T> std::string_view text_or(const std::optional<T> &value, std::string_view fallback) {
  return value ? as_text(*value) : fallback;
}

template <class T> Texts as_texts(const std::vector<T> &list) {
  return map<Texts>(list, [](const T &value) { return as_text(value); });
}

inline bool is_known(const Deferred &value) { return value.known.has_value(); }
inline bool is_known(const std::optional<Deferred> &value) { return !value || is_known(*value); }

inline bool is_known(const std::vector<Deferred> &list) {
  return all(list, [](const Deferred &value) { return is_known(value); });
}

inline Int known_or(const std::optional<Deferred> &value, Int fallback) {
  return value ? value->known.value_or(fallback) : fallback;
}

inline Ints known_ints(const std::vector<Deferred> &list) {
  Ints values;
  for (const Deferred &value : list)
    if (value.known) values.push_back(*value.known);
  return values;
}

} // namespace ops
} // namespace attrs::detail
