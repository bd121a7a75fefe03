//! The metrics of scikit-learn's functions, by its conventions where they differ from bineval's own.

mod decisions;
mod scores;

pub use decisions::DecisionCounts;
pub use scores::{CurveColumns, ScoredRows};
