//! What the `attrgen` program does beyond checking and generating. Each tool returns text, and prints nothing.

pub mod cases;
pub mod explain;
pub mod git;
pub mod import;
pub mod layout;
pub mod review;
mod sample;
pub mod schema;
