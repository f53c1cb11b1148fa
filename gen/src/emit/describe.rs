//! The model in words, for the reference and `attrgen explain`. Code is in backticks.

use crate::model::{Arg, ArgType, Arity, Attr, Condition, Expr, Model, Response, Spelling, Ways};
use crate::problem::quoted;

/// `[[name(a, b?, c...)]]`
pub fn usage(model: &Model, attr: &Attr, spelling: &Spelling) -> String {
    model.written(spelling, &signature(attr, None, spelling.count))
}

/// The arguments in `parent`, or the first `count` of them. One that can only be assigned is shown if it is alone.
fn signature(attr: &Attr, parent: Option<usize>, count: Option<usize>) -> String {
    let (mut parts, mut assigned) = (Vec::new(), String::new());
    for (at, arg) in attr.args_in(parent).take(count.unwrap_or(usize::MAX)) {
        let name = &arg.item.name;
        let mark = match arg.arity {
            Arity::Optional if count.is_none() => "?",
            Arity::Variadic => "...",
            _ => "",
        };
        match arg.ways {
            _ if arg.is_nested() => parts.push(format!("{name}{}{mark}", signature(attr, Some(at), None))),
            Ways { position: true, .. } => parts.push(format!("{name}{mark}")),
            Ways { name: true, .. } => parts.push(format!("{name} = {}{mark}", arg.ty.name())),
            _ => assigned = format!(" = {name}{mark}"),
        }
    }
    if parts.is_empty() { assigned } else { format!("({})", parts.join(", ")) }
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
        "unavailable" => "an error",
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
        ArgType::Float { min, max } => {
            let bounds =
                [(min, "least"), (max, "most")].map(|(bound, end)| bound.map(|bound| format!(", at {end} {bound:?}")));
            format!("a number{}", bounds.into_iter().flatten().collect::<String>())
        }
        ArgType::Version => "a version".into(),
        ArgType::Nested => "a name, with any arguments of its own in parentheses".into(),
    }];
    let ways =
        (!arg.is_positional() && !arg.is_nested()).then(|| format!("written by {}", arg.ways.names().join(" or ")));
    let details = [
        arg.format.as_ref().map(|format| format!("of the form `{}`", format.pattern)),
        arg.quoted.map(|quoted| if quoted { "in quotes" } else { "without quotes" }.into()),
        arg.is_deferred.then(|| "whose value may come later".into()),
        ways,
        arg.join.map(|join| format!("joined by {}", join.name())),
    ];
    parts.extend(details.into_iter().flatten());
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
    let dropped = |severity| if severity == Response::Error { "An error" } else { "Ignored with a warning" };
    let mut rules = Vec::from_iter(attr.is_unstable.then(|| "Unstable: it may change in any release.".into()));
    if let Some(ignored) = &attr.ignored {
        rules.push(format!("{}{}.", dropped(ignored.severity), when(&ignored.when)));
    }
    if !attr.ignored_on.is_empty() {
        let subjects = quoted(attr.ignored_on.iter().map(|&subject| &model.subjects[subject].item.name));
        rules.push(format!("Ignored with a warning on {subjects}."));
    }
    if !attr.excludes.is_empty() {
        rules.push(format!("Cannot be combined with {}.", names(&attr.excludes)));
    }
    if !attr.requires.is_empty() {
        rules.push(format!("{} without {}.", dropped(attr.on_missing), names(&attr.requires)));
    }
    if !attr.repeat_key.is_empty() {
        let key = quoted(attr.repeat_key.iter().map(|&arg| &attr.args[arg].path));
        rules.push(format!("Uses that differ in {key} are no repeats."));
    }
    rules.extend(
        attr.parentheses
            .map(|wanted| format!("With no arguments, it is written with{} `()`.", if wanted { "" } else { "out" })),
    );
    rules.extend((!attr.is_inherited).then(|| "A later declaration does not inherit it.".into()));
    let responses = [
        (attr.on_misplaced, Response::Error, "Any other subject is"),
        (attr.on_malformed, Response::Error, "A use with wrong arguments is"),
        (attr.on_repeat, Response::Allow, "An equal repeat on one declaration is"),
        (attr.on_mismatch, Response::Warning, "A repeat with other values is"),
        (attr.on_conflict, Response::Warning, "Other values from another function are"),
    ];
    for (response, _, situation) in responses.into_iter().filter(|(response, usual, _)| response != usual) {
        rules.push(format!("{situation} {}.", ["kept", "a warning", "an error"][response as usize]));
    }
    for constraint in model.constraints.iter().filter(|constraint| constraint.involved().contains(&index)) {
        let severity = if constraint.severity == Response::Error { "An error" } else { "A warning" };
        let scope = if constraint.across_calls { ", across calls too" } else { "" };
        rules.push(format!("{severity} unless `{}`{scope}: {}.", constraint.text, constraint.item.doc));
    }
    rules
}
