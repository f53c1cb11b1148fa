//! Launching a kernel.

use super::{
    Stream,
    code::Ptx,
    error::{Error, ErrorKind, Result, check, fetch},
    module::Request,
    occupancy::Occupancy,
    placement::{self, Uses},
    source::Traits,
    sys,
    version::Offer,
};
use crate::driver::Starting;
use attrrt_abi::{
    Kernel, Shape,
    nvptx::{Geometry, LARGEST_BLOCK},
};
use std::{ffi::c_void, ptr};

/// One launch, in CUDA's terms.
#[derive(PartialEq)]
pub(super) struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub local_bytes: u32,
    /// Whether the function was made to [`overlap`](attrrt_abi::nvptx::overlap).
    pub overlaps: bool,
}

impl Grid {
    /// # Safety
    /// Each parameter points to as many bytes as the function declares. The stream's device is current.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        function: sys::CUfunction,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let mut overlap = sys::CUlaunchAttribute {
            id: sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let config = sys::CUlaunchConfig {
            gridDimX: self.blocks[0],
            gridDimY: self.blocks[1],
            gridDimZ: self.blocks[2],
            blockDimX: self.threads[0],
            blockDimY: self.threads[1],
            blockDimZ: self.threads[2],
            sharedMemBytes: self.local_bytes,
            hStream: stream.handle,
            attrs: &raw mut overlap,
            numAttrs: self.overlaps.into(),
        };
        let _launching = stream.device().activity.launch(stream);
        check(unsafe { sys::cuLaunchKernelEx(&config, function, parameters.as_mut_ptr(), ptr::null_mut()) })
    }
}

/// Takes a function, whether that follows pointers, and one of its grids.
type Record<'a> = &'a mut dyn FnMut(sys::CUfunction, bool, Grid, Geometry);

/// Queues a kernel. The launch keeps to the kernel's limits, and `block` is its argument
/// block, which is copied before this returns. Only a kernel's first launches allocate. `starting` is called once the
/// kernel is compiled, so that a timer can leave that out. With `record`, each grid is passed to that instead.
pub(super) fn launch(
    stream: &Stream,
    ptx @ Ptx { code, module, .. }: &Ptx,
    kernel: &Kernel,
    block: &[u8],
    shape: &Shape,
    starting: Starting,
    record: Option<Record>,
) -> crate::error::Result<()> {
    let device = stream.device();
    let invalid = |problem: String| {
        Err(Error::new(ErrorKind::InvalidLaunch, format!("kernel {} {problem}", kernel.ids.name)).into())
    };
    if block.len() < kernel.block_size as usize {
        return invalid(format!("takes {} bytes of arguments, not {}", kernel.block_size, block.len()));
    }
    let (local_bytes, most) = (shape.local_bytes.saturating_add(code.local_bytes.into()), device.limits.local_bytes);
    if local_bytes > most {
        return invalid(format!("needs {local_bytes} bytes of local memory, but the GPU has {most}"));
    }
    let (plan, rows, _) = ptx.plan(device, kernel, block, shape);
    let Occupancy { local_bytes, registers } =
        Occupancy::new(&plan, rows, local_bytes, most, device.properties.compute_units);
    let offer = Offer { threads: plan.block, block, registers };

    let _current = device.enter()?;
    let (function, Traits { has_waits, overlaps, follows_pointers }) =
        module.function(&Request { stream, kernel, code, tuned: plan.tuned, offer })?;
    placement::suit(stream, &Uses { code, block, follows_pointers, is_single: shape.global == [1; 3] })?;
    starting()?;
    let grid = |blocks, overlaps| Grid { blocks, threads: plan.block, local_bytes: local_bytes as u32, overlaps };
    if let Some(record) = record {
        return plan.for_each_grid(|blocks, geometry| {
            record(function, follows_pointers, grid(blocks, overlaps), geometry);
            Ok(())
        });
    }
    let run = |arguments: *const c_void| {
        let launch = |grid: Grid, mut geometry: Geometry| {
            // SAFETY: every entry takes these two.
            unsafe { grid.launch(stream, function, &mut [arguments.cast_mut(), (&raw mut geometry).cast()]) }
        };
        let mut unfinished = stream.unfinished();
        let may_be_early = has_waits && unfinished.allow(code, block);
        let early = may_be_early.then(|| plan.early(device.properties.compute_units)).flatten();
        // If one of several grids is refused, the others still run.
        unfinished.forget();
        match early {
            Some((blocks, geometry)) => launch(grid(blocks, true), geometry)?,
            None => plan.for_each_grid(|blocks, geometry| launch(grid(blocks, overlaps), geometry))?,
        }
        unfinished.add(code, block, early.is_some());
        Result::Ok(())
    };
    if kernel.block_size <= LARGEST_BLOCK {
        // An entry declares at least one byte.
        return Ok(run(if block.is_empty() { b"\0" } else { block }.as_ptr().cast())?);
    }
    let copy = fetch(0, |copy| unsafe { sys::cuMemAllocAsync(copy, block.len(), stream.handle) })?;
    // SAFETY: the driver is done with ordinary host memory when it returns, and frees the copy in stream order.
    let result =
        unsafe { stream.copy_run(copy as _, block.as_ptr(), block.len()) }.and_then(|()| run((&raw const copy).cast()));
    Ok(result.and(check(unsafe { sys::cuMemFreeAsync(copy, stream.handle) }))?)
}
