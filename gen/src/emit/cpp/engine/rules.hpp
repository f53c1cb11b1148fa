// Checks the spec's constraints: on one entity, and between siblings.
#pragma once

#include "merge.hpp"

namespace attrs {
namespace detail {

using Positions = std::vector<std::size_t>;

/// Each choice of one use of each named attribute. The results point at `all`.
inline std::vector<Entity> choices(const Parties &parties, const std::vector<const Attr *> &all,
                                   std::string_view subject) {
  // Most constraints are about attributes that an entity does not have.
  if (!parties.named.empty() && !Entity{{}, {}, &all, subject}.has(parties.named[0])) return {};
  std::vector<Entity> found(1, Entity{{}, {}, &all, subject});
  for (AttrKind kind : parties.named) {
    std::vector<Entity> longer;
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (all[at]->kind() != kind) continue;
      for (const Entity &choice : found) {
        longer.push_back(choice);
        longer.back().chosen.push_back(all[at]);
        longer.back().positions.push_back(at);
      }
    }
    found = std::move(longer);
  }
  return found;
}

/// Where the attributes are that a violation is about: the chosen ones, then those asked for that are present.
inline Positions involved(const Parties &parties, const Entity &entity) {
  Positions positions = entity.positions;
  for (std::size_t at = 0; at < entity.all->size(); ++at)
    if (contains(parties.asked, (*entity.all)[at]->kind())) positions.push_back(at);
  return positions;
}

/// For each choice from `all` that breaks the constraint, the positions of those involved.
inline std::vector<Positions> violations(const Constraint &constraint, const Options &options,
                                         const std::vector<const Attr *> &all, std::string_view subject) {
  const std::vector<const Attr *> none;
  std::vector<Positions> broken;
  for (const Entity &own : choices(constraint.own, all, subject))
    if (!constraint.holds(options, own, Entity{{}, {}, &none, ""})) broken.push_back(involved(constraint.own, own));
  return broken;
}

} // namespace detail

/// The diagnostic is at the last of the attributes involved, or else at the entity.
template <class L>
std::optional<Diagnostic<L>> AttrSet<L>::report(const detail::Constraint &constraint,
                                                std::vector<std::size_t> involved) const {
  if (involved.empty()) {
    if (!first) return std::nullopt;
    return Diagnostic<L>{constraint.name, constraint.severity, std::string(constraint.message), *first, {}};
  }
  std::sort(involved.begin(), involved.end());
  const Placed<L> &last = kept[involved.back()];
  involved.pop_back();
  std::string message = detail::cat({"'", to_string(last.attr), "': ", constraint.message});
  Diagnostic<L> diagnostic{constraint.name, constraint.severity, message, last.place, {}};
  for (std::size_t at : involved) diagnostic.notes.push_back(detail::here(kept[at]));
  return diagnostic;
}

template <class L> void AttrSet<L>::check_constraints(const Options &options, Diagnostics &diagnostics) const {
  std::vector<const Attr *> present = pointers();
  for (const detail::Constraint &constraint : detail::constraints) {
    if (constraint.sibling) continue;
    for (const detail::Positions &involved : detail::violations(constraint, options, present, subject_name))
      if (std::optional<Diagnostic<L>> diagnostic = report(constraint, involved)) diagnostics.push_back(*diagnostic);
  }
}

template <class L>
void AttrSet<L>::check_siblings(const Options &options, const std::vector<const AttrSet *> &siblings,
                                Diagnostics &diagnostics) {
  std::vector<std::vector<const Attr *>> present;
  for (const AttrSet *set : siblings) present.push_back(set->pointers());
  for (const detail::Constraint &constraint : detail::constraints) {
    if (!constraint.sibling) continue;
    std::vector<std::vector<detail::Entity>> as_own, as_sibling;
    for (std::size_t at = 0; at < siblings.size(); ++at) {
      as_own.push_back(detail::choices(constraint.own, present[at], siblings[at]->subject_name));
      as_sibling.push_back(detail::choices(*constraint.sibling, present[at], siblings[at]->subject_name));
    }
    // Reports the first clash of `a` with `b` as its sibling, and says whether it did.
    auto clash = [&](std::size_t a, std::size_t b) {
      for (const detail::Entity &own : as_own[a]) {
        for (const detail::Entity &sibling : as_sibling[b]) {
          if (constraint.holds(options, own, sibling)) continue;
          auto diagnostic = siblings[a]->report(constraint, detail::involved(constraint.own, own));
          if (!diagnostic) return false;
          for (std::size_t at : detail::involved(*constraint.sibling, sibling))
            diagnostic->notes.push_back(detail::here(siblings[b]->kept[at]));
          diagnostics.push_back(*diagnostic);
          return true;
        }
      }
      return false;
    };
    for (std::size_t later = 1; later < siblings.size(); ++later)
      for (std::size_t earlier = 0; earlier < later; ++earlier)
        if (clash(later, earlier) || clash(earlier, later)) break;
  }
}

/// The name of every diagnostic that these checks can give.
inline std::vector<std::string_view> diagnostic_names() {
  namespace code = detail::code;
  std::vector<std::string_view> names = {code::subject,    code::count,      code::type,        code::value,
                                         code::ignored,    code::deprecated, code::extension,   code::compatibility,
                                         code::name,       code::unknown,    code::unavailable, code::repeated,
                                         code::mismatched, code::not_first,  code::late,        code::excluded,
                                         code::incomplete, code::conflict,   code::on_callee,   code::callee_mismatch};
  for (const detail::Constraint &constraint : detail::constraints) names.push_back(constraint.name);
  return names;
}

} // namespace attrs
