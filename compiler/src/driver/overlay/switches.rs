//! Carries the pragmas about attrcc's own warnings through the preprocessor.
//!
//! Clang drops a `#pragma clang diagnostic` whose warning it does not know, but prints a pragma that it does not know
//! at all. So the word `diagnostic` is replaced.

use crate::{
    diagnostic,
    source::{OWN_SWITCH, Tokens, Written},
};

const WORD: &str = "diagnostic";

/// Changes those pragmas in a file's text, which keeps its length. Returns whether there were any.
pub fn disguise(text: &mut [u8]) -> bool {
    if !String::from_utf8_lossy(text).contains(WORD) {
        return false;
    }
    let written = Written::new(text);
    let mut starts: Vec<usize> = written.directives().flat_map(|(words, _)| find(&words)).collect();
    starts.extend(find(&written.tokens));
    starts.iter().for_each(|&start| text[start..][..WORD.len()].copy_from_slice(OWN_SWITCH.as_bytes()));
    !starts.is_empty()
}

/// Where the word starts in each such pragma: a directive, the argument of a macro, or the string of a `_Pragma`.
fn find(tokens: &Tokens) -> Vec<usize> {
    let is_ours = |text: &str| {
        let name = text.split_once("\"-W").and_then(|(_, rest)| rest.split(['"', '\\']).next());
        name.is_some_and(|name| diagnostic::names().any(|ours| ours == name))
    };
    let start = |at: usize| match tokens.get(at) {
        "clang" | "GCC" if tokens.get(at + 1) == WORD && is_ours(&tokens.written(at + 3)) => {
            Some(tokens.span(at + 1).start)
        }
        "_Pragma" if is_ours(&tokens.written(at + 2)) => {
            let offset = tokens.bytes(at + 2).windows(WORD.len()).position(|bytes| bytes == WORD.as_bytes())?;
            Some(tokens.span(at + 2).start + offset)
        }
        _ => None,
    };
    tokens.indices().filter_map(start).collect()
}
