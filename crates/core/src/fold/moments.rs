//! The spread of weighted values, in a form that combines without cancellation (Chan, Golub and LeVeque).

use bineval_model::CANCELLED;

use crate::lanes::{Lane, lane, sum, sums};

#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Moments {
    weight: f64,
    mean: f64,
    /// The weighted sum of squared distances from the mean. It is exactly 0 if all values are equal.
    squares: f64,
}

impl Moments {
    /// Values without weight must be finite.
    #[inline(always)]
    pub(crate) fn add(&mut self, weights: &Lane, value: impl Fn(usize) -> f64) {
        let Some(first) = weights.iter().position(|&weight| weight > 0.0) else { return };
        // Measuring from one of the values makes equal ones their own mean.
        let pivot = value(first);
        let [weight, distances, squares] = sums(
            #[inline(always)]
            |i| {
                let distance = value(i) - pivot;
                [weights[i], weights[i] * distance, weights[i] * distance * distance]
            },
        );
        match Self::around(pivot, weight, distances, squares) {
            Some(moments) => self.combine(moments),
            None => self.combine(Self::in_two_passes(weights, &lane(value), weight)),
        }
    }

    /// From the weighted sums of the distances from `pivot` and of their squares, unless that loses over 6 bits,
    /// as it does where the pivot is a light outlier.
    #[inline(always)]
    pub(super) fn around(pivot: f64, weight: f64, distances: f64, squares: f64) -> Option<Self> {
        let shift = distances / weight;
        let around_mean = squares - distances * shift;
        (squares <= 64.0 * around_mean).then_some(Self { weight, mean: pivot + shift, squares: around_mean })
    }

    #[cold]
    fn in_two_passes(weights: &Lane, values: &Lane, weight: f64) -> Self {
        let mean = sum(|i| weights[i] * values[i]) / weight;
        Self { weight, mean, squares: sum(|i| weights[i] * (values[i] - mean) * (values[i] - mean)) }
    }

    #[inline(always)]
    pub(crate) fn combine(&mut self, mut other: Self) {
        // A step from the lighter mean could cancel the heavier away.
        if other.weight > self.weight {
            std::mem::swap(self, &mut other);
        }
        if other.weight != 0.0 {
            let gap = other.mean - self.mean;
            let share = other.weight / (self.weight + other.weight);
            self.squares += other.squares + gap * gap * self.weight * share;
            self.mean += gap * share;
            self.weight += other.weight;
        }
    }

    /// Adds the same to every value so far.
    #[inline(always)]
    pub(super) fn shift(&mut self, step: f64) {
        self.mean += step;
    }

    /// The weighted sum of squared distances from `center`, which was rounded from numbers of `center_size`.
    pub(super) fn squares_around(self, center: f64, center_size: f64) -> f64 {
        let gap = self.mean - center;
        // Values that all equal the center have no spread, however it was rounded.
        if gap.abs() <= CANCELLED * center_size {
            self.squares
        } else {
            self.squares + self.weight * gap * gap
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_value_that_is_a_light_outlier_does_not_cancel_the_spread() {
        for outlier in [0.0, 3.0, 1e9] {
            let weights = lane(|i| if i == 0 { 1e-40 } else { f64::from(i <= 2) });
            let mut moments = Moments::default();
            moments.add(&weights, |i| if i == 0 { outlier } else { 0.1 * i as f64 });
            assert!(
                (moments.squares / 0.005 - 1.0).abs() < 1e-13 && (moments.mean - 0.15).abs() < 1e-15,
                "{outlier}"
            );
        }
    }
}
