//! What the checks report.

/// How a diagnostic is shown unless the user asks otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The program is rejected.
    Error,
    /// The program is accepted.
    Warning,
    /// A warning that is shown only on request.
    Off,
}

/// A fault in a program. `L` is the caller's type for a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic<L> {
    /// A stable name: one of [`diagnostic_names`].
    pub name: &'static str,
    /// Its default severity.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub place: L,
    /// The other places involved, each with its message.
    pub notes: Vec<(L, String)>,
}

impl<L: Clone> Diagnostic<L> {
    pub(super) fn new(name: &'static str, severity: Severity, place: &L, message: String) -> Self {
        Diagnostic { name, severity, message, place: place.clone(), notes: Vec::new() }
    }

    pub(super) fn note(mut self, place: &L, message: String) -> Self {
        self.notes.push((place.clone(), message));
        self
    }
}

/// A rule of the spec, as the reason for a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The rule in words.
    pub text: &'static str,
    /// The spec's `file:line`.
    pub origin: &'static str,
}

pub(super) const SUBJECT: &str = "attribute-subject";
pub(super) const COUNT: &str = "attribute-argument-count";
pub(super) const TYPE: &str = "attribute-argument-type";
pub(super) const NAME: &str = "attribute-argument-name";
pub(super) const UNKNOWN: &str = "unknown-attribute";
pub(super) const UNAVAILABLE: &str = "unavailable-attribute";
pub(super) const VALUE: &str = "attribute-argument-value";
pub(super) const IGNORED: &str = "ignored-attribute";
pub(super) const DEPRECATED: &str = "deprecated-attribute";
pub(super) const EXTENSION: &str = "attribute-extension";
pub(super) const COMPATIBILITY: &str = "attribute-compatibility";
pub(super) const REPEATED: &str = "repeated-attribute";
pub(super) const MISMATCHED: &str = "mismatched-attribute";
pub(super) const NOT_FIRST: &str = "attribute-not-on-first-declaration";
pub(super) const LATE: &str = "attribute-after-definition";
pub(super) const EXCLUDED: &str = "incompatible-attributes";
pub(super) const INCOMPLETE: &str = "attribute-requirement";
pub(super) const CONFLICT: &str = "conflicting-attributes";
pub(super) const ON_CALLEE: &str = "attribute-on-callee";
pub(super) const CALLEE_MISMATCH: &str = "callee-attribute-mismatch";

/// The name of every diagnostic that these checks can give.
pub fn diagnostic_names() -> impl Iterator<Item = &'static str> {
    let one_use =
        [SUBJECT, COUNT, TYPE, VALUE, IGNORED, DEPRECATED, EXTENSION, COMPATIBILITY, NAME, UNKNOWN, UNAVAILABLE];
    let one_entity = [REPEATED, MISMATCHED, NOT_FIRST, LATE, EXCLUDED, INCOMPLETE];
    let constraints = super::constraints::CONSTRAINTS.iter().map(|constraint| constraint.name);
    one_use.into_iter().chain(one_entity).chain([CONFLICT, ON_CALLEE, CALLEE_MISMATCH]).chain(constraints)
}
