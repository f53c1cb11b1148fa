//! USM under the checker.
//!
//! It all lies in one range of addresses, so that the host's code can tell it from other memory with one comparison. Each
//! allocation has its own pages with a spare one on each side, and an address is used again only when all the others
//! have been. The whole range stays accessible, so a faulty access does no harm and the program can go on.

use super::{Area, Kind, commands};
use crate::{
    error::{Error, Result},
    sync::Lock,
};
use generated::ErrorCode;
use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    ptr,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed},
    },
};

const PAGE: usize = 4096;

/// The size of the range, as a multiple of the machine's memory.
const ROOM: usize = 4;

/// The most freed allocations that are remembered.
const MOST_FREED: usize = 1 << 16;

static MEMORY_BYTES: LazyLock<usize> = LazyLock::new(|| {
    // SAFETY: it only answers a question.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }).unwrap_or(0) * PAGE
});

/// The range is as large as the process's limits allow, up to [`ROOM`].
pub(super) static RANGE: LazyLock<Range<usize>> = LazyLock::new(|| {
    let sizes = std::iter::successors(Some(ROOM * *MEMORY_BYTES), |size| Some(size / 2 / PAGE * PAGE));
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let reserve = |size| {
        // SAFETY: the mapping is a new one.
        let start = unsafe { libc::mmap(ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        (start != libc::MAP_FAILED).then(|| start as usize..start as usize + size)
    };
    sizes.take_while(|&size| size > 0).find_map(reserve).unwrap_or(0..0)
});

/// The start and the size of [`RANGE`], and of the addresses that [`super::buffers`] watches. The host's code reads them.
pub static BOUNDS: [AtomicUsize; 4] = [const { AtomicUsize::new(0) }; 4];

struct Table {
    /// The live and the freed, by their start.
    areas: BTreeMap<usize, Arc<Area>>,
    freed: VecDeque<Arc<Area>>,
    /// The offset in the range at which the search for room goes on.
    next: usize,
}

static TABLE: Lock<Table> = Lock::new(Table { areas: BTreeMap::new(), freed: VecDeque::new(), next: 0 });

pub fn lock_for_fork() -> impl Sized {
    TABLE.lock()
}

impl Table {
    /// The areas that come within a page of some addresses, last first.
    fn near(&self, range: Range<usize>) -> impl Iterator<Item = &Arc<Area>> {
        let earlier = self.areas.range(..range.end + PAGE).rev().map(|(_, area)| area);
        earlier.take_while(move |area| area.end() + PAGE > range.start)
    }

    fn find_room(&self, mut from: usize, bytes: usize, align: usize) -> Option<usize> {
        loop {
            let start = (from + PAGE).checked_next_multiple_of(align.max(PAGE))?;
            let end = start.checked_add(bytes).filter(|end| end.saturating_add(PAGE) <= RANGE.end)?;
            match self.near(start..end).find(|area| area.freed.get().is_none()) {
                Some(live) => from = live.end(),
                None => return Some(start),
            }
        }
    }
}

pub fn allocate(kind: Kind, bytes: usize, align: usize) -> Result<usize> {
    let mut table = TABLE.lock();
    let found = [table.next, 0].into_iter().find_map(|offset| table.find_room(RANGE.start + offset, bytes, align));
    let Some(start) = found.filter(|_| bytes <= *MEMORY_BYTES) else {
        return Err(Error::new(ErrorCode::MemoryAllocation, format!("the host has no room for {bytes} bytes")));
    };
    let old: Vec<usize> = table.near(start..start + bytes).map(|area| area.start).collect();
    old.iter().for_each(|start| _ = table.areas.remove(start));
    table.next = start + bytes - RANGE.start;
    table.areas.insert(start, Arc::new(Area::new(start, bytes, kind, super::caller())));
    Ok(start)
}

/// Notes an allocation that was made before the checker was on.
pub fn adopt(start: usize, bytes: usize, kind: Kind) {
    TABLE.lock().areas.insert(start, Arc::new(Area::new(start, bytes, kind, None)));
}

/// Frees what [`allocate`] gave, and returns true; or else only forgets the address.
pub fn free(start: usize) -> bool {
    let mut table = TABLE.lock();
    if !RANGE.contains(&start) {
        table.areas.remove(&start);
        return false;
    }
    if let Some(area) = table.areas.get(&start).cloned() {
        _ = area.freed.set(super::caller());
        *area.shadow.lock() = None;
        // SAFETY: the pages are the allocation's own. They read as zeros from now on.
        unsafe { libc::madvise(start as _, area.bytes.next_multiple_of(PAGE), libc::MADV_DONTNEED) };
        table.freed.push_back(area);
    }
    if table.freed.len() > MOST_FREED
        && let Some(oldest) = table.freed.pop_front()
        && table.areas.get(&oldest.start).is_some_and(|area| Arc::ptr_eq(area, &oldest))
    {
        table.areas.remove(&oldest.start);
    }
    drop(table);
    // Freeing waits for the commands that are running.
    commands::forget_all();
    true
}

/// The allocation that holds an address, or ends at it.
pub fn at(address: usize) -> Option<Arc<Area>> {
    TABLE.lock().areas.range(..=address).next_back().map(|(_, area)| area.clone()).filter(|area| area.holds(address, 0))
}

/// The allocation that an address is nearest to, if it is in the range.
pub fn nearest(address: usize) -> Option<Arc<Area>> {
    let table = RANGE.contains(&address).then(|| TABLE.lock())?;
    let neighbours = [table.areas.range(..=address).next_back(), table.areas.range(address..).next()];
    let distance = |area: &&Arc<Area>| area.start.saturating_sub(address).max(address.saturating_sub(area.end()));
    neighbours.into_iter().flatten().map(|(_, area)| area).min_by_key(distance).cloned()
}

/// How often time has started again.
static ERA: AtomicU32 = AtomicU32::new(0);

pub fn era() -> u32 {
    ERA.load(Relaxed)
}

/// Forgets every access, so that time can start again.
pub fn clear_shadows() {
    ERA.fetch_add(1, Relaxed);
    super::shadow::drop_spare();
    TABLE.lock().areas.values().for_each(|area| *area.shadow.lock() = None);
}
