//! Questions about control flow, data flow and calls that several steps and back ends ask. Nothing here changes code.
//!
//! There are two views of a function's loops. [`loops`] lists each with its blocks, which is enough to decide on
//! unrolling. [`Flow`] also has the dominators and how loops nest, which the vectoriser needs.

mod flow;
mod loops;
mod pointers;

pub use flow::{Flow, Parent};
pub use loops::{Loop, UnrolledSizes, is_reducible, loops, unrolled_size};
pub use pointers::{allocation_bytes, origins, origins_by};

use crate::ir::{Block, Value};
use std::{collections::HashSet, hash::Hash};

/// The starting points, and all that any number of `step`s reach from them.
pub fn closure<T: Copy + Eq + Hash>(start: impl IntoIterator<Item = T>, step: impl Fn(T) -> Vec<T>) -> HashSet<T> {
    let mut pending: Vec<T> = start.into_iter().collect();
    let mut seen = HashSet::new();
    while let Some(item) = pending.pop() {
        if seen.insert(item) {
            pending.extend(step(item));
        }
    }
    seen
}

/// All that one or more `step`s reach. A starting point is included only if a step leads to it.
pub fn reach<T: Copy + Eq + Hash>(start: impl IntoIterator<Item = T>, step: impl Fn(T) -> Vec<T>) -> HashSet<T> {
    closure(start.into_iter().flat_map(&step), &step)
}

/// Some functions, and those that call them at any depth.
pub fn with_callers<'c>(functions: impl IntoIterator<Item = Value<'c>>) -> HashSet<Value<'c>> {
    closure(functions, |function| function.calls().iter().map(|call| call.block().function()).collect())
}

/// The function that an instruction calls, if that has a body.
pub fn helper_of(call: Value<'_>) -> Option<Value<'_>> {
    call.callee().filter(|callee| !callee.is_declaration())
}

/// Some functions, and those with a body that they call at any depth.
pub fn with_callees<'c>(functions: impl IntoIterator<Item = Value<'c>>) -> HashSet<Value<'c>> {
    closure(functions, |function| function.instructions().into_iter().filter_map(helper_of).collect())
}

/// A function's reachable blocks, each after those that dominate it.
pub fn reverse_postorder(function: Value<'_>) -> Vec<Block<'_>> {
    reverse_postorder_by(function, Block::successors)
}

/// The same, where the arms of a branch come in the order in which `successors` gives them.
fn reverse_postorder_by<'c>(function: Value<'c>, successors: impl Fn(Block<'c>) -> Vec<Block<'c>>) -> Vec<Block<'c>> {
    let entry = function.entry_block();
    let (mut order, mut seen, mut path) = (Vec::new(), HashSet::from([entry]), vec![(entry, successors(entry))]);
    while let Some((block, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(next) if seen.insert(next) => path.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
