//! Which files start with the text that is precompiled, and which can be made to.
//!
//! The prefix is `<sycl/sycl.hpp>` with nothing before it, so that all files with the same flags share it. C++ lets any
//! standard header include any other, so a file that has only system headers before that one may be preprocessed again
//! with it first. The user's own declarations are never moved: they could come to mean something else.

use crate::{
    driver::installation::{LIBRARY_HEADER, PRELUDE},
    source::{Lines, Stretch},
};
use std::{collections::HashSet, path::Path};

/// Where a file has the SYCL library.
#[derive(PartialEq, Eq)]
pub enum Position {
    /// It ends at this offset, which is the start of a line marker.
    First(usize),
    AfterSystemHeaders,
    /// After the user's code, or nowhere.
    Elsewhere,
}

impl Position {
    pub fn of(lines: &Lines) -> Self {
        let stretches: Vec<Stretch> = lines.stretches().collect();
        let is_library = |stretch: &Stretch| Path::new(stretch.file).ends_with(LIBRARY_HEADER) && stretch.is_system;
        let (Some(first), Some(last)) = (stretches.iter().position(is_library), stretches.iter().rposition(is_library))
        else {
            return Self::Elsewhere;
        };
        let has_code = |stretch: &&Stretch| !stretch.file.ends_with(PRELUDE) && stretch.code().next().is_some();
        match stretches[..first].iter().filter(has_code).collect::<Vec<_>>()[..] {
            [] => Self::First(stretches[last].end),
            ref earlier if earlier.iter().all(|stretch| stretch.is_system) => Self::AfterSystemHeaders,
            _ => Self::Elsewhere,
        }
    }
}

/// Whether moving the library changed only the order of the system headers. It changes more if a macro that came before
/// it affects them, as `NDEBUG` does. Some headers repeat a declaration in one order, so lines may be gained.
pub fn is_same_program(written: &Lines, reordered: &Lines) -> bool {
    let system: HashSet<&[u8]> = code(reordered, true).collect();
    code(written, true).all(|line| system.contains(line)) && code(written, false).eq(code(reordered, false))
}

fn code<'t>(lines: &Lines<'t>, is_system: bool) -> impl Iterator<Item = &'t [u8]> {
    lines.stretches().filter(move |stretch| stretch.is_system == is_system).flat_map(|stretch| stretch.code())
}
