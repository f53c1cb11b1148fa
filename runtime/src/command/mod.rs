//! A command group while it is being described, and the checks that make a [`Description`] of it.

mod checked;
mod rare;

use crate::{
    buffer::{
        Buffer, Claim,
        plan::{Need, divergence},
    },
    checker,
    device::{ALIGNED_HOST, Device, HOST, info::PART_ALIGN},
    error::{Error, Result},
    foreign::{Owned, RunTask},
    kernel::{
        Definition, Kernel,
        shape::{self, Kind, Space},
    },
    memory::{local::LocalMemory, text::Text, variables::Variable},
    queue::{Barrier, Queue},
    region::Region,
    schedule::{
        action::{Action, COUNTER_BYTES, Launch, SCRATCH},
        event::Event,
        guard::{Guarded, Loan},
        job::Place,
        task::HostTask,
    },
    submission::Description,
    usm,
};
use attrrt_abi::{Extent, Shape};
use generated::ErrorCode;
use rare::Rare;
use std::{mem, ptr, sync::Arc};

pub struct Command<'a> {
    queue: &'a Queue,
    after: Vec<Arc<Event>>,
    needs: Vec<Need>,
    kept: Vec<Arc<Owned>>,
    texts: Vec<Text>,
    constants: Vec<(Vec<u8>, Vec<u8>)>,
    local: LocalMemory,
    /// How much at the start of local memory is left to the kernel as scratch, ahead of the parts in `local`.
    group_scratch: usize,
    scratch_bytes: usize,
    action: Option<Action>,
    /// The kernel that is launched, and the kernels of the command group's bundle, if it has one.
    kernel: Option<&'static Kernel>,
    allowed: Option<Vec<&'static Kernel>>,
    /// The index space of the launch, as it was asked for.
    space: Option<Space>,
    barrier: Option<Barrier>,
    is_native: bool,
    /// Whether the action runs on the host, whatever the queue's device.
    on_host: bool,
    /// Whether its buffers are brought to the host too, as for a host task without an `interop_handle`.
    needs_on_host: bool,
    rare: Option<Box<Rare>>,
    /// For the checker: where the program gave the action, and where it required the buffer at each address.
    place: checker::Place,
    accessors: Vec<(usize, checker::Place)>,
}

/// One side of a copy or a fill: memory, which in a buffer is given by its address on the host.
pub type Side<'a> = (Option<&'a Buffer>, Region);

fn slot<'a>(block: &'a mut [u8], extent: &Extent) -> &'a mut [u8] {
    &mut block[extent.offset as usize..][..extent.size as usize]
}

impl<'a> Command<'a> {
    pub fn new(queue: &'a Queue) -> Command<'a> {
        Command {
            queue,
            after: Vec::new(),
            needs: Vec::new(),
            kept: Vec::new(),
            texts: Vec::new(),
            constants: Vec::new(),
            local: LocalMemory::default(),
            group_scratch: 0,
            scratch_bytes: 0,
            action: None,
            kernel: None,
            allowed: None,
            space: None,
            barrier: None,
            is_native: false,
            on_host: false,
            needs_on_host: false,
            rare: None,
            place: None,
            accessors: Vec::new(),
        }
    }

    fn device(&self) -> &'static Device {
        self.queue.origin.device
    }

    /// The needs that are met on the queue's device, and not on the host instead.
    fn needs_on_device(&self) -> impl Iterator<Item = &Need> {
        self.needs.iter().filter(|need| need.device.is_host() == self.device().is_host())
    }

    pub fn depend(&mut self, event: Arc<Event>) {
        self.after.push(event);
    }

    pub fn require(&mut self, buffer: Claim, writes: bool, discards: bool, on_host: bool) -> Result<()> {
        if !on_host && !buffer.is_aligned() {
            let rule = format!("a multiple of {PART_ALIGN} bytes (info::device::mem_base_addr_align) into its buffer");
            return Err(Error::invalid(format!("a sub-buffer that a device uses must start {rule}")));
        }
        if checker::is_on() {
            self.accessors.push((ptr::from_ref::<Buffer>(&buffer).addr(), checker::caller()));
        }
        let device = buffer.site(if on_host { &HOST } else { self.device() });
        Need { buffer, device, writes, discards }.add_to(&mut self.needs);
        Ok(())
    }

