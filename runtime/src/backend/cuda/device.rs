//! Finding GPUs and asking about them.

use super::{
    Event,
    activity::Activity,
    clock::Clock,
    error::{Error, ErrorKind, Result, check, fetch},
    first_loads::FirstLoads,
    hardware::NVIDIA,
    plan::WARP,
    readback::Readback,
    staging::Staging,
    sys::{self, CUdevice_attribute::*},
};
use crate::{
    driver::{Current, Limits, Properties},
    sync::Lock,
    trace,
};
use std::{
    ffi::{CStr, c_void},
    ptr,
    sync::OnceLock,
};

/// CUDA 12.0, as the driver numbers it.
const OLDEST_DRIVER: i32 = 12_000;

/// A GPU and its primary context, which the CUDA runtime and libraries such as cuBLAS share.
pub struct Device {
    pub(super) properties: Properties,
    pub(super) limits: Limits,
    pub(super) hardware: Hardware,
    handle: sys::CUdevice,
    /// Its position among the [`devices`].
    pub(super) ordinal: usize,
    /// Made at first use, since that takes a good part of a second, and never released.
    context: OnceLock<usize>,
    pub(super) first_loads: FirstLoads,
    pub(super) model: OnceLock<Option<u32>>,
    pub(super) activity: Activity,
    pub(super) readback: Readback,
    pub(super) staging: Staging,
    /// It is made with the first timed stream.
    pub(super) clock: OnceLock<Clock>,
    /// The GPUs whose memory the program has given this one access to.
    pub(super) peers: Lock<Vec<sys::CUdevice>>,
    complete: OnceLock<Event>,
}

/// What only this back end needs to know of a GPU.
pub(super) struct Hardware {
    pub compute_capability: (u32, u32),
    /// The most blocks in a grid along each axis, starting with x.
    pub max_grid: [u32; 3],
    /// Whether it has managed memory.
    pub shared_memory: bool,
    /// Whether the host may touch shared memory while a kernel runs.
    pub concurrent_shared_memory: bool,
    /// Whether kernels can use memory from `malloc`.
    pub system_memory: bool,
    /// Whether atomic operations on host memory are atomic to the host too.
    pub host_atomics: bool,
}

/// Every GPU, or the reason that there is none.
pub fn devices() -> Result<&'static [Device]> {
    static DEVICES: OnceLock<Result<Vec<Device>>> = OnceLock::new();
    DEVICES.get_or_init(discover).as_deref().map_err(Error::clone)
}

fn discover() -> Result<Vec<Device>> {
    let unavailable = |message: &str| Err(Error::new(ErrorKind::Unavailable, message));
    sys::start()?;
    let version = fetch(0, |version| unsafe { sys::cuDriverGetVersion(version) })?;
    if version < OLDEST_DRIVER {
        return unavailable("the NVIDIA driver is older than CUDA 12.0; update it to version 525 or later");
    }
    let count = fetch(0, |count| unsafe { sys::cuDeviceGetCount(count) })?;
    (0..count).map(|ordinal| describe(ordinal, version as u32)).collect()
}

pub(super) fn attribute(handle: sys::CUdevice, what: i32) -> Result<u32> {
    fetch(0, |value| unsafe { sys::cuDeviceGetAttribute(value, what, handle) }).map(|value| value as u32)
}

