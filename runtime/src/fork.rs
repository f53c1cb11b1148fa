//! What a child process keeps of the runtime.
//!
//! `fork` copies one thread. The child starts threads of its own when it needs them. The commands that were pending
//! stay the parent's, and so does the GPU driver.

use crate::{
    cpu, cuda, error, kernel,
    memory::{buffer, plan, usm, variables},
    schedule::workers,
};
use std::{
    any::Any,
    cell::Cell,
    mem::ManuallyDrop,
    sync::{
        Once,
        atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    },
};

static GENERATION: AtomicU32 = AtomicU32::new(0);
static SURVIVOR: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// The locks that this thread holds across its `fork`. It has no destructor, so static destructors can fork.
    static HELD: ManuallyDrop<Cell<Option<Box<dyn Any>>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

/// How many forks lie between this process and the one that started the runtime.
#[inline]
pub fn generation() -> u32 {
    GENERATION.load(Relaxed)
}

/// Unlike a `ThreadId`, this can be had while static objects are destroyed.
pub fn this_thread() -> libc::pthread_t {
    // SAFETY: it cannot fail.
    unsafe { libc::pthread_self() }
}

/// Whether a thread of the parent is the one that this process got.
pub fn is_survivor(thread: libc::pthread_t) -> bool {
    SURVIVOR.load(Relaxed) == thread
}

/// Has the runtime follow forks from now on. It is called before there is a thread or a GPU driver to lose.
pub fn watch() {
    static REGISTERED: Once = Once::new();
    // SAFETY: the functions last as long as this library, which is never unloaded.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(Some(pause), Some(resume), Some(start_child)) });
}

/// Takes the process-wide locks, outermost first, so that no thread is lost while it holds one.
extern "C" fn pause() {
    let locks = (
        kernel::pause(),
        kernel::targets::pause(),
        plan::pause(),
        buffer::pause(),
        usm::pause(),
        variables::pause(),
        workers::pause(),
        cpu::pause(),
        error::pause(),
    );
    HELD.with(|held| held.set(Some(Box::new(locks))));
}

extern "C" fn resume() {
    HELD.with(|held| held.take());
}

extern "C" fn start_child() {
    resume();
    GENERATION.fetch_add(1, Relaxed);
    SURVIVOR.store(this_thread(), Relaxed);
    workers::forget_threads();
    cpu::forget_threads();
    cuda::disown();
}
