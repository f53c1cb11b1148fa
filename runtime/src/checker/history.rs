//! What is kept of a launch, so that a stamp can be told as a work-item and a place.

use super::{
    area::verb,
    report::{Deed, count},
    shadow::Stamp,
};
use attrrt_abi::{Shape, checker::Checked};
use std::{ops::Range, sync::Arc};

/// What a stamp's lane counts within.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    /// The work-group with this linear id.
    Group(u64),
    /// The work-items of a `range` from this linear id on.
    Items(u64),
}

pub struct History {
    /// Such as "kernel 'add', launched at main.cpp:9:5".
    pub kernel: String,
    /// That place alone.
    pub launch: String,
    pub checked: Arc<Checked>,
    pub shape: Shape,
    pub dimensions: usize,
    /// The sizes along x and y of the `range`. That of a reduction is not the launch's.
    pub range: [u64; 2],
    pub times: Range<Stamp>,
    pub era: u32,
    /// What lanes meant from each time on.
    pub lanes: Vec<(Stamp, Lanes)>,
    /// The starts of the USM allocations that it accessed.
    pub allocations: Vec<usize>,
    /// Whether it acquired or released through USM. That may order it with the host or another kernel.
    pub synchronises: bool,
}

/// The point with a linear id, x first.
pub fn point(linear: u64, [columns, rows]: [u64; 2]) -> [u64; 3] {
    [linear % columns, linear / columns % rows, linear / columns / rows]
}

impl History {
    /// Whether its accesses can be held against those of a command that is not ordered with it.
    pub fn is_comparable(&self) -> bool {
        !self.synchronises && self.era == super::allocations::era()
    }

    pub fn lanes_at(&self, stamp: Stamp) -> Lanes {
        self.lanes[self.lanes.partition_point(|(time, _)| *time <= stamp).saturating_sub(1)].1
    }

    /// An id as the program would write it.
    fn spell(&self, id: [u64; 3]) -> String {
        let parts: Vec<String> = id[..self.dimensions.clamp(1, 3)].iter().rev().map(u64::to_string).collect();
        if let [only] = &parts[..] { only.clone() } else { format!("({})", parts.join(", ")) }
    }

    pub fn work_item(&self, lanes: Lanes, lane: u64) -> String {
        let Shape { global, local, offset, .. } = self.shape;
        let offset = |id: [u64; 3]| self.spell([0, 1, 2].map(|axis| id[axis].wrapping_add(offset[axis])));
        match lanes {
            Lanes::Items(first) => format!("work-item {}", offset(point(first + lane, self.range))),
            Lanes::Group(linear) => {
                let size = local.unwrap_or([1; 3]).map(u64::from);
                let (group, local) =
                    (point(linear, [0, 1].map(|axis| global[axis] / size[axis])), point(lane, [size[0], size[1]]));
                let id = offset([0, 1, 2].map(|axis| group[axis] * size[axis] + local[axis]));
                format!("work-item {id} (local id {} in work-group {})", self.spell(local), self.spell(group))
            }
        }
    }

    /// A site that lies wholly in system headers, as a reduction's does, has the place of the launch.
    pub fn places(&self, site: Option<usize>) -> Vec<Arc<str>> {
        let Some(site) = site.and_then(|site| self.checked.sites.get(site)) else { return Vec::new() };
        let places = site.iter().filter_map(|&place| self.checked.places.get(place as usize));
        places.chain(site.is_empty().then_some(&self.launch)).map(|place| place.as_str().into()).collect()
    }

    /// Says who made an access, and where. Only the running access has its size.
    pub fn deed(&self, stamp: Stamp, how: u64, bytes: Option<usize>) -> Deed {
        let (who, what) =
            (self.work_item(self.lanes_at(stamp), stamp.lane()), bytes.map_or("there".into(), |it| count(it, "byte")));
        let manner = stamp.scope().map(|scope| format!(", atomically with {} scope", scope.name())).unwrap_or_default();
        Deed { places: self.places(stamp.site()), text: format!("{who} {} {what}{manner}", verb(how)) }
    }
}
