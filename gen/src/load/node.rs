//! TOML values with their positions, after their shapes have been checked.

use std::ops::Range;

use crate::edit::Edit;
use crate::source::Span;

#[derive(Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
    /// A string as it is written, if that is more than its text between two quotes.
    pub literal: Option<Box<str>>,
}

#[derive(Debug)]
pub enum Value {
    Text(String),
    Int(i128),
    Float(f64),
    Bool(bool),
    /// The item of a list that stands for those of the bases.
    Inherited,
    List(Vec<Node>),
    Table(Vec<Entry>),
    /// A value of the wrong shape, which has been reported. It reads as nothing, so no second error follows from it.
    Invalid,
}

/// A key and its value.
#[derive(Debug)]
pub struct Entry {
    pub key: String,
    pub span: Span,
    pub node: Node,
}

impl Node {
    pub fn new(span: Span, value: Value) -> Node {
        Node { span, value, literal: None }
    }

    /// Where some bytes of a string's text are written.
    pub fn within(&self, bytes: &Range<usize>) -> Span {
        let written = |at: usize, is_start| self.literal.as_ref().map_or(at + 1, |text| offset_in(text, at, is_start));
        let start = written(bytes.start, true);
        Span::new(self.span.file, self.span.start + start..self.span.start + written(bytes.end, false).max(start))
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn int(&self) -> Option<i128> {
        if let Value::Int(int) = self.value { Some(int) } else { None }
    }

    /// An integer or a float.
    pub fn number(&self) -> Option<f64> {
        if let Value::Float(float) = self.value { Some(float) } else { self.int().map(|int| int as f64) }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Value::Bool(truth) = self.value { Some(truth) } else { None }
    }

    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    pub fn is_invalid(&self) -> bool {
        matches!(self.value, Value::Invalid)
    }

    /// The texts of a list, each with its place.
    pub fn texts(&self) -> impl Iterator<Item = (&str, Span)> {
        self.items().iter().filter_map(|item| Some((item.text()?, item.span)))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    /// The place of a key with its value. There is none for a table under a header or dotted keys.
    pub fn pair(&self, key: &str) -> Option<Span> {
        let entry = self.entries().iter().find(|entry| entry.key == key)?;
        (entry.span.end < entry.node.span.start).then(|| entry.span.to(entry.node.span))
    }

    /// Adds `key = value` after the last such pair of a table.
    pub fn addition(&self, pair: String) -> Option<Edit> {
        self.entries().iter().rev().find_map(|entry| self.pair(&entry.key)).map(|last| Edit::Add(last, pair))
    }

    /// The text under a key, or an empty one.
    pub fn text_at(&self, key: &str) -> &str {
        self.get(key).and_then(Node::text).unwrap_or_default()
    }

    pub fn items_at(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn entries_at(&self, key: &str) -> &[Entry] {
        self.get(key).map_or(&[], Node::entries)
    }

    /// Whether two values are equal, wherever they are written.
    pub fn same_as(&self, other: &Node) -> bool {
        match (&self.value, &other.value) {
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same_as(b)),
            (Value::Table(a), Value::Table(b)) => {
                a.len() == b.len() && a.iter().all(|a| other.get(&a.key).is_some_and(|b| a.node.same_as(b)))
            }
            _ => self.is_invalid() || other.is_invalid(),
        }
    }

    /// Whether a key is set to `true`.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key).and_then(Node::truth) == Some(true)
    }

    /// The items of a list, or else the value as the only one.
    pub fn one_or_more(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }
}

/// Where the byte `wanted` of a TOML string's text is in its `literal`. An escaped line end gives no text; the start of
/// a range is after it, and the end before it.
fn offset_in(literal: &str, wanted: usize, is_start: bool) -> usize {
    let quotes = if literal.starts_with("\"\"\"") || literal.starts_with("'''") { 3 } else { 1 };
    let (mut at, mut decoded) = (quotes + usize::from(quotes == 3 && literal[3..].starts_with('\n')), 0);
    while at < literal.len() - quotes {
        let escape = literal.get(at..).filter(|_| literal.starts_with('"')).and_then(|rest| rest.strip_prefix('\\'));
        let code = |digits: usize| {
            let code = escape.and_then(|rest| u32::from_str_radix(rest.get(1..=digits)?, 16).ok());
            (digits + 2, code.and_then(char::from_u32).map_or(1, char::len_utf8))
        };
        let (written, meant) = match escape.and_then(|rest| Some((rest, rest.chars().next()?))) {
            None => (1, 1),
            Some((rest, ' ' | '\t' | '\n')) => (1 + rest.len() - rest.trim_ascii_start().len(), 0),
            Some((_, 'x')) => code(2),
            Some((_, 'u')) => code(4),
            Some((_, 'U')) => code(8),
            Some(_) => (2, 1),
        };
        if decoded >= wanted && (meant > 0 || !is_start) {
            break;
        }
        (at, decoded) = (at + written, decoded + meant);
    }
    at
}
