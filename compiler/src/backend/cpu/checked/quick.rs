//! What checked code does without calling the runtime, since a call would cost more than all the rest.
//!
//! It passes the plain access that goes where its site's last one went and is clearly ordered, and it steps from one
//! work-item of a row to the next. [`Quick`] and [`Clock`] say what it may conclude.

use super::super::{code::Code, gang::Params};
use crate::{
    analysis::origins,
    backend::hooks::Hook,
    ir::{Attribute, Builder, Linkage, Module, Slot, Value},
    symbols::builtin_of,
};
use attrrt_abi::{
    checker::{CELL_BYTES, Clock, Context, LANE, Quick, TICK},
    cpu::FAILED,
};
use generated::Builtin;
use std::mem::offset_of;

/// The most accesses of a function that get this code, which would make a long kernel slow to compile.
const MOST_ACCESSES: usize = 200;

/// The kind of metadata on a hook's call whose base is in local memory.
const IN_LOCAL: &str = "attrcc.local";

/// Marks the accesses that seem to be to local memory, while the built-ins still show that. A wrong guess only costs time.
pub fn guess_spaces<'c>(module: &Module<'c>, function: Value<'c>) {
    let is_local = |origin| builtin_of(origin) == Some(Builtin::LocalMemory);
    for call in plain_accesses(function) {
        if origins(call.operand(1)).into_iter().all(is_local) {
            call.set_metadata(IN_LOCAL, Some(module.node(&[])));
        }
    }
}

fn plain_accesses(function: Value<'_>) -> Vec<Value<'_>> {
    let mut calls = function.instructions();
    calls.retain(|&call| matches!(Hook::of(call), Some(Hook::READ | Hook::WRITE)));
    calls
}

/// Puts each call of a plain access's hook behind the test that mostly saves it.
pub fn pass_accesses<'c>(module: &Module<'c>, turn: Value<'c>) {
    let calls = plain_accesses(turn);
    for &call in calls.iter().filter(|_| calls.len() <= MOST_ACCESSES) {
        if let Some(bytes) = call.operand(3).as_unsigned().filter(|bytes| bytes.is_power_of_two()) {
            pass_access(module, Params::of(turn).context, call, bytes);
        }
    }
}

fn pass_access<'c>(module: &Module<'c>, context: Value<'c>, call: Value<'c>, bytes: u64) {
    let [site, base, address, _] = call.args()[..] else { return };
    let (reads, is_local) = (Hook::of(call) == Some(Hook::READ), call.metadata(IN_LOCAL).is_some());
    let (code, after) = (Code::before(module, call), call.block());
    let (start, [slow, join]) = (after.split_before(call), [(); 2].map(|()| code.new_block()));
    let chosen = Builder::at_end(join).phi(address.ty());
    code.move_to_end(join);
    code.jump(after);

    code.move_to_end(start);
    let pointer = |from, offset: usize| code.load(module.pointer(), code.offset(from, offset as u64));
    let word = |from, offset: usize| code.load(module.int(64), code.offset(from, offset as u64));
    let require = |condition| {
        let next = code.new_block();
        code.branch(condition, next, slow);
        code.move_to_end(next);
    };
    let finish = || chosen.add_incoming(address, code.jump(join).block());
    let quick =
        code.advance(pointer(context, offset_of!(Context, quick)), code.mul(site, code.i64(size_of::<Quick>() as u64)));
    let offset = code.sub(code.address(address), word(quick, offset_of!(Quick, start)));
    let element = code.apply("llvm.fshr", &[offset, offset, code.i64(bytes.ilog2().into())]);
    require(code.equal(base, pointer(quick, offset_of!(Quick, base))));
    require(code.below(element, word(quick, offset_of!(Quick, elements) + 8 * usize::from(is_local))));

    let cell = code.advance(pointer(quick, offset_of!(Quick, cells)), code.mul(element, code.i64(CELL_BYTES as u64)));
    let clock = pointer(context, offset_of!(Context, clock));
    let is_before = |stamp, time| code.below(stamp, word(clock, time));
    let is_since = |stamp, time| code.not(is_before(stamp, time));
    // Goes on at `otherwise` unless a stamp is from before the launch, or the group's last barrier, or is this turn's.
    let require_ordered = |stamp, otherwise| {
        let (doubt, next) = (code.new_block(), code.new_block());
        code.branch(
            is_before(stamp, if is_local { offset_of!(Clock, phase) } else { offset_of!(Clock, launch) }),
            next,
            doubt,
        );
        code.move_to_end(doubt);
        code.branch(is_since(stamp, offset_of!(Clock, turn)), next, otherwise);
        code.move_to_end(next);
    };
    let write = word(cell, 0);
    if reads && is_local {
        require(is_since(write, offset_of!(Clock, group)));
    }
    require_ordered(write, slow);
    let (read, shared) = (word(cell, 8), if reads { code.new_block() } else { slow });
    require_ordered(read, shared);
    let own = code.or(word(clock, offset_of!(Clock, own)), word(quick, offset_of!(Quick, site)));
    code.store(own, code.offset(cell, if reads { 8 } else { 0 }));
    finish();
    if reads {
        // An earlier read stays if it is another group's, this round's or another sub-group's.
        code.move_to_end(shared);
        let others = code.and(is_since(read, offset_of!(Clock, phase)), is_before(read, offset_of!(Clock, sub_group)));
        require(
            code.or(
                code.or(is_before(read, offset_of!(Clock, group)), is_since(read, offset_of!(Clock, round))),
                others,
            ),
        );
        finish();
    }

    code.move_to_end(slow);
    call.add_attribute(Slot::Function, Attribute::Flag("cold"));
    chosen.add_incoming(code.copy(call), slow);
    code.jump(join);
    call.replace_with(chosen);
}

/// Adds a function that gives `count` work-items of a row their only turns, and is ready to have `turn` inlined.
pub fn run_row<'c>(module: &Module<'c>, turn: Value<'c>) -> Value<'c> {
    let row = module.add_function("row", turn.value_type());
    turn.set_linkage(Linkage::LLVMInternalLinkage);
    turn.add_attribute(Slot::Function, Attribute::Flag("alwaysinline"));
    let (code, params) = (Code::new(module, module.start_body_like(row, turn)), Params::of(row));
    let [first, y, z] = params.first;
    let (position, end) = (code.variable_with(first), code.add(first, code.resize(params.count, first.ty())));
    let [top, next, done] = [(); 3].map(|()| code.new_block());
    code.jump(top);
    code.move_to_end(top);
    let x = code.get(position);
    let result = code.call(turn, &Params { first: [x, y, z], count: code.i32(1), ..params }.list());
    code.store(code.add(x, code.i64(1)), position);
    code.likely_branch(
        code.and(code.below(code.get(position), end), code.not(code.equal(result, code.i32(FAILED)))),
        next,
        done,
    );

    code.move_to_end(next);
    let clock = code.load(module.pointer(), code.offset(params.context, offset_of!(Context, clock) as u64));
    let field = |offset: usize| code.offset(clock, offset as u64);
    let advanced = |offset, step| code.add(code.load(first.ty(), field(offset)), code.i64(step));
    let now = advanced(offset_of!(Clock, now), TICK);
    code.store(advanced(offset_of!(Clock, own), TICK + LANE), field(offset_of!(Clock, own)));
    (offset_of!(Clock, group)..=offset_of!(Clock, now))
        .step_by(8)
        .for_each(|offset| _ = code.store(now, field(offset)));
    code.jump(top);

    code.move_to_end(done);
    code.ret(Some(result));
    row
}
