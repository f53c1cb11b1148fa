//! The runtime of programs that attrcc compiles.

pub mod cpu;
pub mod cuda;
