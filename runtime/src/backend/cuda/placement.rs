//! Where small shared allocations live.
//!
//! A reduction's result that the host reads after each launch would cost two page faults a launch, so it is kept on
//! the host and the GPU writes it across the bus. Any heavier use is far too slow there. So this ends for good once a
//! launch may use the allocation in another way, which any kernel may that follows pointers that it loads.

use super::{
    Stream,
    error::Result,
    sys::{self, CUmem_advise::*},
};
use crate::sync::Lock;
use attrrt_abi::nvptx::Code;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

/// The unit in which shared memory moves.
pub(super) const PAGE: usize = 4096;
/// Shared allocations up to this size may be a reduction's result. Each gets a page, so that it can be placed alone.
const SCALAR: usize = 64;
/// The most that get a page, which bounds the memory that this wastes to 1 MiB.
const MOST_SCALARS: usize = 256;
/// The driver's `CU_DEVICE_CPU`.
const HOST: sys::CUdevice = -1;

struct Scalars {
    pages: BTreeSet<u64>,
    /// The pages that have had no heavy use, and for each that is kept on the host, the GPU that writes to it.
    light: BTreeMap<u64, Option<sys::CUdevice>>,
}

static SCALARS: Lock<Scalars> = Lock::new(Scalars { pages: BTreeSet::new(), light: BTreeMap::new() });
/// Whether any page is light, so that most launches need not look.
static ANY_LIGHT: AtomicBool = AtomicBool::new(false);

/// What a launch does with memory.
pub(super) struct Uses<'a> {
    pub code: &'a Code,
    pub block: &'a [u8],
    pub follows_pointers: bool,
    pub is_single: bool,
}

pub(super) fn has_page_for(bytes: usize) -> bool {
    bytes <= SCALAR && SCALARS.lock().pages.len() < MOST_SCALARS
}

pub(super) fn add(page: u64) {
    let mut scalars = SCALARS.lock();
    scalars.pages.insert(page);
    scalars.light.insert(page, None);
    ANY_LIGHT.store(true, Relaxed);
}

/// Forgets an allocation and withdraws its advice, which the driver would otherwise apply to the page's next owner.
pub(super) fn remove(address: u64) {
    let mut scalars = SCALARS.lock();
    scalars.pages.remove(&address);
    scalars.release(address);
}

/// Whether some bytes lie in a page that is kept on the host.
pub(super) fn is_on_host(address: usize, bytes: usize) -> bool {
    let page = (address & !(PAGE - 1)) as u64;
    ANY_LIGHT.load(Relaxed)
        && address % PAGE + bytes <= PAGE
        && SCALARS.lock().light.get(&page).is_some_and(Option::is_some)
}

/// Gives or withdraws the advice to keep a page on the host and mapped on a GPU. A refusal is ignored, since it costs
/// only speed. A device is current.
fn advise(page: u64, gpu: sys::CUdevice, [location, access]: [sys::CUmem_advise; 2]) {
    unsafe { (sys::cuMemAdvise(page, PAGE, location, HOST), sys::cuMemAdvise(page, PAGE, access, gpu)) };
}

impl Scalars {
    /// Leaves a page to the driver, and returns whether it was kept on the host.
    fn release(&mut self, page: u64) -> bool {
        let gpu = self.light.remove(&page).flatten();
        ANY_LIGHT.store(!self.light.is_empty(), Relaxed);
        gpu.map(|gpu| advise(page, gpu, [CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, CU_MEM_ADVISE_UNSET_ACCESSED_BY]))
            .is_some()
    }
}

/// Places the small shared allocations to suit a launch. The stream's device is current.
#[inline]
pub(super) fn suit(stream: &Stream, uses: &Uses) -> Result<()> {
    if ANY_LIGHT.load(Relaxed) { place(stream, uses) } else { Ok(()) }
}

/// The same for a graph with a kernel that follows pointers. Its other kernels were seen to when it was loaded.
pub(super) fn release_all(stream: &Stream) -> Result<()> {
    match ANY_LIGHT.load(Relaxed) {
        true => place(stream, &Uses { code: &Code::default(), block: &[], follows_pointers: true, is_single: false }),
        false => Ok(()),
    }
}

fn place(stream: &Stream, &Uses { code, block, follows_pointers, is_single }: &Uses) -> Result<()> {
    let mut scalars = SCALARS.lock();
    let mut heavy = Vec::from_iter(scalars.light.keys().copied().take_while(|_| follows_pointers));
    for (offset, word) in (0..).step_by(8).zip(block.as_chunks().0).take_while(|_| !follows_pointers) {
        let page = u64::from_ne_bytes(*word) & !(PAGE as u64 - 1);
        let Some(writer) = scalars.light.get_mut(&page) else { continue };
        let is_result = code.results.contains(&offset);
        if code.contended.contains(&offset) || !is_result && !is_single {
            heavy.push(page);
        } else if is_result && writer.is_none() {
            let gpu = *writer.insert(stream.device().native());
            advise(page, gpu, [CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_MEM_ADVISE_SET_ACCESSED_BY]);
        }
    }
    heavy.retain(|page| scalars.release(*page));
    drop(scalars);
    // Withdrawing the advice is not enough: the GPU would keep using its mapping of the host's page, and so never fault
    // and have the page moved.
    heavy.into_iter().try_for_each(|page| stream.prefetch(page as _, 1))
}

/// Whether PTX may use memory that its arguments do not point to. The compiler gives a state space to every access
/// whose origin it can trace, so these are the accesses that have none.
/// `in_functions` tells whether the functions that it may call [have any](has_untraced).
pub(super) fn follows_pointers(entry: &str, in_functions: impl FnOnce() -> bool) -> bool {
    has_untraced(entry) || entry.contains("\tcall") && in_functions()
}

/// Whether PTX has an access without a state space.
pub(super) fn has_untraced(text: &str) -> bool {
    let is_untraced = |word: &str| {
        let mut parts = word.split(['.', ':']);
        matches!(parts.next(), Some("ld" | "ldu" | "st" | "atom" | "red"))
            && !parts.any(|part| matches!(part, "global" | "shared" | "local" | "param" | "const"))
    };
    text.split_ascii_whitespace().any(is_untraced)
}

#[cfg(test)]
mod tests {
    fn follows_pointers(entry: &str, functions: &str) -> bool {
        super::follows_pointers(entry, || super::has_untraced(functions))
    }

    #[test]
    fn only_accesses_without_a_state_space_follow_pointers() {
        let traced =
            "\tld.param.b64 %rd1, [k];\n\t@%p1 st.relaxed.gpu.global.b32 [%rd1], 0;\n\tld.shared::cta.b8 %r, [a];\n";
        let untraced = "\t@%p1 atom.add.f32 %r1, [%rd2], %r2;\n";
        assert!(!follows_pointers(traced, untraced));
        assert!(follows_pointers(untraced, "") && follows_pointers("\tld.b32 %r1, [%rd2];", ""));
        assert!(follows_pointers("\tcall.uni f, ();", untraced) && !follows_pointers("\tcall.uni f, ();", traced));
    }
}
