//! Confidence intervals, from a value, its standard error, and how many of those they reach: the critical value.

use std::ops::RangeInclusive;

/// A confidence interval. It takes rows as independent, unless the report names a cluster.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The standard error of the estimate.
    pub se: f64,
}

/// The same distance to either side of `value`, as far as that is within `limits`.
pub fn symmetric_interval(value: f64, se: f64, critical_value: f64, limits: RangeInclusive<f64>) -> Interval {
    let reach = critical_value * se;
    Interval { low: (value - reach).max(*limits.start()), high: (value + reach).min(*limits.end()), se }
}

/// For a ratio: symmetric in its logarithm.
pub fn ratio_interval(value: f64, se: f64, critical_value: f64) -> Interval {
    let factor = if value > 0.0 { (critical_value * se / value).exp() } else { 1.0 };
    Interval { low: value / factor, high: (value * factor).min(f64::MAX), se }
}

/// For a value from 0 to 1: Wilson's interval, at the number of trials that would give a proportion this error.
/// Where there is no such number, as for a value of 1, it is the number of `units` that the value is a mean over.
pub fn share_interval(value: f64, se: f64, critical_value: f64, units: f64) -> Interval {
    let trials = Some(value * (1.0 - value) / se / se).filter(|trials| *trials > 0.0 && trials.is_finite());
    Interval::wilson(value, 1.0 - value, trials.unwrap_or(units), critical_value, se)
}

impl Interval {
    /// Wilson's score interval. `hits` and `misses` are shares that add up to 1.
    pub(super) fn wilson(hits: f64, misses: f64, trials: f64, critical_value: f64, se: f64) -> Self {
        let pull = critical_value * critical_value / trials;
        let reach = (pull * hits * misses + pull * pull / 4.0).sqrt();
        // Rounding must not leave a share outside its own interval.
        Self {
            low: ((hits + pull / 2.0 - reach) / (1.0 + pull)).max(0.0).min(hits),
            high: ((hits + pull / 2.0 + reach) / (1.0 + pull)).min(1.0).max(hits),
            se,
        }
    }
}
