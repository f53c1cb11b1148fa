//! Where in the user's program an instruction is, as opposed to in a system header that was inlined there.

use crate::{
    ir::{Module, SourcePlace, Value},
    source::{Lines, Place},
};
use std::collections::{BTreeSet, HashMap};

/// The module's list of files. Each has the name in debug information, and that for messages unless it is a system header.
const FILES: &str = "attrcc.files";

/// Notes what only the preprocessed text knows of the files. The note lasts until the link step.
pub fn note_files(module: &Module, lines: &Lines) {
    let files: BTreeSet<String> = module.functions().into_iter().filter_map(|each| Some(each.place()?.file)).collect();
    for file in files {
        let place = Place { file: file.as_str().into(), line: 1, column: 1 };
        let shown = (!lines.is_system(&place)).then(|| module.text_node(&lines.canonical(&place).file));
        module.add_note(FILES, module.node(&Vec::from_iter([module.text_node(&file)].into_iter().chain(shown))));
    }
}

pub struct Files(HashMap<String, Option<String>>);

impl Files {
    pub fn of(module: &Module) -> Files {
        let read = |note: crate::ir::Node| {
            let mut names = note.operands().into_iter().flatten().map(|name| name.text());
            Some((names.next()?, names.next()))
        };
        Files(module.notes(FILES).into_iter().filter_map(read).collect())
    }

    /// A place as `file:line:column`, unless it is in a system header.
    fn spell(&self, place: &SourcePlace) -> Option<String> {
        let file = self.0.get(&place.file).map_or(Some(&place.file), Option::as_ref)?;
        Some(format!("{file}:{}:{}", place.line, place.column))
    }

    /// Whether a function was written outside the system headers.
    pub fn is_programs(&self, function: Value) -> bool {
        function.place().is_some_and(|place| self.spell(&place).is_some())
    }

    /// The program's places that an instruction comes from, innermost first.
    pub fn programs_places(&self, instruction: Value) -> Vec<String> {
        instruction.inlined_places().iter().filter_map(|place| self.spell(place)).collect()
    }
}
