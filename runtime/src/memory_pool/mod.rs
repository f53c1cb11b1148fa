//! Memory pools, from which commands allocate in their queue's order.
//!
//! An address is needed at once, even if its command is held back behind the host. So a pool does all its work when a
//! command is submitted, and the same on every device. It notes with each idle *piece* of memory the commands that
//! freed it, and the command that gets the piece next follows those.

mod arena;
mod cache;

use crate::{
    checker,
    device::Device,
    driver::Memory,
    error::{Error, Result},
    memory::block::{self, Block},
    process::now,
    schedule::{
        event::{Event, State},
        job,
    },
    sync::Lock,
    usm::{self, Listing},
};
use arena::Arena;
use cache::Cache;
use generated::ErrorCode;
use std::{
    collections::BTreeMap,
    mem,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// How many nanoseconds a block stays idle before it is given back. Doing so waits for the whole device, so a loop that
/// allocates, frees and waits must keep its blocks.
const PATIENCE: u64 = 1_000_000_000;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// How much the pool keeps however long it is idle.
    pub threshold: usize,
    pub most_bytes: Option<usize>,
    /// Whether memory is zero when the pool first lends it.
    pub is_zeroed: bool,
}

pub struct Pool {
    pub device: &'static Device,
    /// As for [`usm::allocate`].
    pub context: usize,
    pub kind: Memory,
    pub is_zeroed: bool,
    store: Lock<Store>,
    /// How many bytes its loans were asked for.
    used: Lock<usize>,
}

enum Store {
    Own(Cache),
    Given(Arena),
}

/// A run of a pool's bytes.
#[derive(Default)]
struct Piece {
    address: usize,
    bytes: usize,
    /// The allocation that it is, unless the program gave the pool its memory.
    block: Option<Block>,
    /// The commands that its next user must follow.
    freed_by: Vec<Arc<Event>>,
    /// How many bytes its last user asked for, and when that gave it back.
    asked: usize,
    idle_since: u64,
}

/// A piece that is in use. Dropping this gives it back.
pub struct Loan {
    pool: Arc<Pool>,
    piece: Piece,
    /// What the program gets in place of the piece under the checker, which must see each allocation begin and end.
    stand_in: Option<Block>,
    listing: Option<Listing>,
}

struct Registry {
    pools: Vec<Weak<Pool>>,
    defaults: Vec<Arc<Pool>>,
    /// What the program has allocated and not yet freed, by address.
    loans: BTreeMap<usize, Loan>,
}

static REGISTRY: Lock<Registry> =
    Lock::new(Registry { pools: Vec::new(), defaults: Vec::new(), loans: BTreeMap::new() });

/// When some block may have been idle for long enough to be given back.
static NEXT_TRIM: AtomicU64 = AtomicU64::new(u64::MAX);

pub fn lock_for_fork() -> impl Sized {
    REGISTRY.lock()
}

fn lack_of_memory(message: String) -> Error {
    Error::new(ErrorCode::MemoryAllocation, message)
}

fn all_pools() -> Vec<Arc<Pool>> {
    REGISTRY.lock().pools.iter().filter_map(Weak::upgrade).collect()
}

/// Frees the pieces' blocks once the commands that freed them are complete.
fn release(pieces: Vec<Piece>) {
    job::drop_after(pieces.iter().flat_map(|piece| piece.freed_by.clone()).collect(), pieces);
}

/// Gives back the blocks that have long been idle, down to each pool's threshold. It is called after a wait.
#[inline]
pub fn trim() {
    let due = NEXT_TRIM.load(Relaxed);
    if due != u64::MAX && now() >= due {
        NEXT_TRIM.store(u64::MAX, Relaxed);
        all_pools().iter().for_each(|pool| pool.trim(now().saturating_sub(PATIENCE)));
    }
}

/// Gives back every idle block that can be waited for without waiting for the program. Returns whether there was any.
fn reclaim() -> bool {
    let can_wait = |piece: &Piece| piece.freed_by.iter().all(|event| event.is_settled());
    let take = |pool: &Arc<Pool>| pool.with_cache(|cache| cache.remove_all(can_wait)).unwrap_or_default();
    let pieces: Vec<_> = all_pools().iter().flat_map(take).collect();
    // A failure is also among the errors of the command's queue.
    drop(Event::wait_for_all(pieces.iter().flat_map(|piece| &piece.freed_by)));
    !pieces.is_empty()
}

