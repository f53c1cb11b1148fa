//! Resolves an attribute's arguments.

use super::typing::{self, Place};
use super::{Names, distinct, listed_item, references, response, scalar};
use crate::edit::Edit;
use crate::load::node::{Node, Value};
use crate::logic::functions;
use crate::model::{Arg, ArgType, Arity, Bound, Condition, Format, Join, Model, Response, Scalar, Type, Ways};
use crate::problem::{Problems, closest, quoted};

/// The keys that belong to some types of argument: each with those types, and whether they need it.
const TYPED_KEYS: [(&str, &[&str], bool); 11] = [
    ("min", &["int", "float"], false),
    ("max", &["int", "float"], false),
    ("deferred", &["int"], false),
    ("words", &["word"], true),
    ("on_unknown", &["word"], false),
    ("quoted", &["word", "string", "identifier", "version"], false),
    ("format", &["string", "identifier"], false),
    ("source_type", &["enum"], true),
    ("table", &["enum"], true),
    ("closed", &["enum"], false),
    ("args", &["nested"], false),
];

/// The arguments of a list and those nested in them, each after the one that holds it.
pub fn args(nodes: &[&Node], model: &Model, modes: &Names, problems: &mut Problems) -> Vec<Arg> {
    let mut resolver = Resolver { model, modes, problems, args: Vec::new() };
    resolver.list(nodes.iter().copied(), None);
    resolver.args
}

pub fn repeat_key(node: &Node, args: &[Arg], problems: &mut Problems) -> Vec<usize> {
    let names = Names::new("argument", args.iter().map(|arg| (arg.path.as_str(), arg.item.span)).collect());
    let key = references(node.one_or_more(), &names, None, problems);
    for written in node.one_or_more() {
        let found = written.text().and_then(|path| names.index.get(path).copied());
        for arg in std::iter::successors(found, |&inner| args[inner].parent).map(|at| &args[at]) {
            problems.link(written.within(&(arg.path.len() - arg.item.name.len()..arg.path.len())), arg.item.span);
        }
    }
    for &(index, span) in key.iter().filter(|found| args[found.0].join.is_some()) {
        problems
            .error("contradiction", span, format!("`{}` both tells uses apart and joins them", args[index].path))
            .help("remove it from `repeat_key`, or remove its `join`");
    }
    key.into_iter().map(|found| found.0).collect()
}

struct Resolver<'a> {
    model: &'a Model,
    modes: &'a Names<'a>,
    problems: &'a mut Problems,
    args: Vec<Arg>,
}

