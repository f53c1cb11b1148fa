//! The threads that compile and load kernels while the program goes on. They end when there is no such work, but for one:
//! a kernel's first launch may add a job, and starting a thread takes as long as twenty launches.
//!
//! No launch depends on them: one that needs what a job has not begun does that itself. So jobs may be dropped.

use super::sys;
use crate::sync::{Lock, sleep_on};
use std::{
    cell::Cell,
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Condvar, LazyLock, Once,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
};

/// NVIDIA's compiler recurses deeply on large kernels.
const STACK_BYTES: usize = 32 << 20;

/// One core is left to the program, and a machine may run many programs at once.
static MOST_THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).clamp(1, 8)));

/// How far the threads for spare work stand back. On a core that they share with the program, they get a tenth.
const SPARE_NICENESS: i32 = 10;

/// Jobs of one priority, and how many threads are doing them. A thread cannot raise its priority again, so it keeps to one.
struct Lane {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
    /// Whether one of those is waiting for a job, and has not been woken.
    has_sleeper: bool,
}

/// The second lane is for spare work.
static LANES: Lock<[Lane; 2]> =
    Lock::new([const { Lane { jobs: VecDeque::new(), threads: 0, has_sleeper: false } }; 2]);
static SLEEPER_WANTED: Condvar = Condvar::new();
static THREAD_ENDED: Condvar = Condvar::new();
static STOPPED: AtomicBool = AtomicBool::new(false);

thread_local!(static IS_OURS: Cell<bool> = const { Cell::new(false) });

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Next,
    Last,
    /// For work that a launch is unlikely to wait for. It must not slow down a program that is pinned to one core.
    Spare,
}

pub fn run(turn: Turn, job: impl FnOnce() + Send + 'static) {
    static FIRST: Once = Once::new();
    FIRST.call_once(stop_at_exit);
    let (mut lanes, is_spare) = (LANES.lock(), turn == Turn::Spare);
    if is_stopped() {
        return;
    }
    let lane = &mut lanes[usize::from(is_spare)];
    match turn {
        Turn::Next => lane.jobs.push_front(Box::new(job)),
        Turn::Last | Turn::Spare => lane.jobs.push_back(Box::new(job)),
    }
    if std::mem::take(&mut lane.has_sleeper) {
        SLEEPER_WANTED.notify_one();
    } else if lane.threads < *MOST_THREADS {
        let builder = thread::Builder::new().name("attrrt-compile".into()).stack_size(STACK_BYTES);
        lane.threads += usize::from(builder.spawn(move || serve(is_spare)).is_ok());
    }
}

fn serve(is_spare: bool) {
    IS_OURS.set(true);
    if is_spare {
        // SAFETY: on Linux this changes only the calling thread, and a failure does no harm.
        unsafe { libc::nice(SPARE_NICENESS) };
    }
    // Otherwise loading a module would break a graph that another thread is capturing.
    unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED) };
    let (mut lanes, own) = (LANES.lock(), usize::from(is_spare));
    loop {
        if let Some(job) = lanes[own].jobs.pop_front() {
            drop(lanes);
            drop(catch_unwind(AssertUnwindSafe(job)));
            lanes = LANES.lock();
        } else if is_spare || lanes[own].has_sleeper || is_stopped() {
            break;
        } else {
            lanes[own].has_sleeper = true;
            lanes = sleep_on(&SLEEPER_WANTED, lanes);
            lanes[own].has_sleeper = false;
        }
    }
    lanes[own].threads -= 1;
    THREAD_ENDED.notify_all();
}

pub fn is_this_thread() -> bool {
    IS_OURS.get()
}

pub fn is_stopped() -> bool {
    STOPPED.load(Relaxed)
}

/// Drops the jobs that have not begun, and waits for the others, for good. The process is ending, and NVIDIA's libraries
/// must not be in use when their destructors run.
pub fn stop() {
    // A child of `fork` has none of the threads, though one may have held the lock.
    if sys::is_disowned() {
        return;
    }
    let mut lanes = LANES.lock();
    STOPPED.store(true, Relaxed);
    SLEEPER_WANTED.notify_all();
    let dropped = lanes.each_mut().map(|lane| std::mem::take(&mut lane.jobs));
    while lanes.iter().any(|lane| lane.threads > 0) {
        lanes = sleep_on(&THREAD_ENDED, lanes);
    }
    drop((lanes, dropped));
}

/// Has the work [`stop`] before the destructors of the libraries that have been opened so far.
pub fn stop_at_exit() {
    extern "C" fn at_exit() {
        stop();
    }
    // SAFETY: the function lasts as long as this library, which is never unloaded.
    unsafe { libc::atexit(at_exit) };
}
