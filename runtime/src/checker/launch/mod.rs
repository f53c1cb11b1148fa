//! Runs a checked kernel on the calling thread, one work-item at a time and one launch at a time.
//!
//! The order is always the same, so a fault is found in every run or in none.

mod access;
mod clock;
mod hooks;
mod memory;
mod recent;
mod sync;
mod turns;
mod turnstile;

pub use hooks::HOOKS;
pub use turns::Kernel;
pub use turnstile::lock_for_fork;

use super::{
    Area, Kind, Place, allocations,
    buffers::Watch,
    commands::Command,
    history::{History, Lanes},
    report::{Deed, Fault, Report},
    shadow::{Shadow, Stamp},
};
use attrrt_abi::{
    Identifiers, Shape,
    checker::{self as abi, Checked, Quick},
};
use clock::Clock;
use std::{collections::HashSet, sync::Arc};

/// What the checker knows of a launch from its submission.
#[derive(Clone, Default)]
pub struct Notes {
    pub dimensions: usize,
    /// The address, the size and the accessor's place of each buffer, and the same with an offset into local memory.
    pub buffers: Vec<(usize, usize, Place)>,
    pub local: Vec<(usize, usize, Place)>,
    /// The size of the scratch memory at the start of local memory.
    pub group_scratch: usize,
    /// For each stream, the offset in the argument block of its address, and the size of its memory.
    pub texts: Vec<(usize, usize)>,
    /// The buffers that it may write and that were made with the program's memory, by their addresses.
    pub watches: Vec<(usize, Arc<Watch>)>,
    /// There is none for a launch in a graph.
    pub command: Option<Arc<Command>>,
}

/// A launch that is ready to run.
pub struct Launch<'a> {
    pub ids: &'a Identifiers,
    pub checked: &'a Arc<Checked>,
    pub notes: &'a Notes,
    pub shape: &'a Shape,
    pub sub_group_size: u32,
    pub block: &'a [u8],
    /// The address of local memory, and the addresses and sizes of the scratch memory and of all that is private.
    pub local_memory: usize,
    pub scratch: (usize, usize),
    pub private: Vec<(usize, usize)>,
}

/// The state of a running launch.
pub struct Run {
    clock: Clock,
    /// For each site.
    recent: Vec<recent::Recent>,
    quick: Vec<Quick>,
    /// For each site, whether it has told of its variable.
    variables: Vec<bool>,
    memory: memory::Memory,
    sync: sync::Sync,
    history: History,
    /// The earlier launches that nothing orders before this one.
    rivals: Vec<Arc<History>>,
    sub_group_size: u64,
    is_range: bool,
    /// An address on the stack, above all that the kernel uses.
    stack: usize,
    /// The turn that has made the latest atomic access, and how many it has made.
    polls: (Stamp, u32),
    /// The site of the running work-item's latest wait.
    waits_at: u64,
    /// Whether the running group's races and unwritten reads go unreported, as after its work-items have failed to meet.
    skips_group: bool,
    /// The reads of unwritten memory that are yet to be reported, each with its area.
    unwritten: Vec<(usize, access::Access, Stamp)>,
    /// The sites that were reported, so that a report need not be written to learn that it is a repeat.
    told: HashSet<(Fault, u64, Option<u64>)>,
    spare: Box<hooks::Spare>,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.recent.clear();
        let own = self.memory.used.drain(..).filter(|used| !used.area.kind.is_usm());
        own.filter_map(|used| used.shadow).for_each(Shadow::give_back);
        turnstile::leave(self.clock.now.later());
    }
}

/// Returns false if the kernel failed.
pub fn run(launch: Launch, kernel: impl Kernel) -> bool {
    let mut run = Run::new(&launch);
    let has_succeeded = match launch.shape.local {
        Some(size) => run.run_groups(size.map(u64::from), kernel),
        None => run.run_items(kernel),
    };
    run.report_unwritten();
    for (address, watch) in &launch.notes.watches {
        let write = run.memory.at(*address).and_then(|index| run.memory.used[index].first_write);
        let deed =
            |stamp| Deed { text: "a kernel writes the buffer".into(), ..run.history.deed(stamp, abi::WRITES, None) };
        watch.finish(write.map(|stamp| (deed(stamp), run.history.kernel.clone())));
    }
    if let Some(command) = &launch.notes.command {
        let usm = run.memory.used.iter().filter(|used| used.area.kind.is_usm());
        let History { kernel, launch, checked, lanes, .. } = &mut run.history;
        command.finish(Arc::new(History {
            kernel: std::mem::take(kernel),
            launch: std::mem::take(launch),
            checked: checked.clone(),
            lanes: std::mem::take(lanes),
            times: run.clock.launch..run.clock.now.later(),
            era: allocations::era(),
            allocations: usm.map(|used| used.area.start).collect(),
            ..run.history
        }));
    }
    has_succeeded
}

