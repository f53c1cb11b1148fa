//! The host memory into which a kernel writes what it prints through a `sycl::stream`.

use super::block::Block;
use crate::{device::Device, driver::Memory, error::Result, printing};
use std::slice;

/// A count of the bytes used, then `capacity` bytes.
pub struct Text {
    pub block: Block,
    pub capacity: usize,
}

unsafe extern "C" {
    /// The stream of `printf`, which `std::cout` shares.
    static stdout: *mut libc::FILE;
}

impl Text {
    const HEADER: usize = size_of::<u64>();

    pub fn new(device: &Device, capacity: usize) -> Result<Text> {
        let bytes = capacity.saturating_add(Text::HEADER);
        let block = Block::new(device, Memory::Host, bytes, 0)?;
        // SAFETY: the block is host memory of that size.
        unsafe { (block.address as *mut u8).write_bytes(0, bytes) };
        Ok(Text { block, capacity })
    }

    /// The size of its block.
    pub fn bytes(&self) -> usize {
        self.capacity + Text::HEADER
    }

    /// Writes the text to standard output, once its kernel is complete.
    pub fn print(&self) {
        // SAFETY: only the block's own bytes are read, and `fwrite` gets the length of its text.
        unsafe {
            let used = (self.block.address as *const usize).read().min(self.capacity);
            let text = printing::render(slice::from_raw_parts((self.block.address + Text::HEADER) as _, used));
            libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
            libc::fflush(stdout);
        }
    }
}
