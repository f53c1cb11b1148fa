//! Running one kernel: picks a version of its code and deals its rows out to the pool.

use super::{crash::Running, properties::properties, verbatim};
use crate::host::{affinity, pool};
use attrrt_abi::{
    Kernel, Shape,
    cpu::{Code, Context, Failure, Function, Level, MEMORY_ALIGN, Version, turned},
};
use std::{
    ffi::{CStr, c_char, c_void},
    fmt,
    ops::Range,
    ptr,
    sync::{LazyLock, OnceLock},
};

/// About the fewest instructions to hand to another thread. Running fewer is quicker than the handing over.
const GRAIN_COST: u64 = 16_000;

/// The least cache that each thread is taken to have. A large processor has several last-level caches, each for a few
/// cores, so the size of one understates what a launch on all cores can keep.
const CACHE_PER_THREAD: u64 = 4 << 20;

/// Whether `ATTRCC_CPU_SCALAR=1` asks for one work-item at a time.
pub(super) static SCALAR: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("ATTRCC_CPU_SCALAR").is_some_and(|on| on == "1"));

static LEVEL: LazyLock<Level> = LazyLock::new(Level::of_this_machine);

/// Why a launch failed. Its text is fit to show to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The kernel has no code that this processor can run.
    NoCode,
    /// The launch has more work-items than can be counted.
    TooLarge,
    /// The work-group's local and private memory could not be allocated.
    OutOfMemory,
    /// A work-item trapped.
    Trap,
    /// An `assert` failed; this is its message.
    Assert(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Fault::NoCode => "the kernel was not compiled for this processor; check -march and -fsycl-targets",
            Fault::TooLarge => "the launch has too many work-items",
            Fault::OutOfMemory => "there is not enough memory for the kernel's local and private variables",
            Fault::Trap => "the kernel stopped at a trap, an abort or a throw in a system header",
            Fault::Assert(message) => message,
        })
    }
}

impl std::error::Error for Fault {}

/// Runs `kernel` over `shape`, and returns when it has finished or failed.
///
/// # Safety
///
/// `functions` must be the `addresses` of the loaded image that lists `kernel`, and `block` a valid argument block
/// for it, at any alignment. `shape` must respect the kernel's limits and the device's.
pub unsafe fn launch(
    functions: *const *const c_void,
    kernel: &Kernel,
    code: Option<&Code>,
    block: &[u8],
    shape: &Shape,
) -> Result<(), Fault> {
    let code = code.filter(|_| !functions.is_null()).ok_or(Fault::NoCode)?;
    let shape = &as_seen_by(code, shape);
    if let Some(verbatim) = &code.verbatim {
        // SAFETY: the caller vouches for all of it.
        return unsafe { verbatim::launch(functions, kernel, (code, verbatim), block, shape, &[]) };
    }
    let version = choose(code, shape, kernel.uses_groups).ok_or(Fault::NoCode)?;
    // SAFETY: the caller vouches for the table, whose entries the compiler gave this type.
    let function = unsafe { *functions.cast::<Function>().add(version.function as usize) };

    let align = kernel.block_align.max(1) as usize;
    let mut moved = Vec::new();
    let block = if block.as_ptr().addr().is_multiple_of(align) {
        block
    } else {
        moved.resize(block.len() + align, 0);
        let start = moved.as_ptr().align_offset(align);
        moved[start..][..block.len()].copy_from_slice(block);
        &moved[start..][..block.len()]
    };

    let plan = Plan::new(code, version, shape, kernel.uses_groups).ok_or(Fault::TooLarge)?;
    let fault = OnceLock::new();
    pool::run(plan.units, plan.grain, &|chunks| {
        let _environment = (!code.only_integers).then(super::environment::Environment::enter);
        let running = Running::start(kernel, shape, code.turned_axis, kernel.uses_groups);
        let mut memory = Vec::new();
        let context = plan.context(&mut memory).inspect_err(|error| drop(fault.set(error.clone())));
        for chunk in chunks {
            if let (Ok(context), None) = (&context, fault.get()) {
                // SAFETY: the caller vouches for the block, and the context has the memory that the version asks for.
                if let Err(error) = unsafe { plan.run(function, block, context, chunk, &running) } {
                    drop(fault.set(error));
                }
            }
        }
        if plan.streaming {
            // SAFETY: every x86-64 processor has it.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    });
    fault.into_inner().map_or(Ok(()), Err)
}

/// A shape with its axes in the order that some code takes them in.
#[inline]
pub(super) fn as_seen_by(code: &Code, shape: &Shape) -> Shape {
    let [global, offset] = [shape.global, shape.offset].map(|values| turned(values, code.turned_axis));
    Shape { global, offset, local: shape.local.map(|sizes| turned(sizes, code.turned_axis)), ..*shape }
}

/// The fastest version for this processor. Gangs lie along x, so rows of one work-item are best run one at a time.
pub(super) fn choose<'a>(code: &'a Code, shape: &Shape, uses_groups: bool) -> Option<&'a Version> {
    let length = |[x, y, z]: [u32; 3]| u64::from(if code.packed { x * y * z } else { x });
    let row = shape.local.filter(|_| uses_groups).map_or(shape.global[0], length);
    let scalar = *SCALAR || row == 1;
    let one_row = shape.local.is_none_or(|[_, y, z]| y == 1 && z == 1);
    let suits = |version: &&Version| (version.width == 1 || !scalar) && (one_row || !version.one_row);
    code.versions.iter().filter(|version| is_runnable(version)).find(suits)
}

pub(super) fn is_runnable(version: &Version) -> bool {
    version.level <= *LEVEL
}

/// Whether so much data would push itself out of the caches before anything could read it back.
fn overflows_cache(bytes: u64) -> bool {
    bytes > CACHE_PER_THREAD * affinity::threads() as u64 && bytes > properties().cache_bytes
}

/// A launch cut into units: work-groups, or gangs where the kernel has no use for groups.
struct Plan<'a> {
    shape: &'a Shape,
    local: [u64; 3],
    /// The number of positions, as the kernel's function counts them, along each axis.
    positions: [u64; 3],
    positions_per_unit: u64,
    units_per_row: u64,
    units: u64,
    grain: u64,
    streaming: bool,
    /// The sizes of a thread's work-group variables, work-group memory and frames.
    bytes: [usize; 3],
}

