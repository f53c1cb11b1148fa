//! The runtime of programs that attrcc compiles.
