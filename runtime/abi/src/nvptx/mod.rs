//! How a kernel compiled for an NVIDIA GPU is launched.
//!
//! Every PTX entry takes two parameters: the argument block, or its device address if it is larger than
//! [`LARGEST_BLOCK`], and a [`Geometry`]. An entry and the PTX's first [`Code::shared_text`] bytes make a module,
//! so each can be compiled alone. An image may also hold all the entries as machine code: see [`binary_name`].

pub mod overlap;

use crate::Extent;
use serde::{Deserialize, Serialize};

/// The target's name in images and tables. Its module is the PTX.
pub const TARGET: &str = "nvptx";

/// The name in an image of a cubin that has every entry, for a GPU such as 90 for `sm_90`.
pub fn binary_name(sm: u32) -> String {
    format!("{TARGET}.sm_{sm}")
}

/// The largest argument block that is passed by value. CUDA allows 32,764 bytes of parameters.
pub const LARGEST_BLOCK: u32 = 32_000;

/// What the sizes of a launch and the values in [`Tuned::narrow`] stay below for the tuned entry.
pub const NARROW: u64 = 1 << 31;

/// The alignment of the pointers in [`Tuned::aligned`].
pub const ALIGNED: u64 = 16;

/// The most threads in a block of a kernel that neither uses groups nor demands a size.
pub const LARGEST_FREE_BLOCK: u32 = 512;

/// A kernel's GPU code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {
    /// Its position among the PTX's kernels. Names that share code share it.
    pub index: u32,
    /// The length of the text that starts the PTX and that all entries need.
    pub shared_text: u32,
    /// The entry that is right for every launch.
    pub general: Entry,
    pub tuned: Tuned,
    /// The dynamic shared memory that the kernel's own variables take, ahead of what the launch asks for.
    pub local_bytes: u32,
    /// The parts of the argument block that rarely change, and are worth making constants when the code loads.
    pub folded: Vec<Extent>,
    /// The offsets of pointers to a reduction's result, which a launch writes once.
    pub results: Vec<u32>,
    /// The offsets of pointers that atomic operations go through.
    pub contended: Vec<u32>,
    /// The rows that a work-item reads together, if that is most of its work. Such a kernel uses no local memory.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
    /// Whether it has atomic operations or fences of a group's scope, for which each work-group of an `nd_range` must
    /// be one block. Such a kernel has no [`Bundle`].
    #[serde(default)]
    pub keeps_groups: bool,
    /// Arguments that are worth making constants too, for as long as every launch gives them the same value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steady: Vec<Extent>,
    /// Whether the entries compute the same bits with and without constants in place of arguments and block sizes.
    #[serde(default)]
    pub is_pinned: bool,
    /// The offsets of the pointers that it writes through, if it is known to write through no others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writes: Option<Vec<u32>>,
    /// If the tuned entry can start [early](overlap), the offsets of the pointers that it reads through before it waits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub early_reads: Option<Vec<u32>>,
}

/// A run of memory that one work-item reads in a loop, element by element.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// About how many bytes lie between its start and that of the next work-item's.
    pub distance: Product,
    /// About how many bytes it has.
    pub length: Product,
}

impl Row {
    /// The bytes in a line of the cache.
    pub const LINE: u64 = 128;
}

/// A constant times some unsigned integers of the argument block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Product {
    pub constant: u64,
    pub arguments: Vec<Extent>,
}

impl Product {
    pub fn value(&self, block: &[u8]) -> Option<u64> {
        self.arguments.iter().try_fold(self.constant, |product, &Extent { offset, size }| {
            let bytes = block.get(offset as usize..)?.get(..size as usize)?;
            Some(product.saturating_mul(bytes.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte))))
        })
    }
}

/// A PTX entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// Where its definition lies in the PTX.
    pub text: Extent,
    /// Whether its machine code for [`overlap::FIRST_SM`] and later GPUs was made to overlap.
    #[serde(default)]
    pub overlaps: bool,
}

/// A faster entry, for launches that have no offset, fit one grid, are smaller than [`NARROW`] along each axis
/// when rounded up to whole blocks, and meet the conditions here. Numbers in the lists are offsets of 8-byte values in the argument block.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tuned {
    pub entry: Entry,
    /// The launch and its blocks have size 1 beyond this many axes.
    pub axes: u8,
    /// Integers that are below [`NARROW`].
    pub narrow: Vec<u32>,
    /// Pointers, and offsets into local memory, that are multiples of [`ALIGNED`].
    pub aligned: Vec<u32>,
    /// Pointers into allocations that none in `read` points into.
    pub written: Vec<u32>,
    /// Whether no two of those point into the same one either.
    pub written_apart: bool,
    /// Pointers that are only read through.
    pub read: Vec<u32>,
    pub bundle: Option<Bundle>,
}

/// How one thread can run several independent work-items.
///
/// Along x, a block of `width` threads runs `items` consecutive runs of `width` work-items. Along y or z, a thread
/// runs `items` neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    pub axis: u8,
    pub items: u32,
    pub width: u32,
    /// The fewest threads for each multiprocessor that bundling must leave.
    pub least_threads: u32,
}

/// An entry's second parameter, of which a tuned entry takes only what comes before `offset`. Axis 0 is x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Geometry {
    /// The number of work-items in the launch.
    pub global: [u64; 3],
    /// How many work-items a thread runs: 1 or [`Bundle::items`].
    pub items: u32,
    /// 0, or what [`overlap::early`] gives.
    pub early: u32,
    pub offset: [u64; 3],
    /// The number of blocks in the launch, which may take several grids.
    pub blocks: [u64; 3],
    /// The index in the launch of this grid's first block.
    pub first_block: [u64; 3],
}
