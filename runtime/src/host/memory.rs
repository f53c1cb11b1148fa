//! Allocations in the host's memory, and copies and fills, which are shared among the pool when they are large.

use super::{pool, tools};
use crate::{
    error::{Error, Result},
    pages,
    region::{Region, paired_runs},
};
use generated::ErrorCode;
use std::{
    ptr,
    sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed},
};

/// The fewest bytes to hand to another thread. Copying fewer is quicker than the handing over.
const GRAIN_BYTES: usize = 128 << 10;

/// How many bytes of a repeated pattern are built before they are copied as a whole. They stay in the first cache.
const TILE_BYTES: usize = 8 << 10;

/// A load waits for an earlier store whose address differs by a multiple of this, since the processor at first compares
/// only the low bits. A stencil whose input and output start at the same place in a page meets that in every gang.
const PAGE: usize = 4096;

/// So each allocation of at least [`LARGE`] bytes starts this much further into its page than the one before.
const STAGGER: usize = 768;
const LARGE: usize = 256 << 10;

/// Allocates uninitialised memory. `align` is a power of two, and at least the size of a pointer.
pub fn allocate(bytes: usize, align: usize) -> Result<usize> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    // The word before the memory holds the address of the whole block. A tool that checks accesses must see exactly the
    // bytes that were asked for.
    let (block_align, lead) = match bytes {
        _ if tools::checks_memory() => (align, 0),
        LARGE.. => (align.max(PAGE), (COUNT.fetch_add(STAGGER, Relaxed) % PAGE).next_multiple_of(align) + align),
        _ => (align, align),
    };
    let (mut block, total) = (ptr::null_mut(), bytes.max(1).saturating_add(lead));
    // SAFETY: `block` is a place for the result, and the function checks its other arguments.
    if total > isize::MAX as usize || unsafe { libc::posix_memalign(&mut block, block_align, total) } != 0 {
        return Err(Error::new(ErrorCode::MemoryAllocation, format!("the host has no room for {bytes} bytes")));
    }
    let start = block as usize + lead;
    if lead > 0 {
        // SAFETY: `lead` is a multiple of a pointer's size.
        unsafe { (start as *mut *mut libc::c_void).sub(1).write(block) };
    }
    pages::prefer_huge(start, bytes);
    Ok(start)
}

/// # Safety
///
/// [`allocate`] gave the address, and nothing uses the memory afterwards.
pub unsafe fn free(address: usize) {
    let start = address as *mut *mut libc::c_void;
    // SAFETY: either it or the word before it is what `posix_memalign` gave.
    unsafe { libc::free(if tools::checks_memory() { start.cast() } else { start.sub(1).read() }) }
}

/// Copies all of `from` to the start of `to`.
///
/// # Safety
///
/// `from` must be valid for reading, and `to` for writing as many bytes.
pub unsafe fn copy_region(to: Region, from: Region) {
    for (to, from, bytes) in paired_runs(to, from).filter(|(to, from, _)| to != from) {
        // SAFETY: the runs lie within the regions.
        unsafe { copy(to as _, from as _, bytes) };
    }
}

/// Repeats a pattern over each run of a region.
///
/// # Safety
///
/// `to` must be valid for writing, and must not hold `pattern`.
pub unsafe fn fill_region(to: Region, pattern: &[u8]) {
    // SAFETY: the runs lie within the region.
    to.runs().for_each(|(start, bytes)| unsafe { fill(start as _, pattern, bytes / pattern.len()) });
}

/// Copies `bytes` bytes. The two runs may overlap.
///
/// # Safety
///
/// `from` must be valid for reading that many bytes, and `to` for writing them.
pub unsafe fn copy(to: *mut u8, from: *const u8, bytes: usize) {
    if bytes == 0 {
        return;
    }
    if to.addr().abs_diff(from.addr()) < bytes {
        // SAFETY: the caller vouches for both runs.
        return unsafe { ptr::copy(from, to, bytes) };
    }
    let (to, from) = (AtomicPtr::new(to), AtomicPtr::new(from.cast_mut()));
    share(bytes, GRAIN_BYTES, |start, count| {
        // SAFETY: the part lies within both runs, which are apart, and no other thread has it.
        unsafe { ptr::copy_nonoverlapping(from.load(Relaxed).add(start), to.load(Relaxed).add(start), count) }
    });
}

/// Writes `pattern` `count` times over.
///
/// # Safety
///
/// `to` must be valid for writing `count * pattern.len()` bytes, none of which is in `pattern`.
unsafe fn fill(to: *mut u8, pattern: &[u8], count: usize) {
    let Some(&byte) = pattern.first().filter(|_| count > 0) else { return };
    let to = AtomicPtr::new(to);
    if pattern.iter().all(|&other| other == byte) {
        // SAFETY: the part lies within the run, and no other thread has it.
        let part = |start, bytes| unsafe { to.load(Relaxed).add(start).write_bytes(byte, bytes) };
        return share(count * pattern.len(), GRAIN_BYTES, part);
    }
    let tile = pattern.repeat(TILE_BYTES.div_ceil(pattern.len()).min(count));
    share(count, GRAIN_BYTES.div_ceil(pattern.len()), |start, count| {
        let end = (start + count) * pattern.len();
        for offset in (start * pattern.len()..end).step_by(tile.len()) {
            let bytes = tile.len().min(end - offset);
            // SAFETY: the part lies within the run, and no other thread has it.
            unsafe { ptr::copy_nonoverlapping(tile.as_ptr(), to.load(Relaxed).add(offset), bytes) }
        }
    });
}

/// Calls `part` with the start and length of pieces that cover `0..length`.
fn share(length: usize, grain: usize, part: impl Fn(usize, usize) + Sync) {
    pool::run(length as u64, grain as u64, &|chunks| {
        chunks.for_each(|chunk| part(chunk.start as usize, (chunk.end - chunk.start) as usize));
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pages::HUGE_PAGE;

    #[test]
    fn large_allocations_are_aligned_and_start_at_different_places_in_a_page() {
        for align in [8, 64, 1024, PAGE, HUGE_PAGE] {
            let starts = [1, LARGE, LARGE, LARGE, LARGE].map(|bytes| allocate(bytes, align).unwrap());
            assert!(starts.iter().all(|start| start % align == 0));
            assert!(align > 64 || starts[2..].iter().any(|start| start % PAGE != starts[1] % PAGE));
            // SAFETY: they were just allocated.
            starts.into_iter().for_each(|start| unsafe { free(start) });
        }
        assert!(allocate(usize::MAX, 64).is_err() && allocate(1, 1 << 63).is_err());
    }

    #[test]
    fn fills_and_copies_touch_exactly_their_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..40 {
            let pattern: Vec<u8> = (0..random.usize(1..40)).map(|_| random.u8(1..2 + round % 3 * 100)).collect();
            let count = random.usize(0..1 << (round % 17));
            let expected = [&[0][..], &pattern.repeat(count), &[0]].concat();
            let (mut filled, mut copied) = (vec![0; expected.len()], vec![0; expected.len()]);
            // SAFETY: both vectors have a byte to spare at each end.
            unsafe {
                fill(filled.as_mut_ptr().add(1), &pattern, count);
                copy(copied.as_mut_ptr().add(1), filled.as_ptr().add(1), expected.len() - 2);
            }
            assert!(filled == expected && copied == expected);
        }
    }
}
