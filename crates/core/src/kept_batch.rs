//! Rows that are kept as they came, in memory or on disk, to be read again a score at a time.

use crate::memory::{MemoryPool, Spillable};
use crate::{Batch, Error, RowCounts, Scores, key};

/// The columns of each width lie end to end, since a piece for each would outweigh a short batch.
pub struct KeptBatch {
    rows: usize,
    labels: Spillable<u8>,
    weights: Option<Spillable<f64>>,
    is_wide: Box<[bool]>,
    narrow_scores: Spillable<f32>,
    wide_scores: Spillable<f64>,
}

/// The rows of one score, all of one width.
#[derive(Default)]
pub struct OwnedBatch {
    labels: Vec<bool>,
    narrow_scores: Vec<f32>,
    wide_scores: Vec<f64>,
    weights: Option<Vec<f64>>,
}

impl KeptBatch {
    /// There is a batch for each score, and they share their labels and weights.
    pub fn new(batches: &[Batch], pool: &MemoryPool) -> Result<Self, Error> {
        let Batch { labels, weights, .. } = batches[0];
        let is_wide: Box<[bool]> =
            batches.iter().map(|batch| matches!(batch.scores, Scores::F64(_))).collect();
        let wide_columns = is_wide.iter().filter(|&&is_wide| is_wide).count();
        let mut wide_scores = Vec::with_capacity(wide_columns * labels.len());
        let mut narrow_scores = Vec::with_capacity((is_wide.len() - wide_columns) * labels.len());
        for batch in batches {
            match batch.scores {
                Scores::F32(scores) => narrow_scores.extend_from_slice(scores),
                Scores::F64(scores) => wide_scores.extend_from_slice(scores),
            }
        }
        Ok(Self {
            rows: labels.len(),
            labels: Spillable::new(labels.iter().map(|&label| u8::from(label)).collect(), pool)?,
            weights: weights.map(|weights| Spillable::new(weights.to_vec(), pool)).transpose()?,
            is_wide,
            narrow_scores: Spillable::new(narrow_scores, pool)?,
            wide_scores: Spillable::new(wide_scores, pool)?,
        })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn has_weights(&self) -> bool {
        self.weights.is_some()
    }

    pub fn is_wide(&self, column: usize) -> bool {
        self.is_wide[column]
    }

    pub fn read(&self, column: usize) -> Result<OwnedBatch, Error> {
        let mut owned = OwnedBatch::default();
        self.append_to(&mut owned, column).map(|()| owned)
    }

    /// The rows that `owned` has already must be of this column's width.
    pub fn append_to(&self, owned: &mut OwnedBatch, column: usize) -> Result<(), Error> {
        let is_wide = self.is_wide[column];
        let start = self.rows * self.is_wide[..column].iter().filter(|&&other| other == is_wide).count();
        if is_wide {
            owned.wide_scores.extend_from_slice(&self.wide_scores.read_range(start..start + self.rows)?);
        } else {
            owned.narrow_scores.extend_from_slice(&self.narrow_scores.read_range(start..start + self.rows)?);
        }
        owned.labels.extend(self.labels.read()?.iter().map(|&label| label == 1));
        if let Some(weights) = &self.weights {
            owned.weights.get_or_insert_default().extend_from_slice(&weights.read()?);
        }
        Ok(())
    }
}

impl OwnedBatch {
    pub fn empty(weighted: bool) -> Self {
        Self { weights: weighted.then(Vec::new), ..Self::default() }
    }

    /// Takes the class, the score and the weight of each row. `kind` says which widths and weights they have.
    pub fn of_rows(rows: impl Iterator<Item = (bool, f64, f64)> + Clone, kind: RowCounts) -> Self {
        let scores = rows.clone().map(|(_, score, _)| score);
        let mut owned = Self {
            labels: rows.clone().map(|(label, ..)| label).collect(),
            weights: kind.weighted.then(|| rows.map(|(.., weight)| weight).collect()),
            ..Self::default()
        };
        match kind.has_wide_scores {
            true => owned.wide_scores.extend(scores),
            false => owned.narrow_scores.extend(scores.map(key::round_to_narrow)),
        }
        owned
    }

    /// A copy of the batch with the opposite order of scores.
    pub fn negated(batch: Batch) -> Self {
        let mut owned = Self {
            labels: batch.labels.to_vec(),
            weights: batch.weights.map(<[f64]>::to_vec),
            ..Self::default()
        };
        // Taken from zero, so that no score becomes -0.
        match batch.scores {
            Scores::F32(scores) => owned.narrow_scores.extend(scores.iter().map(|score| 0.0 - score)),
            Scores::F64(scores) => owned.wide_scores.extend(scores.iter().map(|score| 0.0 - score)),
        }
        owned
    }

    pub fn batch(&self) -> Batch<'_> {
        let scores = if self.wide_scores.is_empty() {
            Scores::F32(&self.narrow_scores)
        } else {
            Scores::F64(&self.wide_scores)
        };
        Batch { labels: &self.labels, scores, weights: self.weights.as_deref() }
    }
}
