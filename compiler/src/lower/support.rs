//! Links `support.c` into device code, and describes the library's other functions to the optimiser.

use crate::{
    ir::{Attribute, Builder, Context, Linkage, Module, Slot, Value},
    library::{SUPPORT, SUPPORT_NAMES},
    symbols::{builtin, math_function},
};
use generated::{BuiltinSees, MathFunctionShape};

/// Defines the helpers that a module calls, and tells the optimiser what the other functions do.
pub fn link<'c>(context: &'c Context, module: &Module<'c>) -> Result<(), String> {
    define(context, module, |_| true)?;
    if let Some(fortified) = module.function("__printf_chk") {
        let printf = module.declare("printf", module.int(32).variadic_function(&[module.pointer()]));
        fortified
            .calls()
            .into_iter()
            .for_each(|call| call.replace_with(Builder::before(call).call(printf, &call.args()[1..])));
    }
    module.functions().into_iter().filter(|function| function.is_declaration()).for_each(describe);
    Ok(())
}

/// Defines the helpers that only compute, so that they give what they give on every device. Those that touch memory are
/// left to the C library, where a sanitizer checks them.
pub fn link_arithmetic<'c>(context: &'c Context, module: &Module<'c>) -> Result<(), String> {
    define(context, module, |helper| !helper.params().iter().any(|param| param.ty().is_pointer()))
}

fn define<'c>(context: &'c Context, module: &Module<'c>, is_wanted: impl Fn(Value) -> bool) -> Result<(), String> {
    if module.functions().iter().any(|each| each.is_declaration() && SUPPORT_NAMES.contains(&each.name())) {
        let support = Module::parse(context, SUPPORT)?;
        for function in support.functions().into_iter().filter(|each| SUPPORT_NAMES.contains(&each.name())) {
            match is_wanted(function) {
                true => function.set_linkage(Linkage::LLVMLinkOnceODRLinkage),
                false => function.delete_body(),
            }
        }
        module.link(support)?;
    }
    Ok(())
}

fn describe(function: Value) {
    let add = |name| function.add_attribute(Slot::Function, Attribute::Flag(name));
    let is_pure = match builtin(function) {
        Some(builtin) => {
            if builtin.sees() == BuiltinSees::Group && !builtin.pure() {
                add("convergent");
            }
            builtin.pure()
        }
        None => math_function(&function.name()).is_some_and(|math| math.shape() != MathFunctionShape::Other),
    };
    if is_pure {
        function.add_attribute(Slot::Function, Attribute::Int("memory", 0));
        ["willreturn", "nounwind", "nosync"].into_iter().for_each(add);
    }
    if function.name() == "printf" {
        // Or the optimiser turns some calls into `puts` and `putchar`.
        add("nobuiltin");
    }
}
