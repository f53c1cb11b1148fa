//! Chooses which `noinline` functions stay functions, for the back ends that work best on a kernel with no calls.
//!
//! On the CPU a call runs one lane at a time, and in SPIR-V the pointers that it passes become generic. So a function is
//! inlined unless its copies would add much code. A kernel's size then stays in proportion to its source.

use crate::{
    analysis::helper_of,
    ir::{Attribute, Linkage, Module, Opcode, Slot, Value},
    symbols::{builtin, math_function},
};
use generated::Builtin;
use std::collections::HashMap;

/// The most instructions that the copies of an inlined function, beyond the first, may add.
const MOST_COPIED: u64 = 2000;

/// The most bytes of variables in a function that stays. They are on the stack of a thread that may have little.
const MOST_VARIABLE_BYTES: u64 = 16 << 10;

/// Marks each function other than the kernels for the pass `always-inline`, unless it stays. `can_call` tells whether the
/// back end can call a function with such parameters and such a result.
pub fn choose<'c>(module: &Module<'c>, kernels: &[Value<'c>], can_call: impl Fn(Value<'c>) -> bool) {
    let mut survey = Survey { module, can_call: &can_call, known: HashMap::new() };
    for function in module.functions().into_iter().filter(|each| !each.is_declaration() && !kernels.contains(each)) {
        function.set_linkage(Linkage::LLVMInternalLinkage);
        if survey.of(function).stays {
            function.add_attribute(Slot::Function, Attribute::Flag("noinline"));
            function.remove_attribute(Slot::Function, "alwaysinline");
            continue;
        }
        for holder in function.calls().into_iter().chain([function]) {
            holder.remove_attribute(Slot::Function, "noinline");
        }
        function.add_attribute(Slot::Function, Attribute::Flag("alwaysinline"));
    }
}

#[derive(Clone, Copy)]
struct Facts {
    /// Its instructions and the bytes of its variables, with those of the functions that are inlined into it.
    size: u64,
    variable_bytes: u64,
    /// Whether all that it does, at any depth, can be lowered outside a kernel.
    is_plain: bool,
    stays: bool,
}

struct Survey<'a, 'c> {
    module: &'a Module<'c>,
    can_call: &'a dyn Fn(Value<'c>) -> bool,
    known: HashMap<Value<'c>, Facts>,
}

impl<'c> Survey<'_, 'c> {
    fn of(&mut self, function: Value<'c>) -> Facts {
        if let Some(&facts) = self.known.get(&function) {
            return facts;
        }
        let mut facts = Facts { size: 0, variable_bytes: 0, is_plain: true, stays: false };
        for instruction in function.instructions() {
            let (mut size, mut bytes) = (1, 0);
            match helper_of(instruction).map(|helper| self.of(helper)) {
                Some(helper) if helper.stays => {}
                Some(helper) => {
                    (size, bytes) = (helper.size, helper.variable_bytes);
                    facts.is_plain &= helper.is_plain;
                }
                None if instruction.is(Opcode::LLVMAlloca) => {
                    let count = instruction.operand(0).as_unsigned().unwrap_or(u64::MAX);
                    bytes = self.module.size_of(instruction.allocated_type()).saturating_mul(count);
                }
                None => facts.is_plain &= is_plain(instruction),
            }
            facts.size = facts.size.saturating_add(size);
            facts.variable_bytes = facts.variable_bytes.saturating_add(bytes);
        }
        let copied = facts.size.saturating_mul((function.calls().len() as u64).saturating_sub(1));
        facts.stays = copied > MOST_COPIED
            && facts.is_plain
            && facts.variable_bytes <= MOST_VARIABLE_BYTES
            && (self.can_call)(function);
        self.known.insert(function, facts);
        facts
    }
}

/// Whether an instruction needs nothing of its kernel. One that fails the launch or prints does, and so does an atomic
/// or volatile access, in which the CPU's back end looks for work-items that wait for each other.
fn is_plain(instruction: Value) -> bool {
    use {Builtin::*, Opcode::*};
    match instruction.callee() {
        Some(_) if super::hooks::Hook::of(instruction).is_some() => true,
        Some(callee) if callee.is_intrinsic() => !callee.name().ends_with("trap"),
        Some(callee) => match builtin(callee) {
            Some(OnGpu | Architecture | RsqrtF32 | RsqrtF64) => true,
            Some(ApproxSin | ApproxCos | ApproxExp2 | ApproxLog2 | ApproxSqrt | ApproxRsqrt | ApproxDivide) => true,
            Some(_) => false,
            None => math_function(&callee.name()).is_some(),
        },
        None if instruction.is(LLVMLoad) || instruction.is(LLVMStore) => {
            !instruction.is_atomic() && !instruction.is_volatile()
        }
        None => {
            !instruction.is_call()
                && !matches!(instruction.opcode(), Some(LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence))
        }
    }
}
