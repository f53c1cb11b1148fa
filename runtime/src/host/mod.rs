//! The host's memory, the pool of threads that shares out work on it, and the tools that may watch both.
//!
//! Every operation blocks until it is done, and the calling thread does a share of the work. Any number of threads
//! may call at once.

pub mod affinity;
pub mod fibers;
mod memory;
pub mod pool;
pub mod tools;

pub use memory::{allocate, copy, copy_region, fill_region, free};
