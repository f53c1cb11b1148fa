//! Resolves bases, attributes and constraints.

use std::collections::BTreeSet;

use super::inherit::{Fields, Inheritance};
use super::spellings::{self, Spellings};
use super::typing::{self, Place};
use super::{Names, args, distinct, item, language, response};
use crate::load::Document;
use crate::load::node::{Entry, Node};
use crate::model::{Attr, Base, Constraint, Expr, FieldOrigin, Ignored, Item, Model};
use crate::model::{Propagation, PropagationRule, Response};
use crate::problem::Problems;
use crate::source::Span;

pub fn resolve(document: &Document, model: &mut Model, problems: &mut Problems) {
    let [bases, attrs, namespaces] = ["bases", "attrs", "namespaces"].map(|key| document.section(key, problems));
    model.subjects = language::subjects(document, &[&bases[..], &attrs[..]].concat(), problems);
    let names = Names::of_entries("attribute", &attrs);
    let resolver = Resolver {
        model,
        attrs: &names,
        modes: Names::of_items("mode", model.modes.iter().map(|mode| &mode.item)),
        subjects: Names::of_items("subject", model.subjects.iter().map(|subject| &subject.item)),
        roles: Names::of_items("role", &model.roles),
        spellings: Spellings::new(model, &namespaces, problems),
    };
    let mut inheritance = Inheritance::new(&bases);
    // A base is resolved as an attribute is, so that its faults are reported even if none takes the faulty field.
    let base = |(index, entry): (usize, &&Entry)| {
        let attr = inheritance.base(index, entry.span, problems).map(|fields| resolver.attr(entry, &fields, problems));
        Base { item: item(entry), attr, used: false }
    };
    let bases: Vec<Base> = bases.iter().enumerate().map(base).collect();
    let fields: Vec<Fields> = attrs.iter().map(|entry| inheritance.fields(entry, None, problems)).collect();
    model.attrs = attrs.iter().zip(&fields).map(|(entry, fields)| resolver.attr(entry, fields, problems)).collect();
    model.bases = bases;

    for (index, fields) in fields.iter().enumerate() {
        if fields.get("spellings").is_none() && !fields.incomplete {
            let Item { name, span, .. } = &model.attrs[index].item;
            let help = format!("add `spellings = [\"{name}\"]`, or an empty list if no user may write it");
            problems.error("missing-key", *span, format!("the attribute `{name}` has no `spellings`")).help(help);
        }
        let place = Place::Effect(&names, index);
        let calls = fields.items("lower").iter().filter_map(|node| typing::effect(node, place, model, problems));
        model.attrs[index].lower = calls.collect();
        fields.bases.iter().for_each(|&base| model.bases[base].used = true);
    }
    mirror_exclusions(&mut model.attrs);
    model.owned_namespaces = spellings::owned_namespaces(model, &namespaces, problems);
    let constraints = document.section("constraints", problems);
    model.constraints = constraints.iter().map(|entry| constraint(entry, &names, model, problems)).collect();
}

struct Resolver<'a> {
    model: &'a Model,
    attrs: &'a Names<'a>,
    modes: Names<'a>,
    subjects: Names<'a>,
    roles: Names<'a>,
    spellings: Spellings<'a>,
}