/// Forgets a context's default pools.
pub fn end_context(context: usize) {
    let ended: Vec<_> = REGISTRY.lock().defaults.extract_if(.., |pool| pool.context == context).collect();
    drop(ended);
}

/// Takes back from the program what it has allocated.
pub fn recall(address: usize) -> Result<Loan> {
    let problem =
        || format!("{address:#x} is not the start of a live allocation that async_malloc made outside a graph");
    REGISTRY.lock().loans.remove(&address).ok_or_else(|| Error::invalid(problem()))
}

impl Pool {
    fn with_store(device: &'static Device, context: usize, kind: Memory, is_zeroed: bool, store: Store) -> Arc<Pool> {
        let pool = Arc::new(Pool { device, context, kind, is_zeroed, store: Lock::new(store), used: Lock::new(0) });
        block::reclaim_with(reclaim);
        let pools = &mut REGISTRY.lock().pools;
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(&pool));
        pool
    }

    pub fn new(device: &'static Device, context: usize, kind: Memory, settings: Settings) -> Result<Arc<Pool>> {
        usm::check_kind(device, kind)?;
        let total = device.driver.properties().memory_bytes;
        if let Some(most) = settings.most_bytes.filter(|most| kind == Memory::Device && *most as u64 > total) {
            return Err(lack_of_memory(format!("a pool of {most} bytes does not fit in the device's {total}")));
        }
        let cache = Cache::new(settings.threshold, settings.most_bytes);
        Ok(Pool::with_store(device, context, kind, settings.is_zeroed, Store::Own(cache)))
    }

    /// A pool that lends parts of an allocation of the program's.
    pub fn within(context: usize, address: usize, bytes: usize, is_zeroed: bool) -> Result<Arc<Pool>> {
        let problem = "a pool's memory must lie in one allocation that sycl::malloc or its kin made in its context";
        let (kind, device) = usm::describe_run(address, bytes, context).ok_or_else(|| Error::invalid(problem))?;
        if is_zeroed {
            // SAFETY: the program has given up these bytes.
            unsafe { block::clear(device, address, bytes) }?;
        }
        Ok(Pool::with_store(device, context, kind, is_zeroed, Store::Given(Arena::new(address, bytes))))
    }

    /// A context has one default pool of host memory, and one of each other kind for each device.
    pub fn default_of(device: &'static Device, context: usize, kind: Memory) -> Result<Arc<Pool>> {
        let find = |registry: &Registry| {
            registry.defaults.iter().find(|pool| pool.kind == kind && pool.serves(device, context)).cloned()
        };
        if let Some(found) = find(&REGISTRY.lock()) {
            return Ok(found);
        }
        let made = Pool::new(device, context, kind, Settings::default())?;
        let mut registry = REGISTRY.lock();
        Ok(find(&registry).unwrap_or_else(|| registry.defaults.push_mut(made.clone()).clone()))
    }

    pub fn serves(&self, device: &Device, context: usize) -> bool {
        self.context == context && (self.kind == Memory::Host || self.device == device)
    }

    fn with_cache<T>(&self, act: impl FnOnce(&mut Cache) -> T) -> Option<T> {
        if let Store::Own(cache) = &mut *self.store.lock() { Some(act(cache)) } else { None }
    }

    pub fn threshold(&self) -> usize {
        self.with_cache(|cache| cache.threshold).unwrap_or_else(|| self.reserved())
    }

    pub fn raise_threshold(&self, bytes: usize) {
        self.with_cache(|cache| cache.threshold = cache.threshold.max(bytes));
    }

    /// Gives back the blocks that have been idle since a time.
    pub fn trim(&self, time: u64) {
        if let Some((_old, true)) = self.with_cache(|cache| cache.trim(time)) {
            NEXT_TRIM.fetch_min(now() + PATIENCE, Relaxed);
        }
    }

    pub fn reserved(&self) -> usize {
        match &*self.store.lock() {
            Store::Own(cache) => cache.reserved(),
            Store::Given(arena) => arena.bytes,
        }
    }

    /// An allocation counts until the command that frees it is complete.
    pub fn used(&self) -> usize {
        let pending = |piece: &Piece| (piece.asked, piece.freed_by.clone());
        let idle: Vec<_> = match &*self.store.lock() {
            Store::Own(cache) => cache.idle().map(pending).collect(),
            Store::Given(arena) => arena.idle().map(pending).collect(),
        };
        let is_pending = |events: &[Arc<Event>]| events.iter().any(|event| event.state() != State::Complete);
        idle.iter().filter(|(_, events)| is_pending(events)).map(|(asked, _)| asked).sum::<usize>() + *self.used.lock()
    }

    /// Lends at least one byte to a command. `follows` says whether the command follows an event anyway. Memory that
    /// others have freed is taken only if it is scarce, since following those may cost time.
    pub fn lend(self: &Arc<Pool>, bytes: usize, follows: impl Fn(&Arc<Event>) -> bool) -> Result<Loan> {
        if bytes > isize::MAX as usize / 4 {
            return Err(lack_of_memory(format!("cannot allocate {bytes} bytes")));
        }
        let is_ready = |piece: &Piece| piece.freed_by.iter().all(|event| event.is_known_complete() || follows(event));
        // The checker gives the place of the program's call to the first block that is made.
        let is_watched = checker::is_on() && self.with_cache(|_| ()).is_some();
        let stand_in = if is_watched { self.grow(bytes)?.block } else { None };
        let mut piece = self.take(bytes, is_ready)?;
        piece.asked = bytes;
        *self.used.lock() += bytes;
        let block = stand_in.as_ref().or(piece.block.as_ref());
        let listing = block.map(|block| usm::list(self.device, self.context, self.kind, block.address, bytes));
        Ok(Loan { pool: self.clone(), piece, stand_in, listing })
    }

    fn take(&self, bytes: usize, is_ready: impl Fn(&Piece) -> bool) -> Result<Piece> {
        let mut store = self.store.lock();
        Ok(match &mut *store {
            Store::Given(arena) => arena.take(bytes, is_ready)?,
            Store::Own(cache) => match cache.take(bytes, is_ready) {
                Some(piece) => piece,
                None => {
                    let (size, evicted) = cache.make_room(bytes)?;
                    drop(store);
                    release(evicted);
                    self.grow(size)
                        .or_else(|error| self.with_cache(|cache| cache.cancel(size)).flatten().ok_or(error))?
                }
            },
        })
    }

    fn grow(&self, bytes: usize) -> Result<Piece> {
        let block = Block::for_program(self.device, self.kind, bytes, 0)?;
        if self.is_zeroed {
            // SAFETY: the block is new, and has that size.
            unsafe { block::clear(self.device, block.address, bytes) }?;
        }
        Ok(Piece { address: block.address, bytes, block: Some(block), ..Piece::default() })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        release(self.with_cache(|cache| cache.remove_all(|_| true)).unwrap_or_default());
    }
}

