//! The calls through which a program that is built with `-fsanitize=sycl` reaches the checker.

use crate::ir::{Attribute, Builder, HIDDEN_MEMORY, Module, Slot, Value};
use attrrt_abi::checker::Hooks;
use std::mem::offset_of;

const PREFIX: &str = "attrcc.hook.";

/// One of [`Hooks`], as its offset there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Hook(pub usize);

impl Hook {
    pub const READ: Hook = Hook(offset_of!(Hooks, read));
    pub const WRITE: Hook = Hook(offset_of!(Hooks, write));
    pub const ATOMIC: Hook = Hook(offset_of!(Hooks, atomic));
    pub const FENCE: Hook = Hook(offset_of!(Hooks, fence));
    pub const OUTSIDE: Hook = Hook(offset_of!(Hooks, outside));
    pub const INDEX: Hook = Hook(offset_of!(Hooks, index));
    pub const WAIT: Hook = Hook(offset_of!(Hooks, wait));
    pub const VARIABLE: Hook = Hook(offset_of!(Hooks, variable));
    pub const ITEM: Hook = Hook(offset_of!(Hooks, item));
    pub const GROUP_SCOPE: Hook = Hook(offset_of!(Hooks, group_scope));

    /// Calls the hook with all its arguments but the first. Integers may have any width.
    pub fn call<'c>(self, module: &Module<'c>, at: &Builder<'c>, args: &[Value<'c>]) -> Value<'c> {
        let widen = |&arg: &Value<'c>| if arg.ty().is_pointer() { arg } else { at.resize(arg, module.int(64)) };
        let gives_address = [Self::READ, Self::WRITE, Self::ATOMIC, Self::OUTSIDE].contains(&self);
        let returns = if gives_address { module.pointer() } else { module.void() };
        let args: Vec<Value> = args.iter().map(widen).collect();
        let call = at.call_named(module, &format!("{PREFIX}{}", self.0), returns, &args);
        call.callee().into_iter().for_each(describe);
        call
    }

    /// The hook that an instruction calls.
    pub fn of(instruction: Value) -> Option<Hook> {
        instruction.callee()?.name().strip_prefix(PREFIX)?.parse().ok().map(Hook)
    }
}

/// Declares that calls of a function stay, each by itself and in order, but touch none of the program's memory.
pub fn describe(function: Value) {
    function.add_attribute(Slot::Function, Attribute::Int("memory", HIDDEN_MEMORY));
    for name in ["nounwind", "willreturn", "nomerge"] {
        function.add_attribute(Slot::Function, Attribute::Flag(name));
    }
}
