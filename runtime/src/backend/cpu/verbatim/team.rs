//! Runs work-groups on one thread, with a fiber for each work-item.
//!
//! Work-items take turns in order, each up to its next wait. While any waits for its sub-group, those at a work-group
//! barrier stay there. Since each has its own stack, a debugger that steps over a barrier stays with its work-item.

use super::{
    Launch,
    memory::{Allocation, GroupMemory},
    services::SERVICES,
};
use crate::{
    backend::cpu::{Fault, crash::Running},
    host::fibers::Fibers,
};
use attrrt_abi::verbatim::{Item, Wait};
use std::cell::{Cell, UnsafeCell};

/// The stack that is added to a kernel's own, for the C library, a sanitizer's report and signal handlers.
const SPARE_STACK_BYTES: u64 = 128 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// It has not started, or has returned.
    Idle,
    Waiting {
        wait: Wait,
        value: u32,
        lane: u32,
    },
    /// Its wait is over, with this result.
    Ready(u32),
}

/// What one thread needs for a launch.
pub struct Team<'a> {
    pub launch: &'a Launch<'a>,
    /// The argument block, at the alignment that it needs.
    pub block: Allocation,
    pub memory: GroupMemory,
    pub fibers: Fibers,
    fault: Cell<Option<Fault>>,
}

/// A work-item of the running work-group. The code's pointer to the item is also one to this.
#[repr(C)]
pub struct Member<'a> {
    item: UnsafeCell<Item>,
    pub team: &'a Team<'a>,
    fiber: usize,
    state: Cell<State>,
}

impl<'a> Team<'a> {
    /// # Safety
    /// The launch's block is valid for its code.
    pub unsafe fn new(launch: &'a Launch) -> Result<Self, Fault> {
        let count = if launch.code.waits { launch.local.iter().product() } else { 1_u64 };
        let stack_bytes = launch.code.stack_bytes.saturating_add(SPARE_STACK_BYTES);
        let mut block = launch.block.to_vec();
        let mut team = || {
            let mut memory = GroupMemory::new(launch.shape.local_bytes as usize)?;
            memory.set_apart(launch.accessors, launch.kernel, &mut block)?;
            Some(Team {
                launch,
                block: Allocation::new(launch.block.len(), launch.kernel.block_align as usize)?,
                memory,
                fibers: Fibers::new(count as usize, stack_bytes as usize)?,
                fault: Cell::new(None),
            })
        };
        let team = team().ok_or(Fault::OutOfMemory)?;
        // SAFETY: the allocation is new, and has the block's size.
        unsafe { (team.block.0.start as *mut u8).copy_from(block.as_ptr(), block.len()) };
        Ok(team)
    }

    /// Runs the work-groups with these linear ids.
    pub fn run(&self, groups: impl Iterator<Item = u64>) -> Result<(), Fault> {
        let Launch { kernel, shape, local, .. } = *self.launch;
        let running = Running::start(kernel, shape, 0, false);
        let members: Vec<Member> = (0..local.iter().product()).map(|index| self.member(index)).collect();
        for group in groups {
            let group = position(group, self.launch.groups);
            for member in &members {
                member.join(group);
                member.take_turn(&running)?;
            }
            while self.end_waits(&members) {
                let is_ready = |member: &&Member| matches!(member.state.get(), State::Ready(_));
                members.iter().filter(is_ready).try_for_each(|member| member.take_turn(&running))?;
            }
        }
        Ok(())
    }

