//! `-fsanitize=sycl`: has a program tell the runtime's checker of its accesses and waits.
//!
//! Each access that the program wrote gets a *mark* before anything is inlined or optimised, so that none is lost, split
//! or merged. Once inlining shows where each one points, [`marks`] drops those of private variables, and [`hooks`] turns
//! the rest into calls of the checker. [`host`] watches the host's code.

mod hooks;
pub mod host;
mod marks;
mod places;
mod pointers;

pub use places::note_files;

use crate::{
    analysis::with_callers,
    backend::Kernel,
    ir::{Builder, Machine, Module, Opcode, Value},
    symbols::builtin_symbol,
};
use generated::Builtin;
use places::Files;

/// Turns variables into values, and moves or removes no access.
const SIMPLIFY: &str = "function(lower-expect,sroa,instsimplify,simplifycfg)";

/// Inlines the functions that are marked for that, and adds the checker's calls.
pub fn instrument<'c>(
    module: &Module<'c>,
    kernels: &mut [Kernel],
    entries: &[Value<'c>],
    machine: &Machine,
) -> Result<(), String> {
    let files = Files::of(module);
    // This much is safe before the marks. `sroa` would split the copy of a struct, and read its padding apart.
    module.run_passes("function(mem2reg)", machine)?;
    share_group_scope(module, &files);
    // An entry only unpacks the argument block.
    let others = || module.functions().into_iter().filter(|each| !each.is_declaration() && !entries.contains(each));
    others().for_each(|function| marks::add(module, function));
    module.run_passes("always-inline,globaldce", machine)?;
    // A mark keeps its variable in memory. Without it the variable becomes a value, which may be the address of another.
    marks::drop_private(module);
    loop {
        module.run_passes(SIMPLIFY, machine)?;
        if !marks::drop_private(module) {
            break;
        }
    }
    // The sites of the functions that remain come first in every kernel's list.
    let mut shared = hooks::Writer::new(module, &files);
    others().for_each(|function| shared.add(function));
    for (kernel, &entry) in kernels.iter_mut().zip(entries) {
        let mut writer = shared.clone();
        writer.add(entry);
        kernel.checked = Some(writer.checked);
    }
    Ok(())
}

/// Removes the built-ins that only speak to the checker.
pub fn drop_built_ins(module: &Module) {
    calls_of(module, Builtin::CheckElement).into_iter().for_each(|call| call.replace_with(call.operand(0)));
    [Builtin::CheckItem, Builtin::CheckGroupScope]
        .into_iter()
        .flat_map(|it| calls_of(module, it))
        .for_each(Value::erase);
}

fn calls_of<'c>(module: &Module<'c>, builtin: Builtin) -> Vec<Value<'c>> {
    module.function(&builtin_symbol(builtin)).map_or_else(Vec::new, Value::calls)
}

/// Moves the variables at a hierarchical kernel's group scope into local memory, where SYCL has them. They are those of
/// the program's functions that run a loop over work-items.
fn share_group_scope(module: &Module, files: &Files) {
    let runners = with_callers(calls_of(module, Builtin::CheckGroupScope).into_iter().map(|it| it.block().function()));
    for function in module.functions().into_iter().filter(|each| runners.contains(each) && files.is_programs(*each)) {
        for variable in function.instructions().into_iter().filter(|each| each.is(Opcode::LLVMAlloca)) {
            let is_lifetime = |user: &Value| user.callee().is_some_and(|it| it.name().starts_with("llvm.lifetime."));
            let lifetimes: Vec<Value> = variable.users().into_iter().filter(is_lifetime).collect();
            let at = Builder::before(variable);
            // Only the start of its life has the place of its declaration.
            lifetimes.iter().min_by_key(|it| it.place().map(|place| place.line)).inspect(|&&it| at.locate_like(it));
            lifetimes.into_iter().for_each(Value::erase);
            let args =
                [pointers::size_of(module, variable), variable.alignment().into()].map(|n| module.int(64).int(n));
            variable.replace_with(at.call_named(
                module,
                &builtin_symbol(Builtin::LocalVariable),
                module.pointer(),
                &args,
            ));
        }
    }
}
