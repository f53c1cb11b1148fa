//! Arguments as they are written, and the types of the fields that are neither integers nor strings.

use std::fmt;

use super::{Value, ops};

/// One argument as it is written, for [`AttrKind::check_arguments`](super::AttrKind::check_arguments).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// An integer, or any other value that the compiler has worked out.
    Value(Value),
    /// A name or a path, such as `always` or `clippy::all`.
    Identifier(String),
    /// The text of a string literal.
    String(String),
    /// Decimal digits with dots or an exponent, such as `1.5e3` or `10.15.2`.
    Number(String),
    /// The source text of anything else.
    Expr(String),
    /// `name = value`
    Named(String, Box<Argument>),
    /// `name(arguments)`
    Nested(String, Vec<Argument>),
    /// What follows the `=` of `attribute = value`. It is then the only argument.
    Assigned(Box<Argument>),
}

/// Shows it as source code.
impl fmt::Display for Argument {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Argument::Value(value) => value.fmt(out),
            Argument::String(text) => write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Argument::Identifier(text) | Argument::Number(text) | Argument::Expr(text) => out.write_str(text),
            Argument::Named(name, value) => write!(out, "{name} = {value}"),
            Argument::Nested(name, items) => {
                write!(out, "{name}({})", items.iter().map(Argument::to_string).collect::<Vec<_>>().join(", "))
            }
            Argument::Assigned(value) => write!(out, "= {value}"),
        }
    }
}

/// A finite number, as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Float(pub(super) String);

impl Float {
    /// The nearest `f64`.
    pub fn value(&self) -> f64 {
        ops::float(&self.0)
    }
}

impl AsRef<str> for Float {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// Numbers with dots between them, as they were written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version(pub(super) String);

impl Version {
    /// Its numbers without the zeros at the end, so that they compare as versions do: `[1, 2]` for `1.2.0`.
    pub fn numbers(&self) -> Vec<u64> {
        ops::version(&self.0).unwrap_or_default()
    }
}

impl AsRef<str> for Version {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// An integer whose value may come later. [`Attr::resolve`](super::Attr::resolve) supplies it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Deferred {
    /// Its value.
    Known(i128),
    /// The source text of its expression.
    Later(String),
}
