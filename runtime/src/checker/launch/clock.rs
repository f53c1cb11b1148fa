//! Which earlier accesses of a launch happen before the running work-item's.

use crate::checker::shadow::{Scope, Stamp};
use attrrt_abi::checker as abi;
use std::ops::{Deref, DerefMut, Range};

/// [`abi::Clock`] explains its times.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Clock(abi::Clock<Stamp>);

impl Deref for Clock {
    type Target = abi::Clock<Stamp>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Clock {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Clock {
    pub fn starting(now: Stamp, lane: u64) -> Clock {
        let own = now.in_lane(lane);
        Clock(abi::Clock { launch: now, group: now, phase: now, sub_group: now, round: now, turn: now, now, own })
    }

    /// Whether an access is before `floor`, or barriers put it before the present.
    #[inline(always)]
    pub fn follows(&self, stamp: Stamp, floor: Stamp) -> bool {
        stamp < floor || self.follows_in_launch(stamp)
    }

    #[inline(always)]
    pub fn follows_in_launch(&self, stamp: Stamp) -> bool {
        if stamp < self.phase {
            return stamp >= self.group;
        }
        stamp >= self.turn || stamp >= self.sub_group && stamp < self.round
    }

    /// The times of this launch that [`Clock::follows`] accepts.
    pub fn past(&self) -> [Range<Stamp>; 3] {
        [self.group..self.phase, self.sub_group..self.round, self.turn..self.now.later()]
    }

    /// Moves on to a new time for the same work-item.
    pub fn tick(&mut self) {
        self.now = self.now.later();
        self.own = self.now.in_lane(self.own.lane());
    }

    /// Begins a turn, which is also the first of whatever else is named.
    #[inline]
    pub fn begin(&mut self, what: Beginning, lane: u64) {
        let now = self.now.later();
        (self.now, self.turn, self.own) = (now, now, now.in_lane(lane));
        let starts = [&mut self.0.round, &mut self.0.sub_group, &mut self.0.phase, &mut self.0.group];
        starts.into_iter().take(what as usize).for_each(|start| *start = now);
    }

    /// The least scope that holds both the running work-item and that of a stamp of this launch.
    pub fn distance(&self, stamp: Stamp, sub_group_size: u64) -> Scope {
        match () {
            () if stamp < self.group => Scope::Device,
            () if stamp.lane() / sub_group_size != self.own.lane() / sub_group_size => Scope::Group,
            () => Scope::SubGroup,
        }
    }
}

/// Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beginning {
    Turn,
    Round,
    SubGroup,
    Phase,
    Group,
}
