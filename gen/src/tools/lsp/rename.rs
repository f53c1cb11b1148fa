//! Renames a symbol. The spec is checked with the new name first, and must mean what it did.

use std::collections::BTreeSet;
use std::io;

use lsp_types::{Range, WorkspaceEdit};

use super::analysis::{Analysis, Cursor};
use super::expression::word_around;
use super::outline;
use super::symbol::{Symbol, bare};
use crate::load::shape::{Content, is_name};
use crate::problem::{Link, Problem};
use crate::source::Span;
use crate::spec::Draft;

/// The name that a rename at the cursor would replace.
pub fn prepare(cursor: Cursor) -> Result<Range, String> {
    Ok(cursor.analysis.range(renamable(cursor)?.0))
}

pub fn rename(cursor: Cursor, name: &str) -> Result<WorkspaceEdit, String> {
    let (_, spans) = renamable(cursor)?;
    if !is_name(name) {
        return Err(format!(
            "`{name}` is not a name: use ASCII letters, digits and `_`, and do not start with a digit"
        ));
    }
    try_out(cursor.analysis, &spans, name)?;
    Ok(cursor.analysis.edit(spans.iter().map(|span| (*span, name))))
}

/// The name at the cursor, and all its places.
fn renamable(cursor: Cursor) -> Result<(Span, BTreeSet<Span>), String> {
    let analysis = cursor.analysis;
    if analysis.is_mended {
        return Err("a file of the spec cannot be read or parsed, so not every use is known; correct that first".into());
    }
    let Symbol { at, declarations, uses } = Symbol::at(cursor).ok_or("there is no name here to rename")?;
    let (name, spans) = (analysis.sources.text(at), &declarations | &uses);
    if !spans.iter().all(|span| analysis.is_own(*span)) {
        return Err(format!("`{name}` is built in"));
    }
    if let Some(span) = hidden_use(analysis, name, &spans) {
        return Err(format!(
            "`{name}` may also be used at {}, which has an error or is never used; correct that first",
            analysis.sources.origin(span)
        ));
    }
    Ok((at, spans))
}

/// Finds a name that is not accounted for in what may not have been resolved to its end: a statement with an error, or
/// an effect of a base that no attribute takes.
fn hidden_use(analysis: &Analysis, name: &str, known: &BTreeSet<Span>) -> Option<Span> {
    let ends = analysis.links.iter().flat_map(|link| [link.usage, link.declaration]);
    let linked = BTreeSet::from_iter(ends.map(|span| bare(analysis, span)));
    let places = analysis.errors().filter_map(|error| error.places.first()).filter(|place| analysis.is_own(place.0));
    let faulty = places.filter_map(|&(Span { file, start, .. }, _)| {
        let statement = analysis.outline(file).statements.iter().rfind(|each| each.bytes.start <= start)?;
        Some(Span::new(file, statement.bytes.clone()))
    });
    let effects = (0..analysis.documents.len()).flat_map(|file| {
        let marks = analysis.outline(file).marks.iter();
        let effects = marks.filter(|mark| !mark.is_key && outline::content(&mark.path) == Content::Effect);
        effects.map(move |mark| Span::new(file, mark.bytes.clone()))
    });
    let unused = effects.filter(|effect| {
        linked.range(Span { end: effect.start, ..*effect }..).next().is_none_or(|next| !effect.contains(*next))
    });
    faulty.chain(unused).find_map(|part| {
        let text = &analysis.sources.files[part.file].text;
        let words = analysis.sources.text(part).match_indices(name).map(|(at, _)| word_around(text, part.start + at));
        let mut found = words.filter(|word| word.len() == name.len()).map(|word| Span::new(part.file, word));
        found.find(|span| !known.contains(span) && !linked.contains(span))
    })
}

/// Fails if the new name brings a problem, or makes any name stand for something else.
fn try_out(analysis: &Analysis, spans: &BTreeSet<Span>, name: &str) -> Result<(), String> {
    let Draft { sources, mut problems, .. } = Draft::untried(&analysis.root, &|path| {
        let file = analysis.sources.files.iter().position(|file| file.path == path).ok_or(io::ErrorKind::NotFound)?;
        let mut text = analysis.sources.files[file].text.clone();
        spans
            .iter()
            .rev()
            .filter(|span| span.file == file)
            .for_each(|span| text.replace_range(span.start..span.end, name));
        Ok(text.into_bytes())
    });
    let links = std::mem::take(&mut problems.links);
    let moved = |span: Span| {
        let shift = |offset: usize| {
            let earlier = spans.iter().filter(|each| each.file == span.file && each.end <= offset);
            earlier.fold(offset, |offset, each| offset + name.len() - (each.end - each.start))
        };
        Span::new(span.file, shift(span.start)..shift(span.end))
    };

    let place = |problem: &Problem| problem.places.first().map(|place| place.0);
    let known = BTreeSet::from_iter(analysis.problems.iter().map(|old| (old.code, place(old).map(moved))));
    let mut fresh = problems.into_sorted();
    fresh.retain(|new| !known.contains(&(new.code, place(new))));
    if fresh.iter().any(|problem| problem.code == "duplicate-name") {
        return Err(format!("the name `{name}` is taken"));
    }
    if let Some(problem) = fresh.first() {
        return Err(format!("the name `{name}` would bring a problem: {}", problem.message));
    }

    let pair = |link: &Link| (link.usage, link.declaration);
    let before = BTreeSet::from_iter(analysis.links.iter().map(pair).map(|link| (moved(link.0), moved(link.1))));
    let after = BTreeSet::from_iter(links.iter().map(pair));
    // A name that stood for nothing may be the new one.
    let was_unknown = |usage: Span| known.contains(&("unknown-name", Some(usage)));
    match before.symmetric_difference(&after).find(|link| !was_unknown(link.0)) {
        Some(link) => Err(format!("the name `{name}` would change a meaning at {}", sources.origin(link.0))),
        None => Ok(()),
    }
}
