//! What the `attrgen` program does beyond checking and generating. No tool prints: each returns text, or is given
//! its streams.

pub mod explain;
pub mod fmt;
pub mod git;
pub mod import;
pub mod lsp;
pub mod matrix;
pub mod review;
pub mod schema;

/// Where a project keeps its root spec.
pub const PROJECT_SPEC: &str = "specs/attrs.toml";
