//! What the weights that were counted stand for.
//!
//! Tallies and states hold weights as they were read. The negative rate applies only as they are folded, so that it
//! costs nothing for each row, and can differ from one question to the next.

use bineval_model::{ClassWeights, Settings};

use crate::{Block, RowCounts};

#[derive(Clone, Copy)]
pub(crate) struct Weighting {
    /// Each weight was read as that of one sampled row. Otherwise it is a number of rows.
    pub(super) is_sampled: bool,
    /// The rows were kept whole with their trials for weights, so only their weights say how many they are.
    pub(super) holds_trials: bool,
    pub(crate) negative_factor: Option<f64>,
}

impl Weighting {
    pub(super) fn of(settings: &Settings, counted: RowCounts) -> Self {
        Self {
            is_sampled: counted.weighted && !settings.has_trials && !settings.frequency_weights,
            holds_trials: counted.weighted && settings.has_trials,
            negative_factor: settings.negative_factor(),
        }
    }

    /// The rows as they are reported. `total` is their weight as it was counted.
    #[expect(clippy::cast_possible_truncation, reason = "trials are whole")]
    pub(super) fn reported(self, counted: RowCounts, total: ClassWeights) -> RowCounts {
        let weighted = (counted.weighted && !self.holds_trials) || self.negative_factor.is_some();
        if !self.holds_trials {
            return RowCounts { weighted, ..counted };
        }
        let rows = |weight: f64| (weight as u64).min(RowCounts::MAX_ROWS + 1);
        RowCounts { positives: rows(total.positive), negatives: rows(total.negative), weighted, ..counted }
    }

    #[inline(always)]
    pub(crate) fn scaled(self, counted: ClassWeights) -> ClassWeights {
        ClassWeights { negative: counted.negative * self.negative_factor.unwrap_or(1.0), ..counted }
    }

    /// For a block that is read without its squares.
    #[inline(always)]
    pub(crate) fn scale_block(self, block: &mut Block) {
        if let Some(factor) = self.negative_factor {
            block.scale_negatives(factor);
        }
    }

    /// It comes before [`Self::scale_block`].
    #[inline(always)]
    pub(super) fn scale_squares(self, block: &mut Block) {
        let Some(factor) = self.negative_factor else { return };
        if !self.is_sampled {
            // Each row weighed 1, and so did its square.
            block.squares = [block.negative, block.positive];
        }
        block.squares[0].iter_mut().for_each(|squares| *squares = *squares * factor * factor);
    }

    /// What a row counts for in a variance: a sampled row by its weight squared, and a repeated row once each time.
    #[inline(always)]
    pub(crate) fn variance_weight(self, counted: f64, positive: bool) -> f64 {
        let factor = if positive { 1.0 } else { self.negative_factor.unwrap_or(1.0) };
        (if self.is_sampled { counted * counted } else { counted }) * factor * factor
    }
}
