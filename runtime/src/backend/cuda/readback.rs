//! Brings a little data to the host with a kernel that writes it across the bus, which ends sooner than CUDA's copy.

use super::{
    Device, Stream,
    background::{self, Turn},
    error::{Result, check},
    function::{Compiled, Function},
    launch::Grid,
    memory::Side,
    placement,
    source::for_gpu,
    sys,
};
use crate::driver::{Ends, Memory};
use std::{
    ffi::c_void,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// The largest download that uses the kernel. For more, the time on the bus outweighs the delay that the kernel saves.
const MOST_BYTES: usize = 64 << 10;

/// A block's threads, each of which copies a byte.
const THREADS: u32 = 1024;

/// How many small downloads go by before the kernel is compiled. That costs more than many downloads save, so it waits until the
/// program seems to make them in a loop.
const FIRST_USE: u64 = 7;

const HEADER: &str = ".version 8.0\n.target sm_70\n.address_size 64\n";

const KERNEL: &str = ".visible .entry read_back(.param .u64 to, .param .u64 from, .param .u32 bytes)
{
    .reg .pred %is_past;
    .reg .b16 %byte;
    .reg .b32 %bytes, %block, %threads, %thread;
    .reg .b64 %to, %from, %index;
    ld.param.u64 %to, [to];
    ld.param.u64 %from, [from];
    ld.param.u32 %bytes, [bytes];
    mov.u32 %block, %ctaid.x;
    mov.u32 %threads, %ntid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %thread, %block, %threads, %thread;
    setp.ge.u32 %is_past, %thread, %bytes;
    @%is_past ret;
    cvt.u64.u32 %index, %thread;
    add.u64 %to, %to, %index;
    add.u64 %from, %from, %index;
    ld.global.u8 %byte, [%from];
    st.global.u8 [%to], %byte;
    ret;
}
";

/// A GPU's count of small downloads and, once it is compiled, the kernel with its memory. Those are never freed.
#[derive(Default)]
pub(super) struct Readback {
    requests: AtomicU64,
    /// With it is whether it overlaps.
    compiled: OnceLock<(Compiled, bool)>,
    loaded: OnceLock<Option<Loaded>>,
}

struct Loaded {
    function: Function,
    overlaps: bool,
    /// Pinned host memory, which one download uses at a time.
    staging: Mutex<usize>,
}

fn compile(device: &Device) -> (Compiled, bool) {
    let (ptx, traits) = for_gpu(HEADER, KERNEL, device);
    (Compiled::new(ptx, device), traits.overlaps)
}

impl Loaded {
    fn new(&(ref compiled, overlaps): &(Compiled, bool), device: &'static Device) -> Result<Loaded> {
        let function = compiled.load(device)?.function("read_back", false)?;
        let staging = Mutex::new(device.allocate(Memory::Host, MOST_BYTES, 1, Ends::Hidden)? as _);
        Ok(Loaded { function, overlaps, staging })
    }
}

impl Stream {
    /// Does a program's small copy to ordinary memory by a quicker way than CUDA's, if there is one, and returns whether
    /// it did. CUDA too makes the caller wait for such a copy.
    ///
    /// # Safety
    /// Both ranges are valid.
    pub(super) unsafe fn try_read_back(&self, to: usize, from: usize, bytes: usize) -> Result<bool> {
        let device = self.device();
        if !(1..=MOST_BYTES).contains(&bytes)
            || self.is_borrowed
            || self.is_timed()
            || device.side(to)? != Side::Ordinary
        {
            return Ok(false);
        }
        if device.hardware.concurrent_shared_memory && placement::is_on_host(from, bytes) {
            self.synchronize()?;
            unsafe { (to as *mut u8).copy_from(from as _, bytes) };
            return Ok(true);
        }
        // The kernel would have to wait for room beside another stream's, which a copy need not.
        let _current = device.enter()?;
        let suits = device.holds(from)? && device.activity.is_alone(self);
        suits.then(|| unsafe { self.read_back(to as _, from as _, bytes) }).transpose().map(|_| suits)
    }

    /// Copies from this GPU's memory to the host after the stream's work, and waits for that.
    ///
    /// # Safety
    /// Both ranges are valid.
    pub unsafe fn read_back(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        let (device, is_small) = (self.device(), (1..=MOST_BYTES).contains(&bytes));
        if is_small && device.readback.requests.fetch_add(1, Relaxed) == FIRST_USE {
            background::run(Turn::Spare, || _ = device.readback.compiled.set(compile(device)));
        }
        // Another thread's download may hold the lock while it waits behind a long kernel, so this does not wait for
        // it.
        if let Some(Loaded { function, overlaps, staging }) =
            device.readback.loaded.get().filter(|_| is_small).and_then(Option::as_ref)
            && let Ok(held) = staging.try_lock()
        {
            let (staging, count) = (*held, bytes as u32);
            let mut parameters = [&raw const staging as *mut c_void, &raw const from as _, &raw const count as _];
            let (blocks, threads) = ([count.div_ceil(THREADS), 1, 1], [count.min(THREADS), 1, 1]);
            let grid = Grid { blocks, threads, local_bytes: 0, overlaps: *overlaps };
            let _current = device.enter()?;
            // SAFETY: the kernel takes these three, and the lock keeps the staging memory ours.
            unsafe {
                grid.launch(self, function.handle, &mut parameters)?;
                check(sys::cuStreamSynchronize(self.handle))?;
                to.copy_from_nonoverlapping(staging as _, bytes);
            }
            return Ok(());
        }
        unsafe { self.copy_run(to, from, bytes) }.and_then(|()| self.synchronize())?;
        if let (Some(compiled), None) = (device.readback.compiled.get(), device.readback.loaded.get()) {
            let _current = device.enter()?;
            device.activity.refresh(self);
            device.activity.if_idle(|| device.readback.loaded.get_or_init(|| Loaded::new(compiled, device).ok()));
        }
        Ok(())
    }
}
