//! Makes tests such as `__has_cpp_attribute(sycl::NAME)` true for the specs' attributes.
//!
//! Clang's preprocessor answers them before anything is scanned, and does not know those attributes. So it is given a
//! copy of the file that asks about an attribute which it does know.

use crate::{
    scan::is_spelling,
    source::{Author, Source, Tokens, Written},
};
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

/// An attribute that Clang knows in both syntaxes.
const KNOWN: &str = "annotate";

/// Returns each file that asks whether one of our attributes exists, changed to ask about one that Clang has. A
/// file can have only one copy, so its pragmas about our warnings are changed here too.
pub fn answer_tests(source: &Source) -> Vec<(Arc<str>, Vec<u8>)> {
    let names = Names::of(source);
    let answer_file = |file: &Arc<str>| {
        let mut text = Written::load(file)?;
        let written = Written::new(&text);
        let in_directives = written.directives().flat_map(|(words, _)| names.answers(&words, is_condition(&words)));
        let mut answers: Vec<_> = in_directives.chain(names.answers(&written.tokens, false)).collect();
        answers.sort_by_key(|(span, _)| span.start);
        for (span, answer) in answers.iter().rev() {
            // Keep the test's line breaks, so that later lines keep their numbers.
            let breaks = text[span.clone()].iter().filter(|&&byte| byte == b'\n').count();
            text.splice(span.clone(), format!("{answer}{}", "\\\n".repeat(breaks)).into_bytes());
        }
        (super::switches::disguise(&mut text) || !answers.is_empty()).then(|| (file.clone(), text))
    };
    source.lines.files_of(Author::Program).into_iter().filter_map(answer_file).collect()
}

/// Whether a directive is `#if` or one of its kin.
pub fn is_condition(directive: &Tokens) -> bool {
    directive.get(0).starts_with("if") || directive.get(0).starts_with("elif")
}

/// The program's macros that take part in tests.
struct Names {
    /// Clang's two tests, and macros such as `#define HAS(x) __has_cpp_attribute(x)`.
    tests: HashSet<String>,
    /// Macros such as `#define SIZE sycl::attribute`, with what to ask about in their place.
    spellings: HashMap<String, String>,
}

impl Names {
    fn of(source: &Source) -> Self {
        let tests = ["__has_cpp_attribute", "__has_attribute"].map(str::to_owned).into();
        let mut names = Self { tests, spellings: HashMap::new() };
        let definitions: Vec<Tokens> = source.macros_of(Author::Program).map(|each| each.tokens()).collect();
        let mut known = 0;
        while std::mem::replace(&mut known, names.tests.len()) < names.tests.len() {
            for words in &definitions {
                let body = || words.indices().skip(2).map(|at| words.get(at));
                // A macro that both tests for an attribute and writes it does not count, since it must be given the
                // real name.
                if body().any(|word| names.tests.contains(word))
                    && !body().any(|word| matches!(word, "[" | "__attribute__"))
                {
                    names.tests.insert(words.get(1).to_owned());
                }
                names
                    .spellings
                    .extend(stand_in(words, 2..words.indices().end).map(|each| (words.get(1).to_owned(), each)));
            }
        }
        names
    }

    /// The bytes to replace, and with what. In a condition, any macro that is given one of our spellings is a test.
    fn answers(&self, tokens: &Tokens, in_condition: bool) -> Vec<(Range<usize>, String)> {
        let answer = |at: usize| {
            let (word, inside) = (tokens.get(at), tokens.inside(at + 1));
            (self.tests.contains(word) || in_condition && tokens.is_word(at) && word != "defined").then_some(())?;
            let named = || self.spellings.get(tokens.get(inside.start)).filter(|_| inside.len() == 1).cloned();
            let answer = stand_in(tokens, inside.clone()).or_else(named)?;
            // A name without a namespace is ours only in the GNU syntax.
            (word != "__has_cpp_attribute" || answer != KNOWN)
                .then(|| (tokens.span(inside.start).start..tokens.span(inside.end - 1).end, answer))
        };
        tokens.indices().filter(|&at| tokens.get(at + 1) == "(").filter_map(answer).collect()
    }
}

/// If these tokens are one of our spellings, Clang's attribute in the same syntax.
fn stand_in(tokens: &Tokens, range: Range<usize>) -> Option<String> {
    match range.take(4).map(|at| tokens.get(at)).collect::<Vec<_>>()[..] {
        [namespace, "::", name] if is_spelling(false, Some(namespace), name) => Some(format!("clang::{KNOWN}")),
        [name] if is_spelling(true, None, name) => Some(KNOWN.to_owned()),
        _ => None,
    }
}
