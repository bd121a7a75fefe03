//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Every metric is a function of the *tally*: how much positive and negative weight sits at each
//! distinct score. Backends count rows into a tally, and this crate alone turns it into metrics.

#![forbid(unsafe_code)]

mod batch;
pub mod binned;
mod block;
mod class_weights;
mod condition;
pub mod distributed;
mod error;
pub mod fold;
pub mod gate;
mod gauc;
pub mod key;
mod normal;
pub mod paired;
pub mod provenance;
mod quiet;
mod report;
mod row_counts;
mod settings;
pub mod shuffle;
mod slice_index;
pub mod spill;
pub mod state;
pub mod sweep;
pub mod tally;

pub use batch::{Batch, Scores};
pub use block::Block;
pub use class_weights::{ClassWeights, Sum};
pub use error::Error;
pub use gauc::{GaucSums, Owner, User};
pub use normal::normal_quantile;
pub use quiet::quietly;
pub use report::{
    Best, Bounds, Comparison, Delta, Evaluation, Interval, Metric, Number, Plots, Point, PointMetric, Slice,
    Verdict, point, set_plots,
};
pub use row_counts::RowCounts;
pub use settings::Settings;
pub use slice_index::{SliceFinder, SliceIndex, WHOLE};

/// A poisoned lock means that a panic is already on its way to the caller.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
