//! Atomics. One thread runs a whole work-group, so those that only its work-items can see need no lock.

use super::code::Code;
use crate::{
    analysis::origins,
    ir::{AtomicOp, Module, Opcode, Ordering, Value},
    symbols::builtin_of,
};
use generated::{AtomicOperation, Builtin};

/// LLVM's scope for what no other thread takes part in.
pub const OWN_THREAD: &str = "singlethread";

/// The value of `sycl::memory_scope::work_group`.
const GROUP_SCOPE: u64 = 2;

/// Builds the instruction for a call of an atomic built-in. A work-group scope needs no lock only if the kernel
/// `uses_groups`. Otherwise the runtime ignores groups when it deals work-items out to threads.
pub fn lower<'c>(code: &Code<'_, 'c>, builtin: Builtin, call: Value<'c>, uses_groups: bool) -> Result<(), String> {
    use Ordering::*;
    let (args, module) = (call.args(), code.module);
    let [.., order, scope] = args[..] else { return Err("an atomic built-in has too few arguments".into()) };
    let own = uses_groups && scope.as_unsigned().is_some_and(|scope| scope <= GROUP_SCOPE);
    let scope = if own { OWN_THREAD } else { "" };
    let (acquire, release) = (LLVMAtomicOrderingAcquire, LLVMAtomicOrderingRelease);
    let (relaxed, strongest) = (LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingSequentiallyConsistent);
    // The order as a whole, for a read, and for a write.
    let (order, read, write) = match order.as_unsigned() {
        Some(0) => (relaxed, relaxed, relaxed),
        Some(1) => (acquire, acquire, relaxed),
        Some(2) => (release, relaxed, release),
        Some(3) => (LLVMAtomicOrderingAcquireRelease, acquire, release),
        _ if own => (LLVMAtomicOrderingAcquireRelease, acquire, release),
        _ => (strongest, strongest, strongest),
    };
    if builtin == Builtin::Fence {
        if order != relaxed {
            code.fence(order).scoped(scope);
        }
        call.erase();
        return Ok(());
    }
    let size = args[args.len() - 3].as_unsigned().filter(|size| [4, 8].contains(size));
    let size = size.ok_or("an atomic's size is not a constant 4 or 8")? as u32;
    let (pointer, word) = (args[0], module.int(size * 8));
    let input = |index: usize| code.resize(args[index], word);
    let old = match builtin {
        Builtin::AtomicLoad => code.load(word, pointer).aligned(size).ordered(read).scoped(scope),
        Builtin::AtomicStore => {
            code.store(input(1), pointer).aligned(size).ordered(write).scoped(scope);
            call.erase();
            return Ok(());
        }
        Builtin::AtomicCompareExchange => {
            code.extract_value(code.cmpxchg(pointer, input(1), input(2), [order, read]).scoped(scope), 0)
        }
        _ => {
            let operation = args[2].as_unsigned().and_then(|row| AtomicOperation::ALL.get(row as usize));
            let (op, is_real) = instruction_for(*operation.ok_or("an atomic's operation is not a known constant")?);
            let real = if size == 4 { module.float() } else { module.double() };
            let value = code.bit_cast(input(1), if is_real { real } else { word });
            code.bit_cast(code.atomic_rmw(op, pointer, value, order).scoped(scope), word)
        }
    };
    call.replace_with(code.resize(old, call.ty()));
    Ok(())
}

/// LLVM's operation, and whether it takes floating-point values.
fn instruction_for(operation: AtomicOperation) -> (AtomicOp, bool) {
    use AtomicOp::*;
    match operation {
        AtomicOperation::Exchange => (LLVMAtomicRMWBinOpXchg, false),
        AtomicOperation::Add => (LLVMAtomicRMWBinOpAdd, false),
        AtomicOperation::Sub => (LLVMAtomicRMWBinOpSub, false),
        AtomicOperation::BitAnd => (LLVMAtomicRMWBinOpAnd, false),
        AtomicOperation::BitOr => (LLVMAtomicRMWBinOpOr, false),
        AtomicOperation::BitXor => (LLVMAtomicRMWBinOpXor, false),
        AtomicOperation::SignedMin => (LLVMAtomicRMWBinOpMin, false),
        AtomicOperation::SignedMax => (LLVMAtomicRMWBinOpMax, false),
        AtomicOperation::UnsignedMin => (LLVMAtomicRMWBinOpUMin, false),
        AtomicOperation::UnsignedMax => (LLVMAtomicRMWBinOpUMax, false),
        AtomicOperation::FloatAdd => (LLVMAtomicRMWBinOpFAdd, true),
        AtomicOperation::FloatMin => (LLVMAtomicRMWBinOpFMin, true),
        AtomicOperation::FloatMax => (LLVMAtomicRMWBinOpFMax, true),
    }
}

fn is_update(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMAtomicRMW) || instruction.is(Opcode::LLVMAtomicCmpXchg)
}

/// Marks the updates of work-group memory as the thread's own, whatever scope they ask for.
pub fn narrow_local(kernel: Value) {
    for update in kernel.instructions().into_iter().filter(|&instruction| is_update(instruction)) {
        if origins(update.operand(0)).into_iter().all(|origin| builtin_of(origin) == Some(Builtin::LocalMemory)) {
            update.scoped(OWN_THREAD);
        }
    }
}

/// Turns atomic updates that no other thread can see into plain loads and stores. This must come after the vectoriser,
/// which makes lanes take turns at an atomic update but not at a plain one.
pub fn unlock<'c>(module: &Module<'c>, function: Value<'c>) {
    for update in function.instructions().into_iter().filter(|&update| is_update(update) && update.is_single_thread()) {
        let (code, pointer, value) = (Code::before(module, update), update.operand(0), update.operand(1));
        let old = code.load(value.ty(), pointer);
        if update.is(Opcode::LLVMAtomicCmpXchg) {
            let same = code.equal(old, value);
            code.store(code.select(same, update.operand(2), old), pointer);
            update.replace_with(code.insert_value(code.insert_value(update.ty().poison(), old, 0), same, 1));
        } else if let Some(new) = combine(&code, update.atomic_op(), old, value) {
            code.store(new, pointer);
            update.replace_with(old);
        }
    }
}

/// What an `atomicrmw` stores, for the operations that the built-ins have.
fn combine<'c>(code: &Code<'_, 'c>, op: AtomicOp, old: Value<'c>, value: Value<'c>) -> Option<Value<'c>> {
    use AtomicOp::*;
    Some(match op {
        LLVMAtomicRMWBinOpXchg => value,
        LLVMAtomicRMWBinOpAdd => code.add(old, value),
        LLVMAtomicRMWBinOpSub => code.sub(old, value),
        LLVMAtomicRMWBinOpAnd => code.and(old, value),
        LLVMAtomicRMWBinOpOr => code.or(old, value),
        LLVMAtomicRMWBinOpXor => code.xor(old, value),
        LLVMAtomicRMWBinOpMin => code.apply("llvm.smin", &[old, value]),
        LLVMAtomicRMWBinOpMax => code.apply("llvm.smax", &[old, value]),
        LLVMAtomicRMWBinOpUMin => code.apply("llvm.umin", &[old, value]),
        LLVMAtomicRMWBinOpUMax => code.apply("llvm.umax", &[old, value]),
        LLVMAtomicRMWBinOpFAdd => code.binary(Opcode::LLVMFAdd, old, value),
        LLVMAtomicRMWBinOpFMin => code.apply("llvm.minnum", &[old, value]),
        LLVMAtomicRMWBinOpFMax => code.apply("llvm.maxnum", &[old, value]),
        _ => return None,
    })
}
