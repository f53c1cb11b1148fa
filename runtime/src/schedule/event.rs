//! Events: how far a command has come, and who waits for it.

use super::{
    job::{self, Job},
    streams::Point,
    workers,
};
use crate::{
    device::{Device, HOST},
    error::{Error, Errors, Result},
    memory::buffer::Claim,
    sync::{Lock, sleep_on},
};
use std::{
    collections::BTreeSet,
    mem,
    sync::{
        Arc, Condvar, OnceLock, Weak,
        atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering::*},
    },
};

/// What a command keeps of its queue, which may be destroyed first.
pub struct Origin {
    pub device: &'static Device,
    pub profiling: bool,
    pub errors: Errors,
    pub backlog: job::Backlog,
}

impl Origin {
    /// For the commands that belong to no queue.
    pub fn of_host() -> Arc<Origin> {
        Arc::new(Origin { device: &HOST, profiling: false, errors: Errors::default(), backlog: Default::default() })
    }
}

/// The states that SYCL shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Submitted,
    Running,
    Complete,
}

const WAITING: u8 = 0;
const RUNNING: u8 = 1;
const IN_STREAM: u8 = 2;
const COMPLETE: u8 = 3;

pub struct Event {
    pub origin: Arc<Origin>,
    progress: AtomicU8,
    /// The references that the program has.
    users: AtomicUsize,
    /// How many things the job still waits for, starting with one for its own submission.
    blockers: AtomicUsize,
    pub(super) point: OnceLock<Point>,
    /// Its number among the jobs that could not run at once.
    pub(super) ticket: AtomicU64,
    waiting: Lock<Waiting>,
    settled: Condvar,
    /// The events that the user named as dependencies.
    named: Vec<Weak<Event>>,
    /// The other queues that may hold the errors of those, or of their own dependencies.
    pub other_origins: Vec<Arc<Origin>>,
    /// The thread that took this hold, or 0 for a command.
    holder: libc::pthread_t,
    /// When the command was submitted, started and ended, if its queue profiles.
    times: [AtomicU64; 3],
}

#[derive(Default)]
struct Waiting {
    job: Option<Box<Job>>,
    followers: Vec<Arc<Event>>,
    has_sleepers: bool,
    /// The buffer of a hold.
    claim: Option<Claim>,
}

/// Nanoseconds on the clock of `std::chrono::steady_clock`.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Unlike a `ThreadId`, this can be had while static objects are destroyed.
fn this_thread() -> libc::pthread_t {
    // SAFETY: it cannot fail.
    unsafe { libc::pthread_self() }
}

fn other_origins(own: &Arc<Origin>, named: &[Arc<Event>]) -> Vec<Arc<Origin>> {
    let (mut others, mut seen) = (Vec::new(), BTreeSet::new());
    for event in named {
        for origin in event.other_origins.iter().chain([&event.origin]) {
            // Leaving out the queues that can have nothing to tell keeps the list short along a chain of commands.
            let has_no_news = event.is_known_complete() && origin.errors.is_empty();
            if !Arc::ptr_eq(origin, own) && !has_no_news && seen.insert(Arc::as_ptr(origin)) {
                others.push(origin.clone());
            }
        }
    }
    others
}

impl Event {
    pub fn new(origin: Arc<Origin>, named: &[Arc<Event>]) -> Arc<Event> {
        Arc::new(Event::unshared(origin, named))
    }

    /// An event that has one user, and cannot complete before it is released.
    pub fn for_hold(origin: Arc<Origin>) -> Arc<Event> {
        Arc::new(Event { users: 1.into(), blockers: 2.into(), holder: this_thread(), ..Event::unshared(origin, &[]) })
    }

    #[inline]
    fn unshared(origin: Arc<Origin>, named: &[Arc<Event>]) -> Event {
        Event {
            times: [AtomicU64::new(if origin.profiling { now() } else { 0 }), AtomicU64::new(0), AtomicU64::new(0)],
            other_origins: other_origins(&origin, named),
            origin,
            progress: AtomicU8::new(WAITING),
            users: AtomicUsize::new(0),
            blockers: AtomicUsize::new(1),
            point: OnceLock::new(),
            ticket: AtomicU64::new(0),
            waiting: Lock::default(),
            settled: Condvar::new(),
            named: named.iter().map(Arc::downgrade).collect(),
            holder: 0,
        }
    }

    pub fn is_hold(&self) -> bool {
        self.holder != 0
    }

    pub fn is_held_here(&self) -> bool {
        self.holder == this_thread()
    }

    pub fn keep_claim(&self, claim: Claim) {
        self.waiting.lock().claim = Some(claim);
    }

    pub fn retain(&self) {
        self.users.fetch_add(1, Relaxed);
    }

    pub fn release(self: &Arc<Event>) {
        if self.users.fetch_sub(1, AcqRel) == 1 && self.is_hold() {
            let claim = self.waiting.lock().claim.take();
            job::unblock(self);
            drop(claim);
        }
    }

