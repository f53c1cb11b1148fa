//! Keeps a kernel within its share of the time that a file's CPU code may take to compile.
//!
//! Nearly all of that time goes into choosing instructions and registers, at a steady rate for each machine instruction.
//! So the budget is counted in those. Vectors that are wider than a register, scattered accesses and unrolling multiply
//! with each other, and can make a short kernel into tens of thousands.

use super::{
    super::{
        code::{LANE, calls},
        gang::Layout,
        target::Target,
    },
    CANONICAL, cost, memory,
    shapes::{Shape, Shapes},
    unrolling::{self, Choice},
};
use crate::{
    analysis::{Flow, UnrolledSizes, origins},
    backend::{Kernel, Options, batches::Batch},
    ir::{Module, Opcode, Value},
    symbols::builtin_of,
};
use generated::Builtin;
use std::ops::RangeInclusive;

/// The form of a kernel that its allowance pays for, the fastest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    Full,
    /// It is vectorised with one body, in which at most some short loops are unrolled.
    Compact,
    /// It only has the version that runs one work-item at a time.
    Scalar,
}

/// What a file's kernels share. LLVM makes 10,000 to 20,000 instructions in a second.
const BUDGET: u64 = 70_000;
/// The same where the flags name only GPUs.
const BUDGET_BESIDE_GPUS: u64 = 20_000;
/// What each kernel's scalar version is taken to use of that.
const FOR_SCALAR: u64 = 500;

/// What a kernel may take in its fastest form, even if its share is less. It is the larger figure in a file of up to
/// [`MANY_KERNELS`], and falls towards the smaller in one with more.
const ORDINARY: RangeInclusive<u64> = 600..=1500;
const MANY_KERNELS: u64 = 100;

/// How many machine instructions a kernel's vectorised version may have.
#[derive(Clone, Copy)]
pub struct Allowance {
    in_full: u64,
    compact: u64,
    /// Whether the kernel is plainly too large for either, so that it need not be examined.
    pub is_hopeless: bool,
    /// Whether the kernel and its file are so large that time is saved on its other version too.
    pub is_short: bool,
}

impl Allowance {
    /// Kernels share the budget by their sizes. A compact form is as long as its source, whatever unrolling would make of
    /// it, so an equal share will do for that too.
    pub fn of(batch: &Batch, kernel: &Kernel, options: &Options) -> Self {
        if options.names_cpu {
            return Allowance { in_full: u64::MAX, compact: u64::MAX, is_hopeless: false, is_short: false };
        }
        let count = batch.program.kernels.len() as u64;
        let budget = if options.names_gpus_alone { BUDGET_BESIDE_GPUS } else { BUDGET };
        let left = budget.saturating_sub(FOR_SCALAR * count);
        let share = (left * kernel.size as u64).checked_div(batch.program.size() as u64).unwrap_or(left);
        let ordinary = (ORDINARY.end() * MANY_KERNELS / count).clamp(*ORDINARY.start(), *ORDINARY.end());
        let is_hopeless = share == 0 && kernel.size as u64 > 4 * ordinary;
        Allowance {
            in_full: share.max(ordinary),
            compact: share.max(budget / count),
            is_hopeless,
            is_short: batch.is_thrifty(kernel),
        }
    }
}

/// A compact form unrolls the short loops that lie inside this many others, for the first number that fits.
const DEPTHS: [usize; 6] = [0, 1, 2, 3, 4, usize::MAX];

/// The instructions for one lane of a scattered access that the processor cannot make as a whole.
const FOR_EACH_LANE: u64 = 3;
/// The instructions for one register of a gather, a scatter or a call.
const FOR_EACH_REGISTER: u64 = 4;

pub struct Budget<'a, 'c> {
    pub module: &'a Module<'c>,
    pub function: Value<'c>,
    pub layout: &'a Layout,
    pub target: &'a Target,
    /// The width of a gang, as far as it is known.
    pub width: u32,
    pub allowance: Allowance,
}

