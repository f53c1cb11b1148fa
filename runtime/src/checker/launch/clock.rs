//! Which earlier accesses of a launch happen before the running work-item's.
//!
//! Work-groups run one after another. Between two barriers, so do a group's sub-groups, and between two waits of a
//! sub-group, so do its work-items. Time counts these turns. So what barriers order is two stretches of time: the group's
//! until its last barrier, and the sub-group's from there until its own last wait.

use crate::checker::shadow::{Scope, Stamp};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Clock {
    /// When the launch and the work-group began.
    pub launch: Stamp,
    pub group: Stamp,
    /// When the group passed its last barrier.
    pub phase: Stamp,
    /// When the sub-group first ran after that, and when it passed its own last wait.
    pub sub_group: Stamp,
    pub round: Stamp,
    /// When the work-item began its turn.
    pub turn: Stamp,
    /// The time, and the same with the work-item's lane.
    pub now: Stamp,
    pub own: Stamp,
}

impl Clock {
    pub fn starting(now: Stamp) -> Clock {
        Clock { launch: now, group: now, phase: now, sub_group: now, round: now, turn: now, now, own: now }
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
        let starts = [&mut self.round, &mut self.sub_group, &mut self.phase, &mut self.group];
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