fn describe(ordinal: i32, version: u32) -> Result<Device> {
    let handle = fetch(0, |handle| unsafe { sys::cuDeviceGet(handle, ordinal) })?;
    let ask = |what: sys::CUdevice_attribute| attribute(handle, what as i32);
    let name = fetch([0u8; 256], |name| unsafe { sys::cuDeviceGetName(name.cast(), 255, handle) })?;
    let (major, minor) =
        (ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?, ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?);
    let compute_units = ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    let clock_mhz = ask(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000;
    let memory_bytes = fetch(0, |bytes| unsafe { sys::cuDeviceTotalMem_v2(bytes, handle) })? as u64;
    let cache_bytes = ask(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.into();
    let limits = Limits {
        local_bytes: ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?.into(),
        group_items: ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?.into(),
        group_sizes: [
            ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?.into(),
            ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?.into(),
            ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?.into(),
        ],
        sub_group_sizes: &[WARP as u32],
    };
    let max_grid = [
        ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
        ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
        ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
    ];
    let properties = Properties {
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        vendor: "NVIDIA Corporation".into(),
        vendor_id: NVIDIA,
        version: format!("{major}.{minor}"),
        driver_version: format!("{}.{}", version / 1000, version % 1000 / 10),
        summary: format!("sm_{major}{minor}, {} GiB", memory_bytes >> 30),
        compute_units,
        clock_mhz,
        memory_bytes,
        cache_bytes,
        cache_line_bytes: 128,
        vector_bytes: 0,
        error_correction: ask(CU_DEVICE_ATTRIBUTE_ECC_ENABLED)? != 0,
        // CUDA's manual gives the resolution of events as about half a microsecond.
        timer_nanoseconds: 500,
    };
    let hardware = Hardware {
        compute_capability: (major, minor),
        max_grid,
        shared_memory: ask(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)? != 0,
        concurrent_shared_memory: ask(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? != 0,
        system_memory: ask(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)? != 0,
        host_atomics: ask(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED)? != 0,
    };
    let (context, first_loads, model, activity, readback, staging, clock, peers, complete) = Default::default();
    Ok(Device {
        properties,
        limits,
        hardware,
        handle,
        ordinal: ordinal as usize,
        context,
        first_loads,
        model,
        activity,
        readback,
        staging,
        clock,
        peers,
        complete,
    })
}

/// Gives the thread back the context that [`switch`] kept beneath ours.
fn pop_context() {
    unsafe { sys::cuCtxPopCurrent_v2(&mut ptr::null_mut()) };
}

/// Makes another context current, and returns whether the present one is kept beneath it.
#[cold]
fn switch(present: sys::CUcontext, context: sys::CUcontext) -> Result<bool> {
    match present.is_null() {
        true => check(unsafe { sys::cuCtxSetCurrent(context) }).map(|()| false),
        false => check(unsafe { sys::cuCtxPushCurrent_v2(context) }).map(|()| true),
    }
}

impl Device {
    /// The `CUdevice`.
    pub fn native(&self) -> i32 {
        self.handle
    }

    /// Its number in PTX, such as 90 for `sm_90`.
    pub(super) fn sm(&self) -> u32 {
        let (major, minor) = self.hardware.compute_capability;
        10 * major + minor
    }

    /// Whether the context has been made, so that [`Device::enter`] is quick.
    pub(super) fn has_context(&self) -> bool {
        self.context.get().is_some()
    }

    /// The `CUcontext`.
    #[inline]
    pub fn native_context(&self) -> Result<*mut c_void> {
        match self.context.get() {
            Some(&context) if !sys::is_disowned() => Ok(context as _),
            _ => self.retain_context(),
        }
    }

    #[cold]
    fn retain_context(&self) -> Result<*mut c_void> {
        sys::check_owned()?;
        let _span = (!super::background::is_this_thread()).then(|| trace::wait("wait for CUDA's context"));
        let context = fetch(ptr::null_mut(), |context| unsafe { sys::cuDevicePrimaryCtxRetain(context, self.handle) })?;
        Ok(*self.context.get_or_init(|| context as usize) as _)
    }

    /// Makes this the calling thread's CUDA device while the result lives. The methods of this module do so themselves.
    ///
    /// A thread that had another context gets it back. One that had none keeps this one, as with the CUDA runtime, so
    /// that its later calls cost less.
    #[inline(always)]
    pub fn enter(&self) -> Result<Current> {
        let context = self.native_context()?.cast();
        let current = fetch(ptr::null_mut(), |current| unsafe { sys::cuCtxGetCurrent(current) })?;
        let is_pushed = current != context && switch(current, context)?;
        Ok(Current::until(is_pushed.then_some(pop_context)))
    }

    /// An event that is never recorded, and so always complete.
    pub fn complete_event(&'static self) -> Result<&'static Event> {
        if let Some(event) = self.complete.get() {
            return Ok(event);
        }
        let event = Event::new(self, false)?;
        Ok(self.complete.get_or_init(|| event))
    }

    /// Waits for all of the GPU's streams.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.enter()?;
        check(unsafe { sys::cuCtxSynchronize() })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn there_are_devices_or_a_reason() {
        match super::devices() {
            Ok(devices) => assert!(devices.iter().all(|device| device.properties.compute_units > 0)),
            Err(reason) => assert!(reason.message.contains("driver") || reason.message.contains("CUDA"), "{reason:?}"),
        }
    }
}
