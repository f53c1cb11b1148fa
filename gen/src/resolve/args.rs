//! Resolves an attribute's arguments.

use super::typing::{self, Place};
use super::{Names, distinct, listed_item, response, scalar};
use crate::load::node::Node;
use crate::model::{Arg, ArgType, Arity, Bound, Condition, Model, Response, Scalar, Type};
use crate::problem::Problems;

/// The keys that belong to one type of argument: each with that type, and whether the type needs it.
const TYPED_KEYS: [(&str, &str, bool); 7] = [
    ("min", "int", false),
    ("max", "int", false),
    ("words", "word", true),
    ("on_unknown", "word", false),
    ("source_type", "enum", true),
    ("table", "enum", true),
    ("closed", "enum", false),
];

pub fn args(nodes: &[Node], model: &Model, modes: &Names, problems: &mut Problems) -> Vec<Arg> {
    let args: Vec<Arg> = nodes.iter().filter_map(|node| arg(node, model, modes, problems)).collect();
    distinct("argument", args.iter().map(|arg| (&arg.item.name, arg.item.span)), problems);
    for (before, arg) in args.iter().zip(args.iter().skip(1)) {
        let (name, span) = (&arg.item.name, arg.item.span);
        match (before.arity, arg.arity) {
            (Arity::Variadic, _) => problems
                .error("argument-order", span, format!("the argument `{name}` follows a variadic one"))
                .also(before.item.span, "this takes all the rest")
                .help("make the variadic argument the last"),
            (Arity::Optional, Arity::Required) => problems
                .error("argument-order", span, format!("the required argument `{name}` follows an optional one"))
                .also(before.item.span, "this is optional")
                .help(format!("add `optional = true` to `{name}`, or move it forward")),
            _ => continue,
        };
    }
    args
}

fn arg(node: &Node, model: &Model, modes: &Names, problems: &mut Problems) -> Option<Arg> {
    let item = listed_item(node)?;
    let ty = arg_type(node, model, problems);
    let mut bounds = Vec::new();
    for (key, is_max) in [("min", false), ("max", true)] {
        let Some(bound) = node.get(key) else { continue };
        bounds.extend(bound.int().map(|value| Bound { is_max, value, mode: None, span: bound.span }));
        for entry in bound.entries() {
            let both = modes.find(&entry.key, entry.span, problems).zip(entry.node.int());
            bounds.extend(both.map(|(mode, value)| Bound { is_max, value, mode: Some(mode), span: entry.node.span }));
        }
    }
    let arity = if node.flag("variadic") {
        Arity::Variadic
    } else if node.flag("optional") || node.get("default").is_some() {
        Arity::Optional
    } else {
        Arity::Required
    };
    let is_typed = ty.is_some();
    let mut arg = Arg { item, ty: ty.unwrap_or(ArgType::Int), arity, default: None, bounds };
    arg.default = node.get("default").and_then(|node| default(node, &arg, is_typed, model, problems));
    Some(arg)
}

fn arg_type(node: &Node, model: &Model, problems: &mut Problems) -> Option<ArgType> {
    let written = node.get("type")?;
    let name = written.text()?;
    for (key, owner, is_required) in TYPED_KEYS {
        match node.get(key) {
            Some(value) if name != owner => problems
                .error("misplaced-key", value.span, format!("`{key}` does not apply to the type `{name}`"))
                .help(format!("remove it, or use the type `{owner}`")),
            None if name == owner && is_required => problems
                .error("missing-key", written.span, format!("an argument of type `{name}` needs `{key}`"))
                .help(format!("add `{key}`")),
            _ => continue,
        };
    }
    match name {
        "word" => {
            let words = node.get("words")?;
            distinct("word", words.texts(), problems);
            if words.items().is_empty() && !words.is_invalid() {
                problems.error("empty-list", words.span, "no word is allowed").help("list them, or use `identifier`");
            }
            let on_unknown = response(node.get("on_unknown"), Response::Error);
            Some(ArgType::Word { words: words.texts().map(|(word, _)| word.into()).collect(), on_unknown })
        }
        "enum" => {
            let closed = node.get("closed").map(|closed| typing::condition(closed, Place::Condition, model, problems));
            let tables = Names::of_items("table", model.tables.iter().map(|table| &table.item));
            Some(ArgType::Enum {
                source_type: node.text_at("source_type").into(),
                table: tables.find_node(node.get("table")?, problems)?,
                closed: closed.unwrap_or(Condition::constant(true, written.span)),
            })
        }
        _ => {
            use ArgType::{Bool, Expr, Identifier, Int, Label, String, Type};
            [Int, Bool, String, Identifier, Type, Label, Expr].into_iter().find(|ty| ty.name() == name)
        }
    }
}

/// The default as generated code holds it: an integer or a text.
fn default(node: &Node, arg: &Arg, is_typed: bool, model: &Model, problems: &mut Problems) -> Option<Scalar> {
    let value = scalar(node)?;
    let violated =
        |int: i128| arg.bounds.iter().find(|bound| if bound.is_max { int > bound.value } else { int < bound.value });
    let valid = match (&arg.ty, &value) {
        _ if !is_typed => return Some(value),
        _ if arg.arity == Arity::Variadic => None,
        (ArgType::Bool, Scalar::Bool(flag)) => Some(Scalar::Int((*flag).into())),
        (ArgType::Int, Scalar::Int(int)) if violated(*int).is_none() => Some(value.clone()),
        (ArgType::Word { words, .. }, Scalar::Text(word)) => words.contains(word).then(|| value.clone()),
        (ArgType::Enum { table, .. }, Scalar::Text(row)) => {
            model.tables[*table].rows.iter().position(|each| each.item.name == *row).map(|at| Scalar::Int(at as i128))
        }
        (ty, Scalar::Text(_)) if ty.value_type() != Some(Type::Int) => Some(value.clone()),
        (ArgType::Label | ArgType::Expr, Scalar::Int(_)) => Some(value.clone()),
        _ => None,
    };
    if valid.is_none() {
        let message = format!("`{value}` cannot be the default of `{}`", arg.item.name);
        let problem = problems.error("invalid-default", node.span, message);
        if let Some(bound) = node.int().and_then(violated) {
            problem.also(bound.span, "it is past this bound");
        }
        problem.help("use a value that the argument accepts in every mode; a variadic argument has no default");
    }
    valid.or(Some(value))
}
