//! Turns a kernel function, which runs one work-item, into PTX entries, which run one thread.

use super::{NVVM, early, rows};
use crate::{
    backend::{
        Kernel,
        gpu::{
            access::Accesses,
            assume::{self, Assumptions, below},
            bundle::{self, Lockstep},
            hints,
        },
        names,
    },
    ir::{Attribute, Block, Builder, IntPredicate::*, Module, Opcode, Slot, Type, Value},
    symbols::builtin_of,
};
use attrrt_abi::nvptx::{
    ALIGNED, Bundle, Code, Entry, Geometry, LARGEST_BLOCK, LARGEST_FREE_BLOCK, NARROW, TARGET, Tuned,
};
use generated::Builtin;
use std::mem::offset_of;

// The runtime must check what the code assumes.
const _: () = assert!(ALIGNED == assume::ALIGNED && NARROW == assume::NARROW);

/// The registers that the threads of a block share, on every GPU that we build for.
const REGISTERS: u32 = 65_536;

/// The attribute that limits a thread's registers.
const MOST_REGISTERS: &str = "nvvm.maxnreg";

/// A kernel with the command line's limit on registers, unless it has one of its own.
pub fn with_register_limit(kernel: &Kernel, limit: Option<u32>) -> Kernel {
    let mut kernel = kernel.clone();
    let attributes = kernel.effects.entry(TARGET.to_owned()).or_default();
    if attributes.iter().all(|(key, _)| key != MOST_REGISTERS) {
        attributes.extend(limit.map(|limit| (MOST_REGISTERS.to_owned(), limit.to_string())));
    }
    kernel
}

/// Replaces a kernel's function by its general entry.
pub fn build_general<'c>(module: &Module<'c>, function: Value<'c>, kernel: &Kernel, code: &mut Code) {
    code.general.name = names::of_variant(&kernel.function, "general");
    assume::describe_arguments(module, &Accesses::of(module, function, &NVVM), &Assumptions::default());
    Mapping::new(module, kernel, function, &code.general.name, None).finish(None);
}

/// Replaces a kernel's function by its tuned entry.
pub fn build_tuned<'c>(module: &Module<'c>, function: Value<'c>, kernel: &Kernel, code: &mut Code) {
    let accesses = Accesses::of(module, function, &NVVM);
    // A larger block is no parameter, but is copied to the GPU's memory before each launch.
    if kernel.entry.block_size <= LARGEST_BLOCK {
        code.folded = hints::folded(&kernel.entry, &accesses);
        code.steady = hints::steady(function, &accesses, &code.folded);
        early::describe(function, &accesses, code);
    }
    code.results = hints::results(module, &kernel.entry, &accesses);
    code.rows = rows::find(module, function, &accesses);
    code.contended = hints::contended(&accesses);
    let (entry, axes) = (Entry { name: kernel.function.clone(), ..Entry::default() }, axes(kernel, function));
    let Assumptions { narrow, aligned, written, written_apart, read } = assume::tune(module, function, &accesses);
    code.tuned = Tuned { entry, axes, narrow, aligned, written, written_apart, read, bundle: None };
    let limits = &kernel.entry.limits;
    let is_free = !kernel.entry.uses_groups
        && !code.keeps_groups
        && limits.exact_group.is_none()
        && limits.largest_group.is_none()
        && limits.most_group_items.is_none();
    let lockstep = is_free.then(|| bundle::choose(module, function, &Accesses::of(module, function, &NVVM))).flatten();
    code.tuned.bundle = lockstep.as_ref().map(|lockstep| {
        let bundle::Bundle { axis, items, width, least_threads } = lockstep.bundle;
        Bundle { axis, items, width, least_threads }
    });
    Mapping::new(module, kernel, function, &kernel.function, Some(code.tuned.axes)).finish(lockstep);
}

/// How many axes a kernel's launches probably have, to judge by the indices that it asks for. The tuned entry is for
/// launches with no more.
fn axes(kernel: &Kernel, function: Value) -> u8 {
    let ids = function.instructions().into_iter().filter(|call| builtin_of(*call) == Some(Builtin::GlobalId));
    let used = ids.map(|call| call.operand(0).as_unsigned().map_or(3, |axis| axis.min(2) as u8 + 1)).max();
    let required = kernel.entry.limits.exact_group.as_ref().map_or(1, |sizes| sizes.len() as u8);
    if kernel.entry.uses_groups { 3 } else { used.unwrap_or(1).max(required) }
}

/// An entry under construction: the kernel's blocks, and a prologue that finds the thread's work-items.
struct Mapping<'a, 'c> {
    module: &'a Module<'c>,
    kernel: &'a Kernel,
    entry: Value<'c>,
    body: Vec<Block<'c>>,
    at: Builder<'c>,
    /// For the tuned entry, [`Tuned::axes`].
    tuned_axes: Option<u8>,
    /// The type of indices.
    index: Type<'c>,
}

