//! A SYCL compiler for NVIDIA GPUs and the CPU. The library exists for the `attrcc` binary and its tests; it is
//! no public interface.

pub mod backend;
pub mod ir;
