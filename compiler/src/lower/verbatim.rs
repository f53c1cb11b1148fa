//! The CPU's own program for debuggers, sanitizers and coverage, which is device code as Clang parsed it.

use super::{checker, extract, support, variables};
use crate::{
    analysis::with_callees,
    backend::{Build, Program, Target},
    ir::{Context, Machine, Module, Value},
};

/// `module` is a copy of device code from before it was optimised into `portable`, whose kernels share no code. The two
/// builds agree on each kernel's argument block, but for the slots that this one adds.
pub fn finish<'c>(
    context: &'c Context,
    module: &Module<'c>,
    portable: &Build,
    machine: &Machine,
) -> Result<Build, String> {
    let mut kernels = portable.program.kernels.clone();
    let entries: Vec<Value> = kernels.iter().filter_map(|kernel| module.function(&kernel.function)).collect();
    module.aliases().into_iter().for_each(|alias| alias.replace_uses_with(alias.operand(0)));
    checker::drop_built_ins(module);
    support::link_arithmetic(context, module)?;
    extract::keep_only(module, &entries, machine)?;
    for (kernel, &entry) in kernels.iter_mut().zip(&entries) {
        variables::add_slots(module, &with_callees([entry]), kernel);
    }
    let program = Program { bitcode: module.bitcode(), tag: portable.program.tag.clone(), kernels, is_verbatim: true };
    Ok(Build { program, names: portable.names.clone(), targets: Target::CPU.into() })
}
