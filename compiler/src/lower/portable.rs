//! From kernel entries to the portable program that the back ends take.

mod elements;
mod growth;
mod independent;
mod null_local;
mod restricted;
mod sizes;

use super::{checker, constants, copies, entry::INLINE_LATE, extract, ptx, support, variables};
use crate::{
    analysis::{unrolled_size, with_callees, with_callers},
    backend::{Kernel, KernelName, Program},
    diagnostic::{Diagnostic, Reporter},
    ir::{Attribute, Context, Linkage, Machine, Module, Slot, Value},
    source::Place,
    symbols::{builtin, builtin_symbol},
};
use attrrt_abi::Identifiers;
use generated::{Builtin, BuiltinSees, Problem};
use std::collections::{HashMap, HashSet};

/// Cleans up after inlining, and leaves loops in the shape that the user wrote.
const SIMPLIFY: &str = "function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,sroa,\
                        correlated-propagation,simplifycfg,memcpyopt,dse,adce)";

/// Turns variables into values.
const PREPARE: &str = "function(lower-expect,lower-constant-intrinsics,sroa,early-cse,simplifycfg)";

/// Inlines from the leaves up, simplifying on the way, so that each function is simplified once.
const INLINE: &str = "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),globaldce";

#[derive(Clone, Copy)]
pub struct Style {
    /// Whether kernels with the same code may have one function.
    pub may_share_code: bool,
    /// Whether the kernels call the checker of `-fsanitize=sycl`.
    pub is_checked: bool,
}

/// Optimises `kernels` for no processor in particular. Nothing else stays in the module.
pub fn finish<'c>(
    context: &'c Context,
    module: &Module<'c>,
    mut kernels: Vec<Kernel>,
    tag: &str,
    Style { may_share_code, is_checked }: Style,
    machine: &Machine,
    reporter: &Reporter,
) -> Result<(Program, Vec<KernelName>), String> {
    let function =
        |kernel: &Kernel| module.function(&kernel.function).ok_or_else(|| format!("{} is missing", kernel.function));
    let entries: Vec<Value> = kernels.iter().map(function).collect::<Result<_, _>>()?;
    module.discard_names();
    support::link(context, module)?;
    extract::keep_only(module, &entries, machine)?;
    let sees_sub_group = take_marks(module, Builtin::MarkSubGroup);
    kernels.iter_mut().zip(&entries).for_each(|(kernel, entry)| kernel.sees_sub_group = sees_sub_group.contains(entry));
    let seeing = |sees| {
        let mut functions = module.functions();
        functions.retain(|each| sees == BuiltinSees::Group && each.instructions().into_iter().any(ptx::may_see_groups));
        with_callers(functions.into_iter().chain(callers_of(module, |builtin| builtin.sees() == sees)))
    };
    let (sees_items, sees_groups) = (seeing(BuiltinSees::Item), seeing(BuiltinSees::Group));
    let is_inlined = |function: Value<'c>| function.is_internal() && function.text_attribute(INLINE_LATE).is_none();
    let needs_kernel = |function: Value<'c>| sees_items.contains(&function) || sees_groups.contains(&function);
    let may_stay = |each| is_inlined(each) && !needs_kernel(each) && !is_marked(each) && !is_checked;
    let suspects = growth::suspects(&entries, may_stay);
    let mut late = Vec::new();
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        extract::neutralise(function);
        if sees_groups.contains(&function) {
            function.add_attribute(Slot::Function, Attribute::Flag("convergent"));
        }
        if function.text_attribute(INLINE_LATE).is_some() {
            late.push(function);
        } else if !function.is_internal() {
            function.set_linkage(Linkage::LLVMExternalLinkage);
        } else if suspects.contains(&function) {
            growth::hold_back(function);
        } else if needs_kernel(function) || !is_marked(function) {
            inline_always(function);
        }
    }
    // Loops from other files and from the support library have come in since these were protected.
    let has_promises = super::loops::protect(module);
    restricted::expose(module);
    if is_checked {
        late.drain(..).for_each(inline_always);
        checker::instrument(module, &mut kernels, &entries, machine)?;
    }
    checker::drop_built_ins(module);
    module.simplify(PREPARE, machine)?;
    if !is_checked {
        let mut helpers = module.functions();
        helpers.retain(|&each| each.has_attribute(Slot::Function, "alwaysinline") && !needs_kernel(each));
        elements::unroll(module, &helpers, machine)?;
    }
    module.simplify(&format!("{INLINE},{SIMPLIFY}"), machine)?;

    late.extend(growth::settle(module, &entries, machine)?);
    let mut changed = !late.is_empty();
    if changed {
        late.into_iter().for_each(inline_always);
        module.run_passes("always-inline", machine)?;
    }
    changed |= restricted::settle(module);
    changed |= null_local::settle(module, &kernels, &entries, reporter);
    for (kernel, &function) in kernels.iter_mut().zip(&entries) {
        changed |= constants::lower(module, function, &mut kernel.entry)?;
        changed |= variables::lower(module, function, kernel)?;
        changed |= copies::bypass(module, function, kernel.entry.block_size);
    }
    if changed {
        module.simplify(SIMPLIFY, machine)?;
    }
    if has_promises {
        independent::settle(context, module)?;
    }
    let sees_groups = seeing(BuiltinSees::Group);
    for (kernel, function) in kernels.iter_mut().zip(&entries) {
        kernel.entry.uses_groups |= sees_groups.contains(function);
        kernel.size = with_callees([*function]).into_iter().map(|each| unrolled_size(each) as usize).sum();
    }
    let (kernels, names) = share_code(kernels, &entries, may_share_code && !is_checked);
    module.run_passes("globaldce", machine)?;
    module.verify().map_err(|error| format!("attrcc built invalid device code: {error}"))?;
    Ok((Program { bitcode: module.bitcode(), tag: tag.to_owned(), kernels, is_verbatim: false }, names))
}

