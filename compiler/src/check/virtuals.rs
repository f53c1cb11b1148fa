//! How a virtual call looks in the IR. Clang is asked to mark each with a *type test*, which names the static class:
//!
//! ```text
//! %table = load ptr, ptr %object
//! %fits = call i1 @llvm.public.type.test(ptr %table, metadata !"_ZTS5Shape")
//! %slot = getelementptr ptr, ptr %table, i64 2
//! %function = load ptr, ptr %slot
//! call void %function(ptr %object)
//! ```

use super::describe::demangle;
use crate::ir::{Node, Opcode, Value};

/// The intrinsics of type tests, for classes that other files can and cannot see.
pub const TYPE_TESTS: [&str; 2] = ["llvm.public.type.test", "llvm.type.test"];

/// The attachment of a call to one of several overriders, of which the object's class chooses one at run time. It holds
/// the call's place.
pub const GUESS: &str = "attrcc.guess";

#[derive(Clone, Copy)]
pub struct VirtualCall<'c> {
    pub call: Value<'c>,
    /// The object's pointer to its class's table.
    pub table: Value<'c>,
    /// The position of the function, counted from where that points.
    pub slot: i64,
    /// Stands for the static class, here and in the `type` attachments of the tables of derived classes.
    pub class: Node<'c>,
}

impl<'c> VirtualCall<'c> {
    pub fn of(call: Value<'c>) -> Option<Self> {
        let address = call.called().filter(|called| called.is(Opcode::LLVMLoad))?.operand(0);
        let [table, slot] = address.operands()[..] else { return None };
        (address.is(Opcode::LLVMGetElementPtr) && table.is_instruction()).then_some(())?;
        let is_test = |user: &Value| user.callee().is_some_and(|callee| TYPE_TESTS.contains(&&*callee.name()));
        let test = table.users().into_iter().find(is_test)?;
        Some(Self { call, table, slot: slot.as_signed()?, class: test.operand(1).as_metadata() })
    }

    /// Why the call cannot be made, if no class has a function for it.
    pub fn without_objects(&self) -> String {
        let name = demangle(&self.class.text());
        let name =
            name.strip_prefix("typeinfo name for ").map_or("object of its class".into(), |name| format!("'{name}'"));
        format!(
            "call a virtual function of an object that it did not make, and this file's device code makes no {name}"
        )
    }
}
