//! Feature tests in the user's files, which the preprocessor answers before anything is scanned.

use crate::{
    diagnostic::{Diagnostic, Reporter},
    scan::is_spelling,
    source::{Place, Source},
};
use generated::Problem;
use std::sync::Arc;

/// An attribute that Clang knows in both syntaxes, padded to the length of what it replaces.
const KNOWN: &str = "annotate";

/// Warns of tests that a single-pass compiler cannot satisfy. Returns each file that asks whether one of our
/// attributes exists, changed to ask about one that Clang has.
pub fn inspect(source: &Source, reporter: &Reporter) -> Vec<(Arc<str>, Vec<u8>)> {
    let inspect_file = |file: &Arc<str>| {
        let text = std::fs::read(&**file).ok()?;
        let mut changed = Vec::with_capacity(text.len());
        let mut in_condition = false;
        for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
            let directive = line.trim_ascii_start().strip_prefix(b"#").map(<[u8]>::trim_ascii_start);
            in_condition |= directive.is_some_and(|rest| rest.starts_with(b"if") || rest.starts_with(b"elif"));
            let code =
                line.iter().position(|&byte| byte == b'#').filter(|_| directive.is_some()).map_or(0, |hash| hash + 1);
            changed.extend_from_slice(&line[..code]);
            if in_condition || line.windows(10).any(|word| word == b"_attribute") {
                let place =
                    |offset| Place { file: file.clone(), line: index as u32 + 1, column: (code + offset + 1) as u32 };
                changed.extend(answer(&line[code..], in_condition, |offset| warn(place(offset), reporter)));
            } else {
                changed.extend_from_slice(&line[code..]);
            }
            in_condition &= line.trim_ascii_end().ends_with(b"\\");
        }
        (changed != text).then(|| (file.clone(), changed))
    };
    source.lines.user_files().filter_map(inspect_file).collect()
}

fn warn(place: Place, reporter: &Reporter) {
    let message = "'__SYCL_DEVICE_ONLY__' is never defined, so kernels use the code that is meant for the host";
    let note = "attrcc compiles host and device code in one pass, and defines '__SYCL_SINGLE_SOURCE__'";
    reporter.report(Diagnostic::new(Problem::DeviceOnlyMacro, place, message).note(None, note));
}

/// Rewrites the tests in one line. In a condition, any macro that is given one of our spellings is taken for a test.
fn answer(line: &[u8], in_condition: bool, tests_device_only: impl Fn(usize)) -> Vec<u8> {
    let tokens = Source::new(line).tokens;
    let mut answered = Vec::new();
    let mut copied = 0;
    for at in tokens.indices() {
        let word = tokens.get(at);
        if word == "__SYCL_DEVICE_ONLY__" && in_condition {
            tests_device_only(tokens.span(at).start);
        }
        let is_test = matches!(word, "__has_cpp_attribute" | "__has_attribute")
            || in_condition && tokens.is_word(at) && word != "defined";
        let inside = tokens.inside(at + 1);
        let replacement = match inside.clone().map(|at| tokens.get(at)).collect::<Vec<_>>()[..] {
            _ if !is_test || tokens.get(at + 1) != "(" => continue,
            [namespace, "::", name] if is_spelling(false, Some(namespace), name) => format!("clang::{KNOWN}"),
            [name] if word != "__has_cpp_attribute" && is_spelling(true, None, name) => KNOWN.to_owned(),
            _ => continue,
        };
        let span = tokens.span(inside.start).start..tokens.span(inside.end - 1).end;
        answered.extend_from_slice(&line[copied..span.start]);
        answered.extend(format!("{replacement:0$}", span.len()).bytes());
        copied = span.end;
    }
    answered.extend_from_slice(&line[copied..]);
    answered
}