impl Resolver<'_> {
    /// All but the effects, which need every attribute's arguments.
    fn attr(&self, entry: &Entry, fields: &Fields, problems: &mut Problems) -> Attr {
        if let Some(list) = fields.get("subjects").filter(|list| list.items().is_empty() && !list.is_invalid()) {
            problems.error("empty-list", list.span, "no subject is allowed").help("list some, or remove the key");
        }
        let mut subjects = |key| {
            let listed = references(fields.items(key), &self.subjects, problems).into_iter().map(|found| found.0);
            let mut all: Vec<usize> = listed.collect();
            let narrower = BTreeSet::from_iter(all.iter().flat_map(|&subject| &self.model.subjects[subject].narrower));
            all.extend(narrower.into_iter().filter(|subject| !all.contains(subject)).collect::<Vec<_>>());
            all
        };
        let (listed, ignored_on) = (subjects("subjects"), subjects("ignored_on"));
        let origins = fields.fields.iter().map(|field| FieldOrigin {
            key: field.entry.key.clone(),
            base: field.base,
            span: field.entry.span,
            value: field.entry.node.span,
        });
        let rules = fields.get("propagation").map_or(&[][..], Node::entries);
        let propagation: Vec<_> = rules.iter().filter_map(|entry| self.propagation(entry, problems)).collect();
        Attr {
            item: Item { doc: fields.get("doc").and_then(Node::text).unwrap_or_default().trim().into(), ..item(entry) },
            bases: fields.bases.iter().copied().collect(),
            fields: origins.collect(),
            spellings: self.spellings.resolve(fields, problems),
            subjects: fields.get("subjects").map(|_| listed),
            ignored_on,
            on_misplaced: response(fields.get("on_misplaced"), Response::Error),
            args: args::args(fields.items("args"), self.model, &self.modes, problems),
            propagation_is_whole: propagation.len() == rules.len(),
            propagation,
            ignored: fields.get("ignored").map(|node| self.ignored(node, problems)),
            on_repeat: response(fields.get("on_repeat"), Response::Allow),
            on_mismatch: response(fields.get("on_mismatch"), Response::Warning),
            on_conflict: response(fields.get("on_conflict"), Response::Warning),
            excludes: references(fields.items("excludes"), self.attrs, problems),
            requires: references(fields.items("requires"), self.attrs, problems),
            role: fields.get("role").and_then(|role| self.roles.find_node(role, problems)),
            lower: Vec::new(),
        }
    }

    fn propagation(&self, entry: &Entry, problems: &mut Problems) -> Option<PropagationRule> {
        let mode = self.modes.find(&entry.key, entry.span, problems)?;
        let value = match entry.node.text()? {
            "Always" => Propagation::Always,
            "Direct" => Propagation::Direct,
            _ => Propagation::Never,
        };
        Some(PropagationRule { mode, value, span: entry.span })
    }

    fn ignored(&self, node: &Node, problems: &mut Problems) -> Ignored {
        let when = typing::condition(node.get("when").unwrap_or(node), Place::Condition, self.model, problems);
        let reason = match node.text_at("reason") {
            "" => format!("it is not available when {}", when.text),
            reason => reason.into(),
        };
        Ignored { when, reason }
    }
}

fn references(nodes: &[Node], names: &Names, problems: &mut Problems) -> Vec<(usize, Span)> {
    distinct(names.what, nodes.iter().filter_map(|node| Some((node.text()?, node.span))), problems);
    nodes.iter().filter_map(|node| Some((names.find_node(node, problems)?, node.span))).collect()
}

fn mirror_exclusions(attrs: &mut [Attr]) {
    for index in 0..attrs.len() {
        for (other, span) in attrs[index].excludes.clone() {
            if attrs[other].excludes.iter().all(|known| known.0 != index) {
                attrs[other].excludes.push((index, span));
            }
        }
    }
}

fn constraint(entry: &Entry, names: &Names, model: &Model, problems: &mut Problems) -> Constraint {
    let node = &entry.node;
    let holds = node
        .get("holds")
        .map_or(Expr::Invalid, |holds| typing::predicate(holds, Place::Constraint(names), model, problems));
    let (mut attrs, mut is_valid) = (Vec::new(), true);
    holds.walk(&mut |part| match part {
        Expr::Arg { attr, .. } | Expr::Args(attr) if !attrs.contains(attr) => attrs.push(*attr),
        Expr::Invalid => is_valid = false,
        _ => {}
    });
    if attrs.is_empty() && is_valid {
        problems
            .error("ill-typed", entry.span, format!("the constraint `{}` names no attribute", entry.key))
            .help("refer to values as `attribute.argument`");
    }
    Constraint {
        item: Item { doc: node.text_at("message").trim().into(), ..item(entry) },
        attrs,
        holds,
        text: node.text_at("holds").trim().into(),
        severity: response(node.get("severity"), Response::Error),
        across_calls: node.flag("across_calls"),
    }
}
