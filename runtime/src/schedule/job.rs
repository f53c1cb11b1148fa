//! Starting commands as their dependencies allow.

use super::{
    action::Action,
    event::{Event, State},
    streams::Streams,
    workers,
};
use crate::foreign::Owned;
use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

#[derive(Clone)]
pub enum Place {
    Host,
    Gpu(Arc<Streams>),
}

/// A command that has yet to run.
pub struct Job {
    pub after: Vec<Arc<Event>>,
    pub place: Place,
    pub action: Action,
    /// What is dropped when the action is over. Only a job on the host has any.
    pub kept: Vec<Owned>,
}

/// A host job whose dependencies are settled.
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
            // Brief jobs go to a worker too: a thread that only let go of a buffer must not run a long chain of them.
            // Nor must it run the program's code.
            let is_put = matches!(job.place, Place::Gpu(_)) && !job.action.is_open_ended();
            if is_put || matches!(job.action, Action::Nothing) && job.is_immediate() {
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
        match self.place {
            Place::Gpu(_) => true,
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

    pub(super) fn run(&mut self, event: &Arc<Event>) {
        let result = match &self.place {
            Place::Gpu(streams) => {
                event.stamp(State::Running);
                if event.names_others() {
                    event.inherit_origins();
                }
                streams.put(event, &self.after, &mut self.action).map_err(Into::into)
            }
            Place::Host => {
                // A download straight behind what it follows needs no wait in between.
                if let ([only], Action::Download { device, to, from }) = (&self.after[..], &self.action)
                    && only.origin.device == *device
                    && only.point.get().is_some_and(|point| point.download_behind(*to, *from))
                {
                    self.action = Action::Nothing;
                }
                let waited = self.after.iter().try_for_each(|earlier| earlier.wait());
                if event.names_others() {
                    event.inherit_origins();
                }
                if let (Ok(()), Action::Guarded(guarded)) = (&waited, &mut self.action) {
                    guarded.run(event)
                } else {
                    event.begin();
                    // A GPU's failure is its own queue's to report, but nothing can be done with what it left.
                    waited.map_err(Into::into).and_then(|()| self.action.run_on_host())
                }
            }
        };
        if let Err(failure) = result {
            event.origin.errors.add(failure);
        }
    }
}

/// Counts a queue's jobs that could not run at once.
#[derive(Default)]
pub struct Backlog {
    added: AtomicUsize,
    pub(super) removed: AtomicUsize,
    /// How many a device is working on.
    pub(super) running: AtomicUsize,
    /// The value of `added` at which to look at the backlog again.
    next_look: AtomicUsize,
}

impl Backlog {
    const LIMIT: usize = 4096;
    const STEP: usize = 1024;
    /// How many milliseconds without progress show that the backlog waits for the program itself.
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
        while added.saturating_sub(removed) > Self::LIMIT && stalled < Self::PATIENCE {
            thread::sleep(Duration::from_millis(1));
            let before = std::mem::replace(&mut removed, self.removed.load(Relaxed));
            // After a fork, the count may be of the parent's threads.
            let is_working = self.running.load(Relaxed) > 0 && workers::has_device_work();
            stalled = if removed == before && !is_working { stalled + 1 } else { 0 };
        }
        self.next_look.store(added + Self::STEP, Relaxed);
    }
}
