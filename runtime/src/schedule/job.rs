//! Starting commands as their dependencies allow.

use super::{
    action::Action,
    describe,
    event::{Event, Origin, State},
    pool::StreamPool,
    workers,
};
use crate::{
    device::HOST,
    error::{Failure, Result},
    foreign::Owned,
    trace,
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

/// Where a job runs.
#[derive(Clone)]
pub enum Place {
    Host,
    Streams(Arc<StreamPool>),
}

/// A command that has yet to run.
pub struct Job {
    pub after: Vec<Arc<Event>>,
    pub place: Place,
    pub action: Action,
    /// What is dropped when the action is over. Only a job on the host has any.
    pub kept: Vec<Arc<Owned>>,
}

/// A job whose dependencies are settled, and that needs a worker.
pub(super) type Ready = (Arc<Event>, Box<Job>);

/// Starts the job now, or has it started when its dependencies are settled.
pub fn start(event: &Arc<Event>, job: Job) {
    if !event.is_hold() && job.after.iter().all(|earlier| earlier.is_settled()) && job.is_immediate() {
        return workers::hand_over(follow(job.run_here(event)));
    }
    event.origin.backlog.added.fetch_add(1, Relaxed);
    event.ticket.store(workers::next_ticket(), Relaxed);
    job.after.iter().filter(|earlier| !earlier.is_settled()).for_each(|earlier| earlier.block(event));
    event.park(Box::new(job));
    unblock(event);
}

/// Starts a host job that the caller is about to wait for. This thread runs it if it can, rather than wake another.
pub fn start_and_run(event: &Arc<Event>, job: Job) {
    if job.after.iter().all(|earlier| earlier.is_settled()) {
        workers::hand_over(follow(job.run_here(event)));
    } else {
        start(event, job);
    }
}

/// Drops a value once some commands are complete, without waiting for that.
pub fn drop_after(mut after: Vec<Arc<Event>>, value: impl Send + 'static) {
    after.retain(|event| !event.is_known_complete() && !event.is_inherited());
    if !after.is_empty() {
        // The commands' own queues report their failures, so this job's go to no one.
        let event = Event::for_transfer(Origin::without_queue(&HOST));
        let kept = vec![Arc::new(Owned::boxed(value))];
        start(&event, Job { after, place: Place::Host, action: Action::Nothing, kept });
    }
}

pub(super) fn unblock(event: &Arc<Event>) {
    workers::hand_over(follow(vec![event.clone()]));
}

/// Removes one blocker from each event, and runs all that this sets free and that needs no worker. Returns the rest.
#[inline]
pub(super) fn follow(mut events: Vec<Arc<Event>>) -> Vec<Ready> {
    let (mut ready, mut next) = (Vec::new(), Vec::new());
    while !events.is_empty() {
        for event in events.drain(..) {
            let Some(job) = event.unblocked() else { continue };
            // This may be a thread of the program that only let go of a host accessor. It puts work in streams, which
            // is quick. It leaves the program's own code to a worker, and even brief jobs on the host, since there may
            // be a long chain of them.
            let is_put = matches!(job.place, Place::Streams(_)) && !job.action.is_open_ended();
            if (is_put || matches!(job.action, Action::Nothing)) && job.is_immediate() {
                next.append(&mut job.run_here(&event));
                event.origin.backlog.removed.fetch_add(1, Relaxed);
            } else {
                ready.push((event, job));
            }
        }
        std::mem::swap(&mut events, &mut next);
    }
    ready
}

impl Job {
    /// Whether the job takes next to no time, given that its dependencies are settled.
    fn is_immediate(&self) -> bool {
        match &self.place {
            Place::Streams(streams) => out_of_reach(&self.after, streams).next().is_none(),
            Place::Host => {
                self.action.is_brief()
                    && self.kept.is_empty()
                    && self.after.iter().all(|earlier| earlier.is_known_complete())
                    && !(self.action.is_wide() && workers::has_wide_work())
            }
        }
    }

    /// Runs the job on this thread, settles its event, and returns the events that follow.
    fn run_here(mut self, event: &Arc<Event>) -> Vec<Arc<Event>> {
        self.run(event);
        event.settle()
    }

    /// Runs the job on this thread. Its dependencies are settled.
    pub(super) fn run(&mut self, event: &Arc<Event>) {
        let result = match &self.place {
            Place::Streams(streams) => put(streams, event, &self.after, &mut self.action).map_err(Into::into),
            Place::Host => run_on_host(event, &self.after, &mut self.action),
        };
        if let Err(failure) = result {
            self.fail(event, failure);
        }
    }

    #[cold]
    pub(super) fn fail(&self, event: &Event, failure: Failure) {
        if let Action::Download(source, _) | Action::FromPeer(source, _) = self.action {
            source.note_failure();
        }
        // Later jobs take this one's end to mean that all it follows is over. A point in a stream sees to that, but a
        // job may fail before it has one, and a lost event's point is not looked at.
        if event.point.get().is_none() || event.carries_contents() {
            drop(Event::wait_for_all(&self.after).and(event.wait_for_point()));
        }
        event.fail(failure);
    }
}

/// The unfinished commands on devices that a queue's streams cannot wait for.
fn out_of_reach<'a>(after: &'a [Arc<Event>], streams: &'a StreamPool) -> impl Iterator<Item = &'a Arc<Event>> {
    after
        .iter()
        .filter(|earlier| earlier.pending_point().is_some_and(|at| !streams.device.can_wait_for(at.stream.device)))
}

fn put(streams: &StreamPool, event: &Arc<Event>, after: &[Arc<Event>], action: &mut Action) -> Result<()> {
    let waited = Event::wait_for_all(out_of_reach(after, streams));
    event.stamp(State::Running);
    if event.names_others() {
        event.inherit_origins();
    }
    waited?;
    after.iter().try_for_each(|earlier| earlier.check_inherited().and_then(|()| earlier.check_loss()))?;
    streams.put(event, after, action)
}

fn run_on_host(event: &Event, after: &[Arc<Event>], action: &mut Action) -> std::result::Result<(), Failure> {
    // A download can go in the stream of the one command that it follows, which saves waiting twice. A trace
    // could then not tell the two apart.
    if let ([only], Action::Download(device, transfer)) = (after, &*action)
        && let Some(point) = only.point.get().filter(|point| point.stream.device == *device && !only.is_lost())
        && !trace::is_on()
        && point.download_behind(transfer)
    {
        *action = Action::Nothing;
    }
    let waited = Event::wait_for_all(after);
    if event.names_others() {
        event.inherit_origins();
    }
    if let (Ok(()), Action::Guarded(guarded)) = (&waited, &mut *action) {
        return guarded.run(event);
    }
    event.begin();
    // A device's failure is its own queue's to report, but this job cannot use what that left, and so fails too.
    waited?;
    let _span = trace::span(|| describe::on_host(action, event));
    action.run_on_host()
}

/// Counts a queue's jobs that could not run at once.
#[derive(Default)]
pub struct Backlog {
    added: AtomicUsize,
    pub(super) removed: AtomicUsize,
    /// How many are running on a worker, other than host tasks.
    pub(super) running: AtomicUsize,
    /// The value of `added` at which to look at the backlog again.
    next_look: AtomicUsize,
}

impl Backlog {
    /// How many jobs may be pending before `submit` waits. Each holds its arguments, so this bounds their memory.
    const LIMIT: usize = 4096;
    /// How many jobs are submitted between two looks. A look at a backlog that stands still takes `PATIENCE`, so the
    /// cost is spread over this many.
    const STEP: usize = 1024;
    /// After this many milliseconds without progress, the backlog is taken to wait for the program itself, as behind a
    /// host accessor. Waiting for it to shrink would then never end.
    const PATIENCE: u32 = 10;

    /// Keeps the submitting thread from getting ever further ahead of the device, as a GPU's driver does.
    #[inline]
    pub fn throttle(&self) {
        let added = self.added.load(Relaxed);
        if added > self.next_look.load(Relaxed) {
            self.wait_while_shrinking(added);
        }
    }

    #[cold]
    fn wait_while_shrinking(&self, added: usize) {
        let (mut removed, mut stalled) = (self.removed.load(Relaxed), 0);
        let _span = (added.saturating_sub(removed) > Self::LIMIT).then(|| trace::wait("wait for room in queue"));
        while added.saturating_sub(removed) > Self::LIMIT && stalled < Self::PATIENCE {
            thread::sleep(Duration::from_millis(1));
            let before = std::mem::replace(&mut removed, self.removed.load(Relaxed));
            // In the child of a fork, `running` may count jobs of the parent's threads, so the pool must agree.
            let is_working = self.running.load(Relaxed) > 0 && workers::has_device_work();
            stalled = if removed == before && !is_working { stalled + 1 } else { 0 };
        }
        self.next_look.store(added + Self::STEP, Relaxed);
    }
}
