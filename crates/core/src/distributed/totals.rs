//! What a reducer's pieces add up to. This takes only the head of each.

use std::collections::BTreeMap;

use bineval_model::ClassWeights;
use serde::{Deserialize, Serialize};

use super::{Piece, Section};
use crate::Error;
use crate::state::ScoreBlock;
use crate::sum::ClassWeightSum;

/// Compensated sums of the same weights in another order differ by far less than this share.
const WEIGHT_TOLERANCE: f64 = 1e-14;

/// The rows and weights of one section, within one reducer's stretch.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Total {
    /// The rows with any weight, negative first.
    pub(super) rows: [u64; 2],
    class_weights: ClassWeightSum,
    pub scores: u64,
    pub checksum: u64,
}

impl Total {
    pub fn class_weights(&self) -> ClassWeights {
        self.class_weights.value()
    }

    /// How many distinct scores its positives can have.
    pub fn most_positive_scores(&self) -> usize {
        usize::try_from(self.rows[1].min(self.scores)).unwrap_or(usize::MAX)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let is_close = |a: f64, b: f64| a == b || (a - b).abs() <= WEIGHT_TOLERANCE * a.min(b);
        (self.rows, self.scores, self.checksum) == (other.rows, other.scores, other.checksum)
            && is_close(self.class_weights().positive, other.class_weights().positive)
            && is_close(self.class_weights().negative, other.class_weights().negative)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Totals(pub BTreeMap<Section, Total>);

impl Totals {
    /// Returns the piece's block, which it had to open.
    pub fn add(&mut self, piece: &Piece) -> Result<ScoreBlock, Error> {
        let total = self.0.entry(piece.section).or_default();
        let block = piece.block()?;
        total.rows = [0, 1].map(|class| total.rows[class] + block.rows[class]);
        total.class_weights += ClassWeights { negative: block.weights[0], positive: block.weights[1] };
        total.scores += piece.scores;
        total.checksum = total.checksum.wrapping_add(piece.checksum);
        Ok(block)
    }

    /// Whether both came from the same rows.
    pub fn agree_with(&self, other: &Self) -> bool {
        self.0.keys().eq(other.0.keys())
            && self.0.values().zip(other.0.values()).all(|(ours, theirs)| ours.agrees_with(theirs))
    }
}
