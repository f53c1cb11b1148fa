//! Step 3 for all the passes over a file: which of them has the code of each kernel for each device.

use super::{passes, product::Pass};
use crate::{
    backend::Settings,
    check::{self, File, Kernel, Unchecked, names::Query},
    diagnostic::{Diagnostic, Failure, Result},
    ir::{Context, Module, Value},
    lower::{Code, indirect, virtuals::Tags},
};
use generated::Problem;
use std::collections::{BTreeSet, HashSet};

/// A pass's IR, and the same with the calls that constant conditions guard, if an attribute needs those.
pub struct Modules<'c> {
    context: &'c Context,
    module: Module<'c>,
    unfolded: Option<Module<'c>>,
}

impl<'c> Modules<'c> {
    pub fn parse(pass: &Pass, context: &'c Context) -> Result<Self> {
        let unfolded = pass.parsed.unfolded.as_ref().map(|bitcode| Module::parse(context, bitcode));
        Ok(Self { context, module: Module::parse(context, &pass.parsed.bitcode)?, unfolded: unfolded.transpose()? })
    }
}

/// All the device code of a file.
pub struct Codes<'c, 'a> {
    /// One for each text that a device has, in the order of [`Settings::rank`].
    pub own: Vec<Code<'c, 'a>>,
    /// The kernels that only the host's text launches.
    pub stray: Option<Code<'c, 'a>>,
    pub queries: Vec<Query>,
    /// The `SYCL_EXTERNAL` functions that the host's text does not define.
    pub device_only: Vec<String>,
}

/// Checks every pass. The first is the host's.
pub fn check<'c, 'a>(passes: &'a [Pass<'a>], modules: &'a [Modules<'c>], settings: &Settings) -> Result<Codes<'c, 'a>> {
    let code = |index: usize, read: Unchecked<'c, 'a>, targets| {
        let Modules { context, module, unfolded } = &modules[index];
        let (roots, graph) = read.roots();
        let (file, tags) = (&passes[index].file, Tags::new(passes[index].file.tag, targets));
        let errors = indirect::expand(module, &roots, &tags, graph)?;
        if !errors.is_empty() {
            errors.into_iter().for_each(|error| file.reporter.report(error));
            return Err(Failure::Reported);
        }
        if let Some(unfolded) = unfolded {
            let twins: Vec<Value> = roots.iter().filter_map(|root| unfolded.function(&root.name())).collect();
            indirect::expand(unfolded, &twins, &tags, graph)?;
        }
        read.check(unfolded.as_ref(), file).map(|checked| Code { context, module, checked, targets })
    };
    let host_file = &passes[0].file;
    let mut host = check::read(&modules[0].module, host_file);
    let queries = host.check_names(host_file);
    let (mut own, mut optional) = (Vec::new(), Vec::new());
    for (index, Pass { file, .. }) in passes.iter().enumerate().skip(1) {
        let mut read = check::read(&modules[index].module, file);
        check::adopt_names(&host.kernels, &mut read.kernels, host_file, file);
        let result = code(index, read, file.targets);
        match passes::settle(file.targets, file.reporter.take(), settings, host_file.reporter) {
            true if settings.are_optional(file.targets) => optional.extend(result.ok()),
            true => own.push(result?),
            false => {}
        }
    }
    if passes.len() > 1 {
        host_file.reporter.checkpoint()?;
    }

    let strays = find_strays(&host.kernels, &own, host_file);
    let mut stray = None;
    if !host_file.targets.is_empty() && !own.is_empty() {
        let (result, said) = host_file.reporter.trial(|| code(0, host, host_file.targets));
        if passes::settle(host_file.targets, said, settings, host_file.reporter) {
            own.push(result?);
        }
    } else if !host_file.targets.is_empty() {
        own.push(code(0, host, host_file.targets)?);
    } else if !strays.is_empty() {
        host.kernels.retain(|kernel| strays.contains(&kernel.ids.symbol));
        stray = Some(code(0, host, settings.targets)?);
    }
    host_file.reporter.checkpoint()?;

    let exported = own.iter().flat_map(|code| &code.checked.external).filter(|function| !function.is_declaration());
    let is_device_only = |name: &String| modules[0].module.function(name).is_none_or(Value::is_declaration);
    let device_only: BTreeSet<String> = exported.map(|function| function.name()).filter(is_device_only).collect();
    // A stray kernel is compiled from the host's text for every target, and must not be registered a second time.
    for code in &mut optional {
        code.checked.kernels.retain(|(kernel, _)| !strays.contains(&kernel.ids.symbol));
    }
    own.extend(optional);
    own.sort_by_key(|code| settings.rank(code.targets));
    Ok(Codes { own, stray, queries, device_only: device_only.into_iter().collect() })
}

/// Warns of each kernel that the host launches and a device's text does not. Returns the symbols of the strays: the
/// kernels that are in no device's text.
fn find_strays(kernels: &[Kernel], codes: &[Code], host_file: &File) -> HashSet<String> {
    let symbols = |code: &Code| code.checked.kernels.iter().map(|each| each.0.ids.symbol.clone()).collect();
    let launched: Vec<HashSet<String>> = codes.iter().map(symbols).collect();
    let is_stray =
        |kernel: &Kernel| host_file.targets.is_empty() && launched.iter().all(|all| !all.contains(&kernel.ids.symbol));
    for kernel in kernels {
        for (code, _) in codes.iter().zip(&launched).filter(|(_, all)| !all.contains(&kernel.ids.symbol)) {
            let message = match is_stray(kernel) {
                true => "only the host's text launches this kernel, so devices run what is meant for the host".into(),
                false => format!(
                    "the text for {} does not launch this kernel, so it cannot run there",
                    code.targets.describe()
                ),
            };
            let place = kernel.caller.clone().or(kernel.place.clone());
            host_file.reporter.report(Diagnostic::new(Problem::HostOnlyKernel, place, message));
        }
    }
    kernels.iter().filter(|kernel| is_stray(kernel)).map(|kernel| kernel.ids.symbol.clone()).collect()
}
