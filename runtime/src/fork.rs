//! What a child process keeps of the runtime.
//!
//! `fork` copies one thread. The child starts threads of its own when it needs them. The commands that were pending
//! stay the parent's, and so do the drivers that had been started.

use crate::{
    backend, buffer, checker, device, error, host, kernel,
    memory::variables,
    memory_pool, process,
    schedule::{timeline, workers},
    trace, usm,
};
use std::{any::Any, cell::Cell, mem::ManuallyDrop, sync::Once};

thread_local! {
    /// The locks that this thread holds across its `fork`. It has no destructor, so static destructors can fork.
    static HELD: ManuallyDrop<Cell<Option<Box<dyn Any>>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

/// Has the runtime follow forks from now on. Each call that can give the program its first device calls this first,
/// since no thread or driver is started before then.
pub fn watch() {
    static REGISTERED: Once = Once::new();
    // SAFETY: the functions last as long as this library, which is never unloaded.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(Some(lock_all), Some(unlock_all), Some(start_child)) });
}

/// Takes the process-wide locks, outermost first. One that another thread held would stay locked for ever in the child.
extern "C" fn lock_all() {
    let locks = (
        kernel::lock_for_fork(),
        device::program::lock_for_fork(),
        buffer::plan::lock_for_fork(),
        buffer::lock_for_fork(),
        usm::lock_for_fork(),
        variables::lock_for_fork(),
        memory_pool::lock_for_fork(),
        workers::lock_for_fork(),
        host::pool::lock_for_fork(),
        checker::lock_for_fork(),
        error::lock_for_fork(),
        timeline::lock_for_fork(),
        trace::lock_for_fork(),
    );
    HELD.with(|held| held.set(Some(Box::new(locks))));
}

extern "C" fn unlock_all() {
    HELD.with(|held| held.take());
}

extern "C" fn start_child() {
    unlock_all();
    process::note_fork();
    trace::forget_parent();
    workers::forget_threads();
    host::pool::forget_threads();
    backend::ALL.iter().for_each(|backend| backend.disown());
}
