//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Writes a report in whichever format is asked for, and in no other.

#![forbid(unsafe_code)]

pub mod files;
pub mod output;
mod plots;
mod views;

pub use plots::{compare_page, curve_svg, eval_page};
