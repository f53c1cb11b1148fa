//! Prefetching for the next gang.
//!
//! In a loop written for a GPU, neighbouring work-items take neighbouring elements and each iteration jumps far ahead.
//! A gang that runs such a loop alone touches a line or two here and there, which the processor cannot foresee. The
//! next gang will want the lines just after those. The same goes for the rows of a work-group's tile, and the next
//! group.

use super::{
    super::{
        code::{inputs, reads_constant},
        gang::{Layout, Params},
    },
    affine,
    memory::{accessed, spacing},
    shapes::Shapes,
    streams::LINE_BYTES,
};
use crate::{
    analysis::{Flow, origins},
    ir::{Module, Opcode, Value},
};
use std::collections::HashMap;

/// Code with more such accesses keeps enough of them in flight by itself.
const ACCESSES_LIMIT: usize = 6;

/// How many operations deep an address is searched for its step. That is enough for `a[(z * h + y) * w + x]`, and
/// bounds a search that branches at each operation.
const DEPTH: u32 = 6;

/// How far ahead to fetch in a tiled kernel. With tiles of 16 to 64 `float`s to a row, that is the same row of one of
/// the next few tiles.
const TILE_BYTES: u64 = 256;

/// The contiguous accesses to the launch's arrays that the processor cannot foresee, each with how far ahead to fetch.
pub fn distances<'c>(
    module: &Module<'c>,
    flow: &Flow<'c>,
    shapes: &Shapes<'c>,
    layout: &Layout,
    width: u32,
) -> HashMap<Value<'c>, u64> {
    let block = [Params::of(flow.blocks[0].function()).block];
    let is_tiled = layout.uses_groups && layout.needs.rows;
    let within = |level: Option<usize>| {
        let distance = |access: Value<'c>| {
            let (pointer, ty) = accessed(access)?;
            let (size, share) = (module.size_of(ty), module.size_of(ty) * u64::from(width));
            let jumps = match level {
                Some(header) => {
                    step(module, flow, header, pointer, DEPTH).is_none_or(|step| step.unsigned_abs() > share)
                }
                None => is_tiled && access.is(Opcode::LLVMLoad),
            };
            let is_global = origins(pointer).into_iter().all(|origin| reads_constant(origin, &block));
            let ahead = share.max(if is_tiled { TILE_BYTES } else { LINE_BYTES.into() });
            (jumps && is_global && spacing(shapes.of_value(pointer), size) == Some(1)).then_some((access, ahead))
        };
        let own = (0..flow.blocks.len()).filter(|&block| flow.innermost[block] == level);
        let found: Vec<_> = own.flat_map(|block| flow.blocks[block].instructions()).filter_map(distance).collect();
        if found.len() <= ACCESSES_LIMIT { found } else { Vec::new() }
    };
    let loops = (0..flow.blocks.len()).filter(|&block| flow.is_header(block));
    loops.map(Some).chain([None]).flat_map(within).collect()
}

/// How much a value usually changes in each iteration of a loop, if that is a constant.
fn step<'c>(module: &Module<'c>, flow: &Flow<'c>, header: usize, value: Value<'c>, depth: u32) -> Option<i64> {
    let block = value.is_instruction().then(|| flow.place(value.block())).flatten();
    if !block.is_some_and(|block| flow.contains(header, block)) {
        return Some(0);
    }
    if value.is(Opcode::LLVMPHI) {
        let next = value
            .operands()
            .into_iter()
            .find(|next| next.is_instruction() && next.operands().first() == Some(&value))?;
        let amount = next.operands().get(1)?.as_signed()?;
        return match next.opcode()? {
            Opcode::LLVMAdd => Some(amount),
            Opcode::LLVMGetElementPtr => amount.checked_mul(module.size_of(next.indexed_type()) as i64),
            _ => None,
        };
    }
    let depth = depth.checked_sub(1)?;
    let steps: Option<Vec<_>> =
        inputs(value).into_iter().map(|input| step(module, flow, header, input, depth)).collect();
    Some(affine::rule(module, value, &steps?, 2)?.stride)
}
