//! Says which kernel was running when a thread crashed, and then lets the signal take the course that it had.
//!
//! The handlers are installed at the first launch, in front of those that the program has by then. Each keeps the flags
//! and the mask of the one before it. All that runs in a handler is async-signal-safe.

use attrrt_abi::{Identifiers, Kernel, Shape, cpu::turned};
use libc::{c_int, c_void, sigaction, siginfo_t};
use std::{
    cell::Cell,
    io::{self, Cursor, Write},
    mem, ptr,
    sync::{
        Once, OnceLock,
        atomic::{AtomicU8, Ordering::SeqCst},
    },
};

const SIGNALS: [(c_int, &str); 4] =
    [(libc::SIGSEGV, "SIGSEGV"), (libc::SIGBUS, "SIGBUS"), (libc::SIGFPE, "SIGFPE"), (libc::SIGILL, "SIGILL")];

/// The size of the stack on which a thread handles the overflow of its own. The program's handlers may use it too.
const SIGNAL_STACK_BYTES: usize = 256 << 10;

/// A longer name or place is cut off.
const MOST_CHARACTERS: usize = 400;

/// Leads to each thread's [`Thread`]. The first use of a `thread_local!` may allocate, which a handler must not.
static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();

static FORMER: OnceLock<[sigaction; SIGNALS.len()]> = OnceLock::new();

/// What a thread that has run a kernel is doing.
struct Thread {
    launch: Cell<Option<Launch>>,
    /// The first of the positions that it runs, and how many follow along x.
    stretch: Cell<([u64; 3], u64)>,
    /// The stack for signals that was made for it, or null.
    signal_stack: *mut c_void,
}

#[derive(Clone, Copy)]
struct Launch {
    ids: *const Identifiers,
    shape: Shape,
    turned_axis: u8,
    counts_groups: bool,
}

/// Marks the calling thread as running a kernel, until it is dropped.
pub struct Running<'a>(Option<&'a Thread>);

impl<'a> Running<'a> {
    /// `shape` and the positions are as the code sees them, which has exchanged x and `turned_axis`.
    #[inline]
    pub fn start(kernel: &'a Kernel, shape: &Shape, turned_axis: u8, counts_groups: bool) -> Self {
        let thread = this_thread().or_else(adopt_thread);
        if let Some(thread) = thread {
            thread.launch.set(Some(Launch { ids: &kernel.ids, shape: *shape, turned_axis, counts_groups }));
        }
        Running(thread)
    }

    /// Notes that `count` positions along x come next.
    #[inline]
    pub fn at(&self, first: [u64; 3], count: u64) {
        self.0.inspect(|thread| thread.stretch.set((first, count)));
    }
}

impl Drop for Running<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.inspect(|thread| thread.launch.set(None));
    }
}

#[inline]
fn this_thread<'a>() -> Option<&'a Thread> {
    // SAFETY: the value is null or this thread's own record, which lasts until the thread ends.
    unsafe { libc::pthread_getspecific(*KEY.get()?).cast::<Thread>().as_ref() }
}

#[cold]
fn adopt_thread<'a>() -> Option<&'a Thread> {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(install);
    let key = *KEY.get()?;
    let thread = Thread { launch: Cell::new(None), stretch: Cell::default(), signal_stack: add_signal_stack() };
    // SAFETY: the key's destructor takes such a box.
    unsafe { libc::pthread_setspecific(key, Box::into_raw(Box::new(thread)).cast()) };
    this_thread()
}

fn current_signal_stack() -> libc::stack_t {
    let mut stack = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: it only writes the result.
    unsafe { libc::sigaltstack(ptr::null(), &mut stack) };
    stack
}

/// Gives the calling thread a stack for signals, unless it has one.
fn add_signal_stack() -> *mut c_void {
    if current_signal_stack().ss_flags & libc::SS_DISABLE == 0 {
        return ptr::null_mut();
    }
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and stays until `release_thread` has taken it from the thread.
    unsafe {
        let start = libc::mmap(ptr::null_mut(), SIGNAL_STACK_BYTES, access, flags, -1, 0);
        if start == libc::MAP_FAILED {
            return ptr::null_mut();
        }
        libc::sigaltstack(&libc::stack_t { ss_sp: start, ss_flags: 0, ss_size: SIGNAL_STACK_BYTES }, ptr::null_mut());
        start
    }
}

unsafe extern "C" fn release_thread(thread: *mut c_void) {
    // SAFETY: `adopt_thread` made the box and the mapping, and the thread is ending.
    unsafe {
        let (own, current) = (Box::from_raw(thread.cast::<Thread>()).signal_stack, current_signal_stack());
        let none = libc::stack_t { ss_flags: libc::SS_DISABLE, ..current };
        if !own.is_null() && (current.ss_sp != own || libc::sigaltstack(&none, ptr::null_mut()) == 0) {
            libc::munmap(own, SIGNAL_STACK_BYTES);
        }
    }
}

