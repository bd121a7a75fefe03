//! The engine on rows in memory, against the oracle and against scikit-learn. It builds without polars or wgpu.

mod binned;
mod cancellation;
mod errors;
mod huge_counts;
mod huge_logits;
mod merging;
mod oracle;
mod properties;
mod sizes;
mod sklearn;
mod spilling;
