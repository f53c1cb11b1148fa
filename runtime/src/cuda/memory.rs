//! Allocations, and which of them a pointer belongs to.

use super::{
    Device,
    error::{Error, ErrorKind, Result, check, fetch},
};
use cudarc::driver::sys;
use std::{
    collections::BTreeMap,
    ptr,
    sync::{PoisonError, RwLock},
};

/// The alignment of every allocation that the driver makes.
const DRIVER_ALIGNMENT: usize = 256;

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device,
    /// Pinned host memory, which every GPU can reach.
    Host,
    /// Managed memory, which moves to where it is used.
    Shared,
}

/// The live allocations by their first address, each with its end and kind.
#[derive(Default)]
pub(super) struct Allocations(BTreeMap<u64, (u64, Memory)>);

static ALLOCATIONS: RwLock<Allocations> = RwLock::new(Allocations(BTreeMap::new()));

impl Allocations {
    pub(super) fn with<T>(look: impl FnOnce(&Allocations) -> T) -> T {
        look(&ALLOCATIONS.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// The start of the allocation that holds an address.
    pub(super) fn start(&self, address: u64) -> Option<u64> {
        self.0.range(..=address).next_back().filter(|(_, (end, _))| address < *end).map(|(start, _)| *start)
    }
}

impl Device {
    /// Allocates memory. `align` is a power of two.
    pub fn allocate(&self, kind: Memory, bytes: usize, align: usize) -> Result<*mut u8> {
        // The spare byte keeps a pointer to the end of one allocation from being the start of the next.
        let padded = bytes.saturating_add(if align > DRIVER_ALIGNMENT { align } else { 1 });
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
        ALLOCATIONS.write().unwrap_or_else(PoisonError::into_inner).0.insert(start, (start + padded as u64, kind));
        Ok(start.next_multiple_of(align.max(1) as u64) as *mut u8)
    }

    /// Frees what [`Device::allocate`] returned. The driver may wait for the GPU to be idle first.
    ///
    /// # Safety
    /// Nothing uses the memory afterwards.
    pub unsafe fn free(&self, address: *mut u8) -> Result<()> {
        let mut allocations = ALLOCATIONS.write().unwrap_or_else(PoisonError::into_inner);
        let found = allocations.start(address as u64).and_then(|start| allocations.0.remove_entry(&start));
        drop(allocations);
        let (start, (_, kind)) =
            found.ok_or_else(|| Error::new(ErrorKind::Other, format!("{address:p} is no live GPU allocation")))?;
        self.enter()?;
        check(match kind {
            Memory::Host => unsafe { sys::cuMemFreeHost(start as _) },
            Memory::Device | Memory::Shared => unsafe { sys::cuMemFree_v2(start) },
        })
    }
}
