//! Turns any name into a Rust identifier that is legal, unused in its scope and in the case that rustc expects.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

/// Sorted.
#[rustfmt::skip]
const KEYWORDS: [&str; 52] = [
    "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do", "dyn", "else",
    "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod",
    "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super", "trait", "true", "try",
    "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The identifiers of one Rust scope.
#[derive(Default)]
pub struct Scope {
    taken: HashSet<String>,
}

impl Scope {
    /// A scope in which the space-separated `names` are in use.
    pub fn with(names: &str) -> Scope {
        Scope { taken: names.split_whitespace().map(String::from).collect() }
    }

    /// An `UpperCamelCase` identifier.
    pub fn camel(&mut self, name: &str) -> Ident {
        let capitalise = |word: String| word[..1].to_uppercase() + &word[1..];
        self.claim(words(name).into_iter().map(capitalise).collect(), "V", "")
    }

    /// A `snake_case` identifier.
    pub fn snake(&mut self, name: &str) -> Ident {
        self.claim(words(name).join("_"), "v", "_")
    }

    fn claim(&mut self, mut base: String, prefix: &str, separator: &str) -> Ident {
        if !base.starts_with(|first: char| first.is_ascii_alphabetic()) {
            base.insert_str(0, prefix);
        }
        if KEYWORDS.binary_search(&base.as_str()).is_ok() {
            base.push('_');
        }
        let mut name = base.clone();
        for number in 2.. {
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{}{separator}{number}", base.trim_end_matches('_'));
        }
        Ident::new(&name, Span::call_site())
    }
}

/// Variants for these names, in a scope of their own.
pub fn variants<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<Ident> {
    let mut scope = Scope::with("ALL");
    names.into_iter().map(|name| scope.camel(name)).collect()
}

/// The lower-case words of a name: `HTTPServer_v2` has `http`, `server` and `v2`.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let bytes = part.as_bytes();
        let mut start = 0;
        for at in 1..bytes.len() {
            let lower_follows = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || lower_follows) {
                words.push(part[start..at].to_lowercase());
                start = at;
            }
        }
        words.push(part[start..].to_lowercase());
    }
    words
}
