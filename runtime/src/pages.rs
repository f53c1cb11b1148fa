//! Huge pages for large allocations.

/// The size of x86-64's transparent huge pages.
pub const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages within an allocation, if it holds a whole one wherever it starts.
pub fn prefer_huge(start: usize, bytes: usize) {
    if bytes >= 2 * HUGE_PAGE {
        let first = start.next_multiple_of(HUGE_PAGE);
        // SAFETY: this is advice about whole pages of the allocation; it does no harm if it is refused.
        unsafe { libc::madvise(first as _, (start + bytes - first) / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE) };
    }
}
