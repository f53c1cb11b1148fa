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

    /// Whether that is to unroll it fully.
    pub fn asks_for_all(&self) -> bool {
        self.unroll_requests().iter().any(|request| matches!(request.as_str(), "enable" | "full"))
    }

    /// The counter of a loop such as `for (i = 0; i < 8; i++)`, whose start, step and end are constants, and about how
    /// often it runs. The loop must be rotated, so that its test comes last.
    pub fn constant_trips(&self) -> Option<(Value<'c>, u64)> {
        Self::trips_by(self.repeat)
    }

    /// The same for a loop that need not be rotated.
    pub fn written_trips(&self) -> Option<(Value<'c>, u64)> {
        // A test at the start runs once more than the body.
        let before_body =
            || Self::trips_by(self.start.terminator()?).map(|(counter, tests)| (counter, tests.max(2) - 1));
        self.constant_trips().or_else(before_body)
    }

    fn trips_by(branch: Value<'c>) -> Option<(Value<'c>, u64)> {
        let test = branch.condition().filter(|test| test.is(LLVMICmp))?;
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

/// Roughly how many instructions a function will have once a back end has unrolled its loops, which need not be rotated.
pub fn unrolled_size(function: Value) -> u64 {
    /// Without a pragma, a back end unrolls a loop only if it has few passes and the result is short.
    const MOST_TRIPS: u64 = 32;
    const MOST_UNASKED: u64 = 2000;
    /// Even with one, LLVM has a limit.
    const MOST_ASKED: u64 = 1 << 20;
    let (mut sizes, mut constant) = (UnrolledSizes::default(), HashSet::new());
    for each in loops(function) {
        let Some((counter, trips)) = each.written_trips() else { continue };
        let size = trips.saturating_mul(sizes.of(each.blocks.iter().copied()));
        if size <= MOST_ASKED && each.asks_for_all() || size <= MOST_UNASKED && trips <= MOST_TRIPS {
            sizes.unroll(&each, trips);
            constant.insert(counter);
        }
    }
    // What is computed from counters becomes constant, and private arrays at constant indices become values.
    let mut size = 0_u64;
    for block in reverse_postorder(function) {
        for it in block.instructions() {
            let is_known = |value: &Value| value.is_constant() || constant.contains(value);
            let vanishes = match it.opcode() {
                Some(LLVMLoad) => constant.contains(&it.operand(0)),
                Some(LLVMStore) => constant.contains(&it.operand(1)),
                Some(LLVMBr) => it.condition().iter().all(is_known),
                Some(LLVMPHI | LLVMGetElementPtr) => true,
                Some(LLVMCall) => it.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime.")),
                _ => it.operands().iter().all(is_known),
            };
            if !it.is(LLVMLoad) && !it.is_call() && it.operands().iter().all(is_known) {
                constant.insert(it);
            }
            size = size.saturating_add(if vanishes { 1 } else { sizes.copies(block) });
        }
    }
    size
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

    pub fn copies(&self, block: Block<'c>) -> u64 {
        self.copies.get(&block).copied().unwrap_or(1)
    }

    /// The number of instructions in all the copies of some blocks.
    pub fn of(&self, blocks: impl IntoIterator<Item = Block<'c>>) -> u64 {
        let size = |block: Block<'c>| self.copies(block).saturating_mul(block.instructions().len() as u64);
        blocks.into_iter().map(size).fold(0, u64::saturating_add)
    }
}
