//! Makes a gang function resumable: it returns at each barrier, and is called again to go on from there.
//!
//! Only values that live across a barrier are kept in the gang's frame, and of those only the ones that cost more to
//! compute again. A value that all the lanes share is kept once.
//!
//! ```text
//! x = a[i]; barrier(); use(x);
//! ```
//!
//! becomes
//!
//! ```text
//! switch (resume) { case 0: x = a[i]; frame->x = x; return 2;
//!                   case 2: use(frame->x); return DONE; }
//! ```

use super::{
    code::{Code, FAIL, calls, inputs, is_simple, reads_constant},
    gang::{FAILED, Layout, Params, SUB_GROUP_WAIT},
};
use crate::{
    analysis::{allocation_bytes, helper_of, reach},
    ir::{Block, Builder, Module, Opcode, Value},
    symbols::builtin_of,
};
use attrrt_abi::cpu::{Failure, MEMORY_ALIGN};
use generated::Builtin;
use std::{
    collections::{HashMap, HashSet},
    mem::offset_of,
};

/// The most private memory that a gang function keeps on the stack; the rest goes in its frame. The thread may be one
/// of the program's own, whose stack can be small.
const STACK_BYTES: u64 = 16 << 10;

/// The `u32`s that the caller keeps in a frame: the resume point, the gang's size, and its x, y and z.
pub const HEADER_WORDS: u64 = 5;

/// The most instructions that are run again after a barrier to avoid keeping a value. Index arithmetic fits in this,
/// and is cheaper than a store and a load of a whole vector.
const REPEAT_LIMIT: u32 = 8;

/// What a gang function needs of its caller. If the gang waits, the frame starts with the caller's header.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub bytes: u64,
    align: u64,
    pub waits: bool,
    pub waits_for_sub_group: bool,
}

impl Frame {
    fn reserve(&mut self, bytes: u64, align: u32) -> u64 {
        self.align = self.align.max(align.into());
        let offset = self.bytes.next_multiple_of(align.into());
        self.bytes = offset.saturating_add(bytes).min(u64::MAX / 2);
        offset
    }
}

/// A barrier, as the two blocks that it came between.
struct Wait<'c> {
    before: Block<'c>,
    after: Block<'c>,
    resume: u32,
}

pub fn split<'c>(module: &Module<'c>, function: Value<'c>, layout: &Layout) -> Result<Frame, String> {
    let params = Params::of(function);
    let mut frame = Frame { align: 1, ..Frame::default() };
    let mut waits = Vec::new();
    // Splitting a block moves its first part to a new block. Going backwards, that never moves code out of a block that
    // an earlier-made `Wait` has as its `after`.
    for call in function.instructions().into_iter().rev() {
        let Some(builtin @ (Builtin::Barrier | Builtin::SubGroupBarrier)) = builtin_of(call) else { continue };
        let (after, for_sub_group) = (call.block(), builtin == Builtin::SubGroupBarrier);
        let before = after.split_before(call);
        Builder::at_end(before).jump(after);
        call.erase();
        let resume = (waits.len() as u32 + 1) * 2 + if for_sub_group { SUB_GROUP_WAIT } else { 0 };
        waits.push(Wait { before, after, resume });
        frame.waits_for_sub_group |= for_sub_group;
    }
    frame.waits = !waits.is_empty();
    if frame.waits {
        frame.reserve(HEADER_WORDS * 4, 4);
    }
    place_arrays(module, function, layout, &waits, &mut frame)?;
    if frame.waits {
        Keeper { module, params, frame: &mut frame, slots: HashMap::new() }.connect(function, &waits);
    }
    for call in function.instructions().into_iter().filter(|&call| calls(call, FAIL)) {
        let code = Code::new(module, Builder::at_end(call.block().split_before(call)));
        let fields = [offset_of!(Failure, expression), offset_of!(Failure, file)];
        let fields = fields.into_iter().chain([offset_of!(Failure, line), offset_of!(Failure, function)]);
        for (value, offset) in call.args().into_iter().zip(fields) {
            code.store(value, code.offset(params.failure, offset as u64));
        }
        code.ret(Some(code.i32(FAILED)));
        call.erase();
    }
    frame.bytes = frame.bytes.next_multiple_of(frame.align);
    Ok(frame)
}

