//! The threads that run jobs on the host: CPU commands, host tasks, copies from devices, and waits for one device on
//! behalf of another. They start when needed.
//!
//! Each kind of job has a lane with a limit of its own, so host tasks that wait for kernels cannot keep those from
//! running. Host tasks may also wait for each other, in ways that the runtime cannot see, so their limit rises whenever
//! their lane stands still.

use super::{
    event::Event,
    job::{self, Job, Place, Ready},
};
use crate::{
    error::{Error, warn},
    host::affinity,
    process,
    sync::{Lock, sleep_on},
    trace,
};
use generated::ErrorCode;
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeSet, VecDeque},
    mem::{self, ManuallyDrop},
    panic::{AssertUnwindSafe, catch_unwind},
    ptr,
    sync::{
        Condvar, MutexGuard,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

/// How many single tasks run at once, and how many host tasks do while they make progress. Such jobs often block, so it
/// is not tied to the number of cores; it only keeps a flood of them from making a thread each.
const WIDTH: usize = 64;

/// How long the lane of host tasks stands still before it is widened. A shorter time would make threads for tasks that
/// are merely slow, and a longer one would hold up tasks that wait for each other.
const PATIENCE: Duration = Duration::from_millis(50);

/// Twice the usual stack of a main thread, since kernels and host tasks are written as if they ran on one.
const STACK_BYTES: usize = 16 << 20;

/// How often `sycl::free` and the end of the program look again at the pool. They have no event to sleep on, and
/// polling saves every job from having to signal them.
const POLL: Duration = Duration::from_micros(50);

/// Jobs that use the whole CPU. They run one at a time, in order.
const WIDE: usize = 0;
/// The other jobs that end by themselves.
const NARROW: usize = 1;
/// Jobs that may wait for the program.
const TASKS: usize = 2;

struct Lane {
    ready: VecDeque<Ready>,
    running: usize,
    limit: usize,
    /// How many jobs it has ever started.
    started: u64,
}

struct Pool {
    lanes: [Lane; 3],
    workers: usize,
    /// The workers that have no job, asleep or not.
    idle: usize,
    running: usize,
    /// Whether a worker is timing the lane of host tasks.
    is_watched: bool,
    /// The tickets of the jobs that are ready or running, other than host tasks.
    device_jobs: BTreeSet<u64>,
}

static POOL: Lock<Pool> = Lock::new(Pool::new());
static WORK: Condvar = Condvar::new();

/// The wide jobs that are ready or running.
static WIDE_JOBS: AtomicUsize = AtomicUsize::new(0);

type Deferred = Vec<Box<dyn FnOnce()>>;

thread_local! {
    static IN_JOB: Cell<bool> = const { Cell::new(false) };
    /// What must wait until the present job is complete; see [`outside_cleanup`]. It is `Some` only while the job is
    /// being dropped. It has no destructor, so it can still be read while static objects are destroyed.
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

pub(super) fn has_device_work() -> bool {
    !POOL.lock().device_jobs.is_empty()
}

pub fn lock_for_fork() -> impl Sized {
    POOL.lock()
}

/// Starts afresh in a child process. The parent's jobs are not dropped, since that would run the program's destructors.
pub fn forget_threads() {
    mem::forget(mem::replace(&mut *POOL.lock(), Pool::new()));
    WIDE_JOBS.store(0, Relaxed);
}

fn lane_of(Job { action, place, .. }: &Job) -> usize {
    match place {
        _ if action.is_open_ended() => TASKS,
        Place::Host if action.is_wide() => WIDE,
        _ => NARROW,
    }
}

impl Lane {
    const fn new(limit: usize) -> Lane {
        Lane { ready: VecDeque::new(), running: 0, limit, started: 0 }
    }

    /// How many of its jobs can start now.
    fn free(&self) -> usize {
        self.ready.len().min(self.limit.saturating_sub(self.running))
    }

    fn take(&mut self, index: usize) -> Option<Ready> {
        self.ready.remove(index).inspect(|_| (self.running, self.started) = (self.running + 1, self.started + 1))
    }
}

impl Pool {
    const fn new() -> Pool {
        let lanes = [Lane::new(1), Lane::new(WIDTH), Lane::new(WIDTH)];
        Pool { lanes, workers: 0, idle: 0, running: 0, is_watched: false, device_jobs: BTreeSet::new() }
    }

    fn add(&mut self, ready: Vec<Ready>) {
        for each in ready {
            let lane = lane_of(&each.1);
            if lane != TASKS {
                self.device_jobs.insert(each.0.ticket.load(Relaxed));
            }
            if lane == WIDE {
                WIDE_JOBS.fetch_add(1, Relaxed);
            }
            self.lanes[lane].ready.push_back(each);
        }
    }

    /// Frees a job's place in its lane. A lane that was widened narrows again as it empties.
    fn leave(&mut self, lane: usize) {
        let Lane { running, limit, .. } = &mut self.lanes[lane];
        *running -= 1;
        match lane {
            WIDE => drop(WIDE_JOBS.fetch_sub(1, Relaxed)),
            _ => *limit = (*limit).min(2 * *running).max(WIDTH),
        }
    }

    fn needs_watcher(&self) -> bool {
        !self.is_watched && self.lanes[TASKS].ready.len() > self.lanes[TASKS].free()
    }
}

/// Wakes or starts a worker for each job that can run now.
fn rouse(mut pool: MutexGuard<Pool>) {
    let wanted = pool.lanes.iter().map(Lane::free).sum::<usize>() + usize::from(pool.needs_watcher());
    while pool.idle < wanted {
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
    affinity::unpin();
    let mut pool = POOL.lock();
    loop {
        let next = pool.lanes.iter_mut().find(|lane| lane.free() > 0).and_then(|lane| lane.take(0));
        if next.is_some() || pool.needs_watcher() {
            pool.idle -= 1;
            pool = match next {
                Some(next) => run(pool, next),
                None => watch(pool),
            };
            pool.idle += 1;
        } else if pool.idle > 2 * WIDTH {
            return (pool.workers, pool.idle) = (pool.workers - 1, pool.idle - 1);
        } else {
            pool = sleep_on(&WORK, pool);
        }
    }
}

/// Widens the full lane of host tasks, unless one of them starts soon.
fn watch(mut pool: MutexGuard<'static, Pool>) -> MutexGuard<'static, Pool> {
    let started = pool.lanes[TASKS].started;
    pool.is_watched = true;
    drop(pool);
    thread::sleep(PATIENCE);
    let mut pool = POOL.lock();
    pool.is_watched = false;
    let tasks = &mut pool.lanes[TASKS];
    if tasks.started == started {
        tasks.limit = tasks.limit.max(tasks.running + tasks.running / 2);
    }
    pool
}

/// Runs the event's job on this thread, which would otherwise only sleep, if no worker has come for it yet.
pub(super) fn help_with(event: &Event) {
    let mut pool = POOL.lock();
    let [wide, narrow, _] = &mut pool.lanes;
    let find = |lane: &mut Lane, among: usize| {
        let index = lane.ready.iter().take(among).position(|(each, _)| ptr::eq(&**each, event))?;
        lane.take(index)
    };
    let first = wide.free();
    if let Some(next) = find(wide, first).or_else(|| find(narrow, WIDTH)) {
        rouse(run(pool, next));
    }
}

/// Runs a job that was taken from its lane, and adds those that it sets free.
fn run(mut pool: MutexGuard<'static, Pool>, (event, mut job): Ready) -> MutexGuard<'static, Pool> {
    pool.running += 1;
    rouse(pool);
    let (backlog, lane, generation) = (&event.origin.backlog, lane_of(&job), process::generation());
    let on_device = usize::from(lane != TASKS);
    let nested = IN_JOB.replace(true);
    backlog.running.fetch_add(on_device, Relaxed);
    if catch_unwind(AssertUnwindSafe(|| job.run(&event))).is_err() {
        job.fail(&event, Error::new(ErrorCode::Runtime, "an internal error stopped a command").into());
    }
    if generation != process::generation() {
        // A host task has forked and has now returned in the child, whose only thread is this worker. There is no
        // program to go back to.
        std::process::exit(0);
    }
    backlog.running.fetch_sub(on_device, Relaxed);

    // The job is dropped before its event completes, so that what a host task captured is destroyed by the time that a
    // wait for it returns.
    DEFERRED.with(|deferred| deferred.replace(Some(Vec::new())));
    drop(job);
    let deferred = DEFERRED.with(|deferred| deferred.take()).unwrap_or_default();
    // Two kinds of job give up their place in the lane before their event completes. After a wide one, the program's
    // next brief launch can then run inside `submit`. A deferred cleanup may wait for other jobs that need the place.
    let leaves_early = lane == WIDE || !deferred.is_empty();
    if leaves_early {
        POOL.lock().leave(lane);
    }
    let mut ready = job::follow(event.settle());
    backlog.removed.fetch_add(1, Relaxed);
    if !deferred.is_empty() {
        let mut pool = POOL.lock();
        pool.add(mem::take(&mut ready));
        rouse(pool);
        deferred.into_iter().for_each(|cleanup| cleanup());
    }
    let ticket = event.ticket.load(Relaxed);
    drop(event);
    IN_JOB.set(nested);

    let mut pool = POOL.lock();
    if !leaves_early {
        pool.leave(lane);
    }
    pool.running -= 1;
    pool.device_jobs.remove(&ticket);
    pool.add(ready);
    pool
}

/// Calls a function that waits for commands, such as the destruction of a buffer.
///
/// A host task may own the last reference to a buffer that it uses, and waiting for the buffer's commands while that
/// task is being dropped would wait for the task itself. In that case the call is put off until the task is complete.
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
    let (_span, now) = (trace::wait("wait to free memory"), next_ticket());
    while !IN_JOB.get() && POOL.lock().device_jobs.first().is_some_and(|oldest| *oldest < now) {
        thread::sleep(POLL);
    }
}

/// Waits until `done`, or until no host job is left that can run.
pub(super) fn wait_until_idle(done: impl Fn() -> bool) {
    let is_busy = || {
        let pool = POOL.lock();
        pool.running > 0 || pool.lanes.iter().any(|lane| !lane.ready.is_empty())
    };
    // A host task that calls `exit` would wait for itself.
    while !IN_JOB.get() && !done() && is_busy() {
        thread::sleep(POLL);
    }
}
