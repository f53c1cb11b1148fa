//! Offers what may stand at a cursor: the format's keys and words, and the spec's own names.

use std::collections::HashSet;
use std::ops::Range;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, TextEdit};

use super::analysis::Cursor;
use super::expression;
use super::outline::{self, Due, Slot, Step};
use crate::load::shape::Shape;
use crate::model::{Item, Model};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Plain,
    Names(&'static str),
    Mode,
    Condition,
    Constraint,
    Effect,
}

impl Content {
    pub fn is_expression(self) -> bool {
        !matches!(self, Content::Plain | Content::Names(_))
    }
}

pub fn content(path: &[Step]) -> Content {
    let Some(key) = outline::format_at(path).1 else { return Content::Plain };
    match key.name {
        "extends" => Content::Names("bases"),
        "subjects" if path.len() > 1 => Content::Names("subjects"),
        "ignored_on" | "within" => Content::Names("subjects"),
        "excludes" | "requires" => Content::Names("attrs"),
        "propagation" | "min" | "max" => Content::Names("modes"),
        "role" => Content::Names("roles"),
        "syntax" => Content::Names("syntaxes"),
        "table" => Content::Names("tables"),
        "type" if matches!(key.shape, Shape::Text) => Content::Names("field_types"),
        "modes" => Content::Mode,
        "holds" => Content::Constraint,
        "lower" => Content::Effect,
        _ if matches!(key.shape, Shape::Either([Shape::Text, Shape::Bool, ..])) => Content::Condition,
        _ => Content::Plain,
    }
}

pub struct Offer {
    pub text: String,
    pub kind: Kind,
    pub detail: String,
    pub doc: String,
}

impl Offer {
    pub fn new(text: impl ToString, kind: Kind) -> Offer {
        Offer { text: text.to_string(), kind, detail: String::new(), doc: String::new() }
    }

    pub fn of(item: &Item, kind: Kind) -> Offer {
        Offer { doc: item.doc.clone(), ..Offer::new(&item.name, kind) }
    }
}

pub fn complete(cursor: Cursor) -> Vec<CompletionItem> {
    let (text, slot) = (cursor.text(), outline::slot(cursor.text(), cursor.offset));
    let inside = outline::inside(text, slot.token.clone());
    let is_quoted = inside.start > slot.token.start;
    let (bytes, offers) = match slot.due {
        Due::Key | Due::HeaderKey => (inside, keys(cursor, &slot)),
        Due::Value if is_quoted && content(&slot.path).is_expression() => {
            let word = expression::word_around(text, cursor.offset);
            let before = text.get(inside.start..word.start).unwrap_or_default();
            (word, expression::offers(&cursor.analysis.model, &slot.path, content(&slot.path), before))
        }
        Due::Value => (values_bytes(cursor, &slot, inside), values(cursor, &slot, is_quoted)),
        Due::Other => return Vec::new(),
    };
    // The protocol wants a range that holds the cursor, and stays on its line.
    let holds_cursor =
        bytes.start <= cursor.offset && cursor.offset <= bytes.end && !text[bytes.clone()].contains('\n');
    let range = cursor.analysis.range(Span::new(cursor.file, bytes));
    let item = |(position, offer): (usize, Offer)| CompletionItem {
        label: outline::unquoted(&offer.text).into(),
        kind: Some(offer.kind),
        detail: Some(offer.detail).filter(|detail| !detail.is_empty()),
        documentation: Some(offer.doc).filter(|doc| !doc.is_empty()).map(Into::into),
        sort_text: Some(format!("{position:05}")),
        text_edit: Some(TextEdit { range, new_text: offer.text }.into()),
        ..CompletionItem::default()
    };
    let mut seen = HashSet::new();
    offers.into_iter().filter(|offer| holds_cursor && seen.insert(offer.text.clone())).enumerate().map(item).collect()
}

/// A string that is not closed runs to the end of its line, and what follows the cursor is no part of the value.
fn values_bytes(cursor: Cursor, slot: &Slot, inside: Range<usize>) -> Range<usize> {
    let is_closed = inside.end < slot.token.end;
    inside.start..if is_closed { inside.end } else { expression::word_around(cursor.text(), cursor.offset).end }
}

