//! Streams, events, and the memory operations that streams run.

use super::{
    Device,
    activity::Listing,
    error::{Error, ErrorKind, Result, check, fetch},
    sys::{self, CUevent_flags, CUmem_advise, CUresult, CUstreamCaptureMode, CUstreamCaptureStatus},
    unfinished::Unfinished,
};
use crate::{driver::Priority, sync::Lock};
use std::{
    ffi::c_void,
    ptr,
    sync::{
        MutexGuard,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

/// How much of a fill with a long pattern is written out on the host, to be doubled on the GPU. The driver takes in a
/// copy this small without waiting for the stream.
const FILL_SEED: usize = 32 << 10;

/// A queue of GPU work that runs in order. Dropping it lets pending work finish.
pub struct Stream {
    device: &'static Device,
    pub(super) handle: sys::CUstream,
    /// Whether the program made it, and destroys it.
    pub(super) is_borrowed: bool,
    /// Whether the events that mark places in it have timing.
    is_timed: bool,
    pub(super) listing: Listing,
    /// Whether the program has its handle, and so may add work that the runtime does not see.
    is_exposed: AtomicBool,
    unfinished: Lock<Unfinished>,
}

/// A point in a stream. One that was never recorded is complete; recording it again moves it.
pub struct Event {
    device: &'static Device,
    handle: sys::CUevent,
    is_borrowed: bool,
}

// SAFETY: the driver's API is thread-safe.
unsafe impl Send for Stream {}
unsafe impl Sync for Stream {}
unsafe impl Send for Event {}
unsafe impl Sync for Event {}

fn is_ready(status: CUresult) -> Result<bool> {
    if status == CUresult::CUDA_ERROR_NOT_READY { Ok(false) } else { check(status).map(|()| true) }
}

/// Whether a stream is known not to be capturing a graph for the program. A device is current.
pub(super) fn is_executing(handle: sys::CUstream) -> bool {
    let none = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
    fetch(none, |status| unsafe { sys::cuStreamIsCapturing(handle, status) }) == Ok(none)
}

/// Whether a pattern is made of words of this size, which the driver can write from this address on.
fn repeats(address: usize, pattern: &[u8], word: usize) -> bool {
    address.is_multiple_of(word) && pattern.chunks(word).all(|chunk| pattern.get(..word) == Some(chunk))
}

/// The word that the driver can repeat to write a pattern. If there is one, [`Stream::fill_run`] needs no copies.
pub fn word_of(address: usize, pattern: &[u8]) -> Option<&[u8]> {
    [1, 2, 4].into_iter().find(|word| repeats(address, pattern, *word)).map(|word| &pattern[..word])
}

impl Stream {
    /// A stream that does not wait for CUDA's default stream.
    pub fn new(device: &'static Device, priority: Priority, is_timed: bool) -> Result<Stream> {
        if is_timed {
            device.clock()?;
        }
        let _current = device.enter()?;
        let priority = match priority {
            Priority::Low => fetch(0, |lowest| unsafe { sys::cuCtxGetStreamPriorityRange(lowest, &mut 0) })?,
            Priority::Normal => 0,
            Priority::High => fetch(0, |highest| unsafe { sys::cuCtxGetStreamPriorityRange(&mut 0, highest) })?,
        };
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        let handle = fetch(ptr::null_mut(), |made| unsafe { sys::cuStreamCreateWithPriority(made, flags, priority) })?;
        Ok(Stream::with_handle(device, handle, false, is_timed))
    }

    /// # Safety
    /// `handle` is a `CUstream` of the GPU's primary context whenever the result is used.
    pub unsafe fn borrowed(device: &'static Device, handle: *mut c_void, is_timed: bool) -> Result<Stream> {
        if is_timed {
            device.clock()?;
        }
        Ok(Stream::with_handle(device, handle.cast(), true, is_timed))
    }

    /// The GPU's default stream, which always exists.
    pub fn default_of(device: &'static Device) -> Stream {
        Stream::with_handle(device, ptr::null_mut(), true, false)
    }

    fn with_handle(device: &'static Device, handle: sys::CUstream, is_borrowed: bool, is_timed: bool) -> Stream {
        let (listing, unfinished) = Default::default();
        Stream { device, handle, is_borrowed, is_timed, listing, is_exposed: is_borrowed.into(), unfinished }
    }

    pub fn is_timed(&self) -> bool {
        self.is_timed
    }

    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// The `CUstream`, for the program.
    pub fn native(&self) -> *mut c_void {
        self.is_exposed.store(true, Relaxed);
        self.handle.cast()
    }

    /// What the launches at the stream's end may write. A launch holds this until it is in the stream.
    pub(super) fn unfinished(&self) -> MutexGuard<'_, Unfinished> {
        let mut unfinished = self.unfinished.lock();
        // The time of a launch must not include that of another.
        if self.is_timed || self.is_exposed.load(Relaxed) {
            unfinished.forget();
        }
        unfinished
    }

    /// Calls a function of the driver that adds work to the stream. Only launches and the recording of events do without it.
    pub(super) fn enqueue(&self, call: impl FnOnce(sys::CUstream) -> CUresult) -> Result<()> {
        let _current = self.device.enter()?;
        let status = call(self.handle);
        self.unfinished.lock().forget();
        check(status)
    }

    pub fn synchronize(&self) -> Result<()> {
        let _current = self.device.enter()?;
        check(unsafe { sys::cuStreamSynchronize(self.handle) })
    }

    pub fn is_idle(&self) -> Result<bool> {
        let _current = self.device.enter()?;
        is_ready(unsafe { sys::cuStreamQuery(self.handle) })
    }

    /// Calls a function that uses events, without spoiling any graph that the program is capturing. CUDA takes a query
    /// of an event for a mistake while any thread captures, unless this thread's mode is relaxed. If this very stream is
    /// capturing, its events would go into the graph, so the function is not called.
    pub fn beside_captures(&self, function: &mut dyn FnMut()) {
        let Ok(_current) = self.device.enter() else { return };
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        if is_executing(self.handle) && check(unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) }).is_ok() {
            function();
            unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) };
        }
    }

    /// Has a thread of the driver call a function in its turn. It must not call the driver, wait for a stream or panic.
    pub fn call<F: FnOnce() + Send + 'static>(&self, function: F) -> Result<()> {
        unsafe extern "C" fn run<F: FnOnce()>(function: *mut c_void) {
            // SAFETY: the driver passes the box below, at most once.
            (unsafe { Box::from_raw(function.cast::<F>()) })();
        }
        let function = Box::into_raw(Box::new(function));
        // SAFETY: a function that was refused is never called.
        self.enqueue(|stream| unsafe { sys::cuLaunchHostFunc(stream, run::<F>, function.cast()) })
            .inspect_err(|_| drop(unsafe { Box::from_raw(function) }))
    }

    /// Moves an event of the same GPU to the end of the work submitted so far.
    pub fn record(&self, event: &Event) -> Result<()> {
        let _current = self.device.enter()?;
        check(unsafe { sys::cuEventRecord(event.handle, self.handle) })
    }

    /// Holds later work back until the point where an event, of any GPU, is now.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.enqueue(|stream| unsafe { sys::cuStreamWaitEvent(stream, event.handle, 0) })
    }

    /// Copies between memory of any kinds. With ordinary host memory on either side, or any host memory on both, the
    /// call may block until the stream's earlier work and the copy are done.
    ///
    /// # Safety
    /// Both ranges are valid until the copy is done, and do not overlap.
    pub unsafe fn copy_run(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        self.enqueue(|stream| unsafe { sys::cuMemcpyAsync(to as u64, from as u64, bytes, stream) })
    }

    /// Copies from another GPU's device memory to this one's.
    ///
    /// # Safety
    /// As for [`Stream::copy_run`].
    pub unsafe fn copy_peer(&self, to: *mut u8, peer: &Device, from: *const u8, bytes: usize) -> Result<()> {
        let (own, other) = (self.device.native_context()?.cast(), peer.native_context()?.cast());
        self.enqueue(|stream| unsafe { sys::cuMemcpyPeerAsync(to as u64, own, from as u64, other, bytes, stream) })
    }

    /// Copies `rows` runs of `bytes`. Each side is an address and the distance between its rows.
    ///
    /// # Safety
    /// As for [`Stream::copy_run`].
    pub unsafe fn copy_rows(
        &self,
        to: (*mut u8, usize),
        from: (*const u8, usize),
        bytes: usize,
        rows: usize,
    ) -> Result<()> {
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            srcHost: ptr::null(),
            srcDevice: from.0 as u64,
            srcArray: ptr::null_mut(),
            srcPitch: from.1,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            dstHost: ptr::null_mut(),
            dstDevice: to.0 as u64,
            dstArray: ptr::null_mut(),
            dstPitch: to.1,
            WidthInBytes: bytes,
            Height: rows,
        };
        self.enqueue(|stream| unsafe { sys::cuMemcpy2DAsync_v2(&copy, stream) })
    }

    /// Writes `count` copies of a pattern of any size to memory that [`Device::allocate`] made.
    ///
    /// # Safety
    /// The range is valid until the fill is done.
    pub unsafe fn fill_run(&self, to: *mut u8, pattern: &[u8], count: usize) -> Result<()> {
        let (address, bytes) = (to as u64, pattern.len() * count);
        if bytes == 0 {
            return Ok(());
        }
        let repeats = |word| repeats(to.addr(), pattern, word);
        match *pattern {
            [a, ..] if repeats(1) => self.enqueue(|stream| unsafe { sys::cuMemsetD8Async(address, a, bytes, stream) }),
            [a, b, ..] if repeats(2) => self.enqueue(|stream| unsafe {
                sys::cuMemsetD16Async(address, u16::from_ne_bytes([a, b]), bytes / 2, stream)
            }),
            [a, b, c, d, ..] if repeats(4) => {
                let word = u32::from_ne_bytes([a, b, c, d]);
                self.enqueue(|stream| unsafe { sys::cuMemsetD32Async(address, word, bytes / 4, stream) })
            }
            _ => {
                let seed = pattern.repeat((FILL_SEED / pattern.len()).clamp(1, count));
                // SAFETY: the driver is done with ordinary host memory when it returns, and each later copy
                // doubles the filled part within the caller's range.
                unsafe { self.copy_run(to, seed.as_ptr(), seed.len()) }?;
                let mut filled = seed.len();
                while filled < bytes {
                    let more = filled.min(bytes - filled);
                    unsafe { self.copy_run(to.wrapping_add(filled), to, more) }?;
                    filled += more;
                }
                Ok(())
            }
        }
    }

    /// Starts moving shared memory to the GPU. It is only a hint, and does nothing for other memory.
    pub fn prefetch(&self, address: *const u8, bytes: usize) -> Result<()> {
        self.enqueue(|stream| {
            hint(unsafe { sys::cuMemPrefetchAsync(address as u64, bytes, self.device.native(), stream) })
        })
    }

    /// Gives a `CUmem_advise` value for shared memory, or 0 for no advice. It does nothing for other memory.
    pub fn advise(&self, address: *const u8, bytes: usize, advice: i32) -> Result<()> {
        let advice = match advice {
            0 => return Ok(()),
            1 => CUmem_advise::CU_MEM_ADVISE_SET_READ_MOSTLY,
            2 => CUmem_advise::CU_MEM_ADVISE_UNSET_READ_MOSTLY,
            3 => CUmem_advise::CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
            4 => CUmem_advise::CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION,
            5 => CUmem_advise::CU_MEM_ADVISE_SET_ACCESSED_BY,
            6 => CUmem_advise::CU_MEM_ADVISE_UNSET_ACCESSED_BY,
            _ => return Err(Error::new(ErrorKind::Other, format!("memory advice {advice} is no CUmem_advise value"))),
        };
        let _current = self.device.enter()?;
        check(hint(unsafe { sys::cuMemAdvise(address as u64, bytes, advice, self.device.native()) }))
    }
}

