//! Step 5, emit: runs the back ends, and wraps their code and the kernel table in object files.

mod image;
mod outcome;
mod table;

pub use image::{Image, object};
pub use outcome::accept;

use crate::{
    backend::{Build, Output, Settings, Target},
    diagnostic::{Reporter, Result},
    threads::{join, spawn},
};

/// A program's code for one target.
struct Compiled<'b> {
    target: Target,
    build: &'b Build,
    output: Output,
}

/// Compiles each build for its targets. Returns their image, or `None` if there are no kernels, and the object files
/// with the CPU's code. `clang` is given any bitcode that it must compile, and returns the object unless it keeps that.
pub fn compile(
    builds: &[Build],
    settings: &Settings,
    reporter: &Reporter,
    clang: impl Fn(Vec<u8>) -> Result<Option<Vec<u8>>> + Sync,
) -> Result<(Option<Image>, Vec<Vec<u8>>)> {
    let builds: Vec<&Build> = builds.iter().filter(|build| !build.names.is_empty()).collect();
    let job = |target| Some((target, *builds.iter().find(|build| build.targets.contains(target))?));
    let jobs: Vec<(Target, &Build)> = Target::all().filter_map(job).collect();
    let run = |target: Target, build: &Build| {
        let mut result = target.backend().compile(&build.program, &settings.backend);
        if let Ok(output) = &mut result
            && let Some(bitcode) = output.for_clang.take()
        {
            output.objects.extend(clang(bitcode)?);
        }
        Ok(result)
    };
    let results: Vec<Result<_>> = std::thread::scope(|scope| {
        let threads = jobs.iter().map(|(target, build)| spawn(scope, || run(*target, build)));
        threads.collect::<Vec<_>>().into_iter().map(join).collect()
    });
    let results: Vec<_> = results.into_iter().collect::<Result<_>>()?;

    let with_code = jobs.iter().zip(&results).filter(|(_, result)| result.is_ok()).map(|(job, _)| job.0).collect();
    let mut compiled = Vec::new();
    for ((target, build), result) in jobs.into_iter().zip(results) {
        let output = outcome::judge(result, target, &build.program, with_code, settings, reporter)?;
        compiled.extend(output.map(|output| Compiled { target, build, output }));
    }
    for Compiled { build, output, .. } in &compiled {
        outcome::print_remarks(output, &build.program, settings, reporter);
    }

    let functions: Vec<String> = compiled.iter().flat_map(|each| each.output.functions.clone()).collect();
    let (table, variables) = table::of(&compiled, functions.len());
    let (mut modules, mut binaries, mut objects) = (Vec::new(), Vec::new(), Vec::new());
    for Compiled { target, output, .. } in compiled {
        modules.push((target, output.module));
        binaries.extend(output.binaries);
        objects.extend(output.objects);
    }
    Ok(((!builds.is_empty()).then_some(Image { table, modules, binaries, functions, variables }), objects))
}
