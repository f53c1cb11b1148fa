//! What device code may not do.

use super::{
    File,
    describe::{demangle, function_name, place_of},
    graph::{Graph, Reach},
    ptx,
    variables::{Variables, variable_in},
    virtuals::{GUESS, VirtualCall},
};
use crate::{
    diagnostic::{Diagnostic, Note, Reporter},
    ir::{Block, Opcode, Value},
    library,
};
use generated::Problem;
use std::collections::{HashMap, HashSet};

/// Checks each function once, for the first root that reaches it.
pub struct Restrictions<'c, 'a> {
    graph: &'a Graph<'c, 'a>,
    reporter: &'a Reporter<'a>,
    external: &'a HashSet<Value<'c>>,
    variables: &'a Variables<'c>,
    reads_ptx: bool,
    checked: HashSet<Value<'c>>,
}

impl<'c, 'a> Restrictions<'c, 'a> {
    /// `external` holds the functions that are declared `SYCL_EXTERNAL`.
    pub fn new(
        graph: &'a Graph<'c, 'a>,
        file: &File<'a>,
        external: &'a HashSet<Value<'c>>,
        variables: &'a Variables<'c>,
    ) -> Self {
        Self { graph, reporter: file.reporter, external, variables, reads_ptx: file.reads_ptx, checked: HashSet::new() }
    }

    /// Checks all that is reached. `origin` says why that is device code.
    pub fn check(&mut self, reach: &Reach<'c>, origin: &Note) {
        let fresh: Vec<Value> = reach.functions.iter().copied().filter(|&each| self.checked.insert(each)).collect();
        for &function in &fresh {
            let mut lines = HashSet::new();
            for &instruction in &self.graph.body(function).instructions {
                if let Some((problem, message)) = self.offence(instruction)
                    && lines.insert((problem.flag(), place_of(instruction).map(|place| place.line)))
                {
                    self.report(problem, message, instruction, reach, origin);
                }
            }
        }
        // A cycle through a guess at an overrider may never be taken, and fails the launch if it is.
        let certain_calls = |function| {
            self.graph.body(function).calls.iter().copied().filter(|call| call.0.metadata(GUESS).is_none()).collect()
        };
        for call in recursive_calls(&fresh, certain_calls) {
            let callee = call.callee().map(function_name).unwrap_or_default();
            self.report(
                Problem::DeviceRecursion,
                format!("device code cannot call {callee} recursively"),
                call,
                reach,
                origin,
            );
        }
    }

    /// Reports at the innermost place that the user wrote, with the calls that lead there.
    fn report(&self, problem: Problem, message: String, instruction: Value<'c>, reach: &Reach<'c>, origin: &Note) {
        let path: Vec<Value> =
            std::iter::once(instruction).chain(reach.calls_to(instruction.block().function())).collect();
        let written = path.iter().position(|&step| self.graph.user_place(step).is_some()).unwrap_or(0);
        let mut diagnostic = Diagnostic::new(problem, place_of(path[written]).or(origin.place.clone()), message);
        if written > 0 {
            let function = function_name(instruction.block().function());
            diagnostic = diagnostic.note(place_of(instruction), format!("that happens in {function}"));
        }
        let calls = self.graph.call_notes(path[written + 1..].iter().copied());
        self.reporter.report(diagnostic.notes(calls).notes([origin.clone()]));
    }

