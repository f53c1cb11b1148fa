//! What a kernel's *tuned* entry assumes about its arguments: that pointers are aligned or do not alias, and that sizes
//! fit 32 bits.
//!
//! The runtime checks each assumption at every launch, and runs the general entry if one fails. Checks take time, so an
//! assumption is made only where it should make the code faster.

use super::access::{Access, Accesses, sources};
use crate::{
    analysis::{closure, reach},
    ir::{Block, Builder, IntPredicate, Module, Opcode::*, Value},
    symbols::builtin_of,
};
use std::collections::BTreeSet;

/// The alignment of the pointers in [`Assumptions::aligned`]: that of a GPU's widest usual access, such as a `float4`.
pub const ALIGNED: u64 = 16;

/// What the values in [`Assumptions::narrow`] stay below, so that they fit 32 bits with or without a sign.
pub const NARROW: u64 = 1 << 31;

/// What an entry assumes. The numbers in the lists are offsets of 8-byte values in the argument block.
#[derive(Default)]
pub struct Assumptions {
    /// Integers that are below [`NARROW`].
    pub narrow: Vec<u32>,
    /// Pointers, and offsets into local memory, that are multiples of [`ALIGNED`].
    pub aligned: Vec<u32>,
    /// Pointers into allocations that none in `read` points into.
    pub written: Vec<u32>,
    /// Whether no two of those point into the same one either.
    pub written_apart: bool,
    /// Pointers that are only read through.
    pub read: Vec<u32>,
}

/// Chooses the assumptions for a kernel, and changes its code to rely on them.
pub fn tune<'c>(module: &Module<'c>, function: Value<'c>, accesses: &Accesses<'c>) -> Assumptions {
    let (narrow, aligned) = (worth_narrowing(function, accesses), worth_aligning(module, accesses));
    let mut assumed = Assumptions { narrow, aligned, ..Assumptions::default() };
    distinct_allocations(module, function, accesses, &mut assumed);
    describe_arguments(module, accesses, &assumed);
    assumed
}

/// The most pointers of a kernel that is tested for aliases. Each pair costs a check at launch and metadata here.
const MOST_POINTERS: usize = 32;

/// Assumes that no other argument points into an allocation that the kernel writes, if a read could then move above a
/// write or a barrier. In `b[i] = 1; c[i] = a[i];`, that lets the load of `a[i]` start first.
fn distinct_allocations<'c>(
    module: &Module<'c>,
    function: Value<'c>,
    accesses: &Accesses<'c>,
    assumed: &mut Assumptions,
) {
    let roots = accesses.by_argument();
    let is_barrier = |call: &Value| accesses.dialect.is_barrier(*call);
    let barriers: Vec<Value> = function.instructions().into_iter().filter(is_barrier).collect();
    let is_in_the_way = |(root, own): (&u32, &Vec<Access<'c>>)| {
        let mut obstacles: Vec<Value> =
            own.iter().filter(|access| access.writes).map(|write| write.instruction).collect();
        if !obstacles.is_empty() && !accesses.is_opaque {
            obstacles.extend(&barriers);
        }
        let later_blocks = reach(obstacles.iter().map(|obstacle| obstacle.block()), Block::successors);
        let later = closure(obstacles, |value| value.next().into_iter().collect());
        let mut others = roots.iter().filter(|(other, _)| *other != root).flat_map(|(_, accesses)| accesses);
        others.any(|other| {
            !other.writes && (later.contains(&other.instruction) || later_blocks.contains(&other.instruction.block()))
        })
    };
    if roots.len() > MOST_POINTERS || !roots.iter().any(is_in_the_way) {
        return;
    }

    (assumed.written, assumed.read) = accesses.written_and_read();
    // A kernel whose groups synchronise, as a reduction's do, tends to keep its scratch arrays in one allocation.
    assumed.written_apart = !accesses.is_opaque;
    let all_writes_known = accesses.are_all_writes_known();
    let domain = module.node(&[module.text_node("allocations")]);
    let scope = |root: &u32| module.node(&[module.text_node(&format!("argument {root}")), domain]);
    for (root, own) in &roots {
        let is_written = assumed.written.contains(root);
        let is_apart = |other: &&u32| match (is_written, assumed.written.contains(other)) {
            (true, true) => assumed.written_apart && *other != root,
            (one, another) => one || another,
        };
        let others = roots.keys().filter(is_apart);
        let others = module.node(&others.map(scope).collect::<Vec<_>>());
        for instruction in own.iter().map(|access| access.instruction).filter(|instruction| !instruction.is_call()) {
            instruction.set_metadata("alias.scope", Some(module.node(&[scope(root)])));
            instruction.set_metadata("noalias", Some(others));
            if !is_written && all_writes_known {
                instruction.set_metadata("invariant.load", Some(module.node(&[])));
            }
        }
    }
}

