//! Problems are plain values that hold positions. Source text is joined to them only for display.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde_json::{Value, json};

use crate::source::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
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
}

/// The problems that the stages have found so far.
#[derive(Clone, Debug, Default)]
pub struct Problems(Vec<Problem>);

impl Problems {
    pub fn add(&mut self, severity: Severity, code: &'static str, span: Option<Span>, message: String) -> &mut Problem {
        let places = span.map(|span| (span, String::new())).into_iter().collect();
        self.0.push_mut(Problem { severity, code, message, places, help: String::new() })
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(Severity::Error, code, Some(span), message.into())
    }

    pub fn warning(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(Severity::Warning, code, Some(span), message.into())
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
        let meant = closest(name, known.iter().copied());
        self.error(code, span, format!("unknown {what} `{name}`")).help(match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => format!("declare the {what}, or remove this"),
            None if known.len() > 30 => format!("correct the name, or declare the {what}"),
            None => format!("use one of {}", quoted(known)),
        });
        meant
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|problem| problem.severity == Severity::Error)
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
    scored.filter(|&(distance, _)| distance <= allowed).min_by_key(|&(distance, _)| distance).map(|(_, other)| other)
}

/// The errors and warnings of one run. Displaying it gives each with the spec lines involved.
#[derive(Clone)]
pub struct Report {
    sources: Sources,
    problems: Vec<Problem>,
}

impl Report {
    pub(crate) fn new(sources: Sources, Problems(mut problems): Problems) -> Report {
        problems.sort_by(|a, b| (&a.places, a.code, &a.message).cmp(&(&b.places, b.code, &b.message)));
        // A fault in a base is found once for each attribute that extends it.
        problems.dedup();
        Report { sources, problems }
    }

    /// A report of one error that has no place in a spec.
    pub(crate) fn failure(code: &'static str, message: String, help: impl Into<String>) -> Report {
        let mut problems = Problems::default();
        problems.add(Severity::Error, code, None, message).help(help);
        Report::new(Sources::default(), problems)
    }

    /// The stable code of each problem, in the order of display.
    pub fn codes(&self) -> Vec<&'static str> {
        self.problems.iter().map(|problem| problem.code).collect()
    }

    /// The problems as JSON: `{"problems": [{"severity", "code", "message", "help", "places"}]}`.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", json!({ "problems": self.values() }))
    }

    fn values(&self) -> Vec<Value> {
        let place = |(span, label): &(Span, String)| {
            let (file, line, column) = self.position(*span);
            json!({ "file": file, "line": line, "column": column, "label": label })
        };
        let value = |problem: &Problem| {
            json!({
                "severity": problem.severity.name(),
                "code": problem.code,
                "message": problem.message,
                "help": problem.help,
                "places": problem.places.iter().map(place).collect::<Vec<_>>(),
            })
        };
        self.problems.iter().map(value).collect()
    }

    /// The problems as workflow commands, which GitHub Actions shows on a pull request's lines.
    pub fn to_github(&self) -> String {
        let annotate = |problem: &Problem| {
            let mut message = problem.message.clone();
            for (span, label) in problem.places.iter().skip(1) {
                let (file, line, column) = self.position(*span);
                message += &format!("\n{file}:{line}:{column}: {label}");
            }
            message += &format!("\nhelp: {}", problem.help);
            let place = problem.places.first().map(|place| self.position(place.0));
            github_annotation(problem.severity.name(), problem.code, place, &message)
        };
        self.problems.iter().map(annotate).collect()
    }

    /// Each problem on one line, as compilers print them.
    pub(crate) fn lines(&self) -> impl Iterator<Item = String> {
        self.problems.iter().map(|problem| {
            let place = problem.places.first().map(|place| self.position(place.0));
            let place = place.map(|(file, line, column)| format!("{file}:{line}:{column}: ")).unwrap_or_default();
            format!("{place}{} [{}]", problem.message, problem.code).replace('\n', " ")
        })
    }

    fn position(&self, span: Span) -> (String, usize, usize) {
        let file = &self.sources.files[span.file];
        (file.path.display().to_string(), file.line(span.start), file.column(span.start))
    }

    fn render(&self, problem: &Problem) -> String {
        let level = if problem.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let snippets = problem.places.iter().map(|(span, label)| {
            let file = &self.sources.files[span.file];
            let line = file.line_around(span.start);
            let inside = |offset: usize| file.text.floor_char_boundary(offset.min(line.end)) - line.start;
            let mark = AnnotationKind::Primary.span(inside(span.start)..inside(span.end));
            Snippet::source(&file.text[line.clone()])
                .line_start(file.line(span.start))
                .path(file.path.to_string_lossy())
                .annotation(mark.label((!label.is_empty()).then_some(label.as_str())))
        });
        let help = (!problem.help.is_empty()).then(|| Level::HELP.message(&problem.help));
        let group = level.primary_title(&problem.message).id(problem.code).elements(snippets).elements(help);
        Renderer::plain().render(&[group])
    }
}

/// One GitHub Actions workflow command, escaped so that no text can start another.
pub fn github_annotation(level: &str, title: &str, place: Option<(String, usize, usize)>, message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let place = place.map(|(file, line, column)| {
        format!("file={},line={line},col={column},", data(&file).replace(':', "%3A").replace(',', "%2C"))
    });
    format!("::{level} {}title={title}::{}\n", place.unwrap_or_default(), data(message))
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.problems.iter().try_for_each(|problem| writeln!(out, "{}\n", self.render(problem)))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` give readable errors.
impl fmt::Debug for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Report {}
