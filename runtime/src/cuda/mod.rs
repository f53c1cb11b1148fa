//! NVIDIA GPUs, through the CUDA driver, which is loaded at run time.
//!
//! Every type may be used from any thread. Addresses are the same on the host and on every GPU. `overlap`, `plan`,
//! `specialize` and `target` are pure; the other modules call the driver, and each `unsafe` block there that gives no
//! reason of its own passes handles that their owners keep alive and pointers to locals.

mod device;
mod driver;
mod error;
mod hardware;
mod launch;
mod memory;
mod module;
mod overlap;
pub mod owner;
mod placement;
mod plan;
mod readback;
mod specialize;
mod stream;
mod target;

pub use device::{Current, Device, Properties, devices};
pub use driver::{check_owned, disown, is_disowned};
pub use error::{Error, ErrorKind, Result};
pub use hardware::NVIDIA;
pub use launch::launch;
pub use memory::{Ends, Memory, Side};
pub use module::Module;
pub use stream::{Event, Priority, Stream, can_set};
pub use target::Target;
