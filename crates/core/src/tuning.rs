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

/// Once a long run has turned out not to repeat, the next are shorter, which leaves fewer rows for each range to scan.
pub const LATER_BANDED_RUN: usize = 1 << 16;

/// Later runs of a side are sorted. Each range scans two bands of every banded run, so there must be a bound.
pub const MOST_BANDED_RUNS: usize = 128;

/// A run is collapsed when that leaves at most one group for this many rows.
pub const COLLAPSE_RATIO: usize = 4;

/// A page with more sorted entries than this is split, so that ranges stay small and even.
pub const RANGE_ENTRIES: usize = 1 << 18;

/// Below this many rows, comparing beats counting digits.
pub const RADIX_SORT_ROWS: usize = 256;

/// More rows than this would leave the cache in each pass of a sort.
pub const CACHED_SORT_ROWS: usize = 3 << 18;

/// Past this many distinct scores, clearing a whole table costs less than clearing the cell of each.
pub const DENSE_KEYS: usize = 1 << 12;

/// A tally keeps the float32 rows of this many weights in 2 bytes each. Finding a row's weight takes a pass for each.
pub const COMMON_WEIGHTS: usize = 8;

/// A class this many times rarer than the other gets as many buckets to a rung, so that most have none.
pub const SPARSE_LADDER: usize = 8;

/// An unweighted group of up to this many rows has every pair compared, which takes no branch on a score.
pub const PAIRED_ROWS: usize = 16;

/// For ROC AUC alone: under this many rows of its commoner class, a page costs less to fold than a table costs to sum.
pub const PLACE_TABLE_ROWS: usize = 1 << 12;

/// Twice this many rows of the rarer class fit 16 bits.
pub const SHORT_PLACE_ROWS: usize = u16::MAX as usize / 2;
