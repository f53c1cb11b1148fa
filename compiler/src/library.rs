//! The functions that device code may call without their being defined in the file.

use crate::{
    ir::{Context, Module, Value},
    symbols::{builtin, math_function},
};
use std::{collections::HashSet, sync::LazyLock};

/// `support.c` as bitcode.
pub const SUPPORT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/support.bc"));

/// The functions that `support.c` exports.
pub static SUPPORT_NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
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

/// Whether calls of a function were added for a sanitizer or a profiler. Only verbatim code keeps those.
pub fn is_instrumentation(function: Value) -> bool {
    let name = function.name();
    ["__ubsan_", "__asan_", "__sanitizer_", "llvm.instrprof."].iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a variable is a virtual table or type information. Device code never calls through these: see
/// `lower/virtuals`.
pub fn is_class_table(variable: Value) -> bool {
    let name = variable.name();
    ["_ZTV", "_ZTT", "_ZTC", "_ZTI"].iter().any(|prefix| name.starts_with(prefix))
}
