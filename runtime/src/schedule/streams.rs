//! A GPU queue's streams.
//!
//! A command's place in a stream is a number. A CUDA event, here a *marker*, costs a good part of a launch, so one is
//! recorded only when something is likely to wait for that very place.

use super::{
    action::{Action, BRIEF_BYTES, COUNTER_BYTES, download},
    clock::{Anchor, Clock},
    event::{Event, State},
};
use crate::{
    cuda::{self, Memory, Priority},
    device::Device,
    error::Result,
    memory::{block::Block, region::Region},
    queue::Settings,
    sync::Lock,
};
use std::{
    cmp::Reverse,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::*},
    },
};

/// How many independent commands of an out-of-order queue can overlap.
const MOST_STREAMS: usize = 8;

/// The GPUs that have had a stream.
static USED: Lock<Vec<&'static cuda::Device>> = Lock::new(Vec::new());

pub struct Streams {
    device: &'static Device,
    in_order: bool,
    priority: Priority,
    /// The GPU's clock, if the queue profiles.
    clock: Option<&'static Clock>,
    streams: [OnceLock<Arc<Stream>>; MOST_STREAMS],
    turn: AtomicUsize,
    /// Whether the program has the first stream, and may put work on it. From then on only that one is used.
    exposed: AtomicBool,
}

struct Stream {
    raw: cuda::Stream,
    /// How many commands were put in, and how many of those are known to be complete.
    length: AtomicU64,
    passed: AtomicU64,
    /// Locked while anything is put in.
    end: Lock<End>,
    is_timed: bool,
}

#[derive(Default)]
struct End {
    last: Weak<Event>,
    marker: Option<Arc<Marker>>,
    /// The memory that launches share, since they run one after another, and its size.
    scratch: Option<(Block, usize)>,
}

struct Marker {
    raw: Arc<cuda::Event>,
    /// How many commands come before it.
    position: u64,
}

/// The end of a command in a stream.
pub struct Point {
    stream: Arc<Stream>,
    position: AtomicU64,
    marker: OnceLock<Arc<Marker>>,
    /// A timed marker before the command, and what to time that from, if the queue profiles.
    start: Option<(cuda::Event, Arc<Anchor>)>,
}

/// Waits for every GPU that was used. Failures are left for the queues to report.
pub(super) fn wait_for_all() {
    let used = if cuda::is_disowned() { Vec::new() } else { USED.lock().clone() };
    used.iter().for_each(|gpu| drop(gpu.synchronize()));
}

impl Streams {
    pub fn new(device: &'static Device, settings: Settings) -> Result<Streams> {
        let (Settings { in_order, profiling, priority, stream, .. }, (streams, turn)) = (settings, Default::default());
        cuda::check_owned()?;
        let clock = profiling.then(|| device.clock()).transpose()?;
        let streams = Streams { device, in_order, priority, clock, streams, turn, exposed: stream.is_some().into() };
        if let Some(raw) = stream {
            streams.streams[0].get_or_init(|| Stream::new(raw, profiling));
        }
        streams.stream(0)?;
        let (gpu, mut used) = (device.cuda()?, USED.lock());
        if !used.iter().any(|each| std::ptr::eq(*each, gpu)) {
            used.push(gpu);
        }
        Ok(streams)
    }

    fn stream(&self, index: usize) -> Result<&Arc<Stream>> {
        if let Some(stream) = self.streams[index].get() {
            return Ok(stream);
        }
        let raw = cuda::Stream::with_priority(self.device.cuda()?, self.priority)?;
        Ok(self.streams[index].get_or_init(|| Stream::new(raw, self.clock.is_some())))
    }

    /// Gives the program a stream.
    pub fn expose(&self) -> Result<&cuda::Stream> {
        self.exposed.store(true, Relaxed);
        Ok(&self.stream(0)?.raw)
    }

    pub fn enter(&self) -> Result<cuda::Current> {
        Ok(self.device.cuda()?.enter()?)
    }

    /// Waits for what the program itself put in a stream.
    pub fn wait_for_native_work(&self) -> Result<()> {
        if self.exposed.load(Relaxed) && !cuda::is_disowned() { self.stream(0)?.synchronize() } else { Ok(()) }
    }

    /// Whether work that the program itself put in a stream may be unfinished.
    pub fn has_native_work(&self) -> Result<bool> {
        Ok(self.exposed.load(Relaxed) && !cuda::is_disowned() && !self.stream(0)?.raw.is_idle()?)
    }