/// Moves to the frame the private arrays that outlive a turn or would overfill the stack.
fn place_arrays<'c>(
    module: &Module<'c>,
    function: Value<'c>,
    layout: &Layout,
    waits: &[Wait<'c>],
    frame: &mut Frame,
) -> Result<(), String> {
    let mut stack = 0;
    for array in function.instructions().into_iter().filter(|array| array.is(Opcode::LLVMAlloca)) {
        let bytes = allocation_bytes(module, array);
        if bytes <= STACK_BYTES - stack && !layout.needs.address_spaces && !outlives_a_turn(array, waits) {
            stack += bytes;
        } else if array.alignment() as usize > MEMORY_ALIGN {
            return Err(format!("a private variable is aligned to more than {MEMORY_ALIGN} bytes"));
        } else {
            let offset = frame.reserve(bytes, array.alignment());
            array.replace_with(Builder::before(array).offset(Params::of(function).private, offset));
        }
    }
    Ok(())
}

/// Whether an array may be used both before and after one of the waits.
fn outlives_a_turn<'c>(array: Value<'c>, waits: &[Wait<'c>]) -> bool {
    let (mut derived, mut left, mut used) = (HashSet::from([array]), vec![array], HashSet::new());
    while let Some(pointer) = left.pop() {
        for user in pointer.users() {
            // A masked store or a scatter takes its values first, like a store.
            let stores =
                user.is(Opcode::LLVMStore) || user.is_call() && pointer.ty().is_vector() && user.ty().is_void();
            let hides = user.is(Opcode::LLVMPtrToInt) || user.is(Opcode::LLVMInsertValue) || helper_of(user).is_some();
            let exchanges = user.is_atomic() && user.operands()[1..].contains(&pointer) && !user.is(Opcode::LLVMStore);
            if stores && user.operand(0) == pointer || hides || exchanges {
                return !waits.is_empty();
            }
            used.insert(user.block());
            if !user.is(Opcode::LLVMLoad) && user.ty().scalar().is_pointer() && derived.insert(user) {
                left.push(user);
            }
        }
    }
    let (later, earlier) = (reach(used.clone(), Block::successors), reach(used.clone(), Block::predecessors));
    waits.iter().any(|wait| later.contains(&wait.after) && earlier.contains(&wait.before))
}

/// Carries values over the waits.
struct Keeper<'a, 'c> {
    module: &'a Module<'c>,
    params: Params<'c>,
    frame: &'a mut Frame,
    /// Where each kept value is in the frame, and its alignment.
    slots: HashMap<Value<'c>, (u64, u32)>,
}

