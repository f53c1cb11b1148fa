//! Which commands are ordered, and the races on USM between those that are not.
//!
//! The scheduler forgets a dependency once it is met, and runs some commands at once, so it cannot say what the program
//! has promised. Here a command is *pending* from its submission until the program has seen it complete, however early
//! it really ends. Two commands are unordered if one was pending when the other was submitted, and no chain of
//! dependencies joins them.

use super::{
    Area, Place,
    area::verb,
    history::History,
    report::{Deed, Fault, Report, count},
};
use crate::sync::Lock;
use attrrt_abi::checker::WRITES;
use std::{
    collections::VecDeque,
    mem,
    ops::Range,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

/// The most commands that are kept as pending, and the most spans that one launch is held against.
const MOST_PENDING: usize = 64;
const MOST_SPANS: usize = 4096;

/// How many of the latest spans a new one may be joined to. A loop takes turns among a few arrays.
const JOINED_SPANS: usize = 8;

pub const UNORDERED_COMMANDS: &str = "nothing orders the two commands: use an in-order queue, depends_on or a wait";
const NOT_WAITED_FOR: &str = "the host has not waited for the command";

/// What the checker needs of an event.
pub trait Progress: Send + Sync {
    fn is_complete(&self) -> bool;
}

/// Some bytes of USM that a copy, a fill or the host accesses.
#[derive(Clone)]
pub struct Span {
    pub area: Arc<Area>,
    pub bytes: Range<usize>,
    pub how: u64,
    pub doer: Doer,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doer {
    Host,
    Copy,
    Fill,
}

/// A command that is being submitted. Queues and events are known by their addresses.
pub struct Submission {
    pub queue: usize,
    pub is_in_order: bool,
    pub after: Vec<usize>,
    pub uses_buffers: bool,
    pub is_launch: bool,
    pub spans: Vec<Span>,
}

pub struct Command {
    number: u64,
    queue: usize,
    uses_buffers: bool,
    /// The numbers of the earlier commands that it does not follow.
    unordered: Vec<u64>,
    spans: Vec<Span>,
    /// Holding the event keeps its address from being reused.
    event: OnceLock<Arc<dyn Progress>>,
    launch: Option<Lock<Launch>>,
}

enum Launch {
    /// What it is to be held against.
    Unfinished {
        launches: Vec<Arc<Command>>,
        spans: Vec<Span>,
    },
    Finished(Arc<History>),
}

struct State {
    submitted: u64,
    pending: VecDeque<Arc<Command>>,
    /// Host tasks and host accessors. While one lasts, commands may be waiting for what the host does.
    gates: Vec<Arc<dyn Progress>>,
}

static STATE: Lock<State> = Lock::new(State { submitted: 0, pending: VecDeque::new(), gates: Vec::new() });
static HAS_PENDING: AtomicBool = AtomicBool::new(false);

pub fn lock_for_fork() -> impl Sized {
    STATE.lock()
}

impl Command {
    fn has_event(&self, address: usize) -> bool {
        self.event.get().is_some_and(|event| Arc::as_ptr(event).addr() == address)
    }

    /// Whether this is the other command, or follows it.
    fn covers(&self, other: &Command) -> bool {
        other.number <= self.number && !self.unordered.contains(&other.number)
    }

    pub fn set_event(&self, event: Arc<dyn Progress>) {
        _ = self.event.set(event);
    }

    /// The launches that have run, and are not ordered with this one.
    pub fn rivals(&self) -> Vec<Arc<History>> {
        let launches = match self.launch.as_ref().map(Lock::lock).as_deref_mut() {
            Some(Launch::Unfinished { launches, .. }) => mem::take(launches),
            _ => Vec::new(),
        };
        let history = |command: &Arc<Command>| match &*command.launch.as_ref()?.lock() {
            Launch::Finished(history) if history.is_comparable() => Some(history.clone()),
            _ => None,
        };
        launches.iter().filter_map(history).collect()
    }

    pub fn finish(&self, history: Arc<History>) {
        let Some(launch) = &self.launch else { return };
        let before = mem::replace(&mut *launch.lock(), Launch::Finished(history.clone()));
        if let Launch::Unfinished { spans, .. } = before {
            spans.iter().for_each(|span| span.check_against(&history));
        }
    }

    /// Holds the command against an access that is not ordered with it, now or once it has run.
    fn meet(&self, span: &Span) {
        self.spans.iter().for_each(|own| span.check_against_span(own));
        match self.launch.as_ref().map(Lock::lock).as_deref_mut() {
            Some(Launch::Finished(history)) => span.check_against(history),
            Some(Launch::Unfinished { spans, .. }) => {
                let is_joined = spans.iter_mut().rev().take(JOINED_SPANS).any(|it| it.join(span));
                spans.extend((!is_joined && spans.len() < MOST_SPANS).then(|| span.clone()));
            }
            None => {}
        }
    }

    fn add_rival(&self, other: &Arc<Command>) {
        if other.launch.is_some()
            && let Some(Launch::Unfinished { launches, .. }) = self.launch.as_ref().map(Lock::lock).as_deref_mut()
        {
            launches.push(other.clone());
        }
    }
}

impl Span {
    fn join(&mut self, other: &Span) -> bool {
        let touches = other.bytes.start <= self.bytes.end && self.bytes.start <= other.bytes.end;
        let is_alike = touches
            && Arc::ptr_eq(&self.area, &other.area)
            && (self.how, self.doer, &self.place) == (other.how, other.doer, &other.place);
        if is_alike {
            self.bytes = self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end);
        }
        is_alike
    }

    pub fn deed(&self) -> Deed {
        let who = match self.doer {
            Doer::Host => "the host",
            Doer::Copy => "a copy",
            Doer::Fill => "a fill",
        };
        Deed::at(&self.place, format!("{who} {} {}", verb(self.how), count(self.bytes.len(), "byte")))
    }

    fn report(&self, other: Deed, address: usize, kernel: Option<&str>) {
        let (title, advice) = match self.doer {
            Doer::Host => ("data race between the host and a command", NOT_WAITED_FOR),
            _ => ("data race between two commands", UNORDERED_COMMANDS),
        };
        let notes = [Some(self.area.locate(address)), kernel.map(|it| format!("in {it}")), Some(advice.into())];
        let notes = notes.into_iter().flatten().collect();
        Report { fault: Fault::Race, title: title.into(), deeds: vec![self.deed(), other], notes }.print();
    }

    fn check_against_span(&self, other: &Span) {
        let shared = self.bytes.start.max(other.bytes.start)..self.bytes.end.min(other.bytes.end);
        if !shared.is_empty() && (self.how | other.how) & WRITES != 0 {
            self.report(other.deed(), shared.start, None);
        }
    }

    fn check_against(&self, launch: &History) {
        let is_used = launch.is_comparable() && launch.allocations.contains(&self.area.start);
        let Some(shadow) = is_used.then(|| self.area.shadow.lock().clone()).flatten() else { return };
        let mut rivals = shadow.rivals(self.bytes.start - self.area.start, self.bytes.len(), self.how);
        if let Some((offset, stamp, how)) = rivals.find(|(_, stamp, _)| launch.times.contains(stamp)) {
            self.report(launch.deed(stamp, how, None), self.area.start + offset, Some(&launch.kernel));
        }
    }
}

/// Makes a command pending. It must not start before this.
pub fn add(Submission { queue, is_in_order, after, uses_buffers, is_launch, spans }: Submission) -> Arc<Command> {
    let mut state = STATE.lock();
    // Two commands with buffers are taken to share one.
    let is_followed = |earlier: &&Arc<Command>| {
        is_in_order && earlier.queue == queue
            || uses_buffers && earlier.uses_buffers
            || after.iter().any(|&event| earlier.has_event(event))
    };
    let followed: Vec<&Arc<Command>> = state.pending.iter().rev().filter(is_followed).collect();
    let rivals: Vec<_> = state.pending.iter().filter(|earlier| !followed.iter().any(|it| it.covers(earlier))).collect();
    let command = Arc::new(Command {
        number: state.submitted,
        queue,
        uses_buffers,
        unordered: rivals.iter().map(|rival| rival.number).collect(),
        spans,
        event: OnceLock::new(),
        launch: is_launch.then(|| Lock::new(Launch::Unfinished { launches: Vec::new(), spans: Vec::new() })),
    });
    for (one, other) in rivals.into_iter().flat_map(|rival| [(rival, &command), (&command, rival)]) {
        other.spans.iter().for_each(|span| one.meet(span));
        one.add_rival(other);
    }
    state.submitted += 1;
    state.pending.push_back(command.clone());
    let _oldest = (state.pending.len() > MOST_PENDING).then(|| state.pending.pop_front());
    HAS_PENDING.store(true, Relaxed);
    drop(state);
    command
}

/// Whether what the host does now may be part of a host task, or go through a host accessor.
pub fn has_open_gate() -> bool {
    STATE.lock().gates.iter().any(|gate| !gate.is_complete())
}

/// Holds an access of the host against the pending commands.
#[inline]
pub fn meet_host(span: impl FnOnce() -> Span) {
    if HAS_PENDING.load(Relaxed) && !has_open_gate() {
        let span = span();
        STATE.lock().pending.iter().for_each(|command| command.meet(&span));
    }
}

/// Notes that the program has seen some commands complete, and so all that those follow.
#[inline]
fn forget(is_seen: impl Fn(&Command) -> bool) {
    if HAS_PENDING.load(Relaxed) {
        let mut state = STATE.lock();
        // Dropping an event may run the program's code, so these outlast the lock.
        let all = mem::take(&mut state.pending);
        let seen: Vec<&Arc<Command>> = all.iter().rev().filter(|command| is_seen(command)).collect();
        state.pending = all.iter().filter(|command| !seen.iter().any(|it| it.covers(command))).cloned().collect();
        HAS_PENDING.store(!state.pending.is_empty(), Relaxed);
        drop(state);
    }
}

pub fn forget_event<Event>(event: &Event) {
    forget(|command| command.has_event(std::ptr::from_ref(event).addr()));
}

pub fn forget_queue<Queue>(queue: &Queue) {
    forget(|command| command.queue == std::ptr::from_ref(queue).addr());
}

pub fn forget_users_of_buffers() {
    forget(|command| command.uses_buffers);
    super::buffers::forget_all();
}

pub fn forget_all() {
    forget(|_| true);
}

pub fn add_gate(gate: Arc<dyn Progress>) {
    let mut state = STATE.lock();
    let _complete: Vec<_> = state.gates.extract_if(.., |gate| gate.is_complete()).collect();
    state.gates.push(gate);
    drop(state);
}
