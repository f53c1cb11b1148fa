//! Asks for more unrolling than LLVM's defaults give, where a GPU depends on it.

use super::{
    access::{addresses_in, sources},
    flow::{Loop, closure, loops},
};
use crate::ir::{IntPredicate, Module, Opcode::*, Slot, Value};
use std::collections::HashMap;

/// The most instructions that keeping an array in registers may cost.
const MOST_FOR_REGISTERS: u64 = 4000;
/// The most instructions in one pass of a loop that is unrolled to overlap its loads.
const MOST_FOR_LOADS: usize = 400;

/// Fully unrolls loops of constant length that index a private array, which can then live in registers.
pub fn for_registers<'c>(module: &Module<'c>, function: Value<'c>) {
    let slots = function.instructions().into_iter().filter(|value| value.is(LLVMAlloca));
    let addresses = addresses_in(slots);
    let mut copies: HashMap<_, u64> = HashMap::new();
    for each in loops(function).iter().filter(|each| requests(each).is_empty()) {
        let Some((counter, trips)) = constant_trips(each) else { continue };
        let derived = closure([counter], |value| if value.is(LLVMLoad) { Vec::new() } else { value.users() });
        let size: u64 = each.blocks.iter().map(|b| copies.get(b).unwrap_or(&1) * b.instructions().len() as u64).sum();
        if trips.saturating_mul(size) <= MOST_FOR_REGISTERS && !derived.is_disjoint(&addresses) {
            each.blocks.iter().for_each(|block| *copies.entry(*block).or_insert(1) *= trips);
            each.repeat.set_metadata("llvm.loop", Some(module.loop_node("llvm.loop.unroll.full", None)));
        }
    }
}

/// Unrolls short, branchless loops that load, so that several passes' loads are in flight together. LLVM declines
/// if counting the passes takes a division, as it does when a loop steps by the size of the group or the launch.
pub fn for_loads<'c>(module: &Module<'c>, function: Value<'c>) {
    for each in loops(function).iter().filter(|each| each.blocks.len() == 1 && requests(each).is_empty()) {
        let body = each.repeat.block().instructions();
        let is_costly = |value: &Value| {
            value.callee().is_some_and(|callee| {
                !callee.name().starts_with("llvm.") || callee.has_attribute(Slot::Function, "convergent")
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
        let counts: &[u64] = match (addresses.into_iter().filter(is_indexed).count(), constant_trips(each)) {
            // LLVM unrolls loops of constant length itself, but stops at eight passes of a long, light one.
            (1, Some((_, 256..))) => &[32],
            (0..4, None) => &[8, 4, 2],
            (4..8, None) => &[4, 2],
            _ => continue,
        };
        // With four passes of a variable stride, LLVM steps a pointer for each access: slower than no unrolling.
        let suits = |count: &u64| {
            *count as usize * body.len() <= MOST_FOR_LOADS && !(*count == 4 && has_variable_stride(&body))
        };
        if let Some(count) = counts.iter().copied().find(suits) {
            each.repeat.set_metadata("llvm.loop", Some(module.loop_node("llvm.loop.unroll.count", Some(count))));
        }
    }
}

/// Whether a loop of one block steps a counter by an amount from outside it that is not a constant.
fn has_variable_stride(body: &[Value]) -> bool {
    body.iter().filter(|value| value.is(LLVMPHI)).any(|counter| {
        let steps = counter.operands().into_iter().filter(|next| next.is(LLVMAdd) && next.operands().contains(counter));
        steps.flat_map(Value::operands).any(|amount| amount.as_signed().is_none() && !body.contains(&amount))
    })
}

/// What a pragma or an earlier step has said about unrolling a loop, such as `full` or `disable`.
pub fn requests(each: &Loop) -> Vec<String> {
    let properties = each.repeat.metadata("llvm.loop").map(|node| node.operands()).unwrap_or_default();
    let names = properties.into_iter().skip(1).flatten().filter_map(|property| *property.operands().first()?);
    names.filter_map(|name| name.text().strip_prefix("llvm.loop.unroll.").map(str::to_owned)).collect()
}

/// The counter of a loop that runs between constants, and about how often it does.
pub fn constant_trips<'c>(each: &Loop<'c>) -> Option<(Value<'c>, u64)> {
    let test = each.repeat.condition().filter(|test| test.is(LLVMICmp))?;
    let (tested, end) = (test.operand(0), test.operand(1).as_signed()?);
    let counter = if tested.is(LLVMAdd) { tested.operand(0) } else { tested };
    let incoming = counter.is(LLVMPHI).then(|| counter.operands())?;
    let start = incoming.iter().find_map(|value| value.as_signed())?;
    let step = incoming.iter().find(|value| value.is(LLVMAdd))?.operand(1).as_signed()?;
    let is_exact =
        matches!(test.int_predicate(), IntPredicate::LLVMIntEQ | IntPredicate::LLVMIntNE) && tested != counter;
    Some((counter, end.abs_diff(start).checked_div(step.unsigned_abs())?.saturating_add((!is_exact).into())))
}