/// Whether a function has `noinline`, and not just for now.
fn is_marked(function: Value) -> bool {
    function.has_attribute(Slot::Function, "noinline") && function.text_attribute(INLINE_LATE).is_none()
}

fn inline_always(function: Value) {
    function.remove_attribute(Slot::Function, "noinline");
    function.add_attribute(Slot::Function, Attribute::Flag("alwaysinline"));
    function.calls().into_iter().for_each(|call| call.remove_attribute(Slot::Function, "noinline"));
}

/// Reports the kernels that ask for their work-item's position where one thread runs many work-items.
pub fn report_shared_threads(module: &Module, kernels: &[Kernel], reporter: &Reporter) {
    let (shares, asks) = (take_marks(module, Builtin::MarkSharedThread), take_marks(module, Builtin::MarkOwnThread));
    let does_both = |function| shares.contains(&function) && asks.contains(&function);
    for kernel in kernels.iter().filter(|kernel| module.function(&kernel.function).is_some_and(does_both)) {
        let message = "a 'range' kernel with a reduction cannot call 'this_id' or 'this_item'; pass its argument on";
        let place = Place::parse(&kernel.entry.ids.location);
        reporter.report(Diagnostic::new(Problem::LibraryRequirement, place, message));
    }
}

/// Removes the calls of a built-in that is only a mark. Gives the functions that reached one.
fn take_marks<'c>(module: &Module<'c>, mark: Builtin) -> HashSet<Value<'c>> {
    let marked = callers_of(module, |builtin| builtin == mark);
    module.function(&builtin_symbol(mark)).into_iter().flat_map(Value::calls).for_each(Value::erase);
    marked
}

/// The functions that call, at any depth, one of the chosen built-ins.
fn callers_of<'c>(module: &Module<'c>, is_chosen: impl Fn(Builtin) -> bool) -> HashSet<Value<'c>> {
    let chosen = module.functions().into_iter().filter(|&function| builtin(function).is_some_and(&is_chosen));
    with_callers(chosen.flat_map(Value::calls).map(|call| call.block().function()))
}

/// Keeps one function for kernels that differ only in name, as instantiations of a template often do. Returns the
/// kernels that are left, and which of them each name has.
fn share_code<'c>(kernels: Vec<Kernel>, functions: &[Value<'c>], is_allowed: bool) -> (Vec<Kernel>, Vec<KernelName>) {
    let (mut distinct, mut names) = (Vec::new(), Vec::new());
    let mut alike: HashMap<(String, usize), Vec<(Value, usize)>> = HashMap::new();
    for (kernel, &function) in kernels.into_iter().zip(functions) {
        let ids = kernel.entry.ids.clone();
        let unnamed = attrrt_abi::Kernel { ids: Identifiers::default(), ..kernel.entry.clone() };
        let outline = (
            format!("{unnamed:?} {:?} {:?} {}", kernel.variables, kernel.effects, kernel.sees_sub_group),
            function.instructions().len(),
        );
        let earlier = alike.entry(outline).or_default();
        let code = match earlier.iter().find(|(other, _)| is_allowed && same_code(*other, function)) {
            Some(&(_, code)) => {
                function.erase();
                code
            }
            None => {
                earlier.push((function, distinct.len()));
                distinct.push(kernel);
                distinct.len() - 1
            }
        };
        names.push(KernelName { ids, function: code });
    }
    (distinct, names)
}

/// Whether two functions with equally many instructions have the same ones, with corresponding operands.
fn same_code<'c>(a: Value<'c>, b: Value<'c>) -> bool {
    let locals = |function: Value<'c>| -> Vec<Value<'c>> {
        let blocks = function.blocks().into_iter().map(|block| block.as_value());
        function.params().into_iter().chain(blocks).chain(function.instructions()).collect()
    };
    let twins: HashMap<Value, Value> = locals(a).into_iter().zip(locals(b)).collect();
    let correspond = |x: &Value<'c>, y: &Value<'c>| twins.get(x).unwrap_or(x) == y;
    // A loop's metadata is distinct: it names itself, and then its hints.
    let hints = |value: Value<'c>| value.metadata("llvm.loop").map(|node| node.operands().split_off(1));
    let same_operands = |(x, y): (Value<'c>, Value<'c>)| {
        x.opcode() == y.opcode()
            && x.operands().iter().zip(&y.operands()).all(|(x, y)| correspond(x, y))
            && hints(x) == hints(y)
    };
    // Comparing the printed functions covers types, flags and metadata. Printing takes time in proportion to the whole
    // module, so it is done only when all else is equal.
    let text = |function: Value<'c>| -> String {
        locals(function).into_iter().for_each(|local| local.set_name(""));
        let printed = format!("{function:?}").replace(&function.name(), "");
        printed.lines().filter_map(|line| line.split(", !llvm.loop").next()).collect()
    };
    a.instructions().into_iter().zip(b.instructions()).all(same_operands) && text(a) == text(b)
}
