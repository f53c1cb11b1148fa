// Collects attributes along a call graph.
#pragma once

#include "bind.hpp"
#include "rules.hpp"

namespace attrs {

/// A program's functions and calls. It may have cycles.
///
/// `N` stands for a function, and needs `==` and `std::hash`. `L` is a place in the source.
template <class N, class L> class CallGraph {
public:
  virtual ~CallGraph() = default;
  /// A function's attributes, or null if it has none. They must stay where they are while `collect` runs.
  virtual const AttrSet<L> *attrs(N node) const = 0;
  /// The functions that it calls, in call order.
  virtual std::vector<N> callees(N node) const = 0;
  /// Its name in diagnostics. A function with an empty name is left out of the paths that they show.
  virtual std::string name(N node) const = 0;
};

/// An attribute that was found under a root.
template <class N, class L> struct Found {
  Attr attr;
  /// Where it was written.
  L place;
  /// The calls from the root to the function that has it, both included.
  std::vector<N> path;
};

/// What became of every attribute under a root.
template <class N, class L> struct Collection {
  /// Those that hold for the root: its own first, then in call order.
  std::vector<Found<N, L>> arrived;
  /// The others, each with the rule that dropped it. Where values were joined, each of the parts is here.
  std::vector<std::pair<Found<N, L>, Rule>> dropped;
  /// Conflicts between functions, and warnings about callees.
  std::vector<Diagnostic<L>> diagnostics;

  /// The attributes that arrived, for lowering.
  std::vector<Attr> attrs() const {
    return detail::ops::map<std::vector<Attr>>(arrived, [](const Found<N, L> &found) { return found.attr; });
  }
};

template <class N, class L> class detail::Collector {
public:
  Collector(const Options &given, const CallGraph<N, L> &program, const L &at)
      : options(given), graph(program), place(at) {}

  Collection<N, L> run(N root, const std::vector<N> &direct) {
    std::vector<std::pair<N, const Placed<L> *>> left_on_callees;
    for (N node : walk(root, direct)) {
      const AttrSet<L> *set = graph.attrs(node);
      if (!set) continue;
      bool is_direct = detail::contains(direct, node);
      for (const Placed<L> &placed : *set) {
        auto [propagation, why] = propagation_rule(placed.attr.kind(), options);
        if (propagation == Propagation::Always || (propagation == Propagation::Direct && is_direct)) {
          arrive(found(node, placed));
          continue;
        }
        if (!is_direct) left_on_callees.emplace_back(node, &placed);
        result.dropped.emplace_back(found(node, placed), why);
      }
      for (const auto &[placed, why] : set->dropped) result.dropped.emplace_back(found(node, placed), why);
    }
    for (const auto &[node, placed] : left_on_callees) check_callee(node, *placed);
    check_joins();
    check_constraints();
    return std::move(result);
  }

private:
  const Options &options;
  const CallGraph<N, L> &graph;
  const L &place;
  /// The function that each was first reached from. The root has itself.
  std::unordered_map<N, N> callers;
  /// For each attribute that arrived, where in `dropped` those are that it was joined from.
  std::vector<Positions> parts;
  Collection<N, L> result;

  /// Every function under the root: those of `direct`, and then the rest depth first.
  std::vector<N> walk(N root, const std::vector<N> &direct) {
    std::vector<N> order;
    std::vector<std::pair<N, N>> pending;
    for (N own : direct)
      if (!detail::contains(order, own)) order.push_back(own);
    for (auto own = direct.rbegin(); own != direct.rend(); ++own) pending.emplace_back(*own, root);
    pending.emplace_back(root, root);
    while (!pending.empty()) {
      auto [node, caller] = pending.back();
      pending.pop_back();
      if (!callers.emplace(node, caller).second) continue;
      if (!detail::contains(direct, node)) order.push_back(node);
      std::vector<N> callees = graph.callees(node);
      for (auto callee = callees.rbegin(); callee != callees.rend(); ++callee) pending.emplace_back(*callee, node);
    }
    return order;
  }

  Found<N, L> found(N node, const Placed<L> &placed) const {
    std::vector<N> path(1, node);
    while (!(callers.at(path.back()) == path.back())) path.push_back(callers.at(path.back()));
    std::reverse(path.begin(), path.end());
    return {placed.attr, placed.place, std::move(path)};
  }

  std::string route(const Found<N, L> &to) const {
    Texts names;
    for (N node : to.path)
      if (std::string name = graph.name(node); !name.empty()) names.push_back(name);
    return joined(names, " -> ");
  }

  Note<L> note(const Found<N, L> &about) const {
    return {about.place, cat({"'", to_string(about.attr), "' is here, reached by ", route(about)})};
  }

  void drop(const Found<N, L> &lost, std::string_view why) {
    result.dropped.emplace_back(lost, rule(lost.attr.kind(), why));
  }

  void arrive(const Found<N, L> &added) {
    std::vector<Found<N, L>> &arrived = result.arrived;
    for (std::size_t at = 0; at < arrived.size(); ++at) {
      std::optional<Attr> whole = join(arrived[at].attr, added.attr);
      if (!whole) continue;
      auto add_part = [&](const Found<N, L> &part) {
        parts[at].push_back(result.dropped.size());
        drop(part, "it is joined with the others of its kind");
      };
      if (parts[at].empty()) add_part(arrived[at]);
      add_part(added);
      arrived[at].attr = *whole;
      return;
    }
    for (const Found<N, L> &old : arrived)
      if (old.attr.same_as(added.attr)) return drop(added, "an equal one arrived first");
    std::optional<Severity> severity = definition(added.attr.kind()).on_conflict;
    for (const Found<N, L> &old : arrived) {
      if (!severity || !repeats(old.attr, added.attr) || old.path == added.path) continue;
      bool is_error = severity == Severity::Error;
      std::string message = cat({"conflicting attributes '", to_string(old.attr), "' and '", to_string(added.attr),
                                 "' both apply", is_error ? "" : "; the first stays"});
      // An error concerns the root; a warning is about the attribute that loses.
      const L &at = is_error ? place : added.place;
      result.diagnostics.push_back({code::conflict, *severity, message, at, {note(old), note(added)}});
      return drop(added, "of differing values, the first to arrive stays");
    }
    parts.emplace_back();
    arrived.push_back(added);
  }

  void check_callee(N node, const Placed<L> &placed) {
    if (!placed.spelling) return;
    const Attr &attr = placed.attr;
    auto is_equal = [&](const Found<N, L> &own) { return own.attr.same_as(attr); };
    if (placed.spelling->callee_must_match(options) && !ops::any(result.arrived, is_equal)) {
      std::string message =
          cat({"'", to_string(attr), "' on a called function needs the same attribute on the entry point"});
      result.diagnostics.push_back({code::callee_mismatch, Severity::Error, message, placed.place, {}});
    } else if (placed.spelling->callee_warning(options)) {
      std::string message = cat({"'", to_string(attr), "' is ignored on a called function; put it on the entry point"});
      result.diagnostics.push_back({code::on_callee, Severity::Warning, message, placed.place, {}});
    } else {
      return;
    }
    std::vector<Note<L>> &notes = result.diagnostics.back().notes;
    notes.push_back({place, cat({"reached by ", route(found(node, placed))})});
    for (const Found<N, L> &own : result.arrived)
      if (own.attr.kind() == attr.kind()) notes.push_back(note(own));
  }

  /// Gives the last diagnostic a note for the attribute that arrived at `at`, or one for each of its parts.
  void add_notes(std::size_t at) {
    std::vector<Note<L>> &notes = result.diagnostics.back().notes;
    for (std::size_t part : parts[at]) notes.push_back(note(result.dropped[part].first));
    if (parts[at].empty()) notes.push_back(note(result.arrived[at]));
  }

  /// A sum can leave the range that each of its parts is in.
  void check_joins() {
    for (std::size_t at = 0; at < parts.size(); ++at) {
      if (parts[at].empty()) continue;
      const Attr &attr = result.arrived[at].attr;
      Span<Param> params = params_of(attr.kind());
      for (std::size_t index = 0; index < params.size(); ++index) {
        for (const Value &value : Slots::of(attr)[index]) {
          std::optional<Fault> fault = value_fault(attr.kind(), params[index], value, options);
          if (!fault) continue;
          result.diagnostics.push_back({fault->name, fault->severity, "once joined, " + fault->message, place, {}});
          add_notes(at);
          break;
        }
      }
    }
  }

  /// Whether merging has reported a violation: it is within one function, and that alone violates the constraint.
  bool is_reported(const Constraint &constraint, const Positions &positions) const {
    if (positions.empty()) return false;
    const std::vector<N> &path = result.arrived[positions[0]].path;
    for (std::size_t at : positions)
      if (!parts[at].empty() || !(result.arrived[at].path == path)) return false;
    const AttrSet<L> *own = graph.attrs(path.back());
    return own && !violations(constraint, options, own->pointers(), "").empty();
  }

  void check_constraints() {
    std::vector<const Attr *> present;
    for (const Found<N, L> &each : result.arrived) present.push_back(&each.attr);
    for (const Constraint &constraint : constraints) {
      if (!constraint.across_calls) continue;
      for (const Positions &positions : violations(constraint, options, present, "")) {
        if (is_reported(constraint, positions)) continue;
        result.diagnostics.push_back(
            {constraint.name, constraint.severity, std::string(constraint.message), place, {}});
        for (std::size_t at : positions) add_notes(at);
      }
    }
  }
};

/// Collects the attributes of `root`. `direct` lists the functions that count as its own; the root is one only if it is
/// listed. Diagnostics about the root as a whole point at `place`.
template <class N, class L>
Collection<N, L> collect(const Options &options, const CallGraph<N, L> &graph, detail::Given<N> root,
                         const std::vector<detail::Given<N>> &direct, const detail::Given<L> &place) {
  return detail::Collector<N, L>(options, graph, place).run(root, direct);
}

} // namespace attrs
