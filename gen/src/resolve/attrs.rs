//! Resolves bases and attributes.

use std::collections::HashSet;

use super::inherit::{Fields, Inheritance};
use super::spellings::{self, Spellings};
use super::typing::{self, Place};
use super::{Names, args, constraints, item, language, references, response};
use crate::load::Document;
use crate::load::node::{Entry, Node};
use crate::load::shape::is_name;
use crate::model::{Attr, Base, FieldOrigin, Ignored, Item, Model};
use crate::model::{Propagation, PropagationRule, Response};
use crate::problem::Problems;

pub fn resolve(document: &Document, model: &mut Model, problems: &mut Problems) {
    let [bases, attrs, namespaces] = ["bases", "attrs", "namespaces"].map(|key| document.section(key, problems));
    model.subjects = language::subjects(document, &[&bases[..], &attrs[..]].concat(), problems);
    model.targets = language::targets(document, model, problems);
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

    let all_spellings = model.attrs.iter().flat_map(|attr| &attr.spellings);
    let bare_spellings: HashSet<String> =
        all_spellings.filter(|each| each.namespace.is_empty()).map(|each| each.name.clone()).collect();
    for (index, fields) in fields.iter().enumerate() {
        if fields.get("spellings").is_none() && !fields.incomplete {
            let Item { name, span, .. } = &model.attrs[index].item;
            let problem = problems.error("missing-key", *span, format!("the attribute `{name}` has no `spellings`"));
            if is_name(name) && !bare_spellings.contains(name) {
                let pair = format!("spellings = [\"{name}\"]");
                problem.help(format!("add `{pair}`, or an empty list if no user may write it"));
                problem.edit(attrs[index].node.addition(pair));
            } else {
                problem.help("list them, or give an empty list if no user may write it");
            }
        }
        let place = Place::Effect(&names, index);
        let calls = fields.items("lower").iter().filter_map(|node| typing::effect(node, place, model, problems));
        model.attrs[index].lower = calls.collect();
        fields.bases.iter().for_each(|&base| model.bases[base].used = true);
    }
    mirror_exclusions(&mut model.attrs);
    model.owned_namespaces = spellings::owned_namespaces(model, &namespaces, problems);
    let shared = namespaces.iter().filter(|entry| entry.node.flag("shared"));
    model.shared_namespaces = shared.map(|entry| entry.key.clone()).collect();
    model.constraints = constraints::constraints(document, &names, model, problems);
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
        if let Some(list) = fields.get("subjects") {
            language::some_subject(list, fields.items("subjects"), problems);
        }
        let mut subjects = |key| language::listed_subjects(fields.items(key), &self.subjects, self.model, problems);
        let (listed, ignored_on) = (subjects("subjects"), subjects("ignored_on"));
        let origins = fields.fields.iter().map(|field| FieldOrigin {
            key: field.entry.key.clone(),
            base: field.base,
            span: field.entry.span,
            value: field.entry.node.span,
        });
        let rules = fields.get("propagation").map_or(&[][..], Node::entries);
        let propagation: Vec<_> = rules.iter().filter_map(|entry| self.propagation(entry, rules, problems)).collect();
        let args = args::args(fields.items("args"), self.model, &self.modes, problems);
        let flag = |key| fields.get(key).and_then(Node::truth);
        Attr {
            item: Item { doc: fields.get("doc").and_then(Node::text).unwrap_or_default().trim().into(), ..item(entry) },
            bases: fields.bases.iter().copied().collect(),
            fields: origins.collect(),
            spellings: self.spellings.resolve(fields, problems),
            subjects: fields.get("subjects").map(|_| listed),
            ignored_on,
            on_misplaced: response(fields.get("on_misplaced"), Response::Error),
            repeat_key: fields.get("repeat_key").map_or(Vec::new(), |key| args::repeat_key(key, &args, problems)),
            args,
            propagation_is_whole: propagation.len() == rules.len(),
            propagation,
            ignored: fields.get("ignored").map(|node| self.ignored(node, problems)),
            on_repeat: response(fields.get("on_repeat"), Response::Allow),
            on_mismatch: response(fields.get("on_mismatch"), Response::Warning),
            on_conflict: response(fields.get("on_conflict"), Response::Warning),
            excludes: references(fields.items("excludes").iter().copied(), self.attrs, Some(&entry.key), problems),
            requires: references(fields.items("requires").iter().copied(), self.attrs, Some(&entry.key), problems),
            on_missing: response(fields.get("on_missing"), Response::Warning),
            on_malformed: response(fields.get("on_malformed"), Response::Error),
            parentheses: flag("parentheses"),
            is_inherited: flag("inherited").unwrap_or(true),
            is_unstable: flag("unstable").unwrap_or(false),
            role: fields.get("role").and_then(|role| self.roles.find_node(role, problems)),
            lower: Vec::new(),
        }
    }

    fn propagation(&self, entry: &Entry, all: &[Entry], problems: &mut Problems) -> Option<PropagationRule> {
        let mode =
            self.modes.find_other(&entry.key, entry.span, |name| all.iter().any(|each| each.key == name), problems)?;
        let value = match entry.node.text()? {
            "Always" => Propagation::Always,
            "Direct" => Propagation::Direct,
            _ => Propagation::Never,
        };
        Some(PropagationRule { mode, value, span: entry.span })
    }

    fn ignored(&self, node: &Node, problems: &mut Problems) -> Ignored {
        let when = typing::condition(node.get("when").unwrap_or(node), Place::Condition, self.model, problems);
        let severity = response(node.get("severity"), Response::Warning);
        let reason = match node.text_at("reason") {
            "" if severity == Response::Error => format!("the options have {}", when.text),
            "" => format!("it is not available when {}", when.text),
            reason => reason.into(),
        };
        Ignored { when, reason, severity }
    }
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
