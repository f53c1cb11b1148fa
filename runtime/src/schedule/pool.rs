//! The streams of one queue: which of them takes a command, and what that must wait for there.

use super::{
    action::{Action, COUNTER_BYTES},
    event::Event,
    point::{CountedStream, End, Point},
    timeline::Entry,
};
use crate::{
    device::Device,
    driver::{Current, Memory, Priority, Stream},
    error::{Errors, Result},
    memory::block::Block,
    region::Region,
    trace,
};
use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

/// How many independent commands of an out-of-order queue can overlap. By default CUDA has this many hardware queues
/// to a GPU, so further streams would only share them.
const MOST_STREAMS: usize = 8;

/// The least scratch memory that a stream allocates. Growing it means waiting for the stream, so it starts large enough
/// for the partial results of most reductions, and then doubles.
const LEAST_SCRATCH: usize = 64 << 10;

/// How a queue uses its streams.
pub struct StreamSettings {
    pub in_order: bool,
    pub profiling: bool,
    pub priority: Priority,
    /// A stream of the program's, which the queue then uses alone.
    pub borrowed: Option<Box<dyn Stream>>,
}

pub struct StreamPool {
    pub device: &'static Device,
    in_order: bool,
    profiling: bool,
    is_traced: bool,
    priority: Priority,
    /// Each is opened when it is first needed.
    streams: [OnceLock<Arc<CountedStream>>; MOST_STREAMS],
    /// Counts the commands that found no idle stream, and so took the streams in turn.
    turn: AtomicUsize,
    /// Whether the program has the first stream, and may put work on it. From then on only that one is used.
    exposed: AtomicBool,
}

impl StreamPool {
    pub fn new(device: &'static Device, settings: StreamSettings) -> Result<StreamPool> {
        let StreamSettings { in_order, profiling, priority, borrowed } = settings;
        device.backend().check_owned()?;
        let (exposed, (streams, turn)) = (borrowed.is_some().into(), Default::default());
        let pool =
            StreamPool { device, in_order, profiling, is_traced: trace::is_on(), priority, streams, turn, exposed };
        if let Some(raw) = borrowed {
            pool.streams[0].get_or_init(|| CountedStream::new(device, raw, true));
        }
        pool.stream(0)?;
        device.note_queue();
        Ok(pool)
    }

    fn stream(&self, index: usize) -> Result<&Arc<CountedStream>> {
        if let Some(stream) = self.streams[index].get() {
            return Ok(stream);
        }
        let raw = self.device.open_stream(self.priority, self.profiling || self.is_traced)?;
        Ok(self.streams[index].get_or_init(|| CountedStream::new(self.device, raw, false)))
    }

    /// Gives the program a stream.
    pub fn expose(&self) -> Result<&dyn Stream> {
        self.exposed.store(true, Relaxed);
        Ok(&*self.stream(0)?.raw)
    }

    pub fn make_current(&self) -> Result<Current> {
        self.device.streams.map_or(Ok(Current::until(None)), |device| device.make_current())
    }

    fn may_have_native_work(&self) -> bool {
        self.exposed.load(Relaxed) && !self.device.is_disowned()
    }

    /// Waits for what the program itself put in a stream. A failure is also added to `errors`, if they are given.
    pub fn wait_for_native_work(&self, errors: Option<&Errors>) -> Result<()> {
        if self.may_have_native_work() { self.stream(0)?.synchronize(errors) } else { Ok(()) }
    }

    /// Whether work that the program itself put in a stream may be unfinished.
    pub fn has_native_work(&self) -> Result<bool> {
        Ok(self.may_have_native_work() && !self.stream(0)?.raw.is_idle()?)
    }

