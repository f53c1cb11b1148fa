//! A function's loops, how often they run, and how long unrolling would make them.

use super::{closure, reverse_postorder};
use crate::ir::{Block, IntPredicate, Node, Opcode::*, Value};
use std::collections::{HashMap, HashSet};

/// A cycle of blocks.
pub struct Loop<'c> {
    pub start: Block<'c>,
    /// The branch that goes back to the start.
    pub repeat: Value<'c>,
    pub blocks: HashSet<Block<'c>>,
}

/// A function's loops, each before those around it.
pub fn loops(function: Value<'_>) -> Vec<Loop<'_>> {
    let (mut seen, mut loops) = (HashSet::new(), Vec::new());
    for block in reverse_postorder(function) {
        seen.insert(block);
        for start in block.successors().into_iter().filter(|next| seen.contains(next)) {
            let blocks = closure([block], |block| if block == start { Vec::new() } else { block.predecessors() });
            loops.extend(block.terminator().map(|repeat| Loop { start, repeat, blocks }));
        }
    }
    loops.sort_by_key(|each| each.blocks.len());
    loops
}

/// Whether every cycle has one entry.
///
/// [`loops`] finds a cycle's blocks by walking backwards until it meets the cycle's start. If there is a second entry,
/// that walk leaves through it and reaches the function's first block.
pub fn is_reducible(function: Value) -> bool {
    loops(function).iter().all(|each| !each.blocks.contains(&function.entry_block()))
}

impl<'c> Loop<'c> {
    /// What a pragma or an earlier step has said about unrolling the loop, such as `full` or `disable`.
    pub fn unroll_requests(&self) -> Vec<String> {
        let names =
            self.repeat.metadata("llvm.loop").into_iter().flat_map(Node::loop_properties).map(Node::property_name);
        names.filter_map(|name| name.strip_prefix("llvm.loop.unroll.").map(str::to_owned)).collect()
    }

    /// The counter of a loop such as `for (i = 0; i < 8; i++)`, whose start, step and end are constants, and about how
    /// often it runs. The loop must be rotated, so that its test comes last.
    pub fn constant_trips(&self) -> Option<(Value<'c>, u64)> {
        let test = self.repeat.condition().filter(|test| test.is(LLVMICmp))?;
        let (tested, end) = (test.operand(0), test.operand(1).as_signed()?);
        let counter = if tested.is(LLVMAdd) { tested.operand(0) } else { tested };
        let incoming = counter.is(LLVMPHI).then(|| counter.operands())?;
        let start = incoming.iter().find_map(|value| value.as_signed())?;
        let step = incoming.iter().find(|value| value.is(LLVMAdd))?.operand(1).as_signed()?;
        let is_exact =
            matches!(test.int_predicate(), IntPredicate::LLVMIntEQ | IntPredicate::LLVMIntNE) && tested != counter;
        Some((counter, end.abs_diff(start).checked_div(step.unsigned_abs())?.saturating_add((!is_exact).into())))
    }
}

/// Predicts the size of code once some of its loops have been unrolled fully.
#[derive(Default)]
pub struct UnrolledSizes<'c> {
    /// How many copies there will be of each block that is in an unrolled loop.
    copies: HashMap<Block<'c>, u64>,
}

impl<'c> UnrolledSizes<'c> {
    /// Notes that a loop will become `trips` copies of its body.
    pub fn unroll(&mut self, unrolled: &Loop<'c>, trips: u64) {
        for &block in &unrolled.blocks {
            let count = self.copies.entry(block).or_insert(1);
            *count = count.saturating_mul(trips);
        }
    }

    /// The number of instructions in all the copies of some blocks.
    pub fn of(&self, blocks: impl IntoIterator<Item = Block<'c>>) -> u64 {
        let size =
            |block: Block<'c>| self.copies.get(&block).unwrap_or(&1).saturating_mul(block.instructions().len() as u64);
        blocks.into_iter().map(size).fold(0, u64::saturating_add)
    }
}
