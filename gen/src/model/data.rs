//! The parts of the model that are not attributes: special classes, tables and outputs.

use super::{Item, Scalar};
use crate::source::Span;

#[derive(Debug)]
pub struct FieldType {
    pub item: Item,
    pub source: String,
    pub size: u64,
    pub align: u64,
}

/// A class whose fields are laid out as C lays out a struct.
#[derive(Debug)]
pub struct SpecialClass {
    pub item: Item,
    pub fields: Vec<Field>,
    pub finalize: bool,
    pub size: u64,
    pub align: u64,
}

#[derive(Debug)]
pub struct Field {
    pub item: Item,
    pub ty: usize,
    pub offset: u64,
}

#[derive(Debug)]
pub struct Table {
    pub item: Item,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Whether Rust is generated for it. Templates see it either way.
    pub has_rust: bool,
}

#[derive(Debug)]
pub struct Column {
    pub name: String,
    pub span: Span,
    pub ty: ColumnType,
}

#[derive(Debug)]
pub enum ColumnType {
    Text,
    Int,
    Bool,
    Words(Vec<String>),
}

#[derive(Debug)]
pub struct Row {
    pub item: Item,
    /// One for each column.
    pub cells: Vec<Scalar>,
}

/// A file to render from a template.
#[derive(Debug)]
pub struct Output {
    /// Relative to the file of `span`.
    pub template: String,
    pub path: String,
    /// Whether `path` is a folder, with a file for each group of test cases.
    pub cases: bool,
    /// If present, `path` is a folder with these files.
    pub each: Option<Vec<RowFile>>,
    pub span: Span,
}

/// A file that a table's cell names.
#[derive(Debug)]
pub struct RowFile {
    /// Relative to the output's folder.
    pub path: String,
    pub table: String,
    pub row: usize,
}
