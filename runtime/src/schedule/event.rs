//! Events: how far a command has come, and who waits for it.

use super::{
    job::{self, Job},
    point::{CountedStream, Point},
    workers,
};
use crate::{
    device::Device,
    driver::{Marker, Stream},
    error::{Error, Errors, Failure, Result},
    memory::variables::Variables,
    process::{self, now, this_thread},
    sync::{Lock, sleep_on},
    trace,
};
use generated::ErrorCode;
use std::{
    any::Any,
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
    pub variables: Variables,
}

impl Origin {
    /// For the commands that belong to no queue.
    pub fn without_queue(device: &'static Device) -> Arc<Origin> {
        let (errors, backlog, variables) = Default::default();
        Arc::new(Origin { device, profiling: false, errors, backlog, variables })
    }
}

/// The states that SYCL shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Submitted,
    Running,
    Complete,
}

/// How many of the nearest queues along its dependencies an event remembers although they have no errors yet. It bounds
/// the work for each command; see [`Event::inherit_origins`].
const QUIET_ORIGINS: usize = 16;

// The values of `Event::progress`. From `IN_STREAM` on, the event is settled.
const WAITING: u8 = 0;
const RUNNING: u8 = 1;
const IN_STREAM: u8 = 2;
const COMPLETE: u8 = 3;
/// Over, but without having brought the contents that it stands for. See [`Event::is_lost`].
const LOST: u8 = 4;

pub struct Event {
    pub origin: Arc<Origin>,
    progress: AtomicU8,
    /// The references that the program has.
    users: AtomicUsize,
    /// How many unsettled events the job still waits for, plus one until its submission is finished, plus one until a
    /// hold is released. Whoever takes it to zero starts the job.
    blockers: AtomicUsize,
    pub(super) point: OnceLock<Point>,
    /// Its number among the jobs that could not run at once, by which `sycl::free` tells older jobs from newer ones.
    pub(super) ticket: AtomicU64,
    waiting: Lock<Waiting>,
    settled: Condvar,
    links: Option<Box<Links>>,
    /// The [`process::generation`] of the process whose command this is.
    generation: u32,
    /// The thread that took this hold, or 0 for a command.
    holder: libc::pthread_t,
    /// Whether later commands count on this one for a buffer's contents, as they do on a transfer or a hold.
    carries_contents: bool,
    /// Why such an event failed.
    loss: OnceLock<Box<Error>>,
    /// When the command was submitted, started and ended, if its queue profiles.
    times: [AtomicU64; 3],
}

/// An event's references to other events. Most have none, and then this is not allocated.
#[derive(Default)]
struct Links {
    /// The events that the user named as dependencies.
    named: Vec<Weak<Event>>,
    /// The other queues that may hold the errors of those, or of their own dependencies. It is set when the job runs.
    other_origins: OnceLock<Vec<Arc<Origin>>>,
    /// The event of the command's action, if this one belongs to a step on the host that follows it.
    action: Option<Arc<Event>>,
    /// Whether `action` is instead only the start of the command, which ends with this event.
    is_span: bool,
    /// Whether the program may not ask for the command's times, although its queue profiles.
    is_untimed: bool,
    /// The node of a graph that the event stands for. Such an event has no job, and the scheduler never sees it.
    node: Option<Weak<dyn Any + Send + Sync>>,
    /// What a transfer is for, if there is a trace.
    cause: OnceLock<Box<str>>,
}

#[derive(Default)]
struct Waiting {
    job: Option<Box<Job>>,
    followers: Vec<Arc<Event>>,
    has_sleepers: bool,
    /// What a hold keeps alive until it is released: its buffer.
    held: Option<Box<dyn Send>>,
}

impl Event {
    pub fn new(origin: Arc<Origin>, named: &[Arc<Event>]) -> Arc<Event> {
        let links = || Box::new(Links { named: named.iter().map(Arc::downgrade).collect(), ..Links::default() });
        Arc::new(Event::unshared(origin, (!named.is_empty()).then(links)))
    }

    /// The event that the program gets for a command which has a last step on the host, such as printing.
    pub fn around(action: &Arc<Event>) -> Arc<Event> {
        let links = Links { named: action.named().to_vec(), action: Some(action.clone()), ..Links::default() };
        Arc::new(Event::unshared(action.origin.clone(), Some(Box::new(links))))
    }