fn install() {
    let mut key = 0;
    // SAFETY: the destructor lasts as long as this library, which is never unloaded.
    if unsafe { libc::pthread_key_create(&mut key, Some(release_thread)) } != 0 {
        return;
    }
    KEY.get_or_init(|| key);
    // SAFETY: zeroes are a valid action, and the call only writes the result.
    let read = |(signal, _)| unsafe {
        let mut action = mem::zeroed();
        sigaction(signal, ptr::null(), &mut action);
        action
    };
    for ((signal, _), former) in SIGNALS.into_iter().zip(FORMER.get_or_init(|| SIGNALS.map(read))) {
        let flags = match former.sa_sigaction {
            libc::SIG_IGN => continue,
            libc::SIG_DFL => libc::SA_ONSTACK,
            _ => former.sa_flags,
        };
        let action =
            sigaction { sa_sigaction: handle as *const () as _, sa_flags: flags | libc::SA_SIGINFO, ..*former };
        // SAFETY: the handler has the type that the flag says.
        unsafe { sigaction(signal, &action, ptr::null_mut()) };
    }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let Some(index) = SIGNALS.iter().position(|each| each.0 == signal) else { return };
    let Some(former) = FORMER.get().map(|all| &all[index]) else { return };
    // SAFETY: the system passed `info`, and `former` is what the program had installed.
    unsafe {
        // A handler that the program installed later may call this one, or put it back, in a way that gives it none.
        let known = info.as_ref().filter(|info| info.si_signo == signal);
        let (code, address) = known.map_or((libc::SI_TKILL, 0), |info| (info.si_code, info.si_addr().addr()));
        let (is_fault, is_fatal) = (code > 0, former.sa_sigaction == libc::SIG_DFL);
        // Such a handler may also raise the signal again.
        if let Some(thread) = this_thread().filter(|_| is_fault || code == libc::SI_TKILL) {
            let has_address = is_fault && code != libc::SI_KERNEL && matches!(signal, libc::SIGSEGV | libc::SIGBUS);
            report(thread, SIGNALS[index].1, has_address.then_some(address), is_fatal);
        }
        if is_fatal {
            // A fault happens again on the return, so that a core dump shows it as it was.
            sigaction(signal, former, ptr::null_mut());
            if !is_fault {
                libc::raise(signal);
            }
        } else if former.sa_flags & libc::SA_SIGINFO != 0 {
            type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
            mem::transmute::<usize, Handler>(former.sa_sigaction)(signal, info, context);
        } else {
            mem::transmute::<usize, unsafe extern "C" fn(c_int)>(former.sa_sigaction)(signal);
        }
    }
}

/// Prints the line, if the thread runs a kernel. Several threads may crash at once, and a program's handler may mend any
/// number of faults. So there is at most one line for the signals that go to a handler, and one for those that do not.
fn report(thread: &Thread, signal: &str, address: Option<usize>, is_fatal: bool) {
    const UNWRITTEN: u8 = 0;
    const WRITING: u8 = 1;
    const WRITTEN: u8 = 2;
    static STATES: [AtomicU8; 2] = [const { AtomicU8::new(UNWRITTEN) }; 2];
    let (Some(launch), state) = (thread.launch.get(), &STATES[usize::from(is_fatal)]) else { return };
    // SAFETY: it gives the address of this thread's `errno`, which the interrupted code may be about to read.
    let (errno, saved) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
    if state.compare_exchange(UNWRITTEN, WRITING, SeqCst, SeqCst).is_ok() {
        let mut line = Cursor::new([0; 2048]);
        _ = describe(&mut line, signal, address, &launch, thread.stretch.get());
        let length = (line.position() as usize).min(line.get_ref().len() - 1);
        line.get_mut()[length] = b'\n';
        // SAFETY: the buffer has that many bytes.
        unsafe { libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), length + 1) };
        state.store(WRITTEN, SeqCst);
    }
    // This thread must not end the process before another has written the line, but waits for at most a second.
    for _ in (0..1000).take_while(|_| state.load(SeqCst) == WRITING) {
        // SAFETY: with no files it only sleeps.
        unsafe { libc::poll(ptr::null_mut(), 0, 1) };
    }
    // SAFETY: as above.
    unsafe { errno.write(saved) };
}

fn describe(
    line: &mut impl Write,
    signal: &str,
    address: Option<usize>,
    launch: &Launch,
    (first, count): ([u64; 3], u64),
) -> io::Result<()> {
    // SAFETY: a kernel outlasts its launches.
    let Identifiers { name, location, .. } = unsafe { &*launch.ids };
    write!(line, "attrcc: {signal}")?;
    address.map_or(Ok(()), |address| write!(line, " at address {address:#x}"))?;
    write!(line, " in kernel {name:.MOST_CHARACTERS$}")?;
    if !location.is_empty() {
        write!(line, ", launched at {location:.MOST_CHARACTERS$}")?;
    }
    let sizes = turned(launch.shape.global, launch.turned_axis);
    let axes = sizes.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
    let place = |line: &mut dyn Write, along: u64| {
        let (position, offset) = ([first[0] + along, first[1], first[2]], launch.shape.offset);
        let id = [0, 1, 2].map(|axis| position[axis].wrapping_add(if launch.counts_groups { 0 } else { offset[axis] }));
        for (dimension, index) in turned(id, launch.turned_axis)[..axes].iter().rev().enumerate() {
            write!(line, "{}{index}", if dimension == 0 { " {" } else { ", " })?;
        }
        write!(line, "}}")
    };
    let unit = if launch.counts_groups { "work-group" } else { "work-item" };
    if count <= 1 {
        write!(line, ", in {unit}")?;
        return place(line, 0);
    }
    write!(line, ", in one of the {unit}s")?;
    place(line, 0)?;
    write!(line, " to")?;
    place(line, count - 1)
}
