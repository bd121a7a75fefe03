//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Every metric is a function of the *tally*: how much positive and negative weight sits at each
//! distinct score. Backends count rows into a tally, and this crate alone turns it into metrics.

#![forbid(unsafe_code)]

mod batch;
pub mod binned;
mod block;
mod census;
mod error;
pub mod fold;
pub mod key;
mod masses;
mod quiet;
mod report;
mod settings;
pub mod spill;
pub mod state;
pub mod tally;

pub use batch::{Batch, Scores};
pub use block::Block;
pub use census::Census;
pub use error::Error;
pub use masses::{Masses, Sum};
pub use quiet::quietly;
pub use report::{Best, Bounds, Evaluation, Metric, Point, PointMetric, point};
pub use settings::Settings;
