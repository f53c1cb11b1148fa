// Answers what the spec says about an attribute or a spelling.
#pragma once

#include "definitions.hpp"
#include "spellings.hpp"

namespace attrs {
namespace detail {

inline const Definition &definition(AttrKind kind) { return *definitions[static_cast<std::size_t>(kind)]; }

/// A rule that follows from the attribute's definition.
inline Rule rule(AttrKind kind, std::string_view text) { return {text, definition(kind).origin}; }

/// Where in the signature the parameter is that takes the argument at `index`, of those given by position in `parent`.
inline std::optional<std::size_t> position_in(AttrKind kind, Parent parent, std::size_t index) {
  Span<Param> params = definition(kind).params;
  std::optional<std::size_t> rest;
  for (std::size_t at = 0, passed = 0; at < params.size(); ++at) {
    if (params[at].parent != parent || !params[at].by_position) continue;
    if (passed++ == index) return at;
    rest = params[at].arity == Arity::Variadic ? std::optional(at) : std::nullopt;
  }
  return rest;
}

/// Whether its arguments are given by position, and in no other way.
inline bool is_positional(AttrKind kind) {
  for (const Param &param : definition(kind).params)
    if (!param.by_position || param.by_name || param.by_assignment) return false;
  return true;
}

inline std::pair<Propagation, Rule> propagation_rule(AttrKind kind, const Options &options) {
  const Definition &defined = definition(kind);
  if (defined.is_ignored(options)) return {Propagation::Never, defined.why_ignored};
  for (const PropagationRule &each : defined.propagation)
    if (each.applies(options)) return {each.value, each.rule};
  return {Propagation::Never, rule(kind, "no mode gives it a propagation")};
}

} // namespace detail

/// An attribute's signature. The parameters of a nested one follow it.
inline Span<Param> params_of(AttrKind kind) { return detail::definition(kind).params; }

/// The parameter that takes the argument at `index`, of those that are given by position, or null.
inline const Param *param_at(AttrKind kind, std::size_t index) {
  std::optional<std::size_t> at = detail::position_in(kind, detail::top, index);
  return at ? &params_of(kind)[*at] : nullptr;
}

/// What an attribute can be written on.
inline Span<Subject> subjects_of(AttrKind kind) { return detail::definition(kind).subjects; }

/// The special treatment that the spec asks for.
inline std::optional<Role> role_of(AttrKind kind) { return detail::definition(kind).role; }

/// Which functions an attribute is collected from.
inline Propagation propagation_of(AttrKind kind, const Options &options) {
  return detail::propagation_rule(kind, options).first;
}

/// The rule under which an attribute is ignored, if it is.
inline std::optional<Rule> ignored(AttrKind kind, const Options &options) {
  const detail::Definition &defined = detail::definition(kind);
  return defined.is_ignored(options) ? std::optional(defined.why_ignored) : std::nullopt;
}

inline Span<Spelling> Spelling::all() { return detail::spellings; }

inline const Spelling *Spelling::find(const Options &options, Syntax syntax, std::string_view scope,
                                      std::string_view name) {
  auto rank = [&](const Spelling &each) {
    return !ignored(each.kind, options) ? 0 : detail::definition(each.kind).on_ignored == Severity::Error ? 2 : 1;
  };
  Span<std::size_t> sorted = detail::spellings_by_name;
  auto is_before = [&](std::size_t at) { return all()[at].name < name; };
  const Spelling *best = nullptr;
  for (auto at = std::partition_point(sorted.begin(), sorted.end(), is_before); at != sorted.end(); ++at) {
    const Spelling &each = all()[*at];
    if (each.name != name) break;
    if (each.syntax == syntax && each.scope == scope && (!best || rank(each) < rank(*best))) best = &each;
  }
  return best;
}

inline bool Spelling::owns_namespace(std::string_view scope) {
  return detail::contains(detail::owned_namespaces, scope);
}

} // namespace attrs