impl<'c> Keeper<'_, 'c> {
    fn connect(&mut self, function: Value<'c>, waits: &[Wait<'c>]) {
        let resumes: HashMap<_, _> = waits.iter().enumerate().map(|(index, wait)| (wait.after, index)).collect();
        let mut crossing = Vec::new();
        for value in function.instructions().into_iter().filter(|value| !value.is(Opcode::LLVMAlloca)) {
            let uses = uses_elsewhere(value);
            let mut live: HashSet<_> = uses.iter().map(|&(_, _, block)| block).collect();
            let step =
                |block: Block<'c>| block.predecessors().into_iter().filter(|&from| from != value.block()).collect();
            live.extend(reach(live.clone(), step));
            let at: HashSet<usize> = live.iter().filter_map(|block| resumes.get(block).copied()).collect();
            if !at.is_empty() {
                crossing.push((value, uses, at));
            }
        }

        let start = function.entry_block();
        let (first, allocas) = (start.instructions()[0], start.instructions());
        let code = Code::new(self.module, Builder::at_end(start.split_before(first)));
        allocas.into_iter().filter(|alloca| alloca.is(Opcode::LLVMAlloca)).for_each(|alloca| code.take(alloca));
        let dispatch = code.switch(self.params.resume, start);
        let variables: Vec<_> = crossing.iter().map(|(value, ..)| code.variable(value.ty())).collect();
        for (index, wait) in waits.iter().enumerate() {
            wait.before.terminator().into_iter().for_each(Value::erase);
            code.move_to_end(wait.before);
            code.ret(Some(code.i32(wait.resume)));
            code.move_to_end(code.new_block());
            dispatch.add_case(code.i32(wait.resume), code.block());
            let mut restored = HashMap::new();
            for ((value, ..), &variable) in crossing.iter().zip(&variables).filter(|((.., at), _)| at.contains(&index))
            {
                code.store(self.restore(&code, *value, &mut restored), variable);
            }
            code.jump(wait.after);
        }
        for ((value, uses, _), variable) in crossing.into_iter().zip(variables) {
            Code::after(self.module, value).store(value, variable);
            // A phi may list a block twice, and must then have the same value for both.
            let mut loads = HashMap::new();
            for (user, operand, block) in uses {
                let place = block.terminator().filter(|_| user.is(Opcode::LLVMPHI)).unwrap_or(user);
                let load = loads.entry(place).or_insert_with(|| Code::before(self.module, place).get(variable));
                user.set_operand(operand, *load);
            }
        }
    }

    /// Computes a value again, or loads it from the frame.
    fn restore(
        &mut self,
        code: &Code<'_, 'c>,
        value: Value<'c>,
        done: &mut HashMap<Value<'c>, Value<'c>>,
    ) -> Value<'c> {
        if !value.is_instruction() || value.is(Opcode::LLVMAlloca) {
            return value;
        }
        if let Some(&restored) = done.get(&value) {
            return restored;
        }
        let restored = if self.repeat_cost(value, REPEAT_LIMIT).is_some() {
            let inputs: Vec<_> = inputs(value).into_iter().map(|input| self.restore(code, input, done)).collect();
            code.copy_with(value, &inputs)
        } else {
            let (offset, align) = *self.slots.entry(value).or_insert_with(|| {
                let align = self.module.align_of(value.ty()).min(64);
                let offset = self.frame.reserve(self.module.size_of(value.ty()), align);
                let keep = Code::after(self.module, value);
                keep.store(value, keep.offset(self.params.saved, offset)).aligned(align);
                (offset, align)
            });
            code.load(value.ty(), code.offset(self.params.saved, offset)).aligned(align)
        };
        done.insert(value, restored);
        restored
    }

    /// The number of instructions that compute a value again, if that is at most `limit` and better than keeping it.
    fn repeat_cost(&self, value: Value<'c>, limit: u32) -> Option<u32> {
        if !value.is_instruction() || value.is(Opcode::LLVMAlloca) || reads_constant(value, &self.params.constants()) {
            return Some(0);
        }
        let splats = value.is(Opcode::LLVMInsertElement) || value.is(Opcode::LLVMShuffleVector);
        // Repeating `freeze` could give another value.
        if limit == 0 || value.is(Opcode::LLVMFreeze) || !(is_simple(value) || splats) {
            return None;
        }
        let inputs = inputs(value);
        let is_offset = value.is(Opcode::LLVMGetElementPtr) && inputs[1..].iter().all(|index| index.is_constant());
        inputs.into_iter().try_fold(1, |cost, input| {
            // A scalar is worth keeping in place of a vector, and so is a base in place of addresses near it.
            let worth_keeping = !input.ty().is_vector() && (value.ty().is_vector() || is_offset);
            let more = if worth_keeping { 0 } else { self.repeat_cost(input, limit - cost)? };
            Some(cost + more)
        })
    }
}

/// The uses of an instruction outside its block: the user, the operand's position, and the block that needs the value.
fn uses_elsewhere(value: Value<'_>) -> Vec<(Value<'_>, usize, Block<'_>)> {
    let (mut seen, mut uses) = (HashSet::new(), Vec::new());
    for user in value.users().into_iter().filter(|&user| seen.insert(user)) {
        for (index, _) in user.operands().into_iter().enumerate().filter(|&(_, operand)| operand == value) {
            let block = if user.is(Opcode::LLVMPHI) { user.incoming()[index].1 } else { user.block() };
            if block != value.block() {
                uses.push((user, index, block));
            }
        }
    }
    uses
}
