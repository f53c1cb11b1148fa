//! Cuts a file's module down to what devices run.

use super::{default_arithmetic, host::answer, instrumentation};
use crate::{
    backend::Settings,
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

/// Leaves only `roots` and what a device reaches from them, with no exceptions and nothing for the host alone. If
/// the CPU is to get verbatim code, the branches and the instrumentation stay as Clang wrote them.
pub fn extract<'c>(
    module: &Module<'c>,
    roots: &[Value<'c>],
    graph: &Graph<'c, '_>,
    loops: &Loops,
    settings: &Settings,
    machine: &Machine,
) -> Result<(), String> {
    let reached = graph.reach(roots).functions;
    let is_verbatim = settings.is_verbatim();
    for &function in &reached {
        let is_report = |trap: &&Value| trap.callee().is_some_and(library::is_instrumentation);
        for &trap in graph.body(function).traps.iter().filter(|trap| !is_report(trap)) {
            let builder = Builder::at_end(trap.block().split_before(trap));
            builder.locate_like(trap);
            builder.call_named(module, "llvm.trap", module.void(), &[]);
            builder.unreachable();
        }
    }
    for function in module.functions().into_iter().filter(|&each| builtin(each) == Some(Builtin::OnDevice)) {
        answer(function, module.int(1).ones());
    }
    if !is_verbatim {
        instrumentation::remove(module);
    }
    module.set_assembly("");
    module.variables().into_iter().filter(|variable| variable.name().starts_with("llvm.")).for_each(Value::erase);
    keep_only(module, roots, machine)?;
    default_arithmetic::apply(module);
    // The checker and gcov take their places from debug information.
    if !settings.backend.debug && !settings.backend.checks && !settings.tools.counts_arcs {
        module.strip_debug_info();
    }
    super::loops::apply(module, loops);
    if is_verbatim {
        module.functions().into_iter().flat_map(super::loops::branches).for_each(follow_constant);
    }
    let tidy = if is_verbatim { "unreachableblockelim" } else { "simplifycfg" };
    module.run_passes(&format!("function(lower-invoke,{tidy}),globaldce"), machine)?;

    // What is left besides is only pointed at, as a virtual function is, and a device cannot call it.
    let reached: HashSet<Value> = reached.into_iter().collect();
    for function in module.functions() {
        if reached.contains(&function) {
            function.remove_personality();
        } else if !function.is_intrinsic() && !library::is_instrumentation(function) {
            function.delete_body();
            module.define_as_trap(function);
        }
    }
    for variable in module.variables().into_iter().filter(|variable| variable.is_declaration()) {
        variable.replace_uses_with(variable.ty().zero());
    }
    module.run_passes("globaldce", machine)
}

/// Bypasses a branch on a constant, which leaves its other arm unreachable.
fn follow_constant(branch: Value) {
    let Some(condition) = branch.condition().and_then(Value::as_unsigned).filter(|_| branch.is(Opcode::LLVMBr)) else {
        return;
    };
    let old = branch.block();
    let (at, next) = (Builder::at_end(old.split_before(branch)), branch.successors()[usize::from(condition == 0)]);
    at.locate_like(branch);
    at.jump(next).set_metadata(super::loops::LOOP, branch.metadata(super::loops::LOOP));
    for phi in next.instructions().into_iter().take_while(|each| each.is(Opcode::LLVMPHI)) {
        phi.incoming().into_iter().find(|each| each.1 == old).inspect(|each| phi.add_incoming(each.0, at.block()));
    }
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