impl Loan {
    pub fn address(&self) -> usize {
        self.stand_in.as_ref().map_or(self.piece.address, |block| block.address)
    }

    /// The commands that must be complete before the memory is used.
    pub fn follows(&self) -> &[Arc<Event>] {
        &self.piece.freed_by
    }

    /// Leaves the loan to the program, until that has it [recalled](recall).
    pub fn hand_over(mut self) {
        self.piece.freed_by.clear();
        let _replaced = REGISTRY.lock().loans.insert(self.address(), self);
    }

    /// Gives the memory back, for use after a command.
    pub fn end_with(mut self, event: Arc<Event>) {
        self.piece.freed_by.push(event);
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // The next loan of the piece lists it again, so this one's listing must be gone first.
        self.listing = None;
        if let Some(block) = self.stand_in.take() {
            job::drop_after(self.piece.freed_by.clone(), block);
        }
        let piece = Piece { idle_since: now(), ..mem::take(&mut self.piece) };
        *self.pool.used.lock() -= piece.asked;
        let due = piece.idle_since + PATIENCE;
        match &mut *self.pool.store.lock() {
            Store::Own(cache) => cache.put(piece),
            Store::Given(arena) => arena.put(piece),
        }
        NEXT_TRIM.fetch_min(due, Relaxed);
    }
}
