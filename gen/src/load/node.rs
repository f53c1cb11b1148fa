//! TOML values with their positions, after their shapes have been checked.

use crate::source::Span;

#[derive(Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Text(String),
    Int(i128),
    Bool(bool),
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
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn int(&self) -> Option<i128> {
        if let Value::Int(int) = self.value { Some(int) } else { None }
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
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same_as(b)),
            (Value::Table(a), Value::Table(b)) => {
                a.len() == b.len() && a.iter().all(|a| other.get(&a.key).is_some_and(|b| a.node.same_as(b)))
            }
            _ => self.is_invalid() || other.is_invalid(),
        }
    }

    /// Whether two lists hold the same values, in any order.
    pub fn same_set_as(&self, other: &Node) -> bool {
        let within = |a: &Node, b: &Node| a.items().iter().all(|a| b.items().iter().any(|b| a.same_as(b)));
        within(self, other) && within(other, self)
    }

    /// Whether a key is set to `true`.
    pub fn flag(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Node { value: Value::Bool(true), .. }))
    }
}
