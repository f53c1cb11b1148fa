//! The second half of step 1: puts each attribute into a form that Clang carries through to the IR.
//!
//! The inserted code refers to the templates of `attrcc/prelude.hpp`.

mod carrier;
mod class;
mod editor;
mod entry;
mod opaque;
mod printer;
pub mod ptx;
pub mod version;

pub use editor::{Detail, Piece, Rewritten};
pub use entry::mentions_older_launch;
pub use opaque::Capture;

use crate::{
    diagnostic::Reporter,
    scan::{Scan, Target, identity::class_definition},
    source::{Author, Source},
};
use editor::Editor;
use generated::Role;
use std::collections::HashSet;

/// What a parse needs besides the attributes. The first parse of a file needs nothing.
#[derive(Default)]
pub struct Extras<'a> {
    /// Whether entry points try only the newer name of the launch function.
    pub newer_launch_only: bool,
    /// The captures whose values Clang must not work out in advance.
    pub opaque: &'a [Capture],
    /// Whether devices have other texts. A special class may then leave its `__init` out of this one.
    pub is_hosts_only: bool,
    pub reads_ptx: bool,
}

pub fn rewrite(source: &Source, scan: &Scan, extras: &Extras, reporter: &Reporter) -> Rewritten {
    let (tokens, mut editor) = (&source.tokens, Editor::new(source));
    scan.written.iter().chain(&scan.hiding).for_each(|written| editor.erase(written.clone()));
    opaque::hide_values(&mut editor, source, extras.opaque, reporter);
    version::remove(&mut editor, tokens);
    if extras.reads_ptx {
        ptx::disguise(&mut editor, source);
    }
    let mut entries = entry::Entries::new(source, !extras.newer_launch_only && mentions_older_launch(tokens));
    // Several declarations of a class may be marked, and its definition gets each member once.
    let mut classes = HashSet::new();
    let mut end_of_class = |target, role| {
        let Target::Class { key } = target else { return None };
        class_definition(tokens, key).map(|open| tokens.partner(open)).filter(|&end| classes.insert((end, role)))
    };
    for (site, declaration) in scan.declarations.iter().enumerate() {
        carrier::attach(&mut editor, tokens, site, declaration);
        carrier::require_first(&mut editor, tokens, &scan.declarations[..site], declaration);
        for attribute in &declaration.attributes {
            match attribute.kind.role() {
                Some(Role::Entry) => entries.rewrite(&mut editor, declaration.target, attribute, reporter),
                Some(role @ Role::InitialisedClass) => {
                    if let Some(end) = end_of_class(declaration.target, role) {
                        let is_programs = source.lines.stretch(end).author == Author::Program;
                        let members = match is_programs && extras.is_hosts_only {
                            true => class::special_elsewhere(attribute),
                            false => class::special(tokens, end, attribute, carrier::record(tokens, site, declaration)),
                        };
                        editor.before(end, members);
                    }
                }
                Some(role @ Role::CallableClass) if !extras.is_hosts_only => {
                    if let Some(end) = end_of_class(declaration.target, role) {
                        editor.before(end, class::callable(attribute));
                    }
                }
                Some(role @ (Role::DeviceClass | Role::GroupClass)) => {
                    if let Some(end) = end_of_class(declaration.target, role) {
                        editor.before(end, [class::variable(attribute, role == Role::GroupClass)]);
                    }
                }
                Some(Role::CallableClass | Role::OwnParameter | Role::OwnFunction) | None => {}
            }
        }
    }
    editor.finish()
}
