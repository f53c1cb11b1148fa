//! How *verbatim* CPU code is called: a kernel that was compiled as host code is, for debuggers, sanitizers and
//! coverage.
//!
//! A call runs one work-item to its end, on a stack of its own. The code reads the work-item's place from an [`Item`],
//! and leaves all that involves other work-items to the [`Services`].

use crate::cpu::Failure;
use serde::{Deserialize, Serialize};
use std::ffi::c_char;

/// A kernel's verbatim code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {
    /// The position of its [`Function`] in the image's `addresses`.
    pub function: u32,
    /// A bound on the stack that its own functions take. The C library's and the runtime's come on top.
    pub stack_bytes: u64,
    /// Whether it may call [`Services::wait`]. If not, a work-group's work-items can use one stack in turn.
    pub waits: bool,
    /// The symbols of the first of [`crate::Kernel::variables`].
    pub variables: Vec<String>,
}

pub type Function = unsafe extern "C" fn(block: *const u8, item: *mut Item);

/// A running work-item. Its arrays end with x, so that a debugger can show their last elements in SYCL's order.
#[repr(C)]
pub struct Item {
    pub global_id: [u64; 3],
    /// The same with the launch's offset, which is what a program sees.
    pub offset_id: [u64; 3],
    pub local_id: [u64; 3],
    pub group_id: [u64; 3],
    pub global_size: [u64; 3],
    pub global_offset: [u64; 3],
    pub local_size: [u64; 3],
    pub group_count: [u64; 3],
    pub sub_group_width: u32,
    pub sub_group_lane: u32,
    /// The work-group memory that the launch asked for.
    pub local_memory: *mut u8,
    /// For the code's own use. It starts at 0.
    pub spare: u64,
    pub services: *const Services,
}

/// What [`Services::wait`] waits for, and what it then gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Wait {
    Group,
    /// The sub-group, for the `value` of the work-item in `lane`.
    Shuffle,
    /// The sub-group, for a bit from each work-item whose `value` is not 0.
    Ballot,
}

/// The runtime's side of the built-ins.
#[repr(C)]
pub struct Services {
    pub wait: unsafe extern "C" fn(item: *mut Item, wait: Wait, value: u32, lane: u32) -> u32,
    /// Work-group memory, which is the same for each call with one `key`.
    pub group_variable: unsafe extern "C" fn(item: *mut Item, key: u64, size: u64, align: u64) -> *mut u8,
    pub device_variable: unsafe extern "C" fn(item: *mut Item, symbol: *const c_char) -> *mut u8,
    pub constant: unsafe extern "C" fn(item: *mut Item, key: *const c_char, fallback: *const u8) -> *const u8,
    pub address_space: unsafe extern "C" fn(item: *mut Item, pointer: *const u8) -> u32,
    /// Ends the launch.
    pub fail: unsafe extern "C" fn(item: *mut Item, failure: *const Failure) -> !,
}
