//! Lets pending commands finish when the program ends or a library is closed.

use super::{timeline, workers};
use crate::{
    backend,
    device::{self, Device},
};
use std::sync::{
    Once,
    atomic::{AtomicBool, Ordering::Relaxed},
};

static EXITING: AtomicBool = AtomicBool::new(false);

pub fn is_exiting() -> bool {
    EXITING.load(Relaxed)
}

/// Waits until `done`, or until no host job is left that can run, and then for the streams of every device that has had
/// a queue. Failures are left for the queues to report.
pub fn drain(done: impl Fn() -> bool) {
    workers::wait_until_idle(done);
    let used = device::started().filter(|device| device.has_had_queue() && !device.is_disowned());
    used.filter_map(|device| device.streams).for_each(|device| drop(device.synchronize()));
    timeline::collect_all();
}

fn finish() {
    drain(|| false);
    backend::ALL.iter().for_each(|backend| backend.stop());
}

/// Has a command that a static destructor submitted finish before its driver shuts down, so that a trace can time it. A
/// handler that is registered during the exit runs as soon as the present one returns.
pub(super) fn drain_again_if_exiting() {
    static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
    extern "C" fn at_exit() {
        IS_REGISTERED.store(false, Relaxed);
        drain(|| false);
    }
    if is_exiting() && !IS_REGISTERED.swap(true, Relaxed) {
        // SAFETY: the function lasts as long as this library, which is never unloaded.
        unsafe { libc::atexit(at_exit) };
    }
}

/// Has pending commands finish at exit. It is called for each new queue, so the device's driver has started by now.
pub fn drain_at_exit(device: &Device) {
    // Exit handlers run in reverse, so each back end gets its own, which runs before any that its driver registered.
    static REGISTERED: [Once; backend::ALL.len()] = [const { Once::new() }; _];
    extern "C" fn at_exit() {
        EXITING.store(true, Relaxed);
        finish();
    }
    // Static objects that are made after the queue are destroyed before that handler runs, and commands may use them.
    // The main thread's `thread_local` values are destroyed before any static object, so one of them drains too.
    struct Early;
    impl Drop for Early {
        fn drop(&mut self) {
            finish();
        }
    }
    thread_local!(static EARLY: Early = const { Early });

    // SAFETY: the function lasts as long as this library, which is never unloaded.
    REGISTERED[device.backend_index].call_once(|| _ = unsafe { libc::atexit(at_exit) });
    // SAFETY: neither call can fail.
    if unsafe { libc::gettid() == libc::getpid() } {
        _ = EARLY.try_with(|_| ());
    }
}
