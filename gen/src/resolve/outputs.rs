//! Resolves the files to render from templates.

use std::path::{Component, Path};

use super::distinct;
use crate::load::node::Node;
use crate::load::{Document, tidy};
use crate::model::{ColumnType, Output, RowFile, Scalar, Table};
use crate::problem::Problems;
use crate::source::Span;

pub fn outputs(document: &Document, tables: &[Table], problems: &mut Problems) -> Vec<Output> {
    let mut outputs = Vec::new();
    for node in document.files.iter().flat_map(|file| file.items_at("outputs")) {
        let Some((text, span)) = node.get("path").and_then(|path| Some((path.text()?, path.span))) else { continue };
        let path = inner_path(text, span, problems);
        let cases = node.flag("cases");
        if let Some(each) = node.get("each").filter(|_| cases) {
            problems.error("invalid-path", each.span, "an output has both `cases` and `each`").help("remove one");
        }
        let each = node.get("each").and_then(|column| row_files(column, tables, problems));
        outputs.push(Output { template: node.text_at("template").into(), path, cases, each, span });
    }
    distinct("output", outputs.iter().map(|output| (&output.path, output.span)), problems);
    outputs
}

/// The tidy form of a path that must stay inside the output folder.
fn inner_path(text: &str, span: Span, problems: &mut Problems) -> String {
    let path = tidy(Path::new(text));
    if !matches!(path.components().next(), Some(Component::Normal(_))) || text.contains(char::is_control) {
        problems
            .error("invalid-path", span, format!("`{text}` is not a file inside the output folder"))
            .help("use a relative path without `..`");
    }
    path.to_string_lossy().replace('\\', "/")
}

/// The files that the cells of a column name, with white space between them.
fn row_files(node: &Node, tables: &[Table], problems: &mut Problems) -> Option<Vec<RowFile>> {
    let wanted = node.text()?;
    let mut known = Vec::new();
    for table in tables {
        let texts = table.columns.iter().enumerate().filter(|(_, column)| matches!(column.ty, ColumnType::Text));
        known.extend(texts.map(|(index, column)| (format!("{}.{}", table.item.name, column.name), table, index)));
    }
    let Some(&(_, table, column)) = known.iter().find(|(name, ..)| name == wanted) else {
        problems.unknown("unknown-value", "column", wanted, node.span, known.iter().map(|(name, ..)| name.as_str()));
        return None;
    };
    let dot = table.item.name.len();
    problems.link(node.within(&(0..dot)), table.item.span);
    problems.link(node.within(&(dot + 1..wanted.len())), table.columns[column].span);
    let mut files = Vec::new();
    // A row that lacks a cell has been reported.
    for (index, row) in table.rows.iter().enumerate().filter(|(_, row)| row.cells.len() == table.columns.len()) {
        let Scalar::Text(cell) = &row.cells[column] else { continue };
        for word in cell.split_whitespace() {
            let path = inner_path(word, row.item.span, problems);
            files.push(RowFile { path, table: table.item.name.clone(), row: index });
        }
    }
    distinct("output", files.iter().map(|file| (&file.path, table.rows[file.row].item.span)), problems);
    Some(files)
}
