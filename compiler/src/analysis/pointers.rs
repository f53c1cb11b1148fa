//! What a pointer was derived from.

use crate::ir::{Module, Opcode, Value};
use std::collections::HashSet;

/// The values that a pointer may have been derived from by indexing and choosing.
pub fn origins(pointer: Value<'_>) -> Vec<Value<'_>> {
    origins_by(pointer, |pointer| pointer.is(Opcode::LLVMGetElementPtr).then(|| pointer.operand(0)))
}

/// The same by choosing and by other steps. `step_back` gives the pointer that one is a step away from.
pub fn origins_by<'c>(pointer: Value<'c>, step_back: impl Fn(Value<'c>) -> Option<Value<'c>>) -> Vec<Value<'c>> {
    let (mut seen, mut left, mut found) = (HashSet::new(), vec![pointer], Vec::new());
    while let Some(pointer) = left.pop() {
        match pointer.opcode() {
            _ if !seen.insert(pointer) => {}
            _ if let Some(earlier) = step_back(pointer) => left.push(earlier),
            Some(Opcode::LLVMSelect) => left.extend(&pointer.operands()[1..]),
            Some(Opcode::LLVMPHI) => left.extend(pointer.operands()),
            _ => found.push(pointer),
        }
    }
    found
}

/// The size of what an `alloca` reserves.
pub fn allocation_bytes<'c>(module: &Module<'c>, alloca: Value<'c>) -> u64 {
    module.size_of(alloca.allocated_type()).saturating_mul(alloca.operand(0).as_unsigned().unwrap_or(1))
}
