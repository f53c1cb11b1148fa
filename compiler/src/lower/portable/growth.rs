//! Keeps some calls in a kernel that inlining them all would make huge.
//!
//! A cipher may call a round seven times, which calls a product a hundred times. Inlined, a few hundred lines become a
//! million instructions, which take minutes to compile and fit no instruction cache. There the long functions stay
//! functions, as if they were marked `noinline`.
//!
//! Sizes mean little until code has been simplified. So the functions that might stay are held back from the first
//! round of inlining, and judged after it.

use super::{
    is_marked,
    sizes::{Sizes, instructions},
};
use crate::{
    analysis::{unrolled_size, with_callees, with_callers},
    ir::{Attribute, Machine, Module, Slot, Value},
    symbols::builtin_of,
};
use generated::Builtin;
use std::collections::HashSet;

/// The instructions above which a kernel is huge, and those from which a function is long enough for a call to cost little.
const HUGE: u64 = 50_000;
const LONG: u64 = 1000;

/// Code that has not been simplified is at least this many times as long, as a rule.
const UNSIMPLIFIED: u64 = 4;

/// Turns the short arrays of a function that stays into values. A back end would inline
/// a function with many variables all the same.
const FLATTEN: &str = "loop(loop-rotate,loop-unroll-full),sroa,early-cse,simplifycfg";

const HELD_BACK: &str = "attrcc-held-back";

/// The functions to hold back, among those that `may_stay`.
pub fn suspects<'c>(kernels: &[Value<'c>], may_stay: impl Fn(Value<'c>) -> bool) -> HashSet<Value<'c>> {
    let mut sizes = Sizes::new(instructions, |_, _| false);
    let mut functions = with_callees(kernels.iter().copied().filter(|&kernel| sizes.of(kernel) > HUGE * UNSIMPLIFIED));
    let bound =
        with_callers(functions.iter().copied().filter(|each| each.instructions().into_iter().any(needs_constant)));
    functions.retain(|each| !bound.contains(each));
    functions.retain(|&each| may_stay(each) && is_repeated(each) && sizes.of(each) >= LONG * UNSIMPLIFIED);
    functions
}

/// Whether an instruction works only if some operand is known, which may take inlining: the pointer that is called, a
/// local pointer that is null, the immediates of inline assembly, or a format.
fn needs_constant(instruction: Value) -> bool {
    matches!(builtin_of(instruction), Some(Builtin::UnresolvedCall | Builtin::LocalTarget))
        || instruction.called().is_some_and(|called| called.is_inline_assembly() || called.name() == "printf")
}

pub fn hold_back(function: Value) {
    function.calls().into_iter().chain([function]).for_each(|it| it.remove_attribute(Slot::Function, "alwaysinline"));
    function.add_attribute(Slot::Function, Attribute::Flag("noinline"));
    function.add_attribute(Slot::Function, Attribute::Text(HELD_BACK, ""));
}

/// Judges the functions that were held back, now that they are simplified. Returns those to inline after all.
pub fn settle<'c>(module: &Module<'c>, kernels: &[Value<'c>], machine: &Machine) -> Result<Vec<Value<'c>>, String> {
    let is_held = |function: Value| function.text_attribute(HELD_BACK).is_some();
    let held: Vec<Value> = module.functions().into_iter().filter(|&function| is_held(function)).collect();
    if held.is_empty() {
        return Ok(held);
    }
    let mut inlined = Sizes::new(unrolled_size, |function, _| is_marked(function) && !is_held(function));
    let in_huge = with_callees(kernels.iter().copied().filter(|&kernel| inlined.of(kernel) > HUGE));
    let stays = |function: Value<'c>, size| match is_held(function) {
        true => size >= LONG && is_repeated(function) && in_huge.contains(&function),
        false => is_marked(function),
    };
    let mut sizes = Sizes::new(unrolled_size, stays);
    let (staying, released): (Vec<_>, _) = held.into_iter().partition(|&function| stays(function, sizes.of(function)));
    staying.into_iter().try_for_each(|function| module.run_passes_on(function, FLATTEN, machine))?;
    Ok(released)
}

fn is_repeated(function: Value) -> bool {
    function.calls().len() > 1
}