    pub(super) fn names_others(&self) -> bool {
        !self.named.is_empty()
    }

    pub(super) fn has_users(&self) -> bool {
        self.users.load(Relaxed) > 0
    }

    pub(super) fn is_settled(&self) -> bool {
        self.progress.load(Acquire) >= IN_STREAM
    }

    /// Whether the command is complete, as far as can be told without asking a GPU.
    #[inline]
    pub fn is_known_complete(&self) -> bool {
        match self.progress.load(Acquire) {
            IN_STREAM => self.point.get().is_some_and(Point::is_known_passed),
            progress => progress == COMPLETE,
        }
    }

    /// Makes `follower` wait for this event, unless it is settled.
    pub(super) fn block(&self, follower: &Arc<Event>) {
        let mut waiting = self.waiting.lock();
        if !self.is_settled() {
            follower.blockers.fetch_add(1, Relaxed);
            waiting.followers.push(follower.clone());
        }
    }

    pub(super) fn park(&self, job: Box<Job>) {
        self.waiting.lock().job = Some(job);
    }

    /// Removes one blocker, and gives the job if that was the last.
    pub(super) fn unblocked(&self) -> Option<Box<Job>> {
        (self.blockers.fetch_sub(1, AcqRel) == 1).then(|| self.waiting.lock().job.take()).flatten()
    }

    pub(super) fn begin(&self) {
        self.stamp(State::Running);
        self.progress.store(RUNNING, Release);
    }

    fn stamp(&self, state: State) {
        if self.origin.profiling {
            self.times[state as usize].store(now(), Relaxed);
        }
    }

    /// Marks the command as in its stream, if it has a point there, or else complete. Returns those that follow it.
    pub(super) fn settle(&self) -> Vec<Arc<Event>> {
        self.stamp(State::Complete);
        let mut waiting = self.waiting.lock();
        self.progress.store(if self.point.get().is_some() { IN_STREAM } else { COMPLETE }, Release);
        if waiting.has_sleepers {
            self.settled.notify_all();
        }
        mem::take(&mut waiting.followers)
    }

    /// Waits for the command. A GPU's failure is returned, and is also among the errors of the command's queue.
    pub fn wait(&self) -> Result<()> {
        if !self.is_settled() {
            workers::help_with(self);
            let mut waiting = self.waiting.lock();
            while !self.is_settled() {
                waiting.has_sleepers = true;
                waiting = sleep_on(&self.settled, waiting);
            }
        }
        self.point.get().map_or(Ok(()), Point::wait).inspect_err(|error| self.origin.errors.add(error.clone().into()))
    }

    pub fn state(&self) -> State {
        match (self.progress.load(Acquire), self.point.get()) {
            (WAITING, _) => State::Submitted,
            (COMPLETE, _) => State::Complete,
            (IN_STREAM, Some(point)) => match point.is_passed() {
                Ok(false) => State::Running,
                Ok(true) => State::Complete,
                Err(error) => {
                    self.origin.errors.add(error.into());
                    State::Complete
                }
            },
            _ => State::Running,
        }
    }

    /// When the command reached a state.
    pub fn time(&self, state: State) -> Result<u64> {
        if !self.origin.profiling {
            return Err(Error::invalid("the event's queue was not made with property::queue::enable_profiling"));
        }
        let on_host = |state: State| self.times[state as usize].load(Relaxed);
        if state == State::Submitted {
            return Ok(on_host(state));
        }
        self.wait()?;
        let Some((start, length)) = self.point.get().map(Point::span).transpose()?.flatten() else {
            return Ok(on_host(state));
        };
        let start = start.max(on_host(State::Submitted));
        Ok(if state == State::Running { start } else { start + length })
    }

    /// The unfinished events that the user named as dependencies.
    pub fn dependencies(&self) -> impl Iterator<Item = Arc<Event>> {
        self.named.iter().filter_map(Weak::upgrade).filter(|event| !event.is_known_complete())
    }
}

/// A set of events to wait for. It forgets those that need no waiting for, so it stays as small as the work in flight.
#[derive(Clone, Default)]
pub struct Frontier {
    events: Vec<Arc<Event>>,
    /// The size at which to look again for events to forget.
    limit: usize,
}

impl Frontier {
    pub fn add(&mut self, event: Arc<Event>) {
        if self.events.len() >= self.limit {
            self.limit = (2 * self.events().len()).max(8);
        }
        self.events.push(event);
    }

    pub fn clear(&mut self) {
        self.events.clear();
    }

    /// Events whose completion means that all that were added are complete.
    pub fn events(&mut self) -> &[Arc<Event>] {
        self.events.retain(|event| !event.is_known_complete());
        // Of the events in one stream only the last matters. Sort them to the front, by stream and latest first.
        if self.events.len() > 1 {
            self.events.sort_by_cached_key(|event| event.point.get().map(Point::order).ok_or(()));
            self.events.dedup_by(|a, b| a.point.get().zip(b.point.get()).is_some_and(|(a, b)| b.covers(a)));
        }
        &self.events
    }
}
