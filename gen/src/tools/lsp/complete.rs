//! Offers what may stand at a cursor: the format's keys and words, and the spec's own names.

use std::collections::HashSet;
use std::ops::Range;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, TextEdit};

use super::analysis::Cursor;
use super::expression;
use super::outline::{self, Due, Slot, Step, content, keys_of};
use crate::load::shape::{Content, Shape};
use crate::model::{Column, ColumnType, Item, Model};
use crate::source::Span;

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
            (word, expression::offers(&cursor.analysis.model, &slot.path, before, &text[inside]))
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
            Shape::Map(_) if let Some(columns) = columns(model, &slot.path) => {
                let keys = columns.iter().map(|column| column.name.as_str()).chain(["doc"]);
                offers.extend(keys.map(|key| Offer::new(key, Kind::Property)));
            }
            Shape::Map(_) => offers.extend(names(model, &slot.path)),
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
        Shape::List(item) | Shape::Growing(item) => has_tables(item),
        Shape::Either(shapes) => shapes.iter().any(has_tables),
        _ => false,
    }
}

fn values(cursor: Cursor, slot: &Slot, is_quoted: bool) -> Vec<Offer> {
    let (model, mut strings, mut flags) = (&cursor.analysis.model, Vec::new(), Vec::new());
    let key = slot.path.last().and_then(Step::key);
    let cell = columns(model, &slot.path).map(|columns| columns.iter().find(|column| Some(&*column.name) == key));
    for shape in outline::format_at(&slot.path).0 {
        match (shape, cell.map(|column| column.map(|column| &column.ty))) {
            (Shape::Word(words), _) => strings.extend(words.iter().map(|word| Offer::new(word, Kind::EnumMember))),
            (Shape::Text, Some(Some(ColumnType::Words(words)))) => {
                strings.extend(words.iter().map(|word| Offer::new(word, Kind::EnumMember)))
            }
            (Shape::Text, _) => strings.extend(names(model, &slot.path)),
            (Shape::Bool, None | Some(Some(ColumnType::Bool))) if !is_quoted => {
                flags.extend([true, false].map(|flag| Offer::new(flag, Kind::Keyword)))
            }
            _ => {}
        }
    }
    if let [list @ .., Step::Item(_)] = &slot.path[..] {
        let others = cursor.outline().values(list).filter(|mark| mark.bytes != slot.token);
        let mut taken: HashSet<&str> =
            others.map(|mark| outline::unquoted(&cursor.text()[mark.bytes.clone()])).collect();
        // Nothing extends, excludes or requires itself.
        if let (Content::Attr, ["attrs", own, ..]) | (Content::Base, ["bases", own, ..]) =
            (content(list), &keys_of(list)[..])
        {
            taken.insert(own);
        }
        strings.retain(|offer| !taken.contains(offer.text.as_str()));
    }
    for offer in strings.iter_mut().filter(|_| !is_quoted) {
        offer.text = toml::Value::from(offer.text.as_str()).to_string();
    }
    strings.into_iter().chain(flags).collect()
}

/// The names that the key at a path refers to.
fn names(model: &Model, path: &[Step]) -> Vec<Offer> {
    let items: Vec<&Item> = match content(path) {
        Content::Argument => {
            let args = expression::owners(model, path).flat_map(|attr| &attr.args);
            return args.map(|arg| Offer { text: arg.path.clone(), ..Offer::of(&arg.item, Kind::Field) }).collect();
        }
        Content::Attr => model.attrs.iter().map(|each| &each.item).collect(),
        Content::Base => model.bases.iter().map(|each| &each.item).collect(),
        Content::FieldType => model.field_types.iter().map(|each| &each.item).collect(),
        Content::Mode => model.modes.iter().map(|each| &each.item).collect(),
        Content::Role => model.roles.iter().collect(),
        Content::Subject => model.subjects.iter().map(|each| &each.item).collect(),
        Content::Syntax => model.syntaxes.iter().map(|each| &each.item).collect(),
        Content::Table => model.tables.iter().map(|each| &each.item).collect(),
        _ => Vec::new(),
    };
    items.into_iter().map(|item| Offer::of(item, Kind::Reference)).collect()
}

/// The columns of the table whose row a path is in.
fn columns<'a>(model: &'a Model, path: &[Step]) -> Option<&'a [Column]> {
    let ["tables", name, "rows", _, ..] = keys_of(path)[..] else { return None };
    Some(&model.tables.iter().find(|table| table.item.name == name)?.columns)
}
