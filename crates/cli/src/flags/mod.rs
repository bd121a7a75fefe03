//! Flags that several commands share, and their translation into the library's terms.

mod input;
mod metrics;
mod outputs;
mod resources;

pub(crate) use input::{Input, Scores};
pub(crate) use metrics::{Metrics, Points};
pub(crate) use outputs::Outputs;
pub(crate) use resources::Resources;

/// Applies a builder method once for each value that a flag was given.
pub(crate) fn with_each<B, T>(
    builder: B,
    values: impl IntoIterator<Item = T>,
    method: impl FnMut(B, T) -> B,
) -> B {
    values.into_iter().fold(builder, method)
}
