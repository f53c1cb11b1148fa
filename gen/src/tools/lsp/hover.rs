//! Describes the key, name or function at a cursor.

use lsp_types::{Hover, MarkupContent, MarkupKind};

use super::analysis::{Analysis, Cursor};
use super::expression;
use super::outline::{self, Outline, Statement};
use super::symbol::{self, Symbol};
use crate::emit::escape::longest_backtick_run;
use crate::model::FUNCTIONS;
use crate::source::Span;
use crate::tools::explain;

/// The most lines of a declaration that are shown.
const LINES: usize = 12;

pub fn hover(cursor: Cursor) -> Option<Hover> {
    let (span, value) = name(cursor).or_else(|| key(cursor)).or_else(|| function(cursor))?;
    let contents = MarkupContent { kind: MarkupKind::Markdown, value }.into();
    Some(Hover { contents, range: Some(cursor.analysis.range(span)) })
}

fn name(cursor: Cursor) -> Option<(Span, String)> {
    let (analysis, symbol) = (cursor.analysis, Symbol::at(cursor)?);
    let declaration = *symbol::meanings(analysis, &symbol).first()?;
    let is_declared = |span| span == declaration || symbol.uses.contains(&span);
    let text = match analysis.model.attrs.iter().position(|attr| is_declared(symbol::bare(analysis, attr.item.span))) {
        Some(attr) => block("text", &explain::attribute(&analysis.model, &analysis.sources, attr)),
        None => block("toml", &source(analysis, declaration)),
    };
    Some((symbol.at, text))
}

/// A declaration as it is written: the statements of its table, or else its line.
fn source(analysis: &Analysis, declaration: Span) -> String {
    let file = &analysis.sources.files[declaration.file];
    let outline = Outline::new(&file.text);
    let mark = outline.mark_at(declaration.start);
    // A `name` declares the table that holds it.
    let path = mark.map(|mark| &mark.path[..mark.path.len().saturating_sub((!mark.is_key).into())]);
    let is_part = |statement: &&Statement| path.is_some_and(|path| statement.path.starts_with(path));
    let mut lines: Vec<&str> = outline
        .statements
        .iter()
        .filter(is_part)
        .flat_map(|statement| file.text[statement.bytes.clone()].lines())
        .collect();
    if lines.is_empty() {
        lines.push(file.text[file.line_around(declaration.start)].trim());
    }
    if lines.len() > LINES {
        lines.splice(LINES.., ["# ..."]);
    }
    let origin = if analysis.is_own(declaration) { analysis.sources.origin(declaration) } else { "built in".into() };
    format!("# {origin}\n{}", lines.join("\n"))
}

fn key(cursor: Cursor) -> Option<(Span, String)> {
    let mark = cursor.outline().mark_at(cursor.offset).filter(|mark| mark.is_key)?;
    let key = outline::format_at(&mark.path).1?;
    let need = if key.required { ", required" } else { "" };
    let text = format!("`{}`: {}{need}\n\n{}", key.name, key.shape.describe(), key.doc);
    Some((Span::new(cursor.file, mark.bytes.clone()), text))
}

fn function(cursor: Cursor) -> Option<(Span, String)> {
    let mark = cursor.outline().mark_at(cursor.offset)?;
    outline::content(&mark.path).is_expression().then_some(())?;
    let word = expression::word_around(cursor.text(), cursor.offset);
    let is_call = cursor.text()[word.end..].trim_start().starts_with('(');
    let named = FUNCTIONS.iter().filter(|function| function.name == &cursor.text()[word.clone()]);
    let signatures: Vec<String> = named.map(expression::signature).collect();
    (is_call && !word.is_empty() && !signatures.is_empty())
        .then(|| (Span::new(cursor.file, word), block("text", &signatures.join("\n"))))
}

/// A Markdown code block that holds any text.
fn block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