    pub fn keep(&mut self, kept: Owned) {
        self.kept.push(Arc::new(kept));
    }

    pub fn set_constant(&mut self, key: &[u8], value: &[u8]) {
        self.constants.retain(|(each, _)| each != key);
        self.constants.push((key.into(), value.into()));
    }

    pub fn constant(&self, key: &[u8]) -> Option<&[u8]> {
        self.constants.iter().find(|(each, _)| each == key).map(|(_, value)| &**value)
    }

    pub fn allow(&mut self, kernels: &[&'static Kernel]) {
        self.allowed = Some(kernels.into());
    }

    pub fn local(&mut self, bytes: usize, align: usize) -> usize {
        self.local.reserve(bytes, align)
    }

    pub fn group_scratch(&mut self, bytes: usize) {
        self.group_scratch = bytes;
    }

    /// The address of some bytes of a variable's copy on the queue's device.
    pub fn variable(&self, variable: Variable, offset: usize, bytes: usize) -> Result<usize> {
        if offset.checked_add(bytes).is_none_or(|end| end > variable.bytes) {
            let size = variable.bytes;
            return Err(Error::invalid(format!(
                "{bytes} bytes from offset {offset} do not fit in a variable of {size}"
            )));
        }
        Ok(self.queue.origin.variables.address(self.device(), variable)? + offset)
    }

    pub fn counter(&mut self) -> usize {
        self.scratch_bytes = self.scratch_bytes.max(COUNTER_BYTES);
        SCRATCH
    }

    pub fn scratch(&mut self, bytes: usize) -> usize {
        let offset = self.scratch_bytes.max(COUNTER_BYTES).next_multiple_of(COUNTER_BYTES);
        self.scratch_bytes = offset.saturating_add(bytes).min(SCRATCH);
        SCRATCH + offset
    }

    pub fn text(&mut self, capacity: usize) -> Result<usize> {
        let text = Text::new(self.device(), capacity)?;
        Ok(self.texts.push_mut(text).block.address)
    }

    fn check_no_action(&self) -> Result<()> {
        if self.action.is_some() { Err(Error::invalid("a command group can have only one command")) } else { Ok(()) }
    }

    pub fn act(&mut self, action: Action) -> Result<()> {
        self.check_no_action()?;
        (self.action, self.place) = (Some(action), checker::caller());
        Ok(())
    }

    /// `copy` fills in the argument at a position.
    pub fn launch(
        &mut self,
        kernel: &'static Kernel,
        space: &Space,
        count: usize,
        copy: impl Fn(usize, &mut [u8]),
    ) -> Result<()> {
        let definition = kernel.definition()?;
        let wrong = |problem: &str| Err(definition.error(ErrorCode::KernelArgument, problem));
        if count != definition.entry.args.len() {
            return wrong(&format!("takes {} arguments, not {count}", definition.entry.args.len()));
        }
        let takes_local_memory = !definition.local_pointers.is_empty() && self.local.bytes() > 0;
        if takes_local_memory && matches!(space.kind, Kind::Task | Kind::Range) {
            return wrong("takes a local accessor, so it must be launched with an nd_range or as work-groups");
        }
        if self.group_scratch > 0 && matches!(space.kind, Kind::Task | Kind::Range) {
            return wrong("has work-group scratch memory, so it must be launched with an nd_range or as work-groups");
        }
        let shape = shape::resolve(&definition, self.device(), space)?;
        self.check_no_action()?;
        (self.kernel, self.space) = (Some(kernel), Some(*space));
        // `vec![0; n]` would call `calloc`, which in glibc takes a lock where `malloc` has a cache for each thread. The
        // spare byte keeps the optimiser from turning these two lines back into that call.
        let mut block = Vec::with_capacity(definition.entry.block_size as usize + 1);
        block.resize(definition.entry.block_size as usize, 0);
        definition.entry.args.iter().enumerate().for_each(|(index, extent)| copy(index, slot(&mut block, extent)));
        let launch = |shape| Launch { kernel: definition, block, shape, scratch_bytes: 0, notes: None };
        let Some(shape) = shape else {
            self.rare().idle = Some(launch(Shape { global: [0; 3], local: None, offset: [0; 3], local_bytes: 0 }));
            return self.act(Action::Nothing);
        };
        self.act(Action::Launch(launch(shape)))
    }

    /// Where one side of a copy or a fill is on the queue's device.
    fn locate(&self, (buffer, region): Side) -> Result<Region> {
        let Some(buffer) = buffer else {
            return match region.address == 0 && region.size() > 0 {
                true => Err(Error::invalid("a copy or a fill was given a null pointer")),
                false => Ok(region),
            };
        };
        let Some(need) = self.needs_on_device().find(|need| ptr::eq(&*need.buffer, buffer)) else {
            return Err(Error::invalid("a copy or a fill needs an accessor for the queue's device"));
        };
        Ok(Region { address: buffer.address(need.device)? + (region.address - buffer.host_address()?), ..region })
    }

    /// The device that a side's USM belongs to, if the queue's device cannot reach it.
    fn owner_beyond_reach(&self, (buffer, region): Side) -> Option<&'static Device> {
        (buffer.is_none() && region.size() > 0).then(|| usm::owner_beyond(self.device(), region.address)).flatten()
    }

