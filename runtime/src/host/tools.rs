//! What the runtime asks of, and tells to, a debugger, AddressSanitizer and Valgrind.

use std::{
    arch::asm,
    ffi::{CStr, c_void},
    sync::LazyLock,
};

/// The functions of `sanitizer/asan_interface.h` and `sanitizer/common_interface_defs.h` that the runtime calls.
pub struct AddressSanitizer {
    pub unpoison: unsafe extern "C" fn(start: usize, bytes: usize),
    pub start_switch: unsafe extern "C" fn(fake_stack: *mut usize, bottom: usize, bytes: usize),
    pub finish_switch: unsafe extern "C" fn(fake_stack: usize, old_bottom: *mut usize, old_bytes: *mut usize),
    own_fake_stack: unsafe extern "C" fn() -> usize,
    find_in_fake_stack: unsafe extern "C" fn(fake_stack: usize, address: usize, *mut usize, *mut usize) -> usize,
}

impl AddressSanitizer {
    /// Whether an address is that of a variable of this thread's which the sanitizer keeps off the stack.
    pub fn has_moved(&self, address: usize) -> bool {
        // SAFETY: both only look, and the second takes a null stack.
        unsafe { (self.find_in_fake_stack)((self.own_fake_stack)(), address, &mut 0, &mut 0) != 0 }
    }
}

/// The sanitizer, if the program was linked with it.
#[inline]
pub fn address_sanitizer() -> Option<&'static AddressSanitizer> {
    /// # Safety
    /// `F` is the function's type.
    unsafe fn find<F>(name: &CStr) -> Option<F> {
        // SAFETY: the name is a C string. `dlerror` forgets a failure, which the program must not take for its own.
        unsafe {
            let address: *mut c_void = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
            libc::dlerror();
            (!address.is_null()).then(|| std::mem::transmute_copy(&address))
        }
    }
    // SAFETY: the fields have the types that the sanitizer's headers give.
    static FOUND: LazyLock<Option<AddressSanitizer>> = LazyLock::new(|| unsafe {
        Some(AddressSanitizer {
            unpoison: find(c"__asan_unpoison_memory_region")?,
            start_switch: find(c"__sanitizer_start_switch_fiber")?,
            finish_switch: find(c"__sanitizer_finish_switch_fiber")?,
            own_fake_stack: find(c"__asan_get_current_fake_stack")?,
            find_in_fake_stack: find(c"__asan_addr_is_in_fake_stack")?,
        })
    });
    FOUND.as_ref()
}

/// The client requests of `valgrind.h` that the runtime makes.
pub enum Request {
    IsRunning = 0x1001,
    /// Takes a stack's lowest and highest byte, and gives a number for it.
    AddStack = 0x1501,
    RemoveStack = 0x1502,
}

/// Valgrind's answer, or 0 if the program runs without it.
pub fn ask_valgrind(request: Request, [first, second]: [usize; 2]) -> usize {
    let (words, mut answer) = ([request as usize, first, second, 0, 0, 0], 0);
    // SAFETY: to a processor these instructions change nothing. Valgrind reads the words and sets `rdx`.
    unsafe {
        asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") words.as_ptr(), inout("rdx") answer, options(nostack),
        );
    }
    answer
}

/// Whether a tool checks accesses against the bounds of `malloc`'s blocks. The answer never changes.
#[inline]
pub fn checks_memory() -> bool {
    address_sanitizer().is_some() || ask_valgrind(Request::IsRunning, [0; 2]) != 0
}

/// Whether a debugger is attached now.
pub fn is_debugged() -> bool {
    let status = std::fs::read_to_string("/proc/thread-self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("TracerPid:")).is_some_and(|tracer| tracer.trim() != "0")
}
