//! Builds a kernel's entry: from the argument block to `__init`, the body and `__finalize`.

use crate::{
    backend::names,
    check::{Kernel, Part, PartKind, gaps, pointers},
    ir::{Attribute, Builder, Linkage, Module, Slot, Value},
    symbols::builtin_symbol,
};
use generated::{Builtin, FieldType};

/// The most pointers of one kernel that are marked `noalias`. Each becomes a parameter, and inlining turns those into
/// metadata about every pair, so a captured array of pointers must be cut off. Leaving some out only loses speed.
const MAX_RESTRICTED_POINTERS: usize = 64;

/// The text attribute of a function that is optimised by itself before it is inlined.
pub const INLINE_LATE: &str = "attrcc-inline-late";

/// Adds the function `void name(ptr %block)`. With `restrict`, the pointers in the block do not alias.
pub fn build<'c>(module: &Module<'c>, kernel: &Kernel<'c>, name: &str, restrict: bool) -> Value<'c> {
    let (size, align) = (kernel.args_size(), block_align(kernel));
    let entry = module.add_function(name, module.void().function(&[module.pointer()]));
    describe_block(entry, size, align);
    check_like(entry, kernel.run);
    let mut body = Body { module, builder: module.start_body_like(entry, kernel.run), finalizers: Vec::new() };
    let block = entry.params()[0];
    if !restrict {
        body.run(kernel, block);
        return entry;
    }

    // Only a parameter can be `noalias`, so the pointers pass through a second function's into a copy of the block.
    let offsets = pointer_offsets(kernel);
    let inner = module.add_function(
        &names::of_variant(name, "restricted"),
        module.void().function(&vec![module.pointer(); 1 + offsets.len()]),
    );
    inner.set_linkage(Linkage::LLVMInternalLinkage);
    inner.add_attribute(Slot::Function, Attribute::Flag("noinline"));
    inner.add_attribute(Slot::Function, Attribute::Text(INLINE_LATE, ""));
    describe_block(inner, size, align);
    check_like(inner, kernel.run);
    let load = |&offset: &u64| {
        body.builder.load(module.pointer(), body.builder.offset(block, offset)).aligned(alignment_at(offset, align))
    };
    let args: Vec<Value> = std::iter::once(block).chain(offsets.iter().map(load)).collect();
    body.builder.call(inner, &args);
    body.builder.ret(None);

    body.builder = module.start_body_like(inner, kernel.run);
    let params = inner.params();
    let copy = body.reserve(size, align);
    body.copy(copy, params[0], size, align);
    for (index, &offset) in offsets.iter().enumerate() {
        inner.add_attribute(Slot::Param(index + 1), Attribute::Flag("noalias"));
        body.builder.store(params[index + 1], body.builder.offset(copy, offset)).aligned(alignment_at(offset, align));
    }
    body.run(kernel, copy);
    entry
}

pub fn block_align(kernel: &Kernel) -> u32 {
    kernel.args.iter().map(|arg| arg.align).fold(8, u32::max)
}

/// Has AddressSanitizer check the work-item's copies of the arguments, if it checks `model`.
fn check_like(function: Value, model: Value) {
    const CHECKED: &str = "sanitize_address";
    if model.has_attribute(Slot::Function, CHECKED) {
        function.add_attribute(Slot::Function, Attribute::Flag(CHECKED));
    }
}

fn describe_block(function: Value, size: u64, align: u32) {
    ["noalias", "readonly", "noundef"]
        .iter()
        .for_each(|name| function.add_attribute(Slot::Param(0), Attribute::Flag(name)));
    function.add_attribute(Slot::Param(0), Attribute::Int("align", align.into()));
    if size > 0 {
        function.add_attribute(Slot::Param(0), Attribute::Int("dereferenceable", size));
    }
}

/// The alignment that is left at an offset from an aligned address.
pub fn alignment_at(offset: u64, align: u32) -> u32 {
    1 << (offset | u64::from(align)).trailing_zeros()
}