    /// Finds a need for a buffer's first copy on the host that [conflicts](Need::diverges_from) with one for its second
    /// copy there, which a reinterpreted view may have.
    #[inline(never)]
    fn diverging(&self) -> Option<usize> {
        let mut second = self.needs.iter().filter(|need| *need.device == ALIGNED_HOST);
        second.find_map(|second| self.needs.iter().position(|first| first.diverges_from(second)))
    }

    /// Makes such needs all use the second copy. That works only where the runtime puts in the addresses, as for a
    /// launch; a host task's accessors already point into both copies.
    fn unite_views(&mut self) {
        while let Some(index) = self.diverging() {
            self.needs[index].device = &ALIGNED_HOST;
        }
    }

    /// Notes that the action writes so many bytes of a buffer. If that is all, its old contents need not be moved.
    fn overwrites(&mut self, buffer: Option<&Buffer>, bytes: usize) {
        let whole =
            |need: &&mut Need| buffer.is_some_and(|buffer| ptr::eq(&*need.buffer, buffer) && bytes == buffer.size());
        self.needs.iter_mut().filter(whole).for_each(|need| need.discards = true);
    }

    pub fn copy(&mut self, to: Side, from: Side) -> Result<()> {
        let (room, bytes) = (to.1.size(), from.1.size());
        if room < bytes {
            return Err(Error::invalid(format!("a copy of {bytes} bytes has room for only {room}")));
        }
        self.unite_views();
        let (target, source) = (self.locate(to)?, self.locate(from)?);
        match [to, from].map(|side| self.owner_beyond_reach(side)) {
            [None, None] => self.act(Action::Copy { to: target, from: source })?,
            owners => {
                let [writer, reader] = owners.map(|owner| owner.unwrap_or(self.device()));
                self.act(Action::Relay { to: (writer, target), from: (reader, source) })?;
                self.on_host = true;
            }
        }
        if !to.0.zip(from.0).is_some_and(|(to, from)| to.shares_memory_with(from)) {
            self.overwrites(to.0, bytes);
        }
        Ok(())
    }

    pub fn fill(&mut self, to: Side, pattern: &[u8]) -> Result<()> {
        if pattern.is_empty() || !to.1.bytes.is_multiple_of(pattern.len()) {
            return Err(Error::invalid("a fill must repeat its pattern a whole number of times"));
        }
        if self.owner_beyond_reach(to).is_some() {
            return Err(Error::invalid("a fill was given the memory of a device that the queue's cannot reach"));
        }
        self.unite_views();
        self.act(Action::Fill { to: self.locate(to)?, pattern: pattern.into() })?;
        self.overwrites(to.0, to.1.size());
        Ok(())
    }

