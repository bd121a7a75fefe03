//! Confidence intervals.

use std::ops::RangeInclusive;

/// A confidence interval. It takes rows as independent, so it is too narrow when users repeat.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The standard error of the estimate.
    pub se: f64,
}

/// `z` standard errors to either side of `value`, as far as that is within `limits`.
pub fn normal_interval(value: f64, se: f64, z: f64, limits: RangeInclusive<f64>) -> Interval {
    Interval { low: (value - z * se).max(*limits.start()), high: (value + z * se).min(*limits.end()), se }
}

impl Interval {
    /// Wilson's score interval for the share of hits.
    pub(super) fn wilson(hits: f64, misses: f64, z: f64) -> Option<Self> {
        let trials = Some(hits + misses).filter(|&trials| trials > 0.0)?;
        let squared = z * z;
        let spread = hits * misses / trials;
        let end = |sign: f64| {
            (hits + squared / 2.0 + sign * z * (spread + squared / 4.0).sqrt()) / (trials + squared)
        };
        // Rounding must not leave a share of 0 or 1 outside its own interval.
        Some(Self {
            low: if hits == 0.0 { 0.0 } else { end(-1.0) },
            high: if misses == 0.0 { 1.0 } else { end(1.0) },
            se: spread.sqrt() / trials,
        })
    }
}
