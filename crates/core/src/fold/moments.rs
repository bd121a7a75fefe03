//! The spread of weighted values, in a form that combines without cancellation (Chan, Golub and LeVeque).

use crate::block::{Lane, sum};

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
    pub(crate) fn add(&mut self, weights: &Lane, values: &Lane) {
        let Some(first) = weights.iter().position(|&weight| weight > 0.0) else { return };
        let weight = sum(|i| weights[i]);
        let pivot = values[first];
        let mut mean = pivot + sum(|i| weights[i] * (values[i] - pivot)) / weight;
        // The pivot makes equal values their own mean, but a light outlier would cancel the others away.
        if pivot.abs() > 16.0 * mean.abs() {
            mean = sum(|i| weights[i] * values[i]) / weight;
        }
        self.combine(Self {
            weight,
            mean,
            squares: sum(|i| weights[i] * (values[i] - mean) * (values[i] - mean)),
        });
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

    /// The weighted sum of squared distances from `center`, a mean of the same values by any weights.
    pub(super) fn squares_around(self, center: f64) -> f64 {
        // Equal values are their own mean, however `center` was rounded.
        if self.squares == 0.0 { 0.0 } else { self.squares + self.weight * (self.mean - center).powi(2) }
    }

    pub(crate) fn is_all_zero(self) -> bool {
        self.mean == 0.0 && self.squares == 0.0
    }
}
