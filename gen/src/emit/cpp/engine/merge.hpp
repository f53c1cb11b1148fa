// Merges the attributes of one entity, and checks them together.
#pragma once

#include "compare.hpp"
#include "constraints.hpp"

namespace attrs {

/// A checked attribute, with how and where it was written.
template <class L> struct Placed {
  Attr attr;
  /// Null for one that the compiler adds by itself.
  const Spelling *spelling;
  L place;
};

/// One declaration of an entity.
template <class L> struct Declaration {
  /// Where it is.
  L place;
  /// The attributes written on it, in source order.
  std::vector<Placed<L>> attrs;
  /// Whether it is the definition, after which no attribute can be added.
  bool is_definition;
};

namespace detail {

template <class N, class L> class Collector;

/// A note that points at an attribute.
template <class L> Note<L> here(const Placed<L> &placed) {
  return {placed.place, cat({"'", to_string(placed.attr), "' is here"})};
}

} // namespace detail

/// The attributes of one entity, such as a function or a loop.
template <class L> class AttrSet {
public:
  using Diagnostics = std::vector<Diagnostic<L>>;

  /// Merges an entity's declarations, given in source order, and checks the result as a whole.
  static AttrSet merge_on(const Options &options, Subject subject, const std::vector<Declaration<L>> &declarations,
                          Diagnostics &diagnostics) {
    return AttrSet(options, name_of(subject), declarations, diagnostics);
  }

  /// `merge_on` without the subject. A call of it compiles only if no constraint sees the subject.
  template <bool IsAllowed = !detail::constraints_see_subject>
  static AttrSet merge(const Options &options, const std::vector<Declaration<L>> &declarations,
                       Diagnostics &diagnostics) {
    static_assert(IsAllowed, "a constraint of this spec sees the subject: call merge_on");
    return AttrSet(options, "", declarations, diagnostics);
  }

  /// Checks the constraints that span siblings, such as the members of one struct, given in source order. Each sibling
  /// draws a constraint's diagnostic at most once, for the first earlier one that it clashes with.
  static void check_siblings(const Options &options, const std::vector<const AttrSet *> &siblings,
                             Diagnostics &diagnostics);

  /// The attributes that hold, in source order.
  auto begin() const { return kept.begin(); }
  auto end() const { return kept.end(); }

  /// The same without their places, for lowering an entity that is no root of a call graph, such as a loop or a type.
  std::vector<Attr> attrs() const {
    return detail::ops::map<std::vector<Attr>>(kept, [](const Placed<L> &placed) { return placed.attr; });
  }

  /// The first attribute of a kind, or null.
  const Placed<L> *get(AttrKind kind) const {
    for (const Placed<L> &placed : kept)
      if (placed.attr.kind() == kind) return &placed;
    return nullptr;
  }

private:
  template <class, class> friend class detail::Collector;

  std::vector<Placed<L>> kept;
  std::vector<std::pair<Placed<L>, Rule>> dropped;
  /// The name of its subject.
  std::string_view subject_name;
  /// The place of its first declaration.
  std::optional<L> first;

  AttrSet(const Options &options, std::string_view subject, const std::vector<Declaration<L>> &declarations,
          Diagnostics &diagnostics)
      : subject_name(subject) {
    using detail::cat;
    std::vector<AttrKind> first_kinds;
    const L *definition = nullptr;
    for (const Declaration<L> &declaration : declarations) {
      if (!definition) drop_uninherited();
      std::vector<const Attr *> written;
      for (const Placed<L> &placed : declaration.attrs) {
        const Attr &attr = placed.attr;
        if (std::optional<Rule> rule = ignored(attr.kind(), options)) {
          dropped.emplace_back(placed, *rule);
          continue;
        }
        bool must_be_first = placed.spelling && placed.spelling->must_be_first(options);
        if (first && must_be_first && !detail::contains(first_kinds, attr.kind())) {
          std::string message = cat({"'", attr.name(), "' attribute must be on the first declaration"});
          Note<L> note{*first, "the first declaration is here"};
          diagnostics.push_back({detail::code::not_first, Severity::Error, message, placed.place, {note}});
        } else if (definition && !has_equal(attr)) {
          std::string message = cat({"'", to_string(attr), "' is ignored: it comes after the definition"});
          Note<L> note{*definition, "the definition is here"};
          diagnostics.push_back({detail::code::late, Severity::Warning, message, placed.place, {note}});
          dropped.emplace_back(placed, detail::rule(attr.kind(), "it comes after the definition"));
          continue;
        }
        bool is_repeat =
            detail::ops::any(written, [&](const Attr *earlier) { return detail::repeats(*earlier, attr); });
        written.push_back(&attr);
        if (!first) first_kinds.push_back(attr.kind());
        add(placed, is_repeat, diagnostics);
      }
      if (!first) first.emplace(declaration.place);
      if (!definition && declaration.is_definition) definition = &declaration.place;
    }
    while (drop_incomplete(diagnostics)) {}
    check_exclusions(diagnostics);
    check_constraints(options, diagnostics);
  }

  std::vector<const Attr *> pointers() const {
    return detail::ops::map<std::vector<const Attr *>>(kept, [](const Placed<L> &placed) { return &placed.attr; });
  }

  bool has_equal(const Attr &attr) const {
    return detail::ops::any(kept, [&](const Placed<L> &placed) { return placed.attr.same_as(attr); });
  }

  void drop(std::size_t at, Rule rule) {
    dropped.emplace_back(std::move(kept[at]), rule);
    kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(at));
  }