    pub fn update_host(&mut self, buffer: Claim) -> Result<()> {
        let from = Region::run(buffer.address(&HOST)?, buffer.size());
        let elsewhere = buffer.storage().filter(|storage| *storage != from.address);
        self.act(elsewhere.map_or(Action::Nothing, |address| Action::Copy { to: Region { address, ..from }, from }))?;
        self.on_host = true;
        self.needs.retain(|need| !ptr::eq(&*need.buffer, &*buffer));
        self.needs.push(Need { buffer, device: &HOST, writes: false, discards: false });
        Ok(())
    }

    pub fn barrier(&mut self, barrier: Barrier) -> Result<()> {
        self.act(Action::Nothing).map(|()| self.barrier = Some(barrier))
    }

    fn task(&self, task: Owned, run: RunTask) -> HostTask {
        let (streams, _queue) = (self.queue.streams().cloned(), self.queue.share());
        HostTask { task: Arc::new(task), run, buffers: Vec::new(), streams, _queue }
    }

    pub fn host_task(&mut self, task: Owned, run: RunTask, native: bool) -> Result<()> {
        self.act(Action::HostTask(self.task(task, run)))?;
        (self.on_host, self.needs_on_host) = (true, !native);
        Ok(())
    }

    /// Where the program cannot put work in the device's streams, the command is a host task.
    pub fn native(&mut self, task: Owned, run: RunTask) -> Result<()> {
        match self.device().streams.is_some_and(|device| device.has_native_streams()) {
            true => self.act(Action::Native(self.task(task, run))),
            false => self.host_task(task, run, true),
        }?;
        self.is_native = true;
        Ok(())
    }

    fn check_local_memory(&self, kernel: &Definition) -> Result<()> {
        let bytes = (self.local.bytes() as u64).saturating_add(kernel.code(self.device())?.local_bytes());
        let most = self.device().limits().local_bytes;
        if bytes <= most {
            return Ok(());
        }
        let problem = format!("needs {bytes} bytes of local memory, but the device has {most}");
        Err(kernel.error(ErrorCode::MemoryAllocation, problem))
    }

    /// Finishes a launch's argument block. This waits until the submission, since a command group may reserve local
    /// memory, set constants and require buffers after it has named its kernel.
    fn complete(&mut self, launch: &mut Launch) -> Result<()> {
        self.local.keep_taken(&mut launch.block, &launch.kernel.local_pointers);
        if self.group_scratch > 0 {
            self.local.clear_front(self.group_scratch, &mut launch.block, &launch.kernel.local_pointers);
        }
        self.check_local_memory(&launch.kernel)?;
        (launch.shape.local_bytes, launch.scratch_bytes) = (self.local.bytes() as u64, self.scratch_bytes);
        for constant in &launch.kernel.entry.constants {
            let Some(value) = self.constant(constant.key.as_bytes()) else { continue };
            if value.len() != constant.value.size as usize {
                return Err(launch.kernel.error(ErrorCode::KernelArgument, "was given a constant of the wrong size"));
            }
            slot(&mut launch.block, &constant.value).copy_from_slice(value);
            launch.block[constant.is_set as usize] = 1;
        }
        for &(variable, place) in &launch.kernel.variables {
            let address = self.variable(variable, 0, 0)?.to_ne_bytes();
            launch.block[place..][..address.len()].copy_from_slice(&address);
        }
        let mapped = launch.map_pointers(|value| self.device_address(value).ok_or(()));
        let problem = "takes an accessor that its command group does not require; pass it to handler::require";
        mapped.map_err(|()| launch.kernel.error(ErrorCode::KernelArgument, problem))?;
        if checker::is_on() || self.local.bytes() > 0 && crate::host::tools::checks_memory() {
            launch.notes = Some(self.notes(launch)?);
        }
        Ok(())
    }

    /// Translates a special class's global pointer, which the host fills with an address in the host's copy of a
    /// buffer. Scratch memory and texts keep their values.
    fn device_address(&self, value: usize) -> Option<usize> {
        if value >= SCRATCH || self.texts.iter().any(|text| text.block.address == value) {
            return Some(value);
        }
        self.needs_on_device().find_map(|Need { buffer, device, .. }| {
            let offset = value.checked_sub(buffer.host_address().ok()?).filter(|offset| *offset < buffer.size())?;
            Some(buffer.address(device).ok()? + offset)
        })
    }

