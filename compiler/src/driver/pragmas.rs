//! Macros in pragmas, such as `#pragma unroll N`.
//!
//! `clang -E` prints a pragma as it was written, and the definitions that it prints leave out what `#pragma pop_macro`
//! does. With `-fms-extensions` it expands the macros in every pragma, so a file that needs it is preprocessed once
//! more in that way, for those lines alone.

use super::original::Original;
use crate::{
    diagnostic::{Diagnostic, Reporter, Result},
    source::{Directive, DirectiveKind, OWN_SWITCH, Place, Source},
};
use generated::Problem;
use std::collections::{HashMap, HashSet};

/// The pragmas in which Clang expands no macros, or whose macros `-E` has expanded already.
const LITERAL: [&str; 8] = ["STDC", "visibility", "diagnostic", OWN_SWITCH, "unused", "omp", "message", "mark"];

pub fn expand_macros(source: &mut Source, original: &Original, policy: &crate::diagnostic::Policy) -> Result<()> {
    let macros: HashSet<&[u8]> = source.directives.iter().filter_map(Directive::macro_name).collect();
    let mentions_macro = |pragma: &Directive| {
        let words = pragma.tokens();
        let name = name_token(pragma);
        !LITERAL.contains(&words.get(name)) && words.indices().skip(name + 1).any(|at| macros.contains(words.bytes(at)))
    };
    let wanted: Vec<_> =
        keyed(source).into_iter().filter(|&(_, index)| mentions_macro(&source.directives[index])).collect();
    if source.is_input || wanted.is_empty() {
        return Ok(());
    }
    let run = original.preprocess(&["-fms-extensions"])?;
    let expanded = Source::printed(&run.stdout);
    let answers: HashMap<_, _> = keyed(&expanded).into_iter().collect();
    let reporter = Reporter::new(policy, Some(&source.lines));
    for (key, index) in wanted {
        match answers.get(&key) {
            Some(&answer) => source.directives[index].text = expanded.directives[answer].text.to_vec().into(),
            None => reporter.report(Diagnostic::new(
                Problem::PragmaMacro,
                key.0,
                "attrcc cannot expand the macros in this pragma; write their values out",
            )),
        }
    }
    reporter.checkpoint()
}

/// The token that says which pragma this is: `unroll` in `#pragma unroll` and in `#pragma GCC unroll`.
fn name_token(pragma: &Directive) -> usize {
    if matches!(pragma.tokens().get(1), "GCC" | "clang") { 2 } else { 1 }
}

/// The index of each pragma among the directives, under a key that finds the same pragma in another run of the
/// preprocessor: its place, its name, and how many earlier ones have the same of both.
fn keyed(source: &Source) -> Vec<((Place, String, usize), usize)> {
    let mut counts: HashMap<(Place, String), usize> = HashMap::new();
    let pragmas = source.directives.iter().enumerate().filter(|(_, each)| each.kind == DirectiveKind::Pragma);
    let key = |(index, pragma): (usize, &Directive)| {
        let place = Place { file: source.lines.stretches[pragma.stretch].file.clone(), line: pragma.line, column: 0 };
        let name = pragma.tokens().get(name_token(pragma)).to_owned();
        let count = counts.entry((place.clone(), name.clone())).or_default();
        *count += 1;
        ((place, name, *count), index)
    };
    pragmas.map(key).collect()
}
