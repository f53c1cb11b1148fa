//! Removes DPC++'s inline namespace, so that a program's own declarations of SYCL's classes name ours.
//!
//! Libraries declare these to keep the SYCL header out of their own. Our classes cannot move into that namespace,
//! since the symbols of released object files have them in `sycl` itself.
//!
//! ```text
//! namespace sycl { inline namespace _V1 { class queue; } }   becomes   namespace sycl { extern "C++" { class queue; } }
//! sycl::_V1::queue                                           becomes   sycl::queue
//! ```

use super::editor::{Editor, Piece};
use crate::source::Tokens;
use std::ops::Range;

/// The tokens that name the namespace, each from a `::` or from the start of its definition.
fn mentions<'a>(tokens: &'a Tokens) -> impl Iterator<Item = Range<usize>> + 'a {
    let follows = |at: usize, word| at > 0 && tokens.get(at - 1) == word;
    let back_over = move |at: usize, word| at - usize::from(follows(at, word));
    tokens.indices().filter(|&at| tokens.bytes(at) == b"_V1").filter_map(move |name| {
        let (start, outer) = if follows(name, "namespace") && tokens.get(name + 1) == "{" {
            (back_over(name - 1, "inline"), tokens.enclosing(name)?)
        } else {
            let colons = back_over(name, "inline").checked_sub(1).filter(|&at| tokens.get(at) == "::")?;
            (colons, colons)
        };
        follows(outer, "sycl").then_some(start..name + 1)
    })
}

pub fn is_mentioned(tokens: &Tokens) -> bool {
    mentions(tokens).next().is_some()
}

pub(super) fn remove(editor: &mut Editor, tokens: &Tokens) {
    for mention in mentions(tokens) {
        if tokens.get(mention.start) != "::" {
            editor.before(mention.start, [Piece::new(mention.start, "extern \"C++\"")]);
        }
        editor.erase(mention);
    }
}
