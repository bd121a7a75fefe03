//! The distribution of an estimate over its standard error.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use crate::sum::Sum;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Distribution {
    /// Of Student's t. The normal distribution has none.
    degrees: Option<usize>,
    pub(crate) critical_value: f64,
}

impl Distribution {
    pub(crate) fn new(degrees: Option<usize>, level: f64) -> Self {
        let halve = |[low, high]: [f64; 2], _| {
            let middle = low.midpoint(high);
            if two_sided_p(middle, degrees) > 1.0 - level { [middle, high] } else { [low, middle] }
        };
        Self { degrees, critical_value: (0..64).fold([0.0, 4096.0], halve)[0] }
    }

    pub(crate) fn two_sided_p(self, statistic: f64) -> f64 {
        two_sided_p(statistic.abs(), self.degrees)
    }
}

/// With whole degrees of freedom, Student's distribution is a finite series in the cosine of an angle.
fn two_sided_p(statistic: f64, degrees: Option<usize>) -> f64 {
    let Some(degrees) = degrees else { return libm::erfc(statistic / SQRT_2) };
    let angle = (statistic / (degrees as f64).sqrt()).atan();
    let (sine, cosine) = angle.sin_cos();
    let is_odd = degrees % 2 == 1;
    let (mut series, mut term) = (Sum::default(), if is_odd { cosine } else { 1.0 });
    for power in (degrees % 2..degrees).step_by(2) {
        series.add(term);
        // Times the squared cosine, whose rounding would add up over many terms.
        term = (term - term * sine * sine) * (power + 1) as f64 / (power + 2) as f64;
    }
    1.0 - if is_odd { (angle + sine * series.value()) / FRAC_PI_2 } else { sine * series.value() }
}
