//! What became of the rows of a join.

use serde::{Deserialize, Serialize};

/// How many rows of a join found a partner. For two samples, each count is the sum over both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinCounts {
    /// The rows of the inputs that have a partner.
    pub matched: u64,
    /// The rows of the inputs that have none.
    pub unmatched: u64,
    /// The rows of the joined side that have none.
    pub unmatched_right: u64,
}
