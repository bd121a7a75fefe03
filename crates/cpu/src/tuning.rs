//! The sizes of the pieces that rows are counted in. Tests take them from here, to try each from both sides.

/// Few enough to stay in the second-level cache from one pass to the next.
pub const STRIPE_ROWS: usize = 1 << 14;

/// Keys are made this many at a time, in a loop that vectorizes, and then scattered one by one.
pub const CHUNK: usize = 512;

/// Large enough to repay the lock of a flush, small enough that busy buckets stay in cache.
pub const BUCKET_BYTES: usize = 1024;

pub const BUCKETS: usize = 8192;

/// Rows of 4 bytes or more move to buckets of this size where memory allows. A flush waits for lines that other cores
/// hold, so fewer of them count float64 rows in a quarter less time.
pub const LARGE_BUCKET_BYTES: usize = 4096;

/// A thread's buckets grow once it has counted this many rows, which repays the clearing of their memory.
pub const LARGE_BUCKETS_AT: usize = 1 << 20;

/// Up to here, one thread sorts the rows of a comparison, which spares them the megabytes of two tallies and two shuffles.
pub const SORTED_PAIRS: usize = 1 << 17;

/// The most that a thread takes to count slices by the binned method: enough for some thousands of them.
pub const SLICE_TABLE_BYTES: usize = 128 << 20;
