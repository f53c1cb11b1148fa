//! Shows problems and breaking changes as diagnostics, and their fixes as code actions.

use lsp_types::{Code, CodeAction, CodeActionKind, CodeActionParams, Diagnostic};
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity};

use super::analysis::Analysis;
use super::breaking::Warning;
use crate::emit::escape::one_line;
use crate::problem::{Problem, Severity};
use crate::source::Span;

/// The diagnostics of each of a spec's files.
pub fn by_file(analysis: &Analysis, breaking: &[Warning]) -> Vec<Vec<Diagnostic>> {
    let mut files = vec![Vec::new(); analysis.documents.len()];
    // Without even a root, there is no file to show anything in.
    for problem in analysis.problems.iter().filter(|_| !analysis.documents.is_empty()) {
        files[place(analysis, problem).file].push(of_problem(analysis, problem));
    }
    for Warning { span, rule, message } in breaking {
        files[span.file].push(diagnostic(analysis, *span, Severity::Warning, rule, message.clone()));
    }
    files
}

/// A problem that has no place in the spec's own files stands at the start of the root.
fn place(analysis: &Analysis, problem: &Problem) -> Span {
    problem.places.iter().map(|place| place.0).find(|span| analysis.is_own(*span)).unwrap_or(Span::new(0, 0..0))
}

fn of_problem(analysis: &Analysis, problem: &Problem) -> Diagnostic {
    let related = problem.places.iter().skip(1).filter_map(|(span, label)| {
        Some(DiagnosticRelatedInformation { location: analysis.location(*span)?, message: label.clone() })
    });
    let message = format!("{}\nhelp: {}", problem.message, problem.help);
    Diagnostic {
        related_information: Some(related.collect()).filter(|related: &Vec<_>| !related.is_empty()),
        ..diagnostic(analysis, place(analysis, problem), problem.severity, problem.code, message)
    }
}

fn diagnostic(analysis: &Analysis, span: Span, severity: Severity, code: &str, message: String) -> Diagnostic {
    Diagnostic {
        range: analysis.range(span),
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Mistake | Severity::Warning => DiagnosticSeverity::Warning,
        }),
        code: Some(Code::String(code.into())),
        source: Some("attrgen".into()),
        message: message.into(),
        ..Diagnostic::default()
    }
}

/// The fixes of the problems on the lines that the editor asks about.
pub fn quick_fixes(analysis: &Analysis, file: usize, asked: &CodeActionParams) -> Vec<CodeAction> {
    let is_asked = |problem: &&Problem| {
        let span = place(analysis, problem);
        let range = analysis.range(span);
        span.file == file && range.start.line <= asked.range.end.line && asked.range.start.line <= range.end.line
    };
    let action = |problem: &Problem| {
        let (span, text) = problem.fix.as_ref().filter(|fix| analysis.is_own(fix.0))?;
        let brief = |text: &str| {
            let line = one_line(text.trim_matches([',', ' ', '\n']));
            line.char_indices().nth(60).map_or(line.clone(), |(end, _)| format!("{}...", &line[..end]))
        };
        let title = match (analysis.sources.text(*span), text.as_str()) {
            ("", new) => format!("Insert `{}`", brief(new)),
            (old, "") => format!("Remove `{}`", brief(old)),
            (old, new) => format!("Change `{}` to `{}`", brief(old), brief(new)),
        };
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![of_problem(analysis, problem)]),
            is_preferred: Some(true),
            edit: Some(analysis.edit([(*span, text.as_str())])),
            ..CodeAction::default()
        })
    };
    let kinds = asked.context.only.as_ref();
    let is_wanted = kinds.is_none_or(|kinds| kinds.contains(&CodeActionKind::QuickFix));
    analysis.problems.iter().filter(|_| is_wanted).filter(is_asked).filter_map(action).collect()
}
