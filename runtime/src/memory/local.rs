//! The work-group memory that a command group reserves.

use crate::checker::{self, Place};
use attrrt_abi::nvptx::ALIGNED;

#[derive(Default)]
pub struct LocalMemory {
    parts: Vec<Part>,
    bytes: usize,
}

struct Part {
    offset: usize,
    bytes: usize,
    align: usize,
    /// Where the program made its accessor, if the checker is on.
    place: Place,
}

impl LocalMemory {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The offset, the size and the place of each part.
    pub fn parts(&self) -> impl Iterator<Item = (usize, usize, Place)> {
        self.parts.iter().map(|part| (part.offset, part.bytes, part.place.clone()))
    }

    /// Returns the offset of a new part.
    pub fn reserve(&mut self, bytes: usize, align: usize) -> usize {
        self.add(bytes, align, checker::caller())
    }

    fn add(&mut self, bytes: usize, align: usize, place: Place) -> usize {
        let offset = self.bytes.checked_next_multiple_of(align.max(ALIGNED as usize)).unwrap_or(usize::MAX);
        self.bytes = offset.saturating_add(bytes.max(1));
        self.parts.push(Part { offset, bytes, align, place });
        offset
    }

    /// Moves every part up, so that the first `bytes` are free. The argument block has the parts' offsets at `places`.
    pub fn clear_front(&mut self, bytes: usize, block: &mut [u8], places: &[usize]) {
        let align = self.parts.iter().map(|part| part.align.max(ALIGNED as usize)).max().unwrap_or(1);
        let shift = bytes.checked_next_multiple_of(align).unwrap_or(usize::MAX);
        self.bytes = self.bytes.saturating_add(shift);
        self.parts.iter_mut().for_each(|part| part.offset = part.offset.saturating_add(shift));
        for &place in places {
            let slot = block[place..].first_chunk_mut().expect("the offset is in the block");
            *slot = usize::from_ne_bytes(*slot).saturating_add(shift).to_ne_bytes();
        }
    }

    /// Keeps only the parts that a kernel was given, in the order of its arguments. The argument block has their
    /// offsets at `places`.
    ///
    /// Some programs count on that order: they read a little past one accessor, into the one that they capture next.
    pub fn keep_taken(&mut self, block: &mut [u8], places: &[usize]) {
        let mut parts: Vec<(Part, Option<usize>)> =
            std::mem::take(self).parts.into_iter().map(|part| (part, None)).collect();
        for &place in places {
            let slot = block[place..].first_chunk_mut().expect("the offset is in the block");
            if let Some((part, moved)) = parts.iter_mut().find(|(part, _)| part.offset == usize::from_ne_bytes(*slot)) {
                *slot = moved.get_or_insert_with(|| self.add(part.bytes, part.align, part.place.take())).to_ne_bytes();
            }
        }
    }
}
