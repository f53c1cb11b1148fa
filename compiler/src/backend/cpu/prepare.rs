//! Lowers the built-ins that mean the same however work-items are run, and tells LLVM about the rest.

use super::{
    atomics,
    code::{Code, FAIL, calls, intrinsic_of},
    gang::AWAITS_FIRST,
    math::{self, reciprocal_root},
};
use crate::{
    analysis::origins,
    backend::inlining,
    ir::{Attribute, Builder, HIDDEN_MEMORY, Linkage, Module, Opcode, Slot, Type, Value},
    symbols::{builtin, builtin_of, builtin_symbol, math_function},
};
use attrrt_abi::cpu::MEMORY_ALIGN;
use generated::Builtin;

/// What a kernel asks of the back end.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// The size of its work-group variables.
    pub variable_bytes: u64,
    pub sub_groups: bool,
    /// Whether it tells rows or planes apart.
    pub rows: bool,
    /// Whether it asks at run time where a pointer points.
    pub address_spaces: bool,
    /// The axis that has changed places with x.
    pub turned_axis: u8,
}

/// Makes every definition private, chooses the helpers to inline, and describes the declarations.
pub fn module<'c>(module: &Module<'c>, kernels: &[Value<'c>]) {
    for variable in module.variables() {
        if variable.name().starts_with("llvm.") {
            variable.erase();
        } else if !variable.is_declaration() {
            variable.set_linkage(Linkage::LLVMPrivateLinkage);
        }
    }
    module.functions().into_iter().filter(|function| function.is_declaration()).for_each(describe);
    for kernel in kernels {
        kernel.set_linkage(Linkage::LLVMExternalLinkage);
        kernel.remove_attribute(Slot::Function, "noinline");
        kernel.add_attribute(Slot::Function, Attribute::Flag("alwaysinline"));
    }
    // Processors differ in how they pass a vector that is wider than 16 bytes.
    let is_passed_alike = |ty: Type<'c>| ty.is_void() || module.size_of(ty) <= 16;
    inlining::choose(module, kernels, |function| {
        function.params().into_iter().map(Value::ty).chain([function.value_type().returns()]).all(is_passed_alike)
    });
}

/// Lowers a function that was not inlined. It has only the built-ins that compute a value.
pub fn helper<'c>(module: &Module<'c>, function: Value<'c>) -> Result<(), String> {
    for call in function.instructions().into_iter().filter(|instruction| instruction.is_call()) {
        let code = Code::before(module, call);
        match builtin_of(call) {
            Some(Builtin::RsqrtF32) => call.replace_with(reciprocal_root(&code, call.operand(0))),
            Some(builtin) => lower_builtin(&code, builtin, call, false, &mut Needs::default())?,
            None => lower_call(&code, call),
        }
    }
    Ok(())
}

/// Declares that a function only computes its result.
pub fn mark_pure(function: Value) {
    function.remove_attribute(Slot::Function, "convergent");
    function.add_attribute(Slot::Function, Attribute::Int("memory", 0));
    for name in ["nounwind", "willreturn", "nosync", "speculatable"] {
        function.add_attribute(Slot::Function, Attribute::Flag(name));
    }
}

fn describe(function: Value) {
    use Builtin::*;
    let name = function.name();
    match builtin(function) {
        Some(Barrier | SubGroupBarrier | Shuffle | Ballot) => {
            function.add_attribute(Slot::Function, Attribute::Flag("convergent"));
        }
        Some(builtin) if builtin.pure() => mark_pure(function),
        Some(_) => {}
        None if math_function(&name).is_some() && !function.params().iter().any(|param| param.ty().is_pointer()) => {
            mark_pure(function);
        }
        None => {}
    }
}

/// Lowers what it can in a kernel into which everything has been inlined.
pub fn kernel<'c>(module: &Module<'c>, kernel: Value<'c>, uses_groups: bool) -> Result<Needs, String> {
    let mut needs = Needs::default();
    for instruction in kernel.instructions() {
        if instruction.is(Opcode::LLVMUnreachable) {
            // The vectoriser needs every path to end in a return, where the lanes of a gang meet again.
            Builder::before(instruction).ret(None);
            instruction.erase();
        } else if let Some(builtin) = builtin_of(instruction) {
            lower_builtin(&Code::before(module, instruction), builtin, instruction, uses_groups, &mut needs)?;
        } else if instruction.is_call() {
            lower_call(&Code::before(module, instruction), instruction);
        }
    }
    kernel.instructions().into_iter().filter(|&call| calls(call, FAIL)).for_each(|call| make_detour(module, call));
    // Its `unreachable`s are returns now, so it must not claim that it never returns.
    kernel.remove_attribute(Slot::Function, "noreturn");
    for call in kernel.instructions().into_iter().filter(|&call| builtin_of(call) == Some(Builtin::AddressSpace)) {
        match known_space(call.operand(0)) {
            Some(space) => call.replace_with(call.ty().int(space)),
            None => needs.address_spaces = true,
        }
    }
    atomics::narrow_local(kernel);
    Ok(needs)
}

