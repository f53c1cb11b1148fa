//! Unified shared memory.

use crate::{
    device::Device,
    driver::Memory,
    error::{Error, Result},
    memory::block::Block,
    schedule::workers,
    sync::Lock,
};
use generated::{Aspect, ErrorCode};
use std::{
    collections::BTreeMap,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

struct Allocation {
    /// There is none if a pool or a graph owns the memory.
    block: Option<Block>,
    bytes: usize,
    kind: Memory,
    device: &'static Device,
    context: usize,
}

static ALLOCATIONS: Lock<BTreeMap<usize, Allocation>> = Lock::new(BTreeMap::new());

/// The first device with streams to have had device memory, and whether another has since. Most programs use only one,
/// and their copies need not look anything up.
static FIRST_OWNER: OnceLock<&'static Device> = OnceLock::new();
static HAS_SEVERAL_OWNERS: AtomicBool = AtomicBool::new(false);

pub fn lock_for_fork() -> impl Sized {
    ALLOCATIONS.lock()
}

/// Tells the checker of what was allocated before it started, as in a program that opens a checked library.
pub fn tell_checker() {
    for (&start, Allocation { bytes, kind, .. }) in ALLOCATIONS.lock().iter().filter(|(_, it)| it.device.is_host()) {
        crate::checker::allocations::adopt(start, *bytes, (*kind).into());
    }
}

/// Fails if a device has no memory of a kind.
pub fn check_kind(device: &Device, kind: Memory) -> Result<()> {
    let aspect = match kind {
        Memory::Device => Aspect::UsmDeviceAllocations,
        Memory::Host => Aspect::UsmHostAllocations,
        Memory::Shared => Aspect::UsmSharedAllocations,
    };
    match device.has(aspect) {
        true => Ok(()),
        false => Err(Error::new(ErrorCode::FeatureNotSupported, format!("the device lacks aspect::{}", aspect.name()))),
    }
}

fn insert(address: usize, allocation: Allocation) {
    let Allocation { kind, device, .. } = allocation;
    let mut allocations = ALLOCATIONS.lock();
    if kind == Memory::Device && !device.is_host() && *FIRST_OWNER.get_or_init(|| device) != device {
        HAS_SEVERAL_OWNERS.store(true, Relaxed);
    }
    allocations.insert(address, allocation);
}

pub fn allocate(device: &'static Device, context: usize, kind: Memory, bytes: usize, align: usize) -> Result<usize> {
    if bytes == 0 || align != 0 && !align.is_power_of_two() {
        return Err(Error::invalid(format!("{bytes} bytes cannot be allocated with an alignment of {align}")));
    }
    check_kind(device, kind)?;
    let block = Block::for_program(device, kind, bytes, align)?;
    let address = block.address;
    insert(address, Allocation { block: Some(block), bytes, kind, device, context });
    Ok(address)
}

/// Makes memory that something else owns count as an allocation, until the result is dropped.
pub fn list(device: &'static Device, context: usize, kind: Memory, address: usize, bytes: usize) -> Listing {
    insert(address, Allocation { block: None, bytes, kind, device, context });
    Listing(address)
}

pub struct Listing(usize);

impl Drop for Listing {
    fn drop(&mut self) {
        ALLOCATIONS.lock().remove(&self.0);
    }
}

pub fn free(address: usize) -> Result<()> {
    let mut allocations = ALLOCATIONS.lock();
    if allocations.get(&address).is_some_and(|allocation| allocation.block.is_none()) {
        return Err(Error::invalid(format!("{address:#x} came from async_malloc, so only async_free can free it")));
    }
    let removed = allocations.remove(&address);
    drop(allocations);
    // CUDA waits for running kernels before it frees, and programs that were written for it count on that.
    if removed.as_ref().is_some_and(|allocation| allocation.device.is_host()) {
        workers::wait_for_cpu();
    }
    match removed {
        None if address != 0 => Err(Error::invalid(format!("{address:#x} is not the start of a live USM allocation"))),
        _ => Ok(()),
    }
}

/// The kind and device of the context's allocation that holds an address.
pub fn describe(address: usize, context: usize) -> Option<(Memory, &'static Device)> {
    let allocations = ALLOCATIONS.lock();
    let (start, found) = allocations.range(..=address).next_back()?;
    (address - start < found.bytes && found.context == context).then_some((found.kind, found.device))
}

/// The same for some bytes that all lie in one allocation, which [`allocate`] made.
pub fn describe_run(address: usize, bytes: usize, context: usize) -> Option<(Memory, &'static Device)> {
    let allocations = ALLOCATIONS.lock();
    let (start, found) = allocations.range(..=address).next_back()?;
    let holds = found.bytes.checked_sub(address - start).is_some_and(|rest| bytes <= rest);
    (holds && found.block.is_some() && found.context == context).then_some((found.kind, found.device))
}

/// The device whose device memory holds an address, if the given one cannot copy from or to it.
pub fn owner_beyond(device: &Device, address: usize) -> Option<&'static Device> {
    if *FIRST_OWNER.get()? == device && !HAS_SEVERAL_OWNERS.load(Relaxed) {
        return None;
    }
    let allocations = ALLOCATIONS.lock();
    let (start, &Allocation { bytes, kind, device: owner, .. }) = allocations.range(..=address).next_back()?;
    let is_private = address - start < bytes && kind == Memory::Device && !owner.is_host();
    (is_private && owner != device && device.route_to(owner).is_none()).then_some(owner)
}
