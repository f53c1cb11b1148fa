//! Step 3, check and collect: reads the unoptimised IR, and changes none of its code.

mod annotations;
mod arrival;
mod aspects;
mod attributes;
mod callable;
mod captures;
mod collection;
pub mod describe;
mod graph;
mod kernel;
mod laid_out;
mod layout;
mod loops;
pub mod names;
mod portability;
pub mod ptx;
mod restrictions;
mod special;
mod twins;
pub mod variables;
pub mod virtuals;

pub use annotations::Annotations;
pub use arrival::constant_captures;
pub use collection::{Collected, Found, Used};
pub use graph::Graph;
pub use kernel::{Kernel, digest};
pub use layout::{Part, PartKind, gaps, pointers};
pub use loops::Loops;
pub use restrictions::recursive_calls;
pub use twins::adopt_names;

use crate::{
    backend::Targets,
    diagnostic::{Note, Reporter, Result},
    ir::{Module, Value},
    scan::{Scan, Target},
    source::Source,
};
use aspects::Aspects;
use attributes::Attributes;
use describe::{function_name, place_of};
use generated::{Options, Role};
use layout::Layouts;
use restrictions::Restrictions;
use special::Special;
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    rc::Rc,
};
use variables::Variables;

/// One text of a file, scanned, and where its diagnostics go.
pub struct File<'a> {
    pub source: &'a Source<'a>,
    pub scan: &'a Scan,
    pub options: &'a Options,
    /// A word that no other file has.
    pub tag: &'a str,
    pub reporter: &'a Reporter<'a>,
    /// The targets whose kernels are compiled from this text. A text for the host alone has none.
    pub targets: Targets,
    /// Whether its inline assembly is PTX.
    pub reads_ptx: bool,
    /// Has Clang say which of some constant conditions are true at the end of the file. That costs a parse.
    pub which_hold: Box<dyn Fn(Conditions) -> Result<Conditions> + 'a>,
}

type Conditions = BTreeSet<String>;

/// A file whose device code is legal.
pub struct Checked<'c, 'a> {
    pub annotations: Annotations<'c>,
    pub graph: Graph<'c, 'a>,
    pub variables: Variables<'c>,
    pub loops: Loops,
    /// In the order of their launches.
    pub kernels: Vec<(Kernel<'c>, Collected)>,
    /// The functions that are declared `SYCL_EXTERNAL`, defined here or not.
    pub external: Vec<Value<'c>>,
}

/// A file's kernels and attributes, before its device code is checked.
pub struct Unchecked<'c, 'a> {
    annotations: Annotations<'c>,
    graph: Graph<'c, 'a>,
    attributes: Attributes<'c>,
    layouts: Layouts<'c, 'a>,
    /// In the order of their launches.
    pub kernels: Vec<Kernel<'c>>,
}

pub fn read<'c, 'a>(module: &'a Module<'c>, file: &File<'a>) -> Unchecked<'c, 'a> {
    let File { source, tag, reporter, .. } = *file;
    let (annotations, graph) = (Annotations::take(module), Graph::new(&source.lines));
    let attributes = Attributes::read(&annotations, &graph, file);
    let layouts = layouts(module, &annotations, &attributes, file);
    let read =
        |(order, (run, args))| Some(Kernel { order, ..Kernel::read(run, args, &graph, &layouts, tag, reporter)? });
    let mut kernels: Vec<Kernel> = annotations.tagged("entry").enumerate().filter_map(read).collect();
    kernels.sort_by(|a, b| (&a.place, &a.caller, &a.ids.symbol).cmp(&(&b.place, &b.caller, &b.ids.symbol)));
    if !reporter.has_errors() {
        arrival::check_entries(&kernels, &attributes, file);
    }
    Unchecked { annotations, graph, attributes, layouts, kernels }
}

impl<'c, 'a> Unchecked<'c, 'a> {
    /// Checks the kernels' names, which the host's text gives. Returns the names that the file asks for.
    pub fn check_names(&self, file: &File) -> Vec<names::Query> {
        names::check(&self.kernels, &self.annotations, &self.graph, file.tag, file.reporter)
    }

    /// The functions that device code starts from, and their call graph.
    pub fn roots(&self) -> (Vec<Value<'c>>, &Graph<'c, 'a>) {
        let marked = self.annotations.subjects("external").filter(|each| each.is_function());
        let callable = self.annotations.subjects("callable").flat_map(callable::mentioned_call_operators);
        (self.kernels.iter().flat_map(Kernel::roots).chain(marked).chain(callable).collect(), &self.graph)
    }

