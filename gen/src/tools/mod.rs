//! What the `attrgen` program does beyond checking and generating. Each tool returns text, and prints nothing.

pub mod explain;
pub mod fmt;
pub mod git;
pub mod import;
pub mod matrix;
pub mod review;
pub mod schema;
