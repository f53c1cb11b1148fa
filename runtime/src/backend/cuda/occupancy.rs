//! How many of a launch's threads run on a multiprocessor at once, and what that leaves for each.

use super::plan::{Plan, RESIDENT_BLOCKS, WARP};
use attrrt_abi::nvptx::{Product, Row};

/// A multiprocessor has four parts. Each has registers of its own, which its warps share.
const PARTS: u64 = 4;
const REGISTERS_OF_PART: u64 = 16_384;
/// The most registers that a thread is offered. More would keep other launches from running beside it.
const MOST_REGISTERS: u64 = 128;
/// The shared memory that CUDA takes for each block.
const RESERVED_BYTES: u64 = 1024;

/// A multiprocessor's cache and shared memory are one store. A block may have this much of it where it has 256 KB, as on
/// an H100. The numbers below are for that size, so other GPUs hold no threads back.
const LARGE_LOCAL_BYTES: u64 = 227 << 10;
/// How much of the store is shared memory while a kernel with [`Row`]s runs.
const SHARED_BYTES: u64 = 32 << 10;
/// The hint that asks for that. CUDA rounds it up, and for some blocks to twice as much if it is the exact share.
pub const SHARED_PERCENT: i32 = 10;
/// How many rows keep their lines in the rest, which is the cache.
const CACHED_ROWS: u64 = 1024;
/// Fewer threads than this leave the multiprocessor idle, whatever the cache gains.
const FEWEST_THREADS: u64 = 256;

/// Whether a GPU runs fewer threads of a kernel that has long rows.
pub fn can_hold_back(most_local_bytes: u64) -> bool {
    most_local_bytes >= LARGE_LOCAL_BYTES
}

/// How many of a kernel's rows have a cache line to themselves in a launch, and come back to it often.
#[inline]
pub fn long_rows(rows: &[Row], block: &[u8]) -> u64 {
    let value = |product: &Product| product.value(block).unwrap_or(0);
    rows.iter().filter(|row| value(&row.distance) >= Row::LINE && value(&row.length) >= Row::LINE).count() as u64
}

#[derive(Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// The shared memory to ask for. With long rows it is unused, and keeps more blocks from starting.
    pub local_bytes: u64,
    /// How many registers a thread can take without keeping another from running.
    pub registers: u32,
}

impl Occupancy {
    /// Each block needs `local_bytes`, and may have `most_local_bytes`. `rows` is the answer of [`long_rows`].
    #[inline]
    pub fn new(plan: &Plan, rows: u64, mut local_bytes: u64, most_local_bytes: u64, multiprocessors: u32) -> Occupancy {
        let warps = u64::from(plan.block.iter().product::<u32>()).div_ceil(WARP);
        let fitting = (most_local_bytes + RESERVED_BYTES) / (local_bytes + RESERVED_BYTES);
        let mut blocks = plan.blocks().div_ceil(multiprocessors.into()).min(fitting).clamp(1, RESIDENT_BLOCKS);
        if rows > 0 && local_bytes == 0 {
            let (wanted, threads) = ((CACHED_ROWS / rows).max(FEWEST_THREADS), warps * WARP);
            let most = ((wanted + threads / 2) / threads).max(1);
            if most < blocks {
                (blocks, local_bytes) = (most, SHARED_BYTES / most / Row::LINE * Row::LINE - RESERVED_BYTES);
            }
        }
        // Registers are given out in eights.
        let registers = REGISTERS_OF_PART / WARP / (blocks * warps).div_ceil(PARTS) / 8 * 8;
        Occupancy { local_bytes, registers: registers.min(MOST_REGISTERS) as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use attrrt_abi::{Extent, Limits, Shape};

    /// The local bytes and the registers of a launch on 100 multiprocessors.
    fn occupancy(blocks: u64, threads: u32, rows: u64, local_bytes: u64) -> (u64, u32) {
        let global = [blocks * u64::from(threads), 1, 1];
        let shape = Shape { global, local: Some([threads, 1, 1]), offset: [0; 3], local_bytes };
        let plan = Plan::new(&Limits::default(), true, None, &shape, 100);
        let found = Occupancy::new(&plan, rows, local_bytes, LARGE_LOCAL_BYTES, 100);
        (found.local_bytes, found.registers)
    }

    #[test]
    fn few_threads_have_room_for_more_registers() {
        assert_eq!([100, 900, 1600, 3200].map(|blocks| occupancy(blocks, 64, 0, 0).1), [128, 96, 64, 32]);
        assert_eq!(occupancy(1, 1024, 0, 0).1, 64);
        assert_eq!(occupancy(100_000, 256, 0, 56 << 10), (56 << 10, 64));
    }

    #[test]
    fn long_rows_hold_blocks_back() {
        assert_eq!(
            [1, 2, 3, 9].map(|rows| occupancy(10_000, 128, rows, 0)),
            [(3072, 64), (7168, 128), (9856, 128), (15_360, 128)]
        );
        assert_eq!(occupancy(10_000, 1024, 4, 0), (31_744, 64));
        assert_eq!(
            [occupancy(800, 128, 1, 0).0, occupancy(10_000, 32, 1, 0).0, occupancy(10_000, 128, 1, 16).0],
            [0, 0, 16]
        );
    }

    #[test]
    fn a_row_is_long_by_its_launch() {
        let bytes = |offset| Product { constant: 4, arguments: vec![Extent { offset, size: 4 }] };
        let rows = [Row { distance: bytes(0), length: bytes(4) }];
        let count =
            |values: &[u32]| long_rows(&rows, &values.iter().flat_map(|value| value.to_ne_bytes()).collect::<Vec<_>>());
        assert_eq!([count(&[32, 32]), count(&[31, 500]), count(&[500, 3]), count(&[500])], [1, 0, 0, 0]);
    }
}
