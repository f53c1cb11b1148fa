//! CUDA's objects, given to the program and taken from it.

use super::{Status, give};
use crate::{
    cuda,
    device::{self, Device},
    error::Error,
    queue::Queue,
    schedule::event::Event,
};
use generated::ErrorCode;
use std::{ffi::c_void, sync::Arc};

/// `CU_STREAM_PER_THREAD`.
const PER_THREAD: usize = 2;

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_native_context(device: &Device, out: *mut *mut c_void) -> Status {
    give(out, || Ok(device.cuda()?.native_context()?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_native_stream(queue: &Queue, out: *mut *mut c_void) -> Status {
    give(out, || match queue.streams() {
        Some(streams) => streams.enter().and_then(|_current| Ok(streams.expose()?.native())),
        None => Err(Error::new(ErrorCode::BackendMismatch, "the queue is not a CUDA queue")),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_native_event(event: Option<&Event>, out: *mut *mut c_void) -> Status {
    give(out, || Ok(event.map_or_else(|| device::default()?.complete_event(), Event::native)?.native()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_device_of_context(context: *mut c_void, out: *mut &'static Device) -> Status {
    give(out, || match context.is_null() {
        true => Err(Error::invalid("the CUDA context is null")),
        false => device::of_gpu(cuda::owner::of_context(context)?),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_device_of_stream(stream: *mut c_void, out: *mut &'static Device) -> Status {
    give(out, || match stream.addr() {
        PER_THREAD => Err(Error::invalid("a queue is used by many threads, so it cannot have a per-thread stream")),
        _ => device::of_gpu(cuda::owner::of_stream(stream)?),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_event_from_native(
    device: &'static Device,
    native: *mut c_void,
    out: *mut *const Event,
) -> Status {
    give(out, || match (device.cuda()?, native.is_null()) {
        (_, true) => Err(Error::invalid("the CUDA event is null")),
        (gpu, false) => Ok(Arc::into_raw(Event::for_native(device, cuda::Event::borrowed(gpu, native)))),
    })
}
