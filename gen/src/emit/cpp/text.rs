//! The pieces of C++ text: literals, comments, blocks and constants.

use std::fmt::Display;

use super::names::enumerators;
use crate::emit::escape::{c_string, comment};
use crate::emit::layout::{is_short, tall, wrapped};

const INDENT: &str = "  ";

/// A `std::string_view` literal. Bytes outside ASCII are escaped, so that no compiler's character set changes them.
pub fn view(text: &str) -> String {
    if text.is_ascii() {
        return c_string(text) + "sv";
    }
    let mut literal = String::new();
    for byte in c_string(text).bytes() {
        if byte.is_ascii() { literal.push(byte.into()) } else { literal += &format!("\\{byte:o}") }
    }
    literal + "sv"
}

/// A literal that converts to a `std::string_view` of the whole text.
pub fn string(text: &str) -> String {
    let mut literal = view(text);
    literal.truncate(literal.len() - if text.contains('\0') { 0 } else { "sv".len() });
    literal
}

/// An expression that converts to `Int`, and can be an operand.
pub fn int(value: i128) -> String {
    let (sign, magnitude) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
    match u64::try_from(magnitude) {
        Ok(magnitude) if i64::try_from(magnitude).is_ok() => value.to_string(),
        Ok(magnitude) => format!("{sign}Int({magnitude}u)"),
        Err(_) => format!("(Int({}) * 4294967296 * 4294967296 + {}u)", int(value >> 64), value as u64),
    }
}

/// `code`, after a doc comment.
pub fn documented(about: &str, code: impl Display) -> String {
    let mut text = String::new();
    for line in wrapped(&comment(about)) {
        // A backslash would take the next line into the comment.
        text.extend(["///", line.trim_end_matches(['\\', ' ']), "\n"]);
    }
    text + &code.to_string()
}

/// `head { item item }`, with a line for each. An empty item is an empty line.
pub fn block(head: &str, items: impl IntoIterator<Item = String>) -> String {
    tall(&format!("{head} {{"), INDENT, items, "", "}")
}

/// `head { public: item item };`
pub fn class(head: &str, items: impl IntoIterator<Item = String>) -> String {
    tall(&format!("{head} {{\npublic:"), INDENT, items, "", "};")
}

/// `{item, item}`, on one line if it is short.
pub fn braces(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    if is_short(&items) { format!("{{{}}}", items.join(", ")) } else { tall("{", INDENT, items, ",", "}") }
}

/// Items in a namespace, with no indent.
pub fn namespace(name: &str, items: impl IntoIterator<Item = String>) -> String {
    tall(&format!("namespace {name} {{"), "", items, "", &format!("}} // namespace {name}"))
}

/// A constant array. C++ has no empty ones, so an empty `Span` stands in.
pub fn array(ty: &str, name: &str, items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter().peekable();
    match items.peek() {
        Some(_) => format!("inline constexpr {ty} {name}[] = {};", braces(items)),
        None => format!("inline constexpr Span<{ty}> {name};"),
    }
}

/// `ty(arguments)`, with the fields that have a value changed.
pub fn with<'a>(ty: &str, arguments: &str, fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let calls: Vec<String> =
        fields.into_iter().filter_map(|(field, value)| Some(format!(".with(&{ty}::{field}, {})", value?))).collect();
    let mut parts = vec![format!("{ty}({arguments})")];
    parts.extend(calls);
    parts.join(if is_short(&parts) { "" } else { "\n    " })
}

/// An enumeration that `name_of`, `from_name` and `all` take. Each member is a name and its documentation.
pub fn named_enum<'a>(name: &str, about: &str, members: impl IntoIterator<Item = (&'a String, String)>) -> String {
    let (names, docs): (Vec<_>, Vec<_>) = members.into_iter().unzip();
    let members = docs.iter().zip(enumerators(names.iter().copied())).map(|(about, each)| documented(about, each));
    let declaration = documented(about, tall(&format!("enum class {name} {{"), INDENT, members, ",", "};"));
    let (count, texts) = (names.len(), braces(names.iter().map(|name| string(name))));
    let list = format!("static constexpr std::array<std::string_view, {count}> names = {texts};");
    format!("{declaration}\n\n{};", block(&format!("template <> struct detail::Names<{name}>"), [list]))
}
