//! A GPU as a device.

use super::{Device, Stream, graph::Graph, memory::Side, target::Target};
use crate::{
    driver::{
        self, Current, DeviceKind, Ends, Limits, Memory, Priority, Properties, Route, StreamDevice, Value, Work,
        number, numbers, own,
    },
    error::Result,
    trace,
};
use generated::{Aspect, AspectGpu, DeviceInfo, ExtensionInfo};

impl driver::Device for Device {
    fn kind(&self) -> DeviceKind {
        DeviceKind::Gpu
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn has(&self, aspect: Aspect) -> bool {
        let hardware = &self.hardware;
        match aspect {
            Aspect::UsmSharedAllocations => hardware.shared_memory,
            Aspect::UsmAtomicHostAllocations => hardware.host_atomics,
            // The driver may leave a contended page on the host, so moving pages is not enough.
            Aspect::UsmAtomicSharedAllocations => hardware.concurrent_shared_memory && hardware.host_atomics,
            Aspect::UsmSystemAllocations => hardware.system_memory,
            Aspect::ExtIntelDeviceId => self.model().is_some(),
            _ => aspect.gpu() == AspectGpu::All,
        }
    }

    fn info(&self, what: DeviceInfo) -> Result<Option<Value>> {
        // The warps of a block take turns, so one that spins does not stop the others.
        Ok(matches!(what, DeviceInfo::SubGroupIndependentForwardProgress).then(|| number(true)))
    }

    fn extension_info(&self, what: ExtensionInfo) -> Result<Option<Value>> {
        use ExtensionInfo::*;
        Ok(Some(match what {
            DeviceId => return Ok(self.model().map(number)),
            Uuid => numbers(self.uuid()?.map(u64::from)),
            PciAddress => Value::Text(self.pci_address()?),
            FreeMemory => number(self.free_memory()?),
            MemoryClockRate => number(self.memory_clock_khz()? / 1000),
            MemoryBusWidth => number(self.memory_bus_bits()?),
            // The memory moves data on both edges of its clock.
            MaxMemBandwidth => {
                number(2 * 1000 * u64::from(self.memory_clock_khz()?) * u64::from(self.memory_bus_bits()?) / 8)
            }
            // The number that the `architecture` built-in gives in a kernel.
            Architecture => number(self.sm()),
            MaxWorkGroups => numbers(self.hardware.max_grid.into_iter().rev().map(u64::from)),
            _ => return Ok(None),
        }))
    }

    fn cannot_run(&self, module: &[u8]) -> Option<String> {
        let target = Target::of(module.iter().copied())?;
        (!target.runs_on(self.hardware.compute_capability)).then(|| target.to_string())
    }

    fn allocate(&self, kind: Memory, bytes: usize, align: usize, ends: Ends) -> Result<usize> {
        let address = Device::allocate(self, kind, bytes, align, ends)?;
        if kind == Memory::Device {
            self.staging.note_allocation(&super::device::devices()?[self.ordinal], bytes);
        }
        Ok(address as usize)
    }

    unsafe fn free(&self, address: usize) -> Result<()> {
        let _span = trace::wait("wait to free memory");
        // SAFETY: the caller vouches for the address.
        Ok(unsafe { Device::free(self, address as _) }?)
    }
}

impl StreamDevice for Device {
    fn open_stream(&'static self, priority: Priority, is_timed: bool) -> Result<Box<dyn driver::Stream>> {
        let stream = Stream::new(self, priority, is_timed)?;
        stream.beside_captures(&mut || self.first_loads.run());
        Ok(Box::new(stream))
    }

    fn synchronize(&self) -> Result<()> {
        Ok(Device::synchronize(self)?)
    }

    /// `cuStreamWaitEvent` takes an event of any context.
    fn can_wait_for(&self, other: &dyn StreamDevice) -> bool {
        own::<Device>(other).is_ok()
    }

    /// CUDA copies between any two GPUs, but through the host unless peer access is on. Only the program turns it on,
    /// since that slows down later allocations, and makes the program's own call to do so fail.
    fn route_to(&self, other: &dyn StreamDevice) -> Option<Route> {
        let peer = own::<Device>(other).ok()?;
        Some(if self.has_access(peer) || peer.has_access(self) { Route::Direct } else { Route::Staged })
    }

    fn can_access(&self, peer: &dyn StreamDevice, atomically: bool) -> Result<bool> {
        let Ok(peer) = own::<Device>(peer) else { return Ok(false) };
        Ok(if atomically { self.has_atomics_on(peer) } else { Device::can_access(self, peer) }?)
    }

    fn set_access(&self, peer: &dyn StreamDevice, is_on: bool) -> Result<bool> {
        Ok(Device::set_access(self, own(peer)?, is_on)?)
    }

    fn is_device_memory(&self, address: usize) -> Option<bool> {
        self.side(address).ok().map(|side| side == Side::Gpu)
    }

    fn has_native_streams(&self) -> bool {
        true
    }

    fn can_hold(&self, work: &Work) -> bool {
        Device::can_hold(self, work).unwrap_or(false)
    }

    fn new_graph(&'static self) -> Option<Box<dyn driver::Graph>> {
        Some(Box::new(Graph::new(self)))
    }

    fn make_current(&self) -> Result<Current> {
        Ok(self.enter()?)
    }
}
