//! The seam between the runtime and its back ends.
//!
//! A back end is one folder under `backend` that implements these traits, and one entry in [`crate::backend::ALL`].
//!
//! | Trait | Stands for |
//! |---|---|
//! | [`Backend`] | one API, such as CUDA: it finds devices and reads one target's code |
//! | [`Device`] | what a device is, and its allocator |
//! | [`HostDevice`] | the one device that works on the calling thread, in the host's memory |
//! | [`StreamDevice`] | a device with memory of its own that is driven through streams; it need not be a GPU |
//! | [`Code`] | one kernel's code for the back end's target |
//! | [`Stream`], [`Marker`], [`Timer`] | an in-order queue of work, a place in it, and the times of one command |
//! | [`Graph`] | work that is prepared once and run with one call; a back end need not have any |
//!
//! # What a back end need not do
//!
//! The layers above check each launch against the kernel's and the device's limits, order commands, keep the copies of
//! buffers up to date, record who owns each USM pointer, and route a copy through the host where two devices cannot
//! reach each other. They also apply `ONEAPI_DEVICE_SELECTOR`. A back end reports only what they cannot foresee, such
//! as a lack of memory, a kernel that does not compile, or a lost device.
//!
//! # What every back end promises
//!
//! - Any method may be called from any thread, also while static objects are destroyed. None panics.
//! - Nothing opens or starts the vendor's library before [`Backend::start`] is called.
//! - Addresses are plain numbers in one address space: no two live allocations overlap, whatever their devices.
//! - Work in a stream completes or fails without further calls, and never waits for the program. That is why waiting
//!   for a stream cannot deadlock.
//!
//! The traits use dynamic dispatch, because a program uses several back ends at once and an indirect call costs
//! nothing beside a driver's. A back end is only ever handed its own objects, unless a method says otherwise, and gets
//! their types back with [`own`].

mod code;
mod device;
mod graph;
mod info;
mod stream;

pub use code::{Choice, Code, Launch, Module};
pub use device::{
    Current, Device, DeviceKind, Ends, Handle, HostDevice, Limits, Memory, Properties, Route, StreamDevice,
};
pub use graph::{Graph, Step, Work};
pub use info::{Value, number, numbers, text};
pub use stream::{Marker, Priority, Starting, Stream, Timer};

use crate::error::{Error, Result};
use generated::ErrorCode;
use std::{any::Any, sync::Arc};

/// What is known of a back end without starting it.
pub struct About {
    /// Its name in `ONEAPI_DEVICE_SELECTOR` and in the report of `attrcc --doctor`.
    pub name: &'static str,
    /// The name of its `sycl::platform`.
    pub platform: &'static str,
    /// Its value in `sycl::backend`.
    pub id: i32,
    /// The target whose code it runs, as object files name it.
    pub target: &'static str,
    /// The word for that code in "was compiled without ... code".
    pub code_name: &'static str,
    /// The kinds of device that it may find. It is not started if the selector excludes them all.
    pub kinds: &'static [DeviceKind],
    /// Whether a build may silently go without its target's code. A program with kernels but no such code then never
    /// starts it, and its GPUs are the default only if every kernel has such code.
    pub is_optional: bool,
}

/// One API through which kernels run.
pub trait Backend: Sync {
    fn about(&self) -> &'static About;

    /// False if it is known, without starting it, that it would find no GPU.
    fn may_have_gpu(&self) -> bool {
        true
    }

    /// Opens the vendor's library and finds the devices. It is called at most once in a process.
    ///
    /// A device's position is its number in `ONEAPI_DEVICE_SELECTOR`, and earlier ones are preferred as the default.
    /// If there is none, the error says why and what to do about it; the report shows it after the back end's name.
    fn start(&self) -> Result<Vec<Handle>>;

    /// Further lines for the report, such as one for each platform that was passed over. It is called after `start`,
    /// whether or not that failed, and each line is shown after the back end's name.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Reads what one object file has for this back end's target, and gives one [`Code`] for each of its kernels, in
    /// order.
    ///
    /// This is called whether or not the back end is ever started, so it must be quick and must not call the vendor's
    /// library. Compile a kernel when it is prepared, first launched or asked about.
    fn load(&self, module: Module) -> Result<Vec<Arc<dyn Code>>>;

    /// Is called when the process begins to end, perhaps more than once. The back end stops any work that it does on its
    /// own threads, though static destructors may still launch kernels.
    fn stop(&self) {}

    /// Is called in the child of a `fork`, while that has only one thread. A back end whose library does not survive
    /// a fork notes here whether it had been started, and from then on makes no call to it, not even to free something.
    fn disown(&self) {}

    /// Fails if [`Backend::disown`] has put the devices out of use. Each submission asks, so it must be quick.
    fn check_owned(&self) -> Result<()> {
        Ok(())
    }
}

/// Gives a back end the type of one of its own objects, as in `own::<Gpu>(device)?`. It takes a reference to the
/// object itself, and not to a `Box` or an `Arc` of it.
#[inline]
pub fn own<T: Any>(object: &dyn Any) -> Result<&T> {
    object
        .downcast_ref()
        .ok_or_else(|| Error::new(ErrorCode::BackendMismatch, "the object belongs to another back end"))
}
