//! Has a device time the commands in its streams for a trace.
//!
//! A command's record is kept until the device has passed it. Later commands in the stream pass such records on, and the
//! end of the program does so with the last ones. Nothing here waits for a device, and no failure here fails a command:
//! that only goes without its times.

use super::{action::Action, describe, event::Event};
use crate::{
    device::Device,
    driver::{Marker, Stream, Timer},
    error::Result,
    process::now,
    sync::Lock,
    trace::{self, Place, Record},
};
use std::{cell::Cell, collections::VecDeque, ops::Range, sync::Arc};

/// Every timeline, in the order of their numbers. One that only this refers to has lost its stream, and goes to the next.
static ALL: Lock<Vec<Arc<Timeline>>> = Lock::new(Vec::new());

/// The commands of one stream that are not in the trace yet.
pub(super) struct Timeline {
    device: &'static Device,
    number: usize,
    pending: Lock<VecDeque<(Record, Option<Bounds>)>>,
}

/// What a command lies between.
struct Bounds {
    submitted: u64,
    timer: Box<dyn Timer>,
    end: Arc<dyn Marker>,
}

/// A command while it is put in its stream.
pub(super) struct Entry {
    timeline: Arc<Timeline>,
    timer: Option<Box<dyn Timer>>,
    /// When the timer was started, if it was.
    submitted: Cell<Option<u64>>,
}

pub fn lock_for_fork() -> impl Sized {
    ALL.lock()
}

/// Adds every complete command to the trace. It must be called before a driver shuts down.
pub(super) fn collect_all() {
    let all = ALL.lock().clone();
    all.iter().filter(|timeline| !timeline.device.is_disowned()).for_each(|timeline| timeline.collect());
}

impl Timeline {
    /// A timeline for a stream that has none.
    fn take(device: &'static Device, stream: &dyn Stream) -> Arc<Timeline> {
        let is_unused = |timeline: &&Arc<Timeline>| timeline.device == device && Arc::strong_count(timeline) == 1;
        let mut unused: Vec<_> = ALL.lock().iter().filter(is_unused).cloned().collect();
        let mut empty = None;
        stream.observe(&mut || {
            empty = unused.drain(..).inspect(|timeline| timeline.collect()).find(|it| it.pending.lock().is_empty());
        });
        empty.unwrap_or_else(|| {
            let mut all = ALL.lock();
            let number = all.iter().rfind(|timeline| timeline.device == device).map_or(1, |last| last.number + 1);
            all.push_mut(Arc::new(Timeline { device, number, pending: Lock::default() })).clone()
        })
    }

    /// Adds the commands that are over to the trace.
    fn collect(&self) {
        let mut pending = self.pending.lock();
        while let Some((_, bounds)) = pending.front() {
            let times = match bounds.as_ref().map(Bounds::times) {
                Some(Ok(None)) => return,
                Some(Ok(times)) => times,
                Some(Err(_)) | None => None,
            };
            pending.pop_front().iter().for_each(|(record, _)| trace::add(record, times.clone()));
        }
    }
}

impl Bounds {
    /// It is `None` until the command is complete.
    fn times(&self) -> Result<Option<Range<u64>>> {
        if !self.end.is_complete()? {
            return Ok(None);
        }
        let start = self.timer.start_time()?.max(self.submitted);
        Ok(Some(start..start + self.timer.nanoseconds_until(&*self.end)?))
    }
}

impl Entry {
    /// Prepares to time an action, if it does any work. `timeline` is the stream's, whose end is locked.
    #[cold]
    pub fn new(
        timeline: &mut Option<Arc<Timeline>>,
        device: &'static Device,
        stream: &dyn Stream,
        action: &Action,
    ) -> Option<Box<Entry>> {
        if matches!(action, Action::Nothing | Action::Advise(..)) {
            return None;
        }
        let (timeline, mut timer) = (timeline.get_or_insert_with(|| Timeline::take(device, stream)).clone(), None);
        stream.observe(&mut || {
            timeline.collect();
            timer = stream.timer().ok();
        });
        Some(Box::new(Entry { timeline, timer, submitted: Cell::new(None) }))
    }

    #[cold]
    pub fn start(&self, stream: &dyn Stream) {
        let submitted = now();
        self.submitted.set(self.timer.as_ref().and_then(|timer| timer.start(stream).ok()).map(|()| submitted));
    }

    /// Is called once the action is in the stream.
    #[cold]
    pub fn end(self, stream: &dyn Stream, action: &Action, event: &Event) {
        let Entry { timeline, timer, submitted } = self;
        let (mut started, mut bounds) = (timer.zip(submitted.get()), None);
        stream.observe(&mut || {
            bounds = started.take().and_then(|(timer, submitted)| {
                let end = stream.mark().ok()?;
                timer.stop(stream, &end);
                Some(Bounds { submitted, timer, end })
            })
        });
        if let Some(record) = describe::on_device(action, timeline.device, event.cause()) {
            let place = Place::Stream(describe::name_of(timeline.device), timeline.number);
            timeline.pending.lock().push_back((Record { place, ..record }, bounds));
        }
        super::exit::drain_again_if_exiting();
    }
}
