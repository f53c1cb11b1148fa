// Compares the values of attributes, joins them and shows them.
#pragma once

#include "attr.hpp"

namespace attrs {
namespace detail {

/// The order of two numbers or versions: -1, 0 or 1.
inline std::optional<Int> order(const Param &param, const Value &a, const Value &b) {
  if (a.kind != b.kind) return std::nullopt;
  if (a.kind == Value::Kind::Int) return ops::order(a.number, b.number);
  if (a.kind == Value::Kind::Word && param.form == Form::Float) return ops::compare_floats(a.text, b.text);
  if (a.kind == Value::Kind::Word && param.form == Form::Version) return ops::compare_versions(a.text, b.text);
  return std::nullopt;
}

inline bool is_same(const Param &param, const Value &a, const Value &b) {
  std::optional<Int> found = order(param, a, b);
  return found ? *found == 0 : a == b;
}

inline Slot joined_values(const Param &param, const Slot &old, const Slot &added) {
  if (param.join == Join::Union) {
    Slot all;
    for (const Slot *slot : {&old, &added})
      for (const Value &value : *slot)
        if (!ops::any(all, [&](const Value &known) { return is_same(param, known, value); })) all.push_back(value);
    return all;
  }
  if (old.empty()) return added;
  std::optional<Int> found = old.size() == 1 && added.size() == 1 ? order(param, old[0], added[0]) : std::nullopt;
  if (!found) return old;
  if (param.join == Join::Sum) return {Value::integer(ops::add(old[0].number, added[0].number))};
  return *found == (param.join == Join::Max ? -1 : 1) ? added : old;
}

/// The values of a parameter, or else its default.
inline Slot filled(const Attr &attr, std::size_t at) {
  const Slot &slot = Slots::of(attr)[at];
  const std::optional<Literal> &fallback = params_of(attr.kind())[at].fallback;
  return slot.empty() && fallback ? Slot{{fallback->kind, fallback->number, std::string(fallback->text)}} : slot;
}

/// Whether two attributes are of one kind, and equal in the parameters that `matters` picks.
inline bool agrees(const Attr &one, const Attr &other, bool (*matters)(const Param &)) {
  if (one.kind() != other.kind()) return false;
  Span<Param> params = params_of(one.kind());
  for (std::size_t at = 0; at < params.size(); ++at) {
    if (!matters(params[at])) continue;
    Slot a = filled(one, at), b = filled(other, at);
    auto same = [&](const Value &x, const Value &y) { return is_same(params[at], x, y); };
    if (!std::equal(a.begin(), a.end(), b.begin(), b.end(), same)) return false;
  }
  return true;
}

/// Whether one repeats the other: they are of one kind, and have the same `repeat_key`.
inline bool repeats(const Attr &one, const Attr &other) {
  return agrees(one, other, [](const Param &param) { return param.is_key; });
}

/// The one attribute that two become, if they have parameters that join and are equal in the rest.
inline std::optional<Attr> join(const Attr &old, const Attr &added) {
  Span<Param> params = params_of(old.kind());
  auto is_plain = [](const Param &param) { return !param.join; };
  if (std::all_of(params.begin(), params.end(), is_plain) || !agrees(old, added, is_plain)) return std::nullopt;
  std::vector<Slot> slots = Slots::of(old);
  for (std::size_t at = 0; at < params.size(); ++at)
    if (params[at].join && (params[at].parent == top || !filled(old, params[at].parent).empty()))
      slots[at] = joined_values(params[at], filled(old, at), filled(added, at));
  return Slots::attr(old.kind(), std::move(slots));
}

/// `(a, name = b, nested(c))` for the parameters directly in `parent`; empty if none was written.
inline std::string shown(const Attr &attr, Parent parent) {
  Texts parts;
  Span<Param> params = params_of(attr.kind());
  for (std::size_t at = 0; at < params.size(); ++at) {
    const Param &param = params[at];
    if (param.parent != parent) continue;
    for (const Value &value : Slots::of(attr)[at]) {
      if (param.is_nested()) parts.push_back(cat({param.key(), shown(attr, at)}));
      else if (param.by_name) parts.push_back(cat({param.key(), " = ", to_string(value)}));
      else if (param.by_position) parts.push_back(to_string(value));
      else return cat({" = ", to_string(value)});
    }
  }
  return parts.empty() ? "" : cat({"(", joined(parts, ", "), ")"});
}

} // namespace detail

inline bool Attr::same_as(const Attr &other) const {
  return detail::agrees(*this, other, [](const Param &) { return true; });
}

/// Shows `name(args)`, or `name` if no argument was written.
inline std::string to_string(const Attr &attr) { return detail::cat({attr.name(), detail::shown(attr, detail::top)}); }

} // namespace attrs
