//! Calls through pointers that are constants once everything is inlined.
//!
//! Before device code is checked, such a call becomes a choice among the functions of its type whose addresses device
//! code takes, so that every later step sees only direct calls:
//!
//! ```text
//! f(x)  becomes  f == twice ? twice(x) : f == half ? half(x) : unresolved_call("main.cpp:3:9")
//! ```
//!
//! Where the optimiser cannot remove the last arm, the pointer could be the host's, and the call is refused.

use crate::{
    check::Graph,
    diagnostic::{Diagnostic, Reporter},
    ir::{Builder, IntPredicate, Module, Value},
    library,
    source::Place,
    symbols::builtin_symbol,
};
use generated::{Builtin, Problem};
use std::collections::HashSet;

/// The functions whose addresses some functions use, also by way of constants.
pub(super) fn pointed_at<'c>(functions: &[Value<'c>], graph: &Graph<'c, '_>) -> Vec<Value<'c>> {
    let instructions = functions.iter().flat_map(|&function| graph.body(function).instructions.clone());
    let uses = |each: Value<'c>| if each.called().is_some() { each.args() } else { each.operands() };
    let mut pending: Vec<Value> = instructions.flat_map(uses).collect();
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            _ if !value.is_constant() || value.is_label_address() || !seen.insert(value) => {}
            _ if value.is_function() => found.push(value),
            _ if value.is_variable() && library::is_class_table(value) => {}
            _ => pending.extend(value.operands()),
        }
    }
    found
}

/// Replaces a call with the choice among those of `targets` that have its type, if there are any.
pub(super) fn expand<'c>(module: &Module<'c>, call: Value<'c>, targets: &[Value<'c>], place: Option<Place>) {
    let targets: Vec<Value> = targets.iter().copied().filter(|each| each.value_type() == call.called_type()).collect();
    if targets.is_empty() {
        return;
    }
    let (rest, last) = (call.block(), call.operands().len() - 1);
    let at = Builder::at_end(rest.split_before(call));
    at.locate_like(call);
    let result = (!call.ty().is_void()).then(|| Builder::at_start(call).phi(call.ty()));
    for target in targets {
        let [chosen, next] = ["chosen", "next"].map(|name| rest.function().append_block(name));
        at.branch(at.icmp(IntPredicate::LLVMIntEQ, call.operand(last), target), chosen, next);
        at.move_to_end(chosen);
        let direct = at.copy(call);
        direct.set_operand(last, target);
        result.iter().for_each(|result| result.add_incoming(direct, chosen));
        at.jump(rest);
        at.move_to_end(next);
    }
    let place = module.add_text(&place.as_ref().map(Place::to_string).unwrap_or_default());
    at.call_named(module, &builtin_symbol(Builtin::UnresolvedCall), module.void(), &[place]);
    result.iter().for_each(|result| result.add_incoming(call.ty().poison(), at.block()));
    at.jump(rest);
    match result {
        Some(result) => call.replace_with(result),
        None => call.erase(),
    }
}

/// Reports the calls whose pointers did not become constants.
pub fn report_unresolved(module: &Module, reporter: &Reporter) {
    for call in module.function(&builtin_symbol(Builtin::UnresolvedCall)).into_iter().flat_map(Value::calls) {
        let place = call.operand(0).as_text().and_then(|text| Place::parse(&text));
        let message = "device code cannot call a function through a pointer that is not a constant after inlining";
        reporter.report(Diagnostic::new(Problem::DeviceIndirectCall, place, message));
    }
}