impl<'a, 'c> Mapping<'a, 'c> {
    fn new(
        module: &'a Module<'c>,
        kernel: &'a Kernel,
        function: Value<'c>,
        name: &str,
        tuned_axes: Option<u8>,
    ) -> Self {
        function.set_name("");
        let entry = module.add_function(name, module.void().function(&[module.pointer(); 2]));
        entry.set_calling_convention(llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv);
        for name in ["convergent", "nounwind", "mustprogress"] {
            entry.add_attribute(Slot::Function, Attribute::Flag(name));
        }
        for (key, value) in kernel.effects_on(TARGET) {
            entry.add_attribute(Slot::Function, Attribute::Text(key, value));
        }
        // A launch costs a little for each byte of parameters.
        let geometry = if tuned_axes.is_some() { offset_of!(Geometry, offset) } else { size_of::<Geometry>() };
        let block = (kernel.entry.block_size.max(1), kernel.entry.block_align.max(8));
        for (index, (size, alignment)) in [block, (geometry as u32, 8)].into_iter().enumerate() {
            let add = |attribute| entry.add_attribute(Slot::Param(index), attribute);
            add(Attribute::Flag("noalias"));
            add(Attribute::Flag("readonly"));
            add(Attribute::Int("align", alignment.into()));
            if size <= LARGEST_BLOCK {
                // A grid constant is read where it lies, even by address, and not copied to the stack.
                add(Attribute::Type("byval", module.int(8).array_of(size.into())));
                add(Attribute::Text("nvvm.grid_constant", ""));
            }
        }

        let (at, body) = (Builder::at_end(entry.append_block("prologue")), function.blocks());
        body.iter().for_each(|block| block.move_to(entry));
        body[0].instructions().into_iter().filter(|value| value.is(Opcode::LLVMAlloca)).for_each(|slot| at.take(slot));
        function.params()[0].replace_uses_with(entry.params()[0]);
        entry.set_metadata("dbg", function.subprogram());
        function.erase();
        let index = module.int(if tuned_axes.is_some() { 32 } else { 64 });
        Mapping { module, kernel, entry, body, at, tuned_axes, index }
    }

