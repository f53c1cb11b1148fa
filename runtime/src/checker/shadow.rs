//! For each element of some memory: the latest write, and a read since.
//!
//! One read is enough because of the order in which work-items run. While a read is not ordered before the running
//! work-item, it is kept in place of that one's: whatever could race with the newer read races with the older too.

use crate::{pages, sync::Lock};
use attrrt_abi::checker::{LANE, READS, TICK, WRITES};
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

/// The largest element, as a power of two.
const MOST_SHIFT: u32 = 4;

/// One access: from the top, its time, its work-item's lane, its site, and its scope. 0 stands for none.
///
/// Time counts up through the whole process, so stamps compare as their times do. A *time* is a stamp with no other part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Stamp(pub u64);

impl Stamp {
    const SITE: u32 = 3;
    const LANE: u32 = LANE.ilog2();
    const TIME: u32 = TICK.ilog2();

    /// The number of lanes. A lane is a work-item's place in its group, or in a run of so many.
    pub const LANES: u64 = 1 << (Self::TIME - Self::LANE);
    /// The site of all those that have no room in a stamp.
    const LAST_SITE: u64 = (1 << (Self::LANE - Self::SITE)) - 1;

    pub const FIRST: Stamp = Stamp(1 << Self::TIME);
    /// The time after which it must soon start again, with empty shadows.
    pub const LATE: Stamp = Stamp(u64::MAX / 8 * 7);

    /// The time after this one. It stands still at its very end.
    #[inline]
    pub fn later(self) -> Stamp {
        Stamp(self.0.checked_add(Self::FIRST.0).unwrap_or(self.0))
    }

    pub fn in_lane(self, lane: u64) -> Stamp {
        Stamp(self.0 | lane << Self::LANE)
    }

    #[inline]
    pub fn at(self, site: u64) -> Stamp {
        Stamp(self.0 | site.min(Self::LAST_SITE) << Self::SITE)
    }

    pub fn atomic(self, scope: Scope) -> Stamp {
        Stamp(self.0 | (scope as u64 + 1))
    }

    pub fn lane(self) -> u64 {
        (self.0 >> Self::LANE) % Self::LANES
    }

    pub fn site(self) -> Option<usize> {
        let site = self.0 >> Self::SITE & Self::LAST_SITE;
        (site != Self::LAST_SITE).then_some(site as usize)
    }

    /// The scope of an atomic access.
    pub fn scope(self) -> Option<Scope> {
        (self.0 % (1 << Self::SITE)).checked_sub(1).map(Scope::of)
    }
}

/// Who takes part in an atomic operation or a fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Item,
    SubGroup,
    Group,
    Device,
}

impl Scope {
    pub const ALL: [Scope; 4] = [Scope::Item, Scope::SubGroup, Scope::Group, Scope::Device];

    /// From a value of `sycl::memory_scope`.
    pub fn of(value: u64) -> Scope {
        Scope::ALL[value.min(3) as usize]
    }

    pub fn name(self) -> &'static str {
        ["work-item", "sub-group", "work-group", "device"][self as usize]
    }
}

/// The host's threads read cells while a kernel writes them, so these are atomic.
#[repr(transparent)]
pub struct Slot(AtomicU64);

impl Slot {
    #[inline]
    pub fn get(&self) -> Stamp {
        Stamp(self.0.load(Relaxed))
    }

    #[inline]
    pub fn set(&self, stamp: Stamp) {
        self.0.store(stamp.0, Relaxed);
    }
}

#[repr(C)]
pub struct Cell {
    pub write: Slot,
    pub read: Slot,
}

/// The cells of one area. An element is as large as every access so far allows, so each access covers whole elements.
#[derive(Clone)]
pub struct Shadow {
    pub shift: u32,
    pub plain: Arc<[Cell]>,
    /// The same for atomic accesses, once there has been one.
    pub atomic: Option<Arc<[Cell]>>,
}