/// Turns `if (bad) { fail(); return; }` into `if (bad) fail();`, as though the call came back. It never does, since
/// `waits` later makes it end the launch. But the vectoriser then sees no lanes leaving, so a loop with an `assert`
/// needs no mask.
fn make_detour<'c>(module: &Module<'c>, fail: Value<'c>) {
    let dead_end = fail.block();
    for from in dead_end.predecessors().into_iter().filter(|_| dead_end.first() == Some(fail)) {
        let Some(branch) = from.terminator().filter(|branch| branch.is(Opcode::LLVMBr)) else { continue };
        let (Some(condition), &[then, otherwise]) = (branch.condition(), &branch.successors()[..]) else { continue };
        if then != otherwise && dead_end.successors().is_empty() {
            let code = Code::new(module, Builder::at_end(from.split_before(branch)));
            code.locate_like(fail);
            code.when(if then == dead_end { condition } else { code.not(condition) }, || _ = code.copy(fail));
            code.jump(from);
            Builder::before(branch).jump(if then == dead_end { otherwise } else { then });
            branch.erase();
        }
    }
}

fn known_space(pointer: Value) -> Option<u64> {
    let space = |origin: Value| match () {
        () if origin.is_variable() => Some(0),
        () if builtin_of(origin) == Some(Builtin::LocalMemory) => Some(1),
        () => (origin.is(Opcode::LLVMAlloca) || origin.is_param()).then_some(2),
    };
    origins(pointer).into_iter().map(space).reduce(|a, b| a.filter(|_| a == b))?
}

pub fn lower_builtin<'c>(
    code: &Code<'_, 'c>,
    builtin: Builtin,
    call: Value<'c>,
    uses_groups: bool,
    needs: &mut Needs,
) -> Result<(), String> {
    use Builtin::*;
    let args = call.args();
    let result = match builtin {
        OnDevice | ItemStep => call.ty().int(1),
        OnGpu | Architecture | FirstItem => call.ty().zero(),
        CombineLanes | DotBytes | MatrixLoad | MatrixStore | MatrixMultiply => call.ty().zero(),
        SubGroupOrder | AwaitFirstSubGroup => {
            needs.sub_groups = true;
            let plain = if builtin == SubGroupOrder { SubGroupBarrier } else { Barrier };
            let barrier = code.call_named(code.module, &builtin_symbol(plain), call.ty(), &[]);
            barrier.callee().into_iter().for_each(describe);
            barrier.set_metadata(AWAITS_FIRST, (plain == Barrier).then(|| code.module.node(&[])));
            call.erase();
            return Ok(());
        }
        MarkGroupScope => {
            call.erase();
            return Ok(());
        }
        GlobalId | LocalId => {
            needs.rows |= args[0].as_unsigned() != Some(0);
            return Ok(());
        }
        SubGroupWidth | SubGroupLane | SubGroupBarrier | Shuffle | Ballot => {
            needs.sub_groups = true;
            return Ok(());
        }
        GlobalSize | GlobalOffset | LocalSize | GroupId | GroupCount | Barrier | LocalMemory | AddressSpace
        | AsLocalLinearId | RsqrtF32 => return Ok(()),
        LocalVariable => {
            let (Some(size), Some(align)) = (args[0].as_unsigned(), args[1].as_unsigned()) else {
                return Err("a work-group variable's size is not a constant".into());
            };
            if align > MEMORY_ALIGN as u64 {
                return Err(format!("a work-group variable is aligned to more than {MEMORY_ALIGN} bytes"));
            }
            // A variable that is large enough for vector accesses starts on a cache line.
            let align = if size >= 64 { align.max(64) } else { align.max(1) };
            let end = needs.variable_bytes.checked_add(size).and_then(|end| end.checked_next_multiple_of(align));
            needs.variable_bytes = end.ok_or("the work-group variables are too large")?;
            let memory = code.call_named(code.module, &builtin_symbol(LocalMemory), call.ty(), &[]);
            memory.callee().into_iter().for_each(mark_pure);
            code.advance(memory, code.i64(needs.variable_bytes.wrapping_neg()))
        }
        Fence | AtomicLoad | AtomicStore | AtomicUpdate | AtomicCompareExchange => {
            return atomics::lower(code, builtin, call, uses_groups);
        }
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
        | UnresolvedCall => {
            return Err(format!("'{}' was not resolved", builtin.name()));
        }
        RsqrtF64 | ApproxRsqrt => reciprocal_root(code, args[0]),
        ApproxSin => code.apply("llvm.sin", &args),
        ApproxCos => code.apply("llvm.cos", &args),
        ApproxExp2 => code.apply("llvm.exp2", &args),
        ApproxLog2 => code.apply("llvm.log2", &args),
        ApproxSqrt => code.apply("llvm.sqrt", &args),
        ApproxDivide => code.binary(Opcode::LLVMFDiv, args[0], args[1]),
    };
    call.replace_with(result);
    Ok(())
}

fn lower_call<'c>(code: &Code<'_, 'c>, call: Value<'c>) {
    let module = code.module;
    let fail = |args: &[Value<'c>]| {
        let callee = code.call_named(module, FAIL, module.void(), args).callee();
        for attribute in [Attribute::Flag("cold"), Attribute::Flag("nounwind"), Attribute::Int("memory", HIDDEN_MEMORY)]
        {
            callee.iter().for_each(|fail| fail.add_attribute(Slot::Function, attribute));
        }
        call.erase();
    };
    let null = module.pointer().zero();
    match intrinsic_of(call).as_deref() {
        Some("llvm.trap" | "llvm.debugtrap" | "llvm.ubsantrap") => fail(&[null, null, code.i32(0), null]),
        // These markers describe one work-item's variable. A gang's lanes share its storage, and it must outlive the
        // returns at barriers.
        Some("llvm.lifetime.start" | "llvm.lifetime.end" | "llvm.invariant.start" | "llvm.invariant.end") => {
            call.erase()
        }
        _ if calls(call, "__assert_fail") => fail(&call.args()),
        _ => math::lower(code, call),
    }
}