    fn register(&self, name: &str, axis: usize) -> Value<'c> {
        let name = format!("llvm.nvvm.read.ptx.sreg.{name}.{}", ["x", "y", "z"][axis]);
        self.at.resize(self.at.call_named(self.module, &name, self.module.int(32), &[]), self.index)
    }

    /// An element of a field of the [`Geometry`].
    fn geometry(&self, field: usize, axis: usize) -> Value<'c> {
        let load = self.at.load(self.index, self.at.offset(self.entry.params()[1], (field + 8 * axis) as u64));
        if self.tuned_axes.is_some() { below(self.module, load, NARROW) } else { load }
    }

    /// `a * b + c`, for values that index a launch and so cannot overflow.
    fn scale(&self, a: Value<'c>, b: Value<'c>, c: Value<'c>) -> Value<'c> {
        self.at.add_nuw(self.at.mul_nuw(a, b).without_wrapping(), c).without_wrapping()
    }

    /// The value of a built-in that takes an axis, when each thread runs one work-item.
    fn answer(&self, builtin: Builtin, axis: usize) -> Value<'c> {
        let is_size = matches!(builtin, Builtin::GlobalSize | Builtin::LocalSize | Builtin::GroupCount);
        if self.tuned_axes.is_some_and(|axes| axis >= axes.into()) {
            return self.index.int(is_size.into());
        }
        let is_tuned = self.tuned_axes.is_some();
        match builtin {
            // Unless LLVM knows that it is not zero, it cannot count the passes of a loop that steps by it.
            Builtin::GlobalSize if is_tuned => {
                let size = self.geometry(offset_of!(Geometry, global), axis);
                size.set_metadata(
                    "range",
                    Some(self.module.node(&[1, NARROW].map(|end| self.index.int(end).as_node()))),
                );
                size
            }
            Builtin::GlobalSize => self.geometry(offset_of!(Geometry, global), axis),
            Builtin::GlobalOffset if is_tuned => self.index.zero(),
            Builtin::GlobalOffset => self.geometry(offset_of!(Geometry, offset), axis),
            Builtin::LocalId => self.register("tid", axis),
            Builtin::LocalSize => match &self.kernel.entry.limits.exact_group {
                Some(sizes) => self.index.int(sizes.get(axis).map_or(1, |size| *size)),
                None => self.register("ntid", axis),
            },
            Builtin::GroupId if is_tuned => self.register("ctaid", axis),
            Builtin::GroupId => {
                self.at.add_nuw(self.geometry(offset_of!(Geometry, first_block), axis), self.register("ctaid", axis))
            }
            Builtin::GroupCount if is_tuned => self.register("nctaid", axis),
            Builtin::GroupCount => self.geometry(offset_of!(Geometry, blocks), axis),
            _ => {
                let [group, size, local] =
                    [Builtin::GroupId, Builtin::LocalSize, Builtin::LocalId].map(|part| self.answer(part, axis));
                self.scale(group, size, local)
            }
        }
    }

    fn finish(self, lockstep: Option<Lockstep<'c>>) {
        use Builtin::*;
        let questions = [GlobalId, GlobalSize, GlobalOffset, LocalId, LocalSize, GroupId, GroupCount];
        let mut answers = questions.map(|builtin| [0, 1, 2].map(|axis| self.answer(builtin, axis)));
        let [mut ids, sizes, ..] = answers;
        let done = self.entry.append_block("done");
        Builder::at_end(done).ret(None);
        let guard = |ids: [Value<'c>; 3], next: Block<'c>| {
            let inside = |axis: usize| self.at.icmp(LLVMIntULT, ids[axis], sizes[axis]);
            self.at.branch(self.at.and(inside(0), self.at.and(inside(1), inside(2))), next, done);
        };
        match lockstep {
            None if self.kernel.entry.uses_groups => _ = self.at.jump(self.body[0]),
            None => guard(ids, self.body[0]),
            Some(lockstep) => {
                if lockstep.wants_registers && self.entry.text_attribute(MOST_REGISTERS).is_none() {
                    // Without a limit, `ptxas` aims for 32 registers. This is the most that still lets the largest
                    // block run.
                    let limit = (REGISTERS / LARGEST_FREE_BLOCK).to_string();
                    self.entry.add_attribute(Slot::Function, Attribute::Text(MOST_REGISTERS, &limit));
                }
                let axis = usize::from(lockstep.bundle.axis);
                let items = self.geometry(offset_of!(Geometry, items), 0);
                ids[axis] = match axis {
                    0 => {
                        let span = self.scale(self.answer(LocalSize, 0), items, self.index.zero());
                        self.scale(self.answer(GroupId, 0), span, self.answer(LocalId, 0))
                    }
                    _ => self.scale(ids[axis], items, self.index.zero()),
                };
                let start = self.entry.append_block("start");
                guard(ids, start);
                self.at.move_to_end(start);
                answers[0][axis] = self.run_bundle(&lockstep, [ids[axis], sizes[axis], items], done);
            }
        }

        for call in self.entry.instructions() {
            let Some(question) = questions.iter().position(|builtin| builtin_of(call) == Some(*builtin)) else {
                continue;
            };
            let (at, axis, [x, y, z]) = (Builder::before(call), call.operand(0), answers[question]);
            let is = |number| at.icmp(LLVMIntEQ, axis, axis.ty().int(number));
            let answer = match axis.as_unsigned() {
                Some(axis) => [x, y, z][axis.min(2) as usize],
                None => at.select(is(0), x, at.select(is(1), y, z)),
            };
            call.replace_with(at.resize(answer, call.ty()));
        }
    }

    /// Builds the code that runs a thread's `items` work-items, starting at index `first`. A full bundle runs in
    /// lockstep. If it would pass `size`, or its items branch apart, a loop around the kernel's own blocks runs them
    /// one by one. Returns that loop's index.
    fn run_bundle(&self, lockstep: &Lockstep<'c>, [first, size, items]: [Value<'c>; 3], done: Block<'c>) -> Value<'c> {
        let (at, bundle, long) = (&self.at, lockstep.bundle, self.module.int(64));
        let stride = u64::from(if bundle.axis == 0 { bundle.width } else { 1 });
        let [apart, item, next] = ["apart", "item", "next"].map(|name| self.entry.append_block(name));
        let id = |item: u64| at.add_nuw(at.resize(first, long), long.int(item * stride)).without_wrapping();
        let ids: Vec<_> = (0..bundle.items.into()).map(id).collect();
        let last = at.add_nuw(first, self.index.int(u64::from(bundle.items - 1) * stride));
        let is_full = at.and(at.icmp(LLVMIntNE, items, self.index.int(1)), at.icmp(LLVMIntULT, last, size));
        at.branch(is_full, lockstep.build(self.module, self.entry, &ids, apart), apart);

        at.move_to_end(apart);
        let end = at.add_nuw(first, at.mul_nuw(items, self.index.int(stride)));
        let end = at.select(at.icmp(LLVMIntULT, end, size), end, size);
        at.jump(item);
        at.move_to_end(item);
        let id = at.phi(self.index);
        at.jump(self.body[0]);
        for exit in self.body.iter().filter_map(|block| block.terminator()).filter(|exit| exit.is(Opcode::LLVMRet)) {
            Builder::before(exit).jump(next);
            exit.erase();
        }
        at.move_to_end(next);
        let following = at.add_nuw(id, self.index.int(stride));
        let repeat = at.branch(at.icmp(LLVMIntULT, following, end), item, done);
        repeat.set_metadata("llvm.loop", Some(self.module.loop_node("llvm.loop.unroll.disable", None)));
        id.add_incoming(first, apart);
        id.add_incoming(following, next);
        id
    }
}
