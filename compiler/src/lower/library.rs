//! The functions that device code may call without their being defined in the file.

use crate::{
    ir::{Attribute, Builder, Context, Linkage, Module, Slot, Value},
    symbols::{builtin, math_function},
};
use generated::{BuiltinSees, MathFunctionShape};
use std::{collections::HashSet, sync::LazyLock};

/// `support.c` as bitcode.
const SUPPORT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/support.bc"));

static SUPPORT_NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let context = Context::create();
    let functions = Module::parse(&context, SUPPORT).map(|module| {
        let exported = module.functions().into_iter().filter(|each| !each.is_declaration() && !each.is_internal());
        exported.map(Value::name).collect()
    });
    functions.unwrap_or_default()
});

/// Whether the back ends or `support.c` define a function.
pub fn provides(function: Value) -> bool {
    let name = function.name();
    function.is_intrinsic()
        || builtin(function).is_some()
        || math_function(&name).is_some()
        || matches!(&*name, "printf" | "__printf_chk" | "__assert_fail")
        || is_instrumentation(function)
        || function.is_declaration() && SUPPORT_NAMES.contains(&name)
}

/// Whether calls of a function were added for a sanitizer or a profiler, which watch the host only.
pub fn is_instrumentation(function: Value) -> bool {
    let name = function.name();
    ["__ubsan_", "__asan_", "__sanitizer_", "llvm.instrprof."].iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a variable is a virtual table or type information. A device keeps the offsets in these, and uses nothing
/// else of them.
pub fn is_class_table(variable: Value) -> bool {
    let name = variable.name();
    ["_ZTV", "_ZTT", "_ZTC", "_ZTI"].iter().any(|prefix| name.starts_with(prefix))
}

/// Defines the helpers that a module calls, and tells the optimiser what the other functions do.
pub fn link<'c>(context: &'c Context, module: &Module<'c>) -> Result<(), String> {
    if module.functions().iter().any(|each| each.is_declaration() && SUPPORT_NAMES.contains(&each.name())) {
        let support = Module::parse(context, SUPPORT)?;
        for function in support.functions().into_iter().filter(|each| SUPPORT_NAMES.contains(&each.name())) {
            function.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
        }
        module.link(support)?;
    }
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
