//! The runtime of programs that attrcc compiles. Its interface is the C one in `include/attrrt.h`.
//!
//! `ffi` turns calls into a `command`, which its `queue` and its `buffer`s put in order, and `schedule` runs on a
//! `device`. Each device belongs to a `backend`, which is known only through the traits of `driver`.
//! `ARCHITECTURE.md` has a map, and `tests/layers.rs` holds the direction of imports.

mod backend;
mod buffer;
mod checker;
mod command;
mod device;
mod driver;
mod error;
mod ffi;
mod foreign;
mod fork;
mod graph;
mod host;
mod image;
mod kernel;
mod kernel_bundle;
mod memory;
mod memory_pool;
mod pages;
mod printing;
mod process;
mod queue;
mod reduction;
mod region;
mod schedule;
mod submission;
mod sync;
#[cfg(test)]
mod tests;
mod trace;
mod usm;

pub use device::report as device_report;

/// Lets the compiler's tests run CPU code without an object file.
#[doc(hidden)]
pub mod cpu {
    pub use crate::backend::cpu::{Fault, launch};
}
