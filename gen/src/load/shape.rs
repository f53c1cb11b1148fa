//! A small vocabulary for describing TOML, and the check of a parsed file against such a description.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Entry, Node, Value};
use crate::edit::Edit;
use crate::problem::{Problems, closest, quoted};
use crate::source::Span;

pub enum Shape {
    Text,
    /// Text that is an identifier.
    Name,
    /// Text from a fixed set.
    Word(&'static [&'static str]),
    Int,
    /// A finite number with a fraction or an exponent.
    Float,
    Bool,
    List(&'static Shape),
    /// A list in which [`INHERITED`] stands for the items that the bases have.
    Growing(&'static Shape),
    /// A table whose keys are identifiers of the author's choice.
    Map(&'static Shape),
    /// A table with these groups of keys.
    Record(&'static [&'static [Key]]),
    /// The first of these that has the value's TOML type.
    Either(&'static [Shape]),
}

pub const INHERITED: &str = "...";

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub doc: &'static str,
    pub content: Content,
}

/// What the strings under a key are, or its keys if it is a map of something else. An editor completes them by this.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Plain,
    // Names.
    Argument,
    Attr,
    Base,
    FieldType,
    Mode,
    Role,
    Subject,
    Syntax,
    Table,
    // Expressions, by what they may name.
    OverOptions,
    Condition,
    Constraint,
    Effect,
}

impl Content {
    pub fn is_expression(self) -> bool {
        matches!(self, Content::OverOptions | Content::Condition | Content::Constraint | Content::Effect)
    }
}

impl Key {
    pub const fn of(self, content: Content) -> Key {
        Key { content, ..self }
    }
}

pub const fn optional(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { name, shape, required: false, doc, content: Content::Plain }
}

pub const fn required(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { name, shape, required: true, doc, content: Content::Plain }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl Shape {
    pub fn describe(&self) -> String {
        match self {
            Shape::Text | Shape::Name => "a string".into(),
            Shape::Word(words) => format!("one of {}", quoted(*words)),
            Shape::Int => "an integer".into(),
            Shape::Float => "a float".into(),
            Shape::Bool => "a boolean".into(),
            Shape::List(_) | Shape::Growing(_) => "a list".into(),
            Shape::Map(_) | Shape::Record(_) => "a table".into(),
            Shape::Either(shapes) => shapes.iter().map(Shape::describe).collect::<Vec<_>>().join(" or "),
        }
    }

    fn has_type_of(&self, value: &DeValue) -> bool {
        match self {
            Shape::Text | Shape::Name | Shape::Word(_) => value.is_str(),
            Shape::Int => value.is_integer(),
            Shape::Bool => value.is_bool(),
            Shape::Float => value.is_float(),
            Shape::List(_) | Shape::Growing(_) => value.is_array(),
            Shape::Map(_) | Shape::Record(_) => value.is_table(),
            Shape::Either(shapes) => shapes.iter().any(|shape| shape.has_type_of(value)),
        }
    }
}

/// Turns one file's values into nodes.
pub struct Reader<'a> {
    pub file: usize,
    pub text: &'a str,
    pub problems: &'a mut Problems,
}

