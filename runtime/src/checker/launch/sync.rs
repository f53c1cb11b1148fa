//! The order that atomics and fences add to that of barriers.
//!
//! A release leaves at its address the times that happen before it, and an acquire there makes those its work-item's.
//! Both need a scope that holds the other's work-item.

use super::clock::Clock;
use crate::checker::shadow::{Scope, Stamp};
use attrrt_abi::checker::{READS, WRITES};
use std::{collections::HashMap, ops::Range, rc::Rc};

/// The most separate stretches in a set of times. Beyond that the oldest two become one.
const MOST_STRETCHES: usize = 16;

#[derive(Clone, Default)]
struct Times(Vec<Range<Stamp>>);

impl Times {
    fn add(&mut self, more: &[Range<Stamp>]) {
        if more.is_empty() {
            return;
        }
        self.0.extend(more.iter().filter(|stretch| !stretch.is_empty()).cloned());
        self.0.sort_by_key(|stretch| stretch.start);
        self.0.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
            touches
        });
        if let Some(excess @ 1..) = self.0.len().checked_sub(MOST_STRETCHES) {
            self.0[excess].start = self.0[0].start;
            self.0.drain(..excess);
        }
    }
}

/// What one work-item has learnt. The arrays go by scope.
#[derive(Clone, Default)]
struct Knowledge {
    acquired: Times,
    /// What its relaxed reads have found, and an acquiring fence will acquire.
    found: [Times; 4],
    /// What its releasing fences have made ready for its relaxed writes to release.
    fenced: [Times; 4],
}

#[derive(Default)]
pub struct Sync {
    /// What was released at each address for each scope, with the sub-group or group that this is for.
    released: HashMap<usize, [(Owner, Times); 4]>,
    /// For each of the group's work-items, unless none has learnt anything.
    items: Vec<Rc<Knowledge>>,
    /// The running work-item's place in that.
    pub item: usize,
}

type Owner = (Stamp, u64);

fn acquires(order: u64) -> bool {
    order == 1 || order >= 3
}

fn releases(order: u64) -> bool {
    order >= 2
}

/// The indices of the scopes that take in other work-items, up to one.
fn scopes_within(scope: Scope) -> std::ops::RangeInclusive<usize> {
    Scope::SubGroup as usize..=scope as usize
}

fn owner(clock: &Clock, scope: usize, sub_group_size: u64) -> Owner {
    match Scope::ALL[scope] {
        Scope::Device => (clock.launch, 0),
        Scope::Group => (clock.group, 0),
        _ => (clock.group, clock.own.lane() / sub_group_size),
    }
}

impl Sync {
    #[inline]
    pub fn begin_group(&mut self) {
        if !self.items.is_empty() {
            self.items.clear();
        }
    }

    /// Whether relaxed atomics have nothing to pass on.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.items.is_empty() && self.released.is_empty()
    }

    fn own(&mut self) -> &mut Knowledge {
        if self.items.len() <= self.item {
            self.items.resize(self.item + 1, Rc::default());
        }
        Rc::make_mut(&mut self.items[self.item])
    }

    pub fn has_acquired(&self, stamp: Stamp) -> bool {
        self.items.get(self.item).is_some_and(|own| own.acquired.0.iter().any(|stretch| stretch.contains(&stamp)))
    }

    /// All that happens before the present. Later accesses get a later time, so that they are not part of it.
    fn past(&self, clock: &mut Clock) -> Times {
        let mut past = self.items.get(self.item).map(|own| own.acquired.clone()).unwrap_or_default();
        past.add(&clock.past());
        clock.tick();
        past
    }

    /// The part of an atomic operation that comes before its access.
    pub fn read(&mut self, clock: &Clock, address: usize, how: u64, order: u64, scope: Scope, sub_group_size: u64) {
        if how & READS == 0 || self.released.is_empty() {
            return;
        }
        for scope in scopes_within(scope) {
            let left = self.released.get(&address).map(|left| &left[scope]);
            let Some((_, times)) = left.filter(|left| left.0 == owner(clock, scope, sub_group_size)).cloned() else {
                continue;
            };
            let own = self.own();
            if acquires(order) { &mut own.acquired } else { &mut own.found[scope] }.add(&times.0);
        }
    }

    /// The part that comes after. Returns whether it released anything.
    pub fn write(
        &mut self,
        clock: &mut Clock,
        address: usize,
        how: u64,
        order: u64,
        scope: Scope,
        sub_group_size: u64,
    ) -> bool {
        let has_fenced =
            self.items.get(self.item).is_some_and(|own| !own.fenced[Scope::SubGroup as usize].0.is_empty());
        if how & WRITES == 0 || !releases(order) && !has_fenced {
            return false;
        }
        let past = releases(order).then(|| self.past(clock));
        let left = self.released.entry(address).or_default();
        for scope in scopes_within(scope) {
            let (owner, (old_owner, times)) = (owner(clock, scope, sub_group_size), &mut left[scope]);
            if std::mem::replace(old_owner, owner) != owner {
                times.0.clear();
            }
            times.add(&past.as_ref().unwrap_or_else(|| &self.items[self.item].fenced[scope]).0);
        }
        true
    }

    pub fn fence(&mut self, clock: &mut Clock, order: u64, scope: Scope) {
        if acquires(order) && self.item < self.items.len() {
            let Knowledge { acquired, found, .. } = self.own();
            scopes_within(scope).for_each(|scope| acquired.add(&found[scope].0));
        }
        if releases(order) {
            let (past, own) = (self.past(clock), self.own());
            scopes_within(scope).for_each(|scope| own.fenced[scope].clone_from(&past));
        }
    }

    /// Has the work-items that meet at a barrier share all that they have learnt.
    pub fn share(&mut self, items: Range<usize>) {
        if self.items.len() <= items.start {
            return;
        }
        self.items.resize(self.items.len().max(items.end), Rc::default());
        let items = &mut self.items[items];
        let mut all = items[0].clone();
        for more in items.windows(2).filter(|pair| !Rc::ptr_eq(&pair[0], &pair[1])).map(|pair| &pair[1]) {
            let Knowledge { acquired, found, fenced } = Rc::make_mut(&mut all);
            acquired.add(&more.acquired.0);
            found
                .iter_mut()
                .chain(fenced)
                .zip(more.found.iter().chain(&more.fenced))
                .for_each(|(own, more)| own.add(&more.0));
        }
        items.fill(all);
    }
}
