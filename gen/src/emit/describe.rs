//! The model in words, for the reference and `attrgen explain`. Code is in backticks.

use crate::model::{Arg, ArgType, Arity, Attr, Condition, Expr, Model, Response, Spelling};
use crate::problem::quoted;

/// `[[name(a, b?, c...)]]`
pub fn usage(model: &Model, attr: &Attr, spelling: &Spelling) -> String {
    let show = |arg: &Arg| match arg.arity {
        Arity::Optional if spelling.count.is_none() => format!("{}?", arg.item.name),
        Arity::Variadic => format!("{}...", arg.item.name),
        _ => arg.item.name.clone(),
    };
    let args: Vec<String> = attr.args.iter().take(spelling.count.unwrap_or(usize::MAX)).map(show).collect();
    model.written(spelling, &if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) })
}

fn when(condition: &Condition) -> String {
    match condition.expr {
        Expr::Bool(true) => String::new(),
        Expr::Mode(_) => format!(" in `{}`", condition.text),
        _ => format!(" when `{}`", condition.text),
    }
}

/// What a spelling's rule says when its condition holds.
pub fn spelling_rule(key: &str) -> &'static str {
    match key {
        "deprecated" => "deprecated",
        "extension" => "an extension",
        "compatibility" => "an optional compatibility warning",
        "first_declaration" => "must be on the first declaration",
        "callee_warning" => "a warning on a callee",
        _ => "an error on a callee unless the root has its equal",
    }
}

pub fn spelling(spelling: &Spelling) -> String {
    let rules = spelling.rules.iter().map(|(key, condition)| format!("{}{}", spelling_rule(key), when(condition)));
    rules.collect::<Vec<_>>().join("; ")
}

pub fn arg(model: &Model, arg: &Arg) -> String {
    let mut parts = vec![match &arg.ty {
        ArgType::Int => "an integer".into(),
        ArgType::Bool => "a truth value".into(),
        ArgType::Word { words, on_unknown: Response::Error } => format!("one of {}", quoted(words)),
        ArgType::Word { words, .. } => {
            format!("one of {}; another word drops the attribute, with a warning", quoted(words))
        }
        ArgType::String => "a string".into(),
        ArgType::Identifier => "an identifier".into(),
        ArgType::Type => "a type".into(),
        ArgType::Enum { source_type, closed, .. } => format!("a `{source_type}`, only its enumerators{}", when(closed)),
        ArgType::Label => "an identifier, a string or an integer".into(),
        ArgType::Expr => "an expression".into(),
    }];
    for bound in &arg.bounds {
        let mode = bound.mode.map(|mode| format!(" in `{}`", model.modes[mode].item.name)).unwrap_or_default();
        parts.push(format!("at {} {}{mode}", if bound.is_max { "most" } else { "least" }, bound.value));
    }
    parts.extend(match (&arg.default, arg.arity) {
        (Some(default), _) => Some(format!("{default} if left out")),
        (None, Arity::Optional) => Some("optional".into()),
        (None, Arity::Variadic) => Some("any number of them".into()),
        (None, Arity::Required) => None,
    });
    parts.join(", ")
}

/// A sentence for each of an attribute's rules, beyond its spellings, arguments and propagation.
pub fn rules(model: &Model, index: usize) -> Vec<String> {
    let attr = &model.attrs[index];
    let names = |attrs: &[(usize, _)]| quoted(attrs.iter().map(|(other, _)| &model.attrs[*other].item.name));
    let mut rules = Vec::new();
    if let Some(ignored) = &attr.ignored {
        rules.push(format!("Ignored with a warning{}.", when(&ignored.when)));
    }
    if !attr.ignored_on.is_empty() {
        let subjects = quoted(attr.ignored_on.iter().map(|&subject| &model.subjects[subject].item.name));
        rules.push(format!("Ignored with a warning on {subjects}."));
    }
    if !attr.excludes.is_empty() {
        rules.push(format!("Cannot be combined with {}.", names(&attr.excludes)));
    }
    if !attr.requires.is_empty() {
        rules.push(format!("Ignored with a warning without {}.", names(&attr.requires)));
    }
    let responses = [
        (attr.on_misplaced, Response::Error, "Any other subject is"),
        (attr.on_repeat, Response::Allow, "An equal repeat on one declaration is"),
        (attr.on_mismatch, Response::Warning, "A repeat with other values is"),
        (attr.on_conflict, Response::Warning, "Other values from another function are"),
    ];
    for (response, _, situation) in responses.into_iter().filter(|(response, usual, _)| response != usual) {
        rules.push(format!("{situation} {}.", ["kept", "a warning", "an error"][response as usize]));
    }
    for constraint in model.constraints.iter().filter(|constraint| constraint.attrs.contains(&index)) {
        let severity = if constraint.severity == Response::Error { "An error" } else { "A warning" };
        let scope = if constraint.across_calls { ", across calls too" } else { "" };
        rules.push(format!("{severity} unless `{}`{scope}: {}.", constraint.text, constraint.item.doc));
    }
    rules
}
