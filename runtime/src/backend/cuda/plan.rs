//! Maps a launch onto CUDA grids, and decides whether the tuned entry is right for it.

use super::miss::Miss;
use attrrt_abi::{
    Limits, Shape,
    nvptx::{ALIGNED, Bundle, Geometry, LARGEST_FREE_BLOCK, NARROW, Tuned, overlap},
};

// CUDA's limits, which are the same on every GPU that the runtime supports.
const MAX_GRID: [u64; 3] = [(1 << 31) - 1, 65_535, 65_535];
const MAX_BLOCK: [u64; 3] = [1024, 1024, 64];
pub const WARP: u64 = 32;
/// The usual size of a block that we choose. It fits whatever registers a kernel takes.
const THREADS: u64 = 256;
/// The usual width of a block with rows: long enough to coalesce, short enough that rows share the cache.
const ROW: u64 = 64;
/// The most threads and blocks that a multiprocessor holds.
const RESIDENT_THREADS: u64 = 2048;
pub const RESIDENT_BLOCKS: u64 = 32;
/// The most pointers that a compiler asks to have compared.
const MOST_POINTERS: usize = 32;
/// An early launch saves about one block's time, and each of its blocks takes a tenth of a microsecond longer. So it pays
/// only if the blocks fill the GPU at most this many times.
const MOST_EARLY_WAVES: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    pub tuned: bool,
    pub block: [u32; 3],
    geometry: Geometry,
}

impl Plan {
    /// Plans a launch that keeps to the kernel's limits. `tuned` is given if the arguments suit that entry. With
    /// `keeps_groups`, each work-group must be one block.
    #[inline(always)]
    pub fn new(
        limits: &Limits,
        keeps_groups: bool,
        tuned: Option<&Tuned>,
        shape: &Shape,
        multiprocessors: u32,
    ) -> Plan {
        let multiprocessors = u64::from(multiprocessors);
        let plan = |block: [u64; 3], bundle: Option<Bundle>| {
            let work = threads(shape, bundle);
            let geometry = Geometry {
                global: shape.global,
                items: bundle.map_or(1, |bundle| bundle.items),
                early: 0,
                offset: shape.offset,
                blocks: [0, 1, 2].map(|axis| work[axis].div_ceil(block[axis])),
                first_block: [0; 3],
            };
            let fits = |tuned| shape_miss(tuned, &geometry, block, bundle).is_none();
            Plan { tuned: tuned.is_some_and(fits), block: block.map(|size| size as u32), geometry }
        };
        let bundled = tuned.and_then(|tuned| tuned.bundle).and_then(|bundle| {
            let work = threads(shape, Some(bundle));
            let worthwhile = volume(work) >= multiprocessors * u64::from(bundle.least_threads)
                && shape.global[usize::from(bundle.axis)] >= 4 * u64::from(bundle.items);
            let block = match bundle.axis {
                0 => [bundle.width.into(), 1, 1],
                _ => shape_block(work, MAX_BLOCK, bundle.width.into()),
            };
            worthwhile.then(|| plan(block, Some(bundle))).filter(|plan| plan.tuned)
        });
        bundled.unwrap_or_else(|| plan(choose_block(limits, keeps_groups, shape, multiprocessors), None))
    }

    /// The grid and the geometry with which the launch starts [early](overlap), if that pays.
    pub fn early(&self, multiprocessors: u32) -> Option<([u32; 3], Geometry)> {
        let (mut grid, threads) = (self.geometry.blocks, volume(self.block.map(u64::from)));
        let wave = (RESIDENT_THREADS / threads).min(RESIDENT_BLOCKS) * u64::from(multiprocessors);
        // The longest axis needs the fewest spare blocks.
        let axis = (0..3).rev().max_by_key(|axis| grid[*axis])?;
        if !self.tuned || volume(grid) > MOST_EARLY_WAVES * wave || grid[axis] == MAX_GRID[axis] {
            return None;
        }
        grid[axis] += 1;
        // A block's word that the next launch may begin takes as long as starting a block, so only as many give it as
        // the GPU can hold. The others give it by ending.
        let early = overlap::early(axis, volume(grid).saturating_sub(wave))?;
        Some((grid.map(|size| size as u32), Geometry { early, ..self.geometry }))
    }

