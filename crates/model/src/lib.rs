//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The plain values that every other crate speaks in: a [`Request`], a [`Report`] and an [`Error`].
//!
//! The `bineval` crate offers many of these types to users, and with them every public method that they have.
//! So what only other crates need of such a type hangs on one that is not offered, as [`Measurements`] makes an
//! [`Evaluation`].

#![forbid(unsafe_code)]

mod cancellation;
mod class_weights;
mod condition;
mod costs;
mod error;
mod gate;
pub mod location;
mod metric;
mod names;
pub mod normal;
pub mod parameter;
pub mod quantity;
mod report;
pub mod request;
mod review;
mod settings;
mod snapshot;
mod student;
mod target;

pub use cancellation::{Cancellation, Cancelled};
pub use class_weights::ClassWeights;
pub use condition::Condition;
pub use costs::Costs;
pub use error::{Error, ErrorKind};
pub use gate::Judged;
pub use metric::{Better, Metric, MetricTable, Need, PointMetric, Traits};
pub use names::unknown_name;
pub use parameter::Interface;
pub use report::*;
pub use request::{
    Backend, EceBinning, Files, GaucWeight, Goal, Method, Options, Progress, Request, Unmatched, WeightKind,
};
pub use review::{Review, SortKey, hide_small_slices};
pub use settings::Settings;
pub use snapshot::Snapshot;
pub use student::{Reference, References, student_p};
pub use target::{Constraint, Target};
