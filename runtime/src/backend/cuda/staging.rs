//! Copies much data between ordinary host memory and a GPU, with all the host's threads.
//!
//! The GPU reaches only pinned memory, so such a copy goes through a pinned buffer. CUDA fills or empties its own on
//! one thread, which is several times slower than the bus. Here the pool of threads works on one part of a buffer
//! while the GPU moves the others.

use super::{Device, Event, Stream, error::Result, memory::Side, stream::is_executing};
use crate::{
    driver::{Ends, Memory},
    host,
};
use std::{
    ops::Range,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// The shortest copy that gains by more threads, and the shortest piece that one is cut into.
const FEWEST_BYTES: usize = 2 << 20;

/// The buffer's parts. On a host with 16 cores, fewer or smaller ones were slower, and larger ones no faster.
const PARTS: usize = 3;
const PART_BYTES: usize = 4 << 20;

/// Pinning the buffer takes some milliseconds, which only a program with this much data on the GPU wins back.
const WORTHWHILE_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Staging {
    /// How much of the GPU's memory has been asked for so far.
    allocated: AtomicUsize,
    /// It is never freed. One copy uses it at a time, and leaves no work on it.
    buffer: OnceLock<Option<Mutex<Vec<Part>>>>,
}

struct Part {
    address: usize,
    /// It follows the GPU's latest work on the part.
    moved: Event,
}

impl Staging {
    /// Is told of each allocation in the GPU's memory, and makes the buffer once that is worthwhile. A copy could not,
    /// since CUDA allows no allocation while any thread captures a graph.
    pub fn note_allocation(&self, device: &'static Device, bytes: usize) {
        let make = || {
            let start = device.allocate(Memory::Host, PARTS * PART_BYTES, 1, Ends::Hidden)?.addr();
            let part = |at| Ok(Part { address: start + at * PART_BYTES, moved: Event::new(device, false)? });
            (0..PARTS).map(part).collect::<Result<_>>()
        };
        if self.allocated.fetch_add(bytes, Relaxed) + bytes >= WORTHWHILE_BYTES && host::affinity::threads() > 1 {
            self.buffer.get_or_init(|| make().ok().map(Mutex::new));
        }
    }
}

/// Cuts a copy into pieces that fit a part. A short one gets shorter pieces, so that the two steps still overlap.
fn pieces(bytes: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let size = (bytes / 8).next_multiple_of(4096).clamp(FEWEST_BYTES, PART_BYTES);
    (0..bytes).step_by(size).map(move |start| start..bytes.min(start + size))
}

impl Stream {
    /// Does a large copy between ordinary memory and this GPU's own, and returns whether it did. It waits for the
    /// stream's earlier work and for the copy, as CUDA does.
    ///
    /// # Safety
    /// Both ranges are valid.
    pub(super) unsafe fn try_staging(&self, to: usize, from: usize, bytes: usize) -> Result<bool> {
        let device = self.device();
        let Some(buffer) = device.staging.buffer.get().and_then(Option::as_ref).filter(|_| bytes >= FEWEST_BYTES)
        else {
            return Ok(false);
        };
        let _current = device.enter()?;
        let goes = |host, gpu| Ok(device.side(host)? == Side::Ordinary && device.holds(gpu)?);
        let is_upload = goes(from, to)?;
        if !(is_upload || goes(to, from)?) || !is_executing(self.handle) {
            return Ok(false);
        }
        // Earlier work may write the source, and must not keep the buffer from other streams.
        self.synchronize()?;
        let Ok(parts) = buffer.try_lock() else { return Ok(false) };
        // SAFETY: the caller vouches for the ranges, and the lock keeps the parts ours until the GPU is done with them.
        let copied = unsafe {
            if is_upload { self.stage_up(&parts, to, from, bytes) } else { self.stage_down(&parts, to, from, bytes) }
        };
        copied.and(self.synchronize()).map(|()| true)
    }

    unsafe fn stage_up(&self, parts: &[Part], to: usize, from: usize, bytes: usize) -> Result<()> {
        pieces(bytes).zip(parts.iter().cycle()).try_for_each(|(piece, part)| {
            part.moved.synchronize()?;
            unsafe {
                host::copy(part.address as _, (from + piece.start) as _, piece.len());
                self.copy_run((to + piece.start) as _, part.address as _, piece.len())?;
            }
            self.record(&part.moved)
        })
    }

    unsafe fn stage_down(&self, parts: &[Part], to: usize, from: usize, bytes: usize) -> Result<()> {
        let steps = pieces(bytes).zip(parts.iter().cycle());
        let ask = |(piece, part): (Range<usize>, &Part)| {
            unsafe { self.copy_run(part.address as _, (from + piece.start) as _, piece.len()) }?;
            self.record(&part.moved)
        };
        let mut unasked = steps.clone();
        unasked.by_ref().take(parts.len()).try_for_each(ask)?;
        for (piece, part) in steps {
            part.moved.synchronize()?;
            unsafe { host::copy((to + piece.start) as _, part.address as _, piece.len()) };
            unasked.next().map(ask).transpose()?;
        }
        Ok(())
    }
}
