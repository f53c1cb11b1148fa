//! Finds loops that may wait for another work-item, which would hang if they were vectorised.
//!
//! ```text
//! while (lock.exchange(1) != 0) {}   // One lane takes the lock, and the others spin.
//! lock.store(0);                     // That lane gets here only when all have left the loop.
//! ```
//!
//! A loop *polls* if it reads what another work-item may write meanwhile. Such a loop is taken to wait, unless it has
//! one of a few shapes that end whatever the other lanes do.

use super::super::{
    code::{inputs, is_division, is_simple, reads_constant},
    gang::{Layout, Params},
};
use crate::{
    analysis::{Flow, origins, reach},
    ir::{AtomicOp, Block, IntPredicate, Opcode::*, Value},
    symbols::builtin_of,
};
use generated::Builtin;
use std::collections::HashSet;

/// Whether a gang function has such a loop. `lanes` is the least width of a gang.
pub fn may_wait(flow: &Flow, layout: &Layout, lanes: u32) -> bool {
    (0..flow.blocks.len()).filter_map(|header| Cycle::at(flow, header)).any(|cycle| {
        let polls = cycle.polls();
        let ends = || {
            cycle.keeps_in_step(layout.sub_group >= lanes)
                || cycle.is_counted()
                || polls.iter().any(|&poll| cycle.retries(poll) || cycle.draws_tickets(poll))
        };
        cycle.is_steered_by(&polls) && !(flow.reducible && ends())
    })
}

/// A block that edges lead back to, and the blocks on the way there.
struct Cycle<'a, 'c> {
    flow: &'a Flow<'c>,
    header: Block<'c>,
    latches: Vec<usize>,
    blocks: HashSet<Block<'c>>,
    instructions: Vec<Value<'c>>,
}

impl<'a, 'c> Cycle<'a, 'c> {
    fn at(flow: &'a Flow<'c>, place: usize) -> Option<Self> {
        let latches = Some(flow.latches(place)).filter(|latches| !latches.is_empty())?;
        let (header, ends) = (flow.blocks[place], latches.iter().map(|&latch| flow.blocks[latch]));
        let mut blocks = reach(ends.clone(), |block| if block == header { Vec::new() } else { block.predecessors() });
        blocks.extend(ends);
        let own = flow.blocks.iter().filter(|block| blocks.contains(block));
        let instructions = own.flat_map(|block| block.instructions()).collect();
        Some(Cycle { flow, header, latches, blocks, instructions })
    }

    fn holds(&self, value: Value<'c>) -> bool {
        value.is_instruction() && self.blocks.contains(&value.block())
    }

    fn runs_in_every_round(&self, instruction: Value<'c>) -> bool {
        let place = self.flow.place(instruction.block()).filter(|_| self.holds(instruction));
        place.is_some_and(|place| self.latches.iter().all(|&latch| self.flow.dominates(place, latch)))
    }

    fn reads_constant(&self, load: Value<'c>) -> bool {
        reads_constant(load, &Params::of(self.header.function()).constants())
    }

