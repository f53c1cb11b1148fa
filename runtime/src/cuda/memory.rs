//! Allocations, and which of them a pointer belongs to.

use super::{
    Device,
    error::{Error, ErrorKind, Result, check, fetch},
};
use cudarc::driver::sys::{self, CUmem_advise::*};
use std::{
    cell::LazyCell,
    collections::BTreeMap,
    ptr,
    sync::{RwLock, RwLockReadGuard, RwLockWriteGuard},
};

/// The alignment of every allocation that the driver makes.
const DRIVER_ALIGNMENT: usize = 256;
/// The unit in which shared memory moves.
const PAGE: usize = 4096;
/// Shared allocations up to this size get a page each, while there are few of them.
const SCALAR: usize = 64;
const MOST_SCALARS: usize = 256;
/// The driver's `CU_DEVICE_CPU`.
const HOST: sys::CUdevice = -1;

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device,
    /// Pinned host memory, which every GPU can reach.
    Host,
    /// Managed memory, which moves to where it is used.
    Shared,
}

/// How kernels have used a small shared allocation. It only ever advances.
///
/// A result that the host reads after each launch would cost two page faults a launch, so it is kept on the host
/// and the GPU writes it across the bus. Atomic operations are far too slow there, and end that for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    Unknown,
    Result,
    Contended,
}

struct Allocations {
    /// Each allocation's end and kind, by its first address.
    all: BTreeMap<u64, (u64, Memory)>,
    /// The small shared allocations that have a page to themselves, by that page.
    scalars: BTreeMap<u64, Usage>,
}

static ALLOCATIONS: RwLock<Allocations> = RwLock::new(Allocations { all: BTreeMap::new(), scalars: BTreeMap::new() });

fn read() -> RwLockReadGuard<'static, Allocations> {
    ALLOCATIONS.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn write() -> RwLockWriteGuard<'static, Allocations> {
    ALLOCATIONS.write().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// Gives the start of the allocation that holds an address. From its first answer until it is dropped, none can change.
pub(super) fn allocations() -> impl Fn(u64) -> Option<u64> {
    let held = LazyCell::new(read);
    move |address| {
        held.all.range(..=address).next_back().filter(|(_, (end, _))| address < *end).map(|(start, _)| *start)
    }
}

impl Device {
    /// Allocates memory. `align` is a power of two.
    pub fn allocate(&self, kind: Memory, bytes: usize, align: usize) -> Result<*mut u8> {
        let is_scalar = kind == Memory::Shared && bytes <= SCALAR && read().scalars.len() < MOST_SCALARS;
        let (size, align) = if is_scalar { (PAGE, align.max(PAGE)) } else { (bytes, align.max(1)) };
        // The spare byte keeps a pointer to the end of one allocation from being the start of the next.
        let padded = size.saturating_add(if align > DRIVER_ALIGNMENT { align } else { 1 });
        if kind != Memory::Host && padded as u64 > self.properties.global_memory {
            let total = self.properties.global_memory;
            return Err(Error::new(ErrorKind::OutOfMemory, format!("{bytes} bytes do not fit in the GPU's {total}")));
        }
        self.enter()?;
        let start = match kind {
            Memory::Device => fetch(0, |start| unsafe { sys::cuMemAlloc_v2(start, padded) })?,
            Memory::Shared => {
                let flags = sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
                fetch(0, |start| unsafe { sys::cuMemAllocManaged(start, padded, flags) })?
            }
            Memory::Host => {
                let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
                fetch(ptr::null_mut(), |start| unsafe { sys::cuMemHostAlloc(start, padded, flags) })? as u64
            }
        };
        let (address, mut allocations) = (start.next_multiple_of(align as u64), write());
        allocations.all.insert(start, (start + padded as u64, kind));
        allocations.scalars.extend(is_scalar.then_some((address, Usage::Unknown)));
        Ok(address as *mut u8)
    }

    /// Frees what [`Device::allocate`] returned. The driver may wait for the GPU to be idle first.
    ///
    /// # Safety
    /// Nothing uses the memory afterwards.
    pub unsafe fn free(&self, address: *mut u8) -> Result<()> {
        let start = allocations()(address as u64);
        let found = start.and_then(|start| write().all.remove_entry(&start));
        let (start, (_, kind)) =
            found.ok_or_else(|| Error::new(ErrorKind::Other, format!("{address:p} is no live GPU allocation")))?;
        self.enter()?;
        // The driver would keep its advice for the page's next owner.
        self.note_usage(address as u64, Usage::Contended);
        write().scalars.remove(&(address as u64));
        check(match kind {
            Memory::Host => unsafe { sys::cuMemFreeHost(start as _) },
            Memory::Device | Memory::Shared => unsafe { sys::cuMemFree_v2(start) },
        })
    }

    /// Places a small shared allocation to suit a kernel's use of it, and returns whether it should now leave the
    /// host. The device is current.
    pub(super) fn note_usage(&self, address: u64, usage: Usage) -> bool {
        let page = address - address % PAGE as u64;
        let Some(old) = read().scalars.get(&page).copied().filter(|old| *old < usage) else { return false };
        write().scalars.entry(page).and_modify(|old| *old = usage.max(*old));
        let advice = match (old, usage) {
            (_, Usage::Result) => [CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_MEM_ADVISE_SET_ACCESSED_BY],
            (Usage::Result, _) => [CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, CU_MEM_ADVISE_UNSET_ACCESSED_BY],
            _ => return false,
        };
        // Advice that the driver refuses costs only speed.
        for (advice, device) in advice.into_iter().zip([HOST, self.native()]) {
            unsafe { sys::cuMemAdvise(page, PAGE, advice, device) };
        }
        usage == Usage::Contended
    }
}
