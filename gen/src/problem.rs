//! Problems are plain values that hold positions. Source text is joined to them only for display.

use std::fmt;

use crate::edit::Edit;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    /// A rule that cannot do what it was meant to. `check` reports it as an error. Elsewhere it is a warning, since
    /// the spec has a meaning, and a build that worked with it must go on working.
    Mistake,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Mistake | Severity::Warning => "warning",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub severity: Severity,
    /// A stable name for this kind of problem.
    pub code: &'static str,
    pub message: String,
    /// The places involved, the main one first, each with what it has to do with the problem.
    pub places: Vec<(Span, String)>,
    pub help: String,
    /// What the help says to do, if a program can do it.
    pub edit: Option<Edit>,
    /// The edit as a replacement for some of the spec's text, once a trial has shown that it works.
    pub fix: Option<(Span, String)>,
}

/// A use of a name, and the declaration that it stands for. Either span may include the quotes around the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub usage: Span,
    pub declaration: Span,
}

impl Problem {
    /// Adds another place that is involved.
    pub fn also(&mut self, span: Span, label: impl Into<String>) -> &mut Problem {
        self.places.push((span, label.into()));
        self
    }

    /// Says how to fix it.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Problem {
        self.help = help.into();
        self
    }

    /// Proposes the edit that the help describes.
    pub fn edit(&mut self, edit: impl Into<Option<Edit>>) -> &mut Problem {
        self.edit = edit.into();
        self
    }

    /// Proposes the word that was probably meant at the main place, if there is one, instead of any other help.
    pub fn guess(&mut self, meant: Option<&str>) -> &mut Problem {
        let Some(meant) = meant else { return self };
        let span = self.places[0].0;
        self.help(format!("did you mean `{meant}`?")).edit(Edit::Respell(span, meant.into()))
    }
}

/// The problems that the stages have found so far, and what each name was found to mean.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    found: Vec<Problem>,
    pub links: Vec<Link>,
}

impl Problems {
    pub fn add(&mut self, severity: Severity, code: &'static str, span: Option<Span>, message: String) -> &mut Problem {
        let places = span.map(|span| (span, String::new())).into_iter().collect();
        self.found.push_mut(Problem { severity, code, message, places, help: String::new(), edit: None, fix: None })
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(Severity::Error, code, Some(span), message.into())
    }

    pub fn warning(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(Severity::Warning, code, Some(span), message.into())
    }

    pub fn mistake(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(Severity::Mistake, code, Some(span), message.into())
    }

    /// Makes each mistake an error.
    pub fn tolerate_nothing(&mut self) {
        let mistakes = self.found.iter_mut().filter(|problem| problem.severity == Severity::Mistake);
        mistakes.for_each(|problem| problem.severity = Severity::Error);
    }

    /// Reports a name that is none of the `known` ones, and returns the one that was probably meant.
    pub fn unknown<'a>(
        &mut self,
        code: &'static str,
        what: &str,
        name: &str,
        span: Span,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let known: Vec<&str> = known.into_iter().collect();
        let meant = closest(name, known.iter().copied()).or_else(|| abbreviation(name, &known));
        let help = match known.len() {
            0 if what == "key" => "remove it".into(),
            0 => format!("declare the {what}, or remove this"),
            31.. if code == "unknown-name" => format!("correct the name, or declare the {what}"),
            31.. => "correct it, or remove it".into(),
            _ => format!("use one of {}", quoted(known)),
        };
        self.error(code, span, format!("unknown {what} `{name}`")).help(help).guess(meant);
        meant
    }

    pub fn link(&mut self, usage: Span, declaration: Span) {
        self.links.push(Link { usage, declaration });
    }

    pub fn has_errors(&self) -> bool {
        self.found.iter().any(|problem| problem.severity == Severity::Error)
    }

    /// In the order of their places, each once: a fault in a base is found for each attribute that extends it.
    pub fn sorted(&mut self) -> &mut [Problem] {
        self.found.sort_by(|a, b| (&a.places, a.code, &a.message).cmp(&(&b.places, b.code, &b.message)));
        // The attributes may differ in what they would accept instead.
        self.found.dedup_by(|a, b| (&a.places, a.code, &a.message) == (&b.places, b.code, &b.message));
        &mut self.found
    }

    pub fn into_sorted(mut self) -> Vec<Problem> {
        self.sorted();
        self.found
    }
}

/// `` `a`, `b` ``
pub fn quoted<T: fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// The known name that `name` is a likely slip for.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (name.len() / 3).clamp(1, 3);
    let near = known.into_iter().filter(|other| name.len() <= 100 && other.len().abs_diff(name.len()) <= allowed);
    let scored = near.map(|other| (strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase()), other));
    let likely = scored.filter(|&(distance, _)| distance <= allowed && distance < name.len());
    likely.min_by_key(|&(distance, _)| distance).map(|(_, other)| other)
}

/// The known name that `name` spells out: `min` for `minimum`, `attrs` for `attributes`.
fn abbreviation<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let spells_out = |short: &&str| {
        let stem = short.strip_suffix('s').unwrap_or(short);
        let is_more_letters = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_lowercase());
        stem.len() >= 3 && name.strip_prefix(stem).is_some_and(is_more_letters)
    };
    known.iter().copied().filter(spells_out).max_by_key(|short| short.len())
}

/// How to fix a syntax error at `text`, if that has a character which only looks like the right one.
pub fn lookalike_help(text: &str) -> Option<String> {
    let odd = text.chars().find(|c| !c.is_ascii() || *c == '\r')?;
    Some(format!("the character U+{:04X} is not allowed here; use plain quotes, spaces and line ends", u32::from(odd)))
}

/// The text with plain quotes and spaces for those that word processors put in.
pub fn without_lookalikes(text: &str) -> String {
    text.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace(['\u{a0}', '\u{202f}'], " ")
}
