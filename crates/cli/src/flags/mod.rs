//! Flags that several commands share. Each group fills its part of the request.

mod input;
mod logged;
mod metrics;
mod outputs;
mod resources;

pub(crate) use input::{Input, Scores, Slicing};
pub(crate) use metrics::{CommonFlags, Metrics};
pub(crate) use outputs::Outputs;
pub(crate) use resources::Resources;
