//! Changed copies of files, which Clang reads in their place. They settle what must be settled before preprocessing.

mod features;
mod shield;
mod switches;

pub use features::is_condition;

use super::scratch::Scratch;
use crate::source::Source;
use std::{collections::HashSet, sync::Arc};

/// The files that have been replaced so far.
#[derive(Clone, Default)]
pub struct Overlay {
    files: HashSet<Arc<str>>,
    /// What tells Clang about them.
    pub flags: Vec<String>,
}

impl Overlay {
    /// Replaces the files that need it. Returns whether there were any, which outdates `source`: it may now include
    /// further files that need it.
    pub fn extend(&mut self, source: &Source, scratch: &Scratch) -> Result<bool, String> {
        let before = self.files.len();
        for (file, text) in features::answer_tests(source).into_iter().chain(shield::hide_macros(source)) {
            if self.files.insert(file.clone()) {
                let copy = scratch.write(&format!("overlay{}", self.files.len()), &text)?;
                let pair = format!("{file};{}", copy.display());
                self.flags.extend(["-Xclang", "-remap-file", "-Xclang", &pair].map(str::to_owned));
            }
        }
        Ok(self.files.len() > before)
    }
}
