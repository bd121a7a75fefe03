//! Two samples as two models on the rows of both, each of which gives the other's rows no weight.
//!
//! That sums the influences of a cluster across the samples. A row is kept once, and its sample takes the place of a
//! second score.

use bineval_core::{Batch, OwnedBatch, RowCounts, Scores};

/// Rows of one sample, in the form that they are kept in: wide and weighted, so that any two samples can mix.
pub struct SampleRows {
    rows: OwnedBatch,
    samples: Vec<f64>,
}

impl SampleRows {
    /// The baseline is sample 0.
    pub fn new(batch: Batch, sample: usize) -> Self {
        Self { rows: reweighted(batch, |_| true), samples: vec![sample as f64; batch.labels.len()] }
    }

    /// The rows, and the same with their sample for a score.
    pub fn batches(&self) -> [Batch<'_>; 2] {
        [self.rows.batch(), Batch { scores: Scores::F64(&self.samples), ..self.rows.batch() }]
    }
}

/// The rows of each model, from batches such as [`SampleRows::batches`] gives.
pub(super) fn split(kept: &[Batch]) -> Vec<OwnedBatch> {
    [0.0, 1.0].map(|sample| reweighted(kept[0], |row| kept[1].scores.at(row) == sample)).into()
}

fn reweighted(batch: Batch, keeps_weight: impl Fn(usize) -> bool + Copy) -> OwnedBatch {
    let rows = batch.labels.iter().enumerate().map(move |(row, &label)| {
        let weight = batch.weights.map_or(1.0, |weights| weights[row]);
        (label, batch.scores.at(row), if keeps_weight(row) { weight } else { 0.0 })
    });
    OwnedBatch::of_rows(rows, RowCounts { has_wide_scores: true, ..RowCounts::empty(true) })
}
