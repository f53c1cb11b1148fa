//! An OpenCL device.

use super::{
    api::{Context, Event, Id, Queue},
    failure::Failures,
    platform::Platform,
    staging::Staging,
    stream::Stream,
};
use crate::{
    driver::{self, DeviceKind, Ends, Limits, Memory, Priority, Properties, StreamDevice, Value, number, numbers, own},
    error::{Error, Result},
    sync::Lock,
    trace,
};
use cl3::ext::*;
use generated::{Aspect, AspectOpencl, DeviceInfo, ErrorCode, ExtensionInfo};
use std::{
    collections::BTreeMap,
    ptr,
    sync::{Arc, OnceLock, Weak},
};

/// The alignment of every USM allocation. Drivers need not give a larger one on request.
const ALIGNMENT: usize = 128;

pub struct Device {
    pub platform: &'static Platform,
    pub id: &'static Id,
    kind: DeviceKind,
    limits: Limits,
    properties: Properties,
    aspects: Vec<Aspect>,
    pub failures: Failures,
    pub staging: Staging,
    /// What to add to the device's clock to get the host's.
    pub clock_offset: OnceLock<u64>,
    queues: Lock<Vec<Weak<Queue>>>,
    /// The ends of the streams that were dropped, while they may have work left.
    ends: Lock<Vec<Arc<Event>>>,
    /// Where the driver's allocation starts, for each that had to be aligned further.
    starts: Lock<BTreeMap<usize, usize>>,
}

/// The query that tells whether a device has an aspect, and the bits of which its answer must have one.
fn query_for(aspect: Aspect) -> Option<(cl_device_info, u64)> {
    let (access, atomics) =
        (CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL, CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL);
    let number = |what| (what, u64::MAX);
    Some(match aspect {
        Aspect::Cpu => (CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU),
        Aspect::Gpu => (CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU),
        Aspect::Fp64 => number(CL_DEVICE_DOUBLE_FP_CONFIG),
        Aspect::UsmHostAllocations => (CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, access),
        Aspect::UsmAtomicHostAllocations => (CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, atomics),
        Aspect::UsmSharedAllocations => (CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, access),
        Aspect::UsmAtomicSharedAllocations => (CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, atomics),
        Aspect::UsmSystemAllocations => (CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, access),
        Aspect::ExtIntelDeviceId => number(CL_DEVICE_ID_INTEL),
        _ => return None,
    })
}

impl Device {
    pub fn new(platform: &'static Platform, id: &'static Id, kind: DeviceKind) -> Device {
        let has = |aspect: &Aspect| match (aspect, query_for(*aspect)) {
            (Aspect::Fp16, _) => id.has_extension("cl_khr_fp16"),
            (Aspect::Atomic64, _) => {
                id.has_extension("cl_khr_int64_base_atomics") && id.has_extension("cl_khr_int64_extended_atomics")
            }
            (_, Some((what, bits))) => id.number(what) & bits != 0,
            (_, None) => aspect.opencl() == AspectOpencl::All,
        };
        Device {
            platform,
            id,
            kind,
            limits: id.limits(platform.has_sub_groups()),
            properties: id.properties(kind, &platform.name),
            aspects: Aspect::ALL.iter().copied().filter(has).collect(),
            failures: Failures::default(),
            staging: Staging::default(),
            clock_offset: OnceLock::new(),
            queues: Lock::default(),
            ends: Lock::default(),
            starts: Lock::default(),
        }
    }

    pub fn context(&self) -> Result<&'static Context> {
        self.platform.context()
    }

    /// Keeps the end of a stream that is being dropped, so that [`StreamDevice::synchronize`] can wait for it.
    pub fn remember(&self, end: Event) {
        let mut ends = self.ends.lock();
        ends.retain(|end| end.is_complete() == Ok(false));
        ends.push(Arc::new(end));
    }

    /// Waits for all the device's work, whether it succeeds or not.
    fn finish(&self) -> Result<()> {
        let queues: Vec<_> = self.queues.lock().iter().filter_map(Weak::upgrade).collect();
        let finished: Vec<_> = queues.iter().map(|queue| queue.finish()).collect();
        let ends = self.ends.lock().clone();
        finished.into_iter().chain(ends.iter().map(|end| end.synchronize())).fold(Ok(()), Result::and)
    }
}

