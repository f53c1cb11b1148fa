//! Maths: what the GPU has an instruction for becomes an LLVM intrinsic, and the rest calls libdevice.

use crate::{
    ir::{Attribute, Builder, Module, Opcode, RealPredicate, Slot, Type, Value},
    symbols::math_function,
};
use generated::MathFunction;
use std::collections::HashMap;

/// The fast-math flag `afn`, which allows approximations.
pub const APPROXIMATE: u32 = 1 << 6;

/// The fast-math flag `ninf`, which rules out infinities.
const FINITE: u32 = 1 << 2;

/// What makes a call one that only computes its result.
const PURE: [Attribute; 3] = [Attribute::Int("memory", 0), Attribute::Flag("nounwind"), Attribute::Flag("willreturn")];

/// The functions whose approximate `float` form `nvcc --use_fast_math` takes. Its `pow` is wrong for a negative base,
/// so [`Math::approximate_power`] mends that.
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

/// Computes a sine and a cosine of one angle together, where one block has both. They then share the reduction of the
/// angle, and need no table.
pub fn pair_sines_with_cosines<'c>(module: &Module<'c>) {
    for names in [["sin", "cos"], ["sinf", "cosf"]] {
        let [sine, cosine] = names.map(|name| module.function(&format!("__nv_{name}")));
        let Some((sine, cosine)) = sine.zip(cosine) else { continue };
        for block in module.functions().into_iter().flat_map(Value::blocks) {
            let mut unpaired: HashMap<Value, Value> = HashMap::new();
            for call in
                block.instructions().into_iter().filter(|call| [Some(sine), Some(cosine)].contains(&call.callee()))
            {
                let angle = call.operand(0);
                let Some(first) = unpaired.remove(&angle).filter(|first| first.callee() != call.callee()) else {
                    unpaired.insert(angle, call);
                    continue;
                };
                let math = Math { module, at: Builder::before(first), flags: 0 };
                let [sin, cos] = math.call_for_pair(MathFunction::Sincos.name(), angle, [call.ty(); 2]);
                [first, call]
                    .into_iter()
                    .for_each(|old| old.replace_with(if old.callee() == Some(sine) { sin } else { cos }));
            }
        }
    }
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

    /// `exp2(y * log2(|x|))`, with the sign and the special cases that `pow` has for finite numbers. OpenCL's relaxed maths allows that form.
    fn approximate_power(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        let (at, float) = (&self.at, x.ty());
        let call = |name: &str, args: &[Value<'c>]| at.call_named(self.module, name, float, args);
        let equal = |a, b| at.fcmp(RealPredicate::LLVMRealOEQ, a, b);
        let product = |a, b| at.binary(Opcode::LLVMFMul, a, b);
        let is_whole = |value| equal(call("llvm.trunc.f32", &[value]), value);

        // The logarithm of 0 times an exponent of 0 is no number. Any other base gives the 1 that is wanted.
        let shift = at.select(equal(y, float.zero()), float.real(1.0), float.zero());
        let size = at.binary(Opcode::LLVMFAdd, call("llvm.fabs.f32", &[x]), shift).with_fast_math_flags(self.flags);
        let power = call("__nv_fast_powf", &[size, y]);
        PURE.into_iter().for_each(|attribute| power.add_attribute(Slot::Function, attribute));
        let sign = at.select(is_whole(product(y, float.real(0.5))), float.real(1.0), float.real(-1.0));
        let sign = at.select(is_whole(y), sign, float.real(f64::NAN));
        at.select(at.fcmp(RealPredicate::LLVMRealOLT, x, float.zero()), product(sign, power), power)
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
        if function == Some(MathFunction::Pow) && is_float && !self.flags & (APPROXIMATE | FINITE) == 0 {
            return self.approximate_power(args[0], args[1]);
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