  /// `is_repeat` says that the same declaration has had one that this repeats.
  void add(const Placed<L> &added, bool is_repeat, Diagnostics &diagnostics) {
    using detail::cat;
    AttrKind kind = added.attr.kind();
    const detail::Definition &defined = detail::definition(kind);
    std::size_t at = 0;
    while (at < kept.size() && !detail::repeats(kept[at].attr, added.attr)) ++at;
    if (at == kept.size()) return kept.push_back(added);
    auto complain = [&](std::string_view name, Severity severity, const std::string &message) {
      diagnostics.push_back({name, severity, message, added.place, {detail::here(kept[at])}});
    };
    if (has_equal(added.attr)) {
      if (defined.on_repeat && is_repeat)
        complain(detail::code::repeated, *defined.on_repeat, cat({"'", name_of(kind), "' attribute is repeated"}));
      return;
    }
    if (!defined.on_mismatch) return kept.push_back(added);
    Severity severity = *defined.on_mismatch;
    std::string differs =
        cat({"'", to_string(added.attr), "' differs from an earlier '", to_string(kept[at].attr), "'"});
    if (severity == Severity::Error || is_repeat) {
      complain(detail::code::mismatched, severity, severity == Severity::Error ? differs : differs + ", which stays");
      dropped.emplace_back(added, detail::rule(kind, "of differing repeats on one declaration, the first stays"));
    } else {
      complain(detail::code::mismatched, severity, differs + ", and replaces it");
      drop(at, detail::rule(kind, "a later declaration gives it another value"));
      kept.push_back(added);
    }
  }

  void drop_uninherited() {
    for (std::size_t at = 0; at < kept.size();) {
      AttrKind kind = kept[at].attr.kind();
      if (detail::definition(kind).is_inherited) ++at;
      else drop(at, detail::rule(kind, "a later declaration does not inherit it"));
    }
  }

  /// Drops the first attribute that lacks one it requires, and says whether there was one.
  bool drop_incomplete(Diagnostics &diagnostics) {
    for (std::size_t at = 0; at < kept.size(); ++at) {
      const detail::Definition &defined = detail::definition(kept[at].attr.kind());
      for (const detail::Requirement &required : defined.requirements) {
        if (get(required.kind)) continue;
        std::string_view outcome = defined.on_missing == Severity::Error ? "cannot be used here" : "is ignored";
        std::string message =
            detail::cat({"'", kept[at].attr.name(), "' attribute ", outcome, ": ", required.rule.text});
        diagnostics.push_back({detail::code::incomplete, defined.on_missing, message, kept[at].place, {}});
        drop(at, required.rule);
        return true;
      }
    }
    return false;
  }

  void check_exclusions(Diagnostics &diagnostics) const {
    for (const Placed<L> &later : kept) {
      for (const Placed<L> &earlier : kept) {
        if (&earlier == &later) break;
        if (!detail::contains(detail::definition(later.attr.kind()).excludes, earlier.attr.kind())) continue;
        std::string message =
            detail::cat({"'", later.attr.name(), "' and '", earlier.attr.name(), "' attributes are not compatible"});
        diagnostics.push_back({detail::code::excluded, Severity::Error, message, later.place, {detail::here(earlier)}});
      }
    }
  }

  // These are in rules.hpp.
  void check_constraints(const Options &options, Diagnostics &diagnostics) const;
  std::optional<Diagnostic<L>> report(const detail::Constraint &constraint, std::vector<std::size_t> involved) const;
};

} // namespace attrs
