//! Resolves spellings, and the rules that they take from their attribute and namespace.

use super::Names;
use super::inherit::Fields;
use super::typing::{self, Place};
use crate::edit::Edit;
use crate::load::format::RULES;
use crate::load::node::{Entry, Node};
use crate::load::shape::is_name;
use crate::model::{Condition, Expr, Model, Spelling};
use crate::problem::{Problems, closest};
use crate::source::Span;

type Rules = Vec<(&'static str, Condition)>;

pub struct Spellings<'a> {
    model: &'a Model,
    syntaxes: Names<'a>,
    namespaces: Vec<(&'a Entry, Rules)>,
}

impl<'a> Spellings<'a> {
    pub fn new(model: &'a Model, namespaces: &[&'a Entry], problems: &mut Problems) -> Self {
        let namespace = |entry: &&'a Entry| (*entry, rules(|key| entry.node.get(key), model, problems));
        let syntaxes = Names::of_items("syntax", model.syntaxes.iter().map(|syntax| &syntax.item));
        Spellings { model, syntaxes, namespaces: namespaces.iter().map(namespace).collect() }
    }

    pub fn resolve(&self, fields: &Fields, problems: &mut Problems) -> Vec<Spelling> {
        let shared = rules(|key| fields.get(key), self.model, problems);
        fields.items("spellings").iter().filter_map(|node| self.spelling(node, &shared, problems)).collect()
    }

    fn spelling(&self, node: &Node, shared: &Rules, problems: &mut Problems) -> Option<Spelling> {
        let written = node.get("name").unwrap_or(node);
        let (text, span) = (written.text()?, written.span);
        let (namespace, name) = text.rsplit_once("::").unwrap_or(("", text));
        if !text.split("::").all(is_name) {
            let help = "write `name` or `namespace::name`, without brackets or arguments";
            let bare =
                text.trim_matches(['[', ']', ' ']).split('(').next().filter(|bare| bare.split("::").all(is_name));
            let edit = bare.map(|bare| Edit::Replace(written.within(&(0..text.len())), bare.into()));
            problems.error("invalid-name", span, format!("`{text}` is not a spelling")).help(help).edit(edit);
        }
        let syntax = match node.get("syntax") {
            Some(syntax) => self.syntaxes.find_node(syntax, problems)?,
            None => self.syntaxes.find("standard", Span { end: span.start, ..span }, problems)?,
        };
        let count = node.get("count").and_then(Node::int).map(|count| usize::try_from(count).unwrap_or(usize::MAX));
        let version = node.get("version").and_then(|node| {
            let version = u32::try_from(node.int()?);
            let report = |_| {
                problems.error("limit", node.span, "no version has this number").help("use 0 to 4294967295");
            };
            version.map_err(report).ok()
        });
        let own = rules(|key| node.get(key), self.model, problems);
        let declared = self.namespaces.iter().find(|known| known.0.key == namespace);
        declared.inspect(|known| problems.link(written.within(&(0..namespace.len())), known.0.span));
        let outer = declared.into_iter().flat_map(|known| &known.1);
        let nearest = |key| own.iter().chain(shared).chain(outer.clone()).find(|rule| rule.0 == key).cloned();
        let rules = RULES.iter().filter_map(|key| nearest(key.name)).filter(|rule| rule.1.expr != Expr::Bool(false));
        let (namespace, name) = (namespace.into(), name.into());
        Some(Spelling { syntax, namespace, name, count, version, rules: rules.collect(), span })
    }
}

fn rules<'a>(get: impl Fn(&str) -> Option<&'a Node>, model: &Model, problems: &mut Problems) -> Rules {
    let written = RULES.iter().filter_map(|key| Some((key.name, get(key.name)?)));
    written.map(|(key, node)| (key, typing::condition(node, Place::Condition, model, problems))).collect()
}

/// The namespaces that are declared or used, but for those declared as shared.
pub fn owned_namespaces(model: &Model, declared: &[&Entry], problems: &mut Problems) -> Vec<String> {
    let mut used: Vec<_> = model.attrs.iter().flat_map(|attr| &attr.spellings).map(|each| &each.namespace).collect();
    // A shared namespace need hold none of the spec's attributes, but one that looks like a slip is probably that.
    let is_foreign = |entry: &Entry| {
        entry.node.flag("shared") && closest(&entry.key, used.iter().map(|name| name.as_str())).is_none()
    };
    for entry in declared.iter().filter(|entry| !used.contains(&&entry.key) && !is_foreign(entry)) {
        problems
            .warning("unused-namespace", entry.span, format!("no spelling is in the namespace `{}`", entry.key))
            .help("correct its name, or remove it");
    }
    used.sort();
    used.dedup();
    let is_shared = |name: &str| declared.iter().any(|entry| entry.key == name && entry.node.flag("shared"));
    used.into_iter().filter(|name| !name.is_empty() && !is_shared(name)).cloned().collect()
}
