//! The call graph as a device sees it: without exception handling, and without what is for the host only.

use super::describe::{function_name, place_of};
use crate::{
    diagnostic::Note,
    ir::{Block, Opcode, Slot, Value},
    source::{Lines, Place},
    symbols::builtin,
};
use generated::Builtin;
use std::{
    cell::RefCell,
    collections::{HashMap, HashSet, hash_map::Entry},
    rc::Rc,
};

/// The part of a function that a device can run.
#[derive(Default)]
pub struct Body<'c> {
    pub instructions: Vec<Value<'c>>,
    /// Each direct call, with its callee, in source order.
    pub calls: Vec<(Value<'c>, Value<'c>)>,
    /// The calls with which a system header throws or aborts. A device traps there instead.
    pub traps: Vec<Value<'c>>,
}

/// A module's call graph, worked out as it is asked for.
pub struct Graph<'c, 'a> {
    lines: &'a Lines,
    bodies: RefCell<HashMap<Value<'c>, Rc<Body<'c>>>>,
}

/// The functions that some roots reach, each with the call that a shortest path ends in.
pub struct Reach<'c> {
    pub functions: Vec<Value<'c>>,
    through: HashMap<Value<'c>, Option<Value<'c>>>,
}

impl<'c, 'a> Graph<'c, 'a> {
    pub fn new(lines: &'a Lines) -> Self {
        Self { lines, bodies: RefCell::default() }
    }

    /// Where an instruction or function is, unless that is in a system header.
    pub fn user_place(&self, value: Value) -> Option<Place> {
        place_of(value).and_then(|place| self.if_users(place))
    }

    /// A place that debug information gives, unless it is in a system header.
    pub fn if_users(&self, place: Place) -> Option<Place> {
        (!self.lines.is_system(&place)).then(|| self.lines.canonical(&place))
    }

    pub fn body(&self, function: Value<'c>) -> Rc<Body<'c>> {
        self.bodies.borrow_mut().entry(function).or_insert_with(|| Rc::new(self.read(function))).clone()
    }

    /// Has a function that was changed read again.
    pub fn forget(&self, function: Value<'c>) {
        self.bodies.borrow_mut().remove(&function);
    }

    fn read(&self, function: Value<'c>) -> Body<'c> {
        let blocks = function.blocks();
        let mut live: HashMap<Block, Vec<Value>> = HashMap::new();
        let mut body = Body::default();
        let mut pending: Vec<Block> = blocks.first().copied().into_iter().collect();
        while let Some(block) = pending.pop() {
            let Entry::Vacant(entry) = live.entry(block) else { continue };
            let mut instructions = block.instructions();
            match instructions.iter().position(|&instruction| self.is_trap(instruction)) {
                Some(trap) => body.traps.extend(instructions.drain(trap..).next()),
                None => pending.extend(block.terminator().into_iter().flat_map(live_successors)),
            }
            entry.insert(instructions);
        }
        body.instructions = blocks.iter().filter_map(|block| live.remove(block)).flatten().collect();
        body.calls = body.instructions.iter().filter_map(|&call| Some((call, callee(call)?))).collect();
        body
    }

    fn is_trap(&self, instruction: Value) -> bool {
        let Some(callee) = instruction.callee().filter(|callee| !callee.is_intrinsic()) else { return false };
        let never_returns = callee.has_attribute(Slot::Function, "noreturn");
        let fails = if never_returns {
            callee.name() != "__assert_fail"
        } else {
            callee.is_declaration() && callee.name() == "__cxa_allocate_exception"
        };
        // Clang itself adds these calls, for a null pointer in `typeid` and a failed cast to a reference.
        let is_implicit = matches!(&*callee.name(), "__cxa_bad_typeid" | "__cxa_bad_cast");
        is_implicit || fails && self.user_place(instruction).is_none() && self.user_place(callee).is_none()
    }

    pub fn reach(&self, roots: &[Value<'c>]) -> Reach<'c> {
        let mut reach = Reach { functions: Vec::new(), through: HashMap::new() };
        roots.iter().for_each(|&root| reach.add(root, None));
        let mut next = 0;
        while let Some(&function) = reach.functions.get(next) {
            self.body(function).calls.iter().for_each(|&(call, callee)| reach.add(callee, Some(call)));
            next += 1;
        }
        reach
    }

    /// What a function calls, in source order.
    pub fn callees(&self, function: Value<'c>) -> Vec<Value<'c>> {
        self.body(function).calls.iter().map(|call| call.1).collect()
    }

    /// The first call from `caller` to `callee`.
    pub fn call_between(&self, caller: Value<'c>, callee: Value<'c>) -> Option<Value<'c>> {
        self.body(caller).calls.iter().find(|call| call.1 == callee).map(|call| call.0)
    }

    /// A note for each of these calls that the user wrote.
    pub fn call_notes(&self, calls: impl IntoIterator<Item = Value<'c>>) -> Vec<Note> {
        let note = |call: Value| {
            let (callee, caller) = (function_name(callee(call)?), function_name(call.block().function()));
            Some(Note::new(self.user_place(call)?, format!("{callee} is called by {caller}")))
        };
        calls.into_iter().filter_map(note).collect()
    }

    /// The nearest calls in the user's code that lead to a function, on the host or anywhere else.
    pub fn user_calls(&self, function: Value<'c>) -> Vec<Value<'c>> {
        let mut seen = HashSet::from([function]);
        let mut level = vec![function];
        while !level.is_empty() {
            let calls: Vec<Value> = level.iter().flat_map(|function| function.calls()).collect();
            let mut written: Vec<Value> =
                calls.iter().copied().filter(|&call| self.user_place(call).is_some()).collect();
            if !written.is_empty() {
                written.sort_by_cached_key(|&call| place_of(call));
                return written;
            }
            level = calls.iter().map(|call| call.block().function()).filter(|&caller| seen.insert(caller)).collect();
        }
        Vec::new()
    }
}

impl<'c> Reach<'c> {
    fn add(&mut self, function: Value<'c>, call: Option<Value<'c>>) {
        if let Entry::Vacant(entry) = self.through.entry(function) {
            entry.insert(call);
            self.functions.push(function);
        }
    }

    /// The calls that lead to a function, the innermost first.
    pub fn calls_to(&self, function: Value<'c>) -> impl Iterator<Item = Value<'c>> {
        let through = |function| self.through.get(&function).copied().flatten();
        std::iter::successors(through(function), move |call| through(call.block().function()))
    }
}

/// The function that a call names, through any alias.
fn callee(call: Value) -> Option<Value> {
    std::iter::successors(call.called(), |called| called.is_alias().then(|| called.operand(0)))
        .last()
        .filter(|called| called.is_function())
}

fn live_successors(terminator: Value) -> Vec<Block> {
    let mut successors = terminator.successors();
    let asks_if_on_device = terminator.condition().and_then(Value::callee).and_then(builtin) == Some(Builtin::OnDevice);
    if terminator.is(Opcode::LLVMInvoke) || asks_if_on_device {
        successors.truncate(1);
    }
    successors
}
