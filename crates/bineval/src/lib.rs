//! Exact metrics for binary classifiers, on billions of rows.
//!
//! There are four ways in:
//!
//! - [`evaluate`], [`compare`], [`roc_auc`] and [`confusion`] take arrays that are already in memory.
//! - `Rows` takes a table of slices, Arrow batches or a polars data frame, with weights, slices and groups
//!   (feature `loader`).
//! - An [`Accumulator`] takes rows a batch at a time, merges with others, and saves its state.
//! - `evaluate_files`, `compare_files`, `discover_files`, `find_thresholds` and `trace_curves` stream Parquet, Arrow,
//!   NDJSON and delimited text (feature `loader`).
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
//! A label of `true` is the positive class. Work runs on the current [rayon](https://docs.rs/rayon) pool, unless
//! [`Options::threads`] asks for another size.

#![warn(missing_docs)]

mod accumulator;
mod arrays;
#[cfg(feature = "loader")]
mod column;
#[cfg(feature = "loader")]
mod files;
#[cfg(feature = "render")]
mod rendering;
#[cfg(feature = "loader")]
mod rows;
mod score;

pub use accumulator::Accumulator;
pub use arrays::{compare, confusion, evaluate, roc_auc};
pub use bineval_model::{
    Backend, Best, Bounds, Comparison, CurveKind, CurvePoint, Delta, EceBinning, Error, ErrorKind,
    Evaluation, GaucWeight, Interval, Method, Metric, Options, Point, PointMetric, Slice, Verdict,
    WeightKind,
};
#[cfg(feature = "loader")]
pub use bineval_model::{
    Choice, Curve, Files, Finding, FindingReport, Goal, JoinCounts, Progress, Report, Run, TableFormat,
    TableVersion, Unmatched,
};
#[cfg(feature = "loader")]
pub use column::{Column, Value};
#[cfg(feature = "loader")]
pub use files::{compare_files, discover_files, evaluate_files, find_thresholds, trace_curves};
#[cfg(feature = "render")]
pub use rendering::{Format, Render};
#[cfg(feature = "loader")]
pub use rows::Rows;
pub use score::Score;