    /// How many blocks the launch has.
    pub fn blocks(&self) -> u64 {
        volume(self.geometry.blocks)
    }

    /// What keeps the launch's index space from the tuned entry, if anything does.
    pub fn shape_miss(&self, tuned: &Tuned) -> Option<Miss> {
        shape_miss(tuned, &self.geometry, self.block.map(u64::from), tuned.bundle)
    }

    /// Calls `run` for each of the grids that together cover the launch. There are several only beyond CUDA's limits.
    pub fn for_each_grid<E>(&self, mut run: impl FnMut([u32; 3], Geometry) -> Result<(), E>) -> Result<(), E> {
        let (blocks, mut first) = (self.geometry.blocks, [0; 3]);
        loop {
            let size = [0, 1, 2].map(|axis| (blocks[axis] - first[axis]).min(MAX_GRID[axis]) as u32);
            run(size, Geometry { first_block: first, ..self.geometry })?;
            let Some(axis) = (0..3).find(|&axis| blocks[axis] - first[axis] > MAX_GRID[axis]) else { return Ok(()) };
            first[..axis].fill(0);
            first[axis] += MAX_GRID[axis];
        }
    }
}

#[inline(always)]
fn shape_miss(tuned: &Tuned, geometry: &Geometry, block: [u64; 3], bundle: Option<Bundle>) -> Option<Miss> {
    for (axis, size) in block.into_iter().enumerate() {
        let items = bundle.filter(|bundle| usize::from(bundle.axis) == axis).map_or(1, |_| geometry.items.into());
        if geometry.offset[axis] != 0 {
            return Some(Miss::Offset);
        } else if volume([geometry.blocks[axis], size, items]) >= NARROW {
            return Some(Miss::LongRange);
        } else if geometry.blocks[axis] > MAX_GRID[axis] {
            return Some(Miss::SeveralGrids);
        } else if axis >= tuned.axes.into() && (geometry.global[axis] != 1 || size != 1) {
            return Some(Miss::UnusedAxis);
        }
    }
    None
}

fn volume(sizes: [u64; 3]) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}

/// How many threads have work along each axis.
fn threads(shape: &Shape, bundle: Option<Bundle>) -> [u64; 3] {
    let mut work = shape.global;
    if let Some(Bundle { axis, items, .. }) = bundle {
        work[usize::from(axis)] = work[usize::from(axis)].div_ceil(items.into());
    }
    work
}

fn choose_block(limits: &Limits, keeps_groups: bool, shape: &Shape, multiprocessors: u64) -> [u64; 3] {
    let sizes = |list: &Option<Vec<u64>>| list.as_ref().map(|list| [0, 1, 2].map(|i| list.get(i).map_or(1, |n| *n)));
    let local = shape.local.map(|local| local.map(u64::from));
    if let Some(block) = local.filter(|_| keeps_groups).or(sizes(&limits.exact_group)) {
        return block;
    }
    let largest = sizes(&limits.largest_group).unwrap_or(MAX_BLOCK);
    let largest = [0, 1, 2].map(|axis| largest[axis].min(MAX_BLOCK[axis]));
    let most = limits.most_group_items.unwrap_or(u64::MAX).clamp(1, LARGEST_FREE_BLOCK.into());
    // The kernel cannot observe its work-groups, so a size that the user asked for is kept only if it fills its warps.
    // A multiprocessor holds too few blocks to be filled by those of one warp.
    let sensible = |block: &[u64; 3]| {
        volume(*block).is_multiple_of(WARP)
            && (2 * WARP..=most).contains(&volume(*block))
            && (0..3).all(|axis| block[axis] <= largest[axis].min(shape.global[axis]))
    };
    local.or(sizes(&limits.preferred_group)).filter(sensible).unwrap_or_else(|| {
        // A small launch takes small blocks, so that every multiprocessor gets a few.
        let spread = (volume(shape.global) / (4 * multiprocessors)).clamp(2 * WARP, THREADS);
        shape_block(shape.global, largest, 1 << spread.min(most).ilog2())
    })
}

