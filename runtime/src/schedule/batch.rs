//! Several actions that go into a stream as one graph of the device's.
//!
//! Whoever makes a batch vouches for its actions' addresses. That is the reason for each `unsafe` block here.

use super::{
    action::{Action, COUNTER_BYTES},
    describe,
};
use crate::{
    device::Device,
    driver::{Graph, Memory, Starting, Step, Stream},
    error::{Error, Result, warn},
    memory::block::Block,
    process::now,
    region::Region,
    sync::Lock,
    trace::Record,
};
use generated::ErrorCode;
use std::{
    borrow::Cow,
    ops::RangeInclusive,
    sync::{Arc, Once, OnceLock, Weak},
};

/// A batch is loaded again whenever its age has doubled, but within these bounds on the nanoseconds between two loads.
/// A back end may compile better code for a kernel in the background, and this is how a graph comes to use that.
const RELOAD: RangeInclusive<u64> = 10_000_000..=1_000_000_000;

/// The runs of all batches with one [`Holder`] must follow each other, since they share its scratch memory.
pub struct Batch {
    /// Each action, with the positions of the earlier ones that it follows. The device can hold them all.
    steps: Vec<(Action, Vec<usize>)>,
    holder: Arc<Holder>,
    record: OnceLock<Record>,
}

/// A graph of the device's. A batch that replaces another takes over its holder, and so costs only what has changed.
/// A batch is loaded when its turn comes, so that replacing it leaves alone the runs that are still held back.
#[derive(Default)]
pub struct Holder(Lock<Held>);

#[derive(Default)]
struct Held {
    /// What was last loaded. If there is no graph, the device refused it.
    batch: Weak<Batch>,
    graph: Option<Box<dyn Graph>>,
    /// When that was first loaded, and when it is to be loaded again.
    first_load: u64,
    next_load: u64,
    /// Launches may run side by side, so each has a part of this to itself.
    scratch: Option<(Block, usize)>,
    /// Whether the launches' counters in it are zero.
    is_clear: bool,
}

/// How much of a holder's scratch memory an action takes.
fn scratch_bytes(action: &Action) -> usize {
    match action {
        Action::Launch(launch) => launch.scratch_bytes.next_multiple_of(COUNTER_BYTES),
        _ => 0,
    }
}

impl Batch {
    pub fn new(steps: Vec<(Action, Vec<usize>)>, holder: Arc<Holder>) -> Arc<Batch> {
        Arc::new(Batch { steps, holder, record: OnceLock::new() })
    }

    /// Does the work of loading now, which the first run would otherwise do.
    pub fn prepare(self: &Arc<Batch>, device: &Device) -> Result<()> {
        self.load(&mut self.holder.0.lock(), device, device.transfer_stream()?)
    }

    /// What a trace says of a run, once there has been one.
    pub(super) fn record(&self, device: &'static Device) -> Record {
        let describe = || describe::graph(self.placed(&self.holder.0.lock()).iter().map(|action| &**action), device);
        self.record.get_or_init(describe).clone()
    }

    /// The actions, with their scratch memory in place.
    fn placed(&self, held: &Held) -> Vec<Cow<'_, Action>> {
        let mut next = held.scratch.as_ref().map_or(0, |(block, _)| block.address);
        let mut actions: Vec<_> = self.steps.iter().map(|(action, _)| Cow::Borrowed(action)).collect();
        for action in actions.iter_mut().filter(|action| scratch_bytes(action) > 0) {
            let (start, bytes) = (next, scratch_bytes(action));
            next += bytes;
            action.to_mut().launch_mut().into_iter().for_each(|launch| launch.place_scratch(start));
        }
        actions
    }

    fn load(self: &Arc<Batch>, held: &mut Held, device: &Device, stream: &dyn Stream) -> Result<()> {
        let (is_same, time) = (std::ptr::eq(held.batch.as_ptr(), &**self), now());
        if is_same && (held.graph.is_none() || time < held.next_load) {
            return Ok(());
        }
        if !is_same {
            held.first_load = time;
        }
        held.next_load = time + (time - held.first_load).clamp(*RELOAD.start(), *RELOAD.end());
        held.batch = Weak::new();
        let bytes = self.steps.iter().map(|(action, _)| scratch_bytes(action)).fold(0, usize::saturating_add);
        if bytes > held.scratch.as_ref().map_or(0, |(_, size)| *size) {
            held.scratch = Some((Block::new(device, Memory::Device, bytes, 0)?, bytes));
        }
        held.is_clear = bytes == 0 || is_same && held.is_clear;

        let (actions, mut steps) = (self.placed(held), Vec::new());
        let lacking = || Error::new(ErrorCode::Runtime, "an internal error gave a device a graph that it cannot hold");
        for (action, (_, after)) in actions.iter().zip(&self.steps) {
            steps.push(Step { work: action.work(device)?.ok_or_else(lacking)?, after });
        }
        let mut graph = held.graph.take().or_else(|| device.streams?.new_graph()).ok_or_else(lacking)?;
        match graph.load(stream, &steps) {
            Ok(()) => held.graph = Some(graph),
            // The steps may well work one by one, and if not, they report their own failures.
            Err(Error { message, .. }) => {
                static WARNED: Once = Once::new();
                WARNED.call_once(|| warn(&format!("a graph's commands are run one by one, because {message}")));
            }
        }
        held.batch = Arc::downgrade(self);
        Ok(())
    }

    pub(super) fn put_in(self: &Arc<Batch>, device: &Device, stream: &dyn Stream, starting: Starting) -> Result<()> {
        let mut held = self.holder.0.lock();
        self.load(&mut held, device, stream)?;
        if let Some((block, bytes)) = held.scratch.as_ref().filter(|_| !held.is_clear) {
            unsafe { stream.fill(Region::run(block.address, *bytes), &[0], &|| Ok(())) }?;
            held.is_clear = true;
        }
        if let Some(graph) = &held.graph {
            return unsafe { graph.launch(stream, starting) };
        }
        starting()?;
        // Their scratch memory is in place, so the address that they are given here goes unused.
        let put = |action: Cow<Action>| action.into_owned().put_in(device, stream, |_| Ok(0), &|| Ok(()));
        self.placed(&held).into_iter().try_for_each(put)
    }
}