    fn member(&self, index: u64) -> Member<'_> {
        let Launch { shape, local, groups, sub_group, code, .. } = *self.launch;
        let item = Item {
            global_id: [0; 3],
            offset_id: [0; 3],
            group_id: [0; 3],
            local_id: reversed(position(index, local)),
            global_size: reversed(shape.global),
            global_offset: reversed(shape.offset),
            local_size: reversed(local),
            group_count: reversed(groups),
            sub_group_width: sub_group,
            sub_group_lane: index as u32 % sub_group,
            local_memory: self.memory.launched.0.start as _,
            spare: 0,
            services: &SERVICES,
        };
        let fiber = if code.waits { index as usize } else { 0 };
        Member { item: item.into(), team: self, fiber, state: State::Idle.into() }
    }

    /// Ends the waits for sub-groups or, if there are none, those for the work-group. Returns whether there were any.
    fn end_waits(&self, members: &[Member]) -> bool {
        let mut has_ended = false;
        for lanes in members.chunks(self.launch.sub_group as usize) {
            let (mut values, mut votes) = ([0; u32::BITS as usize], 0);
            for (lane, member) in lanes.iter().enumerate() {
                if let State::Waiting { wait, value, .. } = member.state.get() {
                    values[lane] = value;
                    votes |= u32::from(wait == Wait::Ballot && value != 0) << lane;
                }
            }
            for member in lanes {
                member.state.set(State::Ready(match member.state.get() {
                    State::Waiting { wait: Wait::Shuffle, lane, .. } => values[(lane % self.launch.sub_group) as usize],
                    State::Waiting { wait: Wait::Ballot, .. } => votes,
                    _ => continue,
                }));
                has_ended = true;
            }
        }
        if !has_ended {
            for member in members.iter().filter(|member| member.state.get() != State::Idle) {
                member.state.set(State::Ready(0));
                has_ended = true;
            }
        }
        has_ended
    }
}

impl Member<'_> {
    /// Makes this the same work-item of another work-group.
    fn join(&self, group: [u64; 3]) {
        // SAFETY: the work-item is not running, so nothing else refers to the item.
        let item = unsafe { &mut *self.item.get() };
        (item.group_id, item.spare) = (reversed(group), 0);
        item.global_id = [0, 1, 2].map(|index| item.group_id[index] * item.local_size[index] + item.local_id[index]);
        item.offset_id = [0, 1, 2].map(|index| item.global_id[index].wrapping_add(item.global_offset[index]));
    }

    /// Starts or resumes the work-item, and returns at its next wait or at its end.
    fn take_turn(&self, running: &Running) -> Result<(), Fault> {
        let team = self.team;
        // SAFETY: this is not on a fiber. An idle work-item's fiber is free, since one that waits shares its own with no
        // other. `Team::new`'s caller vouches for the code.
        unsafe {
            running.at(reversed((*self.item.get()).global_id), 1);
            match self.state.get() {
                State::Idle => team.fibers.start(self.fiber, move || {
                    (team.launch.function)(team.block.0.start as _, std::ptr::from_ref(self).cast_mut().cast());
                    self.state.set(State::Idle);
                }),
                _ => team.fibers.resume(self.fiber),
            }
        }
        team.fault.take().map_or(Ok(()), Err)
    }

    /// # Safety
    /// The caller is this work-item.
    pub unsafe fn wait(&self, wait: Wait, value: u32, lane: u32) -> u32 {
        self.state.set(State::Waiting { wait, value, lane });
        // SAFETY: a work-item runs on its fiber.
        unsafe { self.team.fibers.suspend(self.fiber) };
        if let State::Ready(result) = self.state.get() { result } else { 0 }
    }

    /// Abandons the work-group.
    ///
    /// # Safety
    /// The caller is this work-item.
    pub unsafe fn fail(&self, fault: Fault) -> ! {
        self.team.fault.set(Some(fault));
        // SAFETY: a work-item runs on its fiber.
        unsafe { self.team.fibers.suspend(self.fiber) };
        unreachable!("a work-item that failed was resumed")
    }
}

/// The x, y and z of a linear id.
fn position(linear: u64, [width, height, _]: [u64; 3]) -> [u64; 3] {
    [linear % width, linear / width % height, linear / width / height]
}

fn reversed([x, y, z]: [u64; 3]) -> [u64; 3] {
    [z, y, x]
}
