//! The built-ins that tell a work-item where it is, and the memory of its work-group.

use super::calls::{Calls, Kind, is_barrier};
use crate::{
    ir::{Builder, IntPredicate::*, Module, Opcode, Value},
    symbols::{builtin_of, constant_argument},
};
use attrrt_abi::{
    Kernel,
    spirv::{LOCAL_PADDING, Parameter, switch},
};
use generated::Builtin::{self, *};

/// More local memory than any device has. Below it, offsets fit 32 bits.
const MOST_LOCAL_BYTES: u64 = 1 << 31;

/// Answers the built-ins that take an axis, and has the work-items beyond the launch's range return at once.
/// `one_row` says that a work-group is launched as one row, whatever its shape.
pub fn lower<'c>(module: &Module<'c>, function: Value<'c>, kernel: &Kernel, one_row: bool) {
    let Some(start) = function.instructions().into_iter().find(|each| !each.is(Opcode::LLVMAlloca)) else { return };
    let rest = start.block();
    let has_barrier = function.instructions().into_iter().any(is_barrier);
    let calls = Calls { module, at: Builder::at_end(rest.split_before(start)) };
    let position = Position { calls, kernel, one_row, has_barrier };
    let questions = [GlobalId, GlobalSize, GlobalOffset, LocalId, LocalSize, GroupId, GroupCount];
    let answers = questions.map(|question| [0, 1, 2].map(|axis| position.answer(question, axis)));
    let at = &position.calls.at;
    if !kernel.uses_groups {
        let done = function.append_block("");
        Builder::at_end(done).ret(None);
        let is_inside = |axis: usize| at.icmp(LLVMIntULT, answers[0][axis], answers[1][axis]);
        let axes = if kernel.limits.exact_group.is_some() { 3 } else { 1 };
        at.branch((1..axes).fold(is_inside(0), |all, axis| at.and(all, is_inside(axis))), rest, done);
    } else {
        at.jump(rest);
    }
    for call in function.instructions() {
        let Some(question) = questions.iter().position(|each| builtin_of(call) == Some(*each)) else { continue };
        let (at, axis, [x, y, z]) = (Builder::before(call), call.operand(0), answers[question]);
        let is = |number| at.icmp(LLVMIntEQ, axis, axis.ty().int(number));
        call.replace_with(at.select(is(0), x, at.select(is(1), y, z)));
    }
}

struct Position<'a, 'c> {
    calls: Calls<'a, 'c>,
    kernel: &'a Kernel,
    one_row: bool,
    has_barrier: bool,
}

impl<'c> Position<'_, 'c> {
    fn answer(&self, question: Builtin, axis: u8) -> Value<'c> {
        let (at, long) = (&self.calls.at, self.calls.module.int(64));
        let exact = self.kernel.limits.exact_group.as_ref().filter(|_| question == LocalSize);
        if let Some(sizes) = exact {
            return long.int(sizes.get(usize::from(axis)).map_or(1, |size| *size));
        }
        let name = match question {
            GlobalSize => return self.calls.parameter(Parameter::GlobalSize(axis), long),
            GlobalOffset => return self.calls.parameter(Parameter::GlobalOffset(axis), long),
            GroupId => return self.native("WorkgroupId", axis),
            GroupCount => return self.native("NumWorkgroups", axis),
            // PoCL gives a group's first work-item a wrong id where a barrier is under a condition and a path returns
            // early.
            GlobalId if self.has_barrier => {
                let [group, size, id] = [GroupId, LocalSize, LocalId].map(|part| self.answer(part, axis));
                return at.add_nuw(at.mul_nuw(group, size), id);
            }
            GlobalId => "GlobalInvocationId",
            LocalId => "LocalInvocationId",
            _ => "WorkgroupSize",
        };
        if !self.one_row {
            return self.native(name, axis);
        }
        // The driver folds this choice, so a work-group that has only one row anyway pays nothing.
        let is_one_row = at.icmp(LLVMIntEQ, self.calls.switch(switch::ROW_LENGTH), self.calls.word(0));
        at.select(is_one_row, self.native(name, axis), self.refolded(question, axis))
    }

    fn native(&self, name: &str, axis: u8) -> Value<'c> {
        let axis = self.calls.word(axis.into());
        self.calls.spirv(&format!("BuiltIn{name}"), Kind::Pure, self.calls.module.int(64), &[axis])
    }

    /// The answer for a work-group of several rows that was launched as one.
    fn refolded(&self, question: Builtin, axis: u8) -> Value<'c> {
        let (calls, at, long) = (&self.calls, &self.calls.at, self.calls.module.int(64));
        // A switch that is not set must not be a divisor either.
        let [length, rows] = [switch::ROW_LENGTH, switch::ROWS].map(|id| {
            let size = calls.switch(id);
            at.select(at.icmp(LLVMIntEQ, size, calls.word(0)), calls.word(1), size)
        });
        let [index, items] =
            ["LocalInvocationId", "WorkgroupSize"].map(|name| at.resize(self.native(name, 0), length.ty()));
        let [id, size] = match axis {
            0 => [at.urem(index, length), length],
            1 => [at.urem(at.udiv(index, length), rows), rows],
            _ => [index, items].map(|count| at.udiv(at.udiv(count, length), rows)),
        }
        .map(|value| at.resize(value, long));
        match question {
            LocalId => id,
            LocalSize => size,
            _ => at.add_nuw(at.mul_nuw(self.native("WorkgroupId", axis), size), id),
        }
    }
}

/// Lays the kernel's local variables out in its one parameter of local memory, with the launch's local memory after
/// them. Returns the bytes that the variables take.
pub fn lay_out_local_memory<'c>(module: &Module<'c>, function: Value<'c>) -> Result<u32, String> {
    let calls = |wanted| function.instructions().into_iter().filter(move |call| builtin_of(*call) == Some(wanted));
    let (mut places, mut end, mut align) = (Vec::new(), 0u64, LOCAL_PADDING);
    for call in calls(LocalVariable) {
        let (size, own_align) = (constant_argument(call, 0)?, constant_argument(call, 1)?.max(1));
        let start = end.next_multiple_of(own_align);
        let fits = |end: &u64| *end < MOST_LOCAL_BYTES;
        end = start.checked_add(size).filter(fits).ok_or("its local variables exceed 2 GB")?;
        align = align.max(own_align);
        places.push((call, start));
    }
    if calls(LocalMemory).next().is_some() {
        end = end.next_multiple_of(LOCAL_PADDING);
    }
    places.extend(calls(LocalMemory).map(|call| (call, end)));
    for (call, offset) in places {
        let (calls, long) = (Calls::before(module, call), module.int(64));
        let (at, memory) = (&calls.at, calls.parameter(Parameter::LocalMemory, module.pointer()));
        let padding = at.and(at.sub(long.zero(), at.cast(Opcode::LLVMPtrToInt, memory, long)), long.int(align - 1));
        call.replace_with(at.offset(at.gep(module.int(8), memory, &[padding]).with_in_bounds(true), offset));
    }
    Ok((end + align - LOCAL_PADDING) as u32)
}
