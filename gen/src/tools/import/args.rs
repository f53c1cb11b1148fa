//! Imports arguments.

use super::records::Record;
use super::{Losses, snake, string, unique};

/// TableGen's argument classes, without `Variadic` and `Argument`, as the fields of a spec's argument.
const KINDS: [(&str, &str); 12] = [
    ("Int", r#"type = "int", min = -2147483648, max = 2147483647"#),
    ("Unsigned", r#"type = "int", min = 0, max = 4294967295"#),
    ("ParamIdx", r#"type = "int", min = 1"#),
    ("ParamOrParamIdx", r#"type = "label""#),
    ("Bool", r#"type = "bool""#),
    ("String", r#"type = "string""#),
    ("Identifier", r#"type = "identifier""#),
    ("Decl", r#"type = "identifier""#),
    ("Type", r#"type = "type""#),
    ("Expr", r#"type = "expr""#),
    ("Enum", r#"type = "word""#),
    ("Version", r#"type = "string""#),
];

pub fn of(attr: Record, losses: &mut Losses) -> Vec<String> {
    let (mut args, mut names) = (Vec::new(), Vec::new());
    let (mut after_optional, mut after_variadic) = (false, false);
    for arg in attr.records("Args") {
        if after_variadic {
            losses.add("arguments after a variadic one", attr.name());
            continue;
        }
        if arg.is_set("Fake") {
            losses.add("`Fake` arguments, which no user writes", attr.name());
            continue;
        }
        let mut name = snake(arg.text("Name"));
        while names.contains(&name) {
            name.push('_');
        }
        let mut fields = format!("name = {}, {}", string(&name), kind(arg, attr.name(), losses));
        names.push(name);
        after_variadic = arg.classes().iter().any(|class| class.starts_with("Variadic"));
        if after_optional && !after_variadic && !arg.is_set("Optional") {
            losses.add("a required argument after an optional one; it is now optional", attr.name());
        }
        after_optional |= arg.is_set("Optional");
        fields += &match arg.field("Default").as_i64() {
            _ if after_variadic => ", variadic = true".into(),
            Some(default) if fields.contains(r#"type = "bool""#) => format!(", default = {}", default != 0),
            Some(default) => format!(", default = {default}"),
            None if after_optional => ", optional = true".into(),
            None => String::new(),
        };
        args.push(format!("{{ {fields} }}"));
    }
    args
}

fn kind(arg: Record, attr: &str, losses: &mut Losses) -> String {
    let classes = arg.classes();
    let known = classes.iter().find_map(|class| {
        let stem = class.trim_start_matches("Variadic").trim_end_matches("Argument");
        KINDS.iter().find(|kind| kind.0 == stem)
    });
    let words = unique(arg.texts("Values").map(string));
    match known {
        Some(("Enum", _)) if words.is_empty() => r#"type = "identifier""#.into(),
        Some(("Enum", fields)) => format!(r#"{fields}, words = [{}], on_unknown = "warning""#, words.join(", ")),
        Some((stem, fields)) => {
            if ["Decl", "Version"].contains(stem) {
                losses.add(format!("the meaning of `{stem}Argument`; it is now plain text"), attr);
            }
            (*fields).into()
        }
        None => {
            losses.add(format!("the meaning of `{}`; it is now `expr`", classes.first().unwrap_or(&"Argument")), attr);
            r#"type = "expr""#.into()
        }
    }
}
