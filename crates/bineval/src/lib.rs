//! Exact metrics for binary classifiers, on billions of rows.
//!
//! There are three ways in:
//!
//! - [`evaluate`], [`roc_auc`] and [`confusion`] take slices that are already in memory.
//! - An [`Accumulator`] takes rows a batch at a time, merges with others, and saves its state.
//! - `evaluate_files` streams Parquet, Arrow, NDJSON and delimited text (feature `loader`).
//!
//! ```
//! use bineval::{Metric, Options, PointMetric};
//!
//! let labels = [false, false, true, true];
//! let scores = [0.1_f32, 0.4, 0.35, 0.8];
//! let result = bineval::evaluate(&labels, &scores, &Options::new().threshold(0.3))?;
//!
//! assert_eq!(result.metric(Metric::RocAuc), Some(0.75));
//! assert_eq!(result.thresholds[0].metric(PointMetric::Recall), Some(1.0));
//! # Ok::<(), bineval::Error>(())
//! ```
//!
//! A label of `true` is the positive class. Work runs on the current [rayon] pool, unless
//! [`Options::threads`] asks for another size.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod accumulator;
mod engine;
mod error;
#[cfg(feature = "loader")]
mod files;
#[cfg(feature = "loader")]
mod intake;
mod memory;
mod options;
#[cfg(feature = "loader")]
mod report;
mod resources;
#[cfg(feature = "loader")]
mod saving;
mod score;
mod slices;

pub use accumulator::Accumulator;
pub use bineval_core::{Best, Bounds, Evaluation, Metric, Point, PointMetric};
pub use error::Error;
#[cfg(feature = "loader")]
pub use files::{Files, Progress, evaluate_files};
pub use options::{Backend, Method, Options};
#[cfg(feature = "loader")]
pub use report::Report;
pub use score::Score;
pub use slices::{confusion, evaluate, roc_auc};
