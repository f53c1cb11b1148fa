//! Keeps restricted pointers right in functions that synchronise with other work-items.
//!
//! ```text
//! void f(int *__restrict p) { p[id] = 1; barrier(); use(p[id + 1]); }
//! ```
//!
//! LLVM assumes that `barrier()` cannot touch what `p` points to, since it was not given `p`, and so moves the load
//! above it. But the other work-items have the same pointer. So `p` is passed to a dummy function until `f` has been
//! inlined. Its accesses are still known to be apart from those through other pointers.

use crate::{
    ir::{Attribute, Builder, HIDDEN_MEMORY, Module, Slot, Value},
    symbols::builtin_of,
};
use generated::Builtin;
use std::collections::HashSet;

const ESCAPE: &str = "attrcc.escape";

fn synchronises(instruction: Value) -> bool {
    use Builtin::*;
    instruction.is_atomic()
        || matches!(builtin_of(instruction), Some(Barrier | SubGroupBarrier | SubGroupOrder | Shuffle | Ballot | Fence))
        || matches!(builtin_of(instruction), Some(AtomicLoad | AtomicStore | AtomicUpdate | AtomicCompareExchange))
}

/// Makes the restricted parameters escape in each function that may synchronise.
pub fn expose<'c>(module: &Module<'c>) {
    let mut pending = module.functions();
    pending.retain(|function| function.instructions().into_iter().any(synchronises));
    let mut seen = HashSet::new();
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        pending.extend(function.calls().iter().map(|call| call.block().function()));
        let has = |index, name| function.has_attribute(Slot::Param(index), name);
        for (index, param) in function.params().into_iter().enumerate() {
            // A result's memory is private, and nothing writes the argument block.
            if has(index, "noalias") && !has(index, "sret") && !has(index, "readonly") {
                let at = Builder::before(function.entry_block().instructions()[0]);
                let call = at.call_named(module, ESCAPE, module.void(), &[param]);
                for attribute in [
                    Attribute::Int("memory", HIDDEN_MEMORY),
                    Attribute::Flag("nounwind"),
                    Attribute::Flag("willreturn"),
                ] {
                    call.add_attribute(Slot::Function, attribute);
                }
            }
        }
    }
}

/// Removes the calls that [`expose`] added, and returns whether there were any. A function that was not inlined loses
/// its `noalias`, which would be wrong again.
pub fn settle(module: &Module) -> bool {
    let calls = module.function(ESCAPE).map(Value::calls).unwrap_or_default();
    for &call in &calls {
        let function = call.block().function();
        if let Some(index) = function.params().iter().position(|&param| param == call.operand(0))
            && !function.has_attribute(Slot::Param(index), "readonly")
        {
            function.remove_attribute(Slot::Param(index), "noalias");
        }
        call.erase();
    }
    !calls.is_empty()
}
