//! The CPU back end.
//!
//! A kernel gets two versions: a fast one for the build machine's processor, and a scalar one for any. Both come from
//! the same steps, of which the scalar one skips the third:
//!
//! 1. [`prepare`] lowers the built-ins that do not depend on how work-items are run.
//! 2. [`gang`] wraps the kernel in a function that runs one *gang*: work-items that are neighbours along x.
//! 3. [`vector`] gives each of the gang's work-items a vector lane.
//! 4. [`waits`] makes that function return at each barrier and resume from it.
//! 5. [`entry`] loops over the gangs.
//!
//! A program for a debugger, a sanitizer or coverage takes none of these steps: see [`verbatim`].

mod atomics;
mod checked;
mod code;
mod entry;
mod gang;
mod interface;
mod math;
mod prepare;
mod scalar;
mod target;
mod vector;
mod verbatim;
mod waits;

pub use interface::Cpu;

use super::{
    Error, Kernel, Options, Program,
    batches::{self, Batch},
    names,
};
use crate::{
    analysis::{Flow, helper_of, with_callees},
    ir::{Attribute, Context, Linkage, Machine, Module, Slot, Value},
    symbols::builtin_of,
};
use attrrt_abi::cpu::{Code, MAX_GROUP_SIZE, SUB_GROUP_SIZES, Version, turned};
use gang::Layout;
use generated::Builtin;
use target::Target;
use vector::{Allowance, Outcome};

/// A program's CPU code.
#[derive(Default)]
pub struct Output {
    /// Position-independent ELF objects.
    pub objects: Vec<Vec<u8>>,
    /// Bitcode for one more, which Clang must compile.
    pub for_clang: Option<Vec<u8>>,
    /// Their hidden, weak symbols that make up the image's `addresses`, in order.
    pub functions: Vec<String>,
    /// The code of each of the program's kernels.
    pub codes: Vec<Code>,
    /// What became of each kernel, for `-Rpass`.
    pub remarks: Vec<Remark>,
}

impl Output {
    fn append(&mut self, mut later: Output) {
        let versions = later.codes.iter_mut().flat_map(|code| &mut code.versions);
        versions.for_each(|version| version.function += self.functions.len() as u32);
        let checked = later.codes.iter_mut().flat_map(|code| &mut code.checked);
        checked.for_each(|checked| checked.constants += self.functions.len() as u32);
        self.objects.extend(later.objects);
        self.functions.extend(later.functions);
        self.codes.extend(later.codes);
        self.remarks.extend(later.remarks);
    }
}

/// Whether a kernel was vectorised, and how or why not.
pub struct Remark {
    pub vectorised: bool,
    pub message: String,
    /// What a vectorised kernel goes without, to save compile time.
    pub savings: Vec<String>,
}

/// Parts of the remarks on what is left out to save compile time.
const OVER_BUDGET: &str = "that would exceed its share of the file's compile time";
const SPARE_IN_HASTE: &str =
    "its scalar version, for older processors and lone work-items, is hardly optimised in so large a file";
const TO_LIFT_BUDGET: &str = "add spir64_x86_64 to -fsycl-targets to lift the limit";

/// The sub-group size of a kernel that looks at its sub-group, unless it or a flag names another. Many programs were
/// written for NVIDIA's warps, and take this size for granted.
const VISIBLE_SUB_GROUP: u32 = 32;

/// What a library call or an atomic operation counts as in [`cost`], in ordinary instructions. It is a rough guess.
const SLOW_INSTRUCTION: u64 = 20;

/// Folds what lowering made constant.
const TIDY: &str = "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg";

/// Optimises an entry function whose gangs have one work-item, for a processor that it should be fast on.
const FINISH_ALONE: &str = "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),simplifycfg,loop(loop-idiom,indvars,loop-deletion),\
    gvn,dse,instcombine<no-verify-fixpoint>,loop(loop-rotate),loop-vectorize,instcombine<no-verify-fixpoint>,\
    simplifycfg,slp-vectorizer,vector-combine,loop-unroll<O3>,instcombine<no-verify-fixpoint>,loop-mssa(licm),\
    simplifycfg";

/// Optimises the scalar version of a kernel with loops, which also serves work-groups of one work-item.
const FINISH_LOOPS: &str = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),\
    loop(indvars),loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg";