/// Where the block holds pointers to device memory.
fn pointer_offsets(kernel: &Kernel) -> Vec<u64> {
    let mut offsets = Vec::new();
    for arg in &kernel.args {
        pointers(arg.ty, arg.offset, MAX_RESTRICTED_POINTERS, &mut offsets);
        for part in &arg.parts {
            if let PartKind::Object(special, _) = &part.kind {
                let local = special
                    .class
                    .iter()
                    .flat_map(|class| class.fields())
                    .filter(|field| field.ty == FieldType::LocalPtr);
                local.for_each(|field| {
                    offsets.retain(|&offset| offset != arg.offset + part.offset + field.offset as u64)
                });
            }
        }
    }
    offsets
}

struct Body<'c, 'm> {
    module: &'m Module<'c>,
    builder: Builder<'c>,
    /// Each special-class object's `__finalize` and address, in the order of construction.
    finalizers: Vec<(Value<'c>, Value<'c>)>,
}

impl<'c> Body<'c, '_> {
    fn run(&mut self, kernel: &Kernel<'c>, block: Value<'c>) {
        let mut args = vec![self.reserve(1, 1)];
        for arg in &kernel.args {
            let source = self.builder.offset(block, arg.offset);
            args.push(self.object(&arg.parts, source, arg.size, arg.align));
        }
        self.builder.call(kernel.run, &args);
        for &(finish, object) in self.finalizers.iter().rev() {
            self.builder.call(finish, &[object]);
        }
        self.builder.ret(None);
    }

    /// Builds a work-item's own object from the host's bytes at `source`.
    fn object(&mut self, parts: &[Part<'c>], source: Value<'c>, size: u64, align: u32) -> Value<'c> {
        let object = self.reserve(size, align);
        if !parts.iter().any(|part| matches!(part.kind, PartKind::Object(..))) {
            self.copy(object, source, size, align);
            return object;
        }
        // Bytes that no part covers should be padding. They are copied anyway, so that a member which debug information
        // left out still arrives.
        for gap in gaps(parts, 0..size) {
            let [to, from] = [object, source].map(|start| self.builder.offset(start, gap.start));
            self.copy(to, from, gap.end - gap.start, alignment_at(gap.start, align));
        }
        for part in parts {
            let PartKind::Object(special, values) = &part.kind else { continue };
            let mut args = vec![self.builder.offset(object, part.offset)];
            for (value, parts) in special.values.iter().zip(values) {
                let offset = part.offset + value.offset;
                let held = self.object(
                    parts,
                    self.builder.offset(source, offset),
                    value.size,
                    value.align.min(alignment_at(offset, align)),
                );
                held.aligned(value.align);
                if value.is_local {
                    self.locate_in_local_memory(held);
                }
                args.push(held);
            }
            self.builder.call(special.make, &args[..1]);
            self.builder.call(special.init, &args);
            self.finalizers.push((special.finish, args[0]));
        }
        // Plain data is copied last. A member may lie in the tail padding of a special-class object, which that
        // object's constructor may have cleared.
        for part in parts.iter().filter(|part| !matches!(part.kind, PartKind::Object(..))) {
            let [to, from] = [object, source].map(|start| self.builder.offset(start, part.offset));
            self.copy(to, from, part.size, alignment_at(part.offset, align));
        }
        object
    }

    /// Turns the offset at an address into a pointer to local memory.
    fn locate_in_local_memory(&self, address: Value<'c>) {
        let (module, builder) = (self.module, &self.builder);
        let base = builder.call_named(module, &builtin_symbol(Builtin::LocalMemory), module.pointer(), &[]);
        builder.store(builder.gep(module.int(8), base, &[builder.load(module.int(64), address)]), address);
    }

    fn reserve(&self, size: u64, align: u32) -> Value<'c> {
        self.builder.alloca(self.module.int(8).array_of(size)).aligned(align)
    }

    fn copy(&self, to: Value<'c>, from: Value<'c>, size: u64, align: u32) {
        self.builder.memcpy(to, from, self.module.int(64).int(size), align);
    }
}
