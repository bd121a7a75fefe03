//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Turns a request and its rows into a report. Every way in takes the same three steps:
//!
//! 1. `Job::check` refuses what cannot be done, before any row is read.
//! 2. A short loop feeds rows and saved states to an `Aggregator`.
//! 3. The aggregator folds its counts into results, or saves or packs them.
//!
//! The loops are in [`arrays`], [`Accumulator`], `inputs` and `distributed`.

#![forbid(unsafe_code)]

mod accumulator;
mod aggregator;
pub mod arrays;
mod capabilities;
mod counter;
#[cfg(feature = "loader")]
mod discovery;
#[cfg(feature = "loader")]
pub mod distributed;
#[cfg(feature = "loader")]
pub mod inputs;
mod job;
mod memory_limits;
mod runtime;
pub mod scikit_learn;
#[cfg(feature = "loader")]
mod state_file;

pub use accumulator::{Accumulator, Shape};
pub use runtime::RunContext;

fn usage_error(message: impl std::fmt::Display) -> bineval_model::Error {
    bineval_model::Error::new(bineval_model::ErrorKind::Usage, message)
}
