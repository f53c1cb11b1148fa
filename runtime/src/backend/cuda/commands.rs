//! Which of the driver's calls each command becomes.
//!
//! The caller of a stream's operation vouches for its memory. That is the reason for each `unsafe` block here.

use super::{
    Device, Event, Stream,
    clock::Stopwatch,
    code::Ptx,
    launch::launch,
    memory::Side,
    stream::{is_executing, word_of},
};
use crate::{
    driver::{self, Launch, Marker, Starting, StreamDevice, Timer, own},
    error::Result,
    host,
    region::{BRIEF_BYTES, Piece, Region, pieces},
};
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

/// How many copies and fills of [`Stream::write_on_host`], in any stream, have yet to write their memory.
static HOST_WRITES: AtomicUsize = AtomicUsize::new(0);

/// One of those.
struct HostWrite;

impl HostWrite {
    fn new() -> HostWrite {
        HOST_WRITES.fetch_add(1, Ordering::Relaxed);
        HostWrite
    }
}

impl Drop for HostWrite {
    fn drop(&mut self) {
        HOST_WRITES.fetch_sub(1, Ordering::Release);
    }
}

impl Stream {
    /// Has a thread of the driver write some host memory when its turn in the stream comes.
    fn write_on_host(&self, to: Region, write: impl FnOnce() + Send + 'static) -> Result<()> {
        let pending = (self.device().side(to.address)? == Side::Ordinary).then(HostWrite::new);
        Ok(self.call(move || {
            write();
            drop(pending);
        })?)
    }

    /// CUDA may read a copy's source in ordinary memory during the call, whatever is ahead of it in the stream. So this
    /// waits for the stream if something there may yet write such memory, as any kernel may on a GPU that reaches it.
    fn await_source(&self, from: Region) -> Result<()> {
        let may_be_written = self.device().hardware.system_memory || HOST_WRITES.load(Ordering::Acquire) > 0;
        if may_be_written && self.device().side(from.address)? == Side::Ordinary {
            let _current = self.device().enter()?;
            // Waiting would break a graph that the program is capturing, where nothing is read yet.
            is_executing(self.handle).then(|| Stream::synchronize(self)).transpose()?;
        }
        Ok(())
    }

    /// Whether a thread of the driver should do a copy when its turn in the stream comes. CUDA itself copies from host
    /// memory to host memory only by making the caller wait for the stream.
    fn copies_on_host(&self, to: Region, from: Region) -> Result<bool> {
        let side = |region: Region| self.device().side(region.address);
        let is_waited_for_briefly = || Result::Ok(from.size() <= BRIEF_BYTES && Stream::is_idle(self)?);
        Ok(from.size() > 0
            && match side(to)? {
                Side::Gpu => false,
                // A copy within ordinary memory may finish before `submit` returns, as it does in CUDA.
                Side::Ordinary => side(from)? == Side::Pinned && !is_waited_for_briefly()?,
                Side::Pinned => side(from)? != Side::Gpu && !is_waited_for_briefly()?,
            })
    }

    /// The same for a fill, which is made of copies unless the driver can set its pattern.
    fn fills_on_host(&self, to: Region, pattern: &[u8]) -> Result<bool> {
        Ok(to.size() > 0 && word_of(to.address, pattern).is_none() && self.device().side(to.address)? != Side::Gpu)
    }

    /// Whether [`Stream::try_read_back`] has done a copy.
    unsafe fn reads_back(&self, to: Region, from: Region) -> Result<bool> {
        let mut all = pieces(to, from);
        match (all.next(), all.next()) {
            (Some(Piece { to, from, bytes, rows: 1 }), None) => Ok(unsafe { self.try_read_back(to.0, from.0, bytes) }?),
            _ => Ok(false),
        }
    }

    unsafe fn copy_pieces(&self, to: Region, from: Region) -> Result<()> {
        self.await_source(from)?;
        Ok(pieces(to, from).try_for_each(|Piece { to, from, bytes, rows }| match rows {
            1 if unsafe { self.try_staging(to.0, from.0, bytes) }? => Ok(()),
            1 => unsafe { self.copy_run(to.0 as _, from.0 as _, bytes) },
            _ => unsafe { self.copy_rows((to.0 as _, to.1), (from.0 as _, from.1), bytes, rows) },
        })?)
    }
}

impl driver::Stream for Stream {
    unsafe fn launch(&self, Launch { kernel, code, block, shape }: Launch, starting: Starting) -> Result<()> {
        launch(self, own::<Ptx>(code)?, kernel, block, shape, starting, None)
    }

    unsafe fn copy(&self, to: Region, from: Region, starting: Starting) -> Result<()> {
        let on_host = self.copies_on_host(to, from)?;
        starting()?;
        match on_host {
            true => self.write_on_host(to, move || unsafe { host::copy_region(to, from) }),
            false if unsafe { self.reads_back(to, from) }? => Ok(()),
            false => unsafe { self.copy_pieces(to, from) },
        }
    }

    unsafe fn fill(&self, to: Region, pattern: &[u8], starting: Starting) -> Result<()> {
        let on_host = self.fills_on_host(to, pattern)?;
        starting()?;
        if on_host {
            let pattern = pattern.to_vec();
            return self.write_on_host(to, move || unsafe { host::fill_region(to, &pattern) });
        }
        Ok(to.runs().try_for_each(|(at, bytes)| unsafe { self.fill_run(at as _, pattern, bytes / pattern.len()) })?)
    }

    unsafe fn upload(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        unsafe { self.copy_pieces(Region::run(to, bytes), Region::run(from, bytes)) }
    }

    unsafe fn copy_from_peer(&self, to: usize, peer: &dyn StreamDevice, from: usize, bytes: usize) -> Result<()> {
        Ok(unsafe { self.copy_peer(to as _, own::<Device>(peer)?, from as _, bytes) }?)
    }

    unsafe fn download(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        if !unsafe { self.try_staging(to, from, bytes) }? {
            unsafe { self.read_back(to as _, from as _, bytes) }?;
        }
        Ok(())
    }

    fn prefetch(&self, address: usize, bytes: usize) -> Result<()> {
        Ok(Stream::prefetch(self, address as _, bytes)?)
    }

    fn advise(&self, address: usize, bytes: usize, advice: i32) -> Result<()> {
        Ok(Stream::advise(self, address as _, bytes, advice)?)
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        let event = Event::new(self.device(), self.is_timed())?;
        self.record(&event)?;
        Ok(Arc::new(event))
    }

    fn wait(&self, marker: &dyn Marker) -> Result<()> {
        Ok(Stream::wait(self, own(marker)?)?)
    }

    fn timer(&self) -> Result<Box<dyn Timer>> {
        Ok(Box::new(Stopwatch::new(self.device())?))
    }

    fn observe(&self, function: &mut dyn FnMut()) {
        self.beside_captures(function);
    }

    fn synchronize(&self) -> Result<()> {
        Ok(Stream::synchronize(self)?)
    }

    fn is_idle(&self) -> Result<bool> {
        Ok(Stream::is_idle(self)?)
    }
}

impl Marker for Event {
    fn synchronize(&self) -> Result<()> {
        Ok(Event::synchronize(self)?)
    }

    fn is_complete(&self) -> Result<bool> {
        Ok(Event::is_complete(self)?)
    }
}
