//! The functions that verbatim code calls.
//!
//! # Safety
//!
//! Each is called by a running work-item, with the pointer that it was started with. Its strings are C strings.

use super::team::Member;
use crate::backend::cpu::{Fault, launch::describe};
use attrrt_abi::{
    cpu::Failure,
    verbatim::{Item, Services, Wait},
};
use std::ffi::{CStr, c_char};

pub static SERVICES: Services = Services { wait, group_variable, device_variable, constant, address_space, fail };

unsafe fn member<'a>(item: *mut Item) -> &'a Member<'a> {
    unsafe { &*item.cast() }
}

unsafe extern "C" fn wait(item: *mut Item, wait: Wait, value: u32, lane: u32) -> u32 {
    unsafe { member(item).wait(wait, value, lane) }
}

unsafe extern "C" fn group_variable(item: *mut Item, key: u64, size: u64, align: u64) -> *mut u8 {
    let member = unsafe { member(item) };
    let address = member.team.memory.variable(key, size as usize, align as usize);
    address.unwrap_or_else(|| unsafe { member.fail(Fault::OutOfMemory) }) as _
}

unsafe extern "C" fn device_variable(item: *mut Item, symbol: *const c_char) -> *mut u8 {
    let (member, symbol) = unsafe { (member(item), CStr::from_ptr(symbol).to_bytes()) };
    let launch = member.team.launch;
    let mut variables = launch.code.variables.iter().zip(&launch.kernel.variables);
    let slot = variables.find(|(name, _)| name.as_bytes() == symbol).map(|(_, variable)| variable.slot as usize);
    let address = slot.and_then(|slot| launch.block.get(slot..)?.first_chunk());
    address.map_or_else(|| unsafe { member.fail(Fault::Trap) }, |&bytes| usize::from_ne_bytes(bytes) as _)
}

unsafe extern "C" fn constant(item: *mut Item, key: *const c_char, fallback: *const u8) -> *const u8 {
    let (team, key) = unsafe { (member(item).team, CStr::from_ptr(key).to_bytes()) };
    let constant = team.launch.kernel.constants.iter().find(|constant| constant.key.as_bytes() == key);
    let constant = constant.filter(|constant| team.launch.block.get(constant.is_set as usize) == Some(&1));
    constant.map_or(fallback, |constant| (team.block.0.start + constant.value.offset as usize) as _)
}

unsafe extern "C" fn address_space(item: *mut Item, pointer: *const u8) -> u32 {
    let team = unsafe { member(item) }.team;
    match pointer.addr() {
        address if team.memory.holds(address) => 1,
        address if team.fibers.holds(address) || team.block.reaches(address) => 2,
        _ => 0,
    }
}

unsafe extern "C" fn fail(item: *mut Item, failure: *const Failure) -> ! {
    unsafe { member(item).fail(describe(&*failure)) }
}
