//! The bounds on a spec. Input past one is refused before any work is spent on it.

/// Bytes in one spec file or template.
pub const FILE_SIZE: usize = 16 << 20;
/// Files in one spec.
pub const FILES: usize = 1024;
/// Files in a chain of includes.
pub const INCLUDE_DEPTH: usize = 32;
/// Syntax errors shown for one file. A file with more is probably not TOML.
pub const SYNTAX_ERRORS: usize = 20;
