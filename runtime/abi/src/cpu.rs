//! How a kernel compiled for the CPU is called.
//!
//! The compiled code runs a *gang* of work-items at a time, one in each lane of a vector. A call runs a stretch of
//! one row of the launch; the runtime deals the rows out to its threads and provides their memory.

use serde::{Deserialize, Serialize};
use std::ffi::c_char;

/// The target's name in images and tables.
pub const TARGET: &str = "cpu";

/// The sub-group sizes that a kernel may require.
pub const SUB_GROUP_SIZES: [u32; 6] = [1, 2, 4, 8, 16, 32];

/// The most work-items in a work-group.
pub const MAX_GROUP_SIZE: u32 = 1024;

/// The alignment of [`Context::local_memory`] and [`Context::frames`].
pub const MEMORY_ALIGN: usize = 4096;

/// What a gang function returns when its work-items have finished. At a barrier it returns a *resume point*, with which
/// it is called again; the first call has 0. In a kernel without groups, it may run only its first few work-items and
/// return their number, so that the next gang's stores are aligned.
pub const DONE: u32 = u32::MAX - 1;

/// What it returns when the launch has failed.
pub const FAILED: u32 = u32::MAX;

/// The bit of a resume point which says that the work-item waits for its sub-group only.
pub const SUB_GROUP_WAIT: u32 = 1;

/// A kernel's CPU code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {
    /// Interchangeable translations of the kernel, the fastest first. The last has a width of 1.
    pub versions: Vec<Version>,
    /// The size of a full sub-group.
    pub sub_group: u32,
    /// The size of the kernel's own work-group variables, which end at [`Context::local_memory`].
    pub variable_bytes: u64,
    /// About how many instructions a work-item runs, unless it has a loop.
    pub cost: Option<u32>,
    /// About how much memory a work-item covers, if [`Context::streaming`] makes a difference; otherwise 0.
    pub streamed_bytes: u32,
    /// Whether no version computes in floating point, so that the thread's environment for that does not matter.
    #[serde(default)]
    pub only_integers: bool,
    /// The axis of the launch that the code takes for x, and the other way round. See [`turned`].
    #[serde(default)]
    pub turned_axis: u8,
    /// Whether a gang runs on from one row of its work-group into the next.
    #[serde(default)]
    pub packed: bool,
    /// What `-fsanitize=sycl` adds. Such code is called in another way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<crate::checker::Checked>,
    /// The code that a kernel has in place of any version, if it was compiled for a debugger or with instrumentation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verbatim: Option<crate::verbatim::Code>,
}

/// Values for x, y and z, as code with a [`Code::turned_axis`] sees them.
pub fn turned<T>(mut values: [T; 3], axis: u8) -> [T; 3] {
    values.swap(0, axis.min(2).into());
    values
}

/// One translation of a kernel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Version {
    /// The position of its [`Function`] in the image's `addresses`.
    pub function: u32,
    /// The instructions that it needs.
    pub level: Level,
    /// The number of work-items in a gang.
    pub width: u32,
    /// Whether it is only for work-groups of one row.
    pub one_row: bool,
    /// The size of a gang's frame.
    pub frame_bytes: u64,
    /// Whether gangs wait for each other. Each then needs a frame of its own; otherwise they all use the same.
    pub waits: bool,
}

/// The x86-64 psABI's microarchitecture levels that differ in vector width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    /// Any x86-64 processor.
    #[default]
    Baseline,
    /// x86-64-v3.
    Avx2,
    /// x86-64-v4.
    Avx512,
}

impl Level {
    /// The best level of the processor that runs this code.
    pub fn of_this_machine() -> Level {
        macro_rules! has {
            ($($feature:tt),+) => { $(std::arch::is_x86_feature_detected!($feature))&&+ };
        }
        if !has!("avx2", "fma", "bmi1", "bmi2", "f16c", "lzcnt", "movbe", "popcnt") {
            Level::Baseline
        } else if !has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
            Level::Avx2
        } else {
            Level::Avx512
        }
    }
}

/// Runs the positions `begin..end`, at least one, along x in the row at `y` and `z`. Positions count work-groups for
/// a kernel with [`crate::Kernel::uses_groups`], and work-items otherwise. Returns 0, or 1 after filling in `failure`.
pub type Function = unsafe extern "C" fn(
    block: *const u8,
    context: *const Context,
    failure: *mut Failure,
    begin: u64,
    end: u64,
    y: u64,
    z: u64,
) -> u32;

/// What one thread's calls for one launch have in common. Sizes start with x.
#[repr(C)]
pub struct Context {
    pub global_size: [u64; 3],
    pub global_offset: [u64; 3],
    pub local_size: [u64; 3],
    pub group_count: [u64; 3],
    /// The work-group memory that the launch asked for.
    pub local_memory: *mut u8,
    /// The gangs' frames, which start after the work-group memory.
    pub frames: *mut u8,
    /// The end of the frames.
    pub frames_end: *mut u8,
    /// Whether arrays that are only written may bypass the cache. The caller must then follow with an `sfence`.
    pub streaming: bool,
}

/// The arguments of a failed `assert`. After a trap they are all zero.
#[repr(C)]
pub struct Failure {
    pub expression: *const c_char,
    pub file: *const c_char,
    pub line: u32,
    pub function: *const c_char,
}
