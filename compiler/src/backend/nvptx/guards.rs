//! Puts exact divisions and square roots back under the conditions that guard them.
//!
//! LLVM takes both for cheap, and turns `d != 0 ? x / d : 0` into a division and a choice. On a GPU each is a dozen
//! instructions, and several times that for the very operands that a guard keeps out, such as zero.

use super::math::APPROXIMATE;
use crate::{
    backend::gpu::access::is_arithmetic,
    ir::{Builder, Opcode::*, Value},
};
use std::collections::{BTreeMap, HashMap, HashSet};

/// Each instruction's place in its function. Nothing here reorders those that stay in one block.
type Places<'c> = HashMap<Value<'c>, usize>;

/// This comes after all optimisation, which would undo it.
pub fn restore(function: Value) {
    let instructions = function.instructions();
    if !instructions.iter().any(is_slow) {
        return;
    }
    let places: Places = instructions.iter().copied().zip(0..).collect();
    let mut replaced = HashSet::new();
    for &last in instructions.iter().rev() {
        if replaced.contains(&last)
            || !last.is(LLVMSelect)
            || !last.operand(0).is_instruction()
            || last.operand(0).ty().is_vector()
        {
            continue;
        }
        let choices = choices_up_to(last, &places);
        let arms = [1, 2].map(|arm| only_for(&choices, arm, &places));
        if arms.iter().flatten().any(is_slow) {
            branch(last, &choices, arms);
            replaced.extend(choices);
        }
    }
    replaced.into_iter().for_each(Value::erase);
}

fn is_slow(instruction: &Value) -> bool {
    let is_root = || instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.sqrt."));
    (instruction.is(LLVMFDiv) || is_root())
        && (instruction.ty().scalar().float_bits() == Some(64) || instruction.fast_math_flags() & APPROXIMATE == 0)
}

/// The choices by the same condition that can be made where `last` is, such as one for each part of a vector.
fn choices_up_to<'c>(last: Value<'c>, places: &Places<'c>) -> Vec<Value<'c>> {
    let is_early = |value: &Value<'c>| {
        value.block() == last.block()
            && !value.is(LLVMPHI)
            && places.get(value).is_some_and(|place| *place <= places[&last])
    };
    let mut choices = last.operand(0).users();
    choices.retain(|user| {
        user.is(LLVMSelect)
            && user.operand(0) == last.operand(0)
            && is_early(user)
            && !user.users().iter().any(is_early)
    });
    choices.sort_by_key(|choice| places[choice]);
    choices.dedup();
    choices
}

/// The arithmetic in the choices' block that nothing needs but their operand number `arm`, in its order.
fn only_for<'c>(choices: &[Value<'c>], arm: usize, places: &Places<'c>) -> Vec<Value<'c>> {
    let can_move = |value: &Value<'c>| {
        let is_pure = || match value.opcode() {
            Some(LLVMCall) => is_arithmetic(*value),
            Some(LLVMFNeg | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFCmp | LLVMSelect) => true,
            opcode => {
                matches!(opcode, Some(LLVMFPExt | LLVMFPTrunc | LLVMSIToFP | LLVMUIToFP | LLVMFPToSI | LLVMFPToUI))
            }
        };
        places.contains_key(value) && value.block() == choices[0].block() && is_pure()
    };
    let placed = |values: Vec<Value<'c>>| values.into_iter().filter(can_move).map(|value| (places[&value], value));
    let mut waiting: BTreeMap<_, _> = placed(choices.iter().map(|choice| choice.operand(arm)).collect()).collect();
    let (mut found, mut inside) = (Vec::new(), HashSet::new());
    while let Some((_, value)) = waiting.pop_last() {
        let is_arm =
            |user: &Value<'c>| choices.contains(user) && ![0, 3 - arm].iter().any(|at| user.operand(*at) == value);
        if value.users().iter().all(|user| inside.contains(user) || is_arm(user)) {
            waiting.extend(placed(value.operands()));
            inside.insert(value);
            found.push(value);
        }
    }
    found.reverse();
    found
}

/// Makes a branch before `last`, moves each arm's instructions under it, and leaves the choices unused.
fn branch<'c>(last: Value<'c>, choices: &[Value<'c>], arms: [Vec<Value<'c>>; 2]) {
    let join = last.block();
    let head = Builder::at_end(join.split_before(last));
    let arms = arms.map(|instructions| {
        let at = Builder::at_end(join.function().append_block(""));
        instructions.into_iter().for_each(|instruction| at.take(instruction));
        at
    });
    head.branch(head.freeze(last.operand(0)), arms[0].block(), arms[1].block());
    for choice in choices {
        let phi = Builder::before(last).phi(choice.ty());
        // The code generator empties an arm whose other is empty. A `freeze` prevents that, and costs no instruction.
        (1..).zip(&arms).for_each(|(arm, at)| phi.add_incoming(at.freeze(choice.operand(arm)), at.block()));
        choice.replace_uses_with(phi);
        (0..3).for_each(|at| choice.set_operand(at, choice.operand(at).ty().poison()));
    }
    arms.iter().for_each(|at| _ = at.jump(join));
}