fn keys(cursor: Cursor, slot: &Slot) -> Vec<Offer> {
    let (model, is_header) = (&cursor.analysis.model, slot.due == Due::HeaderKey);
    let mut offers = Vec::new();
    for shape in outline::format_at(&slot.path).0 {
        match shape {
            Shape::Record(groups) => {
                let keys = groups.iter().copied().flatten().filter(|key| !is_header || has_tables(&key.shape));
                offers.extend(keys.map(|key| Offer { doc: key.doc.into(), ..Offer::new(key.name, Kind::Property) }));
            }
            Shape::Map(_) => {
                offers.extend(names(model, content(&slot.path)).into_iter().chain(columns(model, &slot.path)))
            }
            _ => {}
        }
    }
    // A table may be added to, with a header or a dotted key. Any other key stands once.
    let outline = cursor.outline();
    let others = outline.marks.iter().filter(|mark| mark.is_key && mark.bytes != slot.token);
    let given = others.filter(|mark| mark.path.len() == slot.path.len() + 1 && mark.path.starts_with(&slot.path));
    let is_open = |mark: &&outline::Mark| is_header || cursor.text()[mark.bytes.end..].trim_start().starts_with('.');
    let given: HashSet<&str> = given.filter(|mark| !is_open(mark)).filter_map(|mark| mark.path.last()?.key()).collect();
    offers.retain(|offer| !given.contains(offer.text.as_str()));
    offers
}

/// Whether a header can lead into a shape.
fn has_tables(shape: &Shape) -> bool {
    match shape {
        Shape::Map(_) | Shape::Record(_) => true,
        Shape::List(item) => has_tables(item),
        Shape::Either(shapes) => shapes.iter().any(has_tables),
        _ => false,
    }
}

fn values(cursor: Cursor, slot: &Slot, is_quoted: bool) -> Vec<Offer> {
    let (model, mut strings, mut flags) = (&cursor.analysis.model, Vec::new(), Vec::new());
    for shape in outline::format_at(&slot.path).0 {
        match shape {
            Shape::Word(words) => strings.extend(words.iter().map(|word| Offer::new(word, Kind::EnumMember))),
            Shape::Text => {
                strings.extend(names(model, content(&slot.path)).into_iter().chain(words(model, &slot.path)))
            }
            Shape::Bool if !is_quoted && words(model, &slot.path).is_empty() => {
                flags.extend([true, false].map(|flag| Offer::new(flag, Kind::Keyword)))
            }
            _ => {}
        }
    }
    if let [list @ .., Step::Item(_)] = &slot.path[..] {
        let others = cursor.outline().values(list).filter(|mark| mark.bytes != slot.token);
        let listed: HashSet<&str> = others.map(|mark| outline::unquoted(&cursor.text()[mark.bytes.clone()])).collect();
        // Nothing extends, excludes or requires itself.
        let is_itself = |name: &str| matches!(content(list), Content::Names(section) if keys_of(list).starts_with(&[section, name]));
        strings.retain(|offer| !listed.contains(offer.text.as_str()) && !is_itself(&offer.text));
    }
    for offer in strings.iter_mut().filter(|_| !is_quoted) {
        offer.text = toml::Value::from(offer.text.as_str()).to_string();
    }
    strings.into_iter().chain(flags).collect()
}

pub fn keys_of(path: &[Step]) -> Vec<&str> {
    path.iter().filter_map(Step::key).collect()
}

/// The names that a key refers to.
fn names(model: &Model, content: Content) -> Vec<Offer> {
    let items: Vec<&Item> = match content {
        Content::Names("attrs") => model.attrs.iter().map(|each| &each.item).collect(),
        Content::Names("bases") => model.bases.iter().map(|each| &each.item).collect(),
        Content::Names("field_types") => model.field_types.iter().map(|each| &each.item).collect(),
        Content::Names("modes") => model.modes.iter().map(|each| &each.item).collect(),
        Content::Names("roles") => model.roles.iter().collect(),
        Content::Names("subjects") => model.subjects.iter().map(|each| &each.item).collect(),
        Content::Names("syntaxes") => model.syntaxes.iter().map(|each| &each.item).collect(),
        Content::Names("tables") => model.tables.iter().map(|each| &each.item).collect(),
        _ => Vec::new(),
    };
    items.into_iter().map(|item| Offer::of(item, Kind::Reference)).collect()
}

/// The keys of a table's row.
fn columns(model: &Model, path: &[Step]) -> Vec<Offer> {
    let ["tables", table, "rows", _] = keys_of(path)[..] else { return Vec::new() };
    let columns = model.tables.iter().filter(|each| each.item.name == table).flat_map(|table| &table.columns);
    columns.map(|column| column.name.as_str()).chain(["doc"]).map(|name| Offer::new(name, Kind::Property)).collect()
}

/// The words that a table's cell may hold.
fn words(model: &Model, path: &[Step]) -> Vec<Offer> {
    let ["tables", table, "rows", _, name] = keys_of(path)[..] else { return Vec::new() };
    let mut columns = model.tables.iter().filter(|each| each.item.name == table).flat_map(|table| &table.columns);
    match columns.find(|column| column.name == name).map(|column| &column.ty) {
        Some(crate::model::ColumnType::Words(words)) => {
            words.iter().map(|word| Offer::new(word, Kind::EnumMember)).collect()
        }
        _ => Vec::new(),
    }
}
