//! Divides a memory budget between what a run needs whatever its rows, and its tallies.

use crate::memory_limits::allowed_bytes;

const PROGRAM_BYTES: usize = 24 << 20;
/// For decoding a batch, or for sorting and merging one range of float64 rows.
const THREAD_BYTES: usize = 40 << 20;
/// A thread's scatter buffers.
const THREAD_BYTES_PER_SCORE: usize = 9 << 20;

pub(crate) struct Memory {
    bytes: usize,
    pub(crate) threads: usize,
    pub(crate) needs_own_pool: bool,
}

impl Memory {
    /// The default is half of what the process may have. Unless their number is given, threads take at most half of the budget.
    pub(crate) fn new(bytes: Option<u64>, threads: Option<usize>, scores: usize) -> Self {
        let bytes = usize::try_from(bytes.unwrap_or_else(|| allowed_bytes() / 2)).unwrap_or(usize::MAX);
        let affordable = bytes / 2 / (THREAD_BYTES + scores.max(1) * THREAD_BYTES_PER_SCORE);
        // Asking for the size of rayon's global pool starts it, which a tight limit on address space cannot afford.
        let is_tight = affordable <= 1;
        let needs_own_pool = threads.is_some() || is_tight || affordable < rayon::current_num_threads();
        let by_default = || if is_tight { 1 } else { affordable.min(rayon::current_num_threads()) };
        Self { bytes, threads: threads.unwrap_or_else(by_default), needs_own_pool }
    }

    fn overhead(&self, scores: usize) -> usize {
        PROGRAM_BYTES + self.threads * (THREAD_BYTES + scores * THREAD_BYTES_PER_SCORE)
    }

    /// The allocator was measured to hold up to 1.5 bytes for each byte of a tally that is spilling.
    /// A budget too small to keep still gets an exact answer.
    pub(crate) fn for_tallies(&self, scores: usize) -> usize {
        (self.bytes.saturating_sub(self.overhead(scores)) / 5 * 3).max(self.bytes / 16)
    }

    #[cfg(feature = "loader")]
    pub(crate) fn warning(&self, scores: usize) -> Option<String> {
        let needed = self.overhead(scores).div_ceil(1_000_000);
        (self.bytes < self.overhead(scores)).then(|| {
            format!("the buffers of this run can take {needed} MB, which is more than the memory budget")
        })
    }
}
