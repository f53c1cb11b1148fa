//! The resolved model: what a spec means, with bases applied and names turned into indices.

mod arg;
mod attr;
mod data;
mod expr;
mod format;
mod rule;
mod setting;

pub use arg::*;
pub use attr::*;
pub use data::*;
pub use expr::*;
pub use format::*;
pub use rule::*;
pub use setting::*;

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
    pub options: Vec<LanguageOption>,
    pub modes: Vec<Mode>,
    pub subjects: Vec<Subject>,
    pub syntaxes: Vec<Syntax>,
    /// The namespaces in which every attribute is the spec's.
    pub owned_namespaces: Vec<String>,
    /// The namespaces that also hold attributes of others.
    pub shared_namespaces: Vec<String>,
    pub roles: Vec<Item>,
    pub targets: Vec<Target>,
    pub bases: Vec<Base>,
    pub attrs: Vec<Attr>,
    pub constraints: Vec<Constraint>,
    pub hooks: Vec<Hook>,
    pub waivers: Vec<Waiver>,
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

impl Scalar {
    pub fn int(&self) -> Option<i128> {
        if let Scalar::Int(int) = self { Some(*int) } else { None }
    }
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