    /// The instructions that poll: atomic operations, volatile loads, and plain loads in a loop that has a fence.
    fn polls(&self) -> Vec<Value<'c>> {
        let has_fence = self.instructions.iter().any(|it| it.is(LLVMFence));
        let is_private = |load: Value| origins(load.operand(0)).iter().all(|origin| origin.is(LLVMAlloca));
        let polls = |&it: &Value<'c>| {
            it.is_atomic()
                || it.is(LLVMLoad) && (it.is_volatile() || has_fence) && !is_private(it) && !self.reads_constant(it)
        };
        self.instructions.iter().copied().filter(polls).collect()
    }

    /// Whether a polled value can decide if the loop goes on: it reaches one of the loop's branches, or is stored, and
    /// so might be loaded again by one.
    fn is_steered_by(&self, polls: &[Value<'c>]) -> bool {
        let (mut left, mut seen) = (polls.to_vec(), HashSet::new());
        while let Some(value) = left.pop() {
            left.extend(value.users().into_iter().filter(|&user| self.holds(user) && seen.insert(user)));
        }
        seen.iter().any(|user| user.ty().is_void())
    }

    /// Whether every round has a barrier for the whole gang. No work-item can then run ahead of the others even without
    /// vectorising, so vectorising adds no way to hang.
    fn keeps_in_step(&self, is_one_sub_group: bool) -> bool {
        self.instructions.iter().any(|&call| {
            let meets = match builtin_of(call) {
                Some(Builtin::Barrier) => true,
                Some(Builtin::SubGroupBarrier | Builtin::Shuffle | Builtin::Ballot) => is_one_sub_group,
                _ => false,
            };
            // The headers shuffle a large value in a loop over its words, so that inner loop stands for the call.
            let inner = || self.flow.innermost[self.flow.place(call.block())?].map(|inner| self.flow.blocks[inner]);
            let start = || inner().filter(|&inner| inner != self.header).and_then(Block::first).unwrap_or(call);
            meets && self.runs_in_every_round(start())
        })
    }

    fn exits(&self) -> impl Iterator<Item = Value<'c>> {
        let leaves = |branch: &Value<'c>| branch.successors().iter().any(|to| !self.blocks.contains(to));
        self.instructions.iter().copied().filter(|it| it.condition().is_some()).filter(leaves)
    }

    /// The tests that every round makes, each with the outcome that it must have for another round to start.
    fn conditions(&self) -> Vec<(Value<'c>, bool)> {
        let exits = self.exits().filter(|&branch| branch.is(LLVMBr) && self.runs_in_every_round(branch));
        let stays = |branch: Value<'c>| self.blocks.contains(&branch.successors()[0]);
        let mut left: Vec<_> = exits.filter_map(|branch| Some((branch.condition()?, stays(branch)))).collect();
        let mut found = Vec::new();
        while let Some((test, outcome)) = left.pop() {
            let is = |index: usize, value: bool| test.operand(index).as_unsigned() == Some(value.into());
            match (test.opcode(), outcome) {
                (Some(LLVMAnd), true) | (Some(LLVMOr), false) => {
                    left.extend([0, 1].map(|index| (test.operand(index), outcome)))
                }
                (Some(LLVMSelect), true) if is(2, false) => left.extend([0, 1].map(|at| (test.operand(at), true))),
                (Some(LLVMSelect), false) if is(1, true) => left.extend([0, 2].map(|at| (test.operand(at), false))),
                (Some(LLVMXor), _) if is(1, true) => left.push((test.operand(0), !outcome)),
                _ => found.push((test, outcome)),
            }
        }
        found
    }

    /// What a phi of the header takes from the round before, if that is one value.
    fn carried(&self, phi: Value<'c>) -> Option<Value<'c>> {
        let incoming = (phi.is(LLVMPHI) && phi.block() == self.header).then(|| phi.incoming())?;
        let mut values = incoming.into_iter().filter(|(_, from)| self.blocks.contains(from)).map(|(value, _)| value);
        values.next().filter(|&first| values.all(|other| other == first))
    }

    /// Whether a value follows from the loop's counters and from what was known before the loop. With `loads`, it may
    /// also follow from ordinary memory.
    fn is_foregone(&self, value: Value<'c>, loads: bool) -> bool {
        let (mut left, mut seen) = (vec![value], HashSet::new());
        while let Some(it) = left.pop() {
            let reads = || self.reads_constant(it) || loads && it.is(LLVMLoad) && !it.is_atomic() && !it.is_volatile();
            match self.carried(it) {
                _ if !self.holds(it) || !seen.insert(it) => {}
                Some(next) => left.push(next),
                None if is_simple(it) || is_division(it) || reads() || builtin_of(it).is_some_and(Builtin::pure) => {
                    left.extend(inputs(it))
                }
                None => return false,
            }
        }
        true
    }

    /// Whether the number of rounds does not depend on the polls.
    fn is_counted(&self) -> bool {
        let counts = |value: Value<'c>| {
            let is_counter = |it: &Value<'c>| self.carried(*it).is_some();
            self.is_foregone(value, false) && (is_counter(&value) || value.operands().iter().any(is_counter))
        };
        // A bound, such as the end of a sparse matrix's row, is read again in each round.
        let is_bounded = |test: Value<'c>| test.is(LLVMICmp) && test.operands().into_iter().any(counts);
        self.exits().next().is_some()
            && self.exits().all(|branch| {
                self.runs_in_every_round(branch)
                    && branch.condition().is_some_and(|test| self.is_foregone(test, is_bounded(test)))
            })
    }

    /// Whether this is `while (!x.compare_exchange(old, f(old))) {}`: the loop goes on only after a failure, and then
    /// expects the value that is there. Each failure means that another work-item succeeded, so all finish.
    fn retries(&self, update: Value<'c>) -> bool {
        if !update.is(LLVMAtomicCmpXchg) {
            return false;
        }
        let is_part = |value: Value<'c>, index: u32| {
            value.is(LLVMExtractValue) && value.operand(0) == update && value.indices() == [index]
        };
        let is_current = |value: Value<'c>| {
            is_part(value, 0) || value.is(LLVMLoad) && self.holds(value) && value.operand(0) == update.operand(0)
        };
        let has_failed = |(test, outcome): (Value<'c>, bool)| {
            let differs = if outcome { IntPredicate::LLVMIntNE } else { IntPredicate::LLVMIntEQ };
            let compares = |side: usize| {
                is_part(bare(test.operand(side)), 0) && bare(test.operand(1 - side)) == bare(update.operand(1))
            };
            is_part(test, 1) && !outcome || test.is(LLVMICmp) && test.int_predicate() == differs && (0..2).any(compares)
        };
        let expected = bare(update.operand(1));
        is_current(self.carried(expected).map_or(expected, bare)) && self.conditions().into_iter().any(has_failed)
    }

    /// Whether this is `while (next.fetch_add(1) < n) ...`: the loop goes on only while a counter is below a limit, and
    /// it only ever raises that counter.
    fn draws_tickets(&self, update: Value<'c>) -> bool {
        use IntPredicate::*;
        let raises = |it: Value| {
            it.is(LLVMAtomicRMW)
                && it.atomic_op() == AtomicOp::LLVMAtomicRMWBinOpAdd
                && it.operand(1).as_signed().is_some_and(|step| step > 0)
        };
        if !raises(update) || !self.runs_in_every_round(update) {
            return false;
        }
        let counter = origins(update.operand(0));
        let may_lower = |&it: &Value<'c>| {
            let pointer = || it.operand(usize::from(it.is(LLVMStore)));
            matches!(it.opcode(), Some(LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg))
                && it.is_atomic()
                && !raises(it)
                && origins(pointer()).iter().any(|origin| counter.contains(origin))
        };
        let widened =
            |value: Value<'c>| if value.is(LLVMSExt) || value.is(LLVMZExt) { value.operand(0) } else { value };
        let is_ticket = |value| self.carried(widened(value)).map_or(widened(value), widened) == update;
        let is_below_limit = |(test, outcome): (Value<'c>, bool)| {
            let smaller = match test.is(LLVMICmp).then(|| test.int_predicate()) {
                Some(LLVMIntSLT | LLVMIntSLE | LLVMIntULT | LLVMIntULE) => usize::from(!outcome),
                Some(LLVMIntSGT | LLVMIntSGE | LLVMIntUGT | LLVMIntUGE) => usize::from(outcome),
                _ => return false,
            };
            is_ticket(test.operand(smaller)) && self.is_foregone(test.operand(1 - smaller), false)
        };
        !self.instructions.iter().any(may_lower) && self.conditions().into_iter().any(is_below_limit)
    }
}

/// A value without the casts that keep its bits.
fn bare(mut value: Value<'_>) -> Value<'_> {
    while matches!(value.opcode(), Some(LLVMBitCast | LLVMPtrToInt | LLVMIntToPtr)) {
        value = value.operand(0);
    }
    value
}
