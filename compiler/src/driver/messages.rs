//! Clang's messages about the rewritten text, turned into messages about what the user wrote.
//!
//! Preprocessed text draws warnings that the original does not, and has no macro notes. So whenever it draws any
//! message, Clang also reads the original: a message that both have is shown as the original gave it, an error that
//! only the rewritten text has is translated, and a warning that only it has is dropped.

use super::installation::PRELUDE;
use crate::{
    diagnostic::{Diagnostic, Note, Reporter, Severity},
    rewrite::{Detail, Rewritten},
    source::{Place, Source},
};
use generated::Problem;

/// A message of Clang's, with its notes.
struct Message<'m> {
    head: Line<'m>,
    notes: Vec<Line<'m>>,
    /// All that Clang printed for it.
    text: String,
}

struct Line<'m> {
    /// `file:line:column`, or whatever else came before the level.
    location: &'m str,
    level: &'m str,
    text: &'m str,
}

const LEVELS: [&str; 5] = ["fatal error", "error", "warning", "note", "remark"];

impl<'m> Line<'m> {
    fn parse(line: &'m str) -> Option<Self> {
        let found = |level: &&'static str| {
            let at = line.find(&format!("{level}: ")).filter(|&at| at == 0 || line[..at].ends_with(": "))?;
            Some(Self { location: line[..at].trim_end_matches(": "), level, text: &line[at + level.len() + 2..] })
        };
        LEVELS.iter().filter_map(found).min_by_key(|found| found.location.len()).filter(|_| !line.starts_with(' '))
    }

    fn is_error(&self) -> bool {
        self.level.ends_with("error")
    }

    /// The text without its flag and without the places that it gives lambdas and unnamed classes.
    fn essence(&self) -> String {
        let text = self.text.rsplit_once(" [-W").map_or(self.text, |(text, _)| text);
        text.chars().filter(|character| !character.is_ascii_digit()).collect()
    }

    fn line_and_column(&self) -> Option<(usize, usize)> {
        let mut numbers = self.location.rsplit(':').map(|number| number.parse().ok());
        numbers.next()?.zip(numbers.next()?).map(|(column, line)| (line, column))
    }
}

/// Splits Clang's output into messages. `plain` is `shown` without colours.
fn parse<'m>(plain: &'m str, shown: &str) -> Vec<Message<'m>> {
    let mut messages: Vec<Message> = Vec::new();
    let mut includes = String::new();
    for (plain, shown) in plain.lines().zip(shown.split_inclusive('\n')) {
        match (Line::parse(plain), messages.last_mut()) {
            (Some(note), Some(message)) if note.level == "note" => {
                message.notes.push(note);
                message.text += &(std::mem::take(&mut includes) + shown);
            }
            (Some(head), _) => {
                messages.push(Message { head, notes: Vec::new(), text: std::mem::take(&mut includes) + shown })
            }
            _ if plain.starts_with("In file included from") => includes += shown,
            (None, Some(message)) if !plain.ends_with(" generated.") => message.text += shown,
            _ => {}
        }
    }
    messages
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| plain + piece.split_once('m').map_or(piece, |(_, rest)| rest))
}

/// Reports `rewritten_output`, given what Clang said about the original.
pub fn report(
    rewritten_output: &str,
    original_output: &str,
    preprocessor_output: &str,
    rewritten: &Rewritten,
    source: &Source,
    reporter: &Reporter,
) {
    let original_plain = without_colours(original_output);
    let mut originals = parse(&original_plain, original_output);
    // The preprocessor has given its own already.
    originals.retain(|message| !preprocessor_output.contains(&message.text));
    let locate = |line: &Line| line.line_and_column().and_then(|(line, column)| rewritten.origin(line, column));
    let place = |line: &Line| locate(line).map(|(offset, _)| source.lines.place(offset));
    // Inserted code fails in many ways where an attribute's argument is wrong; one error says it.
    let mut bad_arguments = Vec::new();
    for message in parse(rewritten_output, rewritten_output) {
        let (head, at) = (&message.head, place(&message.head));
        let alike = |other: &Message| other.head.essence() == head.essence();
        let same_line =
            |other: &Message| other.head.line_and_column().map(|at| at.0 as u32) == at.as_ref().map(|at| at.line);
        let inserted = locate(head).and_then(|(_, inserted)| inserted);
        let twin = originals.iter().position(|other| alike(other) && same_line(other));
        if let Some(twin) = twin.filter(|_| inserted.is_none()).map(|index| originals.remove(index)) {
            reporter.relay(&twin.text, twin.head.is_error());
            continue;
        }
        // The user never wrote the prelude, so what happens there is put down to the piece that led there.
        let in_prelude = |place: &Option<Place>| place.as_ref().is_some_and(|place| place.file.ends_with(PRELUDE));
        let notes = |text: Option<&str>| -> Vec<Note> {
            let all = message.notes.iter().map(|note| Note::new(place(note), text.unwrap_or(note.text)));
            all.filter(|note| !in_prelude(&note.place)).collect()
        };
        let at = if in_prelude(&at) { notes(None).into_iter().find_map(|note| note.place) } else { at };
        let line = at.as_ref().map(|at| (at.file.clone(), at.line));
        if inserted.is_some() && bad_arguments.contains(&line) {
            continue;
        }
        let noted = || message.notes.iter().find_map(|note| locate(note)?.1?.explain(head.text, false));
        match inserted.and_then(|piece| piece.explain(head.text, head.is_error())).or_else(noted) {
            Some(explanation) => {
                let notes = match explanation.detail {
                    Detail::All => [vec![Note::new(None, head.text)], notes(None)].concat(),
                    Detail::Nothing => Vec::new(),
                    Detail::Places(text) => notes(Some(text)),
                };
                bad_arguments.extend((explanation.problem == Problem::AttributeArgument).then_some(line));
                reporter.report(Diagnostic::new(explanation.problem, at, &explanation.message).notes(notes));
            }
            None if head.is_error() => {
                let message = head.text.to_owned();
                reporter.report(Diagnostic {
                    name: None,
                    severity: Severity::Error,
                    place: at,
                    message,
                    notes: notes(None),
                });
            }
            None => {}
        }
    }
}
