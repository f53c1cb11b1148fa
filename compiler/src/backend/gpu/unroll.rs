//! Asks for more unrolling than LLVM's defaults give, where a GPU depends on it.

use super::access::sources;
use crate::{
    analysis::{Loop, UnrolledSizes, closure, loops},
    ir::{Block, Module, Opcode::*, Slot, Value},
};
use std::collections::HashSet;

/// The most instructions that a loop may be unrolled to for the sake of a private array. It is generous, since an array
/// that is indexed by a variable lives in slow memory. The bound is there for compile time.
const MOST_FOR_REGISTERS: u64 = 4000;
/// The most instructions in one pass of a loop that is unrolled to overlap its loads. The values in flight take
/// registers, and a long body has enough other work to do while it waits.
const MOST_FOR_LOADS: usize = 400;
/// The most blocks in such a loop, which is enough for three guarded loads.
const MOST_GUARDED_BLOCKS: usize = 7;

/// Fully unrolls loops of constant length that index a private array, which can then live in registers.
pub fn for_registers<'c>(module: &Module<'c>, function: Value<'c>) {
    let addresses = private_addresses(function);
    let mut sizes = UnrolledSizes::default();
    for each in loops(function).iter().filter(|each| each.unroll_requests().is_empty()) {
        let Some((counter, trips)) = each.constant_trips() else { continue };
        let size = sizes.of(each.blocks.iter().copied());
        if trips.saturating_mul(size) <= MOST_FOR_REGISTERS && indexes(each, counter, &addresses) {
            sizes.unroll(each, trips);
            each.repeat.set_metadata("llvm.loop", Some(module.loop_node("llvm.loop.unroll.full", None)));
        }
    }
}

/// The pointers that may be into a function's private arrays.
pub fn private_addresses(function: Value<'_>) -> HashSet<Value<'_>> {
    let slots = function.instructions().into_iter().filter(|value| value.is(LLVMAlloca));
    closure(slots, |at| at.users().into_iter().filter(|user| user.is(LLVMGetElementPtr) || user.is(LLVMPHI)).collect())
}

/// Whether a loop reaches some of the addresses by its counter, or steps a pointer through them.
pub fn indexes<'c>(each: &Loop<'c>, counter: Value<'c>, addresses: &HashSet<Value<'c>>) -> bool {
    let derived = closure([counter], |value| if value.is(LLVMLoad) { Vec::new() } else { value.users() });
    !derived.is_disjoint(addresses)
        || each.start.instructions().iter().any(|value| value.is(LLVMPHI) && addresses.contains(value))
}

/// Unrolls short innermost loops that load, so that several passes' loads are in flight together. LLVM declines
/// if counting the passes takes a division, as it does when a loop steps by the size of the group or the launch.
pub fn for_loads<'c>(module: &Module<'c>, function: Value<'c>, dialect: &super::Dialect) {
    let all = loops(function);
    for each in all.iter().filter(|each| each.unroll_requests().is_empty()) {
        let has_branches = each.blocks.len() > 1;
        if has_branches && !only_guards_loads(each, &all) {
            continue;
        }
        let body: Vec<Value> = each.blocks.iter().flat_map(|block| block.instructions()).collect();
        let is_costly = |value: &Value| {
            value.callee().is_some_and(|callee| {
                !["llvm.", dialect.brief_math_prefix].iter().any(|prefix| callee.name().starts_with(prefix))
                    || callee.has_attribute(Slot::Function, "convergent")
            })
        };
        if body.iter().any(is_costly) || !body.iter().any(|value| value.is(LLVMLoad)) {
            continue;
        }
        // A loop that reads few arrays needs more passes than others do to have as much in flight.
        let loads = body.iter().filter(|value| value.is(LLVMLoad)).map(|load| load.operand(0));
        let is_indexed =
            |address: &Value<'c>| address.is(LLVMGetElementPtr) && !module.offset_terms(*address).1.is_empty();
        let addresses = closure(loads, |address| if is_indexed(&address) { Vec::new() } else { sources(address) });
        let counts: &[u64] = match (addresses.into_iter().filter(is_indexed).count(), each.constant_trips()) {
            (0..4, None) if has_branches && has_variable_stride(&body) => &[4],
            _ if has_branches => continue,
            // LLVM unrolls loops of constant length itself, but stops at eight passes of a long, light one.
            (1, Some((_, 256..))) => &[32, 8, 4],
            // It gives one that does more in each pass only two or four.
            (1..4, Some((_, 32..))) => &[8, 4],
            (0..4, None) => &[8, 4, 2],
            (4..8, None) => &[4, 2],
            _ => continue,
        };
        // With four passes of a variable stride, LLVM steps a pointer for each access: slower than no unrolling.
        let suits = |count: &u64| {
            *count as usize * body.len() <= MOST_FOR_LOADS
                && (has_branches || *count != 4 || !has_variable_stride(&body))
        };
        if let Some(count) = counts.iter().copied().find(suits) {
            each.repeat.set_metadata("llvm.loop", Some(module.loop_node("llvm.loop.unroll.count", Some(count))));
        }
    }
}

/// Whether a loop's branches are as in `sum += i < n ? a[i] : 0`, which the GPU does with predicated instructions: they
/// neither repeat nor leave the loop, and nothing is written.
fn only_guards_loads<'c>(each: &Loop<'c>, all: &[Loop<'c>]) -> bool {
    let stays = |block: &Block<'c>| {
        *block == each.repeat.block() || block.successors().iter().all(|to| each.blocks.contains(to))
    };
    let writes = |value: Value| matches!(value.opcode(), Some(LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg));
    let mut guarded = each.blocks.iter().filter(|block| ![each.start, each.repeat.block()].contains(block));
    each.blocks.len() <= MOST_GUARDED_BLOCKS
        && guarded.any(|block| block.instructions().iter().any(|value| value.is(LLVMLoad)))
        && each.blocks.iter().all(|block| stays(block) && !block.instructions().into_iter().any(writes))
        && all.iter().filter(|other| each.blocks.contains(&other.start)).count() == 1
}

/// Whether a loop steps a counter by an amount from outside it that is not a constant.
fn has_variable_stride(body: &[Value]) -> bool {
    body.iter().filter(|value| value.is(LLVMPHI)).any(|counter| {
        let steps = counter.operands().into_iter().filter(|next| next.is(LLVMAdd) && next.operands().contains(counter));
        steps.flat_map(Value::operands).any(|amount| amount.as_signed().is_none() && !body.contains(&amount))
    })
}
