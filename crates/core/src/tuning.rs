//! The sizes at which the tally changes course. Tests take them from here, to try each from both sides.

use crate::key::PAGE_KEYS;

/// Small enough that a block and the terms made from it stay in the first-level cache.
pub const BLOCK: usize = 256;

pub const LIST_CHUNK_BYTES: usize = 16 << 10;

/// A list of this length takes as many bytes as a table.
pub const FIRST_COUNT_AT: usize = 2 * PAGE_KEYS;

/// Rows wait even where there is a table, so that each of its cache lines is fetched for several.
pub const LATER_COUNT_AT: usize = PAGE_KEYS;

/// Rounded scores repeat, so rows are sorted early to find out whether they collapse.
pub const SHORT_RUN: usize = 1 << 14;

/// For scores that do not repeat. This bounds the memory that one thread needs to sort.
pub const LONG_RUN: usize = 1 << 19;

/// A run is collapsed when that leaves at most one group for this many rows.
pub const COLLAPSE_RATIO: usize = 4;

/// A page with more sorted entries than this is split, so that ranges stay small and even.
pub const RANGE_ENTRIES: usize = 1 << 18;

/// Past this many rows, reading every cell costs less than noting each row's.
pub const DENSE_ROWS: usize = 1 << 14;

/// Fewer rows do not repay the making of a grid.
pub const GRID_ROWS: usize = PAGE_KEYS / 4;

/// A class this many times rarer than the other gets as many buckets to a rung, so that most have none.
pub const SPARSE_LADDER: usize = 8;