impl<'c> Budget<'_, 'c> {
    /// Chooses for a function whose loops are about to be unrolled, and keeps some rolled if it must.
    pub fn plan(&self, passes: &dyn Fn(&str) -> Result<(), String>) -> Result<Plan, String> {
        let unrolled = unrolling::predict(self.function);
        let bodies = if unrolled.of(self.function.blocks()) <= cost::MOST_TO_WRITE_TWICE as u64 { 2 } else { 1 };
        // Most kernels fit even if every access is scattered, and need no analysis.
        let at_worst = |it: Value<'c>| {
            let is_dear = it.is_call() || memory::accessed(it).is_some();
            unrolled.copies(it.block()).saturating_mul(if is_dear {
                FOR_EACH_LANE * u64::from(self.width)
            } else {
                self.registers()
            })
        };
        let most = self.function.instructions().into_iter().map(at_worst).fold(0, u64::saturating_add);
        if most.saturating_mul(bodies) <= self.allowance.in_full {
            return Ok(Plan::Full);
        }
        passes(CANONICAL)?;
        let flow = Flow::of(self.function);
        if !flow.reducible {
            return Ok(Plan::Full);
        }
        let shapes = Shapes::of(self.module, &flow, self.layout, self.width, false);
        let is_private = |pointer| origins(pointer).iter().all(|origin| origin.is(Opcode::LLVMAlloca));
        let estimate = |unrolled: &UnrolledSizes<'c>| self.estimate(&flow, &shapes, unrolled, is_private);
        if estimate(&unrolling::predict(self.function)).saturating_mul(bodies) <= self.allowance.in_full {
            return Ok(Plan::Full);
        }
        let mut choices = DEPTHS.into_iter().map(|depth| Choice::deep_loops(self.function, depth));
        let Some(choice) = choices.find(|choice| estimate(&choice.sizes) <= self.allowance.compact) else {
            return Ok(Plan::Scalar);
        };
        choice.apply(self.module);
        Ok(Plan::Compact)
    }

    /// Whether a function that is ready to be written for a gang is far longer than was foreseen. It can be where the
    /// length of a loop was not plain, or a private array has become scattered.
    pub fn is_overrun(&self, flow: &Flow<'c>, shapes: &Shapes<'c>) -> bool {
        let limit = self.allowance.in_full.max(self.allowance.compact).saturating_mul(2);
        self.estimate(flow, shapes, &UnrolledSizes::default(), |_| false) > limit
    }

    /// How many registers a vector of 32-bit values takes.
    fn registers(&self) -> u64 {
        self.width.div_ceil(self.target.lanes()).into()
    }

    /// About how many machine instructions one vectorised body takes.
    fn estimate(
        &self,
        flow: &Flow<'c>,
        shapes: &Shapes<'c>,
        unrolled: &UnrolledSizes<'c>,
        is_private: impl Fn(Value<'c>) -> bool,
    ) -> u64 {
        let (width, registers) = (u64::from(self.width), self.registers());
        let scattered = cost::scattered_accesses(self.module, flow, shapes);
        let weigh = |it: Value<'c>| {
            let copies = unrolled.copies(it.block());
            let by_lanes = |ty| match self.target.scatters_elements(self.module.size_of(ty), it.is(Opcode::LLVMStore)) {
                true => FOR_EACH_REGISTER * registers,
                false => FOR_EACH_LANE * width,
            };
            let each = match memory::accessed(it) {
                // Unrolling turns private arrays into values, and counters into constants.
                Some((pointer, _)) if is_private(pointer) => registers * u64::from(copies == 1),
                Some((_, ty)) if scattered.contains(&it) => by_lanes(ty),
                // Such an access has a scattered form too, for a gang whose indices wrap around or that is not full.
                Some((pointer, ty)) if !shapes.is_uniform(pointer) => {
                    let has_two =
                        shapes.of_value(pointer).is_guarded() || !self.target.masks_elements(self.module.size_of(ty));
                    registers + if has_two { by_lanes(ty) } else { 0 }
                }
                // Each register of the result may take lanes from each of the source's.
                _ if builtin_of(it) == Some(Builtin::Shuffle) => registers * (registers + 1),
                _ if it.is(Opcode::LLVMGetElementPtr) && is_private(it) || it.is(Opcode::LLVMPHI) => 0,
                _ if shapes.of_value(it) != Shape::Varying || calls(it, LANE) => u64::from(copies == 1),
                _ if it.callee().is_some_and(|callee| !callee.is_intrinsic()) => FOR_EACH_REGISTER * registers,
                _ => registers,
            };
            each.saturating_mul(copies)
        };
        flow.instructions().into_iter().map(weigh).fold(0, u64::saturating_add)
    }
}