/// A block of at most `threads` that wastes few of them on the edges of `work`.
fn shape_block(work: [u64; 3], largest: [u64; 3], threads: u64) -> [u64; 3] {
    let room = [0, 1, 2].map(|axis| work[axis].min(largest[axis]));
    let x = room[0].min(ROW).min(threads);
    let y = room[1].min(threads / x);
    let z = room[2].min(threads / (x * y));
    let wider = threads / (y * z) / WARP * WARP;
    [room[0].min(wider.max(x)), y, z]
}

/// The 8-byte value at an offset in an argument block.
pub fn argument(block: &[u8], offset: u32) -> u64 {
    block.get(offset as usize..).and_then(<[u8]>::first_chunk).map_or(u64::MAX, |bytes| u64::from_ne_bytes(*bytes))
}

/// The first of the tuned entry's conditions that an argument block fails. `allocation` names the one that holds an address.
#[inline(always)]
pub fn argument_miss(tuned: &Tuned, block: &[u8], allocation: impl Fn(u64) -> Option<u64>) -> Option<Miss> {
    let value = |offset: u32| argument(block, offset);
    if let Some(offset) = tuned.narrow.iter().find(|offset| value(**offset) >= NARROW) {
        return Some(Miss::Wide(*offset));
    }
    if let Some(offset) = tuned.aligned.iter().find(|offset| !value(**offset).is_multiple_of(ALIGNED)) {
        return Some(Miss::Misaligned(*offset));
    }
    if tuned.written.is_empty() {
        return None;
    }
    // Each pointer is looked up once, since that takes longer than all the comparisons.
    let pointers = tuned.written.iter().chain(&tuned.read).copied().filter(|offset| value(*offset) != 0);
    let (mut places, mut end) = ([(0, None); MOST_POINTERS], 0);
    for offset in pointers {
        let Some(place) = places.get_mut(end) else { return Some(Miss::Foreign(offset)) };
        (*place, end) = ((offset, allocation(value(offset))), end + 1);
    }
    let (written, read) = places[..end].split_at(tuned.written.iter().filter(|offset| value(**offset) != 0).count());
    written.iter().enumerate().find_map(|(index, &(own, place))| {
        let earlier = &written[..if tuned.written_apart { index } else { 0 }];
        earlier.iter().chain(read).find_map(|&(other, others)| match (place, others) {
            (None, _) => Some(Miss::Foreign(own)),
            (_, None) => Some(Miss::Foreign(other)),
            _ => (place == others).then_some(Miss::Aliased(own, other)),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(global: [u64; 3]) -> Shape {
        Shape { global, local: None, offset: [0; 3], local_bytes: 0 }
    }

    fn tuned(axes: u8, items: Option<u32>) -> Tuned {
        let bundle = items.map(|items| Bundle { axis: axes - 1, items, width: 256, least_threads: 1024 });
        Tuned { axes, bundle, ..Tuned::default() }
    }

    fn grids(plan: &Plan) -> Vec<([u32; 3], Geometry)> {
        let mut grids = Vec::new();
        let Ok(()) = plan.for_each_grid::<std::convert::Infallible>(|size, geometry| {
            grids.push((size, geometry));
            Ok(())
        });
        grids
    }

    #[test]
    fn grids_are_legal_and_cover_any_range_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bits = [0; 3];
            (0..random.u32(0..42)).for_each(|_| bits[random.usize(0..3).min(random.usize(0..4))] += 1);
            random.shuffle(&mut bits);
            let shape = range(bits.map(|bits: u32| random.u64(1..=1 << bits)));
            let tuned = tuned(random.u8(1..=3), random.bool().then_some(4));
            let plan = Plan::new(&Limits::default(), false, Some(&tuned), &shape, 132);
            let block = plan.block.map(u64::from);
            assert!(volume(block) <= THREADS && (0..3).all(|axis| (1..=MAX_BLOCK[axis]).contains(&block[axis])));
            let mut covered = 0;
            for (grid, geometry) in grids(&plan) {
                assert!((0..3).all(|axis| (1..=MAX_GRID[axis]).contains(&grid[axis].into())));
                assert!((0..3).all(|axis| geometry.first_block[axis] + u64::from(grid[axis]) <= geometry.blocks[axis]));
                covered += volume(grid.map(u64::from));
            }
            assert_eq!(covered, volume(plan.geometry.blocks));
            for (axis, size) in block.into_iter().enumerate() {
                let span = size * if axis + 1 == usize::from(tuned.axes) { plan.geometry.items.into() } else { 1 };
                assert_eq!(plan.geometry.blocks[axis], shape.global[axis].div_ceil(span), "{shape:?}");
            }
            assert!(plan.tuned || plan.geometry.items == 1);
            assert_eq!(plan.tuned, plan.shape_miss(&tuned).is_none());
            assert!(!plan.tuned || grids(&plan).len() == 1 && shape.global.iter().all(|size| *size < NARROW));
        }
    }

    #[test]
    fn an_early_launch_has_a_spare_layer_and_only_its_last_blocks_speak() {
        let early = |threads: u32, [x, y, z]: [u64; 3]| {
            let shape = Shape { local: Some([threads, 1, 1]), ..range([u64::from(threads) * x, y, z]) };
            let plan = Plan::new(&Limits::default(), true, Some(&tuned(3, None)), &shape, 100);
            plan.early(100).map(|(grid, geometry)| (grid, geometry.early & 7, geometry.early >> 3))
        };
        assert_eq!(early(256, [1, 1, 1]), Some(([2, 1, 1], 1, 0)));
        assert_eq!(early(256, [9999, 1, 1]), Some(([10_000, 1, 1], 1, 9200)));
        assert_eq!(early(256, [2, 499, 1]), Some(([2, 500, 1], 2, 200)));
        assert_eq!(early(256, [2, 3, 4]), Some(([2, 3, 5], 4, 0)));
        assert_eq!([early(256, [25_601, 1, 1]), early(32, [1, 65_535, 1]), early(32, [1, 70_000, 1])], [None; 3]);
    }

    #[test]
    fn only_large_plain_launches_are_bundled() {
        let plan = |shape| Plan::new(&Limits::default(), false, Some(&tuned(1, Some(4))), &shape, 132);
        let summary = |shape| (plan(shape).tuned, plan(shape).geometry.items);
        assert_eq!(summary(range([1 << 24, 1, 1])), (true, 4));
        assert_eq!(summary(range([1000, 1, 1])), (true, 1));
        assert_eq!(summary(range([1 << 33, 1, 1])), (false, 1));
        assert_eq!(summary(range([1 << 24, 2, 1])), (false, 1));
        assert_eq!(summary(Shape { offset: [1, 0, 0], ..range([1 << 24, 1, 1]) }), (false, 1));
    }

    #[test]
    fn an_index_space_that_misses_the_tuned_entry_has_a_reason() {
        for (axes, shape, expected) in [
            (1, Shape { offset: [1, 0, 0], ..range([64, 1, 1]) }, Miss::Offset),
            (1, range([NARROW - 1, 1, 1]), Miss::LongRange),
            (2, range([256, 1 << 20, 1]), Miss::SeveralGrids),
            (1, range([64, 2, 1]), Miss::UnusedAxis),
        ] {
            let tuned = tuned(axes, None);
            let plan = Plan::new(&Limits::default(), false, Some(&tuned), &shape, 132);
            assert_eq!((plan.tuned, plan.shape_miss(&tuned)), (false, Some(expected)));
        }
    }

    #[test]
    fn work_groups_beyond_the_grid_limit_take_several_grids() {
        let shape = Shape { local: Some([3, 2, 1]), ..range([3, 140_000, 1]) };
        let plan = Plan::new(&Limits::default(), true, Some(&tuned(3, None)), &shape, 132);
        assert_eq!((plan.tuned, plan.block), (false, [3, 2, 1]));
        let along_y: Vec<_> = grids(&plan).iter().map(|(grid, geometry)| (grid[1], geometry.first_block[1])).collect();
        assert_eq!(along_y, [(65_535, 0), (4465, 65_535)]);
    }

    #[test]
    fn a_work_group_with_atomics_of_its_own_scope_is_one_block() {
        let block = |keeps_groups, local| {
            Plan::new(
                &Limits::default(),
                keeps_groups,
                Some(&tuned(1, None)),
                &Shape { local, ..range([3 << 20, 1, 1]) },
                132,
            )
            .block
        };
        for size in [3, 48, 1024] {
            assert_eq!(block(true, Some([size, 1, 1])), [size, 1, 1]);
            assert_eq!(block(false, Some([size, 1, 1])), [256, 1, 1]);
        }
        assert_eq!(block(true, None), [256, 1, 1]);
    }

    #[test]
    fn limits_choose_the_block_of_a_range() {
        let block = |limits, global| Plan::new(&limits, false, None, &range(global), 132).block;
        let exact = || Limits { exact_group: Some(vec![8, 4]), ..Limits::default() };
        assert_eq!(block(exact(), [1, 1, 1]), [8, 4, 1]);
        assert_eq!(block(exact(), [1001, 7, 1]), [8, 4, 1]);
        assert_eq!(block(Limits { largest_group: Some(vec![16, 2, 1]), ..Limits::default() }, [999; 3]), [16, 2, 1]);
        assert_eq!(block(Limits { preferred_group: Some(vec![96]), ..Limits::default() }, [999, 1, 1]), [96, 1, 1]);
        assert_eq!(block(Limits { most_group_items: Some(48), ..Limits::default() }, [999; 3]), [32, 1, 1]);
        let too_large = Limits { preferred_group: Some(vec![4096]), ..Limits::default() };
        assert_eq!(block(too_large, [1 << 24, 1, 1]), [256, 1, 1]);
    }

    #[test]
    fn arguments_must_be_narrow_aligned_and_apart() {
        let tuned =
            Tuned { narrow: vec![0], aligned: vec![8], written: vec![8], read: vec![16, 24], ..Tuned::default() };
        let miss = |values: [u64; 4]| {
            argument_miss(&tuned, values.map(u64::to_ne_bytes).as_flattened(), |at| (at < 4096).then_some(at / 1024))
        };
        assert_eq!(miss([7, 1024, 2048, 2052]), None);
        assert_eq!(miss([7, 1024, 0, 2052]), None);
        assert_eq!(miss([NARROW, 1024, 2048, 2052]), Some(Miss::Wide(0)));
        assert_eq!(miss([7, 1028, 2048, 2052]), Some(Miss::Misaligned(8)));
        assert_eq!(miss([7, 1024, 2048, 1500]), Some(Miss::Aliased(8, 24)));
        assert_eq!(miss([7, 1024, 2048, 9000]), Some(Miss::Foreign(24)));
        assert_eq!(miss([7, 8192, 2048, 2052]), Some(Miss::Foreign(8)));
        let lookups = std::cell::Cell::new(0);
        let counted = |at| Some(at).inspect(|_| lookups.set(lookups.get() + 1));
        let values = [7, 1024, 2048, 4096].map(u64::to_ne_bytes);
        assert_eq!((argument_miss(&tuned, values.as_flattened(), counted), lookups.get()), (None, 3));
        for written_apart in [false, true] {
            let tuned = Tuned { written: vec![0, 8], written_apart, ..Tuned::default() };
            assert_eq!(argument_miss(&tuned, &[1; 16], Some), written_apart.then_some(Miss::Aliased(8, 0)));
        }
    }
}
