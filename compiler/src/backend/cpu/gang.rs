//! The gang function: a kernel's body with its indices computed from the position of a gang's first work-item.

use super::{
    code::{Code, LANE},
    math::scaled_quotient,
    prepare::{self, Needs},
    target::Target,
};
use crate::{
    ir::{Attribute, Module, Slot, Type, Value},
    symbols::builtin_of,
};
use attrrt_abi::cpu::{Context, MAX_GROUP_SIZE, turned};
use generated::Builtin;
use std::{mem::offset_of, ops::RangeInclusive};

pub use attrrt_abi::cpu::{DONE, FAILED, SUB_GROUP_WAIT};

/// The kind of metadata on a barrier that came from the built-in `await_first_sub_group`.
pub const AWAITS_FIRST: &str = "attrcc.awaits_first";

/// How one kernel's work-items are arranged, in all its versions.
#[derive(Clone, Debug)]
pub struct Layout {
    pub uses_groups: bool,
    /// The work-group size, if the kernel allows only one.
    pub group: Option<[u64; 3]>,
    pub sub_group: u32,
    pub block_size: u32,
    pub block_align: u32,
    pub needs: Needs,
}

impl Layout {
    /// Whether the work-items of a group are numbered as one long row. Sub-groups need that, since one may run on from
    /// the end of a row into the next. Otherwise a gang keeps to a row, where all its work-items have the same y and z.
    pub fn is_packed(&self) -> bool {
        self.needs.sub_groups && self.sub_group > 1
    }

    /// Whether the version of this width is only for work-groups of one row. It then needs no divisions to recover x, y
    /// and z from a place in a packed group. A kernel that never asks for y or z is hardly ever launched with several
    /// rows, and the scalar version serves if it is.
    pub fn takes_one_row(&self, width: u32) -> bool {
        self.is_packed() && !self.needs.rows && width > 1
    }

    /// Whether every gang of a width is known to be full.
    pub fn fills(&self, width: u32) -> bool {
        let row = |[x, y, z]: [u64; 3]| if self.is_packed() { x * y * z } else { x };
        self.group.is_some_and(|group| row(group).is_multiple_of(width.into()))
    }

    /// Reads one of the context's sizes.
    pub fn size<'c>(&self, code: &Code<'_, 'c>, context: Value<'c>, field: usize, axis: usize) -> Value<'c> {
        let is_local = field == offset_of!(Context, local_size);
        if let Some(group) = self.group.filter(|_| is_local) {
            return code.i64(group[axis]);
        }
        let size = code.load(code.module.int(64), code.offset(context, (field + 8 * axis) as u64));
        if is_local {
            let range = [1, u64::from(MAX_GROUP_SIZE) + 1].map(|bound| code.i64(bound).as_node());
            size.set_metadata("range", Some(code.module.node(&range)));
        }
        size
    }
}

