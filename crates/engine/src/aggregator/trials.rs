//! What an aggregator must mind where rows come summed, with their trials in place of weights.

use bineval_core::{Batch, KeyedRows, Trials};

/// How many rows these stand for, in a run that is `weighted` or not.
pub(crate) fn rows_written_out(rows: KeyedRows, weighted: bool) -> u64 {
    let trials = rows.batches.first().and_then(|&batch| Trials::of(batch, weighted));
    trials.map_or(rows.count() as u64, |trials| trials.row_counts().rows())
}

/// An accumulator may have single rows beside summed ones, and kept rows must all be of one form.
pub(super) fn with_one_trial_each<R>(rows: KeyedRows, work: impl FnOnce(KeyedRows) -> R) -> R {
    let ones = vec![1.0; rows.count()];
    let batches =
        Vec::from_iter(rows.batches.iter().map(|&batch| Batch { weights: Some(&ones[..]), ..batch }));
    work(KeyedRows { batches: &batches, ..rows })
}
