//! The CPU back end on its own: C kernels that call the built-ins go in, and the runtime's CPU device runs them.

mod device;
mod differential;
mod features;
mod generate;
mod reference;
mod source;
mod syntax;
