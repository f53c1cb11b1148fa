//! What device code may do with attrcc alone.

use super::rejects;
use crate::{
    check::{
        Kernel,
        attributes::Attributes,
        describe::{function_name, place_of, qualified_name},
        graph::{Graph, Reach},
        virtuals::TYPE_TESTS,
    },
    diagnostic::Diagnostic,
    ir::{Opcode::*, Value},
    source::{Author, Place, Source},
    symbols::builtin_of,
};
use generated::{Builtin, Role};

/// Who rejects something, and what that is.
type Fault = (&'static str, String);

pub fn check<'c>(
    kernels: &[Kernel<'c>],
    external: &[Value<'c>],
    attributes: &Attributes<'c>,
    graph: &Graph<'c, '_>,
    source: &Source,
) -> Vec<Diagnostic> {
    let internal = external.iter().filter(|function| function.is_internal());
    let what = "a SYCL_EXTERNAL function that has internal linkage";
    let mut found: Vec<Diagnostic> = internal.map(|&function| rejects("DPC++", what, place_of(function))).collect();
    let roots: Vec<Value> = kernels.iter().flat_map(Kernel::roots).chain(external.iter().copied()).collect();
    let (reach, tries) = (graph.reach(&roots), TryBlock::all(source));
    for &function in &reach.functions {
        let body = graph.body(function);
        let is_users = graph.user_place(function).is_some();
        let own = body.instructions.iter().filter_map(|&each| {
            Some((each, indirect_call(each).or_else(|| is_users.then(|| own_fault(each, attributes))?)?))
        });
        let traps = body.traps.iter().filter(|&&trap| throws(trap));
        let traps = traps.map(|&trap| (trap, ("DPC++", "device code that may throw an exception".to_owned())));
        let tried = tries.iter().filter(|block| is_users && block.is_in(function, graph));
        found.extend(tried.map(|block| rejects("DPC++", "'try' in device code", block.start.clone())));
        found.extend(own.chain(traps).filter_map(|(at, fault)| locate(at, fault, &reach, graph)));
    }
    found
}

/// The warning, at the innermost place that the user wrote. There is none if the SYCL library lies between, since
/// another implementation has its own.
fn locate<'c>(
    instruction: Value<'c>,
    (who, what): Fault,
    reach: &Reach<'c>,
    graph: &Graph<'c, '_>,
) -> Option<Diagnostic> {
    let function = instruction.block().function();
    for step in std::iter::once(instruction).chain(reach.calls_to(function)) {
        if let Some(place) = graph.user_place(step) {
            let warning = rejects(who, &what, place);
            let inner = format!("that happens in {}", function_name(function));
            return Some(if step == instruction { warning } else { warning.note(place_of(instruction), inner) });
        } else if step.block().function().subprogram().is_some_and(|each| qualified_name(each).starts_with("sycl::")) {
            break;
        }
    }
    None
}

/// Such calls have been made direct by now, and are known by what is left of them.
fn indirect_call(instruction: Value) -> Option<Fault> {
    if builtin_of(instruction) == Some(Builtin::UnresolvedCall) {
        return Some(("DPC++", "a call through a function pointer in device code".to_owned()));
    }
    // Nothing uses the type test of a call through a pointer to a member.
    let is_virtual = TYPE_TESTS.contains(&&*instruction.callee()?.name()) && !instruction.users().is_empty();
    let what = "a virtual call in device code, and DPC++ needs its experimental extension for one";
    is_virtual.then(|| ("SYCL 2020", what.to_owned()))
}

fn own_fault<'c>(instruction: Value<'c>, attributes: &Attributes<'c>) -> Option<Fault> {
    let is_entry = |operand: &Value<'c>| {
        let mut all = attributes.functions.get(operand).into_iter().flat_map(|set| set.iter());
        all.any(|placed| placed.attr.kind().role() == Some(Role::Entry))
    };
    let operands = instruction.operands();
    if let Some(entry) = operands.iter().copied().find(is_entry) {
        return Some(("Clang", format!("a use of the entry point {} in device code", function_name(entry))));
    }
    // A cast to a final class compares the object's table with that class's.
    let names_type = |operand: &Value<'c>| match instruction.is(LLVMICmp) && operand.is(LLVMGetElementPtr) {
        true => operand.operand(0).is_variable() && operand.operand(0).name().starts_with("_ZTV"),
        false => operand.is_variable() && operand.name().starts_with("_ZTI"),
    };
    let computes =
        matches!(instruction.opcode()?, LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem);
    let what = match instruction.callee().map(Value::name).as_deref() {
        Some("printf" | "__printf_chk") => "'printf' in device code; use 'sycl::ext::oneapi::experimental::printf'",
        _ if operands.iter().any(names_type) => "'typeid' and 'dynamic_cast' in device code",
        _ if computes && instruction.ty().int_bits() == Some(128) => "'__int128' in device code",
        _ => return None,
    };
    Some(("DPC++", what.to_owned()))
}

/// Whether a system header's call that never returns is one that DPC++ refuses: it throws, or it is variadic.
fn throws(trap: Value) -> bool {
    trap.callee().is_some_and(|callee| {
        let name = callee.name();
        name == "__cxa_allocate_exception"
            || name.contains("__throw_") && (!callee.is_declaration() || callee.value_type().is_variadic())
    })
}

/// A `try` block, which leaves no trace in the IR unless it calls a function that may throw.
struct TryBlock {
    start: Place,
    end: Place,
}

impl TryBlock {
    fn all(source: &Source) -> Vec<Self> {
        let tokens = &source.tokens;
        let programs = source.lines.stretches.iter().filter(|stretch| stretch.author == Author::Program);
        let keywords = programs.flat_map(|stretch| stretch.tokens.clone()).filter(|&at| tokens.get(at) == "try");
        keywords.map(|at| Self { start: source.place(at), end: source.place(tokens.partner(at + 1)) }).collect()
    }

    /// Whether a function has code both in the block and after it, as a lambda that lies in the block has not.
    fn is_in<'c>(&self, function: Value<'c>, graph: &Graph<'c, '_>) -> bool {
        let body = graph.body(function);
        let places = || body.instructions.iter().filter_map(|&each| graph.user_place(each));
        places().next_back().is_some_and(|last| last.file == self.end.file && last > self.end)
            && places().any(|place| self.start < place && place <= self.end)
    }
}
