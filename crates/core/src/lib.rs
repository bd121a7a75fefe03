//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Every metric is a function of the *tally*: how much positive and negative weight sits at each
//! distinct score. Backends count rows into a tally, and this crate alone turns it into metrics.

#![forbid(unsafe_code)]

mod batch;
pub mod binned;
mod block;
pub mod distributed;
mod entries;
mod error;
mod flags;
pub mod fold;
mod gauc;
mod kept_batch;
pub mod key;
mod keyed_rows;
mod lanes;
pub mod memory;
mod notes;
pub mod provenance;
mod quiet;
mod radix_sort;
mod row_counts;
pub mod segments;
pub mod shuffle;
mod slice_index;
pub mod state;
mod sum;
pub mod sweep;
pub mod tally;
mod trials;
pub mod tuning;
pub mod units;

pub use batch::{Batch, Scores};
pub use block::Block;
use entries::Distinct;
pub use entries::{Group, NarrowWeighted, Weighted};
pub use error::Error;
pub use flags::pack_flags;
pub use gauc::{Gauc, GaucSpread, GaucSums, KeptGroup, Owner, User, UserInCluster};
pub use kept_batch::{KeptBatch, OwnedBatch};
pub use keyed_rows::{KeptUsers, KeyedRows, RowUsers, Searched};
pub use quiet::quietly;
pub use row_counts::RowCounts;
pub use slice_index::{SliceFinder, SliceIndex, SliceKey, WHOLE};
pub use sum::Sum;
pub use trials::Trials;

/// A poisoned lock means that a panic is already on its way to the caller.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