impl Resolver<'_> {
    fn list<'n>(&mut self, nodes: impl Iterator<Item = &'n Node>, parent: Option<usize>) {
        let mut written = Vec::new();
        for node in nodes {
            let Some(arg) = self.arg(node, parent) else { continue };
            written.push(node);
            self.args.push(arg);
            if let Some(inner) = node.get("args") {
                self.list(inner.items().iter(), Some(self.args.len() - 1));
            }
        }
        let level: Vec<&Arg> = self.args.iter().filter(|arg| arg.parent == parent).collect();
        distinct("argument", level.iter().map(|arg| (&arg.item.name, arg.item.span)), self.problems);
        check_order(&level, &written, self.problems);
        check_assignment(&level, self.problems);
    }

    fn arg(&mut self, node: &Node, parent: Option<usize>) -> Option<Arg> {
        let item = listed_item(node)?;
        let ty = self.arg_type(node);
        let arity = if node.flag("variadic") {
            Arity::Variadic
        } else if node.flag("optional") || node.get("default").is_some() {
            Arity::Optional
        } else {
            Arity::Required
        };
        let is_typed = ty.is_some();
        let ty = ty.unwrap_or(ArgType::Int);
        let mut arg = Arg {
            path: parent.map_or(item.name.clone(), |parent| format!("{}.{}", self.args[parent].path, item.name)),
            item,
            parent,
            word_spans: node.get("words").into_iter().flat_map(Node::texts).map(|word| word.1).collect(),
            arity,
            ways: self.ways(node, &ty),
            quoted: node.get("quoted").and_then(Node::truth),
            is_deferred: node.flag("deferred"),
            format: node.get("format").and_then(|format| self.format(format)),
            default: None,
            bounds: if matches!(ty, ArgType::Float { .. }) { Vec::new() } else { self.bounds(node) },
            join: Join::ALL.into_iter().find(|join| node.text_at("join") == join.name()),
            ty,
        };
        arg.default = node.get("default").and_then(|node| self.default(node, &arg, is_typed));
        if let Some(join) = node.get("join").filter(|_| is_typed) {
            check_join(&arg, join, node.pair("join").map(Edit::Remove), self.problems);
        }
        Some(arg)
    }

    fn bounds(&mut self, node: &Node) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for (key, is_max) in [("min", false), ("max", true)] {
            let Some(bound) = node.get(key) else { continue };
            if matches!(bound.value, Value::Float(_)) {
                let help = "write an integer here, or use the type `float`";
                self.problems.error("wrong-type", bound.span, "expected an integer, found float").help(help);
            }
            bounds.extend(bound.int().map(|value| Bound { is_max, value, mode: None, span: bound.span }));
            for entry in bound.entries() {
                let both = self
                    .modes
                    .find_other(&entry.key, entry.span, |name| bound.get(name).is_some(), self.problems)
                    .zip(entry.node.int());
                let span = entry.node.span;
                bounds.extend(both.map(|(mode, value)| Bound { is_max, value, mode: Some(mode), span }));
            }
        }
        bounds
    }

    fn ways(&mut self, node: &Node, ty: &ArgType) -> Ways {
        if matches!(ty, ArgType::Nested) {
            for (key, value) in ["written", "variadic"].into_iter().filter_map(|key| Some((key, node.get(key)?))) {
                let message = format!("`{key}` does not apply to the type `nested`");
                self.problems
                    .error("misplaced-key", value.span, message)
                    .help("remove it")
                    .edit(node.pair(key).map(Edit::Remove));
            }
            return Ways::default();
        }
        let Some(written) = node.get("written").filter(|written| !written.is_invalid()) else { return Ways::POSITION };
        if written.one_or_more().is_empty() {
            let message = "there is no way to write the argument";
            self.problems.error("empty-list", written.span, message).help("list some, or remove the key");
        }
        let has = |way| written.one_or_more().iter().any(|each| each.text() == Some(way));
        Ways { position: has("position"), name: has("name"), assignment: has("assignment") }
    }

    fn format(&mut self, node: &Node) -> Option<Format> {
        let fault = match Format::new(node.text()?) {
            Ok(format) if format.example(None).is_some() => return Some(format),
            Ok(_) => "no text matches it".into(),
            Err(fault) => fault,
        };
        self.problems
            .error("invalid-format", node.span, format!("invalid format: {fault}"))
            .help("write a regular expression over ASCII, such as `[a-z_][a-z0-9_]*`");
        None
    }

    fn arg_type(&mut self, node: &Node) -> Option<ArgType> {
        let written = node.get("type")?;
        let name = written.text()?;
        for (key, owners, is_required) in TYPED_KEYS {
            match node.get(key) {
                Some(value) if !owners.contains(&name) => self
                    .problems
                    .error("misplaced-key", value.span, format!("`{key}` does not apply to the type `{name}`"))
                    .help(format!("remove it, or use the type {}", quoted(owners).replace(", ", " or ")))
                    .edit(node.pair(key).map(Edit::Remove)),
                None if owners.contains(&name) && is_required => self
                    .problems
                    .error("missing-key", written.span, format!("an argument of type `{name}` needs `{key}`"))
                    .help(format!("add `{key}`")),
                _ => continue,
            };
        }
        let (model, problems) = (self.model, &mut *self.problems);
        match name {
            "word" => {
                let words = node.get("words")?;
                distinct("word", words.texts(), problems);
                if words.items().is_empty() && !words.is_invalid() {
                    let help = "list them, or use `identifier`";
                    problems.error("empty-list", words.span, "no word is allowed").help(help);
                }
                let on_unknown = response(node.get("on_unknown"), Response::Error);
                Some(ArgType::Word { words: words.texts().map(|(word, _)| word.into()).collect(), on_unknown })
            }
            "enum" => {
                let closed = node.get("closed").map(|node| typing::condition(node, Place::Condition, model, problems));
                let tables = Names::of_items("table", model.tables.iter().map(|table| &table.item));
                Some(ArgType::Enum {
                    source_type: node.text_at("source_type").into(),
                    table: tables.find_node(node.get("table")?, problems)?,
                    closed: closed.unwrap_or(Condition::constant(true, written.span)),
                })
            }
            "float" => Some(float(node, problems)),
            _ => {
                use ArgType::{Bool, Expr, Identifier, Int, Label, Nested, String, Type, Version};
                [Int, Bool, String, Identifier, Type, Label, Expr, Version, Nested]
                    .into_iter()
                    .find(|ty| ty.name() == name)
            }
        }
    }

    /// The default as generated code holds it: an integer or a text.
    fn default(&mut self, node: &Node, arg: &Arg, is_typed: bool) -> Option<Scalar> {
        let value = scalar(node).or_else(|| Some(Scalar::Text(format!("{:?}", node.number()?))))?;
        let is_past = |bound: &&Bound| {
            node.int().is_some_and(|int| if bound.is_max { int > bound.value } else { int < bound.value })
        };
        let violated = arg.bounds.iter().find(is_past);
        let valid = match (&arg.ty, &node.value) {
            _ if !is_typed => return Some(value),
            _ if arg.arity == Arity::Variadic => None,
            (ArgType::Bool, Value::Bool(flag)) => Some(Scalar::Int((*flag).into())),
            (ArgType::Int | ArgType::Label | ArgType::Expr, Value::Int(_)) => violated.is_none().then(|| value.clone()),
            (ArgType::Float { min, max }, _) => {
                let range = min.unwrap_or(f64::MIN)..=max.unwrap_or(f64::MAX);
                node.number().filter(|number| range.contains(number)).map(|_| Scalar::Text(value.to_string()))
            }
            (ArgType::Version, Value::Text(text)) => functions::version(text).map(|_| value.clone()),
            (ArgType::Enum { table, .. }, Value::Text(row)) => {
                let mut rows = self.model.tables[*table].rows.iter();
                rows.position(|each| each.item.name == *row).map(|at| Scalar::Int(at as i128))
            }
            (ty, Value::Text(text)) if ty.value_type() != Some(Type::Int) && !arg.is_nested() => {
                arg.can_be(text).then(|| value.clone())
            }
            _ => None,
        };
        let words: Vec<(&str, _)> = match &arg.ty {
            ArgType::Enum { table, .. } => {
                self.model.tables[*table].rows.iter().map(|row| (row.item.name.as_str(), row.item.span)).collect()
            }
            ArgType::Word { words, .. } => {
                words.iter().map(String::as_str).zip(arg.word_spans.iter().copied()).collect()
            }
            _ => Vec::new(),
        };
        let named = words.iter().find(|word| Some(word.0) == node.text());
        named.inspect(|word| self.problems.link(node.span, word.1));
        if valid.is_none() {
            let message = format!("`{value}` cannot be the default of `{}`", arg.item.name);
            let problem = self.problems.error("invalid-default", node.span, message);
            if let Some(bound) = violated {
                problem.also(bound.span, "it is past this bound");
            }
            match (arg.arity, node.text()) {
                (Arity::Variadic, _) => problem.help("remove it: a variadic argument has no default"),
                (_, text) => problem
                    .help("use a value that the argument accepts in every mode")
                    .guess(text.and_then(|text| closest(text, words.iter().map(|word| word.0)))),
            };
        }
        valid.or(Some(value))
    }
}

