//! Has Clang compile the CPU's verbatim code, with the optimisation and the instrumentation of the host's.

use super::{clang::Clang, flags, scratch::Scratch};
use crate::{
    backend::Tools,
    diagnostic::Result,
    ir::{Context, Module},
    trace,
};
use std::path::Path;

/// Kernels run on several threads, whatever the program does.
pub const ATOMIC_COUNTERS: &str = "-fprofile-update=atomic";

/// Makes an object of its own. `tools` may come from other command lines than Clang's.
pub fn compile(clang: &Clang, tools: &Tools, bitcode: &[u8]) -> Result<Vec<u8>> {
    let _span = trace::step("Compile verbatim code");
    let level = format!("-O{}", tools.level());
    let mut flags = vec![&*level, "-fPIC", ATOMIC_COUNTERS];
    flags.extend(tools.counts_regions.then_some("-fprofile-instr-generate"));
    flags.extend(tools.counts_arcs.then_some("--coverage"));
    let scratch = Scratch::new()?;
    let object = scratch.path("verbatim.o");
    clang.compile_bitcode(
        bitcode,
        |flag| !crate::backend::is_gcov(flag) && !flags::records_optimisations(flag),
        &flags,
        &object,
    )?;
    Ok(std::fs::read(object).map_err(|error| format!("cannot read what Clang wrote: {error}"))?)
}

/// Joins modules for gcov, which has one file of notes and one of counts for an object. They are those of the first
/// module, unless `base` names others.
pub fn join_for_gcov(modules: &[Vec<u8>], base: Option<&Path>) -> Result<Vec<u8>> {
    let context = Context::create();
    let mut parsed = modules.iter().map(|bitcode| Module::parse(&context, bitcode));
    let joined = parsed.next().ok_or("there is no module".to_owned())??;
    parsed.try_for_each(|module| joined.link(module?))?;
    if let Some(base) = base {
        joined.name_gcov_files(&std::path::absolute(base).unwrap_or_else(|_| base.into()).to_string_lossy());
    }
    Ok(joined.into_one_unit(&context)?.bitcode())
}
