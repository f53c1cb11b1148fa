//! Hands a kernel that was compiled with `-fsanitize=sycl` to the checker.

use super::{
    Fault,
    crash::Running,
    environment::Environment,
    launch::{describe, is_runnable},
};
use crate::{
    checker::{
        Kind,
        launch::{self, HOOKS, Notes, Run},
    },
    driver::{Launch, Memory},
};
use attrrt_abi::{
    checker::{Checked, Context, Turn},
    cpu::{self, Code, Failure, MEMORY_ALIGN},
};
use std::{ffi::c_void, ptr, sync::Arc};

impl From<Memory> for Kind {
    fn from(kind: Memory) -> Kind {
        match kind {
            Memory::Device => Kind::Device,
            Memory::Host => Kind::Host,
            Memory::Shared => Kind::Shared,
        }
    }
}

/// # Safety
/// As for [`super::launch`]. `scratch` is the address and the size of the launch's scratch memory.
pub unsafe fn run(
    (functions, code, checked): (*const *const c_void, &Code, &Arc<Checked>),
    Launch { kernel, block, shape, .. }: Launch,
    notes: &Notes,
    scratch: (usize, usize),
) -> Result<(), Fault> {
    let version = code.versions.first().filter(|version| is_runnable(version)).ok_or(Fault::NoCode)?;
    // SAFETY: the caller vouches for the table, whose entries the compiler gave these types.
    let (turn, constants) = unsafe {
        let constants = (*functions.add(checked.constants as usize)).cast::<[usize; 2]>();
        let constants = (0..).map(|index| constants.add(index)).take_while(|pair| *pair.cast::<usize>() != 0);
        (
            *functions.cast::<Turn>().add(version.function as usize),
            constants.map(|pair| (*pair).into()).collect::<Vec<_>>(),
        )
    };

    // The work-group variables, the local memory, the frames and the block, with room between them.
    let local = shape.local.unwrap_or([1; 3]).map(u64::from);
    let frames = if version.waits { local.iter().product() } else { 1 };
    let sizes =
        [code.variable_bytes, shape.local_bytes, version.frame_bytes.saturating_mul(frames), block.len() as u64];
    let padded = sizes.map(|bytes| (bytes.min(1 << 48) as usize + 1).next_multiple_of(MEMORY_ALIGN));
    let (mut memory, align) = (Vec::<u8>::new(), MEMORY_ALIGN.max(kernel.block_align as usize));
    memory.try_reserve_exact(padded.iter().sum::<usize>() + 2 * align).map_err(|_| Fault::OutOfMemory)?;
    let aligned = |pointer: *mut u8| pointer.map_addr(|address| address.next_multiple_of(align));
    let local_memory = aligned(memory.as_mut_ptr()).wrapping_add(padded[0]);
    let frames = local_memory.wrapping_add(padded[1]);
    let own_block = aligned(frames.wrapping_add(padded[2]));
    // SAFETY: the block's copy lies within the memory.
    unsafe { own_block.copy_from(block.as_ptr(), block.len()) };

    let cpu = cpu::Context {
        global_size: shape.global,
        global_offset: shape.offset,
        local_size: local,
        group_count: [0, 1, 2].map(|axis| shape.global[axis] / local[axis]),
        local_memory,
        frames,
        frames_end: frames.wrapping_add(sizes[2] as usize),
        streaming: false,
    };
    let mut context = Context { cpu, state: ptr::null_mut(), hooks: HOOKS, clock: ptr::null_mut(), quick: ptr::null() };
    let mut failure = Failure { expression: ptr::null(), file: ptr::null(), line: 0, function: ptr::null() };
    let stride = if version.waits { version.frame_bytes as usize } else { 0 };
    let (uses_groups, is_packed) = (kernel.uses_groups, code.packed);
    let running = Running::start(kernel, shape, 0, shape.local.is_some());
    let give_turn = |run: &mut Run, lane: usize, id: [u64; 3], group: [u64; 3], resume: u32, count: u32| {
        let [x, y, z] = match () {
            () if !uses_groups => [0, 1, 2].map(|axis| group[axis] * local[axis] + id[axis]),
            () if is_packed => [lane as u64, 0, 0],
            () => id,
        };
        let (frame, [gx, gy, gz]) = (frames.wrapping_add(lane * stride), group);
        running.at(group, count.into());
        run.lend(&mut context);
        // SAFETY: the work-item lies within the launch, and has its frame. The caller vouches for the rest.
        unsafe { turn(own_block, &context, &mut failure, frame, frame, resume, count, x, y, z, gx, gy, gz) }
    };

    let private = [constants, vec![(frames.addr(), sizes[2] as usize), (own_block.addr(), block.len())]].concat();
    let (ids, sub_group_size, local_memory) = (&kernel.ids, code.sub_group, local_memory.addr());
    let launch = launch::Launch { ids, checked, notes, shape, sub_group_size, block, local_memory, scratch, private };
    let _environment = Environment::enter();
    // SAFETY: a kernel that fails has passed these strings to `__assert_fail`.
    if launch::run(launch, give_turn) { Ok(()) } else { Err(unsafe { describe(&failure) }) }
}