/// Only tidies a large kernel's scalar version that will seldom run.
const FINISH_IN_HASTE: &str = "sroa,simplifycfg,dce";

/// Optimises any other entry function.
const FINISH: &str = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";

/// Compiles every kernel.
pub fn compile(program: &Program, options: &Options) -> Result<Output, Error> {
    if program.is_verbatim {
        return verbatim::compile(program, options);
    }
    let mut output = Output::default();
    for batch in batches::map(program, options, "CPU", |batch| compile_batch(batch, options)) {
        output.append(batch?);
    }
    Ok(output)
}

fn compile_batch(batch: &Batch, options: &Options) -> Result<Output, Error> {
    let context = Context::create();
    let module = batch.read(&context).map_err(Error::Llvm)?;
    if !options.debug {
        module.strip_debug_info();
    }
    let (fast, oldest) = Target::choose(options.cpu.as_deref()).map_err(Error::Llvm)?;
    let machine = oldest.machine().map_err(Error::Llvm)?;
    module.retarget(&machine);
    let compiler = Compiler { module: &module, machine, fast, oldest, options };
    let mut output = if options.checks { compiler.run_checked(batch) } else { compiler.run(batch) }?;
    module.verify().map_err(Error::Llvm)?;
    output.objects.push(compiler.machine.object(&module).map_err(Error::Llvm)?);
    Ok(output)
}

fn functions<'c>(module: &Module<'c>, kernels: &[Kernel]) -> Result<Vec<Value<'c>>, Error> {
    let found: Option<Vec<_>> = kernels.iter().map(|kernel| module.function(&kernel.function)).collect();
    found.ok_or_else(|| Error::Llvm("a kernel is missing from the device code".into()))
}

/// The symbol of one version of a kernel. Files that share the kernel may have compiled it differently, so each has its
/// own.
fn symbol(program: &Program, kernel: usize, version: impl std::fmt::Display) -> String {
    names::of_variant(&program.kernels[kernel].function, &format!("cpu_{}_{version}", program.tag))
}

/// The sub-group size that a kernel requires, that a flag names, or that the kernel may take for granted.
fn asked_sub_group(kernel: &Kernel, options: &Options) -> Option<u32> {
    let required = SUB_GROUP_SIZES.into_iter().find(|&size| kernel.entry.limits.exact_sub_group == Some(size.into()));
    required.or(options.sub_group).or(kernel.sees_sub_group.then_some(VISIBLE_SUB_GROUP))
}

struct Compiler<'m, 'c> {
    module: &'m Module<'c>,
    machine: Machine,
    fast: Target,
    oldest: Target,
    options: &'m Options,
}

/// One kernel on its way through the steps.
struct Job<'c> {
    layout: Layout,
    cost: Option<u32>,
    allowance: Allowance,
    /// The gang function for the fast processor.
    fast: Value<'c>,
    /// The gang function that runs anywhere.
    scalar: Value<'c>,
}

