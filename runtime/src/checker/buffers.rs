//! The host's use of the memory that a buffer was made with, after a kernel that writes the buffer was submitted.
//!
//! On the CPU such a program seems to work once it has waited, since the buffer lives in that memory. On a GPU the
//! memory keeps its old contents until a host accessor, or the buffer's end, brings the new ones back.

use super::{
    Area, Kind, Place,
    allocations::BOUNDS,
    report::{Deed, Fault, Report},
};
use crate::sync::Lock;
use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering::Relaxed},
};

const MOST_WATCHES: usize = 16;

/// One launch's permission to write one buffer. Accessors are often writable for no reason, so only a real write counts.
pub struct Watch {
    storage: Area,
    accesses: Lock<Accesses>,
}

#[derive(Default)]
struct Accesses {
    /// The host's first, with its address.
    host: Option<(Deed, usize)>,
    /// The kernel's first write, with the kernel's name.
    kernel: Option<(Deed, String)>,
}

static WATCHES: Lock<Vec<Arc<Watch>>> = Lock::new(Vec::new());

pub fn lock_for_fork() -> impl Sized {
    WATCHES.lock()
}

fn change(act: impl FnOnce(&mut Vec<Arc<Watch>>)) {
    let mut watches = WATCHES.lock();
    act(&mut watches);
    let start = watches.iter().map(|watch| watch.storage.start).min().unwrap_or(0);
    BOUNDS[2].store(start, Relaxed);
    BOUNDS[3].store(watches.iter().map(|watch| watch.storage.end() - start).max().unwrap_or(0), Relaxed);
}

/// Begins to watch a buffer's memory. `place` is that of the accessor.
pub fn watch(storage: Range<usize>, place: Place) -> Arc<Watch> {
    let storage = Area::new(storage.start, storage.len(), Kind::Buffer, place);
    let watch = Arc::new(Watch { storage, accesses: Lock::default() });
    change(|watches| {
        watches.truncate(MOST_WATCHES - 1);
        watches.insert(0, watch.clone());
    });
    watch
}

/// Ends every watch, since the program may have asked for the contents.
#[inline]
pub fn forget_all() {
    if BOUNDS[3].load(Relaxed) > 0 {
        change(Vec::clear);
    }
}

pub fn note_host(address: usize, deed: impl Fn() -> Deed) {
    for watch in WATCHES.lock().iter().filter(|watch| watch.storage.holds(address, 1)) {
        let mut accesses = watch.accesses.lock();
        if accesses.host.is_none() {
            accesses.host = Some((deed(), address));
            watch.report(&accesses);
        }
    }
}

impl Watch {
    /// Notes the first write of a kernel that has finished, if it made any.
    pub fn finish(self: &Arc<Watch>, write: Option<(Deed, String)>) {
        if write.is_none() {
            return change(|watches| watches.retain(|watch| !Arc::ptr_eq(watch, self)));
        }
        let mut accesses = self.accesses.lock();
        accesses.kernel = write;
        self.report(&accesses);
    }

    fn report(&self, Accesses { host, kernel }: &Accesses) {
        let (Some((access, address)), Some((write, kernel))) = (host, kernel) else { return };
        let advice = "the memory is the buffer's until that is destroyed; use a host accessor";
        let notes = vec![self.storage.locate(*address), format!("in {kernel}"), advice.into()];
        let title = "a buffer's memory on the host: an access while a kernel's results may not be there".into();
        Report { fault: Fault::Race, title, deeds: vec![access.clone(), write.clone()], notes }.print();
    }
}
