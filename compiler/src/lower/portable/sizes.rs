//! Predicts how long inlining will make functions.

use crate::{analysis::helper_of, ir::Value};
use std::collections::HashMap;

/// The sizes of functions, once each callee is inlined unless it `stays` at its size.
pub struct Sizes<'c, F> {
    own: fn(Value<'c>) -> u64,
    stays: F,
    known: HashMap<Value<'c>, u64>,
}

impl<'c, F: Fn(Value<'c>, u64) -> bool> Sizes<'c, F> {
    pub fn new(own: fn(Value<'c>) -> u64, stays: F) -> Self {
        Sizes { own, stays, known: HashMap::new() }
    }

    pub fn of(&mut self, function: Value<'c>) -> u64 {
        if let Some(&size) = self.known.get(&function) {
            return size;
        }
        let mut size = (self.own)(function);
        // A cycle that the optimiser has yet to remove counts once.
        self.known.insert(function, size);
        for callee in function.instructions().into_iter().filter_map(helper_of) {
            let added = self.of(callee);
            size = size.saturating_add(if (self.stays)(callee, added) { 0 } else { added });
        }
        self.known.insert(function, size);
        size
    }
}

pub fn instructions(function: Value) -> u64 {
    function.instructions().len() as u64
}
