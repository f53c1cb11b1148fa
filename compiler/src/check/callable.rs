//! Checks a class that an attribute marks as a kernel, although the file may never launch it.

use super::{
    describe::{is_call_operator, place_of, pointees},
    graph::Graph,
    layout::Layouts,
    restrictions::Restrictions,
};
use crate::{
    diagnostic::{Diagnostic, Note, Reporter},
    ir::Value,
};
use generated::Problem;

/// `member` is the function that was added to the class. It takes the address of the call operator.
pub fn check<'c>(
    member: Value<'c>,
    graph: &Graph<'c, '_>,
    layouts: &Layouts<'c, '_>,
    restrictions: &mut Restrictions<'c, '_>,
    reporter: &Reporter,
) {
    let origin = Note::new(place_of(member), "the class is marked as a kernel here");
    if let Some(&class) = pointees(member).first()
        && let Err(error) = layouts.parts(class, None, class.size_in_bits() / 8)
    {
        reporter.report(error.notes([origin.clone()]));
    }
    let operators = mentioned_call_operators(member);
    // A pointer to a virtual member is only a position in a table, so it mentions no function.
    if operators.is_empty() {
        let message = "the call operator of a kernel cannot be virtual";
        reporter.report(Diagnostic::new(Problem::KernelClass, place_of(member), message));
    }
    restrictions.check(&graph.reach(&operators), &origin);
}

/// The call operators whose addresses a function takes.
pub fn mentioned_call_operators(function: Value) -> Vec<Value> {
    let mut pending: Vec<Value> = function.instructions().into_iter().flat_map(Value::operands).collect();
    let mut found = Vec::new();
    while let Some(value) = pending.pop() {
        if value.is_function() {
            // One that is only declared has no debug information to tell it by.
            found.extend(Some(value).filter(|&function| is_call_operator(function) || is_only_declared(function)));
        } else if value.is_constant() {
            pending.extend(value.operands());
        }
    }
    found
}

fn is_only_declared(function: Value) -> bool {
    function.is_declaration() && super::describe::demangle(&function.name()).contains("::operator()(")
}
