//! Gives each launch a function, and has functions made ahead of their launches.
//!
//! An entry has a plain version, and special ones for the values that it is launched with. A launch takes the best that
//! is ready and asks the [`background`] for a better one, which is loaded while the GPU is [idle](super::activity). It waits only if none is ready. The compiler has made sure
//! that they all [compute the same](Code::is_pinned).

use super::{
    Device, Stream,
    background::{self, Turn},
    cache::{self, Cache, Key},
    device::devices,
    error::{Error, ErrorKind, Result},
    function::{Compiled, Function, Resident},
    source::{Bytes, Source, Traits, position},
    sys,
    target::Target,
    version::{MOST_WISHES, Offer, Version, Wishes},
};
use crate::{
    sync::Lock,
    trace::{self, Kind, Record},
};
use attrrt_abi::{Build, Kernel, nvptx::Code};
use std::{
    iter,
    sync::{
        Arc, MutexGuard, Once, OnceLock,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

/// How much PTX a process compiles on the guess that it will be launched, which is some 20 seconds of one core. A large
/// library has far more, and a run uses little of it.
const MOST_GUESSED_BYTES: usize = 4 << 20;

/// The largest entry that is compiled on that guess.
const LARGEST_GUESSED_BYTES: usize = MOST_GUESSED_BYTES / 8;

/// The assembler takes up to this many registers without being told that there is room.
const USUAL_REGISTERS: u32 = 40;

/// One object file's GPU code, for all GPUs.
pub struct Module {
    source: Arc<Source>,
    pub target: Option<Target>,
    /// By the GPU's ordinal.
    gpus: OnceLock<Vec<OnceLock<Arc<OnGpu>>>>,
}

/// The same for one GPU.
struct OnGpu {
    source: Arc<Source>,
    device: &'static Device,
    /// The object's own machine code once it has been tried, if there is some that the driver takes. With it is the GPU
    /// that it was made for.
    binary: OnceLock<Option<(u32, Arc<Resident>)>>,
    has_binary: bool,
    /// As in [`Source::entries`].
    entries: Vec<Entry>,
    is_prepared: Once,
    /// The versions that this run and earlier ones have wanted, oldest first. It is read from the cache at first use.
    wanted: Lock<Option<Wanted>>,
}

struct Wanted {
    file: (&'static Cache, Key),
    versions: Vec<(usize, Version)>,
}

#[derive(Default)]
struct Entry {
    /// The start of the list of versions.
    plain: Arc<Slot>,
    /// About how many launches there have been.
    launches: AtomicU64,
    wishes: Lock<Wishes>,
    has_stopped_wishing: AtomicBool,
}

/// A version at any stage. The list of them only grows, so a launch reads it without a lock.
#[derive(Default)]
struct Slot {
    version: Version,
    /// Whoever compiles or loads the version holds this lock.
    compiled: Lock<Option<(Compiled, Traits)>>,
    /// Whether it is machine code that waits for the GPU to be idle, and is then loaded by a launch that it suits.
    is_parked: AtomicBool,
    ready: OnceLock<(Function, Traits)>,
    next: OnceLock<Arc<Slot>>,
}

/// What a launch needs of a function.
pub(super) struct Request<'a> {
    pub stream: &'a Stream,
    pub kernel: &'a Kernel,
    pub code: &'a Code,
    pub tuned: bool,
    pub offer: Offer<'a>,
}

impl Module {
    /// Loads nothing yet. The bytes must last until [`Module::close`].
    pub fn new(bytes: Bytes, codes: &[Code], kernels: &[(&Kernel, &Build)]) -> Module {
        let target = Target::of(bytes.ptx.iter().copied());
        Module { source: Arc::new(Source::new(bytes, codes, kernels)), target, gpus: OnceLock::new() }
    }

    /// Ends all use of the object file's bytes.
    pub fn close(&self) {
        // In the child of a `fork`, a thread that was reading them no longer exists.
        if !sys::is_disowned() {
            self.source.close();
        }
    }

    fn on(&self, device: &'static Device) -> &Arc<OnGpu> {
        let gpus = self.gpus.get_or_init(|| devices().unwrap_or_default().iter().map(|_| OnceLock::new()).collect());
        gpus[device.ordinal].get_or_init(|| {
            let (binary, wanted) = Default::default();
            let has_binary = self.source.read(|bytes| bytes.binary_for(device.sm()).is_some()).unwrap_or(false);
            let entries = self.source.entries.iter().map(|_| Entry::default()).collect();
            let (source, is_prepared) = (self.source.clone(), Once::new());
            Arc::new(OnGpu { source, device, binary, has_binary, entries, is_prepared, wanted })
        })
    }

    /// Starts to make the functions that a GPU is likely to need.
    #[inline]
    pub fn prepare(&self, device: &'static Device) {
        let gpu = self.on(device);
        gpu.is_prepared.call_once(|| gpu.later(Turn::Next, OnGpu::prepare));
    }

    /// How much private memory a work-item takes.
    pub fn private_bytes(&self, device: &'static Device, kernel: &Kernel, code: &Code) -> Result<u32> {
        let _current = device.enter()?;
        let (gpu, entry) = (self.on(device), position(code, true));
        gpu.load(entry, &gpu.entries[entry].plain).map_err(|error| about(kernel, error))?.0.private_bytes()
    }

    /// The function for a launch, valid while the module lives. The device is current.
    pub(super) fn function(&self, request: &Request) -> Result<(sys::CUfunction, Traits)> {
        let &Request { stream, kernel, code, tuned, offer: offer @ Offer { threads, block, registers } } = request;
        let device = stream.device();
        let (gpu, position) = (self.on(device), position(code, tuned));
        let entry = &gpu.entries[position];
        // Threads that launch at once may count as one, which does no harm.
        let number = entry.launches.load(Relaxed);
        entry.launches.store(number + 1, Relaxed);

        let suitable = || entry.slots().filter(|slot| slot.version.suits(offer));
        if let Some(slot) = suitable().filter(|slot| slot.is_parked.load(Relaxed)).last() {
            device.activity.refresh(stream);
            gpu.load_if_idle(position, slot);
        }
        let ready = suitable().filter_map(|slot| Some((slot.version.rank(), slot.ready.get()?)));
        let best = ready.filter(|(_, (function, _))| fits(function, threads)).max_by_key(|(rank, _)| *rank);
        let (function, traits) = match best {
            Some((_, ready)) => ready,
            None => gpu.wait_for_function(position, request).map_err(|error| about(kernel, error))?,
        };
        let is_wishing = code.is_pinned && !entry.has_stopped_wishing.load(Relaxed);
        if is_wishing && suitable().nth(1).is_none() {
            let mut wishes = entry.wishes.lock();
            // Another thread may have made the same wish meanwhile.
            if suitable().nth(1).is_none() {
                let room = Some(registers).filter(|room| *room > function.registers.max(USUAL_REGISTERS));
                match wishes.next(code, number, kernel.uses_groups.then_some(threads), room, block) {
                    Some(version) => gpu.wish(position, entry.slot_for(version)),
                    None => entry.has_stopped_wishing.store(true, Relaxed),
                }
            }
        }
        // An object file that was loaded after the GPU's first queue has not been prepared.
        self.prepare(device);
        Ok((function.handle, *traits))
    }
}

/// What a trace calls a step towards a function.
fn step(name: &str) -> String {
    format!("{name}{}", if background::is_this_thread() { " in background" } else { "" })
}

fn fits(function: &Function, threads: [u32; 3]) -> bool {
    function.max_threads >= threads.iter().product()
}

fn about(kernel: &Kernel, error: Error) -> Error {
    Error { message: format!("kernel {}: {}", kernel.ids.name, error.message), ..error }
}

impl Entry {
    fn slots(&self) -> impl Iterator<Item = &Arc<Slot>> {
        iter::successors(Some(&self.plain), |slot| slot.next.get())
    }

    /// Finds a version's slot, or adds one.
    fn slot_for(&self, version: Version) -> &Arc<Slot> {
        let mut slot = &self.plain;
        while slot.version != version {
            slot = slot.next.get_or_init(|| Arc::new(Slot { version: version.clone(), ..Slot::default() }));
        }
        slot
    }
}

impl OnGpu {
    /// Runs a job in the background, unless the object file has been unloaded by then.
    fn later(self: &Arc<Self>, turn: Turn, job: impl FnOnce(&Arc<OnGpu>) + Send + 'static) {
        let gpu = Arc::downgrade(self);
        background::run(turn, move || drop(gpu.upgrade().inspect(job)));
    }

    /// Asks for what earlier runs wanted and, within the budget, for the plain versions. Few launches take a general
    /// entry, so those are compiled last and not loaded.
    fn prepare(self: &Arc<Self>) {
        static GUESSED_BYTES: AtomicUsize = AtomicUsize::new(0);
        let wanted = self.with_wanted(|wanted| wanted.versions.clone()).unwrap_or_default();
        let wanted = wanted.into_iter().filter_map(|(at, version)| Some((at, self.entries.get(at)?.slot_for(version))));
        let is_guessed = |at: &usize| {
            let bytes = self.source.entries[*at].text.size as usize;
            bytes <= LARGEST_GUESSED_BYTES && GUESSED_BYTES.fetch_add(bytes, Relaxed) < MOST_GUESSED_BYTES
        };
        let tuned: Vec<usize> = (0..self.entries.len()).step_by(2).filter(is_guessed).collect();
        for (at, slot) in wanted.rev().chain(tuned.iter().map(|&at| (at, &self.entries[at].plain))) {
            let slot = slot.clone();
            self.later(Turn::Last, move |gpu| gpu.make(at, slot));
        }
        // By the time that this job runs, other object files have asked for their tuned entries.
        self.later(Turn::Last, move |gpu| {
            for at in tuned.into_iter().map(|at| at + 1).filter(|_| !gpu.has_binary) {
                gpu.later(Turn::Spare, move |gpu| drop(gpu.compile(at, &gpu.entries[at].plain)));
            }
        });
    }

    fn wish(self: &Arc<Self>, entry: usize, slot: &Arc<Slot>) {
        let slot = slot.clone();
        self.later(Turn::Next, move |gpu| {
            gpu.remember(entry, &slot.version);
            gpu.later(Turn::Spare, move |gpu| gpu.make(entry, slot));
        });
    }

    /// Compiles and loads a version in the background. A failure is left for a launch to meet again and report.
    fn make(self: &Arc<Self>, entry: usize, slot: Arc<Slot>) {
        let is_machine_code =
            |compiled: &Option<(Compiled, _)>| compiled.as_ref().is_some_and(|it| it.0.is_machine_code());
        if !self.is_in_binary(&slot) && !self.compile(entry, &slot).is_ok_and(|compiled| is_machine_code(&compiled)) {
            return;
        }
        // A launch loads a plain version whether the GPU is idle or not.
        slot.is_parked.store(slot.version.rank() > 0, Relaxed);
        let gpu = Arc::downgrade(self);
        let load = move || {
            if let Some(gpu) = gpu.upgrade() {
                drop(gpu.device.enter().map(|_current| gpu.load_if_idle(entry, &slot)));
            }
        };
        if self.device.has_context() { load() } else { self.device.first_loads.add(load) }
    }

    fn load_if_idle(&self, entry: usize, slot: &Slot) {
        self.device.activity.if_idle(|| {
            slot.is_parked.store(false, Relaxed);
            // A driver that refuses the object's machine code leaves PTX to compile, which must not hold up launches.
            if !self.is_in_binary(slot) || self.binary().is_some() {
                drop(self.load(entry, slot));
            }
        });
    }

    #[cold]
    fn wait_for_function<'a>(self: &'a Arc<Self>, at: usize, request: &Request) -> Result<&'a (Function, Traits)> {
        let (entry, threads) = (&self.entries[at], request.offer.threads);
        let _span = trace::span(|| Record::new(Kind::Wait, "wait for code").with("kernel", &*request.kernel.ids.name));
        let plain = self.load(at, &entry.plain)?;
        self.later(Turn::Next, move |gpu| gpu.remember(at, &Version::default()));
        if fits(&plain.0, threads) {
            return Ok(plain);
        }
        // It takes too many registers for so large a block. A version for that size takes fewer.
        let is_sized = |slot: &&Arc<Slot>| slot.version.threads.is_some() && slot.version.suits(request.offer);
        let sized = || Version { threads: Some(threads), ..Version::default() };
        let slot = entry.slots().find(is_sized).unwrap_or_else(|| entry.slot_for(sized()));
        let ready = self.load(at, slot)?;
        let too_large = || format!("it allows at most {} work-items in a work-group", ready.0.max_threads);
        fits(&ready.0, threads).then_some(ready).ok_or_else(|| Error::new(ErrorKind::InvalidLaunch, too_large()))
    }

    fn is_in_binary(&self, slot: &Slot) -> bool {
        self.has_binary && slot.version.rank() == 0
    }

    /// Compiles a version unless that has been done, and returns its lock.
    fn compile<'a>(&self, entry: usize, slot: &'a Slot) -> Result<MutexGuard<'a, Option<(Compiled, Traits)>>> {
        let mut compiled = slot.compiled.lock();
        if compiled.is_none() && slot.ready.get().is_none() {
            let _span = trace::span(|| self.source.record(step("compile"), entry, &slot.version));
            let (ptx, traits) = self.source.ptx(entry, &slot.version, self.device)?;
            *compiled = Some((Compiled::new(ptx, self.device), traits));
        }
        Ok(compiled)
    }

    /// Does what is left to make a version ready, or waits for the thread that is doing so.
    fn load<'a>(&self, entry: usize, slot: &'a Slot) -> Result<&'a (Function, Traits)> {
        let (name, has_rows) = (&self.source.entries[entry].name, self.source.has_rows(entry));
        let span = |name| trace::span(|| self.source.record(step(name), entry, &slot.version));
        if let Some((sm, binary)) = self.is_in_binary(slot).then(|| self.binary()).flatten() {
            let _span = span("load");
            let ready = (binary.clone().function(name, has_rows)?, self.source.binary_traits(entry, *sm)?);
            return Ok(slot.ready.get_or_init(|| ready));
        }
        let mut compiled = self.compile(entry, slot)?;
        let loaded = compiled.take().map(|(code, traits)| {
            let _span = span(if code.is_machine_code() { "load" } else { "compile and load" });
            Result::Ok((code.load(self.device)?.function(name, has_rows)?, traits))
        });
        Ok(match loaded.transpose()? {
            Some(ready) => slot.ready.get_or_init(|| ready),
            None => slot.ready.wait(),
        })
    }

    /// A driver refuses machine code from a toolkit of a later major version. The PTX then serves.
    fn binary(&self) -> Option<&(u32, Arc<Resident>)> {
        let load = |bytes: &Bytes| {
            let (sm, cubin) = bytes.binary_for(self.device.sm())?;
            let _span =
                trace::span(|| Record::new(Kind::Compile, step("load embedded code")).with("size", cubin.len()));
            Some((sm, Resident::of_cubin(cubin, self.device).ok()?))
        };
        self.binary.get_or_init(|| self.source.read(load).ok()?).as_ref()
    }

    fn with_wanted<T>(&self, action: impl FnOnce(&mut Wanted) -> T) -> Option<T> {
        let mut wanted = self.wanted.lock();
        if wanted.is_none() {
            let cache = cache::shared()?;
            let key = self.source.read(|bytes| cache.key("versions", self.device.sm(), bytes.ptx)).ok()?;
            let versions = cache.read(key).and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
            *wanted = Some(Wanted { file: (cache, key), versions });
        }
        wanted.as_mut().map(action)
    }

    /// Has the next run make a version from its start. A program often queues all its launches before one is compiled.
    fn remember(&self, entry: usize, version: &Version) {
        self.with_wanted(|Wanted { file: (cache, key), versions }| {
            let new = (entry, version.clone());
            if versions.contains(&new) {
                return;
            }
            let own: Vec<usize> = (0..versions.len()).filter(|&at| versions[at].0 == entry).collect();
            if own.len() > MOST_WISHES as usize {
                versions.remove(own[0]);
            }
            versions.push(new);
            serde_json::to_vec(versions).iter().for_each(|json| cache.write(*key, json));
        });
    }
}
