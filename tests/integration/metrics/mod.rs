//! The engine against the oracle and against scikit-learn.

pub(crate) mod check;
pub(crate) mod data;
mod errors;
mod huge_counts;
mod huge_logits;
mod oracle;
mod properties;
pub(crate) mod shapes;
mod sizes;
mod sklearn;
pub(crate) mod strategies;
