//! Chooses the arguments that the runtime makes constants when it loads an entry.

use super::{
    access::{Accesses, Origin, sources},
    flow::closure,
};
use crate::ir::{Opcode::*, Value};
use attrrt_abi::{Extent, Kernel, gpu::LARGEST_BLOCK};
use std::collections::{BTreeSet, HashSet};

/// The specialization constants, and the layout of local memory: where each array starts and how long its rows are.
pub fn folded_arguments(kernel: &Kernel, accesses: &Accesses) -> Vec<Extent> {
    if kernel.block_size > LARGEST_BLOCK {
        return Vec::new();
    }
    let pointers = accesses.list.iter().filter(|access| access.origin == Origin::Local).map(|access| access.pointer);
    let geps: Vec<Value> = closure(pointers, sources).into_iter().filter(|value| value.is(LLVMGetElementPtr)).collect();
    let terms = closure(geps.iter().flat_map(|gep| gep.operands().split_off(1)), |value| match value.opcode() {
        Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMOr | LLVMPtrToInt) => value.operands(),
        _ => Vec::new(),
    });
    let starts = geps.iter().filter(|gep| sources(gep.operand(0)).is_empty()).flat_map(|gep| gep.operands());
    let strides = terms.iter().filter(|term| term.is(LLVMMul)).flat_map(|product| product.operands());
    let layout: HashSet<Value> =
        starts.chain(strides).map(|value| if value.is(LLVMPtrToInt) { value.operand(0) } else { value }).collect();

    let is_word = |load: &Value| load.ty().is_pointer() || load.ty().int_bits() == Some(64);
    let layout = accesses.arguments.iter().filter(|(load, _)| is_word(load) && layout.contains(load));
    let constants = kernel.constants.iter().flat_map(|c| [(c.value.offset, c.value.size), (c.is_set, 1)]);
    let parts: BTreeSet<_> = layout.map(|(_, offset)| (*offset, 8)).chain(constants).collect();
    parts.into_iter().map(|(offset, size)| Extent { offset, size }).collect()
}
