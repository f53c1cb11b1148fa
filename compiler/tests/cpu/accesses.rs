//! The plain reference for the checker: it keeps every access, and holds each against all the others to its word.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Array {
    Output,
    Shared,
}

#[derive(Clone, Copy)]
struct Access {
    group: usize,
    item: usize,
    /// How many barriers the group had passed, and how many waits the work-item's sub-group.
    barriers: usize,
    waits: usize,
    writes: bool,
}

#[derive(Default)]
pub struct Log {
    sub_group: usize,
    group: Cell<usize>,
    barriers: Cell<usize>,
    waits: RefCell<HashMap<usize, usize>>,
    accesses: RefCell<HashMap<(Array, usize), Vec<Access>>>,
    has_fault: Cell<bool>,
}

impl Log {
    pub fn new(sub_group: usize) -> Log {
        Log { sub_group, ..Log::default() }
    }

    pub fn has_fault(&self) -> bool {
        self.has_fault.get()
    }

    pub fn begin_group(&self) {
        self.group.update(|group| group + 1);
        self.accesses.borrow_mut().retain(|(array, _), _| *array != Array::Shared);
    }

    pub fn barrier(&self) {
        self.barriers.update(|count| count + 1);
    }

    pub fn sub_group_wait(&self, item: usize) {
        *self.waits.borrow_mut().entry(item / self.sub_group).or_default() += 1;
    }

    pub fn is_within(&self, index: usize, size: usize) -> bool {
        self.has_fault.update(|has| has || index >= size);
        index < size
    }

    /// Notes an access, and returns whether it is within its array.
    pub fn access(&self, array: Array, index: usize, size: usize, item: usize, writes: bool) -> bool {
        let waits = self.waits.borrow().get(&(item / self.sub_group)).copied().unwrap_or(0);
        let own = Access { group: self.group.get(), item, barriers: self.barriers.get(), waits, writes };
        let is_ordered = |other: &Access| {
            let has_waited = other.item / self.sub_group == item / self.sub_group && other.waits != waits;
            other.group == own.group && (other.item == item || other.barriers != own.barriers || has_waited)
        };
        let mut accesses = self.accesses.borrow_mut();
        let earlier = accesses.entry((array, index)).or_default();
        self.has_fault.update(|has| has || earlier.iter().any(|other| (writes || other.writes) && !is_ordered(other)));
        earlier.push(own);
        self.is_within(index, size)
    }
}
