//! Queues: the order of their commands, and waiting for them.

use crate::{
    buffer::plan::{Need, plan},
    device::Device,
    error::{Error, Errors, Result},
    kernel,
    memory::variables::Variables,
    schedule::{
        action::Action,
        event::{Event, Origin, State},
        exit,
        frontier::Frontier,
        job::{Job, Place},
        pool::{StreamPool, StreamSettings},
    },
    sync::Lock,
    trace,
};
use std::{
    any::Any,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

pub struct Queue {
    pub origin: Arc<Origin>,
    /// Where the device's commands run.
    pub place: Place,
    pub recording: Recording,
    in_order: bool,
    order: Lock<Order>,
    itself: Weak<Queue>,
}

/// A command that every later one of its queue follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Barrier {
    /// It follows all the earlier ones.
    Full,
    /// It follows only what it is told to, and the last barrier.
    Partial,
}

#[derive(Default)]
struct Order {
    /// What every later command follows: the last command of an in-order queue, or else the last barrier.
    gate: Option<Arc<Event>>,
    /// An out-of-order queue's commands since the last full barrier, which a wait or the next such barrier must follow.
    open: Frontier,
}

/// The graph that a queue's commands go into instead of running, if any. It ends when that graph is dropped.
#[derive(Default)]
pub struct Recording {
    may_be_on: AtomicBool,
    graph: Lock<Option<Weak<dyn Any + Send + Sync>>>,
}

impl Recording {
    #[inline]
    pub fn may_be_on(&self) -> bool {
        self.may_be_on.load(Relaxed)
    }

    #[inline]
    pub fn graph(&self) -> Option<Arc<dyn Any + Send + Sync>> {
        let graph = self.may_be_on().then(|| self.graph.lock())?;
        let alive = graph.as_ref().and_then(Weak::upgrade);
        self.may_be_on.store(alive.is_some(), Relaxed);
        alive
    }

    /// Returns false, and does nothing, if there is a graph already.
    pub fn begin(&self, new: Weak<impl Any + Send + Sync>) -> bool {
        let mut graph = self.graph.lock();
        let is_free = graph.as_ref().is_none_or(|old| old.strong_count() == 0);
        if is_free {
            *graph = Some(new);
            self.may_be_on.store(true, Relaxed);
        }
        is_free
    }

    pub fn end(&self) {
        let mut graph = self.graph.lock();
        *graph = None;
        self.may_be_on.store(false, Relaxed);
    }
}

impl Queue {
    /// Queues with the same `context` share their device's variables.
    pub fn new(
        device: &'static Device,
        context: usize,
        settings: StreamSettings,
        errors: Errors,
    ) -> Result<Arc<Queue>> {
        let StreamSettings { in_order, profiling, .. } = settings;
        // A program that has made a queue gets its trace, even if that is empty.
        trace::is_on();
        // This comes before the streams, since a GPU's first one takes long enough to compile kernels meanwhile.
        if !device.is_host() && !device.has_had_queue() && !device.is_disowned() {
            kernel::prepare_for(device);
        }
        let place =
            if device.is_host() { Place::Host } else { Place::Streams(Arc::new(StreamPool::new(device, settings)?)) };
        exit::drain_at_exit(device);
        let variables = Variables::of_context(context);
        let origin = Arc::new(Origin { device, profiling, errors, backlog: Default::default(), variables });
        let (recording, order) = Default::default();
        Ok(Arc::new_cyclic(|itself| Queue { origin, place, recording, in_order, order, itself: itself.clone() }))
    }

    pub fn is_in_order(&self) -> bool {
        self.in_order
    }

    pub fn belongs_to(&self, device: &Device, context: usize) -> bool {
        self.origin.device == device && self.origin.variables.context == context
    }

    /// Another reference to the queue, which keeps it alive after the program has destroyed it.
    pub fn share(&self) -> Arc<Queue> {
        self.itself.upgrade().expect("the queue is alive")
    }

    pub fn streams(&self) -> Option<&Arc<StreamPool>> {
        match &self.place {
            Place::Streams(streams) => Some(streams),
            Place::Host => None,
        }
    }

    /// The fast path for an action that depends on nothing but the previous command of an in-order queue with streams.
    ///
    /// If the program has dropped that command's event, as it mostly has, the event is reused for this action, which
    /// saves making one. Otherwise this gives `None`, and does nothing.
    #[inline]
    pub fn append(&self, action: &mut Action) -> Option<Arc<Event>> {
        let streams = self.streams().filter(|streams| streams.can_append())?;
        let order = self.order.lock();
        let last = order.gate.as_ref()?;
        if let Err(error) = streams.put_as(last, action)? {
            self.origin.errors.add(error.into());
        }
        Some(last.clone())
    }

    /// Gives a command its place in the queue and among the users of its buffers.
    ///
    /// Adds the commands that it must follow to `after`, and returns the new ones, such as copies,
    /// which the caller starts.
    pub fn admit(
        &self,
        event: &Arc<Event>,
        barrier: Option<Barrier>,
        needs: &[Need],
        after: &mut Vec<Arc<Event>>,
    ) -> Vec<(Arc<Event>, Job)> {
        let mut order = self.order.lock();
        let gate =
            if self.in_order || barrier.is_some() { order.gate.replace(event.clone()) } else { order.gate.clone() };
        after.extend(gate.filter(|gate| !gate.is_known_complete()));
        if barrier == Some(Barrier::Full) {
            after.extend_from_slice(order.open.events());
            order.open.clear();
        } else if !self.in_order && barrier.is_none() {
            order.open.add(event.clone());
        }
        if needs.is_empty() { Vec::new() } else { plan(needs, event, &self.place, after) }
    }

    /// Gives a command of several steps its place in the queue. `plan` is told what that must follow, and returns the
    /// last step's event. No other command gets in meanwhile, since it could come between two steps on a buffer.
    pub fn admit_group(&self, plan: impl FnOnce(Option<Arc<Event>>) -> Arc<Event>) -> Arc<Event> {
        let mut order = self.order.lock();
        let event = plan(order.gate.clone().filter(|gate| !gate.is_known_complete()));
        match self.in_order {
            true => order.gate = Some(event.clone()),
            false => order.open.add(event.clone()),
        }
        event
    }

    /// Events whose completion means that the commands submitted so far are complete.
    fn pending(&self) -> impl Iterator<Item = Arc<Event>> {
        let mut order = self.order.lock();
        let gate = order.gate.as_ref().filter(|gate| !gate.is_known_complete()).cloned();
        gate.into_iter().chain(order.open.events().to_vec())
    }

    /// Whether [`Queue::wait`] would have nothing to wait for.
    pub fn is_empty(&self) -> bool {
        // A GPU that has failed runs nothing more, and a wait reports that.
        let has_native_work = || self.streams().is_some_and(|streams| streams.has_native_work().unwrap_or(false));
        self.pending().all(|event| event.state() == State::Complete) && !has_native_work()
    }

    /// Waits for the commands submitted so far.
    pub fn wait(&self) -> Result<()> {
        if self.recording.graph().is_some() {
            return Err(Error::invalid("a queue cannot be waited for while it is recording to a graph"));
        }
        let _span = trace::wait("wait for queue");
        // A wait that fails also adds to the queue's errors.
        self.pending().for_each(|event| drop(event.wait()));
        self.streams().inspect(|streams| drop(streams.wait_for_native_work(Some(&self.origin.errors))));
        self.origin.errors.after_wait()
    }
}
