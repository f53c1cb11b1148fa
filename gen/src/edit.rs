//! The edits that a stage may propose for a problem. Stages see no source text, so here each becomes a replacement.

use crate::source::{Sources, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Replace(Span, String),
    /// Puts a guess in the place of a word, inside its quotes if it has any.
    Respell(Span, String),
    /// Puts one text before a value, and one after it.
    Wrap(Span, &'static str, &'static str),
    /// Exchanges two parts of one list or table.
    Swap(Span, Span),
    /// Takes out an item of a list, or a key with its value.
    Remove(Span),
    /// Takes out the second of two equal items, if they are in one list.
    RemoveRepeat(Span, Span),
    /// Writes `key = value` after another key and its value.
    Add(Span, String),
}

impl Edit {
    /// There is none if the text is not laid out as the edit needs.
    pub fn replacement(&self, sources: &Sources) -> Option<(Span, String)> {
        let between = |first: &Span, second: &Span| {
            let text = sources.files[first.file].text.get(first.end..second.start)?;
            (first.file == second.file && !text.contains(['[', ']'])).then_some(text)
        };
        Some(match self {
            Edit::Replace(span, text) => (*span, text.clone()),
            Edit::Respell(span, word) => {
                let written = sources.text(*span);
                let start = span.end - written.trim_start_matches(['"', '\'', '\\']).len();
                let bare = written.trim_matches(['"', '\'', '\\']);
                (Span::new(span.file, start..start + bare.len()), word.clone())
            }
            Edit::Wrap(span, before, after) => (*span, format!("{before}{}{after}", sources.text(*span))),
            Edit::Swap(one, other) => {
                let (first, second) = (one.min(other), one.max(other));
                let text = [sources.text(*second), between(first, second)?, sources.text(*first)].concat();
                (Span::new(first.file, first.start..second.end), text)
            }
            Edit::Remove(span) => (Around::new(sources, *span).with_separator()?, String::new()),
            Edit::RemoveRepeat(first, second) => {
                between(first, second).and(Edit::Remove(*second).replacement(sources))?
            }
            Edit::Add(span, pair) => {
                let around = Around::new(sources, *span);
                let (at, separator) = match around.is_statement() {
                    true => (span.end + around.after.len(), format!("\n{}", around.before)),
                    false => (span.end, ", ".into()),
                };
                (Span::new(span.file, at..at), format!("{separator}{}{pair}", around.dotted))
            }
        })
    }
}

/// What stands on the line around an item, or around a key with its value.
struct Around<'a> {
    span: Span,
    before: &'a str,
    /// What leads to the key, as `attrs.a.` does in `attrs.a.doc`.
    dotted: &'a str,
    after: &'a str,
    has_line_end: bool,
}

impl<'a> Around<'a> {
    fn new(sources: &'a Sources, span: Span) -> Self {
        let file = &sources.files[span.file];
        let (lead, end) = (&file.text[file.line_around(span.start).start..span.start], file.line_around(span.end).end);
        let before = lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-.\"'".contains(c));
        let (dotted, after) = (&lead[before.len()..], &file.text[span.end..end]);
        Around { span, before, dotted, after, has_line_end: end < file.text.len() }
    }

    fn is_statement(&self) -> bool {
        self.before.trim().is_empty() && is_blank(self.after)
    }

    /// All of it, with one comma, or with its line if nothing else is there.
    fn with_separator(&self) -> Option<Span> {
        let (start, end) = (self.span.start - self.dotted.len(), self.span.end);
        let past_comma = self.after.trim_start().strip_prefix(',');
        let bytes = match (self.before.trim_end(), past_comma) {
            (before, _) if before.ends_with('=') => return None,
            ("", _) if is_blank(past_comma.unwrap_or(self.after)) => {
                start - self.before.len()..end + self.after.len() + usize::from(self.has_line_end)
            }
            (before, _) if before.ends_with(',') => start - self.before.len() + before.len() - 1..end,
            (_, Some(rest)) => start..end + self.after.len() - rest.trim_start().len(),
            (_, None) => start..end,
        };
        Some(Span::new(self.span.file, bytes))
    }
}

/// Whether the rest of a line holds at most a comment.
fn is_blank(rest: &str) -> bool {
    rest.trim_start().chars().next().is_none_or(|first| first == '#')
}