fn float(node: &Node, problems: &mut Problems) -> ArgType {
    let bounds = ["min", "max"].map(|key| node.get(key));
    for table in bounds.iter().flatten().filter(|bound| bound.number().is_none() && !bound.is_invalid()) {
        let help = "write one number; a constraint can bound it further in a mode";
        problems.error("wrong-type", table.span, "a float has no bound for each mode").help(help);
    }
    let [min, max] = bounds.map(|bound| bound.and_then(Node::number));
    if let (Some(min), Some(max), [Some(first), Some(second)]) = (min, max, bounds)
        && min > max
    {
        let message = format!("no value is at least {min:?} and at most {max:?}");
        problems
            .error("empty-range", first.span, message)
            .also(second.span, "the maximum")
            .help("swap or correct them")
            .edit(Edit::Swap(first.span, second.span));
    }
    ArgType::Float { min, max }
}

/// Arguments that are not written by position may stand anywhere.
fn check_order(level: &[&Arg], nodes: &[&Node], problems: &mut Problems) {
    let positional = || level.iter().enumerate().filter(|(_, arg)| arg.ways.position);
    for ((first, before), (second, arg)) in positional().zip(positional().skip(1)) {
        let (name, span) = (&arg.item.name, arg.item.span);
        match (before.arity, arg.arity) {
            (Arity::Variadic, _) => problems
                .error("argument-order", span, format!("the argument `{name}` follows a variadic one"))
                .also(before.item.span, "this takes all the rest")
                .help("make the variadic argument the last")
                .edit(moved_last(&nodes[first..])),
            (Arity::Optional, Arity::Required) => problems
                .error("argument-order", span, format!("the required argument `{name}` follows an optional one"))
                .also(before.item.span, "this is optional")
                .help(format!("add `optional = true` to `{name}`, or move it forward"))
                .edit(nodes[second].addition("optional = true".into())),
            _ => continue,
        };
    }
}