    fn offence(&self, instruction: Value<'c>) -> Option<(Problem, String)> {
        let cannot = |problem, what: &str| Some((problem, format!("device code cannot {what}")));
        let mut operands = instruction.operands();
        let is_wide = |value: &Value| value.ty().scalar().float_bits().is_some_and(|bits| bits > 64);
        if is_wide(&instruction) || operands.iter().any(is_wide) {
            return cannot(Problem::DeviceLongDouble, "compute with 'long double' or '__float128'");
        }
        if instruction.is(Opcode::LLVMAlloca) && !instruction.operand(0).is_constant() {
            return cannot(Problem::DeviceAllocation, "allocate stack memory of a size that is not constant");
        }
        if instruction.is(Opcode::LLVMAlloca) && self.variables.lies_within(instruction.allocated_type()) {
            return cannot(Problem::DeviceGlobal, "have a work-group's or a device's variable inside another object");
        }
        // A function's computed jumps all go through one block, which has no place.
        let is_computed = |block: &Block| block.terminator().is_some_and(|end| end.is(Opcode::LLVMIndirectBr));
        if instruction.is(Opcode::LLVMBr) && instruction.successors().iter().any(is_computed)
            || operands.iter().any(|operand| operand.is_label_address())
        {
            return cannot(Problem::DeviceIndirectCall, "use a computed 'goto', or the address of a label");
        }
        if instruction.is(Opcode::LLVMCallBr) {
            return cannot(Problem::DeviceAssembly, "use 'asm goto'");
        }
        if rounds_otherwise(instruction) {
            return cannot(Problem::DeviceUnsupported, "choose a rounding mode with a pragma");
        }
        if let Some(called) = instruction.called() {
            operands.pop();
            match called {
                _ if called.is_inline_assembly() && self.reads_ptx => {
                    if let Err(constraint) = ptx::restored(called) {
                        let what = format!(
                            "use an operand or clobber of the kind '{constraint}', which inline PTX does not have"
                        );
                        return cannot(Problem::DeviceAssembly, &what);
                    }
                }
                _ if called.is_inline_assembly() || called.name().starts_with("llvm.x86.") => {
                    return cannot(
                        Problem::DeviceAssembly,
                        "use x86 intrinsics, or inline assembly other than PTX under __NVPTX__",
                    );
                }
                _ if called.is_function() => {
                    let offence = self.call_offence(called);
                    if offence.is_some() || library::is_instrumentation(called) || is_reported_elsewhere(called) {
                        return offence;
                    }
                }
                _ if called.is_alias() => {}
                _ => {
                    let what = VirtualCall::of(instruction).map(|call| call.without_objects());
                    let what = what.as_deref().unwrap_or("call a function through a pointer");
                    return cannot(Problem::DeviceIndirectCall, what);
                }
            }
        }
        let own_variable =
            |operand: &Value<'c>| variable_in(*operand).filter(|&each| self.variables.class_of(each).is_some());
        if let Some(variable) =
            operands.iter().filter_map(own_variable).find(|each| each.initializer().is_some_and(holds_address))
        {
            let what = format!(
                "use the variable '{}', whose first value holds an address of the host's",
                demangle(&variable.name())
            );
            return cannot(Problem::DeviceGlobal, &what);
        }
        operands.retain(|operand| own_variable(operand).is_none());
        let variable = unusable_variable(operands, self.variables)?;
        let name = demangle(&variable.name());
        let name = name.strip_prefix("guard variable for ").unwrap_or(&name);
        let why = match variable.is_read_only() {
            _ if self.variables.class_of(variable).is_some() => "is reached through a pointer in another constant",
            true => "is not defined in this file",
            false => "is not a compile-time constant",
        };
        cannot(Problem::DeviceGlobal, &format!("use the variable '{name}', which has static storage and {why}"))
    }

    /// Whether a variadic function is a library's `f(...)` that accepts any arguments and reads none, as a fallback
    /// overload does.
    fn ignores_its_ellipsis(&self, function: Value<'c>) -> bool {
        let reads_arguments = |call: &(Value, Value)| call.1.name().starts_with("llvm.va_start");
        !function.is_declaration()
            && self.graph.user_place(function).is_none()
            && !self.graph.body(function).calls.iter().any(reads_arguments)
    }

