//! Device linking: kernels that call `SYCL_EXTERNAL` functions of other files.

use super::{
    builds::{self, Draft},
    extract::keep_only,
    tolerating,
};
use crate::{
    analysis::with_callers,
    backend::{Build, Kernel, Settings, Target, Targets},
    check::{
        describe::{demangle, function_name},
        recursive_calls,
    },
    diagnostic::{Diagnostic, Reporter, Result},
    ir::{Context, Machine, Module, Value},
    library,
    record::Record,
    source::Place,
};
use generated::Problem;
use std::collections::HashSet;

/// Joins the device code of a program's files, and finishes the kernels that waited for it.
pub fn link(records: &[Record], settings: &Settings, reporter: &Reporter) -> Result<Vec<Build>> {
    let (context, machine) = (Context::create(), Machine::x86("x86-64", "")?);
    let records: Vec<&Record> = records.iter().filter(|record| !record.bitcode.is_empty()).collect();
    let mut joined = Vec::new();
    for Group { targets, sources, kernels } in groups(&records, settings) {
        let linked = tolerating(targets, settings, reporter, || {
            let module = Module::new(&context, "linked");
            module.retarget(&machine);
            for index in sources {
                module.link(Module::parse(&context, &records[index].bitcode)?)?;
            }
            let kernels = kernels.into_iter().cloned().collect();
            let kernels = keep_complete(&module, kernels, targets, &machine, settings, reporter)?;
            Ok((module, kernels, targets))
        });
        joined.extend(linked?);
    }
    let names = joined.iter().flat_map(|(_, kernels, _)| kernels).map(|kernel| &*kernel.function);
    let tag = crate::check::digest(&names.collect::<String>());
    let drafts = joined.iter().map(|(module, kernels, targets)| Draft {
        context: &context,
        module,
        kernels: kernels.clone(),
        targets: *targets,
    });
    builds::finish(drafts.collect(), &tag, &machine, settings, reporter)
}

/// Targets that get the same kernels from the same records, and so can share one program.
struct Group<'r> {
    targets: Targets,
    /// The indices of the records to link.
    sources: Vec<usize>,
    kernels: Vec<&'r Kernel>,
}

fn groups<'r>(records: &[&'r Record], settings: &Settings) -> Vec<Group<'r>> {
    // A file whose text for the CPU did not compile has said so, and the program runs on the other devices.
    let others = settings.targets.without(Target::CPU);
    let skips_cpu = records.iter().any(|record| record.lacks_cpu) && !others.without(settings.optional()).is_empty();
    let mut groups: Vec<Group> = Vec::new();
    for target in if skips_cpu { others } else { settings.targets }.iter() {
        let sources: Vec<usize> = (0..records.len()).filter(|&index| records[index].serves(target)).collect();
        let mut seen = HashSet::new();
        let waiting = sources.iter().flat_map(|&index| &records[index].waiting);
        let kernels: Vec<&Kernel> = waiting
            .filter(|kernel| {
                kernel.effects.contains_key(target.facts().name) && seen.insert(&kernel.entry.ids.identity)
            })
            .collect();
        let has_same_kernels = |group: &Group| {
            group.kernels.len() == kernels.len()
                && group.kernels.iter().zip(&kernels).all(|(a, b)| std::ptr::eq(*a, *b))
        };
        match groups.iter_mut().find(|group| group.sources == sources && has_same_kernels(group)) {
            Some(group) => group.targets = group.targets.with(target),
            None => groups.push(Group { targets: target.into(), sources, kernels }),
        }
    }
    groups.sort_by_key(|group| settings.rank(group.targets));
    groups
}

/// Cuts a linked module down to `kernels` and what they call. A kernel that calls a missing function, or that is
/// recursive through other files, is an error. For optional targets it is only left out of the result.
fn keep_complete<'c>(
    module: &Module<'c>,
    mut kernels: Vec<Kernel>,
    targets: Targets,
    machine: &Machine,
    settings: &Settings,
    reporter: &Reporter,
) -> Result<Vec<Kernel>> {
    let entries: Vec<Value> = kernels.iter().filter_map(|kernel| module.function(&kernel.function)).collect();
    keep_only(module, &entries, machine)?;
    for (function, fault) in faults(module) {
        let callers: HashSet<String> = with_callers([function]).into_iter().map(Value::name).collect();
        let is_affected = |kernel: &Kernel| callers.contains(&kernel.function);
        if settings.are_optional(targets) {
            for kernel in kernels.extract_if(.., |kernel| is_affected(kernel)) {
                let what = format!("kernel '{}'", kernel.entry.ids.name);
                reporter.report(settings.omission(&what, None, targets, &fault.message));
            }
        } else {
            let kernel = kernels.iter().find(|kernel| is_affected(kernel));
            let place = kernel.and_then(|kernel| Place::parse(&kernel.entry.ids.location));
            reporter.report(Diagnostic { place, ..fault });
        }
    }
    reporter.checkpoint().map(|()| kernels)
}

/// The functions that no kernel may reach, each with its error, which has no place yet.
fn faults<'c>(module: &Module<'c>) -> Vec<(Value<'c>, Diagnostic)> {
    let missing = module.functions().into_iter().filter(|&each| each.is_declaration() && !library::provides(each));
    let missing = missing.map(|function| {
        let name = demangle(&function.name());
        let message = format!("this kernel calls '{name}', which no linked object defines as SYCL_EXTERNAL");
        let note =
            "its definition must be compiled by attrcc with SYCL_EXTERNAL, and not lie in another shared library";
        (function, Diagnostic::new(Problem::DeviceUndefinedFunction, None, message).note(None, note))
    });
    let recursive = recursive_calls(&module.functions(), direct_calls).into_iter().map(|call| {
        let function = call.block().function();
        let message = format!("device code cannot be recursive, as {} is through other files", function_name(function));
        (function, Diagnostic::new(Problem::DeviceRecursion, None, message))
    });
    missing.chain(recursive).collect()
}

fn direct_calls(function: Value) -> Vec<(Value, Value)> {
    function.instructions().into_iter().filter_map(|call| Some((call, call.callee()?))).collect()
}
