//! Streams, as a back end implements them.

use super::{Launch, StreamDevice};
use crate::{error::Result, region::Region};
use std::{any::Any, sync::Arc};

/// Which streams' kernels a device starts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Low,
    Normal,
    High,
}

/// What an operation calls once, after its preparations and just before it puts its work in the stream. It starts the
/// command's [`Timer`], if there is one, so that the time leaves out such things as compiling the kernel.
pub type Starting<'a> = &'a dyn Fn() -> Result<()>;

/// A queue of work that runs in order, such as a CUDA stream or an in-order OpenCL command queue.
///
/// The operations return without waiting for their work, unless they say otherwise. Slices are read before the call
/// returns. An error means that the work, or part of it, will not run; the stream stays usable if the device does.
///
/// Work that fails after it was accepted loses the device, as in CUDA: the waits and queries that cover it fail, and so
/// does all later work on the device, in any stream, and each copy from it. A back end whose API would go on must keep
/// such a flag itself, or later commands would read what was never written. The runtime takes a failed wait to mean
/// that nothing before that place will touch memory any more.
///
/// Several threads may use one stream at once. Dropping it does not wait, and lets pending work finish.
///
/// # Safety
/// The caller of each `unsafe` method keeps the memory that it names valid until the work is done. That is ordinary
/// host memory, any device's host or shared memory, or the device memory of this device or of one that it has a
/// [route](StreamDevice::route_to) to.
pub trait Stream: Any + Send + Sync {
    /// Runs a kernel.
    unsafe fn launch(&self, launch: Launch, starting: Starting) -> Result<()>;

    /// Copies all of `from`, which may be empty, to the start of `to`. Without a pitched copy, loop over
    /// [`crate::region::paired_runs`].
    unsafe fn copy(&self, to: Region, from: Region, starting: Starting) -> Result<()>;

    /// Repeats a pattern of any size over each of the [runs](Region::runs) of a region, which may be empty. A run is a
    /// whole number of patterns, at any alignment.
    unsafe fn fill(&self, to: Region, pattern: &[u8], starting: Starting) -> Result<()>;

    /// Copies from the host's ordinary memory to this device's, which saves a back end from finding out what they are.
    unsafe fn upload(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        unsafe { self.copy(Region::run(to, bytes), Region::run(from, bytes), &|| Ok(())) }
    }

    /// Copies from a peer's device memory to this device's.
    unsafe fn copy_from_peer(&self, to: usize, _peer: &dyn StreamDevice, from: usize, bytes: usize) -> Result<()> {
        unsafe { self.copy(Region::run(to, bytes), Region::run(from, bytes), &|| Ok(())) }
    }

    /// Copies from this device's memory to the host's ordinary memory, and waits for that and all earlier work.
    unsafe fn download(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        unsafe { self.copy(Region::run(to, bytes), Region::run(from, bytes), &|| Ok(())) }?;
        self.synchronize()
    }

    /// Starts moving shared memory to the device. It is a hint, and must do no harm for any other address.
    fn prefetch(&self, _address: usize, _bytes: usize) -> Result<()> {
        Ok(())
    }

    /// Passes on the advice of `mem_advise`, where 0 is none. It is a hint too.
    fn advise(&self, _address: usize, _bytes: usize, _advice: i32) -> Result<()> {
        Ok(())
    }

    /// A new marker after all the work so far. None is ever moved or used again, and it may outlive its stream.
    fn mark(&self) -> Result<Arc<dyn Marker>>;

    /// Holds later work back until a marker is passed. That is from a stream of this device or of one that it
    /// [can wait for](StreamDevice::can_wait_for), and may be dropped as soon as this returns.
    fn wait(&self, marker: &dyn Marker) -> Result<()>;

    /// A timer for the next command, which has not started yet.
    fn timer(&self) -> Result<Box<dyn Timer>>;

    /// Calls a function that makes and queries the device's timers and markers for a trace, unless the program could
    /// notice that.
    fn observe(&self, function: &mut dyn FnMut()) {
        function();
    }

    /// Waits for all the work so far.
    fn synchronize(&self) -> Result<()>;

    /// Whether all the work so far is complete.
    fn is_idle(&self) -> Result<bool> {
        self.mark()?.is_complete()
    }
}

/// A place in a stream, such as a CUDA event or an OpenCL marker.
pub trait Marker: Any + Send + Sync {
    /// Waits until the work before it is complete.
    fn synchronize(&self) -> Result<()>;

    /// Whether it is. Asking again and again must in the end give `true` or an error.
    fn is_complete(&self) -> Result<bool>;
}

/// The times of one command. The queries come only after [`Timer::start`] has succeeded.
pub trait Timer: Send + Sync {
    /// Notes the present end of the timer's stream as the start of the command.
    fn start(&self, stream: &dyn Stream) -> Result<()>;

    /// Tells the timer of the marker that follows the command.
    fn stop(&self, _stream: &dyn Stream, _end: &Arc<dyn Marker>) {}

    fn has_started(&self) -> Result<bool>;

    /// Waits for the command to start, and gives when it did on the host's clock, [`crate::process::now`]. A command
    /// must not seem to start before the end of one that it followed.
    fn start_time(&self) -> Result<u64>;

    /// The nanoseconds from the start to the marker that follows the command, which is complete.
    fn nanoseconds_until(&self, end: &dyn Marker) -> Result<u64>;
}
