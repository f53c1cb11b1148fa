//! Vectorisation across work-items: the gang function is rewritten to run one work-item in each vector lane.
//!
//! [`shapes`] finds the values that are the same in every lane or step evenly from lane to lane, and [`divergence`] the
//! blocks that only some lanes reach. [`control`] then writes the function anew, with masks where lanes part and with
//! branches where they agree. It writes it twice: once for a full gang whose indices behave as they usually do, and
//! once for any gang.

mod affine;
mod calls;
mod control;
mod divergence;
mod indices;
mod lanes;
mod memory;
mod private;
mod shapes;
mod streams;
mod sub_group;
mod values;

use super::{
    code::{Code, builtin_of},
    flow::Flow,
    gang::{self, DONE, Layout, Params},
    prepare::Needs,
    target::Target,
};
use crate::ir::{Builder, Module, Opcode, Ordering, Value};
use affine::Foresight;
use generated::Builtin;
use shapes::{Shape, Shapes};
use std::collections::HashSet;
use streams::Streams;
use values::Emitter;

/// The most work-items in a gang.
const WIDEST: u32 = 32;

/// A body with more instructions is written only once, for any gang. Its masks cost little beside the rest.
const TWICE_LIMIT: usize = 1000;

/// Optimises one work-item's code, with the unrolling that turns small private arrays into values.
const OPTIMISE: &str = "sroa,scalarizer<load-store>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm),simplifycfg,loop(indvars,loop-deletion),\
    loop-unroll<O3;no-runtime;no-partial;no-peeling;no-upperbound>,sroa,scalarizer<load-store>,gvn,dse,\
    instcombine<no-verify-fixpoint>,loop-mssa(licm),adce,simplifycfg";

/// Gives the form that the analyses expect: two-way branches, one return, and loops with one entry, one back edge and
/// a phi for each value that leaves them.
const CANONICAL: &str = "lower-switch,unreachableblockelim,fix-irreducible,mergereturn,loop-simplify,lcssa";

/// Turns the variables of the new body into registers, and its tests of uniform flags back into branches.
const CLEAN: &str = "unreachableblockelim,mem2reg,early-cse,adce,instcombine<no-verify-fixpoint>,jump-threading,\
    simplifycfg,early-cse<memssa>";

pub enum Outcome {
    /// `details` is empty or continues a sentence.
    Vectorised {
        width: u32,
        streamed_bytes: u32,
        details: String,
    },
    Refused(&'static str),
}

/// The sub-group size of a kernel that requires none. Work-groups of several rows seldom have long ones.
pub fn usual_sub_group(target: &Target, needs: &Needs) -> u32 {
    if needs.rows { target.lanes() } else { target.lanes() * 2 }
}

/// Lowers a gang function's indices, and vectorises it unless it refuses. `passes` runs a pipeline on it.
pub fn vectorise<'c>(
    module: &Module<'c>,
    function: Value<'c>,
    layout: &Layout,
    target: &Target,
    passes: &dyn Fn(&str) -> Result<(), String>,
) -> Result<Outcome, String> {
    if let Some(reason) = refusal(function) {
        gang::lower_indices(module, function, layout, 1);
        return Ok(Outcome::Refused(reason));
    }
    let fixed = layout.needs.sub_groups.then(|| layout.sub_group.max(target.lanes()));
    gang::lower_indices(module, function, layout, fixed.unwrap_or(WIDEST));
    passes(&format!("{OPTIMISE},{CANONICAL}"))?;
    let width = fixed.unwrap_or_else(|| choose_width(module, &Flow::of(function), layout, target));
    if private::spread(module, function, width) {
        passes(&format!("early-cse,instcombine<no-verify-fixpoint>,{CANONICAL}"))?;
    }
    let flow = Flow::of(function);
    indices::widen(module, &flow, &Shapes::of(module, &flow, layout, width, false));
    let any = Shapes::of(module, &flow, layout, width, false);
    let usual = (flow.instructions().len() <= TWICE_LIMIT).then(|| Shapes::of(module, &flow, layout, width, true));
    let details = describe(module, &flow, usual.as_ref().unwrap_or(&any));

    let old = function.entry_block();
    let (instructions, params) = (old.instructions(), Params::of(function));
    let code = Code::new(module, Builder::at_end(old.split_before(instructions[0])));
    instructions.into_iter().filter(|alloca| alloca.is(Opcode::LLVMAlloca)).for_each(|alloca| code.take(alloca));
    let given = if layout.fills(width) { code.i32(width) } else { params.count };
    let (mut count, mut streams) = (given, Streams::default());
    let emit = |shapes, streams: &Streams<'c>, count: Value<'c>| {
        let emitter = Emitter::new(&code, shapes, streams, target, width, layout.sub_group);
        control::emit(&emitter, &flow, emitter.first_lanes(count));
    };
    if let Some(usual) = &usual {
        let mut foresight = Foresight::new(&code, usual, width);
        let as_assumed = foresight.assumptions_hold();
        streams = Streams::find(module, &flow, usual, width);
        if !layout.uses_groups {
            count = streams.aligning_count(&code, &mut foresight, given);
        }
        let (expected, other) = (code.new_block(), code.new_block());
        code.likely_branch(code.and(code.equal(count, code.i32(width)), as_assumed), expected, other);
        code.move_to_end(expected);
        emit(usual, &streams, code.i32(width));
        code.ret(Some(code.i32(DONE)));
        code.move_to_end(other);
    }
    emit(&any, &Streams::default(), count);
    code.ret(Some(code.select(code.equal(count, given), code.i32(DONE), count)));
    passes(CLEAN)?;
    Ok(Outcome::Vectorised { width, streamed_bytes: streams.item_bytes, details })
}