    /// Does all that can fail, so that a refused command leaves no trace.
    #[inline(always)]
    fn prepare(&mut self) -> Result<Action> {
        if let Some((kernel, allowed)) = self.kernel.zip(self.allowed.as_ref())
            && !allowed.iter().any(|each| ptr::eq(*each, kernel))
        {
            return Err(kernel
                .definition()?
                .error(ErrorCode::KernelNotSupported, "is not in the command group's bundle"));
        }
        if !self.needs_on_host {
            self.device().backend().check_owned()?;
        }
        for need in &mut self.needs {
            if self.needs_on_host {
                need.device = need.buffer.home;
            }
            need.buffer.address(need.device)?;
        }
        let mut action = self.action.take().unwrap_or(Action::Nothing);
        if self.needs.len() > 1 && self.diverging().is_some() {
            match action {
                Action::Launch(_) | Action::Nothing => self.unite_views(),
                _ => return Err(divergence()),
            }
        }
        match &mut action {
            Action::Launch(launch) => self.complete(launch)?,
            Action::HostTask(task) | Action::Native(task) => {
                for Need { buffer, device, .. } in &self.needs {
                    task.buffers.push((ptr::from_ref::<Buffer>(buffer).addr(), buffer.address(device)?));
                }
            }
            _ => {}
        }
        Ok(action)
    }

    /// Wraps an action some of whose buffers are shared through mutexes. It takes their contents from the host and puts
    /// them back there, so it is planned as a user of the host's copies.
    #[cold]
    fn guard(&mut self, action: Action) -> Result<Action> {
        let place = if self.on_host { Place::Host } else { self.queue.place.clone() };
        let mut guarded = Guarded { mutexes: Default::default(), loans: Vec::new(), place, action };
        for need in &mut self.needs {
            let Some(mutex) = need.buffer.mutex() else { continue };
            guarded.mutexes.insert(mutex);
            if !need.device.is_host() && need.buffer.size() > 0 {
                let (on_host, on_device) = (need.buffer.address(&HOST)?, need.buffer.address(need.device)?);
                guarded.loans.push(Loan { on_host, on_device, bytes: need.buffer.size(), is_written: need.writes });
            }
            need.device = &HOST;
        }
        self.on_host = true;
        Ok(Action::Guarded(Box::new(guarded)))
    }

    /// Finishes the command without submitting it. Nothing that follows can be refused.
    pub fn describe(&mut self) -> Result<Description> {
        self.prepare().and_then(|action| self.describe_prepared(action))
    }

    #[inline(always)]
    fn describe_prepared(&mut self, mut action: Action) -> Result<Description> {
        if self.needs.iter().any(|need| need.buffer.mutex().is_some()) {
            action = self.guard(action)?;
        }
        let (needs, kept, texts) = (mem::take(&mut self.needs), mem::take(&mut self.kept), mem::take(&mut self.texts));
        Ok(Description { action, on_host: self.on_host, needs, barrier: self.barrier, kept, texts })
    }

    #[inline(always)]
    fn is_rare(&self) -> bool {
        self.rare.is_some() || self.queue.recording.may_be_on() || self.after.iter().any(|it| it.is_recorded())
    }

    /// Runs the command once, and returns its event, with one user.
    #[inline(always)]
    pub fn submit(&mut self) -> Result<Arc<Event>> {
        if checker::is_on() {
            return self.submit_checked();
        }
        if self.is_rare() {
            return self.submit_rare();
        }
        let action = self.prepare()?;
        let may_append = matches!(action, Action::Launch(_));
        self.submit_prepared(action, may_append)
    }

    #[inline(always)]
    fn submit_prepared(&mut self, mut action: Action, may_append: bool) -> Result<Arc<Event>> {
        // Most launches need nothing but their turn, and can do without a description.
        let is_plain = self.after.is_empty() && self.needs.is_empty() && self.kept.is_empty() && self.texts.is_empty();
        if is_plain
            && may_append
            && let Some(event) = self.queue.append(&mut action)
        {
            event.retain();
            return Ok(event);
        }
        Ok(self.describe_prepared(action)?.run(self.queue, mem::take(&mut self.after)))
    }
}
