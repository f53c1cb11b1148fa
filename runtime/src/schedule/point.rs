//! Places in a stream, and how far the stream is known to have come.
//!
//! A command's place is just a number. A driver's marker costs a good part of a launch, so one is recorded only when
//! something is likely to wait for that very place.

use super::{
    action::Transfer,
    event::{Event, State},
    timeline::Timeline,
};
use crate::{
    device::Device,
    driver::{self, Timer},
    error::{Errors, Result},
    memory::block::Block,
    region::BRIEF_BYTES,
    sync::Lock,
};
use std::{
    cmp::Reverse,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicU64, Ordering::*},
    },
};

/// A driver's stream, with a count of its commands.
pub(super) struct CountedStream {
    pub device: &'static Device,
    pub raw: Box<dyn driver::Stream>,
    /// Whether the program made it. It may then destroy it while events of ours remain.
    pub is_borrowed: bool,
    /// How many commands were put in, and how many of those are known to be over.
    length: AtomicU64,
    passed: AtomicU64,
    /// Locked while anything is put in.
    pub end: Lock<End>,
}

/// What the next command in a stream needs to know.
#[derive(Default)]
pub(super) struct End {
    pub last: Weak<Event>,
    /// The latest marker, which every point before it can use.
    marker: Option<Mark>,
    /// The memory that launches share, since they run one after another, and its size.
    pub scratch: Option<(Block, usize)>,
    /// It is there from the first command that is traced.
    pub timeline: Option<Arc<Timeline>>,
}

/// A driver's marker, with the number of commands that come before it.
#[derive(Clone)]
pub(super) struct Mark {
    pub raw: Arc<dyn driver::Marker>,
    position: u64,
}

/// The end of a command in a stream.
pub(super) struct Point {
    pub stream: Arc<CountedStream>,
    position: AtomicU64,
    marker: OnceLock<Mark>,
    /// It is there if the queue profiles.
    pub timer: Option<Box<dyn Timer>>,
}

impl CountedStream {
    pub fn new(device: &'static Device, raw: Box<dyn driver::Stream>, is_borrowed: bool) -> Arc<CountedStream> {
        let (length, passed, end) = Default::default();
        Arc::new(CountedStream { device, raw, is_borrowed, length, passed, end })
    }

    /// Counts one more command, while the end is locked.
    fn lengthen(&self) -> u64 {
        let length = self.length.load(Relaxed) + 1;
        self.length.store(length, Release);
        length
    }

    pub fn is_known_idle(&self) -> bool {
        self.passed.load(Relaxed) == self.length.load(Relaxed)
    }

    /// Notes the end of a wait. After a failure nothing more will run, so that counts as passing too.
    ///
    /// The failure is added to `errors` first. Otherwise another thread could find nothing left to wait for, and no
    /// error either.
    fn reached(&self, position: u64, result: Result<()>, errors: Option<&Errors>) -> Result<()> {
        if let (Err(error), Some(errors)) = (&result, errors) {
            self.device.note_failure();
            errors.add(error.clone().into());
        }
        if result.is_ok() || errors.is_some() {
            self.passed.fetch_max(position, Release);
        }
        result
    }

    /// Waits for all that is in the stream. Without `errors`, a failure is left for the next wait to find again.
    pub fn synchronize(&self, errors: Option<&Errors>) -> Result<()> {
        let length = self.length.load(Acquire);
        self.reached(length, self.raw.synchronize(), errors)
    }
}

impl Drop for CountedStream {
    /// Lets the last launch finish before its scratch memory is freed.
    fn drop(&mut self) {
        let end = self.end.lock();
        match &end.marker {
            _ if end.scratch.is_none() || self.device.is_disowned() => {}
            Some(last) if self.is_borrowed => drop(last.raw.synchronize()),
            _ => drop(self.raw.synchronize()),
        }
    }
}

impl Point {
    /// The point of the command that was just put in a stream, whose end is locked.
    pub fn next(stream: &Arc<CountedStream>, timer: Option<Box<dyn Timer>>) -> Point {
        Point { stream: stream.clone(), position: stream.lengthen().into(), marker: OnceLock::new(), timer }
    }

