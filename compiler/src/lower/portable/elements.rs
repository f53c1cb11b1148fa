//! Unrolls the loops of small helpers, such as the `+` of two `vec`s, before those are inlined.
//!
//! Every back end would unroll such a loop, but in each of the helper's copies. Until then the loop keeps its arrays in
//! memory, and so makes the code around it several times longer for every pass.

use super::sizes::{Sizes, instructions};
use crate::{
    analysis::{Loop, UnrolledSizes, helper_of, loops},
    ir::{Attribute, Machine, Module, Node, Slot, Value},
};

/// The most instructions in such a helper as it is written, and once it is unrolled and has its callees.
const MOST_WRITTEN: u64 = 60;
const MOST_UNROLLED: u64 = 600;

/// The longest `vec`.
const MOST_TRIPS: u64 = 16;

const UNROLL: &str = "loop-unroll<O3;no-runtime;no-partial;no-peeling;no-upperbound>";

/// The module's variables must be values by now, so that the loops' lengths can be read.
pub fn unroll<'c>(module: &Module<'c>, helpers: &[Value<'c>], machine: &Machine) -> Result<(), String> {
    let mut sizes = Sizes::new(instructions, |_, _| false);
    // Callees are judged as they are written, so the choice comes before any change.
    let chosen: Vec<Value> = helpers.iter().copied().filter(|&helper| is_small(helper, &mut sizes)).collect();
    for helper in chosen {
        // LLVM leaves a loop alone that has the only call of a function, since it expects that to be inlined first.
        let calls = || helper.instructions().into_iter().filter(|&call| helper_of(call).is_some());
        calls().for_each(|call| call.add_attribute(Slot::Function, Attribute::Flag("noinline")));
        module.run_passes_on(helper, UNROLL, machine)?;
        calls().for_each(|call| call.remove_attribute(Slot::Function, "noinline"));
    }
    Ok(())
}

/// Whether a function has loops, and all of them are short and free to be unrolled.
fn is_small<'c>(function: Value<'c>, sizes: &mut Sizes<'c, impl Fn(Value<'c>, u64) -> bool>) -> bool {
    if function.blocks().len() == 1 || instructions(function) > MOST_WRITTEN {
        return false;
    }
    let (all, mut unrolled) = (loops(function), UnrolledSizes::default());
    for each in &all {
        match each.written_trips() {
            Some((_, trips @ ..=MOST_TRIPS)) if !has_hints(each) => unrolled.unroll(each, trips),
            _ => return false,
        }
    }
    let weigh =
        |it: Value<'c>| unrolled.copies(it.block()).saturating_mul(helper_of(it).map_or(1, |callee| sizes.of(callee)));
    !all.is_empty() && function.instructions().into_iter().map(weigh).fold(0, u64::saturating_add) <= MOST_UNROLLED
}

/// Whether a pragma or an attribute says anything about a loop.
fn has_hints(each: &Loop) -> bool {
    let properties = each.repeat.metadata("llvm.loop").into_iter().flat_map(Node::loop_properties);
    properties.map(Node::property_name).any(|name| !matches!(&*name, "" | "llvm.loop.mustprogress"))
}