    /// The stream for a command that follows the given points.
    fn choose<'a>(&self, mut after: impl Iterator<Item = &'a Point>) -> Result<&Arc<CountedStream>> {
        if self.in_order || self.exposed.load(Relaxed) {
            return self.stream(0);
        }
        // The command stays in a dependency's stream if that ends with the dependency. It also does if the dependency
        // has no marker, since a marker made now would come after all of that stream's work anyway.
        let ours =
            |point: &Point| self.streams.iter().flat_map(OnceLock::get).find(|each| Arc::ptr_eq(each, &point.stream));
        if let Some(stream) = after.find_map(|point| ours(point).filter(|_| point.is_last() || !point.has_marker())) {
            return Ok(stream);
        }
        let idle = self.streams.iter().position(|stream| stream.get().is_none_or(|stream| stream.is_known_idle()));
        self.stream(idle.unwrap_or_else(|| self.turn.fetch_add(1, Relaxed) % MOST_STREAMS))
    }

    /// Puts an action in a stream, and gives its event a point. The events in `after` are settled, and those that have
    /// not passed are on devices that this one can wait for.
    ///
    /// If the action itself is refused, the event still gets its point, so what follows it follows its dependencies.
    /// After an earlier failure it has none.
    pub(super) fn put(&self, event: &Arc<Event>, after: &[Arc<Event>], action: &mut Action) -> Result<()> {
        let after = || after.iter().filter_map(|earlier| earlier.pending_point());
        let is_native = matches!(action, Action::Native(_));
        let _current = is_native.then(|| self.expose().and(self.make_current())).transpose()?;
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
        markers.iter().try_for_each(|marker| stream.raw.wait(&*marker.raw))?;
        let timer = self.profiling.then(|| stream.raw.timer()).transpose()?;
        let entry = self.is_traced.then(|| Entry::new(&mut end.timeline, self.device, &*stream.raw, action)).flatten();
        let starting = || {
            entry.iter().for_each(|entry| entry.start(&*stream.raw));
            timer.as_ref().map_or(Ok(()), |timer| timer.start(&*stream.raw))
        };
        let result = match action {
            Action::Native(task) => {
                let started = starting();
                // The task may use the runtime. What others put in meanwhile only makes the command end later.
                drop(end);
                task.call().unwrap_or_else(|thrown| event.origin.errors.add(thrown));
                end = stream.end.lock();
                started
            }
            _ => action.put_in(self.device, &*stream.raw, |bytes| scratch(stream, &mut end, bytes), &starting),
        };

        end.last = Arc::downgrade(event);
        let point = event.point.get_or_init(|| Point::next(stream, timer.filter(|_| result.is_ok())));
        if let Some(timer) = &point.timer {
            timer.stop(&*stream.raw, &point.mark(&mut end)?.raw);
        }
        if let Some(entry) = entry.filter(|_| result.is_ok()) {
            entry.end(&*stream.raw, action, event);
        }
        // Several independent kernels often read what one transfer brings, and a marker lets them use other streams.
        let is_shared_input = !self.in_order && matches!(action, Action::Upload(_) | Action::FromPeer(..));
        // The program may destroy a stream of its own while an event remains, so only a marker can be waited for.
        if is_shared_input || stream.is_borrowed {
            point.mark(&mut end)?;
        }
        drop(end);
        result
    }

    /// Whether [`StreamPool::put_as`] may be used, which times nothing.
    pub fn can_append(&self) -> bool {
        self.in_order && !self.profiling && !self.is_traced
    }

    /// Puts an action straight after an event that nothing else refers to, and makes that the action's event.
    /// Gives `None`, and does nothing, if the event cannot stand for another command.
    pub fn put_as(&self, event: &Arc<Event>, action: &mut Action) -> Option<Result<()>> {
        // The one weak reference is the stream's own, to its last command.
        let is_alone = Arc::strong_count(event) == 1 && Arc::weak_count(event) == 1 && !event.names_others();
        let point = event.point.get().filter(|point| is_alone && !point.has_marker() && point.is_last())?;
        let (stream, mut end) = (&point.stream, point.stream.end.lock());
        let result = action.put_in(self.device, &*stream.raw, |bytes| scratch(stream, &mut end, bytes), &|| Ok(()));
        point.advance();
        Some(result)
    }
}

/// The address of a stream's scratch memory, which is first made at least so large.
fn scratch(stream: &CountedStream, end: &mut End, bytes: usize) -> Result<usize> {
    if let Some((block, _)) = end.scratch.as_ref().filter(|(_, size)| *size >= bytes) {
        return Ok(block.address);
    }
    if end.scratch.is_some() {
        stream.synchronize(None)?;
    }
    let size = bytes.saturating_mul(2).max(LEAST_SCRATCH);
    let block = Block::new(stream.device, Memory::Device, size, 0)?;
    // SAFETY: the block is larger, and lasts as long as the stream has work.
    unsafe { stream.raw.fill(Region::run(block.address, COUNTER_BYTES), &[0], &|| Ok(())) }?;
    Ok(end.scratch.insert((block, size)).0.address)
}