impl<'a> Plan<'a> {
    fn new(code: &Code, version: &Version, shape: &'a Shape, uses_groups: bool) -> Option<Self> {
        let width = u64::from(version.width);
        let local = shape.local.filter(|_| uses_groups).unwrap_or([1; 3]).map(u64::from);
        let positions = [0, 1, 2].map(|axis| shape.global[axis] / local[axis]);
        let positions_per_unit = if uses_groups { 1 } else { width };
        let units_per_row = positions[0].div_ceil(positions_per_unit);
        let [x, y, z] = local;
        let gangs = if code.packed { (x * y * z).div_ceil(width) } else { x.div_ceil(width) * y * z };
        // A vector instruction costs about as much as one scalar instruction for every four lanes.
        let unit_cost = code.cost.map_or(GRAIN_COST, |cost| u64::from(cost.max(1)) * gangs * width.div_ceil(4));
        let frames = version.frame_bytes.checked_mul(if version.waits { gangs } else { 1 })?;
        let padded = |bytes: u64| usize::try_from(bytes).ok()?.checked_next_multiple_of(MEMORY_ALIGN);
        Some(Plan {
            shape,
            local,
            positions,
            positions_per_unit,
            units_per_row,
            units: units_per_row.checked_mul(positions[1])?.checked_mul(positions[2])?,
            grain: GRAIN_COST.div_ceil(unit_cost),
            streaming: overflows_cache(
                shape.global.iter().fold(code.streamed_bytes.into(), |bytes, &n| n.saturating_mul(bytes)),
            ),
            bytes: [padded(code.variable_bytes)?, padded(shape.local_bytes)?, padded(frames)?],
        })
    }

    /// One thread's context, which points into the spare capacity of `memory`.
    fn context(&self, memory: &mut Vec<u8>) -> Result<Context, Fault> {
        let [variables, local, frames] = self.bytes;
        let total = variables.saturating_add(local).saturating_add(frames);
        if total > 0 {
            memory.try_reserve_exact(total.saturating_add(MEMORY_ALIGN)).map_err(|_| Fault::OutOfMemory)?;
        }
        let start = memory.as_mut_ptr().map_addr(|address| address.next_multiple_of(MEMORY_ALIGN));
        Ok(Context {
            global_size: self.shape.global,
            global_offset: self.shape.offset,
            local_size: self.local,
            group_count: self.positions,
            local_memory: start.wrapping_add(variables),
            frames: start.wrapping_add(variables + local),
            frames_end: start.wrapping_add(total),
            streaming: self.streaming,
        })
    }

    /// # Safety
    ///
    /// `function` must be the version that this plan was made for, and `block` valid for it.
    unsafe fn run(
        &self,
        function: Function,
        block: &[u8],
        context: &Context,
        units: Range<u64>,
        running: &Running,
    ) -> Result<(), Fault> {
        let mut failure = Failure { expression: ptr::null(), file: ptr::null(), line: 0, function: ptr::null() };
        let (row, mut first) = (units.start / self.units_per_row, units.start % self.units_per_row);
        let (mut y, mut z) = (row % self.positions[1], row / self.positions[1]);
        let mut left = units.end - units.start;
        while left > 0 {
            let count = left.min(self.units_per_row - first);
            let begin = first * self.positions_per_unit;
            let end = self.positions[0].min((first + count).saturating_mul(self.positions_per_unit));
            running.at([begin, y, z], end - begin);
            // SAFETY: the stretch lies within the launch, and the caller vouches for the rest.
            if unsafe { function(block.as_ptr(), context, &mut failure, begin, end, y, z) } != 0 {
                // SAFETY: the kernel passed these strings to `__assert_fail`.
                return Err(unsafe { describe(&failure) });
            }
            (left, first) = (left - count, 0);
            (y, z) = if y + 1 == self.positions[1] { (0, z + 1) } else { (y + 1, z) };
        }
        Ok(())
    }
}

/// # Safety
///
/// Each of the failure's pointers must be null or a C string.
pub(super) unsafe fn describe(failure: &Failure) -> Fault {
    if failure.expression.is_null() {
        return Fault::Trap;
    }
    // SAFETY: the caller vouches for each pointer that is not null.
    let text = |text: *const c_char| if text.is_null() { c"?" } else { unsafe { CStr::from_ptr(text) } };
    let [file, function, expression] =
        [failure.file, failure.function, failure.expression].map(|part| text(part).to_string_lossy());
    Fault::Assert(format!("{file}:{}: {function}: Assertion `{expression}' failed.", failure.line))
}
