//! OpenCL's objects as values that release themselves, and the functions of the USM extension.
//!
//! # Safety
//!
//! Each `unsafe` block that gives no reason of its own passes handles that their owners keep alive, and pointers to
//! locals. OpenCL's functions may be called from any thread, but for those that set a kernel's arguments, which take
//! `&mut` here.

use crate::{
    driver::Memory,
    error::{Error, Result},
};
use cl3::{command_queue as queue, error_codes::error_text, event, ext::*, kernel, program};
use generated::ErrorCode;
use std::{
    ffi::{CStr, CString, c_void},
    mem, ptr,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

static DISOWNED: AtomicBool = AtomicBool::new(false);

/// Keeps a child process from calling drivers whose threads stayed with its parent.
pub fn disown() {
    DISOWNED.store(true, Relaxed);
}

pub fn check_owned() -> Result<()> {
    let problem = "an OpenCL device cannot be used in the child of a process that had started OpenCL; use the native CPU \
                   device there, or fork before looking for devices";
    if DISOWNED.load(Relaxed) { Err(Error::new(ErrorCode::Runtime, problem)) } else { Ok(()) }
}

/// Sets an environment variable that a driver reads when it compiles, unless the user has set it.
pub fn set_driver_option(name: &CStr, value: &CStr) {
    // SAFETY: both are C strings. Another thread must not read the environment meanwhile, which nothing here can ensure,
    // but the driver has no other way in. It happens once, while the first devices are found.
    unsafe { libc::setenv(name.as_ptr(), value.as_ptr(), 0) };
}

pub fn error(status: cl_int) -> Error {
    let code = match status {
        CL_OUT_OF_HOST_MEMORY | CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_INVALID_BUFFER_SIZE => {
            ErrorCode::MemoryAllocation
        }
        CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BINARY | CL_COMPILER_NOT_AVAILABLE => ErrorCode::Build,
        CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE | CL_INVALID_GLOBAL_WORK_SIZE => ErrorCode::NdRange,
        _ => ErrorCode::Runtime,
    };
    Error::new(code, format!("OpenCL failed with {} ({status})", error_text(status)))
}

/// Makes a call, unless the drivers belong to the parent process.
fn call<T>(function: impl FnOnce() -> std::result::Result<T, cl_int>) -> Result<T> {
    check_owned()?;
    function().map_err(error)
}

fn status(function: impl FnOnce() -> cl_int) -> Result<()> {
    call(|| Some(function()).filter(|status| *status != CL_SUCCESS).map_or(Ok(()), Err))
}

/// Declares a handle, with the function that releases it if it is not kept for the life of the process.
macro_rules! handle {
    ($name:ident $(, $release:path)?) => {
        pub struct $name(pub *mut c_void);
        unsafe impl Send for $name {}
        unsafe impl Sync for $name {}
        $(impl Drop for $name {
            fn drop(&mut self) {
                let _ = call(|| unsafe { $release(self.0) });
            }
        })?
    };
}

handle!(Id);
handle!(Queue, queue::release_command_queue);
handle!(Event, event::release_event);
handle!(Program, program::release_program);
handle!(Kernel, kernel::release_kernel);

/// A context for all of one platform's devices that we use, so that they share host and shared allocations.
pub struct Context {
    handle: Id,
    host_alloc: clHostMemAllocINTEL_fn,
    device_alloc: clDeviceMemAllocINTEL_fn,
    shared_alloc: clSharedMemAllocINTEL_fn,
    free: clMemFreeINTEL_fn,
    describe: clGetMemAllocInfoINTEL_fn,
    set_pointer: clSetKernelArgMemPointerINTEL_fn,
    fill: clEnqueueMemFillINTEL_fn,
    copy: clEnqueueMemcpyINTEL_fn,
}

fn present<F>(function: Option<F>) -> Result<F> {
    function.ok_or_else(|| Error::new(ErrorCode::Runtime, "the OpenCL platform lacks a function of its USM extension"))
}

impl Context {
    pub fn new(platform: &Id, devices: &[Id]) -> Result<Context> {
        /// # Safety
        /// `F` is an `Option` of the named function's type.
        unsafe fn find<F>(platform: &Id, name: &CStr) -> F {
            // The loader has no such symbols, since each platform has its own.
            let loader = cl3::load_library().as_ref().ok();
            let found =
                loader.and_then(|loader| loader.clGetExtensionFunctionAddressForPlatform(platform.0, name.as_ptr()));
            unsafe { mem::transmute_copy(&found.unwrap_or(ptr::null_mut())) }
        }
        let devices: Vec<_> = devices.iter().map(|device| device.0).collect();
        let properties = [CL_CONTEXT_PLATFORM as _, platform.0 as _, 0];
        let handle = Id(call(|| cl3::context::create_context(&devices, properties.as_ptr(), None, ptr::null_mut()))?);
        // SAFETY: each field has the type of its function.
        Ok(unsafe {
            Context {
                handle,
                host_alloc: find(platform, c"clHostMemAllocINTEL"),
                device_alloc: find(platform, c"clDeviceMemAllocINTEL"),
                shared_alloc: find(platform, c"clSharedMemAllocINTEL"),
                free: find(platform, c"clMemFreeINTEL"),
                describe: find(platform, c"clGetMemAllocInfoINTEL"),
                set_pointer: find(platform, c"clSetKernelArgMemPointerINTEL"),
                fill: find(platform, c"clEnqueueMemFillINTEL"),
                copy: find(platform, c"clEnqueueMemcpyINTEL"),
            }
        })
    }

    /// Allocates at least one byte, aligned for OpenCL's largest type, which has 128 bytes.
    pub fn allocate(&self, device: &Id, kind: Memory, bytes: usize) -> Result<usize> {
        check_owned()?;
        let (context, mut status) = (self.handle.0, CL_SUCCESS);
        let address = match kind {
            Memory::Host => unsafe { present(self.host_alloc)?(context, ptr::null(), bytes, 0, &mut status) },
            Memory::Device => unsafe {
                present(self.device_alloc)?(context, device.0, ptr::null(), bytes, 0, &mut status)
            },
            Memory::Shared => unsafe {
                present(self.shared_alloc)?(context, device.0, ptr::null(), bytes, 0, &mut status)
            },
        };
        let lack = || {
            Error::new(ErrorCode::MemoryAllocation, format!("cannot allocate {bytes} bytes: {}", error(status).message))
        };
        Some(address as usize).filter(|address| *address != 0).ok_or_else(lack)
    }

    /// Whether an address is in a device or shared allocation.
    pub fn is_device_memory(&self, address: usize) -> Result<bool> {
        let (describe, mut kind) = (present(self.describe)?, CL_MEM_TYPE_UNKNOWN_INTEL);
        let (size, place) = (size_of_val(&kind), (&raw mut kind).cast());
        status(|| unsafe {
            describe(self.handle.0, address as _, CL_MEM_ALLOC_TYPE_INTEL, size, place, ptr::null_mut())
        })?;
        Ok([CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL].contains(&kind))
    }

    /// # Safety
    /// [`Context::allocate`] gave the address, and no work uses it any more.
    pub unsafe fn free(&self, address: usize) -> Result<()> {
        let free = present(self.free)?;
        status(|| unsafe { free(self.handle.0, address as _) })
    }

    pub fn open_queue(&self, device: &Id, is_timed: bool) -> Result<Queue> {
        let properties = [CL_QUEUE_PROPERTIES.into(), if is_timed { CL_QUEUE_PROFILING_ENABLE } else { 0 }, 0];
        call(|| unsafe { queue::create_command_queue_with_properties(self.handle.0, device.0, properties.as_ptr()) })
            .map(Queue)
    }

    /// # Safety
    /// Both ranges stay valid until the copy is done.
    pub unsafe fn copy(&self, queue: &Queue, to: usize, from: usize, bytes: usize) -> Result<()> {
        let copy = present(self.copy)?;
        status(|| unsafe { copy(queue.0, CL_FALSE, to as _, from as _, bytes, 0, ptr::null(), ptr::null_mut()) })
    }

    /// # Safety
    /// The range stays valid until the fill is done.
    pub unsafe fn fill(&self, queue: &Queue, to: usize, pattern: &[u8], bytes: usize) -> Result<()> {
        let (fill, start) = (present(self.fill)?, pattern.as_ptr().cast());
        status(|| unsafe { fill(queue.0, to as _, start, pattern.len(), bytes, 0, ptr::null(), ptr::null_mut()) })
    }

    /// Has the driver compile a module whose specialization constants have these values.
    pub fn build(
        &self,
        device: &Id,
        module: &[u8],
        name: &str,
        switches: &[(u32, u32)],
        options: &str,
    ) -> Result<Kernel> {
        let text = |text: &str| CString::new(text).unwrap_or_default();
        let program = Program(call(|| program::create_program_with_il(self.handle.0, module))?);
        for (id, value) in switches {
            let start = ptr::from_ref(value).cast();
            call(|| unsafe { program::set_program_specialization_constant(program.0, *id, size_of::<u32>(), start) })?;
        }
        call(|| program::build_program(program.0, &[device.0], &text(options), None, ptr::null_mut())).map_err(
            |error| {
                let log =
                    program::get_program_build_data(program.0, device.0, CL_PROGRAM_BUILD_LOG).unwrap_or_default();
                Error { message: format!("{}\n{}", error.message, super::info::text(&log)), ..error }
            },
        )?;
        let kernel = Kernel(call(|| kernel::create_kernel(program.0, &text(name)))?);
        // The driver cannot see which allocations a kernel uses, since their addresses are passed as integers.
        for kind in [
            CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
            CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
            CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
        ] {
            call(|| unsafe {
                kernel::set_kernel_exec_info(kernel.0, kind, size_of::<cl_bool>(), ptr::from_ref(&CL_TRUE).cast())
            })?;
        }
        Ok(kernel)
    }

    pub fn set_pointer(&self, kernel: &mut Kernel, index: u32, address: usize) -> Result<()> {
        let set = present(self.set_pointer)?;
        status(|| unsafe { set(kernel.0, index, address as _) })
    }
}

impl Kernel {
    pub fn set_bytes(&mut self, index: u32, bytes: &[u8]) -> Result<()> {
        call(|| unsafe { kernel::set_kernel_arg(self.0, index, bytes.len(), bytes.as_ptr().cast()) })
    }

    pub fn set_local_memory(&mut self, index: u32, bytes: u64) -> Result<()> {
        call(|| unsafe { kernel::set_kernel_arg(self.0, index, bytes as usize, ptr::null()) })
    }

    /// The answer to a query such as `CL_KERNEL_WORK_GROUP_SIZE`.
    pub fn number(&self, device: &Id, what: cl_kernel_work_group_info) -> Result<u64> {
        call(|| kernel::get_kernel_work_group_data(self.0, device.0, what)).map(|bytes| super::info::number(&bytes))
    }
}

impl Queue {
    /// # Safety
    /// The kernel's arguments are set, and the memory that it uses stays valid until it is done.
    pub unsafe fn launch(
        &self,
        kernel: &Kernel,
        axes: u32,
        global: [usize; 3],
        local: Option<[usize; 3]>,
    ) -> Result<()> {
        let (global, local) = (global.as_ptr(), local.as_ref().map_or(ptr::null(), |local| local.as_ptr()));
        // The crate's own wrapper would make an event, which costs time.
        let enqueue = |loader: &cl3::OpenClRuntime| {
            loader.clEnqueueNDRangeKernel(
                self.0,
                kernel.0,
                axes,
                ptr::null(),
                global,
                local,
                0,
                ptr::null(),
                ptr::null_mut(),
            )
        };
        status(|| cl3::load_library().as_ref().ok().and_then(enqueue).unwrap_or(CL_INVALID_OPERATION))
    }

    /// Hands the work so far to the device. OpenCL need not start any before that.
    pub fn flush(&self) -> Result<()> {
        call(|| queue::flush(self.0))
    }

    pub fn finish(&self) -> Result<()> {
        call(|| queue::finish(self.0))
    }

    pub fn mark(&self) -> Result<Event> {
        let event = Event(call(|| unsafe { queue::enqueue_marker_with_wait_list(self.0, 0, ptr::null()) })?);
        self.flush().map(|()| event)
    }

    pub fn wait(&self, event: &Event) -> Result<()> {
        call(|| unsafe { queue::enqueue_barrier_with_wait_list(self.0, 1, &event.0) }).map(|own| drop(Event(own)))
    }
}

impl Event {
    pub fn synchronize(&self) -> Result<()> {
        call(|| event::wait_for_events(&[self.0]))
    }

    pub fn is_complete(&self) -> Result<bool> {
        match call(|| event::get_event_info(self.0, CL_EVENT_COMMAND_EXECUTION_STATUS))?.to_int() {
            failure @ ..0 => Err(error(failure)),
            state => Ok(state == CL_COMPLETE),
        }
    }

    /// One of a complete event's times, in nanoseconds on the device's clock.
    pub fn time(&self, which: cl_profiling_info) -> Result<u64> {
        Ok(call(|| event::get_event_profiling_info(self.0, which))?.to_ulong())
    }
}
