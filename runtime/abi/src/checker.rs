//! How a kernel that was compiled with `-fsanitize=sycl` is called, and what it tells the runtime.
//!
//! The runtime gives each work-item its *turns*: a turn lasts until the work-item waits or ends. During one, the code
//! calls a hook before each access. A *site* is one such call in the kernel.

use crate::cpu::{self, Failure};
use serde::{Deserialize, Serialize};
use std::ffi::c_void;

/// The most bytes that an access may have if it is to go on at the address that a hook returns.
pub const SPARE_BYTES: usize = 4096;

/// What the table says of a checked kernel. Its one version is a [`Turn`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checked {
    /// Each place that a site refers to, as `file:line:column`.
    pub places: Vec<String>,
    /// For each site, the positions in `places` of where the program has it, and then of the calls that led there.
    pub sites: Vec<Vec<u32>>,
    /// Whether the kernel is written for each group's first work-item alone.
    pub is_hierarchical: bool,
    /// Whether one call may run several work-items of a row. It then moves the [`Clock`] on from each to the next.
    pub runs_rows: bool,
    /// The position in the image's `addresses` of the constants that the code can point to: the address and the size of
    /// each, and then a null.
    pub constants: u32,
}

/// Runs one work-item from `resume`, which is 0 at first. Returns [`cpu::DONE`], [`cpu::FAILED`] or the next `resume`.
///
/// `saved` and `private` are both the work-item's frame, and `count` is 1 unless it [runs rows](Checked::runs_rows).
/// `x`, `y` and `z` are its place in the group
/// if the kernel uses groups, and otherwise in the launch. In [packed](cpu::Code::packed) code, `x` counts through the
/// whole group.
pub type Turn = unsafe extern "C" fn(
    block: *const u8,
    context: *const Context,
    failure: *mut Failure,
    saved: *mut u8,
    private: *mut u8,
    resume: u32,
    count: u32,
    x: u64,
    y: u64,
    z: u64,
    group_x: u64,
    group_y: u64,
    group_z: u64,
) -> u32;

#[repr(C)]
pub struct Context {
    pub cpu: cpu::Context,
    /// The first argument of every hook.
    pub state: State,
    pub hooks: Hooks,
    pub clock: *mut Clock,
    /// One for each site.
    pub quick: *const Quick,
}

/// A *stamp* stands for one access. From the top, its bits are the time, the work-item's lane and the site. These are
/// the steps of the first two.
pub const TICK: u64 = 1 << 29;
pub const LANE: u64 = 1 << 19;

/// An element of memory has a *cell*: the stamp of its latest write, and then that of a read.
pub const CELL_BYTES: usize = 16;

/// Work-groups run one after another. Between two barriers, so do a group's sub-groups, and between two waits of a
/// sub-group, so do its work-items. Time counts these turns. So an access of this launch happens before the running
/// work-item's if its stamp is within `group..phase`, `sub_group..round` or `turn..`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Clock<Stamp = u64> {
    /// When the launch and the work-group began.
    pub launch: Stamp,
    pub group: Stamp,
    /// When the group passed its last barrier.
    pub phase: Stamp,
    /// When the sub-group first ran after that, and when it passed its own last wait.
    pub sub_group: Stamp,
    pub round: Stamp,
    /// When the work-item began its turn.
    pub turn: Stamp,
    /// The time, and the same with the work-item's lane.
    pub now: Stamp,
    pub own: Stamp,
}

/// Lets the code check a site's plain access itself, if that has this `base` and is to one of these elements.
///
/// It needs no hook if the cell's write happens before it and, for a read of local memory, is the group's own. The access
/// then puts its stamp in the cell if the read there happens before it too. Otherwise a read leaves the cell as it is.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Quick {
    pub base: usize,
    pub start: usize,
    /// How many elements of the access's size lie from `start` on: first if they are global memory, then if local.
    pub elements: [usize; 2],
    /// The address of their cells.
    pub cells: usize,
    /// The site's bits of a stamp.
    pub site: u64,
}

pub type State = *mut c_void;

/// The bits of a hook's `how`.
pub const READS: u64 = 1;
pub const WRITES: u64 = 2;

/// The hooks that return an address return the one to use: the given one or, if that is invalid, a spare. `base` is the
/// pointer from which the program computed the address. An order and a scope are as for the atomic built-ins.
#[repr(C)]
pub struct Hooks {
    pub read: unsafe extern "C" fn(State, site: u64, base: usize, address: usize, bytes: usize) -> usize,
    pub write: unsafe extern "C" fn(State, site: u64, base: usize, address: usize, bytes: usize) -> usize,
    pub atomic: unsafe extern "C" fn(
        State,
        site: u64,
        base: usize,
        address: usize,
        bytes: usize,
        how: u64,
        order: u64,
        scope: u64,
    ) -> usize,
    pub fence: unsafe extern "C" fn(State, order: u64, scope: u64),
    /// An access does not fit in a private or constant variable of `size` bytes.
    pub outside: unsafe extern "C" fn(State, site: u64, offset: isize, bytes: usize, how: u64, size: usize) -> usize,
    /// An access is to an accessor's element whose `index` is not below the `size` of that dimension.
    pub index: unsafe extern "C" fn(State, site: u64, base: usize, how: u64, dimension: u64, index: i64, size: u64),
    /// The work-item is about to wait for its group or sub-group.
    pub wait: unsafe extern "C" fn(State, site: u64),
    /// A work-group variable is here.
    pub variable: unsafe extern "C" fn(State, site: u64, address: usize, bytes: usize),
    /// As the built-ins `check_item` and `check_group_scope`.
    pub item: unsafe extern "C" fn(State, linear: u64, columns: u64, rows: u64),
    pub group_scope: unsafe extern "C" fn(State),
}
