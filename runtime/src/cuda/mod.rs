//! NVIDIA GPUs, through the CUDA driver, which is loaded at run time.
//!
//! Every type may be used from any thread. Addresses are the same on the host and on every GPU. `overlap`, `plan`
//! and `specialize` are pure; the other modules call the driver, and each `unsafe` block there that gives no reason of
//! its own passes handles that their owners keep alive and pointers to locals.

mod device;
mod error;
mod launch;
mod memory;
mod module;
mod overlap;
mod plan;
mod readback;
mod specialize;
mod stream;

pub use device::{Device, Properties, devices};
pub use error::{Error, ErrorKind, Result};
pub use launch::launch;
pub use memory::Memory;
pub use module::Module;
pub use stream::{Event, Stream};
