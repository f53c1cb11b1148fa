//! Allocations, and which of them a pointer belongs to.

use super::{
    Device,
    error::{Error, ErrorKind, Result, check, fetch},
    placement, sys,
};
use crate::driver::{Ends, Memory};
use std::{
    cell::LazyCell,
    collections::BTreeMap,
    ptr,
    sync::{RwLock, RwLockReadGuard, RwLockWriteGuard},
};

/// The alignment of every allocation that the driver makes.
const DRIVER_ALIGNMENT: usize = 256;
/// The driver takes memory from the GPU in blocks of this size, and packs small allocations into them in units.
const BLOCK: usize = 2 << 20;
const UNIT: usize = 512;
/// A spare byte may add one part in this many to what an allocation takes. It only buys speed, and must not make a
/// program run out of memory that would fit under CUDA.
const MOST_WASTE: usize = 8;

/// What a copy finds at an address, whoever allocated it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Device or shared memory.
    Gpu,
    Pinned,
    Ordinary,
}

struct Allocation {
    end: u64,
    kind: Memory,
    /// Whether `end`, which may be the start of another allocation, can also be meant as a pointer into this one.
    claims_end: bool,
}

/// By their first addresses.
type Allocations = BTreeMap<u64, Allocation>;

static ALLOCATIONS: RwLock<Allocations> = RwLock::new(BTreeMap::new());

fn read() -> RwLockReadGuard<'static, Allocations> {
    ALLOCATIONS.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn write() -> RwLockWriteGuard<'static, Allocations> {
    ALLOCATIONS.write().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn holder(all: &Allocations, address: u64) -> Option<u64> {
    all.range(..=address).next_back().filter(|(_, found)| address < found.end).map(|(start, _)| *start)
}

/// The start of an allocation that a launch's pointer can be taken to belong to, among all of its `pointers`.
///
/// Where one allocation ends and the next starts, a pointer may be meant for either. It counts as the later one's
/// unless another pointer lies in the earlier one, and then there is no answer.
fn owner(all: &Allocations, address: u64, mut pointers: impl Iterator<Item = u64>) -> Option<u64> {
    let start = holder(all, address)?;
    let before = all.range(..start).next_back().filter(|(_, before)| before.claims_end && before.end == address);
    let is_ambiguous = before.is_some_and(|(&first, _)| pointers.any(|other| (first..address).contains(&other)));
    (!is_ambiguous).then_some(start)
}

/// Gives a function that finds the [`owner`] of each of a launch's pointers. It locks the list of allocations at its
/// first call and until it is dropped, so that its answers agree with each other.
pub(super) fn allocations(pointers: impl Iterator<Item = u64> + Clone) -> impl Fn(u64) -> Option<u64> {
    let held = LazyCell::new(read);
    move |address| owner(&held, address, pointers.clone())
}

pub(super) fn is_allocated(address: u64) -> bool {
    holder(&read(), address).is_some()
}

/// How much of the GPU an allocation takes, where there are many of its size.
fn footprint(bytes: usize) -> usize {
    match BLOCK / bytes.max(1).next_multiple_of(UNIT) {
        0 => bytes.next_multiple_of(BLOCK),
        count => BLOCK / count,
    }
}

/// Whether to add a byte, which keeps a pointer to the end of the allocation from being the start of the next. A
/// launch may need that for its tuned entry.
fn affords_spare_byte(bytes: usize) -> bool {
    footprint(bytes + 1) - footprint(bytes) <= footprint(bytes) / MOST_WASTE
}

impl Device {
    /// Allocates memory. `align` is a power of two.
    pub fn allocate(&self, kind: Memory, bytes: usize, align: usize, ends: Ends) -> Result<*mut u8> {
        let most = if kind == Memory::Host { isize::MAX as u64 / 2 } else { self.properties.memory_bytes };
        if bytes.max(align) as u64 > most {
            return Err(Error::new(ErrorKind::OutOfMemory, format!("{bytes} bytes do not fit in the GPU's {most}")));
        }
        let _current = self.enter()?;
        let is_scalar = kind == Memory::Shared && placement::has_page_for(bytes);
        let (size, align) = if is_scalar { (placement::PAGE, align.max(placement::PAGE)) } else { (bytes, align) };
        let mut padded = size.max(1) + usize::from(ends == Ends::Known && !is_scalar && affords_spare_byte(size));
        // The driver's own alignment may be enough, and an allocation that has blocks to itself starts on a block as a
        // rule. In those cases try the plain size first, and add room for aligning only if that falls short.
        let mut start = None;
        if align <= DRIVER_ALIGNMENT || align <= BLOCK && size > BLOCK / 2 {
            let first = take(kind, padded)?;
            match first.is_multiple_of(align as u64) {
                true => start = Some(first),
                false => unsafe { give_back(kind, first) }?,
            }
        }
        padded = if start.is_some() { padded } else { size + align };
        let start = start.map_or_else(|| take(kind, padded), Ok)?;
        let (address, end) = (start.next_multiple_of(align as u64), start + padded as u64);
        let claims_end = ends == Ends::Known && address + bytes as u64 == end;
        write().insert(start, Allocation { end, kind, claims_end });
        if is_scalar {
            placement::add(address);
        }
        Ok(address as *mut u8)
    }

