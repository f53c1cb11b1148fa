//! Stacks on which one thread runs several functions in turns.
//!
//! The thread's own stack is *home*. Control passes only from there to a fiber and back. A backtrace from a fiber goes on
//! with home's frames, and AddressSanitizer and Valgrind are told of the stacks.

use super::{
    affinity,
    tools::{Request, address_sanitizer, ask_valgrind},
};
use std::{arch::naked_asm, cell::Cell, ops::Range, ptr, sync::Mutex};

const PAGE: usize = 4096;

/// What lies between two stacks besides whole pages, so that their tops do not compete for the same cache lines.
const STAGGER: usize = 576;

/// Stacks that no thread uses. Mapping them anew would take longer than many launches do.
static IDLE: Mutex<Vec<Stacks>> = Mutex::new(Vec::new());

/// Stacks of one size in one mapping. Only the first has a guard page, since a process may have few mappings.
struct Stacks {
    mapping: Range<usize>,
    bytes: usize,
    /// Valgrind's number for each.
    numbers: Vec<usize>,
}

impl Stacks {
    fn new(count: usize, bytes: usize) -> Option<Stacks> {
        let bytes = bytes.checked_next_multiple_of(PAGE)?.checked_add(STAGGER)?;
        let total = bytes.checked_mul(count)?.checked_add(PAGE)?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: this makes a new mapping, and then changes only that.
        let start = unsafe {
            let start = libc::mmap(ptr::null_mut(), total, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
            if start == libc::MAP_FAILED {
                return None;
            }
            libc::mprotect(start, PAGE, libc::PROT_NONE);
            libc::madvise(start, total, libc::MADV_NOHUGEPAGE);
            start as usize
        };
        let mut stacks = Stacks { mapping: start..start + total, bytes, numbers: Vec::new() };
        let add = |stack: Range<usize>| ask_valgrind(Request::AddStack, [stack.start, stack.end - 1]);
        stacks.numbers = (0..count).map(|index| add(stacks.get(index))).collect();
        Some(stacks)
    }

    fn get(&self, index: usize) -> Range<usize> {
        let bottom = self.mapping.start + PAGE + index * self.bytes;
        bottom..bottom + self.bytes
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        self.numbers.iter().for_each(|&number| _ = ask_valgrind(Request::RemoveStack, [number, 0]));
        // SAFETY: no fiber is resumed once its stacks are dropped.
        unsafe { libc::munmap(self.mapping.start as _, self.mapping.len()) };
    }
}

/// One thread's fibers, by number. Dropping it abandons those that are suspended, and runs none of their destructors.
pub struct Fibers {
    stacks: Option<Stacks>,
    /// The stack pointer of each fiber that is suspended, or else 0.
    suspended: Vec<Cell<usize>>,
    home: Cell<usize>,
    /// For AddressSanitizer: the bottom and size of home, and the place where it keeps variables off the stack. That
    /// passes from fiber to fiber, since one for each would take megabytes.
    home_bounds: [Cell<usize>; 2],
    fake_stack: Cell<usize>,
}

impl Fibers {
    /// Room for `count` fibers with at least `bytes` of stack each, if the system has that.
    pub fn new(count: usize, bytes: usize) -> Option<Fibers> {
        // A child process may find the lock held for ever, so nothing waits for it.
        let idle = IDLE.try_lock().ok().and_then(|mut idle| idle.pop());
        let idle = idle.filter(|stacks| stacks.bytes >= bytes && stacks.numbers.len() >= count);
        Some(Fibers {
            stacks: Some(idle.or_else(|| Stacks::new(count, bytes))?),
            suspended: vec![Cell::new(0); count],
            home: Cell::new(0),
            home_bounds: Default::default(),
            fake_stack: Cell::new(0),
        })
    }

    fn stack(&self, fiber: usize) -> Range<usize> {
        self.stacks.as_ref().map_or(0..0, |stacks| stacks.get(fiber))
    }

    /// Whether an address is that of a variable of some fiber's.
    pub fn holds(&self, address: usize) -> bool {
        self.stacks.as_ref().is_some_and(|stacks| stacks.mapping.contains(&address))
            || address_sanitizer().is_some_and(|sanitizer| sanitizer.has_moved(address))
    }

    /// Runs `body` on a fiber, until it returns or suspends itself.
    ///
    /// # Safety
    /// The caller is at home, and the fiber is not suspended. What `body` refers to lasts as long as it is resumed.
    pub unsafe fn start<F: FnOnce() + Copy>(&self, fiber: usize, body: F) {
        extern "C" fn run<F: FnOnce() + Copy>(start: usize) -> ! {
            // SAFETY: it is the tuple below, which lasts until this fiber first goes home.
            let (fibers, body) = unsafe { *(start as *const (&Fibers, F)) };
            fibers.arrive(true);
            body();
            // SAFETY: this is a fiber, and nothing resumes it.
            unsafe { fibers.go_home(&Cell::new(0)) };
            unreachable!("a fiber that has ended was resumed")
        }
        assert!(fiber < self.suspended.len());
        let (stack, start) = (self.stack(fiber), (self, body));
        self.leave_for(stack.start, stack.len());
        // SAFETY: nothing else is on the stack, whose top is aligned.
        unsafe { call_on(self.home.as_ptr(), stack.end - 16, run::<F>, &raw const start as usize) };
        self.arrive(false);
    }

