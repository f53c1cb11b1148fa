//! What the host's code of a file that was compiled with `-fsanitize=sycl` calls.

use super::or_default;
use crate::{checker, usm};
use std::ffi::{c_char, c_int};

#[unsafe(no_mangle)]
extern "C" fn attrrt_checker_start() -> *const usize {
    or_default(|| checker::start().then(usm::tell_checker));
    checker::allocations::BOUNDS.as_ptr().cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_checker_place(place: *const c_char) {
    checker::set_caller(place);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_checker_access(address: usize, bytes: usize, how: c_int, place: *const c_char) {
    or_default(|| checker::host::access(address, bytes, how as u64, place))
}
