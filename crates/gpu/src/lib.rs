//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The GPU backend. The device compares bits and adds integers, so its counts equal the CPU's.

#![forbid(unsafe_code)]

mod activity;
mod adapter;
mod binned;
mod ceilings;
mod device;
mod error;
mod exact;
mod feed;
mod kernels;
mod layout;
mod mapping;
mod meter;
mod readback;
mod ring;
mod tuning;

pub use activity::Activity;
pub use adapter::{Adapter, adapters};
pub use binned::{BinnedCounter, Counts, TakeCounts};
pub use ceilings::{Probe, Reach};
pub use device::Device;
pub use error::Error;
pub use exact::{ExactCounter, Host};
pub use tuning::{STRIPE_ROWS, Tuning};
