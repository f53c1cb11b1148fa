//! Step 4, lower: splits a checked file into the host's code and portable device code, with an entry for each kernel.

mod builds;
mod checker;
mod constants;
mod copies;
mod coverage;
mod default_arithmetic;
mod entry;
mod extract;
mod host;
pub mod indirect;
mod instrumentation;
mod link;
mod loops;
mod pointers;
mod portable;
mod ptx;
mod support;
mod table;
mod variables;
mod verbatim;
pub mod virtuals;

pub use checker::host::instrument as check_host;
pub use coverage::mapping_object;
pub use host::host_bitcode;
pub use link::link;
pub use table::params;

use crate::{
    backend::{self, Build, Settings, Target, Targets},
    check::{Checked, File, Kernel, names::idle_identity},
    diagnostic::{Reporter, Result},
    effects::Effects,
    ir::{Context, Machine, Module, Value},
    library,
    record::Record,
};
use attrrt_abi::Identifiers;
use builds::Draft;
use generated::Options;
use std::collections::{HashMap, HashSet};

/// Device code that is legal, and the targets that it is for.
pub struct Code<'c, 'a> {
    pub context: &'c Context,
    pub module: &'a Module<'c>,
    pub checked: Checked<'c, 'a>,
    pub targets: Targets,
}

impl<'c> Code<'c, '_> {
    /// The `SYCL_EXTERNAL` functions that other files define, and those that this one does.
    fn external(&self) -> (Vec<Value<'c>>, Vec<Value<'c>>) {
        let own = self.checked.external.iter().filter(|&&function| !library::provides(function));
        own.partition(|function| function.is_declaration())
    }

    /// The symbols of the kernels that call a function of another file.
    fn waiting(&self) -> Vec<String> {
        let (imported, graph) = (self.external().0, &self.checked.graph);
        let waits = |kernel: &&Kernel<'c>| {
            !imported.is_empty() && graph.reach(&kernel.roots()).functions.iter().any(|each| imported.contains(each))
        };
        self.kernels().filter(waits).map(|kernel| kernel.ids.symbol.clone()).collect()
    }

    fn kernels(&self) -> impl Iterator<Item = &Kernel<'c>> {
        self.checked.kernels.iter().map(|(kernel, _)| kernel)
    }
}

/// A file's device code.
pub struct Lowered {
    /// The kernels that need nothing from another file.
    pub builds: Vec<Build>,
    /// What the link step needs, including the other kernels. There is one record for each text.
    pub records: Vec<Record>,
    /// Object files that define variables which kernels use.
    pub objects: Vec<Vec<u8>>,
}

