//! The checker of `-fsanitize=sycl`. It is on from the moment that a checked object file is loaded.
//!
//! | Module | Does |
//! |---|---|
//! | [`report`] | prints each fault once, and makes the program fail at its end |
//! | [`shadow`] | remembers who last wrote and read each element of some memory |
//! | [`area`], [`allocations`] | the runs of memory that may be accessed, and those of them that are USM |
//! | [`history`] | what is kept of a launch, to name the work-item behind an access |
//! | [`commands`] | which commands are ordered, and the races between those that are not |
//! | [`buffers`] | the host's use of memory that belongs to a buffer |
//! | [`host`] | the accesses of the host, of copies and of fills |
//! | [`launch`] | runs a kernel one work-item at a time, and checks its accesses and waits |
//!
//! Wherever the checker forgets something to save time or memory, it takes the accesses in question for ordered. So it may
//! miss a fault, but reports none that is not there.

pub mod allocations;
mod area;
pub mod buffers;
pub mod commands;
mod history;
pub mod host;
pub mod launch;
mod report;
mod shadow;

pub use area::{Area, Kind};

use std::{
    cell::Cell,
    ffi::{CStr, c_char},
    ptr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

/// A place in the program as `file:line:column`, if it is known.
pub type Place = Option<Arc<str>>;

static IS_ON: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Where the program made the thread's current call into the runtime.
    static CALLER: Cell<*const c_char> = const { Cell::new(ptr::null()) };
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// Turns the checker on. Returns false if it was on already.
pub fn start() -> bool {
    let is_first = !IS_ON.swap(true, Relaxed);
    if is_first {
        allocations::BOUNDS[0].store(allocations::RANGE.start, Relaxed);
        allocations::BOUNDS[1].store(allocations::RANGE.len(), Relaxed);
        report::fail_at_exit();
    }
    is_first
}

/// # Safety
/// `place` is null, or a C string that lasts until the thread's next call into the runtime has returned.
pub unsafe fn set_caller(place: *const c_char) {
    CALLER.set(place);
}

/// Takes the place of the thread's current call into the runtime. It is unknown if the caller's file is not checked.
#[inline]
pub fn caller() -> Place {
    // SAFETY: the string lasts as `set_caller` demands.
    if is_on() { unsafe { place_at(CALLER.replace(ptr::null())) } } else { None }
}

/// # Safety
/// `text` is null or a C string.
unsafe fn place_at(text: *const c_char) -> Place {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into())
}

pub fn lock_for_fork() -> impl Sized {
    (
        launch::lock_for_fork(),
        commands::lock_for_fork(),
        buffers::lock_for_fork(),
        allocations::lock_for_fork(),
        shadow::lock_for_fork(),
        report::lock_for_fork(),
    )
}
