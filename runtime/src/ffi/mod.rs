//! The functions of `attrrt.h`, which says what each does and demands. Those demands are the reason for every
//! `unsafe` block here.
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

mod checker;
mod commands;
mod graphs;
mod kernel_bundles;
mod memory;
mod native;
mod pools;
mod queries;
mod queues;
mod reductions;

use crate::error::{Error, Result, warn};
use generated::ErrorCode;
use std::{
    cell::Cell,
    ffi::{CStr, c_char, c_int, c_void},
    panic::{AssertUnwindSafe, catch_unwind},
    ptr, slice,
    sync::{Arc, LazyLock},
};

type Status = c_int;

/// The texts and numbers that this thread's latest error and query point to, which the program may still be reading.
#[derive(Default)]
struct Answers {
    error: Vec<u8>,
    text: Vec<u8>,
    numbers: Vec<u64>,
    bundle: Option<kernel_bundles::Handles>,
}

/// Lends the calling thread's answers. They are kept under a POSIX key, because static destructors ask too, and run
/// after the main thread's `thread_local` values are gone.
fn with_answers<T>(lend: impl FnOnce(&mut Answers) -> T) -> T {
    thread_local!(static ANSWERS: Cell<*mut Answers> = const { Cell::new(ptr::null_mut()) });
    static KEY: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
        unsafe extern "C" fn forget(answers: *mut c_void) {
            ANSWERS.set(ptr::null_mut());
            drop(Box::from_raw(answers.cast::<Answers>()));
        }
        let mut key = libc::pthread_key_t::MAX;
        unsafe { libc::pthread_key_create(&mut key, Some(forget)) };
        key
    });
    if ANSWERS.get().is_null() {
        ANSWERS.set(Box::into_raw(Box::default()));
        unsafe { libc::pthread_setspecific(*KEY, ANSWERS.get().cast()) };
    }
    lend(unsafe { &mut *ANSWERS.get() })
}

fn terminated(text: String) -> Vec<u8> {
    let mut bytes = text.into_bytes();
    bytes.push(0);
    bytes
}

#[cold]
fn fail(error: Error) -> Status {
    with_answers(|answers| answers.error = terminated(error.message));
    error.code as Status
}

#[inline]
fn status(body: impl FnOnce() -> Result<()>) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => fail(error),
        Err(_) => fail(Error::new(ErrorCode::Runtime, "an internal error occurred in libattrrt")),
    }
}

/// Runs a body whose result goes to an out-parameter.
#[inline]
unsafe fn give<T>(out: *mut T, body: impl FnOnce() -> Result<T>) -> Status {
    status(|| body().map(|value| out.write(value)))
}

/// Runs the body of a function that has no status to return.
#[inline]
fn or_default<T: Default>(body: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        warn("an internal error occurred");
        T::default()
    })
}

/// A new reference to what the program has a pointer to.
unsafe fn shared<T>(pointer: *const T) -> Arc<T> {
    Arc::increment_strong_count(pointer);
    Arc::from_raw(pointer)
}

unsafe fn list<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 { &[] } else { slice::from_raw_parts(first, count) }
}

unsafe fn text<'a>(text: *const c_char) -> &'a str {
    CStr::from_ptr(text).to_str().unwrap_or_default()
}

/// The choice that a C enumerator stands for.
fn choice<T: Copy>(value: c_int, choices: &[T], what: &str) -> Result<T> {
    choices.get(value as usize).copied().ok_or_else(|| Error::invalid(format!("{value} is no {what}")))
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_error_message() -> *const c_char {
    with_answers(|answers| if answers.error.is_empty() { c"".as_ptr() } else { answers.error.as_ptr().cast() })
}
