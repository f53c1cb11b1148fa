//! Collects attributes along a call graph.

use std::collections::hash_map::{Entry, HashMap};
use std::hash::Hash;

use super::bind::value_fault;
use super::constraints::CONSTRAINTS;
use super::diagnostic::{CALLEE_MISMATCH, CONFLICT, ON_CALLEE};
use super::rules::Constraint;
use super::{Attr, AttrSet, Diagnostic, Options, Placed, Propagation, Rule, Severity};

/// A program's functions and calls. It may have cycles.
pub trait CallGraph {
    /// A function.
    type Node: Copy + Eq + Hash;
    /// A place in the source.
    type Place: Clone;

    /// A function's attributes, if it has any.
    fn attrs(&self, node: Self::Node) -> Option<&AttrSet<Self::Place>>;
    /// The functions that it calls, in call order.
    fn callees(&self, node: Self::Node) -> Vec<Self::Node>;
    /// Its name in diagnostics. A function with an empty name is left out of the paths that they show.
    fn name(&self, node: Self::Node) -> String;
}

/// An attribute that was found under a root.
#[derive(Clone, Debug)]
pub struct Found<N, L> {
    /// The attribute.
    pub attr: Attr,
    /// Where it was written.
    pub place: L,
    /// The calls from the root to the function that has it, both included.
    pub path: Vec<N>,
}

/// What became of every attribute under a root.
#[derive(Clone, Debug)]
pub struct Collection<N, L> {
    /// Those that hold for the root: its own first, then in call order.
    pub arrived: Vec<Found<N, L>>,
    /// The others, each with the rule that dropped it. Where values were joined, each of the parts is here.
    pub dropped: Vec<(Found<N, L>, Rule)>,
    /// Conflicts between functions, and warnings about callees.
    pub diagnostics: Vec<Diagnostic<L>>,
}

impl<N, L> Collection<N, L> {
    /// The attributes that arrived, for lowering.
    pub fn attrs(&self) -> Vec<Attr> {
        self.arrived.iter().map(|found| found.attr.clone()).collect()
    }
}

/// Collects the attributes of `root`. `direct` lists the functions that count as its own; the root is one only if it
/// is listed. Diagnostics about the root as a whole point at `place`.
pub fn collect<G: CallGraph>(
    options: &Options,
    graph: &G,
    root: G::Node,
    direct: &[G::Node],
    place: &G::Place,
) -> Collection<G::Node, G::Place> {
    let result = Collection { arrived: Vec::new(), dropped: Vec::new(), diagnostics: Vec::new() };
    let mut collector = Collector { options, graph, place, callers: HashMap::new(), parts: Vec::new(), result };
    let mut order = collector.walk(root, direct);
    order.sort_by_key(|node| direct.iter().position(|own| own == node).unwrap_or(usize::MAX));
    let mut left_on_callees = Vec::new();
    for node in order {
        let Some(set) = graph.attrs(node) else { continue };
        let is_direct = direct.contains(&node);
        for placed in set.iter() {
            let found = collector.found(node, placed);
            match placed.attr.kind().propagation_rule(options) {
                (Propagation::Always, _) => collector.arrive(found),
                (Propagation::Direct, _) if is_direct => collector.arrive(found),
                (_, rule) => {
                    left_on_callees.extend((!is_direct).then_some((node, placed)));
                    collector.result.dropped.push((found, rule));
                }
            }
        }
        for (placed, rule) in &set.dropped {
            collector.result.dropped.push((collector.found(node, placed), *rule));
        }
    }
    left_on_callees.into_iter().for_each(|(node, placed)| collector.check_callee(node, placed));
    collector.check_joins();
    collector.check_constraints();
    collector.result
}

struct Collector<'a, G: CallGraph> {
    options: &'a Options,
    graph: &'a G,
    place: &'a G::Place,
    /// The function that each was first reached from.
    callers: HashMap<G::Node, Option<G::Node>>,
    /// For each attribute that arrived, where in `dropped` those are that it was joined from.
    parts: Vec<Vec<usize>>,
    result: Collection<G::Node, G::Place>,
}

