//! Generates attribute checking, collection and lowering code from TOML specs.
//!
//! A spec says how each of a language's attributes is spelled, what it applies to, which values it takes and how it
//! travels along a call graph in each language mode. attrgen checks the spec, and writes Rust that enforces it.
//!
//! ```
//! let spec = attrgen::Spec::parse(
//!     r#"
//!     format = 1
//!     options.edition = { values = [1, 2], default = 2 }
//!     modes = { old = "edition == 1", new = "edition >= 2" }
//!
//!     [attrs.stack_size]
//!     doc = "The bytes of stack that a task gets."
//!     spellings = ["task::stack_size"]
//!     subjects = ["function"]
//!     args = [{ name = "bytes", type = "int", min = 256 }]
//!     propagation = { old = "Always", new = "Direct" }
//!     "#,
//! )?;
//! assert!(spec.rust().contains("pub enum Attr"));
//! # Ok::<(), attrgen::Report>(())
//! ```
//!
//! One run finds every problem, each with a stable code:
//!
//! ```
//! let report = attrgen::Spec::parse(
//!     r#"
//!     format = 1
//!     [attrs.inline]
//!     doc = "Asks for inlining."
//!     spelings = ["inline"]
//!     args = [{ name = "depth", type = "int", min = 3, max = 1 }]
//!     "#,
//! )
//! .unwrap_err();
//! assert_eq!(report.codes(), ["unknown-key", "empty-range"]);
//! assert!(report.to_string().contains("did you mean `spellings`?"));
//! ```
//!
//! A build script calls [`build::generate`]. Depend on the crate with `default-features = false` there, which leaves
//! out the `attrgen` program.
#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr, clippy::exit)]
// The model also holds what only the program reads.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The pipeline. `spec` runs load, resolve, validate and emit in turn, and `write` saves the result.
mod emit;
mod load;
mod resolve;
mod spec;
mod trial;
mod validate;
mod write;

// What the stages share.
mod edit;
mod limits;
mod logic;
mod model;
mod problem;
mod report;
mod sample;
mod source;

// The two ways in: a build script, and the program with its further tools.
pub mod build;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod tools;

pub use report::Report;
pub use spec::Spec;
pub use write::Files;
