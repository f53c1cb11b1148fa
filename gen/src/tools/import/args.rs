//! Imports arguments.

use super::records::Record;
use super::{Losses, identifier, snake, string, unique};

/// TableGen's argument classes, without `Variadic` and `Argument`, as the fields of a spec's argument.
const KINDS: [(&str, &str); 12] = [
    ("Int", r#"type = "int", min = -2147483648, max = 2147483647"#),
    ("Unsigned", r#"type = "int", min = 0, max = 4294967295"#),
    ("ParamIdx", r#"type = "int", min = 1"#),
    ("ParamOrParamIdx", r#"type = "label""#),
    ("Bool", r#"type = "bool""#),
    ("String", r#"type = "string", quoted = true"#),
    ("Identifier", r#"type = "identifier", quoted = false"#),
    ("Decl", r#"type = "expr""#),
    ("Type", r#"type = "type""#),
    ("Expr", r#"type = "expr""#),
    ("Enum", r#"type = "word""#),
    ("Version", r#"type = "version", quoted = false"#),
];

pub fn of(attr: Record, losses: &mut Losses) -> Vec<String> {
    let (mut args, mut names) = (Vec::new(), Vec::new());
    let (mut after_optional, mut after_variadic) = (false, false);
    // The record of such an attribute says what Clang stores, and not what is written. Its parsers read a first
    // argument, and then clauses: `name = value`, or a bare name for a flag.
    let is_custom = attr.is_set("HasCustomParsing");
    for arg in attr.records("Args") {
        if arg.is_set("Fake") {
            losses.add("`Fake` arguments, which no user writes", attr.name());
            continue;
        }
        if after_variadic {
            losses.add("arguments after a variadic one", attr.name());
            continue;
        }
        // Programs write the names of such an attribute's arguments, and keep an abbreviation in capitals.
        let is_abbreviation = is_custom && arg.text("Name").bytes().all(|byte| byte.is_ascii_uppercase());
        let mut name = if is_abbreviation { identifier(arg.text("Name")) } else { snake(arg.text("Name")) };
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name.clone());
        if is_custom && !args.is_empty() && arg.is_a("BoolArgument") {
            args.push(format!(r#"{{ name = {}, type = "nested", optional = true }}"#, string(&name)));
            continue;
        }
        let mut fields = format!("name = {}, {}", string(&name), kind(arg, attr.name(), losses));
        after_variadic = arg.classes().iter().any(|class| class.starts_with("Variadic"));
        if after_variadic && is_list_of_choices(attr) {
            losses.add("how few values a variadic argument takes; a lone list of choices now needs one", attr.name());
            let rest = format!("name = {}, {}", string(&format!("more_{name}")), kind(arg, attr.name(), losses));
            return vec![format!("{{ {fields} }}"), format!("{{ {rest}, variadic = true }}")];
        } else if after_variadic {
            losses.add("how few values a variadic argument takes; it may now have none", attr.name());
        }
        let is_optional = arg.is_set("Optional") || is_custom && !args.is_empty();
        if after_optional && !after_variadic && !is_optional {
            losses.add("a required argument after an optional one; it is now optional", attr.name());
        }
        let default = default(arg, attr.name(), losses).filter(|_| !after_variadic);
        after_optional |= is_optional || default.is_some();
        fields += &match default {
            _ if after_variadic => ", variadic = true".into(),
            Some(default) => format!(", default = {default}"),
            None if after_optional => ", optional = true".into(),
            None => String::new(),
        };
        if is_custom {
            fields += if arg.is_a("VersionArgument") {
                r#", written = "name""#
            } else {
                r#", written = ["position", "name"]"#
            };
        }
        args.push(format!("{{ {fields} }}"));
    }
    args
}

/// Whether an attribute's only argument picks words, names or parameters. Picking none would say nothing, whereas an
/// empty list of strings, expressions or indices often stands for all, or for `this`.
fn is_list_of_choices(attr: Record) -> bool {
    let classes = ["VariadicEnumArgument", "VariadicIdentifierArgument", "VariadicParamOrParamIdxArgument"];
    attr.records("Args").count() == 1 && attr.records("Args").all(|arg| classes.iter().any(|class| arg.is_a(class)))
}

fn default(arg: Record, attr: &str, losses: &mut Losses) -> Option<String> {
    let value = arg.field("Default");
    match value.as_i64() {
        Some(value) if arg.is_a("BoolArgument") => Some((value != 0).to_string()),
        Some(value) if arg.is_a("IntArgument") || arg.is_a("UnsignedArgument") => Some(value.to_string()),
        _ if value.is_null() => None,
        _ => {
            losses.add(format!("the default of the argument `{}`", arg.text("Name")), attr);
            None
        }
    }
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
        Some(("Enum", fields)) => {
            if unique(arg.texts("Enums")).len() < arg.texts("Enums").count() {
                losses.add("that several words of an argument mean the same", attr);
            }
            // Before Clang 19, a record did not say.
            let quoted = arg.field("IsString").as_i64().map(|bit| format!(", quoted = {}", bit != 0));
            let (words, quoted) = (words.join(", "), quoted.unwrap_or_default());
            format!(r#"{fields}, words = [{words}]{quoted}, on_unknown = "warning""#)
        }
        Some((stem, fields)) => {
            if stem.contains("ParamIdx") {
                losses.add("that an argument must stand for one of the function's parameters", attr);
            }
            (*fields).into()
        }
        None => {
            losses.add(format!("the meaning of `{}`; it is now `expr`", classes.first().unwrap_or(&"Argument")), attr);
            r#"type = "expr""#.into()
        }
    }
}
