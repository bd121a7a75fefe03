//! Divides a memory budget between what a run needs whatever its rows, and its tallies.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

const PROGRAM_BYTES: usize = 24 << 20;
/// For decoding a batch, or for sorting and merging one range of float64 rows.
const THREAD_BYTES: usize = 40 << 20;
/// A thread's scatter buffers.
const THREAD_BYTES_PER_SCORE: usize = 9 << 20;

pub(crate) struct Memory {
    bytes: usize,
    pub(crate) threads: usize,
}

impl Memory {
    /// Unless their number is given, threads take at most half of the budget.
    pub(crate) fn new(bytes: Option<u64>, threads: Option<usize>, scores: usize) -> Self {
        let bytes = usize::try_from(bytes.unwrap_or_else(default_bytes)).unwrap_or(usize::MAX);
        let affordable = bytes / 2 / (THREAD_BYTES + scores.max(1) * THREAD_BYTES_PER_SCORE);
        Self { bytes, threads: threads.unwrap_or_else(|| affordable.clamp(1, rayon::current_num_threads())) }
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
        (self.bytes < self.overhead(scores))
            .then(|| format!("the buffers of this run can take {needed} MB, which is more than --memory"))
    }
}

/// Half of what the machine has, or of what this process's control group allows.
fn default_bytes() -> u64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    *BYTES.get_or_init(|| {
        let Ok(mut system) = System::new() else { return u64::MAX };
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
            system.refresh_processes_specifics(
                ProcessesToUpdate::Some(&[pid]),
                false,
                ProcessRefreshKind::nothing(),
            );
            system.process(pid)?.cgroup_limits()
        });
        let limits =
            [own_group, system.cgroup_limits()].into_iter().flatten().map(|limits| limits.total_memory);
        limits
            .chain([system.total_memory()])
            .filter(|&bytes| bytes > 0)
            .min()
            .map_or(u64::MAX, |bytes| bytes / 2)
    })
}
