//! Turns virtual calls and calls through pointers into direct ones, before device code is checked.
//!
//! The two are done together, since an overrider may call through a pointer and a function that is pointed at may make
//! an object.

use super::{
    pointers,
    virtuals::{self, Made, Tags},
};
use crate::{
    check::{Graph, describe::place_of, virtuals::VirtualCall},
    diagnostic::Diagnostic,
    ir::{Machine, Module, Value},
    source::Place,
};
use generated::Problem;
use std::collections::HashSet;

/// Expands the calls that `roots` reach, and returns the errors among them. A call that has no function to
/// choose from is left for the check to report.
pub fn expand<'c>(
    module: &Module<'c>,
    roots: &[Value<'c>],
    tags: &Tags,
    graph: &Graph<'c, '_>,
) -> Result<Vec<Diagnostic>, String> {
    let indirect_calls = |function: &Value<'c>| {
        let body = graph.body(*function);
        Vec::from_iter(body.instructions.iter().copied().filter(|&each| is_indirect(each)))
    };
    let mut all_roots = roots.to_vec();
    let (mut callers, targets, made) = loop {
        let reached = graph.reach(&all_roots).functions;
        let calls: Vec<Value> = reached.iter().flat_map(indirect_calls).collect();
        if calls.is_empty() {
            return Ok(Vec::new());
        }
        let through_pointers = calls.iter().filter(|&&call| VirtualCall::of(call).is_none());
        let types: HashSet<_> = through_pointers.map(|call| call.called_type()).collect();
        let mut targets = pointers::pointed_at(&reached, graph);
        targets.retain(|target| types.contains(&target.value_type()));
        let made = Made::by(module, &reached, graph);
        let overriders = calls.iter().filter_map(|&call| VirtualCall::of(call)).flat_map(|site| made.overriders(&site));
        let (mut known, count) = (HashSet::<Value>::from_iter(reached), all_roots.len());
        all_roots.extend(overriders.map(|each| each.0).chain(targets.clone()).filter(|&each| known.insert(each)));
        if all_roots.len() == count {
            break (Vec::from_iter(calls.iter().map(|call| call.block().function())), targets, made);
        }
    };
    callers.dedup();
    let (machine, mut errors) = (Machine::x86("x86-64", "")?, Vec::new());
    for function in callers {
        // Nothing is thrown on a device, and a plain call is easier to repeat.
        module.run_passes_on(function, "lower-invoke", &machine)?;
        graph.forget(function);
        for call in indirect_calls(&function) {
            let place = graph.user_place(call).or_else(|| place_of(call));
            match VirtualCall::of(call) {
                Some(site) => {
                    errors.extend(made.unknown_class(&site).map(|class| unknown_class(&class, place.clone())));
                    virtuals::expand(module, site, &made, tags, place);
                }
                None => pointers::expand(module, call, &targets, place),
            }
        }
        graph.forget(function);
    }
    Ok(errors)
}

fn is_indirect(call: Value) -> bool {
    call.called().is_some_and(|called| !called.is_global() && !called.is_inline_assembly())
}

fn unknown_class(class: &str, place: Option<Place>) -> Diagnostic {
    let message = format!("device code cannot call a virtual function of '{class}', whose table is in another file");
    let note = "that is the file which defines the class's first virtual function that is not inline";
    Diagnostic::new(Problem::DeviceIndirectCall, place, message).note(None, note)
}