impl<'c> Compiler<'_, 'c> {
    fn run(&self, batch: &Batch) -> Result<Output, Error> {
        let (module, &Batch { program, kernels, first }) = (self.module, batch);
        let functions = functions(module, kernels)?;
        self.prepare(&functions)?;

        let unsupported = |kernel| move |message| Error::Unsupported { kernel, message };
        let mut jobs = Vec::new();
        for (index, (kernel, &function)) in (first..).zip(kernels.iter().zip(&functions)) {
            let turned_axis = gang::turn(function);
            let needs = prepare::kernel(module, function, kernel.entry.uses_groups).map_err(unsupported(index))?;
            let needs = prepare::Needs { turned_axis, ..needs };
            jobs.push(self.start(kernel, function, needs, Allowance::of(batch, kernel, self.options))?);
        }
        self.inline()?;

        let mut output = Output::default();
        let mut entries = Vec::new();
        for (index, job) in (first..).zip(jobs) {
            let passes = |passes: &str| module.run_passes_on(job.fast, passes, &self.machine);
            let outcome = vector::vectorise(module, job.fast, &job.layout, &self.fast, job.allowance, &passes)
                .map_err(Error::Llvm)?;
            let is_abandoned = matches!(outcome, Outcome::Abandoned(_) | Outcome::OverBudget);
            let is_hurried = matches!(outcome, Outcome::OverBudget) && self.options.names_gpus_alone;
            let mut savings = Vec::new();
            if matches!(outcome, Outcome::Vectorised { is_compact: true, .. }) {
                savings.push(format!("not fully unrolled: {OVER_BUDGET}; {TO_LIFT_BUDGET}"));
            }
            let (width, streamed_bytes, message) = match outcome {
                Outcome::Vectorised { width, streamed_bytes, details, .. } => (
                    width,
                    streamed_bytes,
                    format!("vectorised across {width} work-items with {}{details}", self.fast.name()),
                ),
                Outcome::Refused(reason) | Outcome::Abandoned(reason) => {
                    (1, 0, format!("not vectorised across work-items: {reason}"))
                }
                Outcome::OverBudget => {
                    (1, 0, format!("not vectorised across work-items: {OVER_BUDGET}; {TO_LIFT_BUDGET}"))
                }
            };
            let mut gangs = vec![(job.fast, width, &self.fast), (job.scalar, 1, &self.oldest)];
            if is_abandoned {
                gangs.remove(0);
                job.fast.erase();
            } else if width == 1 && self.fast == self.oldest {
                gangs.truncate(1);
                job.scalar.erase();
            }
            let only_integers = !gangs.iter().any(|&(gang, ..)| computes_reals(gang));
            let mut versions = Vec::new();
            for (gang, width, target) in gangs {
                if gang == job.scalar {
                    gang::lower_indices(module, gang, &job.layout, 1..=1);
                }
                if width == 1 {
                    scalar::lower(module, gang, &job.layout);
                    self.optimise(gang, "sroa,early-cse")?;
                }
                atomics::unlock(module, gang);
                let frame = waits::split(module, gang, &job.layout).map_err(unsupported(index))?;
                let function = output.functions.len() as u32;
                let symbol = symbol(program, index, versions.len());
                let entry = entry::build(module, &symbol, gang, (&job.layout, target), (width, frame));
                // Beside a vectorised version for all work-groups, the scalar one is only for older processors.
                let is_spare = gang == job.scalar
                    && versions.first().is_some_and(|fast: &Version| !fast.one_row && fast.width > 1);
                let finish = match width {
                    1 if is_hurried || is_spare && job.allowance.is_short => FINISH_IN_HASTE,
                    1 if gang == job.fast => FINISH_ALONE,
                    1 if job.cost.is_none() => FINISH_LOOPS,
                    _ => FINISH,
                };
                if is_spare && finish == FINISH_IN_HASTE {
                    savings.push(format!("{SPARE_IN_HASTE}; {TO_LIFT_BUDGET}"));
                }
                entries.push((entry, finish));
                output.functions.push(symbol);
                let (level, one_row, frame_bytes) = (target.level, job.layout.takes_one_row(width), frame.bytes);
                versions.push(Version { function, level, width, one_row, frame_bytes, waits: frame.waits });
            }
            let (sub_group, variable_bytes) = (job.layout.sub_group, scalar::variable_bytes(&job.layout));
            output.codes.push(Code {
                versions,
                sub_group,
                variable_bytes,
                cost: job.cost,
                streamed_bytes,
                only_integers,
                turned_axis: job.layout.needs.turned_axis,
                packed: job.layout.is_packed(),
                checked: None,
                verbatim: None,
            });
            output.remarks.push(Remark { vectorised: width > 1, message, savings });
        }
        // Verify before optimising: on faulty code a pass may crash, whereas the verifier says what is wrong.
        module.run_passes("function(unreachableblockelim)", &self.machine).map_err(Error::Llvm)?;
        module.verify().map_err(Error::Llvm)?;
        self.inline()?;
        for (entry, passes) in entries {
            self.optimise(entry, passes)?;
            if passes == FINISH_IN_HASTE {
                // LLVM then picks instructions one by one, and skips most of its passes over machine code.
                ["noinline", "optnone"]
                    .into_iter()
                    .for_each(|name| entry.add_attribute(Slot::Function, Attribute::Flag(name)));
            }
        }
        Ok(output)
    }

    /// Inlines into the kernels, and finishes the functions that stay.
    fn prepare(&self, kernels: &[Value<'c>]) -> Result<(), Error> {
        prepare::module(self.module, kernels);
        self.inline()?;
        for helper in self.module.functions().into_iter().filter(|each| !each.is_declaration() && each.is_internal()) {
            prepare::helper(self.module, helper).map_err(Error::Llvm)?;
            self.oldest.apply(helper);
            self.optimise(helper, FINISH_LOOPS)?;
        }
        Ok(())
    }

    fn inline(&self) -> Result<(), Error> {
        // The inliner adds lifetime markers, which must go: a gang's lanes and its turns between barriers share the
        // storage that they would declare dead.
        self.module.run_passes("always-inline,globaldce", &self.machine).map_err(Error::Llvm)?;
        let markers = self.module.functions().into_iter().filter(|marker| marker.name().starts_with("llvm.lifetime."));
        markers.flat_map(Value::calls).for_each(Value::erase);
        Ok(())
    }

    fn optimise(&self, function: Value<'c>, passes: &str) -> Result<(), Error> {
        self.module.run_passes_on(function, passes, &self.machine).map_err(Error::Llvm)
    }

    /// Settles how a prepared kernel's work-items are arranged, and declares its gang functions.
    fn start(
        &self,
        kernel: &Kernel,
        function: Value<'c>,
        needs: prepare::Needs,
        allowance: Allowance,
    ) -> Result<Job<'c>, Error> {
        let (entry, limits) = (&kernel.entry, &kernel.entry.limits);
        // The runtime refuses to launch a kernel whose limits the device cannot meet, so any code will do for one.
        let group =
            limits.exact_group.as_ref().map(|sizes| [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)));
        let items = |group: &[u64; 3]| group.iter().fold(1, |items: u64, &size| items.saturating_mul(size));
        let group = group.filter(|group| entry.uses_groups && (1..=MAX_GROUP_SIZE.into()).contains(&items(group)));
        let group = group.map(|sizes| turned(sizes, needs.turned_axis));
        let sub_group =
            asked_sub_group(kernel, self.options).unwrap_or_else(|| vector::usual_sub_group(&self.fast, &needs));
        let (block_size, block_align) = (entry.block_size, entry.block_align);
        let layout = Layout { uses_groups: entry.uses_groups, group, sub_group, block_size, block_align, needs };

        let asks_width = |call: &Value| builtin_of(*call) == Some(Builtin::SubGroupWidth);
        for call in function.instructions().into_iter().filter(asks_width) {
            call.replace_with(call.ty().int(sub_group.into()));
        }
        self.optimise(function, TIDY)?;
        function.set_linkage(Linkage::LLVMInternalLinkage);
        let [fast, scalar] =
            [&self.fast, &self.oldest].map(|target| gang::declare(self.module, function, &layout, target));
        Ok(Job { layout, cost: cost(function), allowance, fast, scalar })
    }
}

