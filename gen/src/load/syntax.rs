//! Reports what the TOML parser found, without the errors that only follow from an earlier one.

use toml::de::{DeTable, DeValue, Error};

use crate::edit::Edit;
use crate::limits;
use crate::problem::{Problems, lookalike_help, without_lookalikes};
use crate::source::{File, Span};

/// Reports the errors of the file numbered `index`, and returns whether its tables can still be trusted.
pub fn report(file: &File, index: usize, errors: Vec<Error>, problems: &mut Problems) -> bool {
    if errors.iter().all(is_duplicate) {
        duplicates(file, errors.iter().map(|error| span(error, index, 0)), problems);
        return true;
    }
    let found = syntax_errors(file, index, errors);
    for (at, message) in found.into_iter().take(limits::SYNTAX_ERRORS) {
        let text =
            &file.text[file.text.floor_char_boundary(at.start.saturating_sub(1))..file.text.ceil_char_boundary(at.end)];
        let help = lookalike_help(text).filter(|_| at.start < at.end || text == "\r");
        let problem = problems.error("syntax", at, format!("invalid TOML: {message}"));
        match help {
            Some(help) => {
                let bytes = file.text.floor_char_boundary(at.start)..file.text.ceil_char_boundary(at.end);
                problem
                    .help(help)
                    .edit(Edit::Replace(Span::new(index, bytes.clone()), without_lookalikes(&file.text[bytes])))
            }
            None if message.starts_with("string values must be quoted") => {
                problem.help("put it in quotes").edit(Edit::Wrap(at, "\"", "\""))
            }
            None => problem.help("correct the syntax here"),
        };
    }
    false
}

fn is_duplicate(error: &Error) -> bool {
    error.message().starts_with("duplicate key")
}

fn span(error: &Error, file: usize, offset: usize) -> Span {
    let bytes = error.span().unwrap_or(0..0);
    Span::new(file, offset + bytes.start..offset + bytes.end)
}

/// The first error of each line. An unclosed bracket makes all the lines after it wrong, so after an error the parser
/// starts afresh at the next table header.
fn syntax_errors(file: &File, index: usize, mut errors: Vec<Error>) -> Vec<(Span, String)> {
    let (mut found, mut offset) = (Vec::new(), 0);
    while found.len() < limits::SYNTAX_ERRORS {
        errors.retain(|error| !is_duplicate(error));
        let mut placed: Vec<_> =
            errors.iter().map(|error| (span(error, index, offset), error.message().into())).collect();
        placed.sort_by_key(|(at, _)| file.line(at.start));
        placed.dedup_by_key(|(at, _)| file.line(at.start));
        let Some((first, _)) = placed.first() else { break };
        let line_end = file.line_around(first.start).end;
        let header = file.text[line_end..].find("\n[").map(|at| line_end + at + 1);
        found.extend(placed.into_iter().filter(|(at, _)| header.is_none_or(|header| at.start < header)));
        let Some(header) = header else { break };
        (offset, errors) = (header, DeTable::parse_recoverable(&file.text[header..]).1);
    }
    found
}

fn duplicates(file: &File, keys: impl Iterator<Item = Span>, problems: &mut Problems) {
    let mut keys: Vec<Span> = keys.collect();
    keys.sort();
    // Where a table was last opened again. The keys under it repeat the first table's only because of that.
    let mut reopened = 0;
    for (count, key) in keys.into_iter().enumerate() {
        // Each search parses the file again.
        let first = (count < limits::SYNTAX_ERRORS).then(|| first_declaration(&file.text, key)).flatten();
        if file.text[file.line_around(key.start)].trim_start().starts_with('[') {
            reopened = key.start;
        } else if first.is_some_and(|first| first.start < reopened) {
            continue;
        }
        let problem =
            problems.error("duplicate-name", key, format!("`{}` is declared twice", &file.text[key.start..key.end]));
        if let Some(first) = first {
            problem.also(first, "first declared here");
        }
        problem.help("rename or remove one of them");
    }
}

/// The parser names only the second of two equal keys. With that one renamed, the first is its sibling.
fn first_declaration(text: &str, key: Span) -> Option<Span> {
    const RENAMED: &str = "attrgen-renamed-key";
    let name = text[key.start..key.end].trim_matches(['"', '\'']);
    let renamed = [&text[..key.start], RENAMED, &text[key.end..]].concat();
    let root = DeValue::Table(DeTable::parse_recoverable(&renamed).0.into_inner());
    let mut pending = vec![&root];
    while let Some(value) = pending.pop() {
        match value {
            DeValue::Table(table) if table.contains_key(RENAMED) => {
                let first = table.keys().find(|first| first.get_ref() == name && first.span().end <= key.start)?;
                return Some(Span::new(key.file, first.span()));
            }
            DeValue::Table(table) => pending.extend(table.values().map(|value| value.get_ref())),
            DeValue::Array(items) => pending.extend(items.iter().map(|item| item.get_ref())),
            _ => {}
        }
    }
    None
}
