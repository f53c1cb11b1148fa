//! Removes the cycles that the choices among overriders have put into the call graph.
//!
//! A list's `hit` calls that of its members, which for all we know may be lists. Such a program is seldom recursive, so
//! it is no error. Each function of a cycle gets a copy for each set of overriders that can be running when it is
//! called, and there a call of one of those fails the launch.

use super::failure::fail;
use crate::{
    analysis::{with_callees, with_callers},
    check::{describe::demangle, virtuals::GUESS},
    ir::{Builder, Module, Value},
    source::Place,
};
use std::collections::{BTreeSet, HashMap, HashSet};

/// About how many unoptimised instructions a cycle's overriders may have together once all their calls are inlined.
/// There is a copy for each order in which they can nest, so where they are many the depth is limited.
const BUDGET: u64 = 200_000;

pub fn break_cycles(module: &Module) {
    let calls = module.functions().into_iter().flat_map(Value::calls);
    let guesses: Vec<Value> = calls.filter(|call| call.metadata(GUESS).is_some()).collect();
    if guesses.is_empty() {
        return;
    }
    let (mut done, mut cycles) = (HashSet::new(), Vec::new());
    for overrider in guesses.iter().filter_map(|guess| guess.callee()) {
        if done.insert(overrider) {
            let members: HashSet<Value> = &with_callees([overrider]) & &with_callers([overrider]);
            done.extend(members.iter().copied());
            cycles.extend(Cycle::new(module, &members, &guesses));
        }
    }
    cycles.into_iter().for_each(|cycle| cycle.unroll(module));
    module.functions().into_iter().flat_map(Value::calls).for_each(|call| call.set_metadata(GUESS, None));
}

/// The overriders that are running, by their positions in [`Cycle::overriders`].
type Running = BTreeSet<usize>;

/// Functions that all reach each other.
struct Cycle<'c> {
    members: Vec<Value<'c>>,
    /// The members that other members call by a guess. Every way round passes one.
    overriders: Vec<Value<'c>>,
    /// How many of those may be running at once.
    depth: usize,
    /// The place of one of those calls.
    place: Option<Place>,
}

impl<'c> Cycle<'c> {
    fn new(module: &Module<'c>, members: &HashSet<Value<'c>>, guesses: &[Value<'c>]) -> Option<Self> {
        let is_inner = |call: &&Value<'c>| {
            members.contains(&call.block().function()) && call.callee().is_some_and(|callee| members.contains(&callee))
        };
        let inner: Vec<Value> = guesses.iter().filter(is_inner).copied().collect();
        let members: Vec<Value> = module.functions().into_iter().filter(|each| members.contains(each)).collect();
        let is_guessed = |member: &Value<'c>| inner.iter().any(|call| call.callee() == Some(*member));
        let overriders: Vec<Value> = members.iter().copied().filter(is_guessed).collect();
        // Whatever their size, three may nest in any order, and more may nest two deep.
        let depth = if overriders.len() <= 3 { 3 } else { 2 };
        let mut cycle = Self { members, overriders, depth, place: place_of_guess(*inner.first()?) };
        while cycle.depth < cycle.overriders.len() {
            cycle.depth += 1;
            let mut sizes = HashMap::new();
            let each = cycle.overriders.iter().map(|&each| cycle.size(each, cycle.on_entry(each), &mut sizes));
            if each.fold(0, u64::saturating_add) > BUDGET {
                cycle.depth -= 1;
                break;
            }
        }
        Some(cycle)
    }

    /// What is running in a function that is called from outside the cycle.
    fn on_entry(&self, function: Value<'c>) -> Running {
        self.overriders.iter().position(|&each| each == function).into_iter().collect()
    }

    /// What is running in a function that a member calls, or what such a call would disprove.
    fn enter(&self, function: Value<'c>, running: &Running) -> Result<Running, String> {
        let name = || demangle(&function.name());
        match self.overriders.iter().position(|&each| each == function) {
            None if self.members.contains(&function) => Ok(running.clone()),
            None => Ok(Running::new()),
            Some(index) if running.contains(&index) => Err(format!("{} is not called recursively", name())),
            Some(_) if running.len() >= self.depth => {
                Err(format!("{} and the functions that may call it back nest at most {} deep", name(), self.depth))
            }
            Some(index) => Ok(running.iter().copied().chain([index]).collect()),
        }
    }

    /// A function's instructions once its calls are inlined. Another cycle counts for one round.
    fn size(&self, function: Value<'c>, running: Running, known: &mut HashMap<(Value<'c>, Running), u64>) -> u64 {
        let key = (function, running);
        if let Some(&size) = known.get(&key) {
            return size;
        }
        known.insert(key.clone(), 0);
        let instructions = function.instructions();
        let mut size = instructions.len() as u64;
        for callee in instructions.into_iter().filter_map(Value::callee) {
            size = size.saturating_add(self.enter(callee, &key.1).map_or(0, |inner| self.size(callee, inner, known)));
        }
        known.insert(key, size);
        size
    }

    fn unroll(&self, module: &Module<'c>) {
        let mut pending: Vec<_> = self.members.iter().map(|&each| (each, self.on_entry(each))).collect();
        let mut copies: HashMap<_, _> = pending.iter().map(|key| (key.clone(), key.0)).collect();
        // The calls are changed only when all copies have been made.
        let mut changes = Vec::new();
        while let Some(key) = pending.pop() {
            for call in copies[&key].instructions() {
                let Some(callee) = call.callee().filter(|callee| self.members.contains(callee)) else { continue };
                let copy = |running| {
                    *copies.entry((callee, running)).or_insert_with_key(|key| {
                        pending.push(key.clone());
                        module.copy_function(callee)
                    })
                };
                changes.push((call, self.enter(callee, &key.1).map(copy)));
            }
        }
        for (call, change) in changes {
            match change {
                Ok(copy) => call.set_operand(call.operands().len() - 1, copy),
                Err(claim) => {
                    fail(module, &Builder::before(call), place_of_guess(call).as_ref().or(self.place.as_ref()), &claim);
                    call.erase();
                }
            }
        }
    }
}

fn place_of_guess(call: Value) -> Option<Place> {
    Place::parse(&call.metadata(GUESS)?.property_name())
}
