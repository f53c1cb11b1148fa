//! The second half of step 1: puts each attribute into a form that Clang carries through to the IR.
//!
//! The inserted code refers to the templates of `attrcc/prelude.hpp`.

mod carrier;
mod class;
mod editor;
mod entry;

pub use editor::{Detail, Piece, Rewritten};

use crate::{diagnostic::Reporter, scan::Scan, source::Source};
use editor::Editor;
use generated::Role;
use std::collections::HashSet;

pub fn rewrite(source: &Source, scan: &Scan, reporter: &Reporter) -> Rewritten {
    let mut editor = Editor::new(source);
    scan.written.iter().for_each(|tokens| editor.erase(tokens.clone()));
    let mut entries = entry::Entries::new(source);
    let mut classes = HashSet::new();
    for (site, declaration) in scan.declarations.iter().enumerate() {
        carrier::attach(&mut editor, &source.tokens, site, declaration);
        for attribute in &declaration.attributes {
            match attribute.kind.role() {
                Some(Role::Entry) => entries.rewrite(&mut editor, declaration, attribute, reporter),
                Some(role @ (Role::InitialisedClass | Role::CallableClass)) => {
                    let Some(end) = class::closing_brace(&source.tokens, declaration.target) else { continue };
                    match role {
                        _ if !classes.insert((end, role)) => {}
                        Role::CallableClass => editor.before(end, class::callable(attribute)),
                        _ => editor.before(
                            end,
                            class::special(
                                &source.tokens,
                                end,
                                attribute,
                                carrier::record(&source.tokens, site, declaration),
                            ),
                        ),
                    }
                }
                Some(Role::OwnParameter) | None => {}
            }
        }
    }
    editor.finish()
}
