//! The sizes of the pieces that rows are counted in. Tests take them from here, to try each from both sides.

/// Few enough to stay in the second-level cache from one pass to the next.
pub const STRIPE_ROWS: usize = 1 << 14;

/// Keys are made this many at a time, in a loop that vectorizes, and then scattered one by one.
pub const CHUNK: usize = 512;

/// Large enough to repay the lock of a flush, small enough that busy buckets stay in cache.
pub const BUCKET_BYTES: usize = 1024;

pub const BUCKETS: usize = 8192;
