//! The threads that run host jobs: CPU commands, host tasks and copies from GPUs. They start when needed.

use super::{
    action::Action,
    event::Event,
    job::{self, Ready},
    streams,
};
use crate::{
    error::{Error, warn},
    sync::{Lock, sleep_on},
};
use generated::ErrorCode;
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeSet, VecDeque},
    mem::ManuallyDrop,
    panic::{AssertUnwindSafe, catch_unwind},
    ptr,
    sync::{
        Condvar, MutexGuard, Once,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

/// The most host jobs that run at once.
const MOST_WORKERS: usize = 64;

/// Kernels and host tasks expect as much stack as a main thread has, and more.
const STACK_BYTES: usize = 16 << 20;

/// How often the rare waits that no event stands for look again.
const POLL: Duration = Duration::from_micros(50);

struct Pool {
    /// Jobs that use the whole CPU. They run one at a time, in order.
    wide: VecDeque<Ready>,
    wide_is_running: bool,
    narrow: VecDeque<Ready>,
    workers: usize,
    /// The workers that have no job, asleep or not.
    idle: usize,
    running: usize,
    /// The tickets of the jobs that are ready or running, other than host tasks.
    device_jobs: BTreeSet<u64>,
}

static POOL: Lock<Pool> = Lock::new(Pool {
    wide: VecDeque::new(),
    wide_is_running: false,
    narrow: VecDeque::new(),
    workers: 0,
    idle: 0,
    running: 0,
    device_jobs: BTreeSet::new(),
});
static WORK: Condvar = Condvar::new();

/// The wide jobs that are ready or running.
static WIDE_JOBS: AtomicUsize = AtomicUsize::new(0);
static EXITING: AtomicBool = AtomicBool::new(false);

type Deferred = Vec<Box<dyn FnOnce()>>;

thread_local! {
    static IN_JOB: Cell<bool> = const { Cell::new(false) };
    /// Present while a job's belongings are dropped. It has no destructor, so static destructors can read it.
    static DEFERRED: ManuallyDrop<RefCell<Option<Deferred>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

pub(super) fn has_wide_work() -> bool {
    WIDE_JOBS.load(Relaxed) > 0
}

#[inline]
pub(super) fn hand_over(ready: Vec<Ready>) {
    if !ready.is_empty() {
        let mut pool = POOL.lock();
        pool.add(ready);
        rouse(pool);
    }
}

impl Pool {
    fn add(&mut self, ready: Vec<Ready>) {
        for each in ready {
            if !matches!(each.1.action, Action::HostTask(_)) {
                self.device_jobs.insert(each.0.ticket.load(Relaxed));
            }
            if each.1.action.is_wide() {
                WIDE_JOBS.fetch_add(1, Relaxed);
                self.wide.push_back(each);
            } else {
                self.narrow.push_back(each);
            }
        }
    }

    fn next_wide(&self) -> Option<&Ready> {
        self.wide.front().filter(|_| !self.wide_is_running)
    }

    fn take_wide(&mut self) -> Option<Ready> {
        self.next_wide()?;
        self.wide_is_running = true;
        self.wide.pop_front()
    }
}

/// Sees to it that each job that can run has a worker on its way.
fn rouse(mut pool: MutexGuard<Pool>) {
    let wanted = pool.narrow.len() + usize::from(pool.next_wide().is_some());
    while pool.idle < wanted && pool.workers < MOST_WORKERS {
        match thread::Builder::new().name("attrrt".into()).stack_size(STACK_BYTES).spawn(work) {
            Ok(_) => (pool.workers, pool.idle) = (pool.workers + 1, pool.idle + 1),
            Err(_) if pool.workers > 0 => break,
            Err(error) => {
                warn(&format!("no thread could be started to run commands: {error}"));
                std::process::abort();
            }
        }
    }
    let woken = wanted.min(pool.idle);
    drop(pool);
    (0..woken).for_each(|_| WORK.notify_one());
}

fn work() {
    let mut pool = POOL.lock();
    loop {
        match pool.take_wide().or_else(|| pool.narrow.pop_front()) {
            None => pool = sleep_on(&WORK, pool),
            Some(next) => {
                pool.idle -= 1;
                pool = run(pool, next);
                pool.idle += 1;
            }
        }
    }
}

/// Runs the event's job on this thread, which would otherwise only sleep, if no worker has come for it yet.
pub(super) fn help_with(event: &Event) {
    let mut pool = POOL.lock();
    let is_it = |(each, job): &Ready| ptr::eq(&**each, event) && !matches!(job.action, Action::HostTask(_));
    let found = if pool.next_wide().is_some_and(is_it) {
        pool.take_wide()
    } else {
        pool.narrow.iter().take(MOST_WORKERS).position(is_it).and_then(|index| pool.narrow.remove(index))
    };
    if let Some(next) = found {
        rouse(run(pool, next));
    }
}

/// Runs a job that was taken from the pool, and adds those that it sets free.
fn run(mut pool: MutexGuard<'static, Pool>, (event, mut job): Ready) -> MutexGuard<'static, Pool> {
    pool.running += 1;
    rouse(pool);
    let (backlog, wide) = (&event.origin.backlog, job.action.is_wide());
    let on_device = usize::from(!matches!(job.action, Action::HostTask(_)));
    let nested = IN_JOB.replace(true);
    backlog.running.fetch_add(on_device, Relaxed);
    if catch_unwind(AssertUnwindSafe(|| job.run(&event))).is_err() {
        event.origin.errors.add(Error::new(ErrorCode::Runtime, "an internal error stopped a command").into());
    }
    backlog.running.fetch_sub(on_device, Relaxed);

    // The job's belongings go before anyone learns that it is complete.
    DEFERRED.with(|deferred| deferred.replace(Some(Vec::new())));
    drop(job);
    let deferred = DEFERRED.with(|deferred| deferred.take()).unwrap_or_default();
    if wide {
        POOL.lock().wide_is_running = false;
        WIDE_JOBS.fetch_sub(1, Relaxed);
    }
    let mut ready = job::follow(event.settle());
    backlog.removed.fetch_add(1, Relaxed);
    if !deferred.is_empty() {
        let mut pool = POOL.lock();
        pool.add(std::mem::take(&mut ready));
        rouse(pool);
        deferred.into_iter().for_each(|cleanup| cleanup());
    }
    let ticket = event.ticket.load(Relaxed);
    drop(event);
    IN_JOB.set(nested);

    let mut pool = POOL.lock();
    pool.running -= 1;
    pool.device_jobs.remove(&ticket);
    pool.add(ready);
    pool
}

/// Calls a function that waits for commands: now, or, if a job's belongings are being dropped, once it is complete.
pub fn outside_cleanup(function: impl FnOnce() + 'static) {
    let function = DEFERRED.with(|deferred| match &mut *deferred.borrow_mut() {
        Some(deferred) => {
            deferred.push(Box::new(function));
            None
        }
        None => Some(function),
    });
    if let Some(function) = function {
        function();
    }
}

pub(super) fn next_ticket() -> u64 {
    static TICKETS: AtomicU64 = AtomicU64::new(0);
    TICKETS.fetch_add(1, Relaxed)
}

/// Waits for the CPU commands submitted so far, except those that wait for the program itself.
pub fn wait_for_cpu() {
    let now = next_ticket();
    while !IN_JOB.get() && POOL.lock().device_jobs.first().is_some_and(|oldest| *oldest < now) {
        thread::sleep(POLL);
    }
}

/// Waits until `done`, or until no host job is left that can run, and then for the GPUs.
pub fn drain(done: impl Fn() -> bool) {
    let is_busy = || {
        let pool = POOL.lock();
        pool.running > 0 || !pool.wide.is_empty() || !pool.narrow.is_empty()
    };
    // A host task that calls `exit` would wait for itself.
    while !IN_JOB.get() && !done() && is_busy() {
        thread::sleep(POLL);
    }
    streams::wait_for_all();
}

pub fn is_exiting() -> bool {
    EXITING.load(Relaxed)
}

/// Has pending commands finish at exit. `once` stands for a back end, whose driver has started by now.
pub fn drain_at_exit(once: &Once) {
    // Exit handlers run in reverse: this one before the driver's, but after the destructors of later static objects.
    extern "C" fn at_exit() {
        EXITING.store(true, Relaxed);
        drain(|| false);
    }
    // The main thread's own variables go before any of those.
    struct Early;
    impl Drop for Early {
        fn drop(&mut self) {
            drain(|| false);
        }
    }
    thread_local!(static EARLY: Early = const { Early });

    // SAFETY: the function lasts as long as this library, which is never unloaded.
    once.call_once(|| _ = unsafe { libc::atexit(at_exit) });
    // SAFETY: neither call can fail.
    if unsafe { libc::gettid() == libc::getpid() } {
        _ = EARLY.try_with(|_| ());
    }
}
