//! The areas that one launch may access, and which of them an access is meant for.

use crate::checker::{
    Area, Kind, allocations,
    shadow::{Shadow, Stamp},
};
use std::{collections::BTreeMap, sync::Arc};

/// An area as one launch uses it.
pub struct Used {
    pub area: Arc<Area>,
    /// The area's own, which is here too to save its lock.
    pub shadow: Option<Shadow>,
    /// Whether this launch has accessed it atomically, and whether a launch that is not ordered with this one has at all.
    pub has_atomics: bool,
    pub has_rivals: bool,
    pub first_write: Option<Stamp>,
}

#[derive(Default)]
pub struct Memory {
    pub used: Vec<Used>,
    /// The starts of the allocations that those launches have accessed.
    pub contested: Vec<usize>,
    /// The position of each in that, by its start.
    starts: BTreeMap<usize, usize>,
}

impl Memory {
    /// Adds an area. One that overlaps another, as a sub-buffer does its buffer, is joined to that.
    pub fn add(&mut self, mut area: Arc<Area>) -> usize {
        while let Some((&start, &index)) = self.starts.range(..area.end()).next_back()
            && let other = &self.used[index].area
            && other.end() > area.start
        {
            let (first, end) = (start.min(area.start), other.end().max(area.end()));
            area = Arc::new(Area::new(first, end - first, area.kind, other.place.clone()));
            self.starts.remove(&start);
        }
        self.starts.insert(area.start, self.used.len());
        let shadow = area.shadow.lock().clone();
        let has_rivals = area.kind.is_usm() && self.contested.contains(&area.start);
        self.used.push(Used { area, shadow, has_atomics: false, has_rivals, first_write: None });
        self.used.len() - 1
    }

    /// The area that holds an address, or else one that ends at it.
    pub fn at(&mut self, address: usize) -> Option<usize> {
        let known = self.starts.range(..=address).next_back().map(|(_, &index)| index);
        let known = known.filter(|&index| self.used[index].area.holds(address, 0));
        known.or_else(|| allocations::at(address).map(|area| self.add(area)))
    }

    /// The area that an access is meant for: the one that its base points into. A program may keep a pointer that lies
    /// outside its array, so that indices can start at 1. The address then decides.
    pub fn target(&mut self, base: usize, address: usize, bytes: usize) -> Option<usize> {
        let (meant, hit) = (self.at(base), self.at(address));
        let area = |index: usize| &self.used[index].area;
        let Some(meant) = meant else { return hit };
        let is_valid = |hit: &usize| area(*hit).holds(address, bytes) && area(*hit).freed.get().is_none();
        // A base at the border of two areas may belong to either.
        let is_neighbour =
            |hit: &usize| base == area(*hit).end() || base == area(meant).end() || area(meant).kind == Kind::Private;
        Some(hit.filter(is_valid).filter(is_neighbour).unwrap_or(meant))
    }

    /// The area that an access has narrowly missed.
    pub fn nearest(&self, address: usize) -> Option<Arc<Area>> {
        const NEAR: usize = 4096;
        let areas = self.used.iter().map(|used| &used.area).filter(|area| area.kind.is_local());
        let distance = |area: &&Arc<Area>| area.start.saturating_sub(address).max(address.saturating_sub(area.end()));
        areas
            .min_by_key(distance)
            .filter(|area| distance(area) < NEAR)
            .cloned()
            .or_else(|| allocations::nearest(address))
    }
}
