//! The NVIDIA back end.
//!
//! Each kernel gets two entries, between which the runtime chooses at each launch (see [`attrrt_abi::nvptx`]). The
//! general one assumes nothing. The tuned one has 32-bit indices, may assume more about its arguments, and may run
//! several work-items in a thread. Those transformations are shared with other GPUs, in [`super::gpu`].
//!
//! In a large program, a large kernel's general entry is *compact*: its long loops stay rolled, and it is optimised only
//! briefly.

mod anchors;
mod atomic;
mod builtin;
mod chains;
mod dots;
mod early;
mod entry;
mod finish;
mod guards;
mod interface;
mod jumps;
mod legal;
mod libc;
mod libdevice;
mod local;
mod math;
mod matrix;
mod ordering;
mod pin;
mod precision;
mod ptx;
mod ptxas;
mod read_only;
mod rows;
mod shared;
mod shuffles;
#[cfg(test)]
mod tests;
mod toolkit;

pub use interface::Nvptx;

use super::{
    Error, Kernel, Options, Program,
    batches::{self, Batch},
    gpu::{Dialect, postpone, spread, unroll},
};
use crate::{
    analysis::with_callers,
    ir::{Attribute, Context, Machine, Module, Slot, Value},
    symbols::builtin_symbol,
};
use attrrt_abi::nvptx::{Code, Geometry};
use finish::{Effort, Finisher};
use generated::Builtin;

/// The GPU that code is built for when the command line names none.
const DEFAULT_SM: u32 = 75;

/// The GPUs that we build for, each with its PTX version: the first that knows the GPU, but no older than CUDA 12's
/// 8.0.
const TARGETS: [(u32, u32); 11] =
    [(70, 80), (75, 80), (80, 80), (86, 80), (87, 80), (89, 80), (90, 80), (100, 86), (103, 88), (110, 90), (120, 87)];

const OLDEST_SM: u32 = TARGETS[0].0;

/// Kernel parameters of more bytes than this need PTX 8.1.
const CLASSIC_PARAMETERS: usize = 4096;

const NVVM: Dialect = Dialect {
    global_space: 1,
    local_space: 3,
    math_prefix: "__nv_",
    brief_math_prefix: "__nv_fast_",
    barrier_prefix: "llvm.nvvm.barrier",
    space_query_prefix: "llvm.nvvm.isspacep.",
    reading_prefix: "llvm.nvvm.ldmatrix.",
};

/// How much shared memory the variables of a hierarchical kernel may take. Every GPU in [`TARGETS`] has at least twice
/// as much, which leaves room for the kernel's local accessors.
const MOST_SPREAD_BYTES: u64 = 32 << 10;

/// Gives loops the form in which their lengths can be read.
const SHAPE_LOOPS: &str =
    "function(loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),instcombine<no-verify-fixpoint>,simplifycfg)";
/// Unrolls the loops over dimensions and private arrays, so that the kernel's accesses can be told apart.
const FLATTEN: &str = "function(loop(loop-deletion,loop-unroll-full),sroa,gvn,instcombine<no-verify-fixpoint>,\
                       simplifycfg,dse,adce)";

/// Unrolls the loops that waited until the general entry had its copy.
const UNROLL_POSTPONED: &str =
    "function(loop(loop-unroll-full),early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)";

/// A program's GPU code.
pub struct Output {
    pub ptx: String,
    /// The code of each of the program's kernels.
    pub codes: Vec<Code>,
}

/// Compiles every kernel.
pub fn compile(program: &Program, options: &Options) -> Result<Output, Error> {
    let batches = batches::map(program, options, "PTX", |batch| compile_batch(batch, options));
    let (texts, codes): (Vec<Vec<String>>, Vec<Vec<Code>>) = batches.into_iter().collect::<Result<_, _>>()?;
    let mut codes = codes.concat();
    Ok(Output { ptx: ptx::arrange(&texts.concat(), &mut codes), codes })
}

