//! Device linking: kernels that call `SYCL_EXTERNAL` functions of other files.

use super::{extract::keep_only, library, portable};
use crate::{
    backend::Program,
    check::{
        describe::{demangle, function_name},
        recursive_calls,
    },
    diagnostic::{Diagnostic, Reporter, Result},
    emit::record::Record,
    ir::{Context, Machine, Module, Value},
    source::Place,
};
use generated::Problem;
use std::collections::HashSet;

/// Joins the device code of a program's files, and finishes the kernels that waited for it.
pub fn link(records: &[Record], reporter: &Reporter) -> Result<(Program, Vec<portable::Named>)> {
    let context = Context::create();
    let (module, machine) = (Module::new(&context, "linked"), Machine::x86("x86-64", "")?);
    module.retarget(&machine);
    for record in records.iter().filter(|record| !record.bitcode.is_empty()) {
        module.link(Module::parse(&context, &record.bitcode)?)?;
    }
    let mut seen = HashSet::new();
    let kernels: Vec<_> = records
        .iter()
        .flat_map(|record| &record.waiting)
        .filter(|kernel| seen.insert(&kernel.function))
        .cloned()
        .collect();
    let entries: Vec<Value> = kernels.iter().filter_map(|kernel| module.function(&kernel.function)).collect();
    keep_only(&module, &entries, &machine)?;

    let place = |function: Value| {
        let mut callers = vec![function];
        for index in 0.. {
            let Some(&callee) = callers.get(index) else { break };
            let new: Vec<Value> = callee
                .calls()
                .iter()
                .map(|call| call.block().function())
                .filter(|caller| !callers.contains(caller))
                .collect();
            callers.extend(new);
        }
        let kernel = kernels.iter().find(|kernel| callers.iter().any(|caller| caller.name() == kernel.function))?;
        Place::parse(&kernel.entry.naming.location)
    };
    for missing in module.functions().into_iter().filter(|&each| each.is_declaration() && !library::provides(each)) {
        let message = format!(
            "this kernel calls '{}', which no linked object defines as SYCL_EXTERNAL",
            demangle(&missing.name())
        );
        let note =
            "its definition must be compiled by attrcc with SYCL_EXTERNAL, and not lie in another shared library";
        reporter.report(Diagnostic::new(Problem::DeviceUndefinedFunction, place(missing), message).note(None, note));
    }
    for call in recursive_calls(&module.functions(), direct_calls) {
        let function = call.block().function();
        let message = format!("device code cannot be recursive, as {} is through other files", function_name(function));
        reporter.report(Diagnostic::new(Problem::DeviceRecursion, place(function), message));
    }
    reporter.checkpoint()?;
    let tag = crate::check::digest(&kernels.iter().map(|kernel| &*kernel.function).collect::<String>());
    Ok(portable::finish(&context, &module, kernels, &tag, &machine)?)
}

fn direct_calls(function: Value) -> Vec<(Value, Value)> {
    function.instructions().into_iter().filter_map(|call| Some((call, call.callee()?))).collect()
}
