//! Resolves special classes and tables.

use super::{Names, distinct, item, listed_item, scalar};
use crate::edit::Edit;
use crate::load::Document;
use crate::load::node::{Entry, Node};
use crate::model::{Column, ColumnType, Field, FieldType, Row, Scalar, SpecialClass, Table};
use crate::problem::Problems;

pub fn field_types(document: &Document, problems: &mut Problems) -> Vec<FieldType> {
    let entries = document.section_with_defaults("field_types", problems);
    let resolve = |entry: &Entry| {
        let bytes = |key| entry.node.get(key).and_then(Node::int).map_or(1, |int| u16::try_from(int).unwrap_or(0));
        let (size, align) = (u64::from(bytes("size")), u64::from(bytes("align")));
        if size == 0 || !align.is_power_of_two() || size % align != 0 {
            problems
                .error("invalid-layout", entry.span, format!("no type has the size and alignment of `{}`", entry.key))
                .help("make `align` a power of two, and `size` a multiple of it from 1 to 65535");
        }
        FieldType { item: item(entry), source: entry.node.text_at("source").into(), size, align: align.max(1) }
    };
    entries.into_iter().map(resolve).collect()
}

pub fn special_classes(document: &Document, types: &[FieldType], problems: &mut Problems) -> Vec<SpecialClass> {
    let names = Names::of_items("field type", types.iter().map(|ty| &ty.item));
    let entries = document.section("special_classes", problems);
    let resolve = |entry: &Entry| {
        let (mut fields, mut end, mut align) = (Vec::new(), 0u64, 1);
        for node in entry.node.items_at("init") {
            let ty = node.get("type").and_then(|ty| names.find_node(ty, problems));
            let (Some(item), Some(ty)) = (listed_item(node), ty) else { continue };
            let offset = end.next_multiple_of(types[ty].align);
            end = offset + types[ty].size;
            align = align.max(types[ty].align);
            fields.push(Field { item, ty, offset });
        }
        distinct("field", fields.iter().map(|field| (&field.item.name, field.item.span)), problems);
        let finalize = entry.node.flag("finalize");
        SpecialClass { item: item(entry), fields, finalize, size: end.next_multiple_of(align), align }
    };
    entries.into_iter().map(resolve).collect()
}

pub fn tables(document: &Document, problems: &mut Problems) -> Vec<Table> {
    let entries = document.section("tables", problems);
    let resolve = |entry: &Entry| {
        let declared = entry.node.entries_at("columns");
        let columns: Vec<_> = declared.iter().filter_map(|entry| column(entry, problems)).collect();
        let rows = entry.node.entries_at("rows").iter().map(|entry| row(entry, declared, &columns, problems)).collect();
        let has_rust = entry.node.get("rust").is_none() || entry.node.flag("rust");
        Table { item: item(entry), columns, rows, has_rust }
    };
    entries.into_iter().map(resolve).collect()
}

fn column(entry: &Entry, problems: &mut Problems) -> Option<Column> {
    if ["name", "doc", "index"].contains(&entry.key.as_str()) {
        let message = format!("every row already has a `{}`", entry.key);
        problems.error("invalid-name", entry.span, message).help("give the column another name");
        return None;
    }
    distinct("word", entry.node.texts(), problems);
    let ty = match entry.node.text() {
        Some("int") => ColumnType::Int,
        Some("bool") => ColumnType::Bool,
        Some(_) => ColumnType::Text,
        None if entry.node.is_invalid() => return None,
        None => ColumnType::Words(entry.node.texts().map(|(word, _)| word.into()).collect()),
    };
    Some(Column { name: entry.key.clone(), span: entry.span, ty })
}

fn row(entry: &Entry, declared: &[Entry], columns: &[Column], problems: &mut Problems) -> Row {
    let known = || declared.iter().map(|column| column.key.as_str()).chain(["doc"]);
    let strays = entry.node.entries().iter().filter(|cell| known().all(|name| name != cell.key));
    let free = || known().filter(|name| entry.node.get(name).is_none());
    let meant: Vec<_> =
        strays.map(|cell| problems.unknown("unknown-key", "column", &cell.key, cell.span, free())).collect();
    for cell in entry.node.entries() {
        let Some(column) = declared.iter().find(|column| column.key == cell.key) else { continue };
        problems.link(cell.span, column.span);
        let word = column.node.texts().find(|word| Some(word.0) == cell.node.text());
        word.inspect(|word| problems.link(cell.node.span, word.1));
    }
    let mut cells = Vec::new();
    for column in columns {
        match entry.node.get(&column.name) {
            Some(node) => cells.extend(cell(node, &column.ty, problems)),
            None if entry.node.is_invalid() || meant.contains(&Some(&column.name)) => {}
            None => {
                let message = format!("the row `{}` has no `{}`", entry.key, column.name);
                problems.error("missing-key", entry.span, message).help("give every column a value");
            }
        }
    }
    Row { item: item(entry), cells }
}

fn cell(node: &Node, ty: &ColumnType, problems: &mut Problems) -> Option<Scalar> {
    let value = scalar(node)?;
    let expected = match (ty, &value) {
        (ColumnType::Int, Scalar::Int(int)) if i64::try_from(*int).is_ok() => return Some(value),
        (ColumnType::Text, Scalar::Text(_)) | (ColumnType::Bool, Scalar::Bool(_)) => return Some(value),
        (ColumnType::Words(words), Scalar::Text(word)) => {
            if !words.contains(word) {
                problems.unknown("unknown-value", "value", word, node.span, words.iter().map(String::as_str));
            }
            return Some(value);
        }
        (ColumnType::Int, _) => "a signed 64-bit integer",
        (ColumnType::Bool, _) => "a boolean",
        (ColumnType::Text | ColumnType::Words(_), _) => "a string",
    };
    let edit = match (ty, &value) {
        (ColumnType::Int, Scalar::Text(text)) if text.parse::<i64>().is_ok() => {
            Some(Edit::Replace(node.span, text.clone()))
        }
        (ColumnType::Bool, Scalar::Text(text)) if text.parse::<bool>().is_ok() => {
            Some(Edit::Replace(node.span, text.clone()))
        }
        (ColumnType::Text, _) => Some(Edit::Wrap(node.span, "\"", "\"")),
        _ => None,
    };
    problems
        .error("wrong-type", node.span, format!("expected {expected}"))
        .help("write a value of the column's type")
        .edit(edit);
    None
}
