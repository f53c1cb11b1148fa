//! The arguments of attributes.

use super::{Condition, Expr, Format, Item, Response, Scalar, Type};
use crate::source::Span;

#[derive(Debug)]
pub struct Arg {
    pub item: Item,
    /// Its name after those of the arguments that hold it, as in `align.bytes`.
    pub path: String,
    /// The nested argument that holds it, as an index into the attribute's.
    pub parent: Option<usize>,
    pub ty: ArgType,
    /// Where each of its words is written, if it is a word.
    pub word_spans: Vec<Span>,
    pub arity: Arity,
    pub ways: Ways,
    /// Whether it must be in quotes, or must not.
    pub quoted: Option<bool>,
    /// Whether it may be an expression whose value comes later.
    pub is_deferred: bool,
    pub format: Option<Format>,
    pub default: Option<Scalar>,
    /// All those whose mode holds apply.
    pub bounds: Vec<Bound>,
    pub join: Option<Join>,
}

impl Arg {
    /// All that makes its range depend on options.
    pub fn option_exprs(&self) -> Vec<Expr> {
        let closed = if let ArgType::Enum { closed, .. } = &self.ty { Some(closed.expr.clone()) } else { None };
        self.bounds.iter().filter_map(|bound| bound.mode).map(Expr::Mode).chain(closed).collect()
    }

    /// Whether it is written by position, and in no other way.
    pub fn is_positional(&self) -> bool {
        self.ways == Ways::POSITION
    }

    pub fn is_nested(&self) -> bool {
        matches!(self.ty, ArgType::Nested)
    }

    /// Whether its value can be this text, if it is a word or has a format.
    pub fn can_be(&self, text: &str) -> bool {
        match &self.ty {
            ArgType::Word { words, .. } => words.iter().any(|word| word == text),
            _ => self.format.as_ref().is_none_or(|format| format.matches(text)),
        }
    }

    /// Where one of its words is written.
    pub fn word(&self, text: &str) -> Option<Span> {
        let ArgType::Word { words, .. } = &self.ty else { return None };
        words.iter().position(|word| word == text).map(|at| self.word_spans[at])
    }

    /// What an expression sees of it, if anything.
    pub fn seen_as(&self) -> Option<Type> {
        self.ty.value_type().and_then(|ty| if self.arity == Arity::Variadic { ty.list() } else { Some(ty) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Required,
    Optional,
    Variadic,
}

/// How an argument's value can be written. A nested argument has none of these, and is written as `name(...)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ways {
    /// `attribute(value)`
    pub position: bool,
    /// `attribute(name = value)`
    pub name: bool,
    /// `attribute = value`
    pub assignment: bool,
}

impl Ways {
    pub const POSITION: Ways = Ways { position: true, name: false, assignment: false };

    /// As a spec lists them.
    pub fn names(self) -> Vec<&'static str> {
        let all = [("position", self.position), ("name", self.name), ("assignment", self.assignment)];
        all.into_iter().filter(|way| way.1).map(|way| way.0).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    Max,
    Min,
    Sum,
    Union,
}

impl Join {
    pub const ALL: [Join; 4] = [Join::Max, Join::Min, Join::Sum, Join::Union];

    pub fn name(self) -> &'static str {
        ["max", "min", "sum", "union"][self as usize]
    }
}

#[derive(Debug)]
pub enum ArgType {
    Int,
    Bool,
    Word { words: Vec<String>, on_unknown: Response },
    String,
    Identifier,
    Type,
    Enum { source_type: String, table: usize, closed: Condition },
    Label,
    Expr,
    Float { min: Option<f64>, max: Option<f64> },
    Version,
    Nested,
}

impl ArgType {
    /// As a spec spells it.
    pub fn name(&self) -> &'static str {
        match self {
            ArgType::Int => "int",
            ArgType::Bool => "bool",
            ArgType::Word { .. } => "word",
            ArgType::String => "string",
            ArgType::Identifier => "identifier",
            ArgType::Type => "type",
            ArgType::Enum { .. } => "enum",
            ArgType::Label => "label",
            ArgType::Expr => "expr",
            ArgType::Float { .. } => "float",
            ArgType::Version => "version",
            ArgType::Nested => "nested",
        }
    }

    /// What an expression sees of one value, if anything.
    pub fn value_type(&self) -> Option<Type> {
        match self {
            ArgType::Int | ArgType::Bool | ArgType::Enum { .. } => Some(Type::Int),
            ArgType::Word { .. } | ArgType::String | ArgType::Identifier | ArgType::Type => Some(Type::Text),
            ArgType::Float { .. } => Some(Type::Float),
            ArgType::Version => Some(Type::Version),
            ArgType::Label | ArgType::Expr | ArgType::Nested => None,
        }
    }
}

#[derive(Debug)]
pub struct Bound {
    pub is_max: bool,
    pub value: i128,
    pub mode: Option<usize>,
    pub span: Span,
}