/// The parameters of a gang function.
#[derive(Clone, Copy)]
pub struct Params<'c> {
    pub block: Value<'c>,
    pub context: Value<'c>,
    pub failure: Value<'c>,
    /// The gang's frame, for the values that it keeps while it waits.
    pub saved: Value<'c>,
    /// The same frame, for its private arrays.
    pub private: Value<'c>,
    pub resume: Value<'c>,
    /// The number of work-items in the gang.
    pub count: Value<'c>,
    /// The first work-item's place in its work-group, or in the launch if the kernel has no use for groups.
    pub first: [Value<'c>; 3],
    pub group: [Value<'c>; 3],
}

impl<'c> Params<'c> {
    fn signature(module: &Module<'c>) -> Type<'c> {
        let params = [[module.pointer(); 5].as_slice(), &[module.int(32); 2], &[module.int(64); 6]].concat();
        module.int(32).function(&params)
    }

    pub fn of(function: Value<'c>) -> Self {
        let [block, context, failure, saved, private, resume, count, x, y, z, gx, gy, gz] = function.params()[..]
        else {
            unreachable!("a gang function has these parameters")
        };
        Params { block, context, failure, saved, private, resume, count, first: [x, y, z], group: [gx, gy, gz] }
    }

    pub fn list(&self) -> Vec<Value<'c>> {
        let Params { block, context, failure, saved, private, resume, count, first, group } = *self;
        [[block, context, failure, saved, private, resume, count].as_slice(), &first, &group].concat()
    }

    /// The memory that stays the same throughout a launch.
    pub fn constants(&self) -> [Value<'c>; 2] {
        [self.block, self.context]
    }
}

/// Tells LLVM about the argument block and the context, which are a function's first two parameters.
pub fn describe_constants(function: Value, layout: &Layout) {
    let sizes = [(layout.block_size.into(), layout.block_align.max(1).into()), (size_of::<Context>() as u64, 8)];
    for (index, (size, align)) in sizes.into_iter().enumerate() {
        let add = |attribute| function.add_attribute(Slot::Param(index), attribute);
        [Attribute::Flag("noalias"), Attribute::Flag("readonly"), Attribute::Int("align", align)]
            .into_iter()
            .for_each(add);
        if size > 0 {
            add(Attribute::Int("dereferenceable", size));
        }
    }
}

/// Exchanges x with the first axis along which a kernel tells work-items apart, so that gangs lie along that one, and
/// returns it. The axes that the kernel does look at keep their order.
pub fn turn(kernel: Value) -> u8 {
    use Builtin::*;
    let (mut first, mut questions) = (None, Vec::new());
    for call in kernel.instructions() {
        match builtin_of(call) {
            Some(builtin @ (GlobalId | LocalId | GroupId | GlobalSize | GlobalOffset | LocalSize | GroupCount)) => {
                let Some(axis @ 0..3) = call.operand(0).as_unsigned() else { return 0 };
                if matches!(builtin, GlobalId | LocalId | GroupId) {
                    first = Some(first.map_or(axis, |first: u64| first.min(axis)));
                }
                questions.push((call, axis));
            }
            // Sub-groups follow the order of all the axes.
            Some(SubGroupLane | SubGroupBarrier | SubGroupOrder | AwaitFirstSubGroup | Shuffle | Ballot) => return 0,
            _ => {}
        }
    }
    let first = first.unwrap_or(0) as u8;
    for (call, axis) in questions {
        call.set_operand(0, call.operand(0).ty().int(turned([0, 1, 2], first)[axis as usize]));
    }
    first
}

/// Adds a gang function that only calls the kernel, ready for inlining.
pub fn declare<'c>(module: &Module<'c>, kernel: Value<'c>, layout: &Layout, target: &Target) -> Value<'c> {
    let function = module.add_function(&format!("{}.gang", kernel.name()), Params::signature(module));
    target.apply(function);
    describe_constants(function, layout);
    function.add_attribute(Slot::Param(3), Attribute::Flag("noalias"));
    let code = Code::new(module, module.start_body_like(function, kernel));
    code.call(kernel, &[Params::of(function).block]);
    code.ret(Some(code.i32(DONE)));
    function
}

/// Replaces the built-ins that ask where a work-item is. The gang will have one of the `widths`; unless that is
/// 1, the answers depend on [`LANE`].
pub fn lower_indices<'c>(module: &Module<'c>, function: Value<'c>, layout: &Layout, widths: RangeInclusive<u32>) {
    let width = *widths.end();
    let code = Code::before(module, function.entry_block().instructions()[0]);
    let Params { block, context, first, group, .. } = Params::of(function);
    let sizes = |field| [0, 1, 2].map(|axis| layout.size(&code, context, field, axis));
    let pointer = |field: usize| code.load(module.pointer(), code.offset(context, field as u64));
    let (global_size, offset) = (sizes(offset_of!(Context, global_size)), sizes(offset_of!(Context, global_offset)));
    let (local_size, group_count) = (sizes(offset_of!(Context, local_size)), sizes(offset_of!(Context, group_count)));
    let local_memory = pointer(offset_of!(Context, local_memory));
    let (frames, frames_end) = (pointer(offset_of!(Context, frames)), pointer(offset_of!(Context, frames_end)));

    let lane = if width == 1 { code.i64(0) } else { lane(&code, width) };
    // The mask changes nothing. It shows LLVM that local indices are small, and where gangs start.
    let small = |place, step: u32| {
        if layout.uses_groups { code.and(place, code.i64((MAX_GROUP_SIZE - step).into())) } else { place }
    };
    let along = code.add_nuw(small(first[0], *widths.start()), lane);
    let local = if layout.is_packed() && !layout.takes_one_row(width) {
        // The vectoriser divides short integers quickly. It must see the first division, to know that a gang is usually
        // within one row.
        let (short, long) = (|value| code.resize(value, module.int(16)), |value| code.resize(value, lane.ty()));
        let [width, height, _] = local_size.map(short);
        let row = code.udiv(short(along), width);
        let z = scaled_quotient(&code, row, height, 2 * MAX_GROUP_SIZE.ilog2());
        [code.sub(along, long(code.mul(row, width))), long(code.sub(row, code.mul(z, height))), long(z)]
    } else {
        [along, small(first[1], 1), small(first[2], 1)]
    };
    let in_group = |axis: usize| code.add_nuw(code.mul_nuw(group[axis], local_size[axis]), local[axis]);
    let global = if layout.uses_groups { [0, 1, 2].map(in_group) } else { local };
    let in_gang = if layout.sub_group <= width { lane } else { along };
    let sub_group_lane = code.and(in_gang, code.i64(u64::from(layout.sub_group) - 1));

    for call in function.instructions() {
        let Some(builtin) = builtin_of(call) else { continue };
        let code = Code::before(module, call);
        let pick = |[x, y, z]: [Value<'c>; 3]| match call.operand(0).as_unsigned() {
            Some(axis) => [x, y, z][axis.min(2) as usize],
            None => {
                let is = |axis| code.equal(call.operand(0), code.i32(axis));
                code.select(is(0), x, code.select(is(1), y, z))
            }
        };
        call.replace_with(match builtin {
            Builtin::GlobalId => pick(global),
            Builtin::GlobalSize => pick(global_size),
            Builtin::GlobalOffset => pick(offset),
            Builtin::LocalId => pick(local),
            Builtin::LocalSize => pick(local_size),
            Builtin::GroupId => pick(group),
            Builtin::GroupCount => pick(group_count),
            Builtin::AsLocalLinearId if layout.is_packed() => along,
            Builtin::AsLocalLinearId => call.operand(0),
            Builtin::SubGroupLane => code.resize(sub_group_lane, call.ty()),
            Builtin::LocalMemory => local_memory,
            Builtin::AddressSpace => {
                let within = |start, end| {
                    let [asked, start, end] = [call.operand(0), start, end].map(|pointer| code.address(pointer));
                    code.below(code.sub(asked, start), code.sub(end, start))
                };
                let variables = code.advance(local_memory, code.i64(layout.needs.variable_bytes.wrapping_neg()));
                let in_block = within(block, code.offset(block, layout.block_size.into()));
                let private = code.or(within(frames, frames_end), in_block);
                code.select(private, code.i32(2), code.resize(within(variables, frames), call.ty()))
            }
            _ => continue,
        });
    }
}

/// The work-item's position in a gang of `width`.
pub fn lane<'c>(code: &Code<'_, 'c>, width: u32) -> Value<'c> {
    let lane = code.call_named(code.module, LANE, code.module.int(64), &[]);
    lane.callee().into_iter().for_each(prepare::mark_pure);
    lane.set_metadata("range", Some(code.module.node(&[code.i64(0).as_node(), code.i64(width.into()).as_node()])));
    lane
}