/// Whether a function may compute in floating point, itself or in the C library.
fn computes_reals(function: Value) -> bool {
    let is_real = |value: &Value| value.ty().scalar().float_bits().is_some();
    with_callees([function])
        .into_iter()
        .flat_map(Value::instructions)
        .any(|it| it.operands().iter().chain([&it]).any(is_real))
}

/// About how many instructions a work-item runs, or `None` if it has a loop or calls a helper. The runtime judges by it how many threads
/// a launch is worth.
fn cost(kernel: Value) -> Option<u32> {
    let flow = Flow::of(kernel);
    let weigh = |instruction: Value| match code::intrinsic_of(instruction).as_deref() {
        Some("llvm.memcpy" | "llvm.memmove" | "llvm.memset") => {
            instruction.operand(2).as_unsigned().map(|bytes| bytes / 8)
        }
        Some("llvm.fmuladd") => Some(1),
        _ if helper_of(instruction).is_some() => None,
        _ if instruction.is_call() && builtin_of(instruction).is_none() || instruction.is_atomic() => {
            Some(SLOW_INSTRUCTION)
        }
        _ => Some(1),
    };
    let total: Option<u64> = flow.instructions().into_iter().map(weigh).sum();
    total.filter(|_| !flow.has_cycle()).and_then(|total| total.try_into().ok())
}
