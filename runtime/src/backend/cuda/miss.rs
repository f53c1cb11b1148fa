//! Why a launch takes the general entry, in the user's words.

use attrrt_abi::nvptx::{ALIGNED, NARROW};
use std::fmt;

/// A condition of the [tuned entry](attrrt_abi::nvptx::Tuned) that a launch fails. Numbers are offsets in the argument
/// block, which starts with the kernel's captures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    Offset,
    LongRange,
    SeveralGrids,
    UnusedAxis,
    Wide(u32),
    Misaligned(u32),
    /// A pointer that is written through, and another into its allocation.
    Aliased(u32, u32),
    Foreign(u32),
    /// A pointer to where one allocation ends and the next starts.
    Between(u32),
}

impl fmt::Display for Miss {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (bits, at) = (NARROW.ilog2(), |offset| format!("at byte {offset} of its captures"));
        match *self {
            Miss::Offset => write!(out, "the launch has an offset"),
            Miss::LongRange => write!(out, "the range has about 2^{bits} work-items or more in one dimension"),
            Miss::SeveralGrids => {
                write!(out, "a dimension other than the last has more work-groups than the 65,535 of a CUDA grid")
            }
            Miss::UnusedAxis => write!(out, "the kernel never uses its index in the range's first dimension"),
            Miss::Wide(offset) => write!(out, "the 64-bit integer {} is negative, or 2^{bits} or more", at(offset)),
            Miss::Misaligned(offset) => {
                write!(out, "the pointer or accessor {} is not aligned to {ALIGNED} bytes", at(offset))
            }
            Miss::Aliased(written, other) => write!(
                out,
                "it writes through the pointer or accessor {}, and the one at byte {other} is in the same allocation",
                at(written)
            ),
            Miss::Foreign(offset) => {
                write!(out, "the pointer {} is not in a SYCL allocation, so it may overlap another", at(offset))
            }
            Miss::Between(offset) => write!(
                out,
                "the pointer {} is both the start of its allocation and the end of another that the kernel uses",
                at(offset)
            ),
        }
    }
}
