//! The accesses to USM that no kernel makes: those of the host's code, of copies and of fills.

use super::{
    Area, Kind, Place, allocations,
    area::{noun, verb},
    buffers,
    commands::{self, Doer, Span},
    place_at,
    report::{Deed, Fault, Report, count},
};
use crate::region::Region;
use std::{cell::RefCell, ffi::c_char, sync::Arc};

/// The bit of `how` for an atomic or volatile access, with which the host may learn of a kernel's progress.
const SYNCHRONISES: u64 = 4;

/// The most rows of a copy that are held against other commands.
const MOST_ROWS: usize = 16;

/// How many allocations and faulty places a thread remembers.
const REMEMBERED: usize = 8;

#[derive(Default)]
struct Recent {
    areas: Vec<Arc<Area>>,
    /// The addresses of the places' texts.
    faults: Vec<usize>,
}

thread_local!(static RECENT: RefCell<Recent> = RefCell::default());

fn remember<T>(list: &mut Vec<T>, new: T) {
    list.truncate(REMEMBERED - 1);
    list.insert(0, new);
}

/// Why an access is invalid, as the title of a report.
fn refusal(area: &Area, address: usize, bytes: usize, how: u64, doer: Doer) -> Option<String> {
    let is_beyond_reach = doer == Doer::Host && area.kind == Kind::Device;
    let on_host =
        || is_beyond_reach.then(|| format!("device memory on the host: a {} of a device allocation", noun(how)));
    area.refusal(address, bytes, how).or_else(on_host)
}

fn report(title: String, span: &Span) {
    let notes = vec![span.area.locate(span.bytes.start)];
    Report { fault: Fault::Address, title, deeds: vec![span.deed()], notes }.print();
}

/// Checks an access of the host's code within [`allocations::BOUNDS`].
///
/// # Safety
/// `place` is null or a C string.
pub unsafe fn access(address: usize, bytes: usize, how: u64, place: *const c_char) {
    if !allocations::RANGE.contains(&address) {
        // SAFETY: the caller vouches for the text.
        let deed = || Deed::at(&unsafe { place_at(place) }, format!("the host {} {}", verb(how), count(bytes, "byte")));
        if bytes > 0 && !commands::has_open_gate() {
            buffers::note_host(address, deed);
        }
        return;
    }
    let check = |recent: &mut Recent| {
        if !recent.areas.iter().any(|area| area.holds(address, bytes) && area.freed.get().is_none()) {
            let Some(area) = allocations::nearest(address) else { return };
            remember(&mut recent.areas, area);
        }
        let holding = recent.areas.iter().find(|area| area.holds(address, bytes) && area.freed.get().is_none());
        let area = holding.unwrap_or(&recent.areas[0]);
        // SAFETY: the caller vouches for the text.
        let span = || Span {
            area: area.clone(),
            bytes: address..address.saturating_add(bytes),
            how,
            doer: Doer::Host,
            place: unsafe { place_at(place) },
        };
        if holding.is_some() && area.kind != Kind::Device {
            if how & SYNCHRONISES == 0 { commands::meet_host(span) } else { commands::forget_all() }
        } else if !recent.faults.contains(&place.addr()) {
            refusal(area, address, bytes, how, Doer::Host).into_iter().for_each(|title| report(title, &span()));
            remember(&mut recent.faults, place.addr());
        }
    };
    if bytes > 0 {
        // Static destructors run after the thread's own values are gone, and a signal handler may interrupt a check.
        let checked = RECENT.try_with(|recent| recent.try_borrow_mut().map(|mut recent| check(&mut recent)));
        checked.is_err().then(|| check(&mut Recent::default()));
    }
}

/// Checks one side of a copy or a fill, and gives what it accesses of USM; or `None` if it is invalid.
pub fn spans(region: Region, how: u64, doer: Doer, place: &Place) -> Option<Vec<Span>> {
    let Some(area) = allocations::nearest(region.address).filter(|_| region.size() > 0) else {
        return Some(Vec::new());
    };
    let span = |(start, bytes): (usize, usize)| Span {
        area: area.clone(),
        bytes: start..start.saturating_add(bytes),
        how,
        doer,
        place: place.clone(),
    };
    let invalid = region.runs().find_map(|run| Some((refusal(&area, run.0, run.1, how, doer)?, run)));
    match invalid {
        Some((title, run)) => report(title, &span(run)),
        None => return Some(region.runs().take(MOST_ROWS).map(span).collect()),
    }
    None
}