    /// The event of the last step of a command that has several.
    pub fn since(start: &Arc<Event>, is_timed: bool) -> Arc<Event> {
        let (named, action) = (start.named().to_vec(), Some(start.clone()));
        let links = Links { named, action, is_span: true, is_untimed: !is_timed, ..Links::default() };
        Arc::new(Event::unshared(start.origin.clone(), Some(Box::new(links))))
    }

    /// The event of a command that went into a graph, and does not run.
    pub fn for_node(origin: Arc<Origin>, node: Weak<impl Any + Send + Sync>) -> Arc<Event> {
        let links = Some(Box::new(Links { node: Some(node), ..Links::default() }));
        Arc::new(Event { progress: COMPLETE.into(), ..Event::unshared(origin, links) })
    }

    /// The event of a step that the runtime adds to bring a buffer's contents somewhere.
    pub fn for_transfer(origin: Arc<Origin>) -> Arc<Event> {
        Arc::new(Event { carries_contents: true, ..Event::unshared(origin, trace::is_on().then(Box::default)) })
    }

    /// Tells a trace what a transfer that has not started is for, in words that follow "for".
    #[inline]
    pub fn explain(&self, cause: impl FnOnce() -> String) {
        if let Some(links) = &self.links {
            links.cause.get_or_init(|| cause().into());
        }
    }

    pub(super) fn cause(&self) -> Option<&str> {
        self.links.as_ref()?.cause.get().map(|cause| &**cause)
    }

    /// An event that has one user, and cannot complete before it is released.
    pub fn for_hold(origin: Arc<Origin>) -> Arc<Event> {
        let (users, blockers, holder) = (1.into(), 2.into(), this_thread());
        Arc::new(Event { users, blockers, holder, carries_contents: true, ..Event::unshared(origin, None) })
    }

    /// An event that has one user, and stands for a marker of the program's. `stream` is any of the device's, and is
    /// never given work.
    pub fn for_native(device: &'static Device, stream: Box<dyn Stream>, marker: Arc<dyn Marker>) -> Arc<Event> {
        let (point, progress) = (Point::at(CountedStream::new(device, stream, true), marker).into(), IN_STREAM.into());
        Arc::new(Event { users: 1.into(), point, progress, ..Event::unshared(Origin::without_queue(device), None) })
    }

    #[inline(always)]
    fn unshared(origin: Arc<Origin>, links: Option<Box<Links>>) -> Event {
        Event {
            times: [AtomicU64::new(if origin.profiling { now() } else { 0 }), AtomicU64::new(0), AtomicU64::new(0)],
            links,
            generation: process::generation(),
            origin,
            progress: AtomicU8::new(WAITING),
            users: AtomicUsize::new(0),
            blockers: AtomicUsize::new(1),
            point: OnceLock::new(),
            ticket: AtomicU64::new(0),
            waiting: Lock::default(),
            settled: Condvar::new(),
            holder: 0,
            carries_contents: false,
            loss: OnceLock::new(),
        }
    }

    pub fn is_hold(&self) -> bool {
        self.holder != 0
    }

    #[inline]
    pub fn is_recorded(&self) -> bool {
        self.links.as_ref().is_some_and(|links| links.node.is_some())
    }

    pub fn node(&self) -> Option<Arc<dyn Any + Send + Sync>> {
        self.links.as_ref()?.node.as_ref()?.upgrade()
    }

    /// Fails if the event's command went into a graph, so that nothing can be known of it.
    #[inline]
    pub fn check_submitted(&self) -> Result<()> {
        match self.is_recorded() {
            true => Err(Error::invalid("the event's command was recorded in a graph, and does not run by itself")),
            false => Ok(()),
        }
    }

    pub fn is_held_here(&self) -> bool {
        self.holder == this_thread()
    }

    pub fn keep_while_held(&self, held: Box<dyn Send>) {
        self.waiting.lock().held = Some(held);
    }

    pub fn retain(&self) {
        self.users.fetch_add(1, Relaxed);
    }

    pub fn release(self: &Arc<Event>) {
        if self.users.fetch_sub(1, AcqRel) == 1 && self.is_hold() {
            let held = self.waiting.lock().held.take();
            job::unblock(self);
            drop(held);
        }
    }

    pub(super) fn names_others(&self) -> bool {
        self.links.is_some()
    }

    fn named(&self) -> &[Weak<Event>] {
        self.links.as_ref().map_or(&[], |links| &links.named)
    }

    fn action(&self) -> Option<&Event> {
        self.links.as_ref()?.action.as_deref()
    }

    pub(super) fn has_users(&self) -> bool {
        self.users.load(Relaxed) > 0
    }

