//! Checks one access of a kernel.

use super::{Run, memory::Used};
use crate::checker::{
    Area, Kind,
    area::noun,
    commands::UNORDERED_COMMANDS,
    report::{Fault, Report},
    shadow::{Scope, Shadow, Stamp},
};
use attrrt_abi::checker::{READS, WRITES};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Access {
    pub site: u64,
    pub base: usize,
    pub address: usize,
    pub bytes: usize,
    pub how: u64,
    /// The order and the scope of an atomic access.
    pub atomic: Option<(u64, Scope)>,
}

impl Run {
    /// Checks any access, and returns whether it may go ahead.
    #[inline(never)]
    pub(super) fn check(&mut self, access: Access) -> bool {
        let Access { address, bytes, how, atomic, .. } = access;
        if bytes == 0 {
            return true;
        }
        let Some(index) = self.locate(access) else { return false };
        let kind = self.memory.used[index].area.kind;
        if let Some((order, scope)) = atomic {
            self.sync.read(&self.clock, address, how, order, scope, self.sub_group_size);
        }
        if how & WRITES != 0 {
            let stamp = self.stamp(access);
            self.memory.used[index].first_write.get_or_insert(stamp);
        }
        if kind != Kind::Private {
            self.fit_shadow(index, access);
            self.compare(index, access);
        }
        if let Some((order, scope)) = atomic {
            let has_released = self.sync.write(&mut self.clock, address, how, order, scope, self.sub_group_size);
            self.history.synchronises |= kind.is_usm() && scope == Scope::Device && (has_released || order != 0);
        }
        self.remember(index, access);
        true
    }

    /// The position of the area that an access is valid in.
    fn locate(&mut self, access: Access) -> Option<usize> {
        let Access { site, base, address, bytes, how, .. } = access;
        if let Some(recent) = self.recent.get(site as usize).filter(|it| it.offset(base, address, bytes).is_some()) {
            return Some(recent.index);
        }
        // The variables of a function that was not inlined are on the stack, between the checker's two parts.
        let stack = std::ptr::from_ref(&access).addr()..self.stack;
        if stack.contains(&address) && self.memory.at(address).is_none() {
            self.memory.add(Arc::new(Area::new(stack.start, stack.len(), Kind::Private, None)));
        }
        let target = self.memory.target(base, address, bytes);
        let area = target.map(|index| self.memory.used[index].area.clone());
        if area.as_ref().is_some_and(|area| area.holds(address, bytes) && area.freed.get().is_none()) {
            return target;
        }
        if self.is_news(Fault::Address, site, None) {
            let area = area.or_else(|| self.memory.nearest(address));
            let (title, note) = match area.and_then(|it| Some((it.refusal(address, bytes, how)?, it.locate(address)))) {
                Some(found) => found,
                None if base == 0 => {
                    (format!("null pointer: a {} through one", noun(how)), format!("the address is {address:#x}"))
                }
                None => (
                    format!("host memory in a kernel: a {} through a plain host pointer", noun(how)),
                    format!(
                        "the address {address:#x} is in no USM allocation, and in no buffer that the command requires"
                    ),
                ),
            };
            self.report(
                Fault::Address,
                title,
                vec![self.history.deed(self.stamp(access), how, Some(bytes))],
                vec![note],
            );
        }
        None
    }

    fn stamp(&self, access: Access) -> Stamp {
        let stamp = self.clock.own.at(access.site);
        access.atomic.map_or(stamp, |(_, scope)| stamp.atomic(scope))
    }

    fn fit_shadow(&mut self, index: usize, Access { address, bytes, atomic, .. }: Access) {
        let Used { area, shadow, has_atomics, .. } = &mut self.memory.used[index];
        let is_first_atomic = atomic.is_some() && !std::mem::replace(has_atomics, true);
        let is_new = Shadow::fit(shadow, area.bytes, address - area.start, bytes, atomic.is_some(), area.kind.is_usm());
        if is_new && area.kind.is_usm() {
            area.shadow.lock().clone_from(shadow);
        }
        if is_new || is_first_atomic {
            self.forget_recent(|recent| recent.index == index);
        }
    }

