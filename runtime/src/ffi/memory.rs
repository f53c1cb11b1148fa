//! USM and buffers.

use super::{Status, choice, give, or_default, shared, status};
use crate::{
    buffer::{self, Buffer, Claim, Setup, When, hold::hold, plan::Need},
    checker::{self, commands},
    device::Device,
    driver::Memory,
    error::Error,
    foreign::{Mutex, Owned},
    schedule::{event::Event, task},
    usm,
};
use std::{
    ffi::{c_int, c_void},
    sync::Arc,
};

pub(super) const KINDS: [Memory; 3] = [Memory::Host, Memory::Device, Memory::Shared];

/// Whether access flags say to write, and to discard.
pub(super) fn access(flags: c_int) -> (bool, bool) {
    (flags & 1 != 0, flags & 3 == 3)
}

pub(super) unsafe fn claim(buffer: *const Buffer) -> Claim {
    Claim::new(shared(buffer))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_allocate(
    device: &'static Device,
    context: usize,
    kind: c_int,
    bytes: usize,
    align: usize,
) -> usize {
    let mut address = 0;
    give(&mut address, || usm::allocate(device, context, choice(kind, &KINDS, "kind of memory")?, bytes, align));
    address
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_free(address: usize) -> Status {
    status(|| usm::free(address))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_pointer_kind(address: usize, context: usize, out: *mut &'static Device) -> c_int {
    let found = or_default(|| usm::describe(address, context)).inspect(|(_, device)| out.write(device));
    KINDS.iter().position(|each| found.is_some_and(|(kind, _)| kind == *each)).unwrap_or(KINDS.len()) as c_int
}

/// `attrrt_buffer_setup`.
#[repr(C)]
struct RawSetup {
    bytes: usize,
    align: usize,
    storage: usize,
    contents: usize,
    owner: Owned,
    /// An `Option<WriteBack>`, spelt out because cbindgen cannot see that the alias is a function pointer.
    write_back: Option<unsafe extern "C" fn(owner: *mut c_void, contents: *const c_void)>,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_buffer_create(setup: *const RawSetup, out: *mut *const Buffer) -> Status {
    give(out, || {
        let RawSetup { bytes, align, storage, contents, owner, write_back } = setup.read();
        let [storage, contents] = [storage, contents].map(|address| (address != 0).then_some(address));
        buffer::create(Setup { bytes, align, storage, contents, owner, write_back }).map(Claim::into_raw)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_buffer_part(
    buffer: &Buffer,
    offset: usize,
    bytes: usize,
    out: *mut *const Buffer,
) -> Status {
    give(out, || buffer.part(offset, bytes).map(Claim::into_raw))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_buffer_aligned(
    buffer: &Buffer,
    align: usize,
    may_move: c_int,
    out: *mut *const Buffer,
) -> Status {
    give(out, || buffer.aligned(align, may_move != 0).map(Claim::into_raw))
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_buffer_set_mutex(buffer: &Buffer, mutex: usize) {
    buffer.set_mutex(Mutex(mutex));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_buffer_retain(buffer: *const Buffer) {
    claim(buffer).into_raw();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_buffer_release(buffer: *const Buffer) {
    or_default(|| {
        // The program's code that writes the buffer back runs within this.
        commands::forget_users_of_buffers();
        drop(Claim::from_raw(buffer));
    })
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_buffer_owner(buffer: &Buffer) -> *mut c_void {
    buffer.owner().data
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_buffer_set_write_back(buffer: &Buffer, when: c_int) {
    buffer.set_write_back(choice(when, &[When::Never, When::IfWritten], "time").unwrap_or(When::Always));
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_buffer_leave_storage(buffer: &Buffer) -> Status {
    checker::buffers::forget_all();
    status(|| buffer.leave_storage())
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_buffer_address(buffer: &Buffer) -> usize {
    or_default(|| buffer.host_address().unwrap_or(0))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_buffer_hold(buffer: *const Buffer, flags: c_int, out: *mut *const Event) -> Status {
    let (writes, discards) = access(flags);
    let device = (*buffer).home;
    give(out, || {
        let event = hold(Need { buffer: claim(buffer), device, writes, discards }, true)?;
        if checker::is_on() {
            commands::forget_users_of_buffers();
            commands::add_gate(event.clone());
        }
        Ok(Arc::into_raw(event))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_native_memory(buffer: *const Buffer, out: *mut usize) -> Status {
    give(out, || {
        task::address_in_task(buffer.addr()).ok_or_else(|| Error::invalid("the host task did not require this buffer"))
    })
}
