//! Gives the work-items of a launch their turns, and finds the waits that only some of them reach.

use super::{Run, clock::Beginning};
use crate::checker::{
    history::{Lanes, point},
    report::{Deed, Fault},
    shadow::Stamp,
};
use attrrt_abi::cpu::{DONE, FAILED, SUB_GROUP_WAIT};
use std::ops::Range;

/// How many times a sub-group may wait before the next gets to run. It may be waiting for that one in a loop.
const MOST_ROUNDS: usize = 1 << 14;

/// Calls the kernel with the run as its state, a work-item's local linear id, its local id, its group's id, its resume
/// point and a number of work-items. In a launch without groups, each work-item is a group.
pub trait Kernel: FnMut(&mut Run, usize, [u64; 3], [u64; 3], u32, u32) -> u32 {}
impl<F: FnMut(&mut Run, usize, [u64; 3], [u64; 3], u32, u32) -> u32> Kernel for F {}

#[derive(Clone, Copy)]
struct Item {
    id: [u64; 3],
    resume: u32,
    /// The site of the wait that it is at.
    site: u64,
}

impl Item {
    fn waits_for_sub_group(&self) -> bool {
        self.resume & SUB_GROUP_WAIT != 0
    }

    fn wait(&self) -> Option<u64> {
        (self.resume != DONE).then_some(self.site)
    }
}

fn points([columns, rows, planes]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..planes).flat_map(move |z| (0..rows).flat_map(move |y| (0..columns).map(move |x| [x, y, z])))
}

impl Run {
    /// Runs a kernel that has no work-groups. Returns false if it failed.
    pub(super) fn run_items(&mut self, mut kernel: impl Kernel) -> bool {
        let ([columns, rows, planes], mut linear) = (self.history.shape.global, 0);
        for [_, y, z] in points([1, rows, planes]) {
            let mut x = 0;
            while x < columns {
                let lane = linear % Stamp::LANES;
                if lane == 0 {
                    self.wind_back_if_late();
                    self.skips_group = false;
                    self.history.lanes.push((self.clock.now.later(), Lanes::Items(linear)));
                }
                self.clock.begin(Beginning::Group, lane);
                self.sync.begin_group();
                let count = if self.history.checked.runs_rows { (columns - x).min(Stamp::LANES - lane) } else { 1 };
                if kernel(self, 0, [0; 3], [x, y, z], 0, count as u32) == FAILED {
                    return false;
                }
                (x, linear) = (x + count, linear + count);
            }
        }
        true
    }

    /// Runs a kernel in work-groups of a size. Returns false if it failed.
    pub(super) fn run_groups(&mut self, size: [u64; 3], mut kernel: impl Kernel) -> bool {
        let count = if self.history.checked.is_hierarchical { 1 } else { size.iter().product() };
        let start = |lane| Item { id: point(lane, [size[0], size[1]]), resume: 0, site: 0 };
        let (first, mut items): (Vec<Item>, _) = ((0..count).map(start).collect(), Vec::new());
        let groups = [0, 1, 2].map(|axis| self.history.shape.global[axis] / size[axis]);
        points(groups).zip(0_u64..).all(|(group, linear)| {
            items.clone_from(&first);
            self.wind_back_if_late();
            self.sync.begin_group();
            self.skips_group = false;
            self.clock.begin(Beginning::Group, 0);
            self.run_group(&mut items, (group, linear), &mut kernel)
        })
    }

    fn run_group(&mut self, items: &mut [Item], group: ([u64; 3], u64), kernel: &mut impl Kernel) -> bool {
        let (width, mut has_met) = (self.sub_group_size as usize, true);
        loop {
            for first in (0..items.len()).step_by(width) {
                let lanes = first..items.len().min(first + width);
                if !self.run_sub_group(items, lanes, has_met, group, kernel) {
                    return false;
                }
            }
            has_met = !items.iter().any(Item::waits_for_sub_group);
            if has_met {
                self.check_meeting(items, 0..items.len(), Item::wait, "work-group", group.1);
            }
            self.report_unwritten();
            if items.iter().all(|item| item.resume == DONE) {
                return true;
            }
            self.sync.share(0..items.len());
            self.clock.begin(Beginning::Phase, 0);
        }
    }

    /// Runs a sub-group up to the group's next barrier. Unless the group `has_met`, those at a barrier stay there.
    fn run_sub_group(
        &mut self,
        items: &mut [Item],
        lanes: Range<usize>,
        has_met: bool,
        (group, linear): ([u64; 3], u64),
        kernel: &mut impl Kernel,
    ) -> bool {
        for round in 0..MOST_ROUNDS {
            self.clock.begin(if round == 0 { Beginning::SubGroup } else { Beginning::Round }, 0);
            for (lane, item) in lanes.clone().zip(&mut items[lanes.clone()]) {
                if item.waits_for_sub_group() || round == 0 && has_met && item.resume != DONE {
                    self.clock.begin(Beginning::Turn, lane as u64);
                    self.count_lanes(Lanes::Group(linear));
                    self.sync.item = lane;
                    item.resume = kernel(self, lane, item.id, group, item.resume, 1);
                    item.site = self.waits_at;
                    if item.resume == FAILED {
                        return false;
                    }
                }
            }
            if !items[lanes.clone()].iter().any(Item::waits_for_sub_group) {
                break;
            }
            self.check_meeting(
                items,
                lanes.clone(),
                |item| item.waits_for_sub_group().then_some(item.site),
                "sub-group",
                linear,
            );
            self.sync.share(lanes.clone());
        }
        true
    }

    /// Reports work-items that should all be at one wait, and are not.
    fn check_meeting(
        &mut self,
        items: &[Item],
        lanes: Range<usize>,
        wait: fn(&Item) -> Option<u64>,
        who: &str,
        group: u64,
    ) {
        let Some((lane, site)) = lanes.clone().find_map(|lane| Some((lane, wait(&items[lane])?))) else { return };
        let Some(other) = lanes.clone().find(|&lane| wait(&items[lane]) != Some(site)) else { return };
        // What follows in the group would only be reported as a result of this.
        if std::mem::replace(&mut self.skips_group, true) || !self.is_news(Fault::Divergence, site, None) {
            return;
        }
        let deed = |lane: usize, what: &str| Deed {
            places: self.history.places(items[lane].wait().map(|site| site as usize)),
            text: format!("{} {what}", self.history.work_item(Lanes::Group(group), lane as u64)),
        };
        let elsewhere = if items[other].resume == DONE { "has left the kernel" } else { "waits here instead" };
        let arrived = lanes.clone().filter(|&lane| wait(&items[lane]) == Some(site)).count();
        let title = format!("divergent barrier or group function: only part of a {who} reaches it");
        let notes = vec![format!("{arrived} of the {who}'s {} work-items reach the first", lanes.len())];
        self.report(Fault::Divergence, title, vec![deed(lane, "waits here"), deed(other, elsewhere)], notes);
    }
}
