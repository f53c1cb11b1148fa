//! Launching a kernel.

use super::{
    Module, Stream,
    error::{Error, ErrorKind, Result, check, fetch},
    memory::{Usage, allocation},
    module::{Request, code},
    plan::{Plan, argument, arguments_suit},
};
use attrrt_abi::{Kernel, Shape, gpu::LARGEST_BLOCK};
use cudarc::driver::sys;
use std::{ffi::c_void, ptr};

/// Queues a kernel of the module's table. The launch keeps to the kernel's limits, and `block` is its argument
/// block, which is copied before this returns. Only a kernel's first launches allocate. `starting` is called once the
/// kernel is compiled, so that a timer can leave that out.
pub fn launch(
    stream: &Stream,
    module: &Module,
    kernel: &Kernel,
    block: &[u8],
    shape: &Shape,
    starting: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let (device, code) = (stream.device(), code(kernel)?);
    let invalid =
        |problem: String| Err(Error::new(ErrorKind::InvalidLaunch, format!("kernel {} {problem}", kernel.naming.name)));
    if block.len() < kernel.block_size as usize {
        return invalid(format!("takes {} bytes of arguments, not {}", kernel.block_size, block.len()));
    }
    let (local_bytes, most) =
        (shape.local_bytes.saturating_add(code.local_bytes.into()), device.properties.local_memory);
    if local_bytes > most {
        return invalid(format!("needs {local_bytes} bytes of local memory, but the GPU has {most}"));
    }
    let suits = arguments_suit(&code.tuned, block, allocation);
    let plan = Plan::new(kernel, suits.then_some(&code.tuned), shape, device.properties.multiprocessors);

    device.enter()?;
    let function = module.function(&Request { device, kernel, code, tuned: plan.tuned, threads: plan.block, block })?;
    for (offsets, usage) in [(&code.results, Usage::Result), (&code.contended, Usage::Contended)] {
        for address in offsets.iter().map(|offset| argument(block, *offset)) {
            if device.note_usage(address, usage) {
                stream.prefetch(address as _, 1)?;
            }
        }
    }
    starting()?;
    let run = |arguments: *const c_void| {
        plan.for_each_grid(|[x, y, z], mut geometry| {
            let [width, height, depth] = plan.block;
            let mut parameters = [arguments.cast_mut(), (&raw mut geometry).cast()];
            let (shared, parameters) = (local_bytes as u32, parameters.as_mut_ptr());
            // SAFETY: the driver reads as many bytes from each parameter as the entry declares.
            check(unsafe {
                let none = ptr::null_mut();
                sys::cuLaunchKernel(function, x, y, z, width, height, depth, shared, stream.handle, parameters, none)
            })
        })
    };
    if kernel.block_size <= LARGEST_BLOCK {
        // An entry declares at least one byte.
        return run(if block.is_empty() { b"\0" } else { block }.as_ptr().cast());
    }
    let copy = fetch(0, |copy| unsafe { sys::cuMemAllocAsync(copy, block.len(), stream.handle) })?;
    // SAFETY: the driver is done with ordinary host memory when it returns, and frees the copy in stream order.
    let result =
        unsafe { stream.copy(copy as _, block.as_ptr(), block.len()) }.and_then(|()| run((&raw const copy).cast()));
    result.and(check(unsafe { sys::cuMemFreeAsync(copy, stream.handle) }))
}