    fn call_offence(&self, callee: Value<'c>) -> Option<(Problem, String)> {
        let name = callee.name();
        let allocates = ["_Znw", "_Zna", "_Zdl", "_Zda"].iter().any(|prefix| name.starts_with(prefix))
            || matches!(&*name, "malloc" | "calloc" | "realloc" | "aligned_alloc" | "free");
        let (problem, what) = match &*name {
            "__cxa_throw" | "__cxa_rethrow" => (Problem::DeviceException, "throw an exception".to_owned()),
            _ if allocates && callee.is_declaration() => {
                (Problem::DeviceAllocation, "allocate or free memory".to_owned())
            }
            _ if is_reported_elsewhere(callee) || library::provides(callee) => return None,
            _ if callee.value_type().is_variadic() && !self.ignores_its_ellipsis(callee) => {
                (Problem::DeviceVariadic, format!("call {}, which is a C variadic function", function_name(callee)))
            }
            _ if !callee.is_declaration() || self.external.contains(&callee) => return None,
            _ => (
                Problem::DeviceUndefinedFunction,
                format!(
                    "call {}, which is neither defined in this file nor declared SYCL_EXTERNAL",
                    function_name(callee)
                ),
            ),
        };
        Some((problem, format!("device code cannot {what}")))
    }
}

/// Whether an instruction has a fixed rounding mode other than to nearest, which `#pragma STDC FENV_ROUND` gives.
pub fn rounds_otherwise(instruction: Value) -> bool {
    let is_directed =
        |mode: String| mode.starts_with("round.") && !matches!(&*mode, "round.dynamic" | "round.tonearest");
    instruction.callee().is_some_and(Value::is_intrinsic)
        && instruction.args().into_iter().filter_map(Value::as_metadata_text).any(is_directed)
}

/// Whether a call only accompanies a `throw` or a static variable, which gets the error.
fn is_reported_elsewhere(callee: Value) -> bool {
    callee.is_declaration()
        && matches!(
            &*callee.name(),
            "__cxa_allocate_exception" | "__cxa_guard_acquire" | "__cxa_guard_release" | "__cxa_atexit"
        )
}

fn holds_address(constant: Value) -> bool {
    constant.is_global() || constant.operands().into_iter().any(holds_address)
}

/// A variable that these values refer to, directly or through constants, and that a device has no copy of.
fn unusable_variable<'c>(mut pending: Vec<Value<'c>>, variables: &Variables<'c>) -> Option<Value<'c>> {
    let mut seen = HashSet::new();
    while let Some(value) = pending.pop() {
        if !value.is_constant() || value.is_function() || value.is_label_address() || !seen.insert(value) {
            continue;
        }
        if value.is_variable() {
            if library::is_class_table(value) {
                continue;
            }
            if !value.is_read_only()
                || value.is_declaration()
                || value.is_thread_local()
                || variables.class_of(value).is_some()
            {
                return Some(value);
            }
        }
        pending.extend(value.operands());
    }
    None
}

/// The calls that close a cycle among `functions`, given each one's calls and their callees.
pub fn recursive_calls<'c>(
    functions: &[Value<'c>],
    calls: impl Fn(Value<'c>) -> Vec<(Value<'c>, Value<'c>)>,
) -> Vec<Value<'c>> {
    #[derive(PartialEq)]
    enum State {
        Unvisited,
        OnPath,
        Done,
    }
    let mut states: HashMap<Value, State> = functions.iter().map(|&function| (function, State::Unvisited)).collect();
    let mut closing = Vec::new();
    for &root in functions {
        let mut path = Vec::new();
        let mut next = Some((None, root));
        while let Some((call, callee)) = next {
            match states.get_mut(&callee) {
                Some(state @ State::Unvisited) => {
                    *state = State::OnPath;
                    path.push((callee, calls(callee).into_iter()));
                }
                Some(State::OnPath) => closing.extend(call),
                _ => {}
            }
            next = None;
            while let (None, Some((function, rest))) = (next, path.last_mut()) {
                next = rest.next().map(|(call, callee)| (Some(call), callee));
                if next.is_none() {
                    states.insert(*function, State::Done);
                    path.pop();
                }
            }
        }
    }
    closing
}
