//! Has checked launches run one at a time, in the order in which they come, and hands the time from each to the next.

use crate::{
    checker::{allocations, shadow::Stamp},
    process,
    sync::{Lock, sleep_on},
};
use std::sync::Condvar;

struct Turnstile {
    /// The first time that no launch has used.
    time: Stamp,
    /// How many launches have come, and how many have left.
    came: u64,
    left: u64,
    /// The [`process::generation`] whose launches those are.
    generation: u32,
}

static TURNSTILE: Lock<Turnstile> = Lock::new(Turnstile { time: Stamp::FIRST, came: 0, left: 0, generation: 0 });
static OPENED: Condvar = Condvar::new();

pub fn lock_for_fork() -> impl Sized {
    TURNSTILE.lock()
}

/// Waits for the launches that came earlier, and gives the time.
pub fn enter() -> Stamp {
    let mut turnstile = TURNSTILE.lock();
    // A launch that `fork` cut short has used times that it never handed on.
    if std::mem::replace(&mut turnstile.generation, process::generation()) != process::generation() {
        turnstile.left = turnstile.came;
        allocations::clear_shadows();
    }
    let ticket = turnstile.came;
    turnstile.came += 1;
    while turnstile.left != ticket {
        turnstile = sleep_on(&OPENED, turnstile);
    }
    turnstile.time
}

pub fn leave(time: Stamp) {
    let mut turnstile = TURNSTILE.lock();
    (turnstile.time, turnstile.left) = (time, turnstile.left + 1);
    OPENED.notify_all();
}

/// Whether a launch is waiting for the running one.
pub fn is_awaited() -> bool {
    let turnstile = TURNSTILE.lock();
    turnstile.came - turnstile.left > 1
}