fn refusal(function: Value) -> Option<&'static str> {
    use Builtin::*;
    let flow = Flow::of(function);
    let instructions = flow.instructions();
    let tells_items_apart = |&call: &Value| matches!(builtin_of(call), Some(GlobalId | LocalId | SubGroupLane));
    if !instructions.iter().any(tells_items_apart) {
        return Some("they all do the same, so its own loops are vectorised instead");
    }
    // A lane that took a lock would wait at the end of the loop for the lanes that are waiting for the lock.
    let in_loop = |instruction: Value| {
        !flow.reducible || flow.place(instruction.block()).is_some_and(|block| flow.innermost[block].is_some())
    };
    let may_spin = |&access: &Value| match access.opcode() {
        _ if !access.is_atomic() || !in_loop(access) || !decides_a_branch(access) => false,
        // A loop that retries with the value that it found always gets through.
        Some(Opcode::LLVMAtomicCmpXchg) => access.operand(1).is_constant() && access.operand(2).is_constant(),
        Some(Opcode::LLVMAtomicRMW) => access.operand(1).is_constant() && !counts(access),
        Some(Opcode::LLVMLoad) => access.ordering() != Ordering::LLVMAtomicOrderingMonotonic,
        _ => false,
    };
    instructions.iter().any(may_spin).then_some("a loop may wait on an atomic for another work-item")
}

fn counts(update: Value) -> bool {
    use crate::ir::AtomicOp::*;
    matches!(update.atomic_op(), LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub) && !update.operand(1).is_zero()
}

/// Whether a branch tests a value directly, or after comparing or converting it.
fn decides_a_branch(value: Value) -> bool {
    let (mut left, mut seen) = (value.users(), HashSet::new());
    while let Some(user) = left.pop() {
        if user.condition().is_some() {
            return true;
        }
        if !user.is(Opcode::LLVMLoad) && !user.is_atomic() && seen.insert(user) {
            left.extend(user.users());
        }
    }
    false
}

/// A gang of two vectors hides the latency of a loop's chain of operations, if the rows and the registers allow it.
fn choose_width<'c>(module: &Module<'c>, flow: &Flow<'c>, layout: &Layout, target: &Target) -> u32 {
    let (narrow, wide) = (target.lanes(), target.lanes() * 2);
    let short_rows = if layout.group.is_some() { !layout.fills(wide) } else { layout.uses_groups && layout.needs.rows };
    if short_rows || !flow.has_cycle() {
        return narrow;
    }
    let [narrow_shapes, shapes] = [narrow, wide].map(|width| Shapes::of(module, flow, layout, width, true));
    if scattered_accesses(module, flow, &shapes) > scattered_accesses(module, flow, &narrow_shapes) {
        return narrow;
    }
    // What a loop holds in registers throughout: the values that it carries, and those that it takes from outside.
    let held_bytes = |header: usize| {
        let own = (0..flow.blocks.len()).filter(|&block| flow.innermost[block] == Some(header));
        let used = own.flat_map(|block| flow.blocks[block].instructions()).flat_map(Value::operands);
        let held = used.filter(|&value| shapes.of_value(value) == Shape::Varying).filter(|value| {
            let block = flow.place(value.block()).unwrap_or(0);
            !flow.contains(header, block) || block == header && value.is(Opcode::LLVMPHI)
        });
        held.collect::<HashSet<_>>().iter().map(|value| module.size_of(value.ty())).sum::<u64>()
    };
    let headers = (0..flow.blocks.len()).filter(|&block| flow.is_header(block));
    let registers = headers.map(held_bytes).max().unwrap_or(0) * u64::from(wide) / u64::from(target.lanes() * 4);
    if registers <= u64::from(target.vector_registers() * 3 / 4) { wide } else { narrow }
}

/// The number of loads and stores that need a gather or a scatter.
fn scattered_accesses<'c>(module: &Module<'c>, flow: &Flow<'c>, shapes: &Shapes<'c>) -> usize {
    let is_scattered = |access: Value<'c>| {
        let Some((pointer, ty)) = memory::accessed(access) else { return false };
        memory::spacing(shapes.of_value(pointer), module.size_of(ty)).is_none()
    };
    flow.instructions().into_iter().filter(|&access| is_scattered(access)).count()
}

/// Lists what may make a vectorised kernel slow.
fn describe<'c>(module: &Module<'c>, flow: &Flow<'c>, shapes: &Shapes<'c>) -> String {
    let one_by_one = |&instruction: &Value<'c>| {
        (instruction.is_atomic() || instruction.is_call() && !calls::has_vector_form(instruction))
            && shapes.of_value(instruction) == Shape::Varying
    };
    let costs = [
        ("scattered accesses", scattered_accesses(module, flow, shapes)),
        ("divergent loops", shapes.divergence.loops()),
        ("calls and atomics run lane by lane", flow.instructions().into_iter().filter(|it| one_by_one(it)).count()),
    ];
    costs.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("; {what}: {count}")).collect()
}
