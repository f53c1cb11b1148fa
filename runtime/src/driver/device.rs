//! Devices, as a back end implements them.

use super::{Graph, Launch, Priority, Stream, Value, Work};
use crate::error::Result;
use generated::{Aspect, DeviceInfo, ExtensionInfo};
use std::{any::Any, marker::PhantomData};

/// What SYCL calls the device's type. It says nothing of how the device is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    Cpu,
    Gpu,
}

/// A device, together with the way that it is driven. Devices last as long as the process.
#[derive(Clone, Copy)]
pub enum Handle {
    /// [`crate::backend::HOST`]; there is no other.
    Host,
    Streams(&'static dyn StreamDevice),
}

/// What each launch is checked against.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The most work-items in a work-group.
    pub group_items: u64,
    /// The largest work-group along each axis, starting with x.
    pub group_sizes: [u64; 3],
    /// The sizes that a kernel may require, smallest first. There is at least one.
    pub sub_group_sizes: &'static [u32],
    /// The most local memory that a work-group can have.
    pub local_bytes: u64,
}

/// What `get_info` says of a device, beyond its limits and aspects.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    pub name: String,
    pub vendor: String,
    /// The vendor's PCI identifier, or 0.
    pub vendor_id: u32,
    pub version: String,
    pub driver_version: String,
    /// What the report says after the name, such as "sm_90, 79 GiB".
    pub summary: String,
    pub compute_units: u32,
    pub clock_mhz: u32,
    pub memory_bytes: u64,
    /// The size of the largest cache that one compute unit can use.
    pub cache_bytes: u64,
    pub cache_line_bytes: u32,
    /// The size of the vectors that one work-item is best given, or 0 if scalars are as fast.
    pub vector_bytes: u32,
    pub error_correction: bool,
    /// The resolution of profiling times.
    pub timer_nanoseconds: u32,
}

/// The kinds of USM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// The host never touches it, unless the device is the host's.
    Device,
    /// Host memory that the device's kernels can use too.
    Host,
    /// Memory that moves to whichever of the two uses it.
    Shared,
}

/// Whether the program can give a kernel a pointer to the end of an allocation. That matters only to a back end that
/// tells allocations apart by a launch's pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    Known,
    Hidden,
}

/// What every device has.
pub trait Device: Any + Send + Sync {
    fn kind(&self) -> DeviceKind;

    /// Each launch asks, so it must be quick.
    fn limits(&self) -> &Limits;

    fn properties(&self) -> &Properties;

    /// A launch asks for each aspect that its kernel needs.
    fn has(&self, aspect: Aspect) -> bool;

    /// The device's own answer to a query. With `None`, the answer follows from the methods above or is the usual one.
    fn info(&self, _what: DeviceInfo) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The same for an extension's query, whose aspect the device has. With `None`, a query that needs an aspect fails.
    fn extension_info(&self, _what: ExtensionInfo) -> Result<Option<Value>> {
        Ok(None)
    }

    /// What a [module](super::Module::bytes) was compiled for, such as "sm_90", if the device cannot run it. A device
    /// that can run none of the program's modules is not the default.
    fn cannot_run(&self, _module: &[u8]) -> Option<String> {
        None
    }

    /// Allocates uninitialised memory, of which `bytes` may be 0. `align` is a power of two, and at least 128.
    /// A lack of memory is `ErrorCode::MemoryAllocation`.
    fn allocate(&self, kind: Memory, bytes: usize, align: usize, ends: Ends) -> Result<usize>;

    /// Frees memory. A device with streams first waits for the work in them that may use it, as CUDA does, because
    /// programs count on that.
    ///
    /// # Safety
    /// [`Device::allocate`] gave the address, and no later work uses it.
    unsafe fn free(&self, address: usize) -> Result<()>;
}

/// The device that works in the host's own memory. Copies and fills there are the `host` module's.
pub trait HostDevice: Device {
    /// Runs a kernel, and returns when it has finished or failed. Any number of threads may call at once.
    ///
    /// # Safety
    /// The kernel's library is loaded, and the addresses in the argument block are valid.
    unsafe fn run(&self, launch: Launch) -> Result<()>;

    /// The same while the checker is on, which watches the kernel if that was compiled for it. `scratch` is the address
    /// and the size of the launch's scratch memory.
    ///
    /// # Safety
    /// As for [`HostDevice::run`].
    unsafe fn check(
        &self,
        launch: Launch,
        notes: &crate::checker::launch::Notes,
        scratch: (usize, usize),
    ) -> Result<()>;
}

/// How a device's streams copy from and to another device's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Over a link between the two, which beats a copy from the host.
    Direct,
    /// The driver takes the bytes through the host, so a copy that is already there is the better source.
    Staged,
}

/// A device that has memory of its own, and runs what is put in its streams while the host goes on.
pub trait StreamDevice: Device {
    /// A new stream. Only a timed one is asked for [timers](Stream::timer). The priority is a hint.
    fn open_stream(&'static self, priority: Priority, is_timed: bool) -> Result<Box<dyn Stream>>;

    /// Waits for all work that was put in the device's streams, including streams that have since been dropped.
    fn synchronize(&self) -> Result<()>;

    /// Whether this device's streams can [wait](Stream::wait) for the markers of another device, which may be another
    /// back end's. If not, a thread of the host waits for them instead.
    fn can_wait_for(&self, _other: &dyn StreamDevice) -> bool {
        false
    }

    /// Whether and how this device's streams can copy from and to the device memory of another, which may be another
    /// back end's. With `None` they are never asked to, and the runtime takes the bytes through the host.
    fn route_to(&self, _other: &dyn StreamDevice) -> Option<Route> {
        None
    }

    /// Whether this device's kernels can be given access to the device memory of another, which may be this one or
    /// another back end's.
    fn can_access(&self, _peer: &dyn StreamDevice, _atomically: bool) -> Result<bool> {
        Ok(false)
    }

    /// Turns that access on or off, for a peer that allows it. Returns whether that changed anything.
    fn set_access(&self, _peer: &dyn StreamDevice, _is_on: bool) -> Result<bool> {
        Ok(false)
    }

    /// Whether an address is in device or shared memory rather than the host's, if that can be told. Only a trace asks.
    fn is_device_memory(&self, _address: usize) -> Option<bool> {
        None
    }

    /// Whether the program can get hold of the device's streams, and put work of its own in them. If not, a native
    /// command runs as a host task.
    fn has_native_streams(&self) -> bool {
        false
    }

    /// Whether the device's own graphs can hold some work. What they cannot is run in a stream between them.
    fn can_hold(&self, _work: &Work) -> bool {
        false
    }

    /// An empty graph, if the device can hold any work.
    fn new_graph(&'static self) -> Option<Box<dyn Graph>> {
        None
    }

    /// Makes this the calling thread's device in the vendor's API, for a host task or a native command to use.
    fn make_current(&self) -> Result<Current> {
        Ok(Current::until(None))
    }
}

/// Keeps a device current on this thread.
#[must_use]
pub struct Current {
    leave: Option<fn()>,
    _thread: PhantomData<*const ()>,
}

impl Current {
    /// `leave` is called when the result is dropped.
    #[inline]
    pub fn until(leave: Option<fn()>) -> Current {
        Current { leave, _thread: PhantomData }
    }
}

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        if let Some(leave) = self.leave {
            leave();
        }
    }
}