/// Lowers the texts that devices have of one file, those for optional targets last. Consumes their modules' code: what
/// is left is the programs'.
pub fn lower(mut codes: Vec<Code>, file: &File, settings: &Settings) -> Result<Lowered> {
    let File { tag, options, reporter, .. } = *file;
    let machine = Machine::x86("x86-64", "")?;
    agree_on_identities(&mut codes);
    let waiting = agree_on_waiting(&mut codes, settings);
    let lacks_cpu = !codes.iter().any(|code| code.targets.contains(Target::CPU));
    let (mut drafts, mut records, mut objects, mut named) = (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
    for code in codes {
        let mut record = Record { targets: code.targets, lacks_cpu, settings: settings.clone(), ..Record::default() };
        if settings.backend.checks {
            checker::note_files(code.module, &file.source.lines);
        }
        let names = code.kernels().map(|kernel| kernel.ids.clone());
        record.names.extend(names.filter(|ids| !named.contains(&ids.symbol)));
        let lowered = tolerating(code.targets, settings, reporter, || {
            let variables = replace_variables(&code, tag, &machine)?;
            Ok((variables, draft(code, &waiting, &mut record, tag, options, &machine)?))
        });
        let Some((variables, draft)) = lowered? else { continue };
        named.extend(record.names.iter().map(|ids| ids.symbol.clone()));
        objects.extend(variables);
        drafts.push(draft);
        records.push(record);
    }
    Ok(Lowered { builds: builds::finish(drafts, tag, &machine, settings, reporter)?, records, objects })
}

/// Does some work for `targets`. If all of those are optional, it prints nothing, and gives `None` in place of failing.
fn tolerating<T>(
    targets: Targets,
    settings: &Settings,
    reporter: &Reporter,
    work: impl FnOnce() -> Result<T>,
) -> Result<Option<T>> {
    if !settings.are_optional(targets) {
        return work().map(Some);
    }
    Ok(reporter
        .quietly(work)
        .inspect_err(|why| reporter.report(settings.omission("this file", None, targets, why)))
        .ok())
}

/// Returns the symbols of the kernels that wait for the link step. A kernel is registered once, so it waits on all
/// devices or on none. An optional target makes no kernel wait: it goes without those that it alone would wait for.
fn agree_on_waiting(codes: &mut [Code], settings: &Settings) -> HashSet<String> {
    let needed = codes.iter().filter(|code| !settings.are_optional(code.targets));
    let waiting: HashSet<String> = needed.flat_map(Code::waiting).collect();
    for code in codes.iter_mut().filter(|code| settings.are_optional(code.targets)) {
        let mut incomplete = code.waiting();
        incomplete.retain(|symbol| !waiting.contains(symbol));
        code.checked.kernels.retain(|(kernel, _)| !incomplete.contains(&kernel.ids.symbol));
    }
    waiting
}

/// Has device code reach the variables of devices and work-groups through built-ins. Returns an object file if the
/// host's code would lack one of those variables.
fn replace_variables(code: &Code, tag: &str, machine: &Machine) -> Result<Option<Vec<u8>>> {
    let Checked { graph, variables, .. } = &code.checked;
    if variables.is_empty() {
        return Ok(None);
    }
    let roots: Vec<Value> = code.kernels().flat_map(Kernel::roots).chain(code.external().1).collect();
    let reached = graph.reach(&roots).functions;
    let object = variables::replace(code.context, code.module, &reached, variables, tag, machine)?;
    reached.into_iter().for_each(|function| graph.forget(function));
    Ok(object)
}

/// Files may share the name of a kernel that does nothing (see [`idle_identity`]). A kernel keeps that right only if it
/// does nothing in every text.
fn agree_on_identities(codes: &mut [Code]) {
    let busy = codes.iter().flat_map(Code::kernels).map(|kernel| &kernel.ids);
    let busy = busy.filter(|ids| codes.len() > 1 && ids.identity != idle_identity(ids));
    let busy: HashMap<String, Identifiers> = busy.map(|ids| (ids.symbol.clone(), ids.clone())).collect();
    for (kernel, _) in codes.iter_mut().flat_map(|code| &mut code.checked.kernels) {
        if let Some(ids) = busy.get(&kernel.ids.symbol) {
            kernel.ids = ids.clone();
        }
    }
}

/// Builds the kernels' entries and cuts the module down to device code. What the link step needs goes into `record`.
fn draft<'c, 'm>(
    code: Code<'c, 'm>,
    waiting: &HashSet<String>,
    record: &mut Record,
    tag: &str,
    options: &Options,
    machine: &Machine,
) -> Result<Draft<'c, 'm>> {
    let (imported, exported) = code.external();
    let Code { context, module, checked: Checked { annotations, graph, kernels, loops, .. }, targets } = code;
    host::define_keys(module, &annotations, tag);

    let (mut ready, mut roots, mut linkable) = (Vec::new(), exported.clone(), exported);
    for (kernel, collected) in &kernels {
        let attrs = collected.attrs();
        let effects = Effects::of(&attrs, options);
        let function = entry::build(module, kernel, &backend::names::of_kernel(&kernel.ids), effects.noalias);
        effects.attach_metadata(module, function);
        roots.push(function);
        let entry = table::entry(kernel, collected, effects.limits);
        // The link step may build a waiting kernel for targets that this file was not built for.
        let effects = Target::all().map(|each| (each.facts().name.to_owned(), each.backend().effects(&attrs, options)));
        let lowered =
            backend::Kernel { function: function.name(), entry, effects: effects.collect(), ..Default::default() };
        if waiting.contains(&kernel.ids.symbol) {
            linkable.push(function);
            record.waiting.push(lowered);
        } else {
            ready.push(lowered);
        }
    }
    let called = graph.reach(&linkable).functions;
    // The linker insists on finding these, which it must not do for the sake of an optional target.
    if !record.settings.are_optional(targets) {
        record.imports =
            imported.iter().filter(|function| called.contains(function)).map(|function| function.name()).collect();
    }
    let linkable: Vec<String> = linkable.into_iter().map(Value::name).collect();

    virtuals::Tags::new(tag, targets).apply(module, &roots, &graph);
    extract::extract(module, &roots, &graph, &loops, &record.settings, machine)?;
    virtuals::break_cycles(module);
    ptx::restore(module);
    default_arithmetic::keep_precise(module, &record.settings.backend);
    if !linkable.is_empty() {
        let copy = module.duplicate();
        let kept: Vec<Value> = linkable.iter().filter_map(|name| copy.function(name)).collect();
        extract::keep_only(&copy, &kept, machine)?;
        record.bitcode = copy.bitcode();
    }
    Ok(Draft { context, module, kernels: ready, targets })
}
