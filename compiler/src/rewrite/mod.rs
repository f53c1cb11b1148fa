//! The second half of step 1: puts each attribute into a form that Clang carries through to the IR.
//!
//! The inserted code refers to the templates of `attrcc/prelude.hpp`.

mod carrier;
mod class;
mod editor;
mod entry;
mod loops;
mod opaque;
mod printer;
pub mod ptx;
pub mod version;

pub use editor::{Detail, Piece, Rewritten};
pub use entry::{LAUNCH, OLDER_LAUNCH, mentions_older_launch};
pub use opaque::Capture;

use crate::{
    diagnostic::Reporter,
    scan::{Scan, Target, identity::class_definition},
    source::{Author, Source},
};
use editor::Editor;
use generated::Role;
use std::collections::HashSet;

/// Edits that only some parses of a file need. The first parse uses the defaults.
#[derive(Default)]
pub struct Extras<'a> {
    /// Whether entry points try only the newer name of the launch function.
    pub newer_launch_only: bool,
    /// The captures whose values Clang must not work out in advance.
    pub opaque: &'a [Capture],
    /// Whether this text is for the host alone, because the file tests a device macro. A special class may then declare
    /// its `__init` under that macro, so this text must not require one.
    pub is_hosts_only: bool,
    /// Whether `asm` statements may hold PTX, whose constraints must be hidden from Clang (see [`ptx`]).
    pub reads_ptx: bool,
    /// Whether loops go without the pragma by which they are found in the IR.
    pub leaves_loops_unmarked: bool,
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
    // Finds the `}` of a marked class's definition, once for each role. Several declarations of the class may have the
    // attribute, and the members must not be added twice.
    let mut classes = HashSet::new();
    let mut end_of_class = |target, role| {
        let Target::Class { key } = target else { return None };
        class_definition(tokens, key).map(|open| tokens.partner(open)).filter(|&end| classes.insert((end, role)))
    };
    for (site, declaration) in scan.declarations.iter().enumerate() {
        if !extras.leaves_loops_unmarked {
            loops::mark(&mut editor, tokens, site, declaration);
        }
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
                Some(Role::External) => carrier::mark_external(&mut editor, declaration, attribute),
                Some(Role::CallableClass | Role::OwnParameter | Role::OwnFunction | Role::UsedAspects) | None => {}
            }
        }
    }
    editor.finish()
}
