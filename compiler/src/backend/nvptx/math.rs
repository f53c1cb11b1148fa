//! Maths: what the GPU has an instruction for becomes an LLVM intrinsic, and the rest calls libdevice.

use crate::{
    ir::{Attribute, Builder, Module, Opcode, Slot, Type, Value},
    symbols::math_function,
};
use generated::MathFunction;

/// The fast-math flag `afn`, which allows approximations.
const APPROXIMATE: u32 = 1 << 6;

/// What makes a call one that only computes its result.
const PURE: [Attribute; 3] = [Attribute::Int("memory", 0), Attribute::Flag("nounwind"), Attribute::Flag("willreturn")];

/// The functions whose approximate `float` form `nvcc --use_fast_math` takes, but for `pow`, whose form is wrong
/// for a negative base.
const HAS_FAST_FORM: [&str; 9] = ["sin", "cos", "tan", "sincos", "exp", "exp10", "log", "log2", "log10"];

/// Lowers an instruction that NVPTX cannot select, or selects inexactly. Returns whether it was one.
pub fn lower<'c>(module: &Module<'c>, instruction: Value<'c>) -> bool {
    let Some((name, args)) = operation(instruction) else { return false };
    let math = Math { module, at: Builder::before(instruction), flags: instruction.fast_math_flags() };
    let result = math.apply(&name, &args, instruction.ty());
    if instruction.ty().is_void() {
        instruction.erase()
    } else {
        instruction.replace_with(result)
    }
    true
}

/// The name for `double` of what an instruction computes, and its operands.
fn operation(instruction: Value<'_>) -> Option<(String, Vec<Value<'_>>)> {
    if instruction.is(Opcode::LLVMFRem) {
        return Some(("fmod".into(), instruction.operands()));
    }
    let callee = instruction.callee().filter(|callee| callee.is_declaration())?.name();
    let name = match callee.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()) {
        // LLVM multiplies a constant power out.
        Some("powi") => Some("powi").filter(|_| !instruction.operand(1).is_constant())?,
        Some(name) => MathFunction::from_name(name).filter(|function| native(*function).is_none())?.name(),
        None => math_function(&callee)?.name(),
    };
    Some((name.into(), instruction.args()))
}

/// The intrinsic that NVPTX selects exactly for a function.
fn native(function: MathFunction) -> Option<&'static str> {
    use MathFunction::*;
    match function {
        Ceil | Copysign | Fabs | Floor | Fma | Nearbyint | Rint | Round | Sqrt | Trunc => Some(function.name()),
        Fmax => Some("maxnum"),
        Fmin => Some("minnum"),
        _ => None,
    }
}

struct Math<'a, 'c> {
    module: &'a Module<'c>,
    at: Builder<'c>,
    flags: u32,
}

impl<'c> Math<'_, 'c> {
    /// Applies a function to vectors or scalars. A struct result holds what C returns through pointers.
    fn apply(&self, name: &str, args: &[Value<'c>], returns: Type<'c>) -> Value<'c> {
        let types = if returns.fields().is_empty() { vec![returns] } else { returns.fields() };
        let scalars: Vec<Type> = types.iter().map(|ty| ty.scalar()).collect();
        let results = match args[0].ty().elements() {
            None => self.scalar(name, args, &scalars),
            Some((_, lanes)) => {
                (0..lanes).fold(types.iter().map(|ty| ty.poison()).collect(), |vectors: Vec<_>, lane| {
                    let lane = self.module.int(32).int(lane);
                    let pick =
                        |arg: &Value<'c>| if arg.ty().is_vector() { self.at.extract_element(*arg, lane) } else { *arg };
                    let results = self.scalar(name, &args.iter().map(pick).collect::<Vec<_>>(), &scalars);
                    vectors
                        .iter()
                        .zip(results)
                        .map(|(vector, result)| self.at.insert_element(*vector, result, lane))
                        .collect()
                })
            }
        };
        if returns.fields().is_empty() {
            return results[0];
        }
        (0..).zip(results).fold(returns.poison(), |record, (index, result)| self.at.insert_value(record, result, index))
    }

    /// Computes 16-bit numbers as `float`.
    fn scalar(&self, name: &str, args: &[Value<'c>], returns: &[Type<'c>]) -> Vec<Value<'c>> {
        let wide = |ty: Type<'c>| if ty.float_bits() == Some(16) { self.module.float() } else { ty };
        let args: Vec<_> = args.iter().map(|arg| self.at.cast(Opcode::LLVMFPExt, *arg, wide(arg.ty()))).collect();
        let results = match *returns {
            [only] => vec![self.call(name, &args, wide(only))],
            _ => self.call_for_pair(name, args[0], [wide(returns[0]), wide(returns[1])]).to_vec(),
        };
        results.into_iter().zip(returns).map(|(result, ty)| self.at.cast(Opcode::LLVMFPTrunc, result, *ty)).collect()
    }

    fn call_for_pair(&self, name: &str, x: Value<'c>, types: [Type<'c>; 2]) -> [Value<'c>; 2] {
        let start = self.at.block().function().blocks()[0].instructions()[0];
        let [first, second] = types.map(|ty| Builder::before(start).alloca(ty));
        let first = if name == MathFunction::Sincos.name() {
            self.call(name, &[x, first, second], self.module.void());
            self.at.load(types[0], first)
        } else {
            self.call(name, &[x, second], types[0])
        };
        [first, self.at.load(types[1], second)]
    }

    fn call(&self, name: &str, args: &[Value<'c>], returns: Type<'c>) -> Value<'c> {
        let is_float = args[0].ty().float_bits().or(returns.float_bits()) == Some(32);
        let function = MathFunction::from_name(name);
        let call = |name: String, returns| {
            let call = self.at.call_named(self.module, &name, returns, args);
            if !args.iter().any(|arg| arg.ty().is_pointer()) {
                PURE.into_iter().for_each(|attribute| call.add_attribute(Slot::Function, attribute));
            }
            call
        };
        if let Some(intrinsic) = function.and_then(native) {
            let bits = if is_float { 32 } else { 64 };
            return call(format!("llvm.{intrinsic}.f{bits}"), returns).with_fast_math_flags(self.flags);
        }
        let suffix = if is_float { "f" } else { "" };
        let fast = is_float && self.flags & APPROXIMATE != 0 && HAS_FAST_FORM.contains(&name);
        let long_long = |name: &str| self.at.resize(call(format!("__nv_{name}{suffix}"), self.module.int(64)), returns);
        match function {
            Some(MathFunction::Lrint | MathFunction::Llrint) => long_long("llrint"),
            Some(MathFunction::Lround | MathFunction::Llround) => long_long("llround"),
            _ => call(format!("__nv_{}{name}{suffix}", if fast { "fast_" } else { "" }), returns),
        }
    }
}
