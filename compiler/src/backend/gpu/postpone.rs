//! Keeps long loops rolled that `#pragma unroll` asks to unroll, until an entry is known to be worth it.
//!
//! The outer loop over a tile has a long body already, once the loops inside it are unrolled. Unrolling it too makes a
//! kernel many times longer, and every later pass that much slower.

use super::unroll::{indexes, private_addresses};
use crate::{
    analysis::{Loop, UnrolledSizes, loops},
    ir::{Module, Node, Value},
};
use std::ops::RangeInclusive;

/// The property that marks such a loop.
const POSTPONED: &str = "attrcc.postponed";

/// The fewest instructions in its body. Counting the passes is then a small part of the work.
const LEAST_BODY: u64 = 100;

/// How many copies of its body a pass may get, and the instructions above which more copies gain nothing. Tiled matrix
/// products ran as fast with such passes as fully unrolled, and some a tenth slower with half as long ones.
const COPIES: RangeInclusive<u64> = 4..=64;
const LONG_PASS: u64 = 600;

/// Marks a function's long loops, other than those that keep a private array from living in registers. The loops must be
/// rotated.
pub fn long_loops<'c>(module: &Module<'c>, function: Value<'c>) {
    let (addresses, mut sizes) = (private_addresses(function), UnrolledSizes::default());
    for each in &loops(function) {
        let Some((counter, trips)) = each.constant_trips().filter(|_| each.asks_for_all()) else { continue };
        if trips > 1 && sizes.of(each.blocks.iter().copied()) >= LEAST_BODY && !indexes(each, counter, &addresses) {
            mark(module, each);
        } else {
            sizes.unroll(each, trips);
        }
    }
}

pub fn mark<'c>(module: &Module<'c>, each: &Loop<'c>) {
    let properties = ["llvm.loop.unroll.disable", POSTPONED].map(|name| module.loop_property(name, &[]));
    each.repeat.set_metadata("llvm.loop", Some(module.loop_with(&properties)));
}

/// Whether a branch repeats a marked loop.
pub fn is_marked(branch: Value) -> bool {
    let properties = branch.metadata("llvm.loop").into_iter().flat_map(Node::loop_properties);
    properties.map(Node::property_name).any(|name| name == POSTPONED)
}

/// Asks for the marked loops to be unrolled after all, a very long one only in part. Returns whether any is to be
/// unrolled fully.
pub fn resume<'c>(module: &Module<'c>, function: Value<'c>) -> bool {
    let (mut sizes, mut has_full) = (UnrolledSizes::default(), false);
    for each in loops(function).iter().filter(|each| is_marked(each.repeat)) {
        let (trips, body) =
            (each.constant_trips().map_or(1, |(_, trips)| trips), sizes.of(each.blocks.iter().copied()));
        let is_enough = |count: &u64| trips.is_multiple_of(*count) && count.saturating_mul(body) > LONG_PASS;
        let part = COPIES.take_while(|count| 2 * count <= trips).find(is_enough);
        sizes.unroll(each, part.unwrap_or(trips));
        let request = if part.is_some() { "llvm.loop.unroll.count" } else { "llvm.loop.unroll.full" };
        each.repeat.set_metadata("llvm.loop", Some(module.loop_node(request, part)));
        has_full |= part.is_none();
    }
    has_full
}
