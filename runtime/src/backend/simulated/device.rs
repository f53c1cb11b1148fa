//! A simulated GPU, with what a test can set and see of it.

use super::{
    graph::Graph,
    memory,
    stream::{Progress, Stream},
};
use crate::{
    driver::{self, DeviceKind, Ends, Limits, Memory, Priority, Properties, Route, StreamDevice, Work, own},
    error::{Error, Result},
    host,
    sync::Lock,
};
use generated::{Aspect, AspectGpu, ErrorCode};
use std::{
    ptr,
    sync::{
        Arc, Condvar,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

/// The longest that a piece of work dawdles. It is longer than a few submissions take, so that streams fall behind the
/// submitting thread and overtake each other.
const LONGEST_DELAY_MICROSECONDS: u64 = 150;

/// What a GPU's streams can do with another GPU.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub route: Option<Route>,
    pub can_wait: bool,
}

/// How a GPU fails from now on.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    /// The chance that a call is refused. That leaves the device usable.
    pub refusals: f64,
    /// How many more pieces of work run before the device is lost.
    pub lost_after: Option<u32>,
}

/// A copy that a GPU has made, by where its other side was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    FromHost,
    ToHost,
    /// With the other GPU's number.
    WithPeer(usize),
}

pub struct Gpu {
    pub number: usize,
    pub links: Lock<Vec<(&'static Gpu, Link)>>,
    pub faults: Lock<Faults>,
    pub traffic: Lock<Vec<Traffic>>,
    pub graph_runs: AtomicUsize,
    /// What the runtime has done that the contract of the traits forbids.
    pub misuses: Lock<Vec<String>>,
    properties: Properties,
    random: Lock<fastrand::Rng>,
    is_lost: AtomicBool,
    is_stalled: Lock<bool>,
    resumed: Condvar,
    /// Those of all its streams, dropped or not.
    streams: Lock<Vec<Arc<Progress>>>,
}

impl Gpu {
    pub fn new(number: usize, seed: u64) -> &'static Gpu {
        let (links, faults, traffic, misuses, is_lost, is_stalled, resumed, streams) = Default::default();
        let properties = Properties { memory_bytes: 1 << 30, ..Properties::default() };
        let (random, graph_runs) = (Lock::new(fastrand::Rng::with_seed(seed)), AtomicUsize::new(0));
        let gpu = Gpu {
            number,
            links,
            faults,
            traffic,
            graph_runs,
            misuses,
            properties,
            random,
            is_lost,
            is_stalled,
            resumed,
            streams,
        };
        Box::leak(Box::new(gpu))
    }

    /// Keeps the streams from starting any more work, or lets them go on.
    pub fn stall(&self, is_stalled: bool) {
        *self.is_stalled.lock() = is_stalled;
        self.resumed.notify_all();
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(SeqCst)
    }

    pub(super) fn lose(&self) {
        self.is_lost.store(true, SeqCst);
    }

    pub(super) fn check_alive(&self) -> Result<()> {
        match self.is_lost() {
            true => Err(Error::new(ErrorCode::Kernel, format!("simulated GPU {} is lost", self.number))),
            false => Ok(()),
        }
    }

    /// Decides whether a call succeeds.
    pub(super) fn accept(&self, call: &str, code: ErrorCode) -> Result<()> {
        self.check_alive()?;
        match self.random.lock().f64() < self.faults.lock().refusals {
            true => Err(Error::new(code, format!("simulated GPU {} refused {call}", self.number))),
            false => Ok(()),
        }
    }

    /// Waits a while before a piece of work, and returns whether that is to run.
    pub(super) fn begin_work(&self) -> bool {
        drop(self.resumed.wait_while(self.is_stalled.lock(), |is_stalled| *is_stalled));
        let delay = self.random.lock().u64(..2 * LONGEST_DELAY_MICROSECONDS).checked_sub(LONGEST_DELAY_MICROSECONDS);
        delay.into_iter().for_each(|delay| thread::sleep(Duration::from_micros(delay)));
        match &mut self.faults.lock().lost_after {
            Some(0) => self.lose(),
            Some(left) => *left -= 1,
            None => {}
        }
        !self.is_lost()
    }

    pub(super) fn pick(&self, count: usize) -> usize {
        self.random.lock().usize(..count)
    }

    pub(super) fn misuse(&self, what: String) {
        self.misuses.lock().push(what);
    }

    pub(super) fn id(&self) -> usize {
        ptr::from_ref(self).addr()
    }

    /// The GPU with an [id](Gpu::id), and the link to it.
    pub(super) fn link(&self, id: usize) -> Option<(&'static Gpu, Link)> {
        self.links.lock().iter().find(|(other, _)| other.id() == id).copied()
    }

    fn link_to(&self, other: &dyn StreamDevice) -> Link {
        own::<Gpu>(other).ok().and_then(|other| self.link(other.id())).map(|(_, link)| link).unwrap_or_default()
    }
}

impl driver::Device for Gpu {
    fn kind(&self) -> DeviceKind {
        DeviceKind::Gpu
    }

    fn limits(&self) -> &Limits {
        &Limits { group_items: 1, group_sizes: [1; 3], sub_group_sizes: &[1], local_bytes: 0 }
    }

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn has(&self, aspect: Aspect) -> bool {
        aspect.gpu() == AspectGpu::All
    }

    fn allocate(&self, kind: Memory, bytes: usize, align: usize, _: Ends) -> Result<usize> {
        self.accept("an allocation", ErrorCode::MemoryAllocation)?;
        if kind == Memory::Device { memory::allocate(self.id(), bytes, align) } else { host::allocate(bytes, align) }
    }

    unsafe fn free(&self, address: usize) -> Result<()> {
        let result = self.synchronize();
        if !memory::is_device_address(address) {
            // SAFETY: `allocate` took it from the host.
            unsafe { host::free(address) };
        } else if !memory::free(address) {
            self.misuse(format!("{address:#x} was freed, but is no allocation"));
        }
        result
    }
}

impl StreamDevice for Gpu {
    fn open_stream(&'static self, _: Priority, _: bool) -> Result<Box<dyn driver::Stream>> {
        self.accept("a stream", ErrorCode::Runtime)?;
        let stream = Stream::new(self);
        self.streams.lock().push(stream.progress.clone());
        Ok(Box::new(stream))
    }

    fn synchronize(&self) -> Result<()> {
        let ends: Vec<_> = self.streams.lock().iter().map(|stream| (stream.clone(), stream.submitted())).collect();
        ends.into_iter().for_each(|(stream, end)| stream.wait_for(end));
        self.check_alive()
    }

    fn can_wait_for(&self, other: &dyn StreamDevice) -> bool {
        self.link_to(other).can_wait
    }

    fn is_device_memory(&self, address: usize) -> Option<bool> {
        Some(memory::is_device_address(address))
    }

    /// The last of three GPUs has no graphs, like an OpenCL device. The others hold no copy to or from the host.
    fn can_hold(&self, work: &Work) -> bool {
        let is_on_gpus = |to: usize, from: usize| memory::is_device_address(to) && memory::is_device_address(from);
        self.number < 2 && !matches!(work, Work::Copy { to, from } if !is_on_gpus(to.address, from.address))
    }

    fn new_graph(&'static self) -> Option<Box<dyn driver::Graph>> {
        Some(Box::new(Graph::new(self)))
    }

    fn route_to(&self, other: &dyn StreamDevice) -> Option<Route> {
        self.link_to(other).route
    }
}
