//! Writes Rust as text. The lists with an entry for each attribute are written this way: they hold no logic, read best
//! with an entry a line, and would take most of a run's time as tokens.

use std::fmt::Display;

use proc_macro2::Ident;

use super::names::variants;
use crate::emit::escape::one_line;
use crate::emit::layout::{is_short, tall, wrapped};

const INDENT: &str = "    ";

/// The lines of a doc comment of one paragraph. No text can make it a code block, which rustdoc would run.
pub fn doc_lines(text: &str) -> Vec<String> {
    let line = one_line(text);
    let has_fence = line.contains("```") || line.contains("~~~");
    wrapped(&if has_fence { line.replace("```", "`").replace("~~~", "~") } else { line })
}

/// `code`, after a doc comment.
pub fn documented(about: &str, code: impl Display) -> String {
    let mut text = String::with_capacity(about.len() + 128);
    doc_lines(about).iter().for_each(|line| text.extend(["///", line, "\n"]));
    text + &code.to_string()
}

/// `head { item, item }`, with a line for each.
pub fn braced(head: &str, items: impl IntoIterator<Item = String>) -> String {
    tall(&format!("{head} {{"), INDENT, items, ",", "}")
}

/// `head { item item }`, for statements and methods.
pub fn block(head: &str, items: impl IntoIterator<Item = String>) -> String {
    tall(&format!("{head} {{"), INDENT, items, "", "}")
}

/// `head { item, item }`, on one line if it is short.
pub fn record(head: &str, items: Vec<String>) -> String {
    if is_short(&items) { format!("{head} {{ {} }}", items.join(", ")) } else { braced(head, items) }
}

/// `&[item, item]`, on one line if it is short.
pub fn slice(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    if is_short(&items) { format!("&[{}]", items.join(", ")) } else { tall("&[", INDENT, items, ",", "]") }
}

/// An enum with `ALL`, `name` and `from_name`. Each member is a name and its documentation.
pub fn named_enum<'a>(
    name: impl Display,
    about: &str,
    members: impl IntoIterator<Item = (&'a String, String)>,
) -> String {
    let (names, docs): (Vec<_>, Vec<_>) = members.into_iter().unzip();
    let variants: Vec<Ident> = variants(names.iter().copied());
    let derive = "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]";
    let members = docs.iter().zip(&variants).map(|(about, variant)| documented(about, variant));
    let declaration = documented(about, braced(&format!("{derive}\npub enum {name}"), members));
    let all = slice(variants.iter().map(|variant| format!("Self::{variant}")));
    let arms = variants.iter().zip(names).map(|(variant, name)| format!("Self::{variant} => {name:?}"));
    let search = "Self::ALL.iter().copied().find(|each| each.name() == name)".to_owned();
    let methods = [
        documented("Every one, in the spec's order.", format!("pub const ALL: &'static [Self] = {all};")),
        documented(
            "Its name in the spec.",
            block("pub const fn name(self) -> &'static str", [braced("match self", arms)]),
        ),
        documented(
            "The one that has this name in the spec.",
            block("pub fn from_name(name: &str) -> Option<Self>", [search]),
        ),
    ];
    format!("{declaration}\n\n{}\n", block(&format!("impl {name}"), methods))
}