    /// Whether the command is the parent process's, and so will never run in this one.
    pub(super) fn is_inherited(&self) -> bool {
        self.generation != process::generation() && !(self.is_hold() && process::is_survivor(self.holder))
    }

    pub fn is_settled(&self) -> bool {
        self.progress.load(Acquire) >= IN_STREAM || self.is_inherited()
    }

    /// Fails, once, if the command was pending when this process was forked. From then on it counts as complete.
    #[inline]
    pub(super) fn check_inherited(&self) -> Result<()> {
        let was_over = || self.is_known_complete() || self.is_lost();
        if !self.is_inherited() || was_over() || self.progress.swap(COMPLETE, AcqRel) == COMPLETE {
            return Ok(());
        }
        let problem = "a command was pending when the process forked, and runs only in the parent; wait before forking";
        Err(self.failed(Error::new(ErrorCode::Runtime, problem)))
    }

    fn failed(&self, error: Error) -> Error {
        self.origin.errors.add(error.clone().into());
        error
    }

    /// Notes that the command failed, before it is settled.
    ///
    /// The failure of the program's own command goes to its queue's errors. That of a transfer or a hold goes to each
    /// command or host accessor that follows it instead, since those would otherwise use contents that never arrived.
    pub fn fail(&self, failure: Failure) {
        match failure {
            Failure::Device(error) if self.carries_contents => drop(self.loss.set(Box::new(error))),
            failure => self.origin.errors.add(failure),
        }
    }

    pub(super) fn carries_contents(&self) -> bool {
        self.carries_contents
    }

    /// Whether this is a transfer or a hold that failed and is over. Such an event never counts as known complete, so
    /// that no set of events forgets it.
    #[inline]
    pub fn is_lost(&self) -> bool {
        self.progress.load(Acquire) == LOST
    }

    /// Fails if this is a transfer or a hold that has failed so far.
    #[inline]
    pub fn check_loss(&self) -> Result<()> {
        self.loss.get().map_or(Ok(()), |error| Err(Error::clone(error)))
    }

    /// The command's place in a stream, if it is settled there and not known to be over.
    #[inline]
    pub(super) fn pending_point(&self) -> Option<&Point> {
        (self.progress.load(Acquire) == IN_STREAM)
            .then(|| self.point.get())
            .flatten()
            .filter(|at| !at.is_known_passed())
    }

    /// Notes the queues of the named dependencies, and those that these have noted, since `wait_and_throw` on this
    /// event must deliver their errors too.
    ///
    /// Keeping every queue would make a chain through many cost the square of its length. So all the direct
    /// dependencies' queues are kept, and beyond the nearest few only those that already have an error.
    pub(super) fn inherit_origins(&self) {
        let Some(links) = self.links.as_ref().filter(|links| links.action.is_none()) else { return };
        let named: Vec<_> = links.named.iter().filter_map(Weak::upgrade).collect();
        let further = named.iter().flat_map(|event| event.other_origins());
        let mut seen = BTreeSet::new();
        let others = (named.iter().map(|event| &event.origin).chain(further))
            .filter(|origin| !Arc::ptr_eq(origin, &self.origin) && seen.insert(Arc::as_ptr(origin)))
            .enumerate()
            .filter(|(rank, origin)| *rank < QUIET_ORIGINS.max(named.len()) || !origin.errors.is_empty());
        links.other_origins.get_or_init(|| others.map(|(_, origin)| origin.clone()).collect());
    }

    /// The other queues that may hold errors of what the command depends on, nearest first.
    pub fn other_origins(&self) -> &[Arc<Origin>] {
        let links = self.action().unwrap_or(self).links.as_ref();
        links.and_then(|links| links.other_origins.get()).map_or(&[], |origins| origins)
    }