    /// Frees what [`Device::allocate`] returned. The driver may wait for the GPU to be idle first.
    ///
    /// # Safety
    /// Nothing uses the memory afterwards.
    pub unsafe fn free(&self, address: *mut u8) -> Result<()> {
        let _current = self.enter()?;
        let start = holder(&read(), address as u64);
        let found = start.and_then(|start| write().remove_entry(&start));
        let (start, Allocation { kind, .. }) =
            found.ok_or_else(|| Error::new(ErrorKind::Other, format!("{address:p} is no live GPU allocation")))?;
        placement::remove(address as u64);
        unsafe { give_back(kind, start) }
    }

    /// Whether an address is in this GPU's own memory, which never moves.
    pub fn holds(&self, address: usize) -> Result<bool> {
        use sys::CUpointer_attribute::*;
        let names =
            [CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL];
        Ok(self.ask_about(address, names)? == [sys::CUmemorytype::CU_MEMORYTYPE_DEVICE as u32, 0, self.ordinal as u32])
    }

    /// For an address that the driver does not know, the answers are zeros.
    fn ask_about<const N: usize>(&self, address: usize, mut names: [sys::CUpointer_attribute; N]) -> Result<[u32; N]> {
        let _current = self.enter()?;
        let mut answers = [0u32; N];
        let mut places = answers.each_mut().map(|answer| ptr::from_mut(answer).cast());
        check(unsafe {
            sys::cuPointerGetAttributes(N as u32, names.as_mut_ptr(), places.as_mut_ptr(), address as u64)
        })?;
        Ok(answers)
    }

    pub fn side(&self, address: usize) -> Result<Side> {
        use sys::CUpointer_attribute::*;
        let [kind, is_managed] =
            self.ask_about(address, [CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED])?;
        Ok(match kind {
            _ if is_managed != 0 => Side::Gpu,
            0 => Side::Ordinary,
            _ if kind == sys::CUmemorytype::CU_MEMORYTYPE_HOST as u32 => Side::Pinned,
            _ => Side::Gpu,
        })
    }
}

/// Allocates for the current device.
fn take(kind: Memory, bytes: usize) -> Result<u64> {
    match kind {
        Memory::Device => fetch(0, |start| unsafe { sys::cuMemAlloc_v2(start, bytes) }),
        Memory::Shared => {
            let flags = sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
            fetch(0, |start| unsafe { sys::cuMemAllocManaged(start, bytes, flags) })
        }
        Memory::Host => {
            let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
            Ok(fetch(ptr::null_mut(), |start| unsafe { sys::cuMemHostAlloc(start, bytes, flags) })? as u64)
        }
    }
}

/// # Safety
/// [`take`] gave the memory, and nothing uses it afterwards.
unsafe fn give_back(kind: Memory, start: u64) -> Result<()> {
    check(match kind {
        Memory::Host => unsafe { sys::cuMemFreeHost(start as _) },
        Memory::Device | Memory::Shared => unsafe { sys::cuMemFree_v2(start) },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spare_byte_is_added_only_where_it_is_cheap() {
        assert!([1, 256, 8192, 1_000_000, 3 << 20, 16 << 20, 1 << 30].into_iter().all(affords_spare_byte));
        assert!(![512, 512 << 10, 1 << 20, 2 << 20, 8 << 20].into_iter().any(affords_spare_byte));
    }

    #[test]
    fn a_pointer_between_neighbours_has_no_owner_beside_one_into_the_first() {
        let allocation = |end, claims_end| Allocation { end, kind: Memory::Device, claims_end };
        let all =
            BTreeMap::from([(100, allocation(200, true)), (200, allocation(300, false)), (300, allocation(400, true))]);
        let among = |address, other| owner(&all, address, [address, other].into_iter());
        assert_eq!([among(200, 100), among(200, 199), among(400, 300)], [None; 3]);
        assert_eq!([among(200, 300), among(201, 100), among(300, 200)], [Some(200), Some(200), Some(300)]);
    }
}
