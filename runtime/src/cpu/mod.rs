//! The CPU device: runs kernels, copies and fills on a pool of threads.
//!
//! Every operation blocks until it is done, and the calling thread does a share of the work. Any number of threads
//! may call at once.

mod launch;
mod memory;
mod pool;
mod properties;

pub use launch::{Fault, launch};
pub use memory::{copy, fill};
pub use properties::{Properties, properties};
