//! The resolved model: what a spec means, with bases applied and names turned into indices.

mod data;

pub use data::*;

use crate::source::Span;

/// What everything that a spec declares has.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub doc: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Model {
    pub field_types: Vec<FieldType>,
    pub special_classes: Vec<SpecialClass>,
    pub tables: Vec<Table>,
    pub outputs: Vec<Output>,
}

/// An option's value, a cell, or an argument's default.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(i128),
    Bool(bool),
    Text(String),
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Scalar::Int(int) => int.fmt(out),
            Scalar::Bool(flag) => flag.fmt(out),
            Scalar::Text(text) => text.fmt(out),
        }
    }
}
