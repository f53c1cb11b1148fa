//! What the name at a cursor stands for, and where else it is written.

use std::collections::BTreeSet;

use lsp_types::{Location, Range};

use super::analysis::{Analysis, Cursor};
use super::buffers::uri_of;
use super::outline::{self, Mark, Step};
use super::roots;
use crate::load::shape::Shape;
use crate::source::Span;

/// Something that a spec names. No span here includes quotes.
pub struct Symbol {
    /// The name at the cursor.
    pub at: Span,
    /// There are several if a base's expression names an argument that several attributes declare.
    pub declarations: BTreeSet<Span>,
    /// Its uses, and the keys that repeat it, as `[[attrs.NAME.args]]` does.
    pub uses: BTreeSet<Span>,
}

impl Symbol {
    pub fn at(cursor: Cursor) -> Option<Symbol> {
        let analysis = cursor.analysis;
        let links = links(analysis);
        let holds = |span: &Span| span.file == cursor.file && span.start <= cursor.offset && cursor.offset <= span.end;
        let linked = links.iter().flat_map(|&(usage, declaration)| [usage, declaration]).find(holds);
        let mark = cursor.outline().mark_at(cursor.offset);
        let marked = mark.map(|mark| bare(analysis, Span::new(cursor.file, mark.bytes.clone())));
        let is_linked = |span: &Span| links.iter().any(|link| link.0 == *span || link.1 == *span);
        let at = linked.or(marked.filter(|span| is_linked(span) || mark.is_some_and(declares)))?;

        let mut all = BTreeSet::from_iter(repeats(analysis, at));
        loop {
            let joined = links.iter().filter(|link| all.contains(&link.0) != all.contains(&link.1));
            let more: BTreeSet<Span> = joined.flat_map(|link| [link.0, link.1]).collect();
            if more.is_empty() {
                break;
            }
            let declared = more.iter().filter(|span| links.iter().any(|link| link.1 == **span));
            all.extend(declared.flat_map(|span| repeats(analysis, *span)));
            all.extend(more);
        }
        let mut declarations: BTreeSet<Span> =
            links.iter().map(|link| link.1).filter(|span| all.contains(span)).collect();
        if declarations.is_empty() {
            declarations.extend(all.first());
        }
        Some(Symbol { at, uses: &all - &declarations, declarations })
    }
}

/// Each use that spells out a name, with the name's declaration.
fn links(analysis: &Analysis) -> Vec<(Span, Span)> {
    let links = analysis.links.iter().map(|link| (bare(analysis, link.usage), bare(analysis, link.declaration)));
    links.filter(|link| analysis.sources.text(link.0) == analysis.sources.text(link.1)).collect()
}

pub fn bare(analysis: &Analysis, span: Span) -> Span {
    Span::new(span.file, outline::inside(&analysis.sources.files[span.file].text, span.start..span.end))
}

/// Whether a mark is a name of the author's choice.
fn declares(mark: &Mark) -> bool {
    // A cell's key is a column's name, or `doc`.
    if let ["tables", _, "rows", _, _] = outline::keys_of(&mark.path)[..] {
        return false;
    }
    let path = &mark.path[..mark.path.len().saturating_sub(mark.is_key.into())];
    let (shapes, _) = outline::format_at(path);
    shapes.iter().any(|shape| if mark.is_key { matches!(shape, Shape::Map(_)) } else { matches!(shape, Shape::Name) })
}

/// A name, and if it is a key, all the keys of its file that have the same path.
fn repeats(analysis: &Analysis, span: Span) -> Vec<Span> {
    let Some(outline) = analysis.is_own(span).then(|| analysis.outline(span.file)) else { return vec![span] };
    let Some(key) = outline.mark_at(span.start).filter(|mark| mark.is_key) else { return vec![span] };
    let same = outline.marks.iter().filter(|mark| mark.is_key && mark.path == key.path);
    same.map(|mark| bare(analysis, Span::new(span.file, mark.bytes.clone()))).collect()
}

pub fn definitions(cursor: Cursor) -> Vec<Location> {
    let is_include = |mark: &&Mark| matches!(&mark.path[..], [key, Step::Item(_)] if key.key() == Some("include"));
    if let Some(mark) = cursor.outline().mark_at(cursor.offset).filter(is_include) {
        let path =
            roots::included(&cursor.analysis.sources.files[cursor.file].path, &cursor.text()[mark.bytes.clone()]);
        return Vec::from_iter(path.is_file().then(|| Location { uri: uri_of(&path), range: Range::default() }));
    }
    let Some(symbol) = Symbol::at(cursor) else { return Vec::new() };
    meanings(cursor.analysis, &symbol).into_iter().filter_map(|span| cursor.analysis.location(span)).collect()
}

/// The declarations that the name at the cursor itself stands for.
pub fn meanings(analysis: &Analysis, symbol: &Symbol) -> BTreeSet<Span> {
    let direct: BTreeSet<Span> = links(analysis).iter().filter(|link| link.0 == symbol.at).map(|link| link.1).collect();
    match direct.is_empty() {
        true if symbol.declarations.contains(&symbol.at) => [symbol.at].into(),
        true => symbol.declarations.clone(),
        false => direct,
    }
}

pub fn references(cursor: Cursor, with_declarations: bool) -> Vec<Location> {
    let Some(Symbol { declarations, uses, .. }) = Symbol::at(cursor) else { return Vec::new() };
    let spans = declarations.into_iter().filter(|_| with_declarations).chain(uses);
    spans.filter_map(|span| cursor.analysis.location(span)).collect()
}
