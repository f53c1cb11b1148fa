//! What the checker prints, and the exit status that follows from it.

use super::Place;
use crate::{process, sync::Lock};
use std::{
    collections::BTreeSet,
    ffi::{c_int, c_void},
    fmt::Write as _,
    io::Write as _,
    ptr,
    sync::Arc,
};

/// The status of a program that had a report, and would otherwise have ended with 0.
const FAILURE: c_int = 1;

/// What is reported once for each line, or pair of lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fault {
    Address,
    Race,
    Divergence,
    Unwritten,
}

struct Reported {
    /// The [`process::generation`] that these belong to. A child process does not fail for its parent's faults.
    generation: u32,
    keys: BTreeSet<(Fault, Vec<String>)>,
}

static REPORTED: Lock<Reported> = Lock::new(Reported { generation: 0, keys: BTreeSet::new() });

pub fn lock_for_fork() -> impl Sized {
    REPORTED.lock()
}

fn with_keys<T>(act: impl FnOnce(&mut BTreeSet<(Fault, Vec<String>)>) -> T) -> T {
    let mut reported = REPORTED.lock();
    if reported.generation != process::generation() {
        *reported = Reported { generation: process::generation(), keys: BTreeSet::new() };
    }
    act(&mut reported.keys)
}

/// What a work-item, a command or the host did.
#[derive(Clone)]
pub struct Deed {
    /// Where the program has it, and then the calls that led there.
    pub places: Vec<Arc<str>>,
    pub text: String,
}

impl Deed {
    pub fn at(place: &Place, text: String) -> Deed {
        Deed { places: place.iter().cloned().collect(), text }
    }
}

pub struct Report {
    pub fault: Fault,
    pub title: String,
    pub deeds: Vec<Deed>,
    /// Further lines, on the kernel and the memory.
    pub notes: Vec<String>,
}

impl Report {
    /// Prints the report, unless one of its kind has named the same lines.
    pub fn print(self) {
        let line = |deed: &Deed| deed.places.first().and_then(|it| it.rsplit_once(':')).map(|it| it.0.to_owned());
        let mut lines: Vec<String> =
            self.deeds.iter().map(|it| line(it).unwrap_or_else(|| self.title.clone())).collect();
        lines.sort();
        // The lock keeps the reports of two threads apart.
        with_keys(|keys| keys.insert((self.fault, lines)).then(|| std::io::stderr().write_all(self.text().as_bytes())));
    }

    fn text(&self) -> String {
        let lead = |deed: &Deed| deed.places.first().map(|place| format!("{place}: ")).unwrap_or_default();
        let mut text =
            format!("{}error: {} [-fsanitize=sycl]\n", self.deeds.first().map(lead).unwrap_or_default(), self.title);
        for deed in &self.deeds {
            _ = writeln!(text, "  {}{}", lead(deed), deed.text);
            deed.places.iter().skip(1).for_each(|place| _ = writeln!(text, "    called from {place}"));
        }
        self.notes.iter().for_each(|note| _ = writeln!(text, "  {note}"));
        text
    }
}

/// Such as "1 byte" or "4 bytes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Exit handlers run in reverse, so this one comes after the program's, and after pending commands have finished.
pub fn fail_at_exit() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn finish(status: c_int, _: *mut c_void) {
        let faults = with_keys(|keys| keys.len());
        if faults > 0 {
            crate::error::warn(&format!("-fsanitize=sycl found {}", count(faults, "error")));
        }
        if faults > 0 && status & 0xff == 0 {
            // SAFETY: glibc lets a handler call `exit`. It goes on with the other handlers, and ends with this status.
            unsafe { libc::exit(FAILURE) };
        }
    }
    // SAFETY: the function lasts as long as this library, which is never unloaded.
    unsafe { on_exit(finish, ptr::null_mut()) };
}
