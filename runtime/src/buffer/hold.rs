//! Holds: the host's own use of a buffer, through a host accessor or to write the buffer back.

use super::{
    Buffer,
    plan::{Need, divergence, plan},
};
use crate::{
    device::Device,
    error::{Error, Result},
    schedule::{
        action::Action,
        event::{Event, Origin},
        job::{self, Job, Place},
    },
    trace,
};
use std::sync::Arc;

/// Waits until the host may use a buffer, and holds back the commands that conflict until the event is released.
///
/// With `nested`, the calling thread's own holds are not waited for, since that would never end. That is so
/// for a host accessor, and not for the end of a buffer.
pub fn hold(need: Need, nested: bool) -> Result<Arc<Event>> {
    if need.buffer.is_recorded() {
        return Err(Error::invalid(
            "a buffer cannot have a host accessor while a graph that uses it is being recorded",
        ));
    }
    need.buffer.address(need.device)?;
    if nested && is_held_elsewhere(&need.buffer, need.device, need.writes) {
        return Err(divergence());
    }
    let _span = trace::wait(if nested { "wait for host accessor" } else { "wait to destroy buffer" });
    let event = Event::for_hold(Origin::without_queue(need.device));
    let mut after = Vec::new();
    for (transfer, job) in plan(std::slice::from_ref(&need), &event, &Place::Host, &mut after) {
        transfer.explain(|| if nested { "a host accessor" } else { "writing back a buffer at its end" }.into());
        job::start_and_run(&transfer, job);
    }
    let (own, others): (Vec<_>, Vec<_>) = after.into_iter().partition(|earlier| nested && earlier.is_held_here());
    let result = Event::wait_for_all(&others).and(own.iter().try_for_each(|earlier| earlier.check_loss()));
    // After a hold for writing, the host counts as having the only valid copy. If the contents never arrived there,
    // later users must fail too, or they would get old bytes.
    let is_stale = || need.discards || own.iter().chain(&others).any(|earlier| earlier.check_loss().is_err());
    if let Err(error) = &result
        && need.writes
        && is_stale()
    {
        event.fail(error.clone().into());
    }
    event.keep_while_held(Box::new(need.buffer));
    job::start(&event, Job { after: own, place: Place::Host, action: Action::Nothing, kept: Vec::new() });
    result.inspect_err(|_| event.release()).map(|()| event)
}

/// Whether the calling thread holds some of the bytes in the host's other copy, which it could never wait out.
fn is_held_elsewhere(buffer: &Buffer, device: &Device, writes: bool) -> bool {
    let state = buffer.state();
    state.copies.has_two_on_host()
        && (state.coherence.unsettled(buffer.bytes(), writes))
            .any(|event| event.is_held_here() && event.origin.device != device)
}
