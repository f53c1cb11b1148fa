//! The two steps from PTX to something that can be launched: compiling it, and loading it into a GPU.

use super::{
    Device, assembler, cache,
    error::{Error, Result, check, fetch},
    occupancy,
    sys::{self, CUfunction_attribute, CUfunction_attribute::*, CUjit_option::*},
};
use std::{
    ffi::{CStr, c_void},
    ptr,
    sync::Arc,
};

/// PTX with one entry, and its machine code if that could be made without the driver's help.
pub struct Compiled {
    /// It ends in a zero.
    ptx: String,
    cubin: Option<Vec<u8>>,
}

impl Compiled {
    /// Compiles PTX for a GPU, or takes the result from the cache. It needs no context.
    pub fn new(mut ptx: String, device: &Device) -> Compiled {
        ptx.push('\0');
        let kept = cache::shared().map(|cache| (cache, cache.key("cubin", device.sm(), ptx.as_bytes())));
        let cubin = kept.and_then(|(cache, key)| cache.read(key)).or_else(|| {
            let cubin = assembler::assemble(&ptx, device.sm())?;
            kept.inspect(|(cache, key)| cache.write(*key, &cubin));
            Some(cubin)
        });
        Compiled { ptx, cubin }
    }

    /// Whether loading it is quick, as it is unless the driver still has to compile it.
    pub fn is_machine_code(&self) -> bool {
        self.cubin.is_some()
    }

    pub fn load(&self, device: &'static Device) -> Result<Arc<Resident>> {
        if let Some(Ok(resident)) = self.cubin.as_ref().map(|cubin| Resident::of_cubin(cubin, device)) {
            return Ok(resident);
        }
        let _current = device.enter()?;
        let mut log = [0u8; 2048];
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_GENERATE_LINE_INFO];
        let mut values: [*mut c_void; 3] =
            [log.as_mut_ptr().cast(), (log.len() - 1) as _, usize::from(assembler::has_lines(&self.ptx)) as _];
        let loaded = fetch(ptr::null_mut(), |module| unsafe {
            sys::cuModuleLoadDataEx(module, self.ptx.as_ptr().cast(), 3, options.as_mut_ptr(), values.as_mut_ptr())
        });
        loaded.map(|handle| Arc::new(Resident { device, handle })).map_err(|error| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            Error { message: format!("{}\n{log}", error.message).trim_end().to_owned(), ..error }
        })
    }
}

/// A module of the driver's, which is unloaded with its last function.
pub struct Resident {
    device: &'static Device,
    handle: sys::CUmodule,
}

/// A loaded entry.
pub struct Function {
    pub handle: sys::CUfunction,
    /// The most threads that a block can have.
    pub max_threads: u32,
    /// What each of them takes.
    pub registers: u32,
    _module: Arc<Resident>,
}

// SAFETY: the driver's API is thread-safe.
unsafe impl Send for Resident {}
unsafe impl Sync for Resident {}
unsafe impl Send for Function {}
unsafe impl Sync for Function {}

impl Resident {
    pub fn of_cubin(cubin: &[u8], device: &'static Device) -> Result<Arc<Resident>> {
        let _current = device.enter()?;
        // SAFETY: an ELF file says how long it is, and the driver copies it.
        let handle = fetch(ptr::null_mut(), |module| unsafe {
            sys::cuModuleLoadDataEx(module, cubin.as_ptr().cast(), 0, ptr::null_mut(), ptr::null_mut())
        })?;
        Ok(Arc::new(Resident { device, handle }))
    }

    pub fn function(self: Arc<Self>, name: &str, has_rows: bool) -> Result<Function> {
        let _current = self.device.enter()?;
        let (name, most) = (format!("{name}\0"), self.device.limits.local_bytes as i32);
        let handle = fetch(ptr::null_mut(), |found| unsafe {
            sys::cuModuleGetFunction(found, self.handle, name.as_ptr().cast())
        })?;
        check(unsafe { sys::cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most) })?;
        if has_rows && occupancy::can_hold_back(self.device.limits.local_bytes) {
            let share = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
            check(unsafe { sys::cuFuncSetAttribute(handle, share, occupancy::SHARED_PERCENT) })?;
        }
        let max_threads = attribute(handle, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        Ok(Function { handle, max_threads, registers: attribute(handle, CU_FUNC_ATTRIBUTE_NUM_REGS)?, _module: self })
    }
}

impl Function {
    /// How much private memory a thread takes. The device is current.
    pub fn private_bytes(&self) -> Result<u32> {
        attribute(self.handle, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
    }
}

fn attribute(function: sys::CUfunction, attribute: CUfunction_attribute) -> Result<u32> {
    Ok(fetch(0, |value| unsafe { sys::cuFuncGetAttribute(value, attribute, function) })? as u32)
}

impl Drop for Resident {
    fn drop(&mut self) {
        if let Ok(_current) = self.device.enter() {
            unsafe { sys::cuModuleUnload(self.handle) };
        }
    }
}
