//! Joins problems to their source text, and shows them as text, JSON or GitHub annotations.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde_json::{Value, json};

use crate::problem::{Problem, Problems, Severity};
use crate::source::{Position, Sources, Span};

/// The errors and warnings of one run. Displaying it gives each with the spec lines involved.
#[derive(Clone)]
pub struct Report {
    sources: Sources,
    problems: Vec<Problem>,
}

impl Report {
    pub(crate) fn new(sources: Sources, problems: Problems) -> Report {
        Report { sources, problems: problems.into_sorted() }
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

    /// The problems as JSON: `{"problems": [{"severity", "code", "message", "help", "places", "fix"}]}`.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", json!({ "problems": self.values() }))
    }

    fn values(&self) -> Vec<Value> {
        let place = |(span, label): &(Span, String)| {
            let Position { file, line, column } = self.sources.position(*span);
            json!({ "file": file, "line": line, "column": column, "label": label })
        };
        let fix = |(span, text): &(Span, String)| {
            let Position { file, line, column } = self.sources.position(*span);
            let end = self.sources.position(Span { start: span.end, ..*span });
            json!({
                "file": file, "line": line, "column": column,
                "end_line": end.line, "end_column": end.column, "text": text,
            })
        };
        let value = |problem: &Problem| {
            json!({
                "severity": problem.severity.name(),
                "code": problem.code,
                "message": problem.message,
                "help": problem.help,
                "places": problem.places.iter().map(place).collect::<Vec<_>>(),
                "fix": problem.fix.as_ref().map(fix),
            })
        };
        self.problems.iter().map(value).collect()
    }

    /// The problems as workflow commands, which GitHub Actions shows on a pull request's lines.
    pub fn to_github(&self) -> String {
        let annotate = |problem: &Problem| {
            let mut message = problem.message.clone();
            for (span, label) in problem.places.iter().skip(1) {
                message += &format!("\n{}: {label}", self.sources.position(*span));
            }
            message += &format!("\nhelp: {}", problem.help);
            let place = problem.places.first().map(|place| self.sources.position(place.0));
            github_annotation(problem.severity.name(), problem.code, place, &message)
        };
        self.problems.iter().map(annotate).collect()
    }

    /// Each problem on one line, as compilers print them.
    pub(crate) fn lines(&self) -> impl Iterator<Item = String> {
        self.problems.iter().map(|problem| {
            let place = problem.places.first().map(|place| format!("{}: ", self.sources.position(place.0)));
            format!("{}{} [{}]", place.unwrap_or_default(), problem.message, problem.code).replace('\n', " ")
        })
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
pub fn github_annotation(level: &str, title: &str, place: Option<Position>, message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let place = place.map(|Position { file, line, column }| {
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