/// The pointers whose alignment could let neighbouring accesses merge, as those to a struct's members can, and the
/// starts of local arrays, which the runtime aligns.
fn worth_aligning<'c>(module: &Module<'c>, accesses: &Accesses<'c>) -> Vec<u32> {
    let gains = |access: &Access<'c>| {
        let geps = closure([access.pointer], sources).into_iter().filter(|value| value.is(LLVMGetElementPtr));
        let steps = geps.flat_map(|gep| module.offset_terms(gep).1);
        let zeros = steps.map(|(index, bytes)| bytes.trailing_zeros() + scale_zeros(index, 4)).min();
        let is_plain = access.instruction.is(LLVMLoad) || access.instruction.is(LLVMStore);
        let alignment = if is_plain { access.instruction.alignment().into() } else { ALIGNED / 4 };
        zeros.is_some_and(|zeros| 1 << zeros.min(ALIGNED.ilog2()) > alignment)
    };
    let pointers = accesses.by_argument().into_iter().filter(|(_, own)| own.iter().any(gains));
    pointers.map(|(offset, _)| offset).chain(accesses.local_starts()).collect()
}

/// How many low bits are zero in the amount by which an index steps. For `4 * i + 1` that is 2.
fn scale_zeros(index: Value, depth: u32) -> u32 {
    let constant = || index.operand(1).as_unsigned();
    match index.opcode().filter(|_| depth > 0) {
        Some(LLVMShl) => constant().map_or(0, |bits| bits.min(64) as u32),
        Some(LLVMMul) => constant().map_or(0, u64::trailing_zeros),
        Some(LLVMZExt | LLVMSExt) => scale_zeros(index.operand(0), depth - 1),
        Some(LLVMAdd | LLVMOr) if constant().is_some() => scale_zeros(index.operand(0), depth - 1),
        _ => 0,
    }
}

/// The offsets of the 64-bit arguments that are used as sizes or offsets: in an address, as a divisor or as a bound.
/// Those nearly always fit 32 bits, in which a GPU computes much faster.
fn worth_narrowing<'c>(function: Value<'c>, accesses: &Accesses<'c>) -> Vec<u32> {
    let is_arithmetic = |value: &Value| {
        matches!(value.opcode(), Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMPHI | LLVMSelect | LLVMFreeze))
    };
    let ids = function.instructions().into_iter().filter(|call| builtin_of(*call).is_some());
    let indices = closure(ids, |value| value.users().into_iter().filter(is_arithmetic).collect());
    let sizes = |user: Value<'c>, value: Value<'c>| match user.opcode() {
        Some(LLVMGetElementPtr) => true,
        Some(LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem) => user.operand(1) == value,
        Some(LLVMICmp) => {
            let is_data = |operand: &Value| *operand != value && operand.is(LLVMLoad);
            let is_test = matches!(user.int_predicate(), IntPredicate::LLVMIntEQ | IntPredicate::LLVMIntNE);
            user.operands().iter().any(|operand| indices.contains(operand))
                || !is_test && !user.operands().iter().any(is_data)
        }
        _ => false,
    };
    let is_size = |load: Value<'c>| {
        let derived = closure([load], |value| value.users().into_iter().filter(is_arithmetic).collect());
        derived.into_iter().any(|value| value.users().into_iter().any(|user| sizes(user, value)))
    };
    let loads = accesses.arguments.iter().filter(|(load, _)| load.ty().int_bits() == Some(64) && is_size(*load));
    loads.map(|(_, offset)| *offset).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Rewrites the loads of arguments to say what is known of them. A pointer from the host is always global.
pub fn describe_arguments<'c>(module: &Module<'c>, accesses: &Accesses<'c>, assumed: &Assumptions) {
    let constant = Some(module.node(&[]));
    for &(load, offset) in &accesses.arguments {
        let at = Builder::before(load);
        let reload = |ty| {
            let reload = at.load(ty, load.operand(0)).aligned(load.alignment());
            reload.set_metadata("invariant.load", constant);
            reload
        };
        let pointer = || {
            let pointer =
                at.cast(LLVMAddrSpaceCast, reload(module.pointer_in(accesses.dialect.global_space)), module.pointer());
            if assumed.aligned.contains(&offset) {
                let long = module.int(64);
                let low_bits = at.and(at.cast(LLVMPtrToInt, pointer, long), long.int(ALIGNED - 1));
                let is_aligned = at.icmp(IntPredicate::LLVMIntEQ, low_bits, long.zero());
                at.call_named(module, "llvm.assume", module.void(), &[is_aligned]);
            }
            pointer
        };
        if load.ty().is_pointer() && !load.users().iter().all(|user| user.is(LLVMPtrToInt)) {
            load.replace_with(pointer());
        } else if load.ty().int_bits() == Some(64) {
            load.users().into_iter().filter(|user| user.is(LLVMIntToPtr)).for_each(|cast| cast.replace_with(pointer()));
            if assumed.narrow.contains(&offset) {
                let mask = module.int(32).int(if assumed.aligned.contains(&offset) { !(ALIGNED - 1) } else { !0 });
                load.replace_with(at.resize(at.and(below(module, reload(module.int(32)), NARROW), mask), load.ty()));
            }
        }
    }
}

/// Says that the result of a load is below a limit.
pub fn below<'c>(module: &Module<'c>, load: Value<'c>, limit: u64) -> Value<'c> {
    load.set_metadata("range", Some(module.node(&[0, limit].map(|bound| load.ty().int(bound).as_node()))));
    load
}