    /// Whether the command is complete, as far as can be told without asking a device.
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
        (self.blockers.fetch_sub(1, AcqRel) == 1 && !self.is_inherited())
            .then(|| self.waiting.lock().job.take())
            .flatten()
    }

    #[inline]
    pub(super) fn begin(&self) {
        self.stamp(State::Running);
        self.progress.store(RUNNING, Release);
        // Only a query of the start time waits for this.
        if self.origin.profiling && self.waiting.lock().has_sleepers {
            self.settled.notify_all();
        }
    }

    pub(super) fn stamp(&self, state: State) {
        if self.origin.profiling {
            self.times[state as usize].store(now(), Relaxed);
        }
    }

    /// Marks the command as in its stream, if it has a point there, or else complete. Returns those that follow it.
    pub(super) fn settle(&self) -> Vec<Arc<Event>> {
        self.stamp(State::Complete);
        let mut waiting = self.waiting.lock();
        let progress = match (self.loss.get(), self.point.get()) {
            (Some(_), _) => LOST,
            (None, Some(_)) => IN_STREAM,
            (None, None) => COMPLETE,
        };
        self.progress.store(progress, Release);
        if waiting.has_sleepers {
            self.settled.notify_all();
        }
        mem::take(&mut waiting.followers)
    }

    fn sleep_until(&self, progress: u8) {
        let mut waiting = self.waiting.lock();
        while self.progress.load(Acquire) < progress {
            waiting.has_sleepers = true;
            waiting = sleep_on(&self.settled, waiting);
        }
    }

    /// The command's place in a stream, if this process can ask about it.
    fn own_point(&self) -> Option<&Point> {
        self.point.get().filter(|_| !self.is_inherited())
    }

    /// Waits for the command. A device's failure is returned, and is also among the errors of the command's queue.
    pub fn wait(&self) -> Result<()> {
        self.wait_until_settled().and_then(|()| self.wait_for_point())
    }

    /// Waits for every one of some commands, even after one has failed, and returns the first failure.
    pub fn wait_for_all<'a>(events: impl IntoIterator<Item = &'a Arc<Event>>) -> Result<()> {
        events.into_iter().map(|event| event.wait()).fold(Ok(()), Result::and)
    }

    /// Waits for what the command has put in a stream, if anything.
    pub(super) fn wait_for_point(&self) -> Result<()> {
        self.own_point().map_or(Ok(()), |point| point.wait(&self.origin.errors))
    }

    fn wait_until_settled(&self) -> Result<()> {
        if !self.is_settled() {
            workers::help_with(self);
            self.sleep_until(IN_STREAM);
        }
        self.check_inherited().and_then(|()| self.check_loss())
    }

    /// A driver's marker that is passed once the command is complete, and lives as long as the event. This first waits
    /// for whatever the host must do for the command. One that is complete by then may have none.
    pub fn marker(&self) -> Result<Option<&dyn Marker>> {
        self.check_submitted()?;
        self.wait_until_settled()?;
        let point = self.own_point().filter(|point| point.has_marker() || !point.is_known_passed());
        point.map(|point| Ok(&*point.marker()?.raw)).transpose()
    }

    pub fn state(&self) -> State {
        drop(self.check_inherited());
        let own = match (self.progress.load(Acquire), self.own_point()) {
            (WAITING, _) => State::Submitted,
            (RUNNING, _) => State::Running,
            (IN_STREAM, Some(point)) => point.state(&self.origin.errors),
            _ => State::Complete,
        };
        self.action().filter(|_| own == State::Submitted).map_or(own, |action| action.state().min(State::Running))
    }

    /// When the command reached a state. It waits for that state, and no longer.
    pub fn time(&self, state: State) -> Result<u64> {
        self.check_submitted()?;
        if !self.origin.profiling {
            return Err(Error::invalid("the event's queue was not made with property::queue::enable_profiling"));
        }
        if self.links.as_ref().is_some_and(|links| links.is_untimed) {
            return Err(Error::invalid("the event's graph was not finalized with property::graph::enable_profiling"));
        }
        let on_host = |state: State| self.times[state as usize].load(Relaxed);
        match state {
            State::Submitted => return Ok(on_host(state)),
            State::Running if self.is_settled() => self.check_inherited()?,
            State::Running if self.action().is_none() => self.sleep_until(RUNNING),
            State::Running => {}
            State::Complete => self.wait()?,
        }
        let ends_here = state == State::Complete && self.links.as_ref().is_some_and(|links| links.is_span);
        if let Some(action) = self.action().filter(|_| !ends_here) {
            return Ok(action.time(state)?.max(on_host(State::Submitted)));
        }
        let point = self.point.get();
        let Some(start) = point.map(Point::start_time).transpose().map_err(|error| self.failed(error))?.flatten()
        else {
            return Ok(on_host(state));
        };
        let length = point.filter(|_| state == State::Complete).map_or(Ok(0), Point::duration)?;
        Ok(start.max(on_host(State::Submitted)) + length)
    }

    /// The unfinished events that the user named as dependencies.
    pub fn dependencies(&self) -> impl Iterator<Item = Arc<Event>> {
        self.named().iter().filter_map(Weak::upgrade).filter(|event| !event.is_known_complete())
    }
}
