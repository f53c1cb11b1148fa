//! Turns any name into an identifier that is legal and unused in its scope.

use std::collections::HashSet;

/// The identifiers of one scope.
pub struct Scope {
    taken: HashSet<String>,
    /// Whether the language keeps a word for itself. Such a word gets a trailing `_`.
    is_reserved: fn(&str) -> bool,
}

impl Scope {
    /// A scope in which the space-separated `names` are in use.
    pub fn new(is_reserved: fn(&str) -> bool, names: &str) -> Scope {
        Scope { taken: names.split_whitespace().map(String::from).collect(), is_reserved }
    }

    /// An `UpperCamelCase` identifier.
    pub fn camel(&mut self, name: &str) -> String {
        let mut camel = String::with_capacity(name.len());
        for word in words(name) {
            let start = camel.len();
            camel += word;
            camel[start..=start].make_ascii_uppercase();
            camel[start + 1..].make_ascii_lowercase();
        }
        self.claim(camel, "V", "")
    }

    /// A `snake_case` identifier.
    pub fn snake(&mut self, name: &str) -> String {
        self.claim(words(name).join("_").to_ascii_lowercase(), "v", "_")
    }

    /// `base`, after `prefix` unless it starts with a letter, and before `separator` and a number if it is taken.
    pub fn claim(&mut self, mut base: String, prefix: &str, separator: &str) -> String {
        if !base.starts_with(|first: char| first.is_ascii_alphabetic()) {
            base.insert_str(0, prefix);
        }
        let mut name = base.clone();
        for number in 2.. {
            if (self.is_reserved)(&name) {
                name.push('_');
            }
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{base}{separator}{number}");
        }
        name
    }
}

/// The words of a name: `HTTPServer_v2` has `HTTP`, `Server` and `v2`.
pub fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let bytes = part.as_bytes();
        let mut start = 0;
        for at in 1..bytes.len() {
            let lower_follows = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || lower_follows) {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}