impl<G: CallGraph> Collector<'_, G> {
    /// Every function under the root, depth first.
    fn walk(&mut self, root: G::Node, direct: &[G::Node]) -> Vec<G::Node> {
        let mut order = Vec::new();
        let mut pending: Vec<_> = direct.iter().rev().map(|&node| (node, Some(root))).chain([(root, None)]).collect();
        while let Some((node, caller)) = pending.pop() {
            if let Entry::Vacant(unseen) = self.callers.entry(node) {
                unseen.insert(caller);
                order.push(node);
                pending.extend(self.graph.callees(node).into_iter().rev().map(|callee| (callee, Some(node))));
            }
        }
        order
    }

    fn found(&self, node: G::Node, placed: &Placed<G::Place>) -> Found<G::Node, G::Place> {
        let mut path: Vec<_> = std::iter::successors(Some(node), |node| self.callers[node]).collect();
        path.reverse();
        Found { attr: placed.attr.clone(), place: placed.place.clone(), path }
    }

    fn route(&self, found: &Found<G::Node, G::Place>) -> String {
        let names = found.path.iter().map(|&node| self.graph.name(node)).filter(|name| !name.is_empty());
        names.collect::<Vec<_>>().join(" -> ")
    }

    fn note(&self, found: &Found<G::Node, G::Place>) -> (G::Place, String) {
        (found.place.clone(), format!("'{}' is here, reached by {}", found.attr, self.route(found)))
    }

    fn arrive(&mut self, new: Found<G::Node, G::Place>) {
        let kind = new.attr.kind();
        let arrived = &self.result.arrived;
        if let Some((at, joined)) =
            arrived.iter().enumerate().find_map(|(at, old)| Some((at, old.attr.join(&new.attr)?)))
        {
            let first = self.parts[at].is_empty().then(|| arrived[at].clone());
            for part in first.into_iter().chain([new]) {
                self.parts[at].push(self.result.dropped.len());
                self.result.dropped.push((part, kind.rule("it is joined with the others of its kind")));
            }
            self.result.arrived[at].attr = joined;
            return;
        }
        if arrived.iter().any(|old| old.attr.same_as(&new.attr)) {
            return self.result.dropped.push((new, kind.rule("an equal one arrived first")));
        }
        let rival = arrived.iter().find(|old| old.attr.repeats(&new.attr) && old.path != new.path);
        let Some((old, severity)) = rival.zip(kind.definition().on_conflict) else {
            self.parts.push(Vec::new());
            return self.result.arrived.push(new);
        };
        let outcome = if severity == Severity::Error { "" } else { "; the first stays" };
        let message = format!("conflicting attributes '{}' and '{}' both apply{outcome}", old.attr, new.attr);
        let notes = vec![self.note(old), self.note(&new)];
        // An error concerns the root; a warning is about the attribute that loses.
        let place = if severity == Severity::Error { self.place } else { &new.place };
        self.result.diagnostics.push(Diagnostic { notes, ..Diagnostic::new(CONFLICT, severity, place, message) });
        self.result.dropped.push((new, kind.rule("of differing values, the first to arrive stays")));
    }

    fn check_callee(&mut self, node: G::Node, placed: &Placed<G::Place>) {
        let Some(spelling) = placed.spelling else { return };
        let (attr, arrived) = (&placed.attr, &self.result.arrived);
        let mismatched =
            (spelling.callee_must_match)(self.options) && !arrived.iter().any(|own| own.attr.same_as(attr));
        let mut diagnostic = if mismatched {
            let message = format!("'{attr}' on a called function needs the same attribute on the entry point");
            Diagnostic::new(CALLEE_MISMATCH, Severity::Error, &placed.place, message)
        } else if (spelling.callee_warning)(self.options) {
            let message = format!("'{attr}' is ignored on a called function; put it on the entry point");
            Diagnostic::new(ON_CALLEE, Severity::Warning, &placed.place, message)
        } else {
            return;
        };
        diagnostic = diagnostic.note(self.place, format!("reached by {}", self.route(&self.found(node, placed))));
        diagnostic.notes.extend(arrived.iter().filter(|own| own.attr.kind() == attr.kind()).map(|own| self.note(own)));
        self.result.diagnostics.push(diagnostic);
    }

    /// Notes for the attribute that arrived at `at`: one for each of its parts, if it was joined.
    fn notes(&self, at: usize) -> Vec<(G::Place, String)> {
        let parts = self.parts[at].iter().map(|&part| &self.result.dropped[part].0);
        parts.chain(self.parts[at].is_empty().then(|| &self.result.arrived[at])).map(|found| self.note(found)).collect()
    }

    /// A sum can leave the range that each of its parts is in.
    fn check_joins(&mut self) {
        for at in (0..self.parts.len()).filter(|&at| !self.parts[at].is_empty()) {
            let attr = &self.result.arrived[at].attr;
            for (param, values) in attr.kind().params().iter().zip(attr.slots()) {
                let fault = values.iter().find_map(|value| value_fault(attr.kind(), param, value, self.options));
                let Some((name, severity, message)) = fault else { continue };
                let diagnostic = Diagnostic::new(name, severity, self.place, format!("once joined, {message}"));
                self.result.diagnostics.push(Diagnostic { notes: self.notes(at), ..diagnostic });
            }
        }
    }

    /// Whether merging has reported a violation: it is within one function, and that alone violates the constraint.
    fn is_reported(&self, constraint: &Constraint, involved: &[usize]) -> bool {
        let path = |at: usize| &self.result.arrived[at].path;
        let is_in_one = involved.iter().all(|&at| self.parts[at].is_empty() && path(at) == path(involved[0]));
        let own = path(involved[0]).last().and_then(|&node| self.graph.attrs(node)).filter(|_| is_in_one);
        own.is_some_and(|own| !constraint.violations(self.options, &own.all(), None).is_empty())
    }

    fn check_constraints(&mut self) {
        let attrs: Vec<&Attr> = self.result.arrived.iter().map(|found| &found.attr).collect();
        let mut diagnostics = Vec::new();
        for constraint in CONSTRAINTS.iter().filter(|constraint| constraint.across_calls) {
            for involved in constraint.violations(self.options, &attrs, None) {
                if !self.is_reported(constraint, &involved) {
                    let message = constraint.message.to_owned();
                    let notes = involved.iter().flat_map(|&at| self.notes(at)).collect();
                    let diagnostic = Diagnostic::new(constraint.name, constraint.severity, self.place, message);
                    diagnostics.push(Diagnostic { notes, ..diagnostic });
                }
            }
        }
        self.result.diagnostics.extend(diagnostics);
    }
}