/// The PTX of a batch's modules as LLVM writes it, and the code of each of its kernels.
fn compile_batch(batch: &Batch, options: &Options) -> Result<(Vec<String>, Vec<Code>), Error> {
    let (sm, features) = (architecture(options), features(batch.program, options));
    let machine = Machine::nvptx(&format!("sm_{sm}"), &features).map_err(Error::Llvm)?;
    let context = Context::create();
    let module = read(&context, batch, options)?;
    module.retarget(&machine);
    let questions = module.function(&builtin_symbol(Builtin::Architecture)).map(Value::calls).unwrap_or_default();
    questions.into_iter().for_each(|call| call.replace_with(call.ty().int(sm.into())));
    for kernel in batch.kernels {
        spread::over_group(&module, find(&module, kernel)?, &kernel.entry, MOST_SPREAD_BYTES);
    }
    let group_scoped =
        with_callers(definitions(&module).filter(|f| f.instructions().into_iter().any(atomic::is_group_scoped)));
    for function in definitions(&module) {
        lower(&module, function).map_err(|message| unsupported(&module, batch, function, message))?;
    }

    matrix::lower(&module, sm);

    // `on_gpu()` is a constant by now. Folding its branches drops the CPU's code, whose local variables would otherwise
    // take up shared memory.
    module.run_passes("function(instsimplify,simplifycfg)", &machine).map_err(Error::Llvm)?;
    let mut codes = Vec::new();
    for (index, kernel) in (batch.first..).zip(batch.kernels) {
        let local_bytes = local::lay_out(&module, find(&module, kernel)?);
        let local_bytes = local_bytes.map_err(|message| Error::Unsupported { kernel: index, message })?;
        let keeps_groups = group_scoped.contains(&find(&module, kernel)?);
        codes.push(Code { index: index as u32, local_bytes, keeps_groups, ..Code::default() });
    }
    module.simplify(SHAPE_LOOPS, &machine).map_err(Error::Llvm)?;
    definitions(&module).for_each(|function| unroll::for_registers(&module, function));
    for kernel in batch.kernels.iter().filter(|kernel| batch.is_thrifty(kernel)) {
        postpone::long_loops(&module, find(&module, kernel)?);
    }
    module.simplify(FLATTEN, &machine).map_err(Error::Llvm)?;
    libc::widen_short_copies(&module);
    for kernel in batch.kernels {
        ordering::prune(&module, find(&module, kernel)?);
    }

    let general = module.duplicate();
    let compact = batch.kernels.iter().any(|kernel| batch.is_thrifty(kernel)).then(|| module.duplicate());
    if definitions(&module).filter(|&function| postpone::resume(&module, function)).count() > 0 {
        module.simplify(UNROLL_POSTPONED, &machine).map_err(Error::Llvm)?;
    }
    for (kernel, code) in batch.kernels.iter().zip(&mut codes) {
        let kernel = &entry::with_register_limit(kernel, options.max_registers);
        let general = compact.as_ref().filter(|_| batch.is_thrifty(kernel)).unwrap_or(&general);
        entry::build_general(general, find(general, kernel)?, kernel, code);
        entry::build_tuned(&module, find(&module, kernel)?, kernel, code);
        code.is_pinned = kernel.entry.uses_groups || !code.folded.is_empty() || !code.steady.is_empty();
    }
    let finisher = Finisher { context: &context, batch, codes: &codes, sm, options };
    [&module, &general].into_iter().for_each(|module| finisher.keep_entries(module));
    module.link(general).map_err(Error::Llvm)?;
    let mut texts = vec![finisher.finish(&module, Effort::Full, &machine)?];
    if let Some(compact) = compact {
        let quick_machine = Machine::quick_nvptx(&format!("sm_{sm}"), &features).map_err(Error::Llvm)?;
        finisher.keep_entries(&compact);
        texts.push(finisher.finish(&compact, Effort::Brief, &quick_machine)?);
    }
    Ok((texts, codes))
}

fn definitions<'c>(module: &Module<'c>) -> impl Iterator<Item = Value<'c>> + use<'c> {
    module.functions().into_iter().filter(|function| !function.is_declaration())
}

fn find<'c>(module: &Module<'c>, kernel: &Kernel) -> Result<Value<'c>, Error> {
    module.function(&kernel.function).ok_or_else(|| Error::Llvm(format!("{} is missing", kernel.function)))
}

/// The newest known GPU that is no newer than the one asked for, or else the oldest.
fn target(options: &Options) -> (u32, u32) {
    let wanted = options.sm.unwrap_or(DEFAULT_SM);
    TARGETS.into_iter().rfind(|(sm, _)| *sm <= wanted).unwrap_or(TARGETS[0])
}

/// The GPU that code is built for, such as 80 for `sm_80`.
fn architecture(options: &Options) -> u32 {
    target(options).0
}

/// The PTX version, as LLVM spells it.
fn features(program: &Program, options: &Options) -> String {
    let version = target(options).1;
    let parameters = |kernel: &Kernel| kernel.entry.block_size.next_multiple_of(8) as usize + size_of::<Geometry>();
    let large = program.kernels.iter().any(|kernel| parameters(kernel) > CLASSIC_PARAMETERS);
    format!("+ptx{}", if large { version.max(81) } else { version })
}

fn read<'c>(context: &'c Context, batch: &Batch, options: &Options) -> Result<Module<'c>, Error> {
    let module = batch.read(context).map_err(Error::Llvm)?;
    if !options.debug {
        module.strip_debug_info();
        return Ok(module);
    }
    // Any more debug information than `.loc` directives would turn the driver's optimiser off. LLVM's C API cannot
    // change a compile unit's emission kind, so that is done in the module's text.
    module
        .run_passes("strip-nonlinetable-debuginfo", &Machine::nvptx("", "").map_err(Error::Llvm)?)
        .map_err(Error::Llvm)?;
    let relabel = |line: &str| match line.starts_with('!') {
        true => line.replace("emissionKind: LineTablesOnly", "emissionKind: DebugDirectivesOnly") + "\n",
        false => format!("{line}\n"),
    };
    Module::parse(context, module.text().lines().map(relabel).collect::<String>().as_bytes()).map_err(Error::Llvm)
}

/// Lowers all that is the same for both entries.
fn lower<'c>(module: &Module<'c>, function: Value<'c>) -> Result<(), String> {
    function.add_attribute(Slot::Function, Attribute::Flag("convergent"));
    for instruction in function.instructions() {
        legal::check_types(instruction)?;
        let lowered = builtin::lower(module, instruction)?
            || atomic::lower_native(module, instruction)
            || math::lower(module, instruction)
            || libc::lower(module, instruction)
            || super::gpu::conversion::lower(module, instruction);
        if !lowered {
            legal::check_call(instruction)?;
        }
    }
    dots::combine(module, function);
    Ok(())
}

/// The error for something in `function`, attributed to a kernel that is that function or calls it.
fn unsupported<'c>(module: &Module<'c>, batch: &Batch, function: Value<'c>, message: String) -> Error {
    let callers = with_callers([function]);
    let reaches = |kernel: &Kernel| module.function(&kernel.function).is_some_and(|f| callers.contains(&f));
    Error::Unsupported { kernel: batch.first + batch.kernels.iter().position(reaches).unwrap_or(0), message }
}
