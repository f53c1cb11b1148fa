//! Applies `extends`: finds the field of each name that an attribute or base ends up with.

use std::collections::BTreeSet;

use super::Names;
use crate::edit::Edit;
use crate::limits;
use crate::load::node::{Entry, Node, Value};
use crate::problem::Problems;
use crate::source::Span;

/// A field, and the base that it was written in.
#[derive(Clone)]
pub struct Field<'a> {
    pub entry: &'a Entry,
    pub base: Option<usize>,
    /// If it is a list: its items, with the inherited ones in place of `"..."`.
    items: Vec<&'a Node>,
}

#[derive(Clone, Default)]
pub struct Fields<'a> {
    pub fields: Vec<Field<'a>>,
    /// Every base extended, directly or not.
    pub bases: BTreeSet<usize>,
    /// Whether a base could not be applied, so that fields may be missing.
    pub incomplete: bool,
    depth: usize,
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.fields.iter().find(|field| field.entry.key == key).map(|field| &field.entry.node)
    }

    pub fn items(&self, key: &str) -> &[&'a Node] {
        self.fields.iter().find(|field| field.entry.key == key).map_or(&[], |field| &field.items)
    }
}

pub struct Inheritance<'a> {
    bases: &'a [&'a Entry],
    names: Names<'a>,
    resolved: Vec<Option<Fields<'a>>>,
    /// The bases being resolved, each with the place that led to it.
    open: Vec<(usize, Span)>,
}

impl<'a> Inheritance<'a> {
    pub fn new(bases: &'a [&'a Entry]) -> Self {
        let names = Names::of_entries("base", bases);
        Inheritance { bases, names, resolved: vec![None; bases.len()], open: Vec::new() }
    }

    /// A base's fields, asked for at `from`.
    pub fn base(&mut self, base: usize, from: Span, problems: &mut Problems) -> Option<Fields<'a>> {
        if let Some(start) = self.open.iter().position(|open| open.0 == base) {
            let problem =
                problems.error("extends-cycle", from, format!("the base `{}` extends itself", self.bases[base].key));
            for (step, span) in &self.open[start + 1..] {
                problem.also(*span, format!("through `{}`", self.bases[*step].key));
            }
            problem.help("remove one of these from its `extends`").edit(Edit::Remove(from));
            return None;
        }
        if self.resolved[base].is_none() && self.open.len() < limits::EXTENDS_DEPTH {
            self.open.push((base, from));
            self.resolved[base] = Some(self.fields(self.bases[base], Some(base), problems));
            self.open.pop();
        }
        let fields = self.resolved[base].clone().filter(|fields| fields.depth < limits::EXTENDS_DEPTH);
        if fields.is_none() {
            let message = format!("`extends` nests deeper than the limit of {} bases", limits::EXTENDS_DEPTH);
            problems.error("limit", from, message).help("merge some of the bases");
        }
        fields
    }

    /// The fields of an attribute, or of the base `own`.
    pub fn fields(&mut self, entry: &'a Entry, own: Option<usize>, problems: &mut Problems) -> Fields<'a> {
        let incomplete = entry.node.is_invalid() || entry.node.get("extends").is_some_and(Node::is_invalid);
        let mut result = Fields { incomplete, ..Fields::default() };
        let mut offered = Vec::new();
        for node in entry.node.items_at("extends") {
            let is_taken = |name: &str| {
                own.is_some() && name == entry.key
                    || entry.node.items_at("extends").iter().any(|each| each.text() == Some(name))
            };
            let base = node.text().and_then(|name| self.names.find_other(name, node.span, is_taken, problems));
            result.bases.extend(base);
            let Some(parent) = base.and_then(|base| self.base(base, node.span, problems)) else {
                result.incomplete = true;
                continue;
            };
            result.incomplete |= parent.incomplete;
            result.depth = result.depth.max(parent.depth + 1);
            result.bases.extend(parent.bases);
            offered.extend(parent.fields);
        }
        let offered: Vec<&Field> =
            offered.iter().filter(|field| !offered.iter().any(|other| self.replaces(other, field))).collect();
        for entry in entry.node.entries().iter().filter(|field| field.key != "extends") {
            let items = grown(entry, &offered, result.incomplete, problems);
            result.fields.push(Field { entry, base: own, items });
        }
        for &field in offered.iter().filter(|field| entry.node.get(&field.entry.key).is_none()) {
            let key = &field.entry.key;
            match result.fields.iter().find(|taken| taken.entry.key == *key) {
                None => result.fields.push(field.clone()),
                Some(taken) if agree(taken, field) => {}
                Some(taken) => {
                    let message = format!("the bases of `{}` disagree on `{key}`", entry.key);
                    problems
                        .error("ambiguous-field", entry.span, message)
                        .also(taken.entry.span, "one value")
                        .also(field.entry.span, "another")
                        .help(format!("give `{}` its own `{key}`", entry.key));
                }
            }
        }
        result
    }

    /// Whether `newer` was written in a base that extends the one that `older` was written in.
    fn replaces(&self, newer: &Field, older: &Field) -> bool {
        let ancestors = newer.base.and_then(|base| self.resolved[base].as_ref());
        newer.entry.key == older.entry.key
            && newer.base != older.base
            && ancestors.zip(older.base).is_some_and(|(fields, base)| fields.bases.contains(&base))
    }
}

/// The items of an own list. `"..."` stands for those of each base in turn, but for those that an earlier base has.
fn grown<'a>(own: &'a Entry, offered: &[&Field<'a>], is_incomplete: bool, problems: &mut Problems) -> Vec<&'a Node> {
    let (mut items, mut has_grown) = (Vec::new(), false);
    for item in own.node.items() {
        if !matches!(item.value, Value::Inherited) {
            items.push(item);
            continue;
        }
        let lists: Vec<_> = offered.iter().filter(|field| field.entry.key == own.key).collect();
        if std::mem::replace(&mut has_grown, true) {
            problems
                .error("duplicate-name", item.span, "`...` is listed twice")
                .help("remove one of them")
                .edit(Edit::Remove(item.span));
            continue;
        }
        if lists.is_empty() && !is_incomplete {
            let message = format!("no base has `{}` for this to stand for", own.key);
            problems
                .error("nothing-inherited", item.span, message)
                .help("remove it, or extend a base that has the key")
                .edit(Edit::Remove(item.span));
        }
        let start = items.len();
        for list in lists {
            let earlier = items[start..].to_vec();
            items.extend(list.items.iter().filter(|item| !earlier.iter().any(|known| known.same_as(item))));
        }
    }
    items
}

/// Whether it makes no difference which of two bases' values for one key is taken.
fn agree(first: &Field, second: &Field) -> bool {
    let (key, a, b) = (first.entry.key.as_str(), &first.items, &second.items);
    let within = |a: &[&Node], b: &[&Node]| a.iter().all(|a| b.iter().any(|b| a.same_as(b)));
    match key {
        "doc" => true,
        _ if a.is_empty() || b.is_empty() => first.entry.node.same_as(&second.entry.node),
        "subjects" | "ignored_on" | "excludes" | "requires" => within(a, b) && within(b, a),
        _ => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same_as(b)),
    }
}
