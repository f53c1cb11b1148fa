//! The answers to `get_info` for platforms and devices.

use super::Device;
use crate::{
    driver::{About, Value, number, numbers, text},
    error::{Error, Result},
};
use generated::{Aspect, DeviceInfo, PlatformInfo};

/// The alignment that SYCL demands of a sub-buffer that a device uses: that of its largest type, 16 doubles.
pub const PART_ALIGN: usize = 128;

pub fn of_platform(about: &About, what: PlatformInfo) -> Value {
    match what {
        PlatformInfo::Name => text(about.platform),
        PlatformInfo::Vendor => text("attrcc"),
        PlatformInfo::Version => text(env!("CARGO_PKG_VERSION")),
        PlatformInfo::Profile => text("FULL_PROFILE"),
        PlatformInfo::Extensions => numbers([]),
    }
}

pub fn of_device(device: &Device, what: DeviceInfo) -> Result<Value> {
    use DeviceInfo::*;
    if let Some(own) = device.driver.info(what)? {
        return Ok(own);
    }
    // Finding out the CPU's properties reads files, which most queries can do without.
    let (properties, limits) = (|| device.driver.properties(), device.limits());
    let lanes = |bytes: u32| number((properties().vector_bytes / bytes).max(1));
    let with_images = |limit: u32| number(if device.has(Aspect::Image) { limit } else { 0 });
    Ok(match what {
        Name => text(&properties().name),
        Vendor => text(&properties().vendor),
        VendorId => number(properties().vendor_id),
        DriverVersion => text(&properties().driver_version),
        Version | BackendVersion => text(&properties().version),
        // `cpu` or `gpu`
        DeviceType => number(device.is_gpu()),
        Aspects => numbers(Aspect::ALL.iter().filter(|aspect| device.has(**aspect)).map(|aspect| *aspect as u64)),
        ImageSupport => number(device.has(Aspect::Image)),
        IsCompilerAvailable => number(device.has(Aspect::OnlineCompiler)),
        IsLinkerAvailable => number(device.has(Aspect::OnlineLinker)),
        QueueProfiling => number(device.has(Aspect::QueueProfiling)),
        UsmDeviceAllocations => number(device.has(Aspect::UsmDeviceAllocations)),
        UsmHostAllocations => number(device.has(Aspect::UsmHostAllocations)),
        UsmSharedAllocations => number(device.has(Aspect::UsmSharedAllocations)),
        UsmSystemAllocations => number(device.has(Aspect::UsmSystemAllocations)),
        IsAvailable | IsEndianLittle => number(true),
        ReferenceCount => number(1_u32),
        SubGroupIndependentForwardProgress => number(false),

        MaxComputeUnits => number(properties().compute_units),
        MaxClockFrequency => number(properties().clock_mhz),
        MaxWorkItemDimensions => number(3_u32),
        MaxWorkItemSizes => numbers(limits.group_sizes.into_iter().rev()),
        MaxWorkGroupSize => number(limits.group_items),
        MaxNumSubGroups => number(limits.group_items / u64::from(limits.sub_group_sizes[0])),
        SubGroupSizes => numbers(limits.sub_group_sizes.iter().map(|size| u64::from(*size))),
        // Larger arguments work too, so this is only the most that any device takes without an extra copy.
        MaxParameterSize => number(attrrt_abi::nvptx::LARGEST_BLOCK),
        ProfilingTimerResolution => number(properties().timer_nanoseconds),
        PrintfBufferSize => number(1_u32 << 20),

        PreferredVectorWidthChar | NativeVectorWidthChar => lanes(1),
        PreferredVectorWidthShort | NativeVectorWidthShort | PreferredVectorWidthHalf | NativeVectorWidthHalf => {
            lanes(2)
        }
        PreferredVectorWidthInt | NativeVectorWidthInt | PreferredVectorWidthFloat | NativeVectorWidthFloat => lanes(4),
        PreferredVectorWidthLong | NativeVectorWidthLong | PreferredVectorWidthDouble | NativeVectorWidthDouble => {
            lanes(8)
        }
        PreferredVectorWidthLongLong | NativeVectorWidthLongLong => lanes(8),
        // From `denorm` to `fma`, and for `float` also `correctly_rounded_divide_sqrt`.
        HalfFpConfig | DoubleFpConfig => numbers(0..=5),
        SingleFpConfig => numbers(0..=6),
        AtomicMemoryOrderCapabilities | AtomicFenceOrderCapabilities => numbers(0..=4),
        AtomicMemoryScopeCapabilities | AtomicFenceScopeCapabilities => numbers(0..=4),

        AddressBits => number(usize::BITS),
        MemBaseAddrAlign => number(PART_ALIGN as u64 * 8),
        GlobalMemSize | MaxMemAllocSize | MaxConstantBufferSize => number(properties().memory_bytes),
        MaxConstantArgs => number(256_u32),
        // `read_write`
        GlobalMemCacheType => number(2_u32),
        GlobalMemCacheLineSize => number(properties().cache_line_bytes),
        GlobalMemCacheSize => number(properties().cache_bytes),
        // `local` or `global`
        LocalMemType => number(if device.is_gpu() { 1_u32 } else { 2 }),
        LocalMemSize => number(limits.local_bytes),
        ErrorCorrectionSupport => number(properties().error_correction),
        HostUnifiedMemory => number(!device.is_gpu()),

        // Images are ordinary memory, so nothing enforces these. Up to this size, a `float` coordinate still places a
        // sample to 1/256 of a pixel.
        Image2dMaxWidth | Image2dMaxHeight | Image3dMaxWidth | Image3dMaxHeight | Image3dMaxDepth
        | ImageMaxBufferSize => with_images(1 << 16),
        MaxReadImageArgs | MaxWriteImageArgs | MaxSamplers => with_images(256),

        PartitionMaxSubDevices | PartitionTypeProperty | PartitionTypeAffinityDomain => number(0_u32),
        PartitionProperties | PartitionAffinityDomains | BuiltInKernels | BuiltInKernelIds | Extensions => numbers([]),

        ExecutionCapabilities | Profile | PreferredInteropUserSync => {
            return Err(Error::invalid(format!("only an OpenCL device has info::device::{}", what.name())));
        }
        Platform | ParentDevice => {
            return Err(Error::invalid(format!("{} is neither a number nor a text", what.name())));
        }
    })
}
