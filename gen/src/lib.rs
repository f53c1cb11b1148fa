//! Generates attribute checking, collection and lowering code from TOML specs.
#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr, clippy::exit)]

pub mod build;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod emit;
mod limits;
mod load;
mod model;
mod problem;
mod resolve;
mod source;
mod spec;
mod validate;
mod write;

pub use problem::Report;
pub use spec::Spec;
pub use write::Files;
