//! Whether any of our kernels may be running on a GPU.
//!
//! Loading a module waits for every kernel on the GPU, and meanwhile keeps all other threads out of the driver. A launch
//! would stall behind it, and a kernel that waits for the program's next step would never end. So a module that no launch
//! needs yet is loaded only while the GPU is idle.

use super::{Event, Stream, stream::is_executing, sys};
use crate::{process, sync::Lock};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};

/// How long launches leave the driver alone after it has said that the GPU is busy.
const NANOSECONDS_BETWEEN_QUESTIONS: u64 = 200_000;

#[derive(Default)]
pub struct Activity {
    /// Launches that have begun and are not in their stream yet.
    launching: AtomicUsize,
    /// It is locked while a module is loaded.
    busy: Lock<Busy>,
    /// It rises, while `busy` is locked, before any stream is taken off the list.
    edition: AtomicU64,
    last_question: AtomicU64,
}

#[derive(Default)]
struct Busy {
    /// The streams that have had a launch since they were last seen idle, and whether each is the program's own.
    streams: Vec<(usize, bool)>,
    /// The last work of such streams that have been destroyed.
    ends: Vec<Event>,
}

/// The latest edition of the list of busy streams that a stream is known to be on.
pub struct Listing(AtomicU64);

impl Default for Listing {
    fn default() -> Listing {
        Listing(u64::MAX.into())
    }
}

/// A launch, until it is in its stream.
pub struct Launching<'a>(&'a Activity);

impl Drop for Launching<'_> {
    fn drop(&mut self) {
        self.0.launching.fetch_sub(1, Release);
    }
}

impl Activity {
    /// Is called before a kernel goes into a stream. It waits at most for one module to load.
    #[inline]
    pub fn launch(&self, stream: &Stream) -> Launching<'_> {
        // This counts itself and then reads the edition, and `refresh` does the reverse. So either that sees the launch
        // and leaves the list alone, or this sees the new edition and lists the stream again.
        self.launching.fetch_add(1, SeqCst);
        if stream.listing.0.load(Relaxed) != self.edition.load(SeqCst) {
            self.list(stream);
        }
        Launching(self)
    }

    #[cold]
    fn list(&self, stream: &Stream) {
        let (mut busy, own) = (self.busy.lock(), (stream.handle.addr(), stream.is_borrowed));
        if !busy.streams.contains(&own) {
            busy.streams.push(own);
        }
        stream.listing.0.store(self.edition.load(Relaxed), Relaxed);
    }

    /// Is called before a stream is destroyed.
    pub fn forget(&self, stream: &Stream) {
        let mut busy = self.busy.lock();
        let Some(at) = busy.streams.iter().position(|each| each.0 == stream.handle.addr()) else { return };
        // Several of our streams may stand for one of the program's.
        self.edition.fetch_add(1, SeqCst);
        busy.streams.swap_remove(at);
        busy.ends.retain(|end| end.is_complete() == Ok(false));
        if !stream.is_borrowed
            && let Ok(end) = Event::new(stream.device(), false)
            && stream.record(&end).is_ok()
        {
            busy.ends.push(end);
        }
    }

    /// Whether no other stream may be running a kernel.
    pub fn is_alone(&self, stream: &Stream) -> bool {
        let check = || {
            let busy = self.busy.lock();
            busy.ends.is_empty() && busy.streams.iter().all(|each| each.0 == stream.handle.addr())
        };
        check() || {
            self.refresh(stream);
            check()
        }
    }

    /// Calls `load` if the GPU is known to be idle, and keeps it so meanwhile.
    pub fn if_idle<T>(&self, load: impl FnOnce() -> T) -> Option<T> {
        let busy = self.busy.lock();
        (self.launching.load(Acquire) == 0 && busy.streams.is_empty() && busy.ends.is_empty()).then(load)
    }

    /// Asks the driver which streams have become idle, unless it was asked just now. `stream` is the caller's, and its
    /// device is current. The program may have destroyed any other stream of its own, so those stay busy.
    pub fn refresh(&self, stream: &Stream) {
        let now = process::now();
        if now.abs_diff(self.last_question.load(Relaxed)) < NANOSECONDS_BETWEEN_QUESTIONS {
            return;
        }
        self.last_question.store(now, Relaxed);
        let mut busy = self.busy.lock();
        self.edition.fetch_add(1, SeqCst);
        if self.launching.load(SeqCst) > 0 {
            return;
        }
        let is_idle = |handle: sys::CUstream| {
            // To query a stream that is capturing a graph would break the capture.
            is_executing(handle) && unsafe { sys::cuStreamQuery(handle) } == sys::CUresult::CUDA_SUCCESS
        };
        busy.streams
            .retain(|&(handle, is_borrowed)| is_borrowed && handle != stream.handle.addr() || !is_idle(handle as _));
        busy.ends.retain(|end| end.is_complete() == Ok(false));
    }
}