    /// Lets a fiber go on, until it returns or suspends itself again.
    ///
    /// # Safety
    /// The caller is at home, and the fiber is suspended.
    pub unsafe fn resume(&self, fiber: usize) {
        let stack = self.stack(fiber);
        self.leave_for(stack.start, stack.len());
        // SAFETY: `suspend` left the fiber's registers there.
        unsafe { switch(self.home.as_ptr(), self.suspended[fiber].take()) };
        self.arrive(false);
    }

    /// # Safety
    /// The caller runs on this fiber.
    pub unsafe fn suspend(&self, fiber: usize) {
        // SAFETY: the caller vouches for it.
        unsafe { self.go_home(&self.suspended[fiber]) };
        self.arrive(true);
    }

    /// # Safety
    /// The caller runs on a fiber.
    unsafe fn go_home(&self, save: &Cell<usize>) {
        self.leave_for(self.home_bounds[0].get(), self.home_bounds[1].get());
        // SAFETY: `start` or `resume` left home's registers there.
        unsafe { switch(save.as_ptr(), self.home.get()) };
    }

    fn leave_for(&self, bottom: usize, bytes: usize) {
        if let Some(sanitizer) = address_sanitizer() {
            // SAFETY: a switch to that stack follows, and then `arrive`.
            unsafe { (sanitizer.start_switch)(self.fake_stack.as_ptr(), bottom, bytes) };
        }
    }

    fn arrive(&self, is_from_home: bool) {
        if let Some(sanitizer) = address_sanitizer() {
            let [bottom, bytes] =
                if is_from_home { self.home_bounds.each_ref().map(Cell::as_ptr) } else { [ptr::null_mut(); 2] };
            // SAFETY: `leave_for` came before the switch.
            unsafe { (sanitizer.finish_switch)(self.fake_stack.get(), bottom, bytes) };
        }
    }
}

impl Drop for Fibers {
    fn drop(&mut self) {
        if let Some(sanitizer) = address_sanitizer() {
            for (fiber, pointer) in self.suspended.iter().map(Cell::get).enumerate().filter(|each| each.1 != 0) {
                // SAFETY: this only clears the marks that abandoned frames have left.
                unsafe { (sanitizer.unpoison)(pointer, self.stack(fiber).end - pointer) };
            }
        }
        if let Some(mut idle) = IDLE.try_lock().ok().filter(|idle| idle.len() < affinity::threads()) {
            idle.extend(self.stacks.take());
        }
    }
}

/// Instructions that push the registers which a callee must keep, and store the stack pointer at the first argument.
macro_rules! save_registers {
    () => {
        "push rbp; .cfi_adjust_cfa_offset 8; .cfi_offset rbp, -16
         push rbx; .cfi_adjust_cfa_offset 8; .cfi_offset rbx, -24
         push r12; .cfi_adjust_cfa_offset 8; .cfi_offset r12, -32
         push r13; .cfi_adjust_cfa_offset 8; .cfi_offset r13, -40
         push r14; .cfi_adjust_cfa_offset 8; .cfi_offset r14, -48
         push r15; .cfi_adjust_cfa_offset 8; .cfi_offset r15, -56
         mov [rdi], rsp"
    };
}

/// Saves this stack in `save`, and returns from the call that saved `to`.
#[unsafe(naked)]
unsafe extern "C" fn switch(save: *mut usize, to: usize) {
    naked_asm!(
        ".cfi_startproc",
        save_registers!(),
        "mov rsp, rsi",
        ".irp register, r15, r14, r13, r12, rbx, rbp",
        "pop \\register; .cfi_adjust_cfa_offset -8; .cfi_restore \\register",
        ".endr",
        "ret",
        ".cfi_endproc",
    )
}

/// Saves this stack in `save`, and calls `function` on the one that ends at `top`.
#[unsafe(naked)]
unsafe extern "C" fn call_on(save: *mut usize, top: usize, function: extern "C" fn(usize) -> !, argument: usize) {
    naked_asm!(
        ".cfi_startproc",
        save_registers!(),
        "mov rbx, rdi",
        // The caller's frame starts at `*rbx + 56`, wherever home has last been saved.
        ".cfi_escape 0x0f, 5, 0x73, 0, 0x06, 0x23, 56",
        "mov rsp, rsi",
        "xor ebp, ebp",
        "mov rdi, rcx",
        "call rdx",
        "ud2",
        ".cfi_endproc",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::RefCell;

    #[test]
    fn fibers_keep_their_variables_between_turns() {
        let (fibers, log) = (&Fibers::new(3, 64 << 10).unwrap(), &RefCell::new(Vec::new()));
        for fiber in 0..3 {
            let body = move || {
                let own = std::hint::black_box([fiber; 100]);
                log.borrow_mut().push((own[0], fibers.holds(own.as_ptr().addr())));
                // SAFETY: this is that fiber.
                unsafe { fibers.suspend(fiber) };
                log.borrow_mut().push((own.iter().sum(), true));
            };
            // SAFETY: each is started once, from home.
            unsafe { fibers.start(fiber, body) };
        }
        // SAFETY: both are suspended.
        [2, 1].into_iter().for_each(|fiber| unsafe { fibers.resume(fiber) });
        assert_eq!(*log.borrow(), [0, 1, 2, 200, 100].map(|sum| (sum, true)));
        assert!(Fibers::new(2, usize::MAX / 2).is_none());
    }
}
