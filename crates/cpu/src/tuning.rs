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

/// Up to here, one thread sorts the kept rows of a slice, which spares them the megabytes of tallies and a shuffle.
pub const SORTED_PAIRS: usize = 1 << 17;

/// The most that a thread takes to count slices by the binned method: enough for some thousands of them.
pub const SLICE_TABLE_BYTES: usize = 128 << 20;

/// Up to this many scores of positives, one table gives the ranks of every row. Lookups in a larger one wait for memory
/// longer than it takes to bring the rows to each stretch of it.
pub const ONE_RANK_TABLE: usize = 1 << 22;

/// Kept rows are ranked this many at a time by one table, which keeps their ranks in cache.
pub const CACHED_CHUNK_ROWS: usize = 1 << 13;

/// Without one table, a chunk is cut into hundreds of pieces, each of which must repay a read from disk.
pub const STORED_CHUNK_ROWS: usize = 1 << 18;
