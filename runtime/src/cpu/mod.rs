//! The CPU device: runs kernels, copies and fills on a pool of threads.
//!
//! Every operation blocks until it is done, and the calling thread does a share of the work. Any number of threads
//! may call at once.

mod affinity;
mod environment;
mod launch;
mod memory;
mod pool;
mod properties;

pub(crate) use affinity::unpin;
pub use launch::{Fault, launch};
pub use memory::{copy, fill};
pub(crate) use pool::{forget_threads, pause};
pub use properties::{Properties, free_memory, properties};
