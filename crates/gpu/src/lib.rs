//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The GPU backend. The device compares bits and adds integers, so its counts equal the CPU's.

#![forbid(unsafe_code)]

mod adapter;
mod binner;
mod ceilings;
mod device;
mod error;
mod feed;
mod kernel;
mod measuring;
mod pages;
mod slot;
mod timer;

pub use adapter::{Adapter, adapters};
pub use binner::BinnedCounter;
pub use ceilings::Probe;
pub use device::{Device, Tuning};
pub use error::Error;
pub use pages::PageCounter;
