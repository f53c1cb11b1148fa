//! Kernels that must not, or need not, be vectorised across work-items.

use super::super::flow::Flow;
use crate::{
    ir::{Opcode, Ordering, Value},
    symbols::builtin_of,
};
use generated::Builtin;
use std::collections::HashSet;

/// Why a gang function, whose indices are not lowered yet, should run one work-item at a time.
pub fn refusal(function: Value) -> Option<&'static str> {
    use Builtin::*;
    let flow = Flow::of(function);
    let instructions = flow.instructions();
    let tells_items_apart = |&call: &Value| matches!(builtin_of(call), Some(GlobalId | LocalId | SubGroupLane));
    if !instructions.iter().any(tells_items_apart) {
        return Some("they all do the same, so its own loops are vectorised instead");
    }
    // A lane that took a lock would wait at the end of the loop for the lanes that are waiting for the lock.
    let in_loop = |instruction: Value| {
        !flow.reducible || flow.place(instruction.block()).is_some_and(|block| flow.innermost[block].is_some())
    };
    let may_spin = |&access: &Value| match access.opcode() {
        _ if !access.is_atomic() || !in_loop(access) || !decides_a_branch(access) => false,
        // A loop that retries with the value that it found always gets through.
        Some(Opcode::LLVMAtomicCmpXchg) => access.operand(1).is_constant() && access.operand(2).is_constant(),
        Some(Opcode::LLVMAtomicRMW) => access.operand(1).is_constant() && !counts(access),
        Some(Opcode::LLVMLoad) => access.ordering() != Ordering::LLVMAtomicOrderingMonotonic,
        _ => false,
    };
    instructions.iter().any(may_spin).then_some("a loop may wait on an atomic for another work-item")
}

fn counts(update: Value) -> bool {
    use crate::ir::AtomicOp::*;
    matches!(update.atomic_op(), LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub) && !update.operand(1).is_zero()
}

/// Whether a branch tests a value directly, or after comparing or converting it.
fn decides_a_branch(value: Value) -> bool {
    let (mut left, mut seen) = (value.users(), HashSet::new());
    while let Some(user) = left.pop() {
        if user.condition().is_some() {
            return true;
        }
        if !user.is(Opcode::LLVMLoad) && !user.is_atomic() && seen.insert(user) {
            left.extend(user.users());
        }
    }
    false
}