    /// The stream for a command that follows the given points.
    fn choose<'a>(&self, mut after: impl Iterator<Item = &'a Point>) -> Result<&Arc<Stream>> {
        if self.in_order || self.exposed.load(Relaxed) {
            return self.stream(0);
        }
        // Leaving a dependency's stream gains nothing if it ends there, or has no marker of its own to wait for.
        let ours =
            |point: &Point| self.streams.iter().flat_map(OnceLock::get).find(|each| Arc::ptr_eq(each, &point.stream));
        if let Some(stream) =
            after.find_map(|point| ours(point).filter(|_| point.is_last() || point.marker.get().is_none()))
        {
            return Ok(stream);
        }
        let is_idle = |stream: &Arc<Stream>| stream.passed.load(Relaxed) == stream.length.load(Relaxed);
        let idle = self.streams.iter().position(|stream| stream.get().is_none_or(is_idle));
        self.stream(idle.unwrap_or_else(|| self.turn.fetch_add(1, Relaxed) % MOST_STREAMS))
    }

    /// Puts an action in a stream, after some settled events, and gives its event a point.
    pub(super) fn put(&self, event: &Arc<Event>, after: &[Arc<Event>], action: &mut Action) -> Result<()> {
        let after = || after.iter().filter_map(|earlier| earlier.point.get()).filter(|point| !point.is_known_passed());
        let _current = matches!(action, Action::Native(_)).then(|| self.expose().and(self.enter())).transpose()?;
        let stream = self.choose(after())?;
        let elsewhere = after().filter(|point| !Arc::ptr_eq(&point.stream, stream));
        let markers = elsewhere.map(Point::marker).collect::<Result<Vec<_>>>()?;

        let mut end = stream.end.lock();
        // The program may yet wait for an event that it has kept, and must not then wait for this command too.
        let previous = end.last.upgrade();
        if let Some(point) = previous.as_ref().filter(|previous| previous.has_users()).and_then(|kept| kept.point.get())
            && !point.is_known_passed()
        {
            point.mark(&mut end)?;
        }
        markers.iter().try_for_each(|marker| stream.raw.wait(&marker.raw))?;
        let timer = |clock: &Clock| Result::Ok((cuda::Event::new(stream.raw.device(), true)?, clock.anchor()?));
        let start = self.clock.map(timer).transpose()?;
        let starting = || start.as_ref().map_or(Ok(()), |(start, _)| stream.raw.record(start));
        // A command that fails keeps its point, so that what follows it still follows its dependencies.
        let result = match action {
            Action::Native(task) => {
                let started = starting();
                // The task may use the runtime. What others put in meanwhile only makes the command end later.
                drop(end);
                task.call().unwrap_or_else(|thrown| event.origin.errors.add(thrown));
                end = stream.end.lock();
                started.map_err(Into::into)
            }
            _ => action.put_in(&stream.raw, |bytes| self.scratch(stream, &mut end, bytes), starting),
        };

        let position = stream.lengthen();
        end.last = Arc::downgrade(event);
        let start = start.filter(|_| result.is_ok());
        let point = event.point.get_or_init(|| Point {
            stream: stream.clone(),
            position: position.into(),
            marker: OnceLock::new(),
            start,
        });
        if let Some((clock, (_, anchor))) = self.clock.zip(point.start.as_ref()) {
            clock.note_end(Arc::as_ptr(stream).addr(), anchor.clone(), point.mark(&mut end)?.raw.clone());
        }
        // Several independent kernels often read what one upload brings.
        // The program may destroy a stream of its own while an event remains, so only a marker can be waited for.
        if !self.in_order && matches!(action, Action::Upload { .. }) || stream.raw.is_borrowed {
            point.mark(&mut end)?;
        }
        drop(end);
        result
    }

    /// Puts an action straight after an event that nothing else refers to, and makes that the action's event.
    /// Gives `None`, and does nothing, if the event cannot stand for another command.
    pub fn put_as(&self, event: &Arc<Event>, action: &mut Action) -> Option<Result<()>> {
        // The one weak reference is the stream's own, to its last command.
        let is_alone = Arc::strong_count(event) == 1 && Arc::weak_count(event) == 1 && !event.names_others();
        let point = event.point.get().filter(|point| is_alone && point.marker.get().is_none() && point.is_last())?;
        let (stream, mut end) = (&point.stream, point.stream.end.lock());
        let result = action.put_in(&stream.raw, |bytes| self.scratch(stream, &mut end, bytes), || Ok(()));
        point.position.store(stream.lengthen(), Relaxed);
        Some(result)
    }

    fn scratch(&self, stream: &Stream, end: &mut End, bytes: usize) -> Result<usize> {
        if let Some((block, _)) = end.scratch.as_ref().filter(|(_, size)| *size >= bytes) {
            return Ok(block.address);
        }
        if end.scratch.is_some() {
            stream.synchronize()?;
        }
        let size = bytes.saturating_mul(2).max(64 << 10);
        let block = Block::new(self.device, Memory::Device, size, 0)?;
        // SAFETY: the block is larger, and lasts as long as the stream has work.
        unsafe { stream.raw.fill(block.address as _, &[0], COUNTER_BYTES) }?;
        Ok(end.scratch.insert((block, size)).0.address)
    }
}

impl Stream {
    fn new(raw: cuda::Stream, is_timed: bool) -> Arc<Stream> {
        let (length, passed, end) = Default::default();
        Arc::new(Stream { raw, length, passed, end, is_timed })
    }

    /// Counts one more command, while the end is locked.
    fn lengthen(&self) -> u64 {
        let length = self.length.load(Relaxed) + 1;
        self.length.store(length, Release);
        length
    }

