//! Puts the effects of each loop's attributes into its metadata.

use crate::{
    analysis,
    check::Loops,
    ir::{Block, Module, Node, Value},
};
use std::collections::HashMap;

pub const LOOP: &str = "llvm.loop";

/// The property in which Clang leaves a loop's key. See `rewrite/loops.rs`.
const KEY: &str = "llvm.loop.pipeline.initiationinterval";

/// The property of a loop whose iterations are promised to be independent. `portable/independent.rs` acts on it.
const INDEPENDENT: &str = "attrcc.loop.independent";

/// Must come before any pass that simplifies branches.
pub fn apply<'c>(module: &Module<'c>, loops: &Loops) {
    if loops.is_empty() {
        return;
    }
    let renew = |old: Node<'c>| {
        let mut properties = old.loop_properties();
        let effects = loops.get(&properties.iter().copied().find_map(key_in)?)?;
        properties.retain(|property| property.property_name() != KEY && !effects.overrides(&property.property_name()));
        properties.extend(effects.properties.iter().map(|(name, values)| module.loop_property(name, values)));
        properties.extend(effects.is_independent.then(|| module.loop_property(INDEPENDENT, &[])));
        Some(module.loop_with(&properties))
    };
    // The back edges of one loop must go on sharing one node.
    let mut renewed = HashMap::new();
    for branch in module.functions().into_iter().flat_map(branches) {
        if let Some(old) = branch.metadata(LOOP)
            && let Some(new) = *renewed.entry(old).or_insert_with(|| renew(old))
        {
            branch.set_metadata(LOOP, Some(new));
        }
    }
    protect(module);
}

/// If any loop has the promise of independence, gives every loop a property and returns true. When a loop turns out to
/// run once, LLVM may move its metadata to the loop around it, unless that has its own.
pub fn protect(module: &Module) -> bool {
    let definitions = || module.functions().into_iter().filter(|function| !function.is_declaration());
    let is_needed = definitions().flat_map(branches).any(|branch| has_promise(&branch));
    // Metadata that holds only places goes when debug information does.
    let has_property = |node: Node| node.loop_properties().iter().any(|each| !each.property_name().is_empty());
    for function in definitions().filter(|_| is_needed) {
        let mut nodes = HashMap::new();
        for each in
            analysis::loops(function).iter().filter(|each| !each.repeat.metadata(LOOP).is_some_and(has_property))
        {
            let node = nodes.entry(each.start).or_insert_with(|| module.loop_node("attrcc.loop", None));
            each.repeat.set_metadata(LOOP, Some(*node));
        }
    }
    is_needed
}

pub fn branches<'c>(function: Value<'c>) -> impl Iterator<Item = Value<'c>> {
    function.blocks().into_iter().filter_map(Block::terminator)
}

pub fn is_promise(property: &Node) -> bool {
    property.property_name() == INDEPENDENT
}

pub fn has_promise(branch: &Value) -> bool {
    branch.metadata(LOOP).is_some_and(|node| node.loop_properties().iter().any(is_promise))
}

/// The key that a property holds. If a pragma transforms the loop, Clang puts the key among the *follow-up* properties,
/// which are for the loop that results.
fn key_in(property: Node) -> Option<u64> {
    match property.property_name() {
        name if name == KEY => property.loop_properties().first()?.as_unsigned(),
        name if name.contains(".followup") => property.loop_properties().into_iter().find_map(key_in),
        _ => None,
    }
}
