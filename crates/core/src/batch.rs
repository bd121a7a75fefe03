//! Borrowed rows on their way to a backend. Backends count only batches that are valid.

use std::ops::Range;

use crate::Error;

#[derive(Clone, Copy, Debug)]
pub enum Scores<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
}

/// One score column with its labels. `true` is the positive class.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub labels: &'a [bool],
    pub scores: Scores<'a>,
    pub weights: Option<&'a [f64]>,
}

impl Scores<'_> {
    fn len(&self) -> usize {
        match self {
            Self::F32(scores) => scores.len(),
            Self::F64(scores) => scores.len(),
        }
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> f64 {
        match self {
            Self::F32(scores) => scores[row].into(),
            Self::F64(scores) => scores[row],
        }
    }

    #[inline(always)]
    pub fn first_nan(&self) -> Option<usize> {
        match self {
            Self::F32(scores) => first_where(scores, f32::is_nan),
            Self::F64(scores) => first_where(scores, f64::is_nan),
        }
    }
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn is_valid_weight(weight: f64) -> bool {
        // Comparing with the largest number vectorizes, where a test for infinity becomes one of bits.
        weight.abs().min(f64::MAX) == weight
    }

    #[inline(always)]
    pub fn first_invalid_weight(weights: &[f64]) -> Option<usize> {
        first_where(weights, |weight| !Self::is_valid_weight(weight))
    }

    pub fn check_lengths(&self) -> Result<(), Error> {
        let labels = self.labels.len();
        let lengths = [("scores", self.scores.len()), ("weights", self.weights.map_or(labels, <[f64]>::len))];
        match lengths.into_iter().find(|&(_, found)| found != labels) {
            Some((what, found)) => Err(Error::Length { labels, found, what }),
            None => Ok(()),
        }
    }

    /// `first_row` is where this batch starts in the caller's arrays.
    #[inline(always)]
    pub fn check_values(&self, first_row: usize) -> Result<(), Error> {
        if let Some(row) = self.scores.first_nan() {
            return Err(Error::NanScore(first_row + row));
        }
        let weights = self.weights.unwrap_or_default();
        match Self::first_invalid_weight(weights) {
            Some(row) => Err(Error::Weight { index: first_row + row, value: weights[row] }),
            None => Ok(()),
        }
    }

    pub fn slice(&self, rows: Range<usize>) -> Batch<'a> {
        Batch {
            labels: &self.labels[rows.clone()],
            scores: match self.scores {
                Scores::F32(scores) => Scores::F32(&scores[rows.clone()]),
                Scores::F64(scores) => Scores::F64(&scores[rows.clone()]),
            },
            weights: self.weights.map(|weights| &weights[rows]),
        }
    }
}

/// A search that leaves early does not vectorize, so a count goes first.
#[inline(always)]
fn first_where<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> Option<usize> {
    // In lanes as wide as the values, since narrowing them takes longer than the test.
    let has_any = match size_of::<T>() {
        8 => values.iter().map(|&value| u64::from(test(value))).sum::<u64>() > 0,
        _ => values.iter().fold(false, |any, &value| any | test(value)),
    };
    if has_any { values.iter().position(|&value| test(value)) } else { None }
}
