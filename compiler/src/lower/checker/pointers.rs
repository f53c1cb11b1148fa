//! What an access's address was computed from.

use crate::{
    analysis::{allocation_bytes, origins_by},
    ir::{Module, Opcode, Value},
    symbols::builtin_of,
};
use generated::Builtin;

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
    origins_by(pointer, step_back)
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
    allocation_bytes(module, variable)
}
