//! What a command does, on the host and in a stream.
//!
//! Whoever makes an action vouches that its addresses are valid on its device until it is complete. That is the
//! reason for each `unsafe` block here.

use super::{batch::Batch, guard::Guarded, task::HostTask};
use crate::{
    backend,
    device::{Device, HOST},
    driver::{self, Memory, Starting, Stream, Work},
    error::{Error, Failure, Result},
    host,
    kernel::{Definition, shape::volume},
    memory::{block::Block, text::Text},
    region::{BRIEF_BYTES, Region},
};
use attrrt_abi::Shape;
use generated::ErrorCode;
use std::{sync::Arc, time::Instant};

/// What stands for the start of a launch's scratch memory until that is known. No real address is as high.
pub const SCRATCH: usize = 1 << 62;

/// The bytes at the start of scratch memory that are zero between launches. What follows them stays aligned for every
/// SYCL type.
pub const COUNTER_BYTES: usize = 128;

#[derive(Clone, Default)]
pub enum Action {
    #[default]
    Nothing,
    Launch(Launch),
    Copy {
        to: Region,
        from: Region,
    },
    /// A copy that goes through the host, because the queue's device cannot reach one of its sides. Each side comes
    /// with a device that can reach it.
    Relay {
        to: (&'static Device, Region),
        from: (&'static Device, Region),
    },
    Fill {
        to: Region,
        pattern: Vec<u8>,
    },
    /// Brings part of a buffer from the host to the stream's device.
    Upload(Transfer),
    /// Brings part of a buffer from a peer to the stream's device.
    FromPeer(&'static Device, Transfer),
    /// Brings part of a buffer from a device to the host. It runs on the host.
    Download(&'static Device, Transfer),
    Prefetch(Region),
    Advise(Region, i32),
    HostTask(HostTask),
    /// A task that puts work of its own in its queue's stream, and does not wait for it.
    Native(HostTask),
    /// Another action, which runs while the mutexes of its buffers are locked.
    Guarded(Box<Guarded>),
    /// Writes what a kernel left in each of its texts.
    Print(Arc<[Text]>),
    /// Part of a graph.
    Batch(Arc<Batch>),
}

#[derive(Clone)]
pub struct Launch {
    pub kernel: Arc<Definition>,
    pub block: Vec<u8>,
    pub shape: Shape,
    pub scratch_bytes: usize,
    /// There are some if the checker is on, or if another tool can check the bounds of its local accessors.
    pub notes: Option<Box<crate::checker::launch::Notes>>,
}

/// A copy of one run of bytes between two copies of a buffer.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: usize,
    pub from: usize,
    pub bytes: usize,
}

#[cold]
fn misplaced() -> Error {
    Error::new(ErrorCode::Runtime, "an internal error sent a command to a place where it cannot run")
}

impl Action {
    /// Whether the action, on the host, can use all of the CPU, so that running it beside another gains nothing.
    pub(super) fn is_wide(&self) -> bool {
        match self {
            Action::Launch(launch) => volume(launch.shape.global) > 1,
            Action::Copy { .. } | Action::Fill { .. } => true,
            _ => false,
        }
    }

    /// Whether the action may wait for anything that the program does.
    pub(super) fn is_open_ended(&self) -> bool {
        matches!(self, Action::HostTask(_) | Action::Native(_) | Action::Guarded(_))
    }

    /// Whether the action, on the host, is over before another thread could be woken for it.
    pub(super) fn is_brief(&self) -> bool {
        match self {
            Action::Nothing | Action::Prefetch(_) | Action::Advise(..) => true,
            Action::Launch(launch) => launch.kernel.recent.are_brief(volume(launch.shape.global)),
            Action::Copy { from: region, .. } | Action::Fill { to: region, .. } => region.size() <= BRIEF_BYTES,
            Action::Relay { .. } | Action::Upload(_) | Action::FromPeer(..) | Action::Download(..) => false,
            Action::HostTask(_) | Action::Native(_) | Action::Guarded(_) | Action::Print(_) | Action::Batch(_) => false,
        }
    }

    /// The launch that the action consists of, if any.
    pub fn launch_mut(&mut self) -> Option<&mut Launch> {
        match self {
            Action::Launch(launch) => Some(launch),
            Action::Guarded(guarded) => guarded.action.launch_mut(),
            _ => None,
        }
    }

    /// The action as a step of a device's graph, if it can be one.
    pub fn work(&self, device: &Device) -> Result<Option<Work<'_>>> {
        Ok(match *self {
            Action::Nothing => Some(Work::Nothing),
            Action::Launch(ref launch) => Some(Work::Launch(launch.on(device)?)),
            Action::Copy { to, from } => Some(Work::Copy { to, from }),
            Action::Fill { to, ref pattern } => Some(Work::Fill { to, pattern }),
            _ => None,
        })
    }

    pub(super) fn run_on_host(&mut self) -> std::result::Result<(), Failure> {
        match self {
            Action::Nothing | Action::Prefetch(_) | Action::Advise(..) => {}
            Action::Launch(launch) => launch.run_on_host()?,
            Action::Copy { to, from } => unsafe { host::copy_region(*to, *from) },
            Action::Relay { to, from } => relay(*to, *from)?,
            Action::Fill { to, pattern } => unsafe { host::fill_region(*to, pattern) },
            Action::Download(device, transfer) => transfer.download(device.transfer_stream()?)?,
            Action::HostTask(task) => task.run()?,
            Action::Print(texts) => texts.iter().for_each(Text::print),
            // A job runs a guarded action itself, since that needs its event.
            Action::Upload(_) | Action::FromPeer(..) | Action::Native(_) | Action::Guarded(_) | Action::Batch(_) => {
                Err(misplaced())?
            }
        }
        Ok(())
    }

    /// Puts the action in a stream of a device. `scratch` gives the address of as many bytes of the stream's scratch
    /// memory as it is asked for.
    pub(super) fn put_in(
        &mut self,
        device: &Device,
        stream: &dyn Stream,
        scratch: impl FnOnce(usize) -> Result<usize>,
        starting: Starting,
    ) -> Result<()> {
        match self {
            Action::Launch(launch) => {
                if launch.scratch_bytes > 0 {
                    launch.place_scratch(scratch(launch.scratch_bytes)?);
                }
                return unsafe { stream.launch(launch.on(device)?, starting) };
            }
            Action::Copy { to, from } => return unsafe { stream.copy(*to, *from, starting) },
            Action::Fill { to, pattern } => return unsafe { stream.fill(*to, pattern, starting) },
            Action::Batch(batch) => return batch.put_in(device, stream, starting),
            _ => starting()?,
        }
        match *self {
            Action::Nothing => Ok(()),
            Action::Upload(Transfer { to, from, bytes }) => unsafe { stream.upload(to, from, bytes) },
            Action::FromPeer(&Device { streams: Some(peer), .. }, Transfer { to, from, bytes }) => unsafe {
                stream.copy_from_peer(to, peer, from, bytes)
            },
            Action::Prefetch(region) => stream.prefetch(region.address, region.bytes),
            Action::Advise(region, advice) => stream.advise(region.address, region.bytes, advice),
            _ => Err(misplaced()),
        }
    }
}

impl Transfer {
    /// Copies to the host behind the work in a stream of the source's device, and waits for that.
    pub(super) fn download(&self, stream: &dyn Stream) -> Result<()> {
        unsafe { stream.download(self.to, self.from, self.bytes) }
    }
}

fn relay((target, to): (&Device, Region), (source, from): (&Device, Region)) -> Result<()> {
    let copy_with = |device: &Device, to: Region, from: Region| {
        if device.is_host() {
            unsafe { host::copy_region(to, from) };
            return Ok(());
        }
        let stream = device.transfer_stream()?;
        // Part of a refused copy may be in the stream, and must end before the block on the host is freed.
        unsafe { stream.copy(to, from, &|| Ok(())) }.and(stream.synchronize())
    };
    let block = Block::new(&HOST, Memory::Host, from.size(), 0)?;
    let on_host = Region::run(block.address, from.size());
    copy_with(source, on_host, from)?;
    copy_with(target, to, on_host)
}

impl Launch {
    /// Replaces each of the special classes' global pointers that is not null.
    pub fn map_pointers<E>(
        &mut self,
        map: impl Fn(usize) -> std::result::Result<usize, E>,
    ) -> std::result::Result<(), E> {
        for &offset in &self.kernel.global_pointers {
            let slot = self.block[offset..].first_chunk_mut().expect("the pointer is in the block");
            if *slot != [0; 8] {
                *slot = map(usize::from_ne_bytes(*slot))?.to_ne_bytes();
            }
        }
        Ok(())
    }

    pub(super) fn place_scratch(&mut self, start: usize) {
        let placed = |value: usize| Ok(value.checked_sub(SCRATCH).map_or(value, |offset| start + offset));
        let Ok(()) = self.map_pointers::<std::convert::Infallible>(placed);
    }

    #[inline(always)]
    pub(super) fn on(&self, device: &Device) -> Result<driver::Launch<'_>> {
        let Launch { kernel, block, shape, .. } = self;
        Ok(driver::Launch { kernel: &kernel.entry, code: kernel.code(device)?, block, shape })
    }

    fn run_on_host(&mut self) -> Result<()> {
        let scratch =
            (self.scratch_bytes > 0).then(|| Block::new(&HOST, Memory::Host, self.scratch_bytes, 0)).transpose()?;
        if let Some(scratch) = &scratch {
            unsafe { (scratch.address as *mut u8).write_bytes(0, COUNTER_BYTES) };
            self.place_scratch(scratch.address);
        }
        let start = Instant::now();
        let scratch = (scratch.as_ref().map_or(0, |block| block.address), self.scratch_bytes);
        match &self.notes {
            None => unsafe { backend::HOST.run(self.on(&HOST)?) },
            Some(notes) => unsafe { backend::HOST.check(self.on(&HOST)?, notes, scratch) },
        }?;
        self.kernel.recent.record(volume(self.shape.global), start.elapsed());
        Ok(())
    }
}
