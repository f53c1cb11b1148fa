//! Bounds the stack that a kernel takes, before it is known how it will be compiled. There is no recursion.

use crate::{
    analysis::{allocation_bytes, helper_of},
    ir::{Module, Opcode, Value},
};
use std::collections::HashMap;

/// What a call, a variable's alignment or a sanitizer's zone around a variable may add.
const OVERHEAD: u64 = 128;

/// Inlining can put the variables of several calls in one frame. So one of this size is counted for every call, and
/// not only for the deepest chain of calls.
const LARGE_VARIABLE: u64 = 256;

#[derive(Clone, Copy, Default)]
struct Need {
    deepest: u64,
    large: u64,
}

pub struct Bounds<'m, 'c> {
    module: &'m Module<'c>,
    known: HashMap<Value<'c>, Need>,
}

impl<'m, 'c> Bounds<'m, 'c> {
    pub fn new(module: &'m Module<'c>) -> Self {
        Self { module, known: HashMap::new() }
    }

    /// The bound is doubled for what instrumentation adds, and for the copies of arguments that are passed by value.
    pub fn of(&mut self, kernel: Value<'c>) -> u64 {
        let Need { deepest, large } = self.need(kernel);
        deepest.saturating_add(large).saturating_mul(2)
    }

    fn need(&mut self, function: Value<'c>) -> Need {
        if let Some(&need) = self.known.get(&function) {
            return need;
        }
        let (mut own, mut need) = (OVERHEAD, Need::default());
        for instruction in function.instructions() {
            if let Some(callee) = helper_of(instruction).map(|helper| self.need(helper)) {
                need.deepest = need.deepest.max(callee.deepest);
                need.large = need.large.saturating_add(callee.large);
            }
            if instruction.is(Opcode::LLVMAlloca) {
                let bytes = allocation_bytes(self.module, instruction).saturating_add(instruction.alignment().into());
                let total = if bytes >= LARGE_VARIABLE { &mut need.large } else { &mut own };
                *total = total.saturating_add(bytes).saturating_add(OVERHEAD);
            } else if !instruction.ty().is_void() {
                // Unoptimised, any value may get a slot of its own.
                own = own.saturating_add(self.module.size_of(instruction.ty()).max(8));
            }
        }
        need.deepest = need.deepest.saturating_add(own);
        self.known.insert(function, need);
        need
    }
}
