//! What was counted, apart from the scores themselves.

use crate::{Batch, Error, Scores};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct RowCounts {
    /// Rows of weight zero are counted here and nowhere else.
    pub positives: u64,
    pub negatives: u64,
    pub weighted: bool,
    pub has_narrow_scores: bool,
    pub has_wide_scores: bool,
}

impl RowCounts {
    /// Float64 holds every count up to here exactly.
    pub(crate) const MAX_ROWS: u64 = 1 << 53;

    pub fn empty(weighted: bool) -> Self {
        Self { positives: 0, negatives: 0, weighted, has_narrow_scores: false, has_wide_scores: false }
    }

    #[inline(always)]
    pub fn of(batch: Batch) -> Self {
        let mut positives = 0;
        // Sums this narrow vectorize best.
        for labels in batch.labels.chunks(1 << 15) {
            let mut count = 0u16;
            for &label in labels {
                count += u16::from(label);
            }
            positives += u64::from(count);
        }
        Self { positives, negatives: batch.labels.len() as u64 - positives, ..Self::like(batch) }
    }

    /// No rows, but with the weighting and the width of the batch.
    #[inline(always)]
    pub fn like(batch: Batch) -> Self {
        Self {
            positives: 0,
            negatives: 0,
            weighted: batch.weights.is_some(),
            has_narrow_scores: matches!(batch.scores, Scores::F32([_, ..])),
            has_wide_scores: matches!(batch.scores, Scores::F64([_, ..])),
        }
    }

    pub fn rows(&self) -> u64 {
        self.positives + self.negatives
    }

    pub fn add(&mut self, other: Self) {
        self.positives += other.positives;
        self.negatives += other.negatives;
        self.has_narrow_scores |= other.has_narrow_scores;
        self.has_wide_scores |= other.has_wide_scores;
    }

    pub fn check_merge(&self, other: Self) -> Result<(), Error> {
        if self.weighted != other.weighted {
            return Err(Error::MixedWeighting);
        }
        if self.rows() + other.rows() > Self::MAX_ROWS { Err(Error::TooManyRows) } else { Ok(()) }
    }
}
