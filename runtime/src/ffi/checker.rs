//! What the host's code of a file that was compiled with `-fsanitize=sycl` calls.

use super::or_default;
use crate::{checker, usm};
use std::ffi::{c_char, c_int};

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_checker_start(usm: *mut usize) {
    or_default(|| {
        if checker::start() {
            usm::tell_checker();
        }
        usm.write(checker::allocations::RANGE.start);
        usm.add(1).write(checker::allocations::RANGE.len());
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_checker_place(place: *const c_char) {
    checker::set_caller(place);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_checker_access(address: usize, bytes: usize, how: c_int, place: *const c_char) {
    or_default(|| checker::host::access(address, bytes, how as u64, place))
}
