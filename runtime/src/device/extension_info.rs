//! The answers to the descriptors that extensions add for devices.

use super::{
    Device,
    info::{Value, number, numbers},
};
use crate::{
    cpu,
    error::{Error, Result},
};
use generated::{Aspect, ErrorCode, ExtensionInfo};

/// More work-groups than this can be launched, but programs keep such counts in an `int`.
const MOST_GROUPS: u32 = i32::MAX as u32;

pub fn of_device(device: &Device, what: ExtensionInfo) -> Result<Value> {
    use ExtensionInfo::*;
    let lacking = || {
        let problem = format!("the query {} needs aspect::{}, which the device lacks", what.name(), what.aspect());
        Error::new(ErrorCode::FeatureNotSupported, problem)
    };
    if Aspect::from_name(what.aspect()).is_some_and(|aspect| !device.has(aspect)) {
        return Err(lacking());
    }
    Ok(match (what, device.gpu) {
        (DeviceId, None) => number(cpu::properties().model),
        (DeviceId, Some(gpu)) => number(gpu.model().ok_or_else(lacking)?),
        (Uuid, Some(gpu)) => numbers(gpu.uuid()?.map(u64::from)),
        (PciAddress, Some(gpu)) => Value::Text(gpu.pci_address()?),
        (FreeMemory, None) => number(cpu::free_memory()),
        (FreeMemory, Some(gpu)) => number(gpu.free_memory()?),
        (MemoryClockRate, Some(gpu)) => number(gpu.memory_clock_khz()? / 1000),
        (MemoryBusWidth, Some(gpu)) => number(gpu.memory_bus_bits()?),
        // The memory moves data on both edges of its clock.
        (MaxMemBandwidth, Some(gpu)) => {
            number(2 * 1000 * u64::from(gpu.memory_clock_khz()?) * u64::from(gpu.memory_bus_bits()?) / 8)
        }
        // The number that the `architecture` built-in gives in a kernel.
        (Architecture, gpu) => {
            number(gpu.map(|gpu| gpu.properties.compute_capability).map_or(0, |(major, minor)| 10 * major + minor))
        }
        (MaxWorkGroups, gpu) => {
            numbers(gpu.map_or([MOST_GROUPS; 3], |gpu| gpu.properties.max_grid).into_iter().rev().map(u64::from))
        }
        (MaxGlobalWorkGroups, _) => number(MOST_GROUPS),
        (Uuid | PciAddress | MemoryClockRate | MemoryBusWidth | MaxMemBandwidth, None)
        | (GpuEuCount | GpuEuSimdWidth | GpuSlices | GpuSubslicesPerSlice, _)
        | (GpuEuCountPerSubslice | GpuHwThreadsPerEu, _) => return Err(lacking()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cpu_answers_exactly_the_queries_whose_aspects_it_has() {
        let cpu = &crate::device::HOST;
        for &what in ExtensionInfo::ALL.iter() {
            let has = what.aspect().is_empty() || cpu.has(Aspect::from_name(what.aspect()).unwrap());
            assert_eq!(of_device(cpu, what).is_ok(), has, "{what:?}");
        }
    }
}
