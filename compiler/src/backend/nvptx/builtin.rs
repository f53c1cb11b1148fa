//! The built-ins that do not depend on how work-items map to threads.

use super::{atomic, ordering};
use crate::{
    analysis::origins,
    ir::{Builder, Module, Opcode, Value},
    symbols::{builtin_of, constant_argument},
};
use generated::{AtomicOperation, Builtin};

/// The threads in a warp, which is this target's only sub-group size.
const WARP: u64 = 32;

/// Lowers a call of a built-in, but for those of `entry`, `local` and `matrix`. Returns whether it was one.
pub fn lower<'c>(module: &Module<'c>, call: Value<'c>) -> Result<bool, String> {
    use Builtin::*;
    let Some(builtin) = builtin_of(call) else { return Ok(false) };
    let (at, args, word) = (Builder::before(call), call.args(), module.int(32));
    let nvvm = |name: &str, args: &[Value<'c>]| at.call_named(module, &format!("llvm.nvvm.{name}"), call.ty(), args);
    // A group's last warp may have fewer lanes. PTX treats the missing ones as having exited, so the mask can name all.
    let whole_warp = word.ones();
    if matches!(builtin, Shuffle | Ballot | CombineLanes | SubGroupOrder) {
        ordering::imply_barrier(module, &at);
    }
    let value = match builtin {
        GlobalId | GlobalSize | GlobalOffset | LocalId | LocalSize | GroupId | GroupCount | LocalMemory
        | LocalVariable | MatrixLoad | MatrixStore | MatrixMultiply => return Ok(true),
        SpecializationConstant
        | MarkSubGroup
        | MarkSharedThread
        | MarkOwnThread
        | DeviceVariable
        | GroupVariable
        | LocalTarget
        | CheckElement
        | CheckItem
        | CheckGroupScope
        | UnresolvedCall
        | Architecture => {
            return Err(format!("'{}' was not resolved", builtin.name()));
        }
        OnDevice | OnGpu | ItemStep => call.ty().int(1),
        FirstItem => call.ty().zero(),
        MarkGroupScope | SubGroupOrder => call,
        AsLocalLinearId => args[0],
        SubGroupWidth => word.int(WARP),
        SubGroupLane => nvvm("read.ptx.sreg.laneid", &[]),
        Barrier | AwaitFirstSubGroup => nvvm("barrier.cta.sync.aligned.all", &[word.zero()]),
        SubGroupBarrier => nvvm("bar.warp.sync", &[whole_warp]),
        Shuffle => nvvm("shfl.sync.idx.i32", &[whole_warp, args[0], args[1], word.int(WARP - 1)]),
        Ballot => nvvm("vote.ballot.sync", &[whole_warp, args[0]]),
        CombineLanes => nvvm(&format!("redux.sync.{}", combination(call)?), &[args[0], whole_warp]),
        AddressSpace => {
            // LLVM would read an unchanged copy of a capture from the parameter itself, which is in no thread's own
            // memory. It leaves a variable alone whose address it has lost sight of.
            if origins(args[0]).into_iter().any(|origin| origin.is(Opcode::LLVMAlloca)) {
                at.assembly("", "l", module.void(), &args);
            }
            let is_in =
                |space: &str| at.call_named(module, &format!("llvm.nvvm.isspacep.{space}"), module.int(1), &args);
            at.select(is_in("shared"), word.int(1), at.select(is_in("local"), word.int(2), word.zero()))
        }
        RsqrtF32 => nvvm("rsqrt.approx.f", &args),
        RsqrtF64 => nvvm("rsqrt.approx.d", &args),
        ApproxSin => nvvm("sin.approx.ftz.f", &args),
        ApproxCos => nvvm("cos.approx.ftz.f", &args),
        ApproxExp2 => nvvm("ex2.approx.ftz.f32", &args),
        ApproxLog2 => nvvm("lg2.approx.ftz.f", &args),
        ApproxRsqrt => nvvm("rsqrt.approx.ftz.f", &args),
        ApproxSqrt => nvvm("sqrt.approx.ftz.f", &args),
        ApproxDivide => nvvm("div.approx.ftz.f", &args),
        DotBytes => {
            let sign = |index| constant_argument(call, index).map(|signed| signed != 0);
            super::dots::instruction(module, &at, [sign(3)?, sign(4)?], [args[0], args[1], args[2]])
        }
        Fence | AtomicLoad | AtomicStore | AtomicUpdate | AtomicCompareExchange => {
            match atomic::lower(module, &at, builtin, call)? {
                Some(value) => at.resize(value, call.ty()),
                None => call,
            }
        }
    };
    if call.ty().is_void() {
        call.erase()
    } else {
        call.replace_with(value)
    }
    Ok(true)
}

/// What LLVM calls the operation of a call of `combine_lanes`.
fn combination(call: Value) -> Result<&'static str, String> {
    use AtomicOperation::*;
    Ok(match AtomicOperation::ALL.get(constant_argument(call, 1)? as usize) {
        Some(Add) => "add",
        Some(BitAnd) => "and",
        Some(BitOr) => "or",
        Some(BitXor) => "xor",
        Some(SignedMin) => "min",
        Some(SignedMax) => "max",
        Some(UnsignedMin) => "umin",
        Some(UnsignedMax) => "umax",
        _ => return Err("'combine_lanes' has no such operation".into()),
    })
}
