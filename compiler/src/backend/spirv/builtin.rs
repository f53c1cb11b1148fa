//! The built-ins that do not depend on where a work-item is in the launch.

use super::{
    atomic::{self, Order, Scope},
    calls::{Calls, Kind},
    flow,
};
use crate::{
    ir::{Module, Value},
    symbols::builtin_of,
};
use generated::Builtin;

/// SPIR-V's `GroupOperation` that gives every work-item the result for all of them.
const REDUCE: u64 = 0;

/// Lowers a call of a built-in, but for those of `items` and `address_space`. Returns whether it was one.
/// `lanes` is the size of a full sub-group.
pub fn lower<'c>(module: &Module<'c>, call: Value<'c>, lanes: u32) -> Result<bool, String> {
    use Builtin::*;
    let Some(builtin) = builtin_of(call) else { return Ok(false) };
    let (calls, args, word) = (Calls::before(module, call), call.args(), module.int(32));
    let lane = || calls.spirv("BuiltInSubgroupLocalInvocationId", Kind::Pure, word, &[]);
    let value = match builtin {
        GlobalId | GlobalSize | GlobalOffset | LocalId | LocalSize | GroupId | GroupCount | LocalMemory
        | LocalVariable | AddressSpace => return Ok(true),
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
        | UnresolvedCall => return Err(format!("'{}' was not resolved", builtin.name())),
        OnDevice | OnGpu | ItemStep => call.ty().int(1),
        FirstItem | CombineLanes | DotBytes | MatrixLoad | MatrixStore | MatrixMultiply => call.ty().zero(),
        Architecture => call.ty().ones(),
        MarkGroupScope => call,
        Barrier | AwaitFirstSubGroup => barrier(&calls, Scope::WorkGroup),
        AsLocalLinearId => args[0],
        SubGroupWidth => word.int(lanes.into()),
        SubGroupLane if lanes == 1 => word.zero(),
        SubGroupBarrier | SubGroupOrder if lanes == 1 => call,
        Shuffle | Ballot if lanes == 1 => calls.at.resize(args[0], word),
        SubGroupLane => lane(),
        SubGroupBarrier | SubGroupOrder => barrier(&calls, Scope::SubGroup),
        Shuffle => exchange(&calls, "GroupNonUniformShuffle", [args[0], args[1]]),
        // A sum of the lanes' bits needs no extension.
        Ballot => {
            exchange(&calls, "GroupIAdd", [word.int(REDUCE), calls.at.shl(calls.at.resize(args[0], word), lane())])
        }
        RsqrtF32 | RsqrtF64 => calls.library("rsqrt", &args),
        ApproxSin => calls.library("native_sin", &args),
        ApproxCos => calls.library("native_cos", &args),
        ApproxExp2 => calls.library("native_exp2", &args),
        ApproxLog2 => calls.library("native_log2", &args),
        ApproxRsqrt => calls.library("native_rsqrt", &args),
        ApproxSqrt => calls.library("native_sqrt", &args),
        ApproxDivide => calls.library("native_divide", &args),
        Fence | AtomicLoad | AtomicStore | AtomicUpdate | AtomicCompareExchange => {
            atomic::lower_builtin(module, builtin, call)?
        }
    };
    flow::replace(call, value);
    Ok(true)
}

/// Whether a call depends on the size of a sub-group.
pub fn sees_lanes(call: Value) -> bool {
    use Builtin::*;
    matches!(builtin_of(call), Some(SubGroupWidth | SubGroupLane | SubGroupBarrier | SubGroupOrder | Shuffle | Ballot))
}

fn barrier<'c>(calls: &Calls<'_, 'c>, scope: Scope) -> Value<'c> {
    let args = [scope.operand(calls), scope.operand(calls), Order::Sequential.operand(calls)];
    calls.spirv("ControlBarrier", Kind::Collective, calls.module.void(), &args)
}

/// An instruction of the whole sub-group. Our built-ins also order memory, which SPIR-V's do not.
fn exchange<'c>(calls: &Calls<'_, 'c>, name: &str, [first, second]: [Value<'c>; 2]) -> Value<'c> {
    barrier(calls, Scope::SubGroup);
    calls.spirv(name, Kind::Collective, calls.module.int(32), &[Scope::SubGroup.operand(calls), first, second])
}