/// Moves the first of two or more items behind the others. Some may be inherited, and stand elsewhere.
fn moved_last(items: &[&Node]) -> Option<Edit> {
    let is_in_order = items.is_sorted_by(|a, b| a.span.file == b.span.file && a.span.end <= b.span.start);
    is_in_order.then(|| Edit::Swap(items[0].span, items[1].span.to(items[items.len() - 1].span)))
}

/// `attribute = value` gives one value, to one of the attribute's own arguments.
fn check_assignment(level: &[&Arg], problems: &mut Problems) {
    let Some(assigned) = level.iter().find(|arg| arg.ways.assignment) else { return };
    let (name, span) = (&assigned.item.name, assigned.item.span);
    if assigned.parent.is_some() {
        let message = format!("`{name}` is nested, so `attribute = value` cannot give it");
        problems.error("contradiction", span, message).help("use `position` or `name` for `written`");
    }
    let is_rival = |arg: &&&Arg| arg.item.span != span && (arg.ways.assignment || arg.arity == Arity::Required);
    if let Some(other) = level.iter().find(is_rival) {
        problems
            .error("contradiction", span, format!("`attribute = value` gives `{name}` and nothing else"))
            .also(other.item.span, "but this is assigned too, or required")
            .help(format!("take `assignment` from the ways in which `{name}` is written"));
    }
}

fn check_join(arg: &Arg, node: &Node, removal: Option<Edit>, problems: &mut Problems) {
    let is_single = arg.arity != Arity::Variadic && !arg.is_deferred;
    let (fits, wanted) = match arg.join {
        None => return,
        Some(Join::Union) => (arg.arity == Arity::Variadic && !arg.is_deferred, "a variadic argument"),
        Some(Join::Sum) => (is_single && matches!(arg.ty, ArgType::Int), "one integer"),
        Some(Join::Max | Join::Min) => {
            let is_ordered = arg.ty.value_type().is_some_and(|ty| ty != Type::Text);
            (is_single && is_ordered, "one number or version")
        }
    };
    if !fits {
        let message = format!("this join needs {wanted} that is not deferred");
        problems.error("misplaced-key", node.span, message).help("remove `join`").edit(removal);
    }
}
