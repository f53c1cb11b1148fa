//! Stores that bypass the cache.
//!
//! An ordinary store first reads the line that it overwrites. When a launch moves more data than the cache holds, the
//! arrays that it only writes are better off with non-temporal stores, which need whole, aligned lines.

use super::{
    super::{
        code::{Code, reads_constant},
        gang::Params,
    },
    affine::Foresight,
    memory::{accessed, spacing},
    shapes::Shapes,
};
use crate::{
    analysis::{Flow, origins},
    ir::{Module, Opcode, Value},
};
use attrrt_abi::cpu::Context;
use std::{collections::HashMap, mem::offset_of};

/// The size of a cache line on every x86-64 processor.
pub const LINE_BYTES: u32 = 64;

/// The stores of one gang function that may bypass the cache.
#[derive(Default)]
pub struct Streams<'c> {
    /// The stores that may bypass the cache.
    stores: Vec<Value<'c>>,
    /// About how much of the launch's arrays each work-item covers, or 0 if there are no such stores.
    pub item_bytes: u32,
}

impl<'c> Streams<'c> {
    pub fn find(module: &Module<'c>, flow: &Flow<'c>, shapes: &Shapes<'c>, width: u32) -> Self {
        let instructions = flow.instructions();
        // On x86 an atomic operation orders ordinary stores without a fence, but not non-temporal ones.
        if instructions.iter().any(|it| it.is_atomic()) {
            return Streams::default();
        }
        let block = [Params::of(flow.blocks[0].function()).block];
        // For each array: the size of its elements, and its stores unless it is used in some other way too.
        let mut arrays: HashMap<Value, (u64, Option<Vec<Value>>)> = HashMap::new();
        for (access, (pointer, ty)) in instructions.iter().filter_map(|&it| Some((it, accessed(it)?))) {
            let (size, shape) = (module.size_of(ty), shapes.of_value(pointer));
            let fills_lines = spacing(shape, size) == Some(1) && size * u64::from(width) >= LINE_BYTES.into();
            let once = flow.place(access.block()).is_some_and(|block| flow.innermost[block].is_none());
            for array in origins(pointer).into_iter().filter(|&origin| reads_constant(origin, &block)) {
                let (bytes, stores) = arrays.entry(array).or_insert((0, Some(Vec::new())));
                *bytes = (*bytes).max(if shapes.is_uniform(pointer) { 0 } else { size });
                // Writing a line past the cache twice would send it to memory twice.
                let once = once && stores.iter().flatten().all(|other| other.operand(1) != pointer);
                match stores {
                    Some(stores) if access.is(Opcode::LLVMStore) && fills_lines && once => stores.push(access),
                    _ => *stores = None,
                }
            }
        }
        let bypasses =
            |it: &Value<'c>| arrays.values().any(|(_, stores)| stores.iter().flatten().any(|other| other == it));
        let stores: Vec<_> = instructions.into_iter().filter(bypasses).collect();
        let item_bytes = if stores.is_empty() { 0 } else { arrays.values().map(|&(bytes, _)| bytes as u32).sum() };
        Streams { stores, item_bytes }
    }

    pub fn contains(&self, store: Value<'c>) -> bool {
        self.stores.contains(&store)
    }

    /// How many of a gang's `count` work-items should run for the next gang's stores to be aligned.
    pub fn aligning_count(
        &self,
        code: &Code<'_, 'c>,
        foresight: &mut Foresight<'_, 'c>,
        count: Value<'c>,
    ) -> Value<'c> {
        let first =
            self.stores.iter().find_map(|store| Some((store.operand(0).ty(), foresight.base(store.operand(1))?)));
        let Some((ty, address)) = first else { return count };
        let aligning = || {
            let gap = code.and(code.sub(code.i64(0), code.address(address)), code.i64((LINE_BYTES - 1).into()));
            let items = code.freeze(code.resize(code.udiv(gap, code.i64(code.module.size_of(ty))), count.ty()));
            code.select(code.below(code.sub(items, code.i32(1)), count), items, count)
        };
        // A launch that streams waits for memory anyway, so the branch favours one that does not.
        code.usually(code.not(is_streaming(code)), || count, aligning)
    }
}

fn is_streaming<'c>(code: &Code<'_, 'c>) -> Value<'c> {
    let context = Params::of(code.block().function()).context;
    code.nonzero(code.load(code.module.int(8), code.offset(context, offset_of!(Context, streaming) as u64)))
}

/// Stores whole lines past the cache if the launch asks for that and they are aligned, and otherwise runs `ordinary`.
pub fn store<'c>(
    code: &Code<'_, 'c>,
    vector: Value<'c>,
    address: Value<'c>,
    ordinary: impl Fn() -> Value<'c>,
) -> Value<'c> {
    let misalignment = code.and(code.address(address), code.i64((LINE_BYTES - 1).into()));
    let bypass = || {
        let store = code.store(vector, address).aligned(LINE_BYTES);
        store.set_metadata("nontemporal", Some(code.module.node(&[code.i32(1).as_node()])));
        store
    };
    code.usually(code.both(is_streaming(code), code.equal(misalignment, code.i64(0))), bypass, ordinary)
}