    /// Holds an access against the earlier ones to its bytes, and notes it.
    fn compare(&mut self, index: usize, access: Access) {
        let Access { address, bytes, how, atomic, .. } = access;
        let Used { area, shadow: Some(shadow), has_rivals, .. } = &self.memory.used[index] else { return };
        let (is_local, offset, own) = (area.kind.is_local(), address - area.start, self.stamp(access));
        let floor = if is_local { self.clock.group } else { self.clock.launch };
        let follows = |stamp: Stamp| match stamp < self.clock.launch {
            true => {
                !has_rivals
                    || self.history.synchronises
                    || !self.rivals.iter().any(|rival| rival.times.contains(&stamp))
            }
            false => self.clock.follows(stamp, floor) || self.sync.has_acquired(stamp),
        };
        let are_atomic_together = |stamp: Stamp| {
            let scope = atomic.zip(stamp.scope()).map(|((_, own), other)| own.min(other));
            scope.is_some_and(|scope| scope >= self.clock.distance(stamp, self.sub_group_size))
        };
        let (mut rival, mut is_written) = (None, false);
        for element in offset >> shadow.shift..(offset + bytes) >> shadow.shift {
            let (plain, with_atomics) = (&shadow.plain[element], shadow.atomic.as_ref().map(|cells| &cells[element]));
            for cell in [Some(plain), with_atomics].into_iter().flatten() {
                let (write, read) = (cell.write.get(), cell.read.get());
                is_written |= write >= floor;
                let races = |stamp| rival.is_none() && !are_atomic_together(stamp) && !follows(stamp);
                if races(write) {
                    rival = Some((element << shadow.shift, write, WRITES));
                } else if how & WRITES != 0 && races(read) {
                    rival = Some((element << shadow.shift, read, READS));
                }
            }
            let cell = with_atomics.filter(|_| atomic.is_some()).unwrap_or(plain);
            let slot = if how & WRITES == 0 { &cell.read } else { &cell.write };
            if how == WRITES && atomic.is_none() || follows(slot.get()) {
                slot.set(own);
            }
        }
        if self.skips_group {
            return;
        }
        if let Some((offset, stamp, how)) = rival {
            self.report_race(index, access, offset, stamp, how);
        } else if is_local && how & READS != 0 && !is_written && self.is_news(Fault::Unwritten, access.site, None) {
            self.unwritten.push((index, access, own));
        }
    }

    /// Reports the reads that found nothing written, once their phase is over. One that a write of the same phase has
    /// raced with by then is only part of that race.
    pub(super) fn report_unwritten(&mut self) {
        for (index, Access { site, address, bytes, how, .. }, stamp) in std::mem::take(&mut self.unwritten) {
            let has_raced = |&(fault, one, other): &_| fault == Fault::Race && (one == site || other == Some(site));
            if !self.told.iter().any(has_raced) && !self.skips_group {
                let title = "uninitialised local memory: a read of what no work-item of the group has written".into();
                let notes = vec![self.memory.used[index].area.locate(address)];
                self.report(Fault::Unwritten, title, vec![self.history.deed(stamp, how, Some(bytes))], notes);
            }
        }
    }

    #[cold]
    fn report_race(&mut self, index: usize, access: Access, offset: usize, earlier: Stamp, earlier_how: u64) {
        if !self.is_news(Fault::Race, access.site, earlier.site().map(|site| site as u64)) {
            return;
        }
        let area = &self.memory.used[index].area;
        let (own, place) =
            (self.history.deed(self.stamp(access), access.how, Some(access.bytes)), area.locate(area.start + offset));
        if let Some(rival) = self.rivals.iter().find(|rival| rival.times.contains(&earlier)) {
            let kernels = format!("the first is in {}, and the second in {}", self.history.kernel, rival.kernel);
            let (deeds, notes) =
                (vec![own, rival.deed(earlier, earlier_how, None)], vec![place, kernels, UNORDERED_COMMANDS.into()]);
            return Report { fault: Fault::Race, title: "data race between two commands".into(), deeds, notes }.print();
        }
        let reason = match self.clock.distance(earlier, self.sub_group_size) {
            _ if self.is_range => "nothing orders the work-items of a range",
            scope if access.atomic.is_some() && earlier.scope().is_some() => {
                &format!("both need a memory scope of at least the {}", scope.name())
            }
            Scope::Device => "they are in different work-groups, which no barrier orders",
            _ => "there is no barrier between the two",
        };
        let title = format!("data race in {} memory", if area.kind.is_local() { "local" } else { "global" });
        self.report(
            Fault::Race,
            title,
            vec![own, self.history.deed(earlier, earlier_how, None)],
            vec![place, reason.into()],
        );
    }
}
