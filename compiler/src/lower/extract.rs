//! Cuts a file's module down to what devices run.

use super::{default_arithmetic, host::answer};
use crate::{
    check::{Graph, Loops},
    ir::{Attribute, Builder, Linkage, Machine, Module, Opcode, Slot, Value, Visibility},
    library,
    symbols::builtin,
};
use generated::Builtin;
use std::collections::HashSet;

/// The attributes that tie a function to the host's processor, or to how the host's code is built.
const HOST_ATTRIBUTES: [&str; 23] = [
    "target-cpu",
    "target-features",
    "tune-cpu",
    "min-legal-vector-width",
    "prefer-vector-width",
    "frame-pointer",
    "probe-stack",
    "split-stack",
    "stack-protector-buffer-size",
    "ssp",
    "sspstrong",
    "sspreq",
    "uwtable",
    "optnone",
    "optsize",
    "minsize",
    "sanitize_address",
    "sanitize_thread",
    "sanitize_memory",
    "instrument-function-entry",
    "instrument-function-exit",
    "instrument-function-entry-inlined",
    "instrument-function-exit-inlined",
];

/// Leaves only `roots` and what a device reaches from them, with no exceptions and nothing for the host alone.
pub fn extract<'c>(
    module: &Module<'c>,
    roots: &[Value<'c>],
    graph: &Graph<'c, '_>,
    loops: &Loops,
    keep_debug_info: bool,
    machine: &Machine,
) -> Result<(), String> {
    let reached = graph.reach(roots).functions;
    for &function in &reached {
        for &trap in &graph.body(function).traps {
            let builder = Builder::before(trap);
            builder.call_named(module, "llvm.trap", module.void(), &[]);
            // The C API cannot easily cut a block short. LLVM takes a store through poison as `unreachable`, and does
            // that for us.
            builder.store(module.int(1).ones(), module.pointer().poison());
        }
    }
    for function in module.functions() {
        if builtin(function) == Some(Builtin::OnDevice) {
            answer(function, module.int(1).ones());
        } else if function.name().starts_with("__ubsan_handle_") || function.name() == "llvm.ubsantrap" {
            function.calls().into_iter().for_each(|call| pass_check(module, call));
        } else if library::is_instrumentation(function) {
            function.calls().into_iter().for_each(Value::erase);
        }
    }
    module.set_assembly("");
    module.variables().into_iter().filter(|variable| variable.name().starts_with("llvm.")).for_each(Value::erase);
    keep_only(module, roots, machine)?;
    default_arithmetic::apply(module);
    if !keep_debug_info {
        module.strip_debug_info();
    }
    super::loops::apply(module, loops);
    module.run_passes("function(lower-invoke,simplifycfg),globaldce", machine)?;

    // What is left besides is only pointed at, as a virtual function is, and a device cannot call it.
    let reached: HashSet<Value> = reached.into_iter().collect();
    for function in module.functions() {
        if reached.contains(&function) {
            function.remove_personality();
        } else if !function.is_intrinsic() {
            function.delete_body();
            module.define_as_trap(function);
        }
    }
    for variable in module.variables().into_iter().filter(|variable| variable.is_declaration()) {
        variable.replace_uses_with(variable.ty().zero());
    }
    module.run_passes("globaldce", machine)
}

/// Makes a sanitizer's check succeed, given the call that reports its failure. Erasing the call is not enough: where it
/// never returns, the optimiser would take the failure to be impossible, though an unsigned overflow is no fault.
fn pass_check<'c>(module: &Module<'c>, report: Value<'c>) {
    for branch in report.block().predecessors().into_iter().filter_map(|block| block.terminator()) {
        if branch.is(Opcode::LLVMBr) && branch.condition().is_some() {
            branch.set_operand(0, module.int(1).int((branch.successors()[0] != report.block()).into()));
        }
    }
    report.erase();
}

/// Makes every definition but the roots internal, and drops the unused ones.
pub fn keep_only<'c>(module: &Module<'c>, roots: &[Value<'c>], machine: &Machine) -> Result<(), String> {
    let roots: HashSet<Value> = roots.iter().copied().collect();
    for global in module.functions().into_iter().chain(module.variables()).chain(module.aliases()) {
        global.set_visibility(Visibility::LLVMDefaultVisibility);
        if roots.contains(&global) {
            global.set_linkage(Linkage::LLVMWeakODRLinkage);
        } else if !global.is_declaration() {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    module.run_passes("globaldce", machine)
}

/// Makes a definition fit for any processor.
pub fn neutralise(function: Value) {
    HOST_ATTRIBUTES.iter().for_each(|name| function.remove_attribute(Slot::Function, name));
    function.add_attribute(Slot::Function, Attribute::Flag("nounwind"));
    function.set_section("");
}
