//! Memory: allocations, USM, buffers, and the regions that are copied and filled.
//!
//! Addresses are plain numbers here, since most belong to a device or to the user.

pub mod block;
pub mod buffer;
pub mod coherence;
pub mod local;
pub mod plan;
pub mod region;
pub mod usm;
pub mod variables;