impl Reader<'_> {
    pub fn read(&mut self, value: &Spanned<DeValue>, shape: &Shape) -> Node {
        let span = Span::new(self.file, value.span());
        let is_plain = value.get_ref().as_str().is_none_or(|text| text.len() + 2 == span.end - span.start);
        let literal = (!is_plain).then(|| self.text[value.span()].into());
        Node { span, value: self.value(value.get_ref(), span, shape), literal }
    }

    fn value(&mut self, value: &DeValue, span: Span, shape: &Shape) -> Value {
        match (shape, value) {
            (Shape::Either(shapes), _) if let Some(shape) = shapes.iter().find(|shape| shape.has_type_of(value)) => {
                self.value(value, span, shape)
            }
            (Shape::Text, DeValue::String(text)) => Value::Text(text.to_string()),
            (Shape::Name, DeValue::String(text)) => {
                self.check_name(text, span);
                Value::Text(text.to_string())
            }
            (Shape::Word(words), DeValue::String(text)) if words.contains(&text.as_ref()) => {
                Value::Text(text.to_string())
            }
            (Shape::Word(words), DeValue::String(text)) => {
                self.problems.unknown("unknown-value", "value", text, span, words.iter().copied());
                Value::Invalid
            }
            (Shape::Int, DeValue::Integer(int)) => match i128::from_str_radix(int.as_str(), int.radix()) {
                Ok(int) if (i64::MIN.into()..=u64::MAX.into()).contains(&int) => Value::Int(int),
                _ => {
                    self.problems
                        .error("limit", span, "this integer does not fit in 64 bits")
                        .help("use a smaller one");
                    Value::Invalid
                }
            },
            (Shape::Float, DeValue::Float(float)) => match float.as_str().parse::<f64>() {
                Ok(float) if float.is_finite() => Value::Float(float),
                _ => {
                    self.problems.error("limit", span, "this number is not finite").help("use a finite one");
                    Value::Invalid
                }
            },
            (Shape::Bool, DeValue::Boolean(flag)) => Value::Bool(*flag),
            (Shape::Growing(item), DeValue::Array(items)) => {
                let read = |value: &Spanned<DeValue>| match value.get_ref().as_str() {
                    Some(INHERITED) => Node::new(Span::new(self.file, value.span()), Value::Inherited),
                    _ => self.read(value, item),
                };
                Value::List(items.iter().map(read).collect())
            }
            (Shape::List(item), DeValue::Array(items)) => {
                Value::List(items.iter().map(|value| self.read(value, item)).collect())
            }
            (Shape::Map(item), DeValue::Table(table)) => Value::Table(self.map(table, item)),
            (Shape::Record(keys), DeValue::Table(table)) => Value::Table(self.record(table, span, keys)),
            _ => {
                let bare = value
                    .as_str()
                    .filter(|text| DeValue::parse(text).is_ok_and(|bare| shape.has_type_of(bare.get_ref())));
                let (help, edit) = match (shape, bare) {
                    (_, Some(bare)) => ("take the quotes off".into(), Some(Edit::Replace(span, bare.into()))),
                    (Shape::List(item) | Shape::Growing(item), _) if item.has_type_of(value) => {
                        ("put it in brackets".into(), Some(Edit::Wrap(span, "[", "]")))
                    }
                    (Shape::Text, _) if value.is_bool() || value.is_integer() => {
                        ("put it in quotes".into(), Some(Edit::Wrap(span, "\"", "\"")))
                    }
                    _ => (format!("write {} here", shape.describe()), None),
                };
                let message = format!("expected {}, found {}", shape.describe(), value.type_str());
                self.problems.error("wrong-type", span, message).help(help).edit(edit);
                Value::Invalid
            }
        }
    }

    fn check_name(&mut self, name: &str, span: Span) {
        if !is_name(name) {
            let joined = name.replace(['-', ' ', '.'], "_");
            let example =
                if is_name(&joined) { format!(": `{joined}`") } else { ", and do not start with a digit".into() };
            self.problems
                .error("invalid-name", span, format!("`{name}` is not a name"))
                .help(format!("use ASCII letters, digits and `_`{example}"))
                .edit(is_name(&joined).then(|| Edit::Respell(span, joined.clone())));
        }
    }

    fn map(&mut self, table: &DeTable, item: &Shape) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(table.len());
        for (key, value) in table {
            let span = Span::new(self.file, key.span());
            self.check_name(key.get_ref(), span);
            entries.push(Entry { key: key.get_ref().to_string(), span, node: self.read(value, item) });
        }
        entries.sort_by_key(|entry| entry.span);
        entries
    }

    pub fn record(&mut self, table: &DeTable, span: Span, groups: &[&[Key]]) -> Vec<Entry> {
        let keys = || groups.iter().copied().flatten();
        let find = |name: &str| keys().find(|key| key.name == name);
        let mut entries = Vec::with_capacity(table.len());
        for (written, value) in table {
            let span = Span::new(self.file, written.span());
            // Reading on as if a misspelt key were right keeps the slip from causing further errors.
            let key = find(written.get_ref()).or_else(|| {
                let has_room = |key: &Key| matches!(key.shape, Shape::Map(_)) || !table.contains_key(key.name);
                let nearest = closest(written.get_ref(), keys().map(|key| key.name));
                let names = keys().filter(|key| has_room(key) || nearest == Some(key.name)).map(|key| key.name);
                let meant = self.problems.unknown("unknown-key", "key", written.get_ref(), span, names)?;
                find(meant).filter(|key| has_room(key) && key.shape.has_type_of(value.get_ref()))
            });
            if let Some(key) = key {
                entries.push(Entry { key: key.name.into(), span, node: self.read(value, &key.shape) });
            }
        }
        for key in keys().filter(|key| key.required && entries.iter().all(|entry| entry.key != key.name)) {
            let help = format!("add `{}`, {}. {}", key.name, key.shape.describe(), key.doc);
            self.problems.error("missing-key", span, format!("missing key `{}`", key.name)).help(help);
        }
        entries.sort_by_key(|entry| entry.span);
        entries
    }
}
