//! Keeps `#pragma unroll` from making a kernel too long to compile.
//!
//! Programs for GPUs unroll whole nests of loops, so that tiles stay in registers. A CPU has too few registers to gain
//! from that, and LLVM takes most of a minute to allocate them for one such kernel.

use crate::{
    backend::nvptx::{
        flow::{Loop, loops},
        unroll::{constant_trips, requests},
    },
    ir::{Block, Value},
};
use std::collections::HashMap;

/// The most instructions in a kernel whose pragmas are all followed. Vectorising makes several of each.
const MOST_IN_KERNEL: u64 = 8000;
/// In a longer kernel, the most instructions that a loop may be unrolled to. It is LLVM's limit for one with no pragma.
const MOST_IN_LOOP: u64 = 300;

/// If the kernel would be too long, takes the pragmas from all but its short loops. The loops must be rotated.
pub fn limit<'c>(function: Value<'c>) {
    let (mut copies, mut long) = (HashMap::new(), Vec::new());
    let size = |block: Block<'c>, copies: &HashMap<_, u64>| {
        copies.get(&block).unwrap_or(&1).saturating_mul(block.instructions().len() as u64)
    };
    for each in loops(function) {
        let Some((_, trips)) = constant_trips(&each) else { continue };
        let once = each.blocks.iter().map(|&block| size(block, &copies)).fold(0, u64::saturating_add);
        if trips.saturating_mul(once) > MOST_IN_LOOP {
            if !asks_for_all(&each) {
                continue;
            }
            long.push(each.repeat);
        }
        for &block in &each.blocks {
            let count = copies.entry(block).or_insert(1);
            *count = count.saturating_mul(trips);
        }
    }
    if function.blocks().into_iter().map(|block| size(block, &copies)).fold(0, u64::saturating_add) > MOST_IN_KERNEL {
        long.into_iter().for_each(|repeat| repeat.set_metadata("llvm.loop", None));
    }
}

fn asks_for_all(each: &Loop) -> bool {
    requests(each).iter().any(|request| matches!(request.as_str(), "enable" | "full"))
}
