//! The second stage: turns the loaded tables into the model.

mod args;
mod attrs;
mod constraints;
mod data;
mod inherit;
mod language;
mod outputs;
mod parse;
mod spellings;
mod typing;

use std::collections::HashMap;

use crate::edit::Edit;
use crate::load::Document;
use crate::load::node::{Entry, Node, Value};
use crate::model::{Item, Model, Response, Scalar};
use crate::problem::Problems;
use crate::source::Span;

pub fn resolve(document: &Document, problems: &mut Problems) -> Model {
    let field_types = data::field_types(document, problems);
    let mut model = Model {
        options: language::options(document, problems),
        syntaxes: language::syntaxes(document, problems),
        roles: language::roles(document, problems),
        hooks: language::hooks(document, problems),
        waivers: language::waivers(document, problems),
        special_classes: data::special_classes(document, &field_types, problems),
        field_types,
        tables: data::tables(document, problems),
        ..Model::default()
    };
    model.outputs = outputs::outputs(document, &model.tables, problems);
    model.modes = language::modes(document, &model, problems);
    attrs::resolve(document, &mut model, problems);
    model
}

/// The item that a table's key names.
fn item(entry: &Entry) -> Item {
    Item { name: entry.key.clone(), doc: entry.node.text_at("doc").trim().into(), span: entry.span }
}

/// The item that a list's element is, if it has a `name`.
fn listed_item(node: &Node) -> Option<Item> {
    let name = node.get("name")?;
    Some(Item { name: name.text()?.into(), doc: node.text_at("doc").trim().into(), span: name.span })
}

fn scalar(node: &Node) -> Option<Scalar> {
    match &node.value {
        Value::Int(int) => Some(Scalar::Int(*int)),
        Value::Bool(flag) => Some(Scalar::Bool(*flag)),
        Value::Text(text) => Some(Scalar::Text(text.clone())),
        _ => None,
    }
}

fn response(node: Option<&Node>, default: Response) -> Response {
    Response::ALL.into_iter().find(|response| node.and_then(Node::text) == Some(response.name())).unwrap_or(default)
}

/// The things that a list names, each with the place that names it. The list's `owner` does not belong in it.
fn references<'a>(
    nodes: impl IntoIterator<Item = &'a Node> + Clone,
    names: &Names,
    owner: Option<&str>,
    problems: &mut Problems,
) -> Vec<(usize, Span)> {
    distinct(names.what, nodes.clone().into_iter().filter_map(|node| Some((node.text()?, node.span))), problems);
    let is_taken = |name: &str| Some(name) == owner || nodes.clone().into_iter().any(|node| node.text() == Some(name));
    let find = |node: &Node| Some((names.find_other(node.text()?, node.span, is_taken, problems)?, node.span));
    nodes.clone().into_iter().filter_map(find).collect()
}

/// Reports each name that a list holds twice.
fn distinct<T: AsRef<str>>(what: &str, names: impl IntoIterator<Item = (T, Span)>, problems: &mut Problems) {
    let mut seen = HashMap::new();
    for (name, span) in names {
        let name = name.as_ref();
        if let Some(first) = seen.insert(name.to_owned(), span) {
            problems
                .error("duplicate-name", span, format!("the {what} `{name}` is listed twice"))
                .also(first, "also here")
                .help("rename or remove one of them")
                .edit(Edit::RemoveRepeat(first, span));
        }
    }
}

/// The names of one section, for turning references into indices.
struct Names<'a> {
    what: &'static str,
    /// Each name, and where it is declared.
    order: Vec<(&'a str, Span)>,
    index: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    fn new(what: &'static str, order: Vec<(&'a str, Span)>) -> Self {
        Names { what, index: order.iter().enumerate().map(|(index, (name, _))| (*name, index)).collect(), order }
    }

    fn of_items(what: &'static str, items: impl IntoIterator<Item = &'a Item>) -> Self {
        Names::new(what, items.into_iter().map(|item| (item.name.as_str(), item.span)).collect())
    }

    fn of_entries(what: &'static str, entries: &[&'a Entry]) -> Self {
        Names::new(what, entries.iter().map(|entry| (entry.key.as_str(), entry.span)).collect())
    }

    /// Looks a name up, and reports it if it is unknown.
    fn find(&self, name: &str, span: Span, problems: &mut Problems) -> Option<usize> {
        self.find_other(name, span, |_| false, problems)
    }

    /// The same, where some names cannot be what was meant, and so are not proposed.
    fn find_other(
        &self,
        name: &str,
        span: Span,
        is_taken: impl Fn(&str) -> bool,
        problems: &mut Problems,
    ) -> Option<usize> {
        let found = self.index.get(name).copied();
        let free = self.order.iter().map(|each| each.0).filter(|name| !is_taken(name));
        match found {
            Some(index) => problems.link(span, self.order[index].1),
            None => drop(problems.unknown("unknown-name", self.what, name, span, free)),
        }
        found
    }

    fn find_node(&self, node: &Node, problems: &mut Problems) -> Option<usize> {
        self.find(node.text()?, node.span, problems)
    }
}