impl Run {
    fn new(launch: &Launch) -> Run {
        let &Launch { ids, checked, notes, shape, block, local_memory, .. } = launch;
        let now = turnstile::enter();
        let rivals: Vec<Arc<History>> = notes.command.iter().flat_map(|command| command.rivals()).collect();
        let mut memory = memory::Memory::default();
        memory.contested = rivals.iter().flat_map(|rival| rival.allocations.iter().copied()).collect();
        let mut add = |start, bytes, kind, place: &Place| {
            (bytes > 0).then(|| memory.add(Arc::new(Area::new(start, bytes, kind, place.clone()))));
        };
        notes.buffers.iter().for_each(|(start, bytes, place)| add(*start, *bytes, Kind::Buffer, place));
        notes.local.iter().for_each(|(at, bytes, place)| add(local_memory + at, *bytes, Kind::LocalAccessor, place));
        add(local_memory, notes.group_scratch, Kind::LocalVariable, &None);
        let text =
            |&(at, bytes): &(usize, usize)| Some((usize::from_ne_bytes(*block.get(at..)?.first_chunk()?), bytes));
        let library = notes.texts.iter().filter_map(text).chain([launch.scratch]);
        library.for_each(|(start, bytes)| add(start, bytes, Kind::Library, &None));
        launch.private.iter().for_each(|&(start, bytes)| add(start, bytes, Kind::Private, &None));

        let history = History {
            kernel: format!("kernel '{}', launched at {}", ids.name, ids.location),
            launch: ids.location.clone(),
            checked: checked.clone(),
            shape: *shape,
            dimensions: notes.dimensions,
            range: [shape.global[0], shape.global[1]],
            times: now..now,
            era: 0,
            lanes: Vec::new(),
            allocations: Vec::new(),
            synchronises: false,
        };
        Run {
            clock: Clock::starting(now, 0),
            quick: vec![Quick::default(); checked.sites.len()],
            recent: vec![Default::default(); checked.sites.len()],
            variables: vec![false; checked.sites.len()],
            memory,
            sync: Default::default(),
            history,
            rivals,
            sub_group_size: launch.sub_group_size.max(1).into(),
            is_range: shape.local.is_none(),
            stack: std::ptr::from_ref(launch).addr(),
            polls: Default::default(),
            waits_at: 0,
            skips_group: false,
            unwritten: Vec::new(),
            told: HashSet::new(),
            spare: Box::default(),
        }
    }

    /// Points a kernel's context at this run, for one call.
    #[inline]
    pub fn lend(&mut self, context: &mut abi::Context) {
        context.quick = self.quick.as_ptr();
        context.state = std::ptr::from_mut(self).cast();
        context.clock = context.state.wrapping_byte_add(std::mem::offset_of!(Run, clock)).cast();
    }

    /// Says what lanes mean from now on.
    #[inline]
    fn count_lanes(&mut self, lanes: Lanes) {
        if self.history.lanes.last().is_none_or(|&(_, last)| last != lanes) {
            self.history.lanes.push((self.clock.now, lanes));
        }
    }

    /// Starts time again if it is running out, and forgets every access. It is called between work-groups.
    fn wind_back_if_late(&mut self) {
        if self.clock.now >= Stamp::LATE {
            allocations::clear_shadows();
            self.history.lanes.clear();
            self.start_again(Stamp::FIRST);
        }
    }

    fn start_again(&mut self, now: Stamp) {
        self.memory.used.iter_mut().for_each(|used| used.shadow = used.area.shadow.lock().clone());
        self.forget_recent(|_| true);
        self.rivals.clear();
        (self.clock, self.sync) = (Clock::starting(now, self.clock.own.lane()), Default::default());
    }

    /// Lets other launches run if a work-item seems to be waiting for one. Its own launch then begins anew as far as races
    /// go, since the times in between are the others'.
    #[inline]
    fn give_way_if_polling(&mut self) {
        const MOST_POLLS: u32 = 1 << 20;
        let (turn, count) = self.polls;
        self.polls = (self.clock.turn, if turn == self.clock.turn { count.wrapping_add(1) } else { 1 });
        if self.polls.1.is_multiple_of(MOST_POLLS) && turnstile::is_awaited() {
            turnstile::leave(self.clock.now.later());
            self.start_again(turnstile::enter());
            (self.history.synchronises, self.skips_group) = (true, true);
        }
    }

    fn has_usm_atomics(&self) -> bool {
        self.memory.used.iter().any(|used| used.area.kind.is_usm() && used.has_atomics)
    }

    /// Whether a fault at one site, or at two, is the launch's first there.
    fn is_news(&mut self, fault: Fault, site: u64, other: Option<u64>) -> bool {
        self.told.insert((fault, site, other))
    }

    fn report(&self, fault: Fault, title: String, deeds: Vec<Deed>, mut notes: Vec<String>) {
        notes.push(format!("in {}", self.history.kernel));
        Report { fault, title, deeds, notes }.print();
    }
}
