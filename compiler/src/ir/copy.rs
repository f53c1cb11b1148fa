//! Copies of functions, for which the C API has no call.

use super::{Builder, Linkage, Module, Opcode, Value};
use llvm_sys::core::*;
use std::collections::HashMap;

impl<'c> Module<'c> {
    /// Adds an internal copy of a definition that handles no exceptions. The copy's instructions keep their places in
    /// the source, but a debugger does not see its variables.
    pub fn copy_function(&self, function: Value<'c>) -> Value<'c> {
        let copy = self.add_function(&function.name(), function.value_type());
        copy.set_linkage(Linkage::LLVMInternalLinkage);
        unsafe { LLVMSetFunctionCallConv(copy.0, LLVMGetFunctionCallConv(function.0)) };
        for slot in (0..=function.params().len() as u32).chain([llvm_sys::LLVMAttributeFunctionIndex]) {
            let mut all =
                vec![std::ptr::null_mut(); unsafe { LLVMGetAttributeCountAtIndex(function.0, slot) } as usize];
            unsafe { LLVMGetAttributesAtIndex(function.0, slot, all.as_mut_ptr()) };
            all.into_iter().for_each(|attribute| unsafe { LLVMAddAttributeAtIndex(copy.0, slot, attribute) });
        }
        let blocks: HashMap<_, _> = function.blocks().into_iter().map(|each| (each, copy.append_block(""))).collect();
        let mut twins: HashMap<Value, Value> = function.params().into_iter().zip(copy.params()).collect();
        twins.extend(blocks.iter().map(|(old, new)| (old.as_value(), new.as_value())));
        for old in function.instructions() {
            let at = Builder::at_end(blocks[&old.block()]);
            twins.insert(old, if old.is(Opcode::LLVMPHI) { at.phi(old.ty()) } else { at.copy(old) });
        }
        let twin = |value| twins.get(&value).copied().unwrap_or(value);
        for old in function.instructions() {
            if old.is(Opcode::LLVMPHI) {
                old.incoming().into_iter().for_each(|(value, from)| twin(old).add_incoming(twin(value), blocks[&from]));
            } else {
                old.operands().into_iter().enumerate().for_each(|(at, value)| twin(old).set_operand(at, twin(value)));
            }
        }
        copy
    }
}
