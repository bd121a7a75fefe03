//! The sizes of a device's buffers. Tests shrink them, to reach with a few rows what otherwise takes billions.

use bineval_core::key::PAGE_KEYS;

/// Rows in memory are sent this many at a time. Each stripe takes locks that all threads share.
pub const STRIPE_ROWS: usize = 1 << 17;

/// The ring has this many slots beside the one that each counter fills.
pub(crate) const SLOTS_IN_FLIGHT: usize = 3;
/// The counters of one class in one page.
pub(crate) const TABLE_BYTES: u64 = 4 * PAGE_KEYS as u64;

const MOST_STAGING_BYTES: u64 = 80 << 20;
/// Beside tables, a counter takes up to this many slots of the device: for a hash table, and the list of its entries.
const DEVICE_SLOTS_PER_COUNTER: u64 = 20;
const MOST_READERS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// One upload. A dispatch over a few of them is far from the 2 s at which Windows resets a GPU.
    pub slot_bytes: u64,
    /// The threads that take counts back.
    pub readers: usize,
    /// Counters are 32 bits wide, so they are drained before they have taken more rows than this.
    pub rows_per_drain: u64,
    /// One buffer of the exact method's tables, and all of one score's together.
    pub shelf_bytes: u64,
    pub table_bytes: u64,
    /// One class of a page gets a table once it has this many rows.
    pub busy_side_rows: u32,
    /// Both only where the adapter can.
    pub uses_subgroups: bool,
    pub times_kernels: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            slot_bytes: 16 << 20,
            readers: std::thread::available_parallelism().map_or(1, usize::from).min(MOST_READERS),
            rows_per_drain: u32::MAX.into(),
            shelf_bytes: 128 << 20,
            table_bytes: 1 << 30,
            busy_side_rows: 256,
            uses_subgroups: true,
            times_kernels: false,
        }
    }
}

impl Tuning {
    /// For so many counters at once, which divide the buffers that one would have between them.
    pub fn for_run(counters: usize, threads: usize, memory_limit: u64, shares_host_memory: bool) -> Self {
        let most = Self::default();
        let on_device = |bytes: u64| {
            (if shares_host_memory { bytes.min(memory_limit / 8) } else { bytes }) / counters.max(1) as u64
        };
        let by_staging = MOST_STAGING_BYTES.min(memory_limit / 16) / (counters + SLOTS_IN_FLIGHT + 1) as u64;
        let by_device = on_device(DEVICE_SLOTS_PER_COUNTER * most.slot_bytes) / DEVICE_SLOTS_PER_COUNTER;
        Self {
            slot_bytes: by_staging.min(by_device).max(64 << 10),
            readers: threads.min(MOST_READERS),
            table_bytes: on_device(most.table_bytes),
            ..most
        }
    }

    /// What one reader takes back at a time.
    pub(crate) fn read_bytes(&self) -> u64 {
        (self.slot_bytes / 4).max(TABLE_BYTES)
    }

    /// The host's buffers that all counters share. Each counter reserves one more slot.
    pub fn staging_bytes(&self) -> u64 {
        SLOTS_IN_FLIGHT as u64 * self.slot_bytes + self.readers as u64 * self.read_bytes()
    }
}
