//! Errors and warnings, in Clang's format.

mod policy;
mod render;

pub use generated::Severity;
pub use policy::{Format, Policy};
pub use render::without_colours;

use crate::source::{Lines, Place};
use generated::{Problem, ProblemLevel};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeSet, HashSet},
};

/// The stable name of every diagnostic.
pub fn names() -> impl Iterator<Item = &'static str> {
    let all: BTreeSet<&str> =
        Problem::ALL.iter().map(|problem| problem.flag()).chain(generated::diagnostic_names()).collect();
    all.into_iter()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// The stable name. Clang's own messages have none.
    pub name: Option<&'static str>,
    pub severity: Severity,
    pub place: Option<Place>,
    pub message: String,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    pub place: Option<Place>,
    pub message: String,
}

impl Note {
    pub fn new(place: impl Into<Option<Place>>, message: impl Into<String>) -> Self {
        Self { place: place.into(), message: message.into() }
    }
}

impl Diagnostic {
    pub fn new(problem: Problem, place: impl Into<Option<Place>>, message: impl Into<String>) -> Self {
        let severity = match problem.level() {
            ProblemLevel::Error => Severity::Error,
            ProblemLevel::Warning => Severity::Warning,
            ProblemLevel::Off => Severity::Off,
        };
        Self { name: Some(problem.flag()), severity, place: place.into(), message: message.into(), notes: Vec::new() }
    }

    pub fn note(mut self, place: impl Into<Option<Place>>, message: impl Into<String>) -> Self {
        self.notes.push(Note::new(place, message));
        self
    }

    pub fn notes(mut self, notes: impl IntoIterator<Item = Note>) -> Self {
        self.notes.extend(notes);
        self
    }
}

/// Why a step stopped.
#[derive(Debug)]
pub enum Failure {
    /// The errors have been printed.
    Reported,
    /// An error that belongs to no place in the source.
    Message(String),
}

impl Failure {
    pub fn print(&self) {
        if let Self::Message(message) = self {
            eprintln!("attrcc: error: {message}");
        }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Prints diagnostics, each once, and remembers whether any was an error.
pub struct Reporter<'a> {
    policy: &'a Policy,
    lines: Option<&'a Lines>,
    seen: RefCell<HashSet<(Option<Place>, String)>>,
    errors: Cell<usize>,
    /// All that has been reported, in order.
    said: RefCell<Vec<Said>>,
    /// Whether that is kept for [`Reporter::take`] and not printed.
    holds: Cell<bool>,
}

/// A message as it is printed, with its notes.
pub struct Said {
    pub text: String,
    pub is_error: bool,
}

/// The first line of the first error among some messages, for a warning or a remark to quote. It lacks the word
/// "error", for which build tools search a compiler's output.
pub fn first_cause(said: &[Said]) -> Option<String> {
    let error = said.iter().find(|said| said.is_error)?;
    let head = error.text.lines().find(|line| line.contains("error: ")).unwrap_or_default();
    Some(without_colours(head).replacen("fatal ", "", 1).replacen("error: ", "", 1))
}

impl<'a> Reporter<'a> {
    /// `lines` describes the file that places refer to; a link has none.
    pub fn new(policy: &'a Policy, lines: Option<&'a Lines>) -> Self {
        Self {
            policy,
            lines,
            seen: RefCell::default(),
            errors: 0.into(),
            said: RefCell::default(),
            holds: false.into(),
        }
    }

    /// A reporter that prints nothing, for a pass whose messages another may have given already.
    pub fn holding(policy: &'a Policy, lines: &'a Lines) -> Self {
        Self { holds: true.into(), ..Self::new(policy, Some(lines)) }
    }

    pub fn take(&self) -> Vec<Said> {
        self.said.take()
    }

    /// Returns what `work` reports, as if that had not happened.
    pub fn trial<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Said>) {
        let (said, errors, holds) = (self.take(), self.errors.take(), self.holds.replace(true));
        let result = work();
        self.errors.set(errors);
        self.holds.set(holds);
        (result, self.said.replace(said))
    }

    /// Does work that the build can do without, and drops its messages. If it fails, returns the cause.
    pub fn quietly<T>(&self, work: impl FnOnce() -> Result<T>) -> std::result::Result<T, String> {
        let seen = self.seen.take();
        let (result, said) = self.trial(work);
        self.seen.replace(seen);
        match (result, first_cause(&said)) {
            (Ok(value), None) => Ok(value),
            (Err(Failure::Message(message)), None) => Err(message),
            (_, cause) => Err(cause.unwrap_or_default()),
        }
    }

    /// Reports the messages that are new. Returns whether one of those was an error.
    pub fn adopt(&self, mut messages: Vec<Said>) -> bool {
        let known: HashSet<String> = self.said.borrow().iter().map(|said| said.text.clone()).collect();
        messages.retain(|message| !known.contains(&message.text));
        messages.iter().for_each(|message| self.relay(&message.text, message.is_error));
        messages.iter().any(|message| message.is_error)
    }

    fn is_system(&self, place: &Place) -> bool {
        self.lines.is_some_and(|lines| lines.is_system(place))
    }

    /// Whether a flag or a pragma may have a diagnostic shown, so that it is worth looking for.
    pub fn may_show(&self, problem: Problem) -> bool {
        self.policy.judge(&Diagnostic::new(problem, None, ""), false, None).is_some()
            || self.lines.is_some_and(|lines| lines.mentions_warning(problem.flag()))
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        let in_system_header = diagnostic.place.as_ref().is_some_and(|place| self.is_system(place));
        let pragma = || self.lines?.wish_at(diagnostic.place.as_ref()?, diagnostic.name?);
        let Some(is_error) = self.policy.judge(&diagnostic, in_system_header, pragma()) else { return };
        if !self.seen.borrow_mut().insert((diagnostic.place.clone(), diagnostic.message.clone())) {
            return;
        }
        self.relay(&render::diagnostic(&diagnostic, is_error, self.lines, self.policy), is_error);
    }

    /// Reports what the generated checks found.
    pub fn report_all(&self, diagnostics: Vec<generated::Diagnostic<Place>>) {
        for generated::Diagnostic { name, severity, message, place, notes } in diagnostics {
            let notes = notes.into_iter().map(|(place, message)| Note::new(place, message)).collect();
            self.report(Diagnostic { name: Some(name), severity, place: Some(place), message, notes });
        }
    }

    /// Prints a remark that `-Rpass` or a relative asked for.
    pub fn remark(&self, place: Option<&Place>, message: &str) {
        eprint!("{}", render::remark(place, message, self.lines, self.policy));
    }

    /// Prints a message exactly as Clang wrote it.
    pub fn relay(&self, text: &str, is_error: bool) {
        self.errors.set(self.errors.get() + usize::from(is_error));
        self.said.borrow_mut().push(Said { text: text.to_owned(), is_error });
        if !self.holds.get() {
            eprint!("{text}");
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors.get() > 0
    }

    /// Fails if there has been an error.
    pub fn checkpoint(&self) -> Result<()> {
        if self.has_errors() { Err(Failure::Reported) } else { Ok(()) }
    }
}
