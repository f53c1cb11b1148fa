//! Transformations that any GPU needs, which a GPU's back end picks from.
//!
//! | Module | Does | Runs |
//! |---|---|---|
//! | [`spread`] | shares a hierarchical kernel among a group's threads | on portable code, before built-ins are lowered |
//! | [`conversion`] | converts between `__int128` and floating point | at any time |
//! | [`unroll`] | marks loops for more unrolling than LLVM's defaults give | on rotated loops, before `-O3` |
//! | [`postpone`] | keeps the long loops of a large kernel rolled for a while | after that |
//! | [`access`] | finds the argument behind each memory access, for the three below | after built-ins are lowered |
//! | [`assume`] | chooses what a faster entry may assume about its arguments | the same |
//! | [`bundle`] | runs several work-items in one thread | the same |
//! | [`hints`] | tells the runtime which arguments it can treat specially | the same |
//!
//! Nothing here names a maker's intrinsics or knows the width of a sub-group. What these modules must recognise in
//! lowered code, the back end tells them in a [`Dialect`].

pub mod access;
pub mod assume;
pub mod bundle;
pub mod conversion;
pub mod hints;
pub mod postpone;
pub mod spread;
pub mod unroll;

use crate::ir::Value;

/// How a back end spells things in code whose built-ins it has lowered.
pub struct Dialect {
    /// LLVM's address spaces for device memory and for a work-group's memory.
    pub global_space: u32,
    pub local_space: u32,
    /// What the names start with of the maths library's functions, which touch no memory but through their arguments.
    pub math_prefix: &'static str,
    /// The same for those of them that become a few instructions with no branch.
    pub brief_math_prefix: &'static str,
    /// The same for the barriers of a whole work-group.
    pub barrier_prefix: &'static str,
    /// The same for the functions that ask which address space a pointer is in, and do not follow it.
    pub space_query_prefix: &'static str,
    /// The same for the functions that only read through their pointer.
    pub reading_prefix: &'static str,
}

impl Dialect {
    pub fn is_math(&self, instruction: Value) -> bool {
        calls(instruction, self.math_prefix)
    }

    pub fn is_barrier(&self, instruction: Value) -> bool {
        calls(instruction, self.barrier_prefix)
    }

    /// Whether a call leaves memory alone, although it may take a pointer.
    pub fn ignores_memory(&self, call: Value) -> bool {
        access::is_note(call) || calls(call, self.space_query_prefix)
    }
}

/// Whether an instruction calls a function whose name starts with `prefix`.
pub fn calls(instruction: Value, prefix: &str) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with(prefix))
}
