//! What the runtime is told about a kernel's arguments, so that it can make a launch faster.

use super::{
    access::{Access, Accesses, Origin, sources},
    flow::closure,
};
use crate::ir::{Module, Opcode::*, Value};
use attrrt_abi::{Extent, Kernel, gpu::LARGEST_BLOCK};
use std::collections::{BTreeSet, HashSet};

/// What to make constants when the code loads: the specialization constants, and the layout of local memory, which
/// is where each array starts and how long its rows are.
pub fn folded(kernel: &Kernel, accesses: &Accesses) -> Vec<Extent> {
    if kernel.block_size > LARGEST_BLOCK {
        return Vec::new();
    }
    let pointers = accesses.list.iter().filter(|access| access.origin == Origin::Local).map(|access| access.pointer);
    let geps: Vec<Value> = closure(pointers, sources).into_iter().filter(|value| value.is(LLVMGetElementPtr)).collect();
    let terms = closure(geps.iter().flat_map(|gep| gep.operands().split_off(1)), |value| match value.opcode() {
        Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMOr | LLVMPtrToInt) => value.operands(),
        _ => Vec::new(),
    });
    let starts = geps.iter().filter(|gep| gep.operand(0).is_constant()).flat_map(|gep| gep.operands());
    let strides = terms.iter().filter(|term| term.is(LLVMMul)).flat_map(|product| product.operands());
    let layout: HashSet<Value> =
        starts.chain(strides).map(|value| if value.is(LLVMPtrToInt) { value.operand(0) } else { value }).collect();

    let is_word = |load: &Value| load.ty().is_pointer() || load.ty().int_bits() == Some(64);
    let layout = accesses.arguments.iter().filter(|(load, _)| is_word(load) && layout.contains(load));
    let constants = kernel.constants.iter().flat_map(|c| [(c.value.offset, c.value.size), (c.is_set, 1)]);
    let parts: BTreeSet<_> = layout.map(|(_, offset)| (*offset, 8)).chain(constants).collect();
    parts.into_iter().map(|(offset, size)| Extent { offset, size }).collect()
}

/// The pointers that atomic operations go through.
pub fn contended(accesses: &Accesses) -> Vec<u32> {
    let roots = accesses.by_argument().into_iter();
    roots.filter(|(_, own)| own.iter().any(Access::is_atomic)).map(|(offset, _)| offset).collect()
}

/// The pointers that look like a reduction's result: written, never indexed, by groups that synchronise.
pub fn results<'c>(module: &Module<'c>, kernel: &Kernel, accesses: &Accesses<'c>) -> Vec<u32> {
    let is_index = |value: &Value<'c>| {
        value.is(LLVMPHI) || value.is(LLVMGetElementPtr) && !module.offset_terms(*value).1.is_empty()
    };
    let is_scalar =
        |access: &Access<'c>| !access.is_atomic() && !closure([access.pointer], sources).iter().any(is_index);
    let roots = accesses.by_argument().into_iter().filter(|_| kernel.uses_groups && accesses.is_opaque);
    roots
        .filter(|(_, own)| own.iter().all(is_scalar) && own.iter().any(|access| access.writes))
        .map(|(offset, _)| offset)
        .collect()
}
