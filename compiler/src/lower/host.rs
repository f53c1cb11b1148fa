//! The host's half of a file.

use crate::{
    check::{Annotations, names, variables::Variables},
    ir::{Context, Machine, Module, Value},
    symbols::builtin,
};
use generated::Builtin;

/// Turns what Clang parsed into bitcode that it can compile as any other.
pub fn host_bitcode(parsed: &[u8], tag: &str, keep_debug_info: bool) -> Result<Vec<u8>, String> {
    let context = Context::create();
    let module = Module::parse(&context, parsed)?;
    let annotations = Annotations::take(&module);
    super::variables::expose(&module, &Variables::read(&annotations), tag);
    if !keep_debug_info {
        module.strip_debug_info();
    }
    super::coverage::drop_mapping(&module);
    super::virtuals::remove_type_tests(&module);
    define_keys(&module, &annotations, tag);
    super::checker::drop_built_ins(&module);
    for function in module.functions() {
        match builtin(function) {
            None => {}
            Some(Builtin::OnDevice | Builtin::OnGpu) => answer(function, module.int(1).zero()),
            Some(_) => module.define_as_trap(function),
        }
    }
    module.run_passes("globaldce", &Machine::x86("x86-64", "")?)?;
    Ok(module.bitcode())
}

/// Makes each instantiation of the prelude's `key` and `kernel_named` return its string.
pub fn define_keys<'c>(module: &Module<'c>, annotations: &Annotations<'c>, tag: &str) {
    for function in annotations.subjects("key").chain(annotations.subjects("query")) {
        let key = module.add_text(&names::key(function, tag));
        function.blocks().iter().filter_map(|block| block.terminator()).for_each(|exit| exit.set_operand(0, key));
    }
}

/// Replaces every call of a function with a constant.
pub fn answer<'c>(function: Value<'c>, value: Value<'c>) {
    function.calls().into_iter().for_each(|call| call.replace_with(value));
}