/// The cells that earlier launches had for their own areas. Their stamps are too old to matter, and new pages are slow.
static SPARE: Lock<Vec<Arc<[Cell]>>> = Lock::new(Vec::new());
const MOST_SPARE: usize = 16;

pub fn lock_for_fork() -> impl Sized {
    SPARE.lock()
}

pub fn drop_spare() {
    SPARE.lock().clear();
}

fn cells(count: usize, must_be_empty: bool) -> Arc<[Cell]> {
    let spare = (!must_be_empty).then(|| SPARE.lock().extract_if(.., |cells| cells.len() == count).next());
    if let Some(cells) = spare.flatten() {
        return cells;
    }
    // SAFETY: a cell of zeros is an empty one. Pages that are never touched cost nothing.
    let cells = unsafe { Arc::<[Cell]>::new_zeroed_slice(count).assume_init() };
    pages::prefer_huge(cells.as_ptr().addr(), size_of_val(&*cells));
    cells
}

impl Shadow {
    /// Gives an area of `size` bytes a shadow that suits an access. Returns whether that took new cells.
    /// Unless the shadow `lasts` beyond the launch, they may hold old stamps.
    pub fn fit(
        shadow: &mut Option<Shadow>,
        size: usize,
        offset: usize,
        bytes: usize,
        is_atomic: bool,
        lasts: bool,
    ) -> bool {
        let cells = |count| cells(count, lasts);
        if shadow.as_ref().is_some_and(|shadow| shadow.suits(offset, bytes, is_atomic)) {
            return false;
        }
        let shift = (offset | bytes).trailing_zeros().min(MOST_SHIFT);
        let shadow = shadow.get_or_insert_with(|| Shadow { shift, plain: cells(size >> shift), atomic: None });
        if shift < shadow.shift {
            let split = |old: &Arc<[Cell]>| {
                let (new, parts) = (cells(size >> shift), 1 << (shadow.shift - shift));
                let used = old.iter().zip(new.chunks(parts)).filter(|(it, _)| it.write.get().0 | it.read.get().0 != 0);
                for (old, part) in used.flat_map(|(old, parts)| parts.iter().map(move |part| (old, part))) {
                    part.write.set(old.write.get());
                    part.read.set(old.read.get());
                }
                new
            };
            *shadow = Shadow { shift, plain: split(&shadow.plain), atomic: shadow.atomic.as_ref().map(split) };
        }
        if is_atomic {
            shadow.atomic.get_or_insert_with(|| cells(shadow.plain.len()));
        }
        true
    }

    /// Offers the cells to later launches.
    pub fn give_back(self) {
        let mut spare = SPARE.lock();
        spare.splice(..0, [self.plain].into_iter().chain(self.atomic));
        spare.truncate(MOST_SPARE);
    }

    #[inline]
    fn suits(&self, offset: usize, bytes: usize, is_atomic: bool) -> bool {
        (offset | bytes).trailing_zeros() >= self.shift && (!is_atomic || self.atomic.is_some())
    }

    /// The accesses to any of some bytes that one more would conflict with, unless both were atomic. Each comes with its
    /// element's offset, and with whether it read or wrote.
    #[inline]
    pub fn rivals(&self, offset: usize, bytes: usize, how: u64) -> impl Iterator<Item = (usize, Stamp, u64)> {
        let elements = offset >> self.shift..(offset + bytes).div_ceil(1 << self.shift).min(self.plain.len());
        elements.flat_map(move |index| {
            let cells = [Some(&self.plain), self.atomic.as_ref()].into_iter().flatten().map(move |cells| &cells[index]);
            let stamps = cells.flat_map(|cell| [(cell.write.get(), WRITES), (cell.read.get(), READS)]);
            stamps
                .filter(move |(_, other)| (how | other) & WRITES != 0)
                .map(move |(it, how)| (index << self.shift, it, how))
        })
    }
}
