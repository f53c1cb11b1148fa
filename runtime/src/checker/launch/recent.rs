//! The quick ways past the checker, for accesses that go where their site's last one went and that barriers order.
//!
//! Each returns false if it cannot tell, having noted nothing but what the full check would note too.

use super::{Run, access::Access, clock::Clock, memory::Used};
use crate::checker::{
    Kind,
    shadow::{Cell, Scope, Stamp},
};
use attrrt_abi::checker::{Quick, READS, WRITES};
use std::sync::Arc;

/// Where a site's latest access went.
#[derive(Clone, Default)]
pub struct Recent {
    pub start: usize,
    pub bytes: usize,
    /// The area's position among those of the launch.
    pub index: usize,
    /// The area's plain cells if they are all that a plain access needs, and else none.
    cells: Arc<[Cell]>,
    /// The size of an element, and that as a power of two.
    element: usize,
    shift: u32,
    is_local: bool,
    is_private: bool,
    /// The site's part of a stamp.
    site: Stamp,
}

impl Recent {
    fn new(site: u64, index: usize, Used { area, shadow, has_atomics, has_rivals, .. }: &Used) -> Recent {
        let shift = shadow.as_ref().map_or(0, |shadow| shadow.shift);
        Recent {
            start: area.start,
            bytes: area.bytes,
            index,
            cells: shadow
                .as_ref()
                .filter(|_| !has_atomics && !has_rivals)
                .map(|it| it.plain.clone())
                .unwrap_or_default(),
            element: 1 << shift,
            shift,
            is_local: area.kind.is_local(),
            is_private: area.kind == Kind::Private,
            site: Stamp(0).at(site),
        }
    }

    /// The offset of an access that is meant for this area and lies within it.
    #[inline(always)]
    pub fn offset(&self, base: usize, address: usize, bytes: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.start);
        (self.has_base(base) && offset < self.bytes && bytes <= self.bytes - offset).then_some(offset)
    }

    #[inline(always)]
    fn has_base(&self, base: usize) -> bool {
        base.wrapping_sub(self.start) <= self.bytes
    }

    /// The position of the element at an address. The rotation puts an address within an element far beyond the last.
    #[inline(always)]
    fn position(&self, address: usize) -> usize {
        address.wrapping_sub(self.start).rotate_right(self.shift)
    }

    #[inline(always)]
    fn pass(&self, cell: &Cell, clock: &Clock, how: u64) -> bool {
        let floor = if self.is_local { &clock.group } else { &clock.launch };
        let write = cell.write.get();
        if !if write < *floor { how != READS || !self.is_local } else { clock.follows_in_launch(write) } {
            return false;
        }
        if !clock.follows(cell.read.get(), *floor) {
            return how == READS;
        }
        if how == READS { &cell.read } else { &cell.write }.set(Stamp(clock.own.0 | self.site.0));
        true
    }
}

impl Run {
    /// Notes the area that a valid access went to.
    pub(super) fn remember(&mut self, index: usize, Access { site, base, bytes, .. }: Access) {
        let Some((recent, quick)) = self.recent.get_mut(site as usize).zip(self.quick.get_mut(site as usize)) else {
            return;
        };
        if recent.bytes == 0 || recent.index != index {
            *recent = Recent::new(site, index, &self.memory.used[index]);
            let mut elements = [0; 2];
            elements[usize::from(recent.is_local)] = if recent.element == bytes { recent.cells.len() } else { 0 };
            let cells = recent.cells.as_ptr().expose_provenance();
            *quick = Quick { base, start: recent.start, elements, cells, site: recent.site.0 };
        }
    }

    pub(super) fn forget_recent(&mut self, is_stale: impl Fn(&Recent) -> bool) {
        for (recent, quick) in self.recent.iter_mut().zip(&mut self.quick).filter(|(recent, _)| is_stale(recent)) {
            (*recent, *quick) = Default::default();
        }
    }

    /// For a plain access to one element.
    #[inline(always)]
    pub(super) fn pass_element(&self, site: u64, base: usize, address: usize, bytes: usize, how: u64) -> bool {
        let Some(recent) = self.recent.get(site as usize) else { return false };
        let Some(cell) = recent.cells.get(recent.position(address)) else { return false };
        recent.element == bytes && recent.has_base(base) && recent.pass(cell, &self.clock, how)
    }

    /// For a plain access to several elements, or to private memory.
    #[inline(always)]
    pub(super) fn pass_run(&self, site: u64, base: usize, address: usize, bytes: usize, how: u64) -> bool {
        let Some(recent) = self.recent.get(site as usize).filter(|it| it.offset(base, address, bytes).is_some()) else {
            return false;
        };
        let cells = recent.cells.get(recent.position(address)..).and_then(|cells| cells.get(..bytes >> recent.shift));
        let cells = cells.filter(|_| bytes & (recent.element - 1) == 0);
        recent.is_private || cells.is_some_and(|cells| cells.iter().all(|cell| recent.pass(cell, &self.clock, how)))
    }

    /// For a relaxed atomic access to one element, in a launch that has released nothing.
    #[inline(always)]
    pub(super) fn pass_atomic(&self, Access { site, base, address, bytes, how, atomic }: Access) -> Option<()> {
        let (_, scope) = atomic.filter(|&(order, scope)| order == 0 && scope >= Scope::Group && self.sync.is_idle())?;
        let recent = self.recent.get(site as usize).filter(|it| it.element == bytes && it.has_base(base))?;
        let (used, position, clock) = (&self.memory.used[recent.index], recent.position(address), &self.clock);
        let shadow = used.shadow.as_ref().filter(|_| used.has_atomics && !used.has_rivals)?;
        let (plain, cell) = (shadow.plain.get(position)?, shadow.atomic.as_ref()?.get(position)?);
        let floor = if recent.is_local { clock.group } else { clock.launch };
        let follows = |stamp| clock.follows(stamp, floor);
        let is_fine = |stamp: Stamp| {
            let needed = if stamp < clock.group { Scope::Device } else { Scope::Group };
            follows(stamp) || scope >= needed && stamp.scope() >= Some(needed)
        };
        let is_written = !recent.is_local || plain.write.get() >= floor;
        let has_no_reader = || follows(plain.read.get()) && is_fine(cell.read.get());
        let passes = is_written && follows(plain.write.get()) && is_fine(cell.write.get());
        (passes && (how & WRITES == 0 || has_no_reader())).then(|| {
            let slot = if how & WRITES == 0 { &cell.read } else { &cell.write };
            if follows(slot.get()) {
                slot.set(Stamp(clock.own.0 | recent.site.0).atomic(scope));
            }
        })
    }
}
