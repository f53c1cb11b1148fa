//! Lets a launch compute while the launches before it are still running, and wait for them only before it writes.
//!
//! In `out[i] = f(in[i])`, all but the store can run beside any kernel that does not write `in`. This finds what a kernel
//! reads and writes, which the runtime compares at each launch, and marks where its tuned entry must wait. The rest is in
//! [`attrrt_abi::nvptx::overlap`].

use super::NVVM;
use crate::{
    analysis::{Loop, closure, loops},
    backend::gpu::access::{Accesses, Origin},
    ir::{Block, Builder, Module, Opcode::*, Value},
};
use attrrt_abi::nvptx::{Code, overlap::LATE_WAIT};
use std::collections::{HashMap, HashSet};

/// The most pointers that a kernel may have. Each costs a launch a search among the allocations.
const MOST_POINTERS: usize = 32;

/// Roughly how many plain instructions a load of global memory or a call of the maths library is worth.
const SLOW: u64 = 20;
/// How often a loop is taken to run.
const PASSES: u64 = 16;
/// A wait in a loop is repeated in each pass, and keeps the assembler from overlapping them. Only a long pass hides that.
const SHORTEST_WAITING_PASS: u64 = 100;

/// Fills in [`Code::writes`], and [`Code::early_reads`] if the kernel has work to do before it must wait.
pub fn describe<'c>(function: Value<'c>, accesses: &Accesses<'c>, code: &mut Code) {
    let (writes, reads) = accesses.written_and_read();
    if !accesses.are_all_writes_known() || writes.len() + reads.len() > MOST_POINTERS {
        return;
    }
    code.early_reads = Cut::new(function, accesses, &reads).is_worthwhile(function, accesses).then_some(reads);
    code.writes = Some(writes);
}

/// Marks the places where an entry waits. It comes after all optimisation, which a mark would hinder.
pub fn mark<'c>(module: &Module<'c>, entry: Value<'c>, reads: &[u32]) {
    for instruction in Cut::new(entry, &Accesses::of(module, entry, &NVVM), reads).waits {
        Builder::before(instruction).assembly(LATE_WAIT, "~{memory}", module.void(), &[]);
    }
}

/// A function, cut on each way through it at the first access that must not run beside earlier launches.
struct Cut<'c> {
    /// The instructions that a thread can reach without waiting.
    before: HashSet<Value<'c>>,
    waits: Vec<Value<'c>>,
}

impl<'c> Cut<'c> {
    fn new(function: Value<'c>, accesses: &Accesses<'c>, reads: &[u32]) -> Cut<'c> {
        let conflicts = accesses.list.iter().filter(|access| match access.origin {
            Origin::Argument(offset) => access.writes || !reads.contains(&offset),
            Origin::Local | Origin::Private => false,
            Origin::Unknown => true,
        });
        let conflicts: HashSet<Value> = conflicts.map(|access| access.instruction).collect();
        let start = |block: Block<'c>| block.instructions()[0];
        let mut before = closure([start(function.entry_block())], |instruction| match instruction.next() {
            _ if conflicts.contains(&instruction) => Vec::new(),
            Some(next) => vec![next],
            None => instruction.successors().into_iter().map(start).collect(),
        });
        let waits = before.extract_if(|instruction| conflicts.contains(instruction)).collect();
        Cut { before, waits }
    }

    /// Whether most of the work comes before the waits, and those cost little.
    fn is_worthwhile(&self, function: Value<'c>, accesses: &Accesses<'c>) -> bool {
        let reads =
            accesses.list.iter().filter(|access| matches!(access.origin, Origin::Argument(_) | Origin::Unknown));
        let loads: HashSet<Value> = reads.map(|access| access.instruction).filter(|it| it.is(LLVMLoad)).collect();
        // Only the first pass of a loop with a wait comes before it, so such a loop counts once.
        let has_wait = |each: &Loop| self.waits.iter().any(|wait| each.blocks.contains(&wait.block()));
        let (waiting, others): (Vec<Loop>, Vec<Loop>) = loops(function).into_iter().partition(has_wait);
        let mut depths: HashMap<Block, u32> = HashMap::new();
        others.iter().flat_map(|each| &each.blocks).for_each(|block| *depths.entry(*block).or_default() += 1);
        let cost = |instruction: Value<'c>| {
            let once = if loads.contains(&instruction) || NVVM.is_math(instruction) { SLOW } else { 1 };
            once * PASSES.pow(depths.get(&instruction.block()).map_or(0, |depth| (*depth).min(2)))
        };
        let pass = |each: &Loop<'c>| each.blocks.iter().flat_map(|block| block.instructions()).map(cost).sum::<u64>();
        2 * self.before.iter().copied().map(cost).sum::<u64>() >= function.instructions().into_iter().map(cost).sum()
            && waiting.iter().all(|each| pass(each) >= SHORTEST_WAITING_PASS)
    }
}
