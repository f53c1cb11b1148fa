//! Buffers: memory with a copy on each device that uses it, and dependencies between its users.

use super::{
    block::Block,
    coherence::{Coherence, Transfer},
    region::Region,
};
use crate::{
    cpu,
    cuda::Memory,
    device::{Device, HOST},
    error::{Error, Result, warn},
    foreign::{Owned, WriteBack},
    schedule::{
        action::Action,
        event::{Event, Origin},
        job::{self, Job, Place},
        workers,
    },
    sync::Lock,
};
use std::{
    collections::BTreeMap,
    mem,
    ops::{Deref, Range},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

/// The alignment that SYCL demands of a part that a device uses.
pub const PART_ALIGN: usize = 128;

/// Held while a command takes its place among the users of all its buffers, so that no cycle can form.
static PLANNING: Lock<()> = Lock::new(());

/// The starts and ends of the user's memory that buffers live in. No two overlap, so an address names one buffer.
static BORROWED: Lock<BTreeMap<usize, usize>> = Lock::new(BTreeMap::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Never,
    IfWritten,
    Always,
}

pub struct Setup {
    pub bytes: usize,
    pub align: usize,
    pub storage: Option<usize>,
    pub contents: Option<usize>,
    pub owner: Owned,
    pub write_back: Option<WriteBack>,
}

/// What a buffer and its parts share.
struct Shared {
    bytes: usize,
    align: usize,
    /// The user's memory that the buffer was made to live in.
    storage: Option<usize>,
    write_back: Option<WriteBack>,
    claims: AtomicUsize,
    state: Lock<State>,
    owner: Owned,
}

struct State {
    /// The copies that the runtime allocated. Without one on the host, the buffer lives in its `storage`.
    blocks: Vec<(&'static Device, Block)>,
    coherence: Coherence,
    /// The whole and every part ever made. Accessors point to them without a claim, so they last until the end.
    parts: BTreeMap<(usize, usize), Arc<Buffer>>,
    /// Whether the address on the host has been given out.
    pinned: bool,
    written: bool,
    when: When,
}

/// A buffer, or a part of one.
pub struct Buffer {
    shared: Arc<Shared>,
    bytes: Range<usize>,
    /// Its address on the host, and on the first GPU that it had one on. A submission asks several times.
    addresses: [OnceLock<(&'static Device, usize)>; 2],
}

/// A reference that keeps a buffer in use. Dropping the last waits for its commands, and writes it back.
pub struct Claim(Arc<Buffer>);

/// A command's use of a buffer.
pub struct Need {
    pub buffer: Claim,
    pub device: &'static Device,
    pub writes: bool,
    pub discards: bool,
}

/// Notes that a buffer lives in the user's memory, unless another already does.
fn borrow(start: usize, bytes: usize) -> bool {
    let mut borrowed = BORROWED.lock();
    let free = borrowed.range(..start + bytes).next_back().is_none_or(|(_, end)| *end <= start);
    free && borrowed.insert(start, start + bytes).is_none()
}

/// # Safety
/// `storage` stays valid for as long as the buffer, and `contents` is valid now.
pub unsafe fn create(setup: Setup) -> Result<Claim> {
    let Setup { bytes, align, contents, owner, write_back, .. } = setup;
    let storage = setup.storage.filter(|_| bytes > 0);
    let mut blocks = Vec::new();
    let host = match storage.filter(|start| borrow(*start, bytes)) {
        Some(start) => start,
        None => blocks.push_mut((&HOST, Block::new(&HOST, Memory::Host, bytes, align)?)).1.address,
    };
    if let Some(contents) = contents.filter(|contents| *contents != host) {
        // SAFETY: the caller vouches for both.
        unsafe { cpu::copy(host as _, contents as _, bytes) };
    }
    let coherence = Coherence::new(bytes, contents.is_some());
    let state = State { blocks, coherence, parts: BTreeMap::new(), pinned: false, written: false, when: When::Never };
    let state = Lock::new(state);
    Ok(Arc::new(Shared { bytes, align, storage, write_back, claims: AtomicUsize::new(0), state, owner }).part(0..bytes))
}

impl Shared {
    fn part(self: &Arc<Shared>, bytes: Range<usize>) -> Claim {
        let mut state = self.state.lock();
        let part = state.parts.entry((bytes.start, bytes.end));
        Claim::new(
            part.or_insert_with(|| Arc::new(Buffer { shared: self.clone(), bytes, addresses: Default::default() }))
                .clone(),
        )
    }

    /// Where the copy on a device starts, if there is one.
    fn address(&self, state: &State, device: &Device) -> Option<usize> {
        let block = state.blocks.iter().find(|(on, _)| *on == device);
        block.map(|(_, block)| block.address).or(self.storage.filter(|_| *device == HOST))
    }

    fn lives_in_storage(&self, state: &State) -> Option<usize> {
        self.storage.filter(|start| self.address(state, &HOST) == Some(*start))
    }

    /// Ends the buffer's life.
    fn finish(self: Arc<Shared>) {
        let (when, written) = {
            let state = self.state.lock();
            (state.when, state.written)
        };
        let write_back = self.write_back.filter(|_| when == When::Always || when == When::IfWritten && written);
        // A count that is never given back keeps the claim below from coming here again.
        self.claims.fetch_add(1, Ordering::Relaxed);
        let whole = self.part(0..self.bytes);
        let need = Need { buffer: whole, device: &HOST, writes: true, discards: write_back.is_none() };
        let result = Event::hold(need, false);
        let mut state = self.state.lock();
        let (host, storage) = (self.address(&state, &HOST), self.lives_in_storage(&state));
        let remains = (mem::take(&mut state.parts), mem::replace(&mut state.coherence, Coherence::new(0, false)));
        drop(state);
        match (result.map(|hold| hold.release()), write_back.zip(host)) {
            // SAFETY: the owner gave this function, and the host has the contents.
            (Ok(()), Some((write_back, host))) => unsafe { write_back(self.owner.data, host as _) },
            (Err(error), Some(_)) => warn(&format!("a buffer could not be written back: {}", error.message)),
            (_, None) => {}
        }
        if let Some(start) = storage {
            BORROWED.lock().remove(&start);
        }
        drop(remains);
    }
}

impl Claim {
    pub fn new(buffer: Arc<Buffer>) -> Claim {
        buffer.shared.claims.fetch_add(1, Ordering::Relaxed);
        Claim(buffer)
    }

    /// Leaves the claim with the program.
    pub fn into_raw(self) -> *const Buffer {
        Arc::as_ptr(&mem::ManuallyDrop::new(self).0)
    }

    /// # Safety
    /// The pointer came from [`Claim::into_raw`], and its claim is given up here.
    pub unsafe fn from_raw(buffer: *const Buffer) -> Claim {
        Claim(unsafe { Arc::from_raw(buffer) })
    }
}

impl Deref for Claim {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.0
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.shared.claims.fetch_sub(1, Ordering::AcqRel) == 1 {
            let shared = self.shared.clone();
            workers::outside_cleanup(move || shared.finish());
        }
    }
}

impl Buffer {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn owner(&self) -> &Owned {
        &self.shared.owner
    }

    pub fn is_aligned(&self) -> bool {
        self.bytes.start.is_multiple_of(PART_ALIGN)
    }

    pub fn shares_memory_with(&self, other: &Buffer) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    pub fn part(&self, offset: usize, bytes: usize) -> Result<Claim> {
        match offset.checked_add(bytes) {
            Some(end) if end <= self.size() => Ok(self.shared.part(self.bytes.start + offset..self.bytes.start + end)),
            _ => Err(Error::invalid("the part lies outside its buffer")),
        }
    }

    pub fn set_write_back(&self, when: When) {
        self.shared.state.lock().when = when;
    }

    /// Moves out of the user's memory, unless the buffer's address is already in use.
    pub fn leave_storage(&self) -> Result<()> {
        let (shared, mut state) = (&self.shared, self.shared.state.lock());
        if let Some(start) = shared.lives_in_storage(&state).filter(|_| !state.pinned) {
            let block = Block::new(&HOST, Memory::Host, shared.bytes, shared.align)?;
            // SAFETY: both are as large as the buffer, and no command has used it.
            unsafe { cpu::copy(block.address as _, start as _, shared.bytes) };
            state.blocks.push((&HOST, block));
            BORROWED.lock().remove(&start);
        }
        Ok(())
    }

    /// Where this part lies in the user's memory that the buffer was made with.
    pub fn storage(&self) -> Option<usize> {
        self.shared.storage.map(|start| start + self.bytes.start)
    }

    /// The address on a device, which never changes. It is 0 for no bytes. The first call for a GPU allocates.
    pub fn address(&self, device: &'static Device) -> Result<usize> {
        if self.bytes.is_empty() {
            return Ok(0);
        }
        let known = &self.addresses[usize::from(device.gpu.is_some())];
        if let Some((_, address)) = known.get().filter(|(on, _)| *on == device) {
            return Ok(*address);
        }
        let (shared, mut state) = (&self.shared, self.shared.state.lock());
        state.pinned = true;
        let start = match shared.address(&state, device) {
            Some(start) => start,
            None => {
                state
                    .blocks
                    .push_mut((device, Block::new(device, Memory::Device, shared.bytes, shared.align)?))
                    .1
                    .address
            }
        };
        known.get_or_init(|| (device, start + self.bytes.start));
        Ok(start + self.bytes.start)
    }
}

/// Makes `command` the latest user of its buffers, each of which has an address on the device that needs it.
///
/// Adds the commands that it must follow to `after`, and returns the copies among them, which the caller starts.
/// Copies to a GPU run in `uploads`.
pub fn plan(
    needs: &[Need],
    command: &Arc<Event>,
    uploads: &Place,
    after: &mut Vec<Arc<Event>>,
) -> Vec<(Arc<Event>, Job)> {
    let mut copies = Vec::new();
    let needs = || needs.iter().filter(|need| need.buffer.size() > 0);
    let _planning = PLANNING.lock();
    for Need { buffer, device, .. } in needs().filter(|need| !need.discards) {
        let State { coherence, blocks, .. } = &mut *buffer.shared.state.lock();
        let start = |device: &Device| {
            let block = blocks.iter().find(|(on, _)| *on == device);
            block.map(|(_, block)| block.address).or(buffer.shared.storage).expect("the device has a copy")
        };
        coherence.fetch(&buffer.bytes, device, |Transfer { bytes, from, after }| {
            let [target, source] = [*device, from].map(|side| Region::run(start(side) + bytes.start, bytes.len()));
            let (place, action) = match device.gpu {
                Some(_) => (uploads.clone(), Action::Upload { to: target, from: source }),
                None => (Place::Host, Action::Download { device: from, to: target, from: source }),
            };
            let event = Event::new(command.origin.clone(), &[]);
            copies.push((event.clone(), Job { after: Vec::from_iter(after), place, action, kept: Vec::new() }));
            event
        });
    }
    for Need { buffer, device, writes, .. } in needs() {
        let mut state = buffer.shared.state.lock();
        state.written |= writes;
        state.coherence.record(&buffer.bytes, device, *writes, command, |earlier| {
            let known = Arc::ptr_eq(earlier, command) || after.last().is_some_and(|last| Arc::ptr_eq(last, earlier));
            if !known && !earlier.is_known_complete() {
                after.push(earlier.clone());
            }
        });
    }
    copies
}

impl Event {
    /// Waits until the host may use a buffer, and holds back the commands that conflict until the event is released.
    ///
    /// With `nested`, the calling thread's own holds are not waited for, since that would never end.
    pub fn hold(need: Need, nested: bool) -> Result<Arc<Event>> {
        need.buffer.address(&HOST)?;
        let event = Event::for_hold(Origin::of_host());
        let mut after = Vec::new();
        for (copy, job) in plan(std::slice::from_ref(&need), &event, &Place::Host, &mut after) {
            job::start_and_run(&copy, job);
        }
        let (own, others): (Vec<_>, Vec<_>) = after.into_iter().partition(|earlier| nested && earlier.is_held_here());
        let waited = others.iter().map(|earlier| earlier.wait()).fold(Ok(()), Result::and);
        event.keep_claim(need.buffer);
        job::start(&event, Job { after: own, place: Place::Host, action: Action::Nothing, kept: Vec::new() });
        let result = waited.and_then(|()| event.origin.errors.after_wait());
        result.inspect_err(|_| event.release()).map(|()| event)
    }
}