    /// Notes the end of a wait. After a failure nothing more will run, so that counts as passing too.
    fn reached(&self, position: u64, result: cuda::Result<()>) -> Result<()> {
        self.passed.fetch_max(position, Release);
        Ok(result?)
    }

    fn synchronize(&self) -> Result<()> {
        let length = self.length.load(Acquire);
        self.reached(length, self.raw.synchronize())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let end = self.end.lock();
        match &end.marker {
            _ if cuda::is_disowned() || end.scratch.is_none() => {}
            Some(last) if self.raw.is_borrowed => drop(last.raw.synchronize()),
            _ => drop(self.synchronize()),
        }
    }
}

impl Point {
    /// The point where a CUDA event is. It has a stream to itself, which only counts whether it has passed.
    pub(super) fn at(native: cuda::Event) -> Point {
        let stream = Stream::new(cuda::Stream::default_of(native.device()), false);
        let position = stream.lengthen();
        let marker = Arc::new(Marker { raw: Arc::new(native), position });
        Point { stream, position: position.into(), marker: marker.into(), start: None }
    }

    /// A CUDA event at this point or soon after it, which lives as long as the point. One that has passed may have none.
    pub(super) fn native(&self) -> Result<Option<&cuda::Event>> {
        Ok(if self.marker.get().is_none() && self.is_known_passed() { None } else { Some(&self.marker()?.raw) })
    }

    fn position(&self) -> u64 {
        self.position.load(Relaxed)
    }

    pub(super) fn is_known_passed(&self) -> bool {
        self.stream.passed.load(Acquire) >= self.position()
    }

    fn is_last(&self) -> bool {
        self.stream.length.load(Acquire) == self.position()
    }

    /// A key that sorts points by stream, and then latest first.
    pub(super) fn order(&self) -> (usize, Reverse<u64>) {
        (Arc::as_ptr(&self.stream).addr(), Reverse(self.position()))
    }

    /// Whether passing this point means passing the other.
    pub(super) fn covers(&self, other: &Point) -> bool {
        Arc::ptr_eq(&self.stream, &other.stream) && self.position() >= other.position()
    }

    /// A marker at this point or, if the stream has moved on without one, as soon after it as can be had.
    fn marker(&self) -> Result<&Marker> {
        self.marker.get().map_or_else(|| self.mark(&mut self.stream.end.lock()), |marker| Ok(marker))
    }

    fn mark(&self, end: &mut End) -> Result<&Marker> {
        if let Some(marker) = self.marker.get() {
            return Ok(marker);
        }
        let marker = match end.marker.take().filter(|marker| marker.position >= self.position()) {
            Some(marker) => marker,
            None => {
                let raw = Arc::new(cuda::Event::new(self.stream.raw.device(), self.stream.is_timed)?);
                self.stream.raw.record(&raw)?;
                Arc::new(Marker { raw, position: self.stream.length.load(Relaxed) })
            }
        };
        Ok(self.marker.get_or_init(|| end.marker.insert(marker).clone()))
    }

    pub(super) fn wait(&self) -> Result<()> {
        if self.is_known_passed() {
            return Ok(());
        }
        match self.marker.get() {
            Some(marker) => self.stream.reached(marker.position, marker.raw.synchronize()),
            None => self.stream.synchronize(),
        }
    }

    /// Does a brief copy to the host in this point's stream and waits for it, if the stream ends here. Returns
    /// whether that worked; a failure shows again in the next wait.
    pub(super) fn download_behind(&self, to: Region, from: Region) -> bool {
        let (raw, position) = (&self.stream.raw, self.position());
        from.size() <= BRIEF_BYTES
            && self.is_last()
            && !raw.is_borrowed
            && download(raw, to, from).is_ok()
            && self.stream.reached(position, Ok(())).is_ok()
    }

    /// Only a timed command can be seen to wait for its turn.
    pub(super) fn state(&self) -> Result<State> {
        if self.is_known_passed() {
            return Ok(State::Complete);
        }
        let marker = self.marker()?;
        match marker.raw.is_complete() {
            Ok(false) => match &self.start {
                Some((start, _)) if start.is_complete() == Ok(false) => Ok(State::Submitted),
                _ => Ok(State::Running),
            },
            result => self.stream.reached(marker.position, result.map(drop)).map(|()| State::Complete),
        }
    }

    /// Waits for a timed command to start, and gives when it did on the host's clock.
    pub(super) fn start_time(&self) -> Result<Option<u64>> {
        let Some((start, anchor)) = &self.start else { return Ok(None) };
        start.synchronize()?;
        anchor.time_of(start).map(Some)
    }

    /// Waits for a timed command to end, and gives how long it took.
    pub(super) fn length(&self) -> Result<u64> {
        let (Some((start, _)), Some(end)) = (&self.start, self.marker.get()) else { return Ok(0) };
        end.raw.synchronize()?;
        Ok(end.raw.nanoseconds_since(start)?)
    }
}
