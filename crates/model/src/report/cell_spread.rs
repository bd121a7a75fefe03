//! The spread of the cells of a confusion matrix, from which the interval of every rate follows.

/// A value for each cell of a confusion matrix: TP, FP, FN, TN.
pub type Cells = [f64; 4];

/// A sum this much smaller than its terms is what rounding left of zero.
pub const CANCELLED: f64 = 1e-13;

/// How the cells of a point vary between independent units: rows or clusters.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct CellSpread {
    /// For each of [`Self::PAIRS`], the sum over units of the product of their shares of the two cells.
    pub products: [f64; 10],
    /// n / (n - 1) for n units. It is infinite where there can be no intervals.
    pub correction: f64,
    pub critical_value: f64,
    /// For each class, negative first: whether it is in two units or more, and so can show its own spread.
    pub has_class_spread: [bool; 2],
    /// The units are rows without weights, so precision, recall and specificity are binomial.
    pub is_binomial: bool,
}

impl CellSpread {
    /// The first four are each cell with itself.
    pub const PAIRS: [[usize; 2]; 10] =
        [[0, 0], [1, 1], [2, 2], [3, 3], [0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

    /// The sum over units of the square of their shares times these factors.
    pub(super) fn sum_of_squares(&self, factors: Cells) -> f64 {
        let terms = Self::PAIRS
            .iter()
            .zip(self.products)
            .map(|(&[a, b], product)| factors[a] * factors[b] * product * if a == b { 1.0 } else { 2.0 });
        let sum: f64 = terms.clone().sum();
        if sum <= CANCELLED * terms.map(f64::abs).sum::<f64>() { 0.0 } else { sum }
    }
}
