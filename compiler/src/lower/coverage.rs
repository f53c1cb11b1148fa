//! The *mapping* of Clang's source-based coverage, which says what text each counter stands for.
//!
//! It knows no line markers, so that of the rewritten text is dropped. The one that takes its place comes from the file as
//! the user wrote it. Its functions have the same names, and number their counters alike.

use super::extract::keep_only;
use crate::ir::{Context, Linkage, Machine, Module, Value};
use std::collections::HashSet;

/// The variable with the names of the source files, and the start of those with a function's regions and with its name.
const FILES: &str = "__llvm_coverage_mapping";
const REGIONS: &str = "__covrec_";
const NAME: &str = "__profn_";

/// Lists the names that must reach the object although no counter has them.
const UNCOUNTED_NAMES: &str = "__llvm_coverage_names";

fn variables<'c>(module: &Module<'c>, prefix: &str) -> Vec<Value<'c>> {
    module.variables().into_iter().filter(|variable| variable.name().starts_with(prefix)).collect()
}

/// Keeps a module's own mapping out of its object.
pub fn drop_mapping(module: &Module) {
    variables(module, UNCOUNTED_NAMES).into_iter().for_each(Value::erase);
    for variable in [FILES, REGIONS].into_iter().flat_map(|prefix| variables(module, prefix)) {
        // `llvm.used` lists it, but nothing in this section is written.
        variable.set_linkage(Linkage::LLVMPrivateLinkage);
        variable.set_section("llvm.metadata");
    }
}

/// Makes an object file of the mapping in `original`, which is Clang's bitcode for a text as written. It leaves out the
/// functions that the bitcode `counted` has counters for.
pub fn mapping_object(original: &[u8], counted: Option<&[u8]>) -> Result<Vec<u8>, String> {
    let (context, machine) = (Context::create(), Machine::x86("x86-64", "")?);
    let counted = counted.map(|bitcode| Module::parse(&context, bitcode)).transpose()?;
    let left_out: HashSet<u64> = counted.iter().flat_map(|module| variables(module, NAME)).filter_map(key).collect();

    let module = Module::parse(&context, original)?;
    let is_kept = |regions: &Value| {
        regions.initializer().and_then(|all| all.element(0)?.as_unsigned()).is_none_or(|key| !left_out.contains(&key))
    };
    let mut mapping = variables(&module, FILES);
    mapping.extend(variables(&module, REGIONS).into_iter().filter(is_kept));
    ["llvm.", UNCOUNTED_NAMES].into_iter().flat_map(|prefix| variables(&module, prefix)).for_each(Value::erase);
    module.set_assembly("");
    let names = module.add_constant(UNCOUNTED_NAMES, module.pointer().constants(&variables(&module, NAME)));
    let used = module.add_constant("llvm.used", module.pointer().constants(&mapping));
    keep_only(&module, &[names, used], &machine)?;
    used.set_linkage(Linkage::LLVMAppendingLinkage);
    used.set_section("llvm.metadata");
    module.run_passes("instrprof", &machine)?;
    machine.object(&module)
}

/// What a function's regions know it by: the start of its name's digest.
fn key(name: Value) -> Option<u64> {
    let bytes = name.initializer()?.elements().into_iter().map(|byte| byte.as_unsigned().map(|byte| byte as u8));
    Some(u64::from_le_bytes(*md5::compute(bytes.collect::<Option<Vec<u8>>>()?).first_chunk()?))
}