impl driver::Device for Device {
    fn kind(&self) -> DeviceKind {
        self.kind
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn has(&self, aspect: Aspect) -> bool {
        self.aspects.contains(&aspect)
    }

    fn info(&self, what: DeviceInfo) -> Result<Option<Value>> {
        use DeviceInfo::*;
        // SYCL lists the bits of OpenCL's `cl_device_fp_config` in their order, but for the last two, which it swaps.
        let config = |what| {
            numbers(
                [0, 1, 2, 3, 4, 5, 7, 6]
                    .into_iter()
                    .zip(0..)
                    .filter(|(bit, _)| self.id.number(what) >> bit & 1 != 0)
                    .map(|(_, value)| value),
            )
        };
        Ok(Some(match what {
            HalfFpConfig => config(CL_DEVICE_HALF_FP_CONFIG),
            SingleFpConfig => config(CL_DEVICE_SINGLE_FP_CONFIG),
            DoubleFpConfig => config(CL_DEVICE_DOUBLE_FP_CONFIG),
            PreferredVectorWidthHalf | NativeVectorWidthHalf if !self.has(Aspect::Fp16) => number(0_u32),
            PreferredVectorWidthDouble | NativeVectorWidthDouble if !self.has(Aspect::Fp64) => number(0_u32),
            MaxMemAllocSize => number(self.id.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
            PrintfBufferSize => number(self.id.number(CL_DEVICE_PRINTF_BUFFER_SIZE)),
            PreferredInteropUserSync => number(self.id.number(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC)),
            Profile => Value::Text(self.id.text(CL_DEVICE_PROFILE)),
            // `exec_kernel`
            ExecutionCapabilities => numbers([0]),
            _ => return Ok(None),
        }))
    }

    fn extension_info(&self, what: ExtensionInfo) -> Result<Option<Value>> {
        Ok(match what {
            ExtensionInfo::DeviceId => Some(number(self.id.number(CL_DEVICE_ID_INTEL))),
            // The headers read this as -1, for `architecture::unknown`.
            ExtensionInfo::Architecture if self.kind == DeviceKind::Gpu => Some(number(u64::MAX)),
            _ => None,
        })
    }

    fn allocate(&self, kind: Memory, bytes: usize, align: usize, _: Ends) -> Result<usize> {
        let too_large = || Error::new(ErrorCode::MemoryAllocation, format!("cannot allocate {bytes} bytes"));
        let padded = bytes.max(1).checked_add(align.saturating_sub(ALIGNMENT)).ok_or_else(too_large)?;
        let start = self.context()?.allocate(self.id, kind, padded)?;
        let address = start.next_multiple_of(align);
        if address != start {
            self.starts.lock().insert(address, start);
        }
        Ok(address)
    }

    unsafe fn free(&self, address: usize) -> Result<()> {
        let _span = trace::wait("wait to free memory");
        let finished = self.finish();
        let start = self.starts.lock().remove(&address).unwrap_or(address);
        // SAFETY: the caller vouches for the address, and the work that used it has ended.
        unsafe { self.context()?.free(start) }.and(finished)
    }
}

impl StreamDevice for Device {
    fn open_stream(&'static self, _: Priority, is_timed: bool) -> Result<Box<dyn driver::Stream>> {
        let queue = Arc::new(self.context()?.open_queue(self.id, is_timed)?);
        let mut queues = self.queues.lock();
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(Arc::downgrade(&queue));
        Ok(Box::new(Stream::new(self, queue)))
    }

    fn synchronize(&self) -> Result<()> {
        self.failures.after(self.finish())
    }

    fn is_device_memory(&self, address: usize) -> Option<bool> {
        self.context().and_then(|context| context.is_device_memory(address)).ok()
    }

    /// An event can be waited for anywhere in its context. But a kernel's failure would not stop the other device.
    fn can_wait_for(&self, other: &dyn StreamDevice) -> bool {
        own::<Device>(other).is_ok_and(|other| ptr::eq(self, other))
    }
}
