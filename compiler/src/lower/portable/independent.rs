//! Tells LLVM of the loops whose iterations are promised to be independent.
//!
//! LLVM's `llvm.loop.parallel_accesses` says more than a program does. The program speaks of its arrays, but the loop's
//! counter, its sums and the variables of its body are in memory too at first, and do carry values from one iteration
//! to the next. So the accesses are marked only when calls have been inlined and variables have become values. A loop
//! that still touches memory in any other way goes without the promise.

use crate::{
    analysis::{Loop, closure, loops},
    ir::{Block, Context, Module, Node, Opcode::*, Value},
    lower::loops::{LOOP, branches, has_promise, is_promise},
    symbols::{builtin, math_function},
};
use std::collections::{HashMap, HashSet};

/// Marks the accesses of each loop whose promise can be used.
pub fn settle<'c>(context: &'c Context, module: &Module<'c>) -> Result<(), String> {
    for function in module.functions().into_iter().filter(|&each| branches(each).any(|branch| has_promise(&branch))) {
        let slots = function.instructions().into_iter().filter(|value| value.is(LLVMAlloca));
        let private = closure(slots, |value| value.users().into_iter().filter(|user| !user.is(LLVMLoad)).collect());
        let cycles = loops(function);
        let mut groups: HashMap<Value, Vec<Node>> = HashMap::new();
        // A `continue` may give a loop several back edges, each of which closes a cycle.
        for start in function.blocks() {
            let cycles: Vec<&Loop> = cycles.iter().filter(|each| each.start == start).collect();
            let promised = cycles.iter().map(|each| each.repeat).find(has_promise);
            let Some(old) = promised.and_then(|repeat| repeat.metadata(LOOP)) else { continue };
            let blocks: HashSet<Block> = cycles.iter().flat_map(|each| &each.blocks).copied().collect();
            // Two loops may share their start, and a loop with a second entry seems to hold the function's first block.
            let is_one_loop = cycles.iter().all(|each| each.repeat.metadata(LOOP) == Some(old))
                && !blocks.contains(&function.entry_block());
            let Some(accesses) = accesses(start, &blocks, &private).filter(|_| is_one_loop) else { continue };
            let group = Module::access_group(context)?;
            accesses.into_iter().for_each(|access| groups.entry(access).or_default().push(group));
            let mut properties = old.loop_properties();
            properties.retain(|property| !is_promise(property));
            properties.push(module.node(&[module.text_node("llvm.loop.parallel_accesses"), group]));
            let new = module.loop_with(&properties);
            cycles.iter().for_each(|each| each.repeat.set_metadata(LOOP, Some(new)));
        }
        for (access, groups) in groups {
            let node = if let [only] = groups[..] { only } else { module.node(&groups) };
            access.set_metadata("llvm.access.group", Some(node));
        }
    }
    Ok(())
}

/// The loads and stores of a loop, if the promise covers all that it does with memory. `private` holds the addresses of
/// the function's variables, and the instructions that may write there.
fn accesses<'c>(start: Block<'c>, blocks: &HashSet<Block<'c>>, private: &HashSet<Value<'c>>) -> Option<Vec<Value<'c>>> {
    let counters = start.instructions().into_iter().filter(|value| value.is(LLVMPHI));
    let varying =
        closure(counters, |value| value.users().into_iter().filter(|user| blocks.contains(&user.block())).collect());
    let is_covered = |instruction: &Value<'c>| match instruction.opcode() {
        _ if instruction.is_atomic() => false,
        Some(LLVMLoad) => !instruction.is_volatile(),
        // What is written at one address each time is a scalar, such as `*sum`.
        Some(LLVMStore) => {
            !instruction.is_volatile() && !private.contains(instruction) && varying.contains(&instruction.operand(1))
        }
        // A call stays unmarked, so LLVM still judges whether it touches memory.
        _ if instruction.is_call() => !private.contains(instruction) && instruction.callee().is_some_and(is_simple),
        _ => true,
    };
    let instructions: Vec<Value> = blocks.iter().flat_map(|block| block.instructions()).collect();
    let is_usable = instructions.iter().all(is_covered);
    is_usable.then(|| instructions.into_iter().filter(|each| each.is(LLVMLoad) || each.is(LLVMStore)).collect())
}

/// Whether a back end will leave a loop in one piece at a call of this function, as it does not at a barrier.
fn is_simple(function: Value) -> bool {
    match builtin(function) {
        Some(builtin) => builtin.pure(),
        None => function.is_intrinsic() || math_function(&function.name()).is_some(),
    }
}
