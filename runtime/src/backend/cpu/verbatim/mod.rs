//! Runs verbatim code, which was compiled for a debugger or with instrumentation: see [`attrrt_abi::verbatim`].

mod memory;
mod services;
mod team;

use super::{Fault, environment::Environment};
use crate::host::{pool, tools};
use attrrt_abi::{Kernel, Shape, cpu, verbatim};
use std::{ffi::c_void, ops::Range, sync::OnceLock};
use team::Team;

/// The fewest work-items to hand to another thread.
const GRAIN_ITEMS: u64 = 64;

/// What the threads of a launch have in common.
struct Launch<'a> {
    kernel: &'a Kernel,
    code: &'a verbatim::Code,
    function: verbatim::Function,
    sub_group: u32,
    block: &'a [u8],
    shape: &'a Shape,
    accessors: &'a [Range<usize>],
    /// The size of a work-group and their number. Without a size, each work-item is one.
    local: [u64; 3],
    groups: [u64; 3],
}

/// Each of `accessors`, which are parts of the launch's local memory, gets an allocation of its own instead.
///
/// # Safety
/// As for [`super::launch`].
pub unsafe fn launch(
    functions: *const *const c_void,
    kernel: &Kernel,
    (outer, code): (&cpu::Code, &verbatim::Code),
    block: &[u8],
    shape: &Shape,
    accessors: &[Range<usize>],
) -> Result<(), Fault> {
    // SAFETY: the caller vouches for the table, whose entry the compiler gave this type.
    let function = unsafe { *functions.cast::<verbatim::Function>().add(code.function as usize) };
    let local = shape.local.unwrap_or([1; 3]).map(u64::from);
    let groups = [0, 1, 2].map(|axis| shape.global[axis] / local[axis]);
    let launch =
        Launch { kernel, code, function, sub_group: outer.sub_group.max(1), block, shape, accessors, local, groups };
    let count = groups.into_iter().try_fold(1, u64::checked_mul).ok_or(Fault::TooLarge)?;

    // Under a debugger one thread runs all the work-groups in order. Otherwise each step that the user takes would end
    // with another thread at the same breakpoint.
    let grain = GRAIN_ITEMS.div_ceil(local.iter().product());
    let grain = if count / 2 >= grain && tools::is_debugged() { count } else { grain };
    let fault = OnceLock::new();
    let run = |chunks: &mut dyn Iterator<Item = Range<u64>>| {
        let _environment = Environment::enter();
        // SAFETY: the caller vouches for the code and the block.
        let team = unsafe { Team::new(&launch) }?;
        team.run(chunks.flatten().take_while(|_| fault.get().is_none()))
    };
    pool::run(count, grain, &|chunks| {
        if let Err(error) = run(chunks) {
            drop(fault.set(error));
        }
        chunks.for_each(drop);
    });
    fault.into_inner().map_or(Ok(()), Err)
}