    /// Checks the device code. `unfolded` is the same text with the calls that constant conditions guard; if it is
    /// given, attributes are collected from it.
    pub fn check(self, unfolded: Option<&Module<'c>>, file: &File<'a>) -> Result<Checked<'c, 'a>> {
        let Self { annotations, graph, attributes, layouts, kernels } = self;
        let File { source, options, reporter, .. } = *file;
        if !reporter.has_errors() {
            arrival::check(&kernels, &annotations, &attributes, &graph, file);
        }
        let mut seen = HashSet::new();
        let mut external: Vec<Value> =
            annotations.subjects("external").filter(|&each| each.is_function() && seen.insert(each)).collect();
        // What other files call comes from the devices' own texts.
        external.retain(|function| !file.targets.is_empty() || function.is_declaration());
        let variables = Variables::read(&annotations);
        let mut restrictions = Restrictions::new(&graph, file, &seen, &variables);
        for kernel in &kernels {
            restrictions.check(&graph.reach(&kernel.roots()), &kernel.origin());
        }
        captures::check(&kernels, file)?;
        for &function in external.iter().filter(|function| !function.is_declaration()) {
            let origin = Note::new(
                place_of(function),
                format!("{} is device code, being SYCL_EXTERNAL", function_name(function)),
            );
            restrictions.check(&graph.reach(&[function]), &origin);
        }
        for member in annotations.subjects("callable") {
            callable::check(member, &graph, &layouts, &mut restrictions, reporter);
        }
        portability::check(&kernels, &external, &annotations, &attributes, &graph, file);
        let aspects = Aspects::read(kernels.iter().flat_map(Kernel::roots), &attributes, &graph, options);
        aspects.check_lists(&attributes, reporter);

        let unfolded_attributes = unfolded.map(|module| Attributes::read(&Annotations::take(module), &graph, file));
        let twin =
            |function: Value<'c>| unfolded.and_then(|module| module.function(&function.name())).unwrap_or(function);
        let collect = |mut kernel: Kernel<'c>| {
            let root = collection::Root {
                run: twin(kernel.run),
                host: kernel.host.map(twin),
                call_operators: kernel.call_operators(&graph).into_iter().map(twin).collect(),
                place: kernel.place.clone().or_else(|| place_of(kernel.run)).unwrap_or_else(|| source.place(0)),
                note: kernel.object_note(&graph),
            };
            let attributes = unfolded_attributes.as_ref().unwrap_or(&attributes);
            let inferred = aspects.infer(&kernel.roots(), &root.place);
            let collected = collection::collect(&root, &graph, attributes, inferred, options, reporter);
            if collected.arrived.is_empty() && kernel.does_nothing(&graph) {
                kernel.ids.identity = names::idle_identity(&kernel.ids);
            }
            (kernel, collected)
        };
        let kernels = kernels.into_iter().map(collect).collect();
        let loops = loops::read(&annotations, &attributes, file);
        reporter.checkpoint()?;
        Ok(Checked { annotations, graph, variables, loops, kernels, external })
    }
}

/// Reads the file's special classes, and the members that are parameters of their own.
fn layouts<'c, 'm>(
    module: &'m Module<'c>,
    annotations: &Annotations<'c>,
    attributes: &Attributes<'c>,
    file: &File<'m>,
) -> Layouts<'c, 'm> {
    let mut specials = HashMap::new();
    for (init, args) in annotations.tagged("special") {
        let Some((record, rest)) =
            args.split_first().and_then(|(keep, rest)| Some((attributes.records.get(keep)?, rest)))
        else {
            continue;
        };
        let marking =
            record.declaration.attrs.iter().find(|placed| placed.attr.kind().role() == Some(Role::InitialisedClass));
        let kind = marking.and_then(|placed| placed.attr.args().first().map(ToString::to_string));
        match Special::read(init, rest, kind, &record.declaration.place) {
            Ok(special) => drop(specials.insert(special.ty, Rc::new(special))),
            Err(error) => file.reporter.report(*error),
        }
    }
    let own = file.scan.with_role(Role::OwnParameter).filter_map(|(declaration, _)| {
        let Target::Object { name, .. } = declaration.target else { return None };
        Some((file.source.tokens.get(name).to_owned(), file.source.place(name)))
    });
    Layouts::new(module, specials, own.collect(), &file.source.lines)
}
