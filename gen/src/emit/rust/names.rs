//! Turns any name into a Rust identifier that is legal, unused in its scope and in the case that rustc expects.

use proc_macro2::{Ident, Span};

use crate::emit::names;

/// Sorted.
#[rustfmt::skip]
const KEYWORDS: [&str; 52] = [
    "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do", "dyn", "else",
    "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod",
    "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super", "trait", "true", "try",
    "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The identifiers of one Rust scope.
pub struct Scope(names::Scope);

impl Default for Scope {
    fn default() -> Scope {
        Scope::with("")
    }
}

impl Scope {
    /// A scope in which the space-separated `names` are in use.
    pub fn with(names: &str) -> Scope {
        Scope(names::Scope::new(|name| KEYWORDS.binary_search(&name).is_ok(), names))
    }

    /// An `UpperCamelCase` identifier.
    pub fn camel(&mut self, name: &str) -> Ident {
        Ident::new(&self.0.camel(name), Span::call_site())
    }

    /// A `snake_case` identifier.
    pub fn snake(&mut self, name: &str) -> Ident {
        Ident::new(&self.0.snake(name), Span::call_site())
    }
}

/// Variants for these names, in a scope of their own.
pub fn variants<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<Ident> {
    let mut scope = Scope::with("ALL");
    names.into_iter().map(|name| scope.camel(name)).collect()
}
