//! What an access's address was computed from.

use crate::{
    ir::{Module, Opcode, Value},
    symbols::builtin_of,
};
use generated::Builtin;
use std::collections::HashSet;

/// The pointer that another is a step away from. Local memory's start is no such pointer, since each local accessor
/// is a step from that and counts as an allocation.
pub fn step_back(pointer: Value<'_>) -> Option<Value<'_>> {
    let is_step = match pointer.opcode()? {
        Opcode::LLVMGetElementPtr => builtin_of(pointer.operand(0)) != Some(Builtin::LocalMemory),
        _ => matches!(builtin_of(pointer), Some(Builtin::CheckElement | Builtin::LocalTarget)),
    };
    is_step.then(|| pointer.operand(0))
}

/// The pointer itself, and then each that is a step back from the last.
pub fn steps(pointer: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    std::iter::successors(Some(pointer), |&pointer| step_back(pointer))
}

pub fn root(pointer: Value<'_>) -> Value<'_> {
    steps(pointer).last().unwrap_or(pointer)
}

/// The roots that a pointer may have, whichever way its branches went.
pub fn origins(pointer: Value<'_>) -> Vec<Value<'_>> {
    let (mut seen, mut left, mut found) = (HashSet::new(), vec![pointer], Vec::new());
    while let Some(pointer) = left.pop().map(root) {
        match pointer.opcode() {
            _ if !seen.insert(pointer) => {}
            Some(Opcode::LLVMSelect) => left.extend(&pointer.operands()[1..]),
            Some(Opcode::LLVMPHI) => left.extend(pointer.operands()),
            _ => found.push(pointer),
        }
    }
    found
}

/// The earliest pointer that the address is known to come from. The allocation that holds it must hold the address.
pub fn base(pointer: Value<'_>) -> Value<'_> {
    match origins(pointer)[..] {
        [only] => only,
        _ => root(pointer),
    }
}

/// Whether a value is the address of a variable on the stack or in the module.
pub fn is_variable(value: Value) -> bool {
    value.is(Opcode::LLVMAlloca) || value.is_variable()
}

pub fn size_of<'c>(module: &Module<'c>, variable: Value<'c>) -> u64 {
    if variable.is_variable() {
        return module.size_of(variable.value_type());
    }
    module.size_of(variable.allocated_type()).saturating_mul(variable.operand(0).as_unsigned().unwrap_or(1))
}
