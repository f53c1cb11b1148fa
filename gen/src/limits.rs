//! The bounds on a spec. Input past one is refused before any work is spent on it.

/// Bytes in one spec file or template.
pub const FILE_SIZE: usize = 16 << 20;
/// Files in one spec.
pub const FILES: usize = 1024;
/// Files in a chain of includes.
pub const INCLUDE_DEPTH: usize = 32;
/// Syntax errors shown for one file. A file with more is probably not TOML.
pub const SYNTAX_ERRORS: usize = 20;
/// Bases in a chain of `extends`.
pub const EXTENDS_DEPTH: usize = 64;
/// Bytes in one expression.
pub const EXPRESSION_SIZE: usize = 4096;
/// Brackets inside each other in one expression.
pub const EXPRESSION_NESTING: usize = 32;
/// Operators in one expression.
pub const EXPRESSION_OPERATORS: usize = 128;
/// States of the automaton that one `format` becomes.
pub const FORMAT_STATES: usize = 1024;
/// `for` inside each other in one expression. Each multiplies the work of checking a program.
pub const LOOP_NESTING: usize = 3;
/// Combinations of the values of the options that one condition, or one attribute, depends on.
pub const COMBINATIONS: usize = 65_536;
/// Bytes in a JSON file to import.
pub const IMPORT_SIZE: u64 = 256 << 20;
