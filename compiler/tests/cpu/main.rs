//! The CPU back end on its own: C kernels that call the built-ins go in, and the runtime's CPU device runs them. Only
//! `programs` and `checker` use the whole compiler.

mod accesses;
mod checker;
mod cxx;
mod device;
mod differential;
mod features;
mod generate;
mod programs;
mod reference;
mod short_rows;
mod source;
#[path = "../support/mod.rs"]
mod support;
mod syntax;