/// The result of a hint, which the driver refuses for memory and GPUs that it means nothing to.
fn hint(status: CUresult) -> CUresult {
    let refused = [CUresult::CUDA_ERROR_INVALID_VALUE, CUresult::CUDA_ERROR_INVALID_DEVICE].contains(&status);
    if refused { CUresult::CUDA_SUCCESS } else { status }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let Ok(_current) = self.device.enter() else { return };
        self.device.activity.forget(self);
        if !self.is_borrowed {
            unsafe { sys::cuStreamDestroy_v2(self.handle) };
        }
    }
}

impl Event {
    /// A new event. One with `timing` costs more to record and to wait for.
    pub fn new(device: &'static Device, timing: bool) -> Result<Event> {
        let _current = device.enter()?;
        let flags = if timing { CUevent_flags::CU_EVENT_DEFAULT } else { CUevent_flags::CU_EVENT_DISABLE_TIMING };
        let handle = fetch(ptr::null_mut(), |event| unsafe { sys::cuEventCreate(event, flags as u32) })?;
        Ok(Event { device, handle, is_borrowed: false })
    }

    /// # Safety
    /// `handle` is a `CUevent` whenever the result is used.
    pub unsafe fn borrowed(device: &'static Device, handle: *mut c_void) -> Event {
        Event { device, handle: handle.cast(), is_borrowed: true }
    }

    /// The `CUevent`.
    pub fn native(&self) -> *mut c_void {
        self.handle.cast()
    }

    pub fn synchronize(&self) -> Result<()> {
        let _current = self.device.enter()?;
        check(unsafe { sys::cuEventSynchronize(self.handle) })
    }

    pub fn is_complete(&self) -> Result<bool> {
        let _current = self.device.enter()?;
        is_ready(unsafe { sys::cuEventQuery(self.handle) })
    }

    /// The nanoseconds since an earlier event. Both are complete and have timing. The driver answers with a
    /// `float`, so a span is exact only to one part in ten million.
    pub fn nanoseconds_since(&self, start: &Event) -> Result<u64> {
        let _current = self.device.enter()?;
        let milliseconds = fetch(0.0, |time| unsafe { sys::cuEventElapsedTime(time, start.handle, self.handle) })?;
        Ok((f64::from(milliseconds) * 1e6) as u64)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if !self.is_borrowed
            && let Ok(_current) = self.device.enter()
        {
            unsafe { sys::cuEventDestroy_v2(self.handle) };
        }
    }
}