    /// The point where a marker of the program's is. The stream serves only to count whether that has passed.
    pub fn at(stream: Arc<CountedStream>, marker: Arc<dyn driver::Marker>) -> Point {
        let position = stream.lengthen();
        Point { stream, position: position.into(), marker: Mark { raw: marker, position }.into(), timer: None }
    }

    /// Moves the point behind the command that was just put in its stream, whose end is locked.
    pub fn advance(&self) {
        self.position.store(self.stream.lengthen(), Relaxed);
    }

    fn position(&self) -> u64 {
        self.position.load(Relaxed)
    }

    pub fn is_known_passed(&self) -> bool {
        self.stream.passed.load(Acquire) >= self.position()
    }

    pub fn is_last(&self) -> bool {
        self.stream.length.load(Acquire) == self.position()
    }

    pub fn has_marker(&self) -> bool {
        self.marker.get().is_some()
    }

    /// A key that sorts points by stream, and then latest first.
    pub fn order(&self) -> (usize, Reverse<u64>) {
        (Arc::as_ptr(&self.stream).addr(), Reverse(self.position()))
    }

    /// Whether passing this point means passing the other.
    pub fn covers(&self, other: &Point) -> bool {
        Arc::ptr_eq(&self.stream, &other.stream) && self.position() >= other.position()
    }

    /// A marker at this point or, if the stream has moved on without one, as soon after it as can be had.
    pub fn marker(&self) -> Result<&Mark> {
        self.marker.get().map_or_else(|| self.mark(&mut self.stream.end.lock()), Ok)
    }

    /// The same, for a caller that has locked the stream's end.
    pub fn mark(&self, end: &mut End) -> Result<&Mark> {
        if let Some(marker) = self.marker.get() {
            return Ok(marker);
        }
        let marker = match end.marker.take().filter(|marker| marker.position >= self.position()) {
            Some(marker) => marker,
            None => Mark { raw: self.stream.raw.mark()?, position: self.stream.length.load(Relaxed) },
        };
        Ok(self.marker.get_or_init(|| end.marker.insert(marker).clone()))
    }

    /// Waits until the point is passed. A failure is also added to `errors`, which are those of the stream's queue.
    pub fn wait(&self, errors: &Errors) -> Result<()> {
        if self.is_known_passed() {
            return Ok(());
        }
        match self.marker.get() {
            Some(marker) => self.stream.reached(marker.position, marker.raw.synchronize(), Some(errors)),
            None => self.stream.synchronize(Some(errors)),
        }
    }

    /// Does a brief download in this point's stream and waits for it, if the stream ends here. Returns whether that
    /// worked; if not, the caller waits and downloads as usual, and meets any failure then.
    pub fn download_behind(&self, transfer: &Transfer) -> bool {
        let position = self.position();
        transfer.bytes <= BRIEF_BYTES
            && self.is_last()
            && !self.stream.is_borrowed
            && self.stream.reached(position, transfer.download(&*self.stream.raw), None).is_ok()
    }

    /// How far the command has come. Only a timed one can be seen to wait for its turn; any other counts as running.
    /// A failure is added to `errors`, and makes the command complete.
    pub fn state(&self, errors: &Errors) -> State {
        if self.is_known_passed() {
            return State::Complete;
        }
        let (position, is_complete) = match self.marker() {
            Ok(marker) => (marker.position, marker.raw.is_complete()),
            // Having no marker does not mean that the device has failed, so the command may well be running.
            Err(_) => (self.position(), self.stream.raw.is_idle()),
        };
        match (is_complete, &self.timer) {
            (Ok(false), Some(timer)) if timer.has_started() == Ok(false) => State::Submitted,
            (Ok(false), _) => State::Running,
            (result, _) => {
                drop(self.stream.reached(position, result.map(drop), Some(errors)));
                State::Complete
            }
        }
    }

    /// Waits for a timed command to start, and gives when it did on the host's clock.
    pub fn start_time(&self) -> Result<Option<u64>> {
        self.timer.as_ref().map(|timer| timer.start_time()).transpose()
    }

    /// Waits for a timed command to end, and gives how long it took.
    pub fn duration(&self) -> Result<u64> {
        let (Some(timer), Some(end)) = (&self.timer, self.marker.get()) else { return Ok(0) };
        end.raw.synchronize()?;
        timer.nanoseconds_until(&*end.raw)
    }
}
