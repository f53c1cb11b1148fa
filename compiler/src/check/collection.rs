//! Runs the generated collection over a kernel's call graph.

use super::{aspects::Inferred, attributes::Attributes, describe::function_name, graph::Graph};
use crate::{
    diagnostic::{Note, Reporter},
    ir::Value,
    source::Place,
};
use generated::{Aspect, Attr, AttrSet, CallGraph, Options, Role, Rule};

/// An attribute that a kernel's call graph holds.
pub struct Found {
    pub attr: Attr,
    pub place: Place,
    /// The user's functions from the kernel's own to the one that has it.
    pub path: Vec<String>,
    /// Whether that is the kernel's own.
    pub is_own: bool,
}

/// An aspect that a kernel uses.
pub struct Used {
    pub aspect: Aspect,
    pub place: Place,
    /// The user's functions from the kernel's own to the one that uses it.
    pub path: Vec<String>,
}

#[derive(Default)]
pub struct Collected {
    /// Of the attributes that were written, those that hold.
    pub arrived: Vec<Found>,
    pub dropped: Vec<(Found, Rule)>,
    /// The attributes that the compiler has added.
    inferred: Vec<Attr>,
    pub used: Vec<Used>,
}

impl Collected {
    /// All the attributes to lower.
    pub fn attrs(&self) -> Vec<Attr> {
        self.arrived.iter().map(|found| &found.attr).chain(&self.inferred).cloned().collect()
    }
}

/// A kernel's functions, in the module that attributes are collected from.
pub struct Root<'c> {
    pub run: Value<'c>,
    /// The entry point as the host has it. Its attributes count as those of `run`.
    pub host: Option<Value<'c>>,
    pub call_operators: Vec<Value<'c>>,
    /// Where messages about the kernel as a whole point, and a note for them.
    pub place: Place,
    pub note: Option<Note>,
}

struct View<'c, 'a> {
    graph: &'a Graph<'c, 'a>,
    attributes: &'a Attributes<'c>,
    root: &'a Root<'c>,
    /// The functions whose attributes count as the kernel's own.
    parts: &'a [Value<'c>],
}

impl<'c> View<'c, '_> {
    fn as_written(&self, node: Value<'c>) -> Value<'c> {
        self.root.host.filter(|_| node == self.root.run).unwrap_or(node)
    }
}

impl<'c> CallGraph for View<'c, '_> {
    type Node = Value<'c>;
    type Place = Place;

    fn attrs(&self, node: Value<'c>) -> Option<&AttrSet<Place>> {
        self.attributes.functions.get(&self.as_written(node))
    }

    fn callees(&self, node: Value<'c>) -> Vec<Value<'c>> {
        self.graph.callees(node)
    }

    fn name(&self, node: Value<'c>) -> String {
        let is_moved_body = self.graph.call_between(self.root.run, node).is_some();
        let node = self.as_written(node);
        let is_users = self.graph.user_place(node).is_some() || node.is_declaration();
        match is_users {
            true if !is_moved_body => function_name(node),
            false if self.parts.contains(&node) => "a kernel property".to_owned(),
            _ => String::new(),
        }
    }
}

pub fn collect<'c>(
    root: &Root<'c>,
    graph: &Graph<'c, '_>,
    attributes: &Attributes<'c>,
    inferred: Inferred<'c>,
    options: &Options,
    reporter: &Reporter,
) -> Collected {
    let is_part = |function: &Value<'c>| {
        let mut all = attributes.functions.get(function).into_iter().flat_map(AttrSet::iter);
        all.any(|placed| placed.attr.kind().role() == Some(Role::OwnFunction))
    };
    let mut parts =
        if attributes.functions.keys().any(is_part) { graph.reach(&[root.run]).functions } else { Vec::new() };
    parts.retain(is_part);
    let view = View { graph, attributes, root, parts: &parts };
    let direct = [&root.call_operators[..], &[root.run], &parts].concat();
    let mut collection = generated::collect(options, &view, root.run, &direct, &root.place);
    for diagnostic in collection.diagnostics.iter_mut().filter(|diagnostic| diagnostic.place == root.place) {
        diagnostic.notes.extend(root.note.clone().and_then(|note| Some((note.place?, note.message))));
    }
    reporter.report_all(collection.diagnostics);
    let names = |path: &[Value<'c>]| path.iter().map(|&node| view.name(node)).filter(|name| !name.is_empty()).collect();
    let own = |found: generated::Found<Value<'c>, Place>| Found {
        is_own: found.path.last().is_some_and(|last| direct.contains(last)),
        path: names(&found.path),
        attr: found.attr,
        // All launches with the same kernel property share one function in our headers, so its place says nothing. The
        // launch is given instead.
        place: match found.path.last().filter(|last| parts.contains(last) && graph.user_place(**last).is_none()) {
            Some(_) => root.place.clone(),
            None => found.place,
        },
    };
    let dropped = collection.dropped.into_iter().filter(|(found, _)| found.attr.kind().role().is_none());
    Collected {
        arrived: collection.arrived.into_iter().map(own).collect(),
        dropped: dropped.map(|(found, rule)| (own(found), rule)).collect(),
        inferred: inferred.attrs,
        used: inferred
            .uses
            .into_iter()
            .map(|each| Used { aspect: each.aspect, place: each.place, path: names(&each.path) })
            .collect(),
    }
}
