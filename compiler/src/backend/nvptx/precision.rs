//! The flags that trade the exactness of a GPU's `float` arithmetic for speed.

use super::Options;
use crate::ir::{Attribute, Builder, Module, Opcode, Slot, Value};

/// What the command line has settled. `-ffast-math` gives up all three, unless a flag of its own keeps one.
#[derive(Clone, Copy)]
pub struct Precision {
    pub flushes_denormals: bool,
    pub divides_exactly: bool,
    pub takes_exact_roots: bool,
}

impl Precision {
    pub fn of(options: &Options) -> Self {
        Self {
            flushes_denormals: options.flush_denormals.unwrap_or(options.fast_math),
            divides_exactly: options.precise_division.unwrap_or(!options.fast_math),
            takes_exact_roots: options.precise_sqrt.unwrap_or(!options.fast_math),
        }
    }
}

/// Applies the flags to a module that has libdevice's functions too.
pub fn apply(module: &Module, options: &Options) {
    let flushes = Precision::of(options).flushes_denormals;
    let mode = if flushes { "preserve-sign,preserve-sign" } else { "ieee,ieee" };
    for function in module.functions().into_iter().filter(|_| flushes || options.flush_denormals.is_some()) {
        function.add_attribute(Slot::Function, Attribute::Text("denormal-fp-math-f32", mode));
    }
    // This intrinsic ignores the attribute, and spends three more instructions on subnormal arguments.
    for call in module.function("llvm.nvvm.rsqrt.approx.f").filter(|_| flushes).into_iter().flat_map(Value::calls) {
        let at = Builder::before(call);
        call.replace_with(at.call_named(module, "llvm.nvvm.rsqrt.approx.ftz.f", call.ty(), &call.args()));
    }
    // Under `-ffast-math` the instructions' own flags allow more than this.
    if options.fast_math || options.precise_division != Some(false) && options.precise_sqrt != Some(false) {
        return;
    }
    let suffix = if flushes { ".ftz" } else { "" };
    let is_programs = |function: &Value| !function.name().starts_with("__nv");
    for instruction in module.functions().into_iter().filter(is_programs).flat_map(Value::instructions) {
        let is_root = instruction.callee().is_some_and(|callee| callee.name() == "llvm.sqrt.f32");
        let (name, args) = match instruction.is(Opcode::LLVMFDiv) && instruction.ty() == module.float() {
            // Unlike `div.approx`, this is within 2 ulp over the whole range.
            true if options.precise_division == Some(false) => (format!("div.full{suffix}"), instruction.operands()),
            _ if is_root && options.precise_sqrt == Some(false) => {
                (format!("sqrt.approx{suffix}.f"), instruction.args())
            }
            _ => continue,
        };
        let at = Builder::before(instruction);
        instruction.replace_with(at.call_named(module, &format!("llvm.nvvm.{name}"), module.float(), &args));
    }
}
