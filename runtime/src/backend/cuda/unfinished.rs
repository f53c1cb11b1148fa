//! What a stream's unfinished launches may write, which decides whether the next can start
//! [early](attrrt_abi::nvptx::overlap).
//!
//! An ordinary launch lets the next one begin only once all before it are complete, and an early one sooner. So the
//! unfinished launches are the last ordinary one and all since.

use super::{memory::allocations, plan::argument};
use attrrt_abi::nvptx::Code;

/// With so many pointers to compare, a launch is an ordinary one, which starts the list again.
const MOST_POINTERS: usize = 32;

#[derive(Default)]
pub struct Unfinished {
    /// Whether the stream ends in launches that write only through `written`.
    is_known: bool,
    written: Vec<u64>,
}

fn pointers<'a>(offsets: &'a [u32], block: &'a [u8]) -> impl Iterator<Item = u64> + Clone + 'a {
    offsets.iter().map(|offset| argument(block, *offset)).filter(|pointer| *pointer != 0)
}

impl Unfinished {
    /// Notes that the stream has been given work that may write anything.
    pub fn forget(&mut self) {
        self.is_known = false;
    }

    /// Whether a launch of a kernel's tuned entry may start early.
    pub fn allow(&self, code: &Code, block: &[u8]) -> bool {
        code.early_reads.as_ref().is_some_and(|reads| {
            let reads = pointers(reads, block);
            self.leave_alone(reads.clone(), allocations(reads.chain(self.written.iter().copied())))
        })
    }

    /// Whether they are known to write to no allocation that one of `reads` points into.
    fn leave_alone(&self, mut reads: impl Iterator<Item = u64>, allocation: impl Fn(u64) -> Option<u64>) -> bool {
        if !self.is_known || self.written.len() >= MOST_POINTERS {
            return false;
        }
        let mut written = [None; MOST_POINTERS];
        let written = &mut written[..self.written.len()];
        written.iter_mut().zip(&self.written).for_each(|(place, pointer)| *place = allocation(*pointer));
        !written.contains(&None) && reads.all(|read| allocation(read).is_some_and(|own| !written.contains(&Some(own))))
    }

    /// Notes a launch.
    pub fn add(&mut self, code: &Code, block: &[u8], is_early: bool) {
        if !is_early {
            self.written.clear();
        }
        self.is_known = code.writes.is_some();
        for pointer in pointers(code.writes.as_deref().unwrap_or_default(), block) {
            if !self.written.contains(&pointer) {
                self.written.push(pointer);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which launches start early, where each reads through one pointer and writes through another. The allocations are
    /// the hundreds below 10,000.
    fn early(launches: &[[u64; 2]]) -> Vec<bool> {
        let (code, mut unfinished) = (Code { writes: Some(vec![0]), ..Code::default() }, Unfinished::default());
        let launch = |&[read, written]: &[u64; 2]| {
            let is_early = unfinished.leave_alone([read].into_iter(), |at| (at < 10_000).then_some(at / 100));
            unfinished.add(&code, &written.to_ne_bytes(), is_early);
            is_early
        };
        launches.iter().map(launch).collect()
    }

    #[test]
    fn a_launch_is_early_unless_it_reads_what_an_unfinished_one_writes() {
        assert_eq!(early(&[[100, 200], [100, 200], [300, 100]]), [false, true, true]);
        assert_eq!(early(&[[100, 200], [250, 100], [100, 200]]), [false; 3]);
        assert_eq!(early(&[[100, 200], [100, 300], [200, 400], [300, 500]]), [false, true, false, true]);
    }

    #[test]
    fn foreign_memory_may_be_any() {
        assert_eq!(early(&[[100, 200], [20_000, 300], [100, 20_000], [100, 200]]), [false, false, true, false]);
    }

    #[test]
    fn the_list_stays_short() {
        let launches: Vec<_> = (0..2 * MOST_POINTERS as u64).map(|step| [100, 200 + step]).collect();
        assert_eq!(early(&launches).iter().filter(|is_early| !**is_early).count(), 2);
    }
}
