//! The functions that a checked kernel calls. [`Hooks`] says what each means.

use super::{Run, access::Access, clock::Beginning};
use crate::checker::{
    Area, Kind,
    area::{noun, verb},
    history::Lanes,
    report::{Deed, Fault, count},
    shadow::{Scope, Stamp},
};
use attrrt_abi::checker::{Hooks, READS, SPARE_BYTES, State, WRITES};
use std::sync::Arc;

pub const HOOKS: Hooks = Hooks { read, write, atomic, fence, outside, index, wait, variable, item, group_scope };

/// Where invalid accesses go instead. Reads find zeros.
#[repr(align(4096))]
pub struct Spare([[u8; SPARE_BYTES]; 2]);

impl Default for Spare {
    fn default() -> Spare {
        Spare([[0; SPARE_BYTES]; 2])
    }
}

impl Run {
    fn spare(&mut self, how: u64) -> usize {
        self.spare.0[usize::from(how & WRITES != 0)].as_mut_ptr().expose_provenance()
    }

    #[inline(never)]
    fn redirect(&mut self, access: Access) -> usize {
        if self.check(access) { access.address } else { self.spare(access.how) }
    }

    #[inline(always)]
    fn plain(&mut self, site: u64, base: usize, address: usize, bytes: usize, how: u64) -> usize {
        #[cold]
        #[inline(never)]
        extern "C" fn otherwise(
            run: &mut Run,
            site: u64,
            base: usize,
            address: usize,
            bytes: usize,
            how: u64,
        ) -> usize {
            match run.pass_run(site, base, address, bytes, how) {
                true => address,
                false => run.redirect(Access { site, base, address, bytes, how, atomic: None }),
            }
        }
        if self.pass_element(site, base, address, bytes, how) {
            address
        } else {
            otherwise(self, site, base, address, bytes, how)
        }
    }
}

/// # Safety
/// `state` is the run that called the kernel, and that does not use itself until the kernel returns. This holds for
/// each hook, and is the reason for each `unsafe` block here.
unsafe fn run<'a>(state: State) -> &'a mut Run {
    unsafe { &mut *state.cast() }
}

unsafe extern "C" fn read(state: State, site: u64, base: usize, address: usize, bytes: usize) -> usize {
    unsafe { run(state) }.plain(site, base, address, bytes, READS)
}

unsafe extern "C" fn write(state: State, site: u64, base: usize, address: usize, bytes: usize) -> usize {
    unsafe { run(state) }.plain(site, base, address, bytes, WRITES)
}

unsafe extern "C" fn atomic(
    state: State,
    site: u64,
    base: usize,
    address: usize,
    bytes: usize,
    how: u64,
    order: u64,
    scope: u64,
) -> usize {
    let (run, atomic) = (unsafe { run(state) }, Some((order, Scope::of(scope))));
    let access = Access { site, base, address, bytes, how, atomic };
    run.give_way_if_polling();
    if run.pass_atomic(access).is_some() { address } else { run.redirect(access) }
}

unsafe extern "C" fn fence(state: State, order: u64, scope: u64) {
    let run = unsafe { run(state) };
    run.sync.fence(&mut run.clock, order, Scope::of(scope));
    // With a relaxed read, an acquiring fence may order the kernel after the host or another kernel.
    run.history.synchronises |= Scope::of(scope) == Scope::Device && order != 0 && run.has_usm_atomics();
}

unsafe extern "C" fn outside(state: State, site: u64, offset: isize, bytes: usize, how: u64, size: usize) -> usize {
    let run = unsafe { run(state) };
    if bytes > 0 && run.is_news(Fault::Address, site, None) {
        let title = format!("out of bounds: a {} outside a private or constant variable", noun(how));
        let note = format!("that is at byte {offset} of a variable of {}", count(size, "byte"));
        run.report(Fault::Address, title, vec![run.history.deed(run.clock.own.at(site), how, Some(bytes))], vec![note]);
    }
    run.spare(how)
}

unsafe extern "C" fn index(state: State, site: u64, base: usize, how: u64, dimension: u64, index: i64, size: u64) {
    let run = unsafe { run(state) };
    if run.is_news(Fault::Address, site, None) {
        let area = run.memory.at(base).map(|index| run.memory.used[index].area.clone());
        let kind = area.as_ref().filter(|area| area.kind.is_local()).map_or("an accessor", |area| area.kind.noun());
        let own = run.clock.own;
        let who = run.history.work_item(run.history.lanes_at(own), own.lane());
        let text = format!("{who} {} at index {index} in dimension {dimension}, whose size is {size}", verb(how));
        let deed = Deed { places: run.history.places(Some(site as usize)), text };
        let notes = area.iter().map(|area| format!("that is in {}", area.describe())).collect();
        run.report(Fault::Address, format!("out of bounds: a {} outside {kind}", noun(how)), vec![deed], notes);
    }
}

unsafe extern "C" fn wait(state: State, site: u64) {
    unsafe { run(state) }.waits_at = site;
}

unsafe extern "C" fn variable(state: State, site: u64, address: usize, bytes: usize) {
    let run = unsafe { run(state) };
    if bytes > 0 && run.variables.get_mut(site as usize).is_some_and(|known| !std::mem::replace(known, true)) {
        let place = run.history.places(Some(site as usize)).into_iter().next();
        if run.memory.at(address).is_none_or(|index| !run.memory.used[index].area.holds(address, bytes)) {
            run.memory.add(Arc::new(Area::new(address, bytes, Kind::LocalVariable, place)));
        }
    }
}

unsafe extern "C" fn item(state: State, linear: u64, columns: u64, rows: u64) {
    let run = unsafe { run(state) };
    if columns == 0 {
        return run.clock.begin(Beginning::Turn, linear % Stamp::LANES);
    }
    (run.is_range, run.history.range) = (true, [columns, rows]);
    run.clock.begin(Beginning::Turn, linear % Stamp::LANES);
    run.count_lanes(Lanes::Items(linear - linear % Stamp::LANES));
}

unsafe extern "C" fn group_scope(state: State) {
    let run = unsafe { run(state) };
    run.report_unwritten();
    run.clock.begin(Beginning::Phase, 0);
}
