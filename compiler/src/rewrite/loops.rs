//! Has Clang mark each loop that has attributes, so that it can be found in the IR.
//!
//! Clang keeps no annotation of a statement, but it does put a loop pragma's number on that loop's back edges, in each
//! instantiation. So `[[a(N)]] for (...)` at site 7 gets this before it, besides its carrier:
//!
//! ```text
//! #pragma clang loop pipeline_initiation_interval(::__attrcc::loop<7, ::__attrcc::ints<(N)>>::key)
//! ```
//!
//! That pragma asks for software pipelining, which LLVM does for none of our processors, the host included. It adds no
//! code, so the loop stays fit for a constant expression, a jump into it and an OpenMP directive.

use super::{
    carrier::class_of,
    editor::{Editor, Piece},
};
use crate::{
    scan::{Declaration, Target, before_specifiers},
    source::Tokens,
};

pub fn mark(editor: &mut Editor, tokens: &Tokens, site: usize, declaration: &Declaration) {
    let Target::Loop { keyword } = declaration.target else { return };
    let args = declaration.attributes.iter().flat_map(|attribute| &attribute.args);
    let classes: String = args.filter_map(|arg| class_of(tokens, arg)).map(|(class, _)| format!(", {class}")).collect();
    let pragma = format!("\n#pragma clang loop pipeline_initiation_interval(::__attrcc::loop<{site}{classes}>::key)");
    // A pragma must come before all of a statement's attributes.
    let start = before_specifiers(tokens, keyword - 1).wrapping_add(1);
    editor.before(start, [Piece::new(declaration.attributes[0].token, pragma)]);
}
