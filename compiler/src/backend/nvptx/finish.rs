//! Optimises a module that has its entries, and turns it into PTX.

use super::{
    Error, NVVM, Options, anchors, chains, definitions, early, guards, jumps, legal, libc, libdevice, matrix,
    precision, shuffles, unsupported,
};
use crate::{
    analysis::with_callees,
    backend::{batches::Batch, gpu::unroll},
    ir::{Attribute, Context, Linkage, Machine, Module, Opcode::*, Slot, Value},
};
use attrrt_abi::nvptx::Code;

/// From this GPU on, one instruction can compute two `float` values.
const FIRST_WITH_PAIRS_OF_FLOATS: u32 = 100;

/// Unrolls the loops that can be shown to run only a few times, though their length is not known.
const UNROLL_SHORT: &str = "function(loop-unroll<O3;upperbound;no-partial;no-runtime;no-peeling>)";

/// LLVM's usual pipeline, then the inference of address spaces and of alignment. The alignment of local memory shows
/// only once its address space is known. Constants must have their own space by then (`generic-to-nvvm`), or a pointer
/// that is either to a constant or to a private array would be taken to be private.
const OPTIMISE: &str = "default<O3>,generic-to-nvvm,function(infer-address-spaces,infer-alignment)";

/// Takes the place of [`OPTIMISE`] for the general entry of a large kernel in a large program. It makes one round of
/// what matters most on a GPU, and the driver's compiler optimises the result again.
const OPTIMISE_BRIEFLY: &str = "globaldce,always-inline,generic-to-nvvm,function(nvvm-intr-range,sroa,infer-address-spaces,\
    early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),loop-unroll<O2>,sroa,instsimplify,\
    simplifycfg,infer-address-spaces,infer-alignment),globaldce";

/// How much time a module is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Full,
    Brief,
}

/// Takes a batch's modules from their entries to PTX.
pub struct Finisher<'a, 'c> {
    pub context: &'c Context,
    pub batch: &'a Batch<'a>,
    pub codes: &'a [Code],
    pub sm: u32,
    pub options: &'a Options,
}

impl<'c> Finisher<'_, 'c> {
    /// Erases the kernels' functions that are left, and makes all but the entries internal.
    pub fn keep_entries(&self, module: &Module<'c>) {
        let is_kernel = |name: &str| self.batch.kernels.iter().any(|kernel| kernel.function == name);
        let is_entry =
            |name: &str| self.codes.iter().any(|code| code.general.name == name || code.tuned.entry.name == name);
        for global in module.functions().into_iter().chain(module.variables()).filter(|each| !each.is_declaration()) {
            // A tuned entry has its kernel's name, but a second parameter.
            if is_kernel(&global.name()) && global.params().len() == 1 {
                global.erase();
            } else if !is_entry(&global.name()) {
                global.set_linkage(Linkage::LLVMInternalLinkage);
            }
        }
    }

    pub fn finish(&self, module: &Module<'c>, effort: Effort, machine: &Machine) -> Result<String, Error> {
        if effort == Effort::Full {
            module.run_passes(UNROLL_SHORT, machine).map_err(Error::Llvm)?;
        }
        definitions(module).for_each(|function| unroll::for_loads(module, function, &NVVM));
        matrix::finish(module);
        libdevice::link(self.context, module, machine, self.sm, self.options)?;
        self.keep_entries(module);
        precision::apply(module, self.options);

        module.verify().map_err(Error::Llvm)?;
        // This attribute turns off the search for pairs, and would later keep loads from being joined.
        const UNPAIRED: &str = "noimplicitfloat";
        if self.sm < FIRST_WITH_PAIRS_OF_FLOATS {
            let large = self.batch.kernels.iter().filter(|kernel| self.batch.is_thrifty(kernel));
            for entry in large.filter_map(|kernel| module.function(&kernel.function)) {
                if !with_callees([entry]).into_iter().flat_map(Value::instructions).any(has_form_for_pairs) {
                    entry.add_attribute(Slot::Function, Attribute::Flag(UNPAIRED));
                }
            }
        }
        let pipeline = if effort == Effort::Full { OPTIMISE } else { OPTIMISE_BRIEFLY };
        module.run_passes(pipeline, machine).map_err(Error::Llvm)?;
        definitions(module).for_each(|function| function.remove_attribute(Slot::Function, UNPAIRED));
        if let Some(function) = legal::user_of_cycle(module) {
            let message = "an NVIDIA GPU cannot have a constant that holds its own address; store an index instead";
            return Err(unsupported(module, self.batch, function, message.into()));
        }
        libc::split_long_copies(module);
        shuffles::simplify(module);
        for function in definitions(module) {
            guards::restore(function);
            chains::cut(function);
            jumps::simplify(module, function, machine)
                .map_err(|message| unsupported(module, self.batch, function, message))?;
            anchors::place(module, function);
        }
        for code in self.codes {
            if let (Some(entry), Some(reads)) = (module.function(&code.tuned.entry.name), &code.early_reads) {
                early::mark(module, entry, reads);
            }
        }
        machine.assembly(module).map_err(Error::Llvm)
    }
}

/// Whether a GPU can do two of an instruction at once. Without one, the search for pairs finds nothing, and takes a third
/// of the optimiser's time in a long kernel.
fn has_form_for_pairs(instruction: Value) -> bool {
    let (ty, opcode) = (instruction.ty().scalar(), instruction.opcode());
    let computes =
        instruction.is_call() || matches!(opcode, Some(LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFNeg | LLVMFPTrunc));
    computes && ty.float_bits() == Some(16)
}
