//! Rows that are kept as they come, to be counted later a score at a time.
//!
//! A counter needs megabytes for each thread, however few its rows. With a thousand scores that is more than the
//! rows take, and for a few rows it is slower than sorting them.

use std::io::Read;
use std::sync::Mutex;

use bineval_core::memory::{MemoryPool, Spillable, SpillableBytes};
use bineval_core::state::Reader;
use bineval_core::{Batch, KeyedRows, Scores, User, lock};
use bineval_model::Error;
use rayon::prelude::*;

use super::column::ScoreColumn;
use super::{FEW_ROWS, Setup};
use crate::counter::StateReader;

#[derive(Default)]
pub(super) struct DeferredRows {
    batches: Mutex<Vec<KeptBatch>>,
    /// Each is a state of one score, with that score's index.
    states: Mutex<Vec<(usize, SpillableBytes)>>,
}

/// The columns of each width lie end to end, since a piece for each would outweigh a short batch.
struct KeptBatch {
    rows: usize,
    labels: Spillable<u8>,
    weights: Option<Spillable<f64>>,
    is_wide: Box<[bool]>,
    narrow_scores: Spillable<f32>,
    wide_scores: Spillable<f64>,
    slicings: Vec<Spillable<u32>>,
    users: Spillable<User>,
}

/// The rows of one score, all of one width.
#[derive(Default)]
pub(super) struct OwnedBatch {
    labels: Vec<bool>,
    narrow_scores: Vec<f32>,
    wide_scores: Vec<f64>,
    weights: Option<Vec<f64>>,
}

impl DeferredRows {
    pub(super) fn add_rows(&self, rows: KeyedRows, pool: &MemoryPool) -> Result<(), Error> {
        let Some(first) = rows.batches.first().filter(|_| rows.count() > 0) else { return Ok(()) };
        let is_wide: Box<[bool]> =
            rows.batches.iter().map(|batch| matches!(batch.scores, Scores::F64(_))).collect();
        let wide_columns = is_wide.iter().filter(|&&is_wide| is_wide).count();
        let mut wide_scores = Vec::with_capacity(wide_columns * rows.count());
        let mut narrow_scores = Vec::with_capacity((is_wide.len() - wide_columns) * rows.count());
        for batch in rows.batches {
            match batch.scores {
                Scores::F32(scores) => narrow_scores.extend_from_slice(scores),
                Scores::F64(scores) => wide_scores.extend_from_slice(scores),
            }
        }
        let slicings = rows.slicings.iter().map(|numbers| Spillable::new(numbers.clone(), pool));
        let kept = KeptBatch {
            rows: rows.count(),
            labels: Spillable::new(first.labels.iter().map(|&label| u8::from(label)).collect(), pool)?,
            weights: first.weights.map(|weights| Spillable::new(weights.to_vec(), pool)).transpose()?,
            is_wide,
            narrow_scores: Spillable::new(narrow_scores, pool)?,
            wide_scores: Spillable::new(wide_scores, pool)?,
            slicings: slicings.collect::<Result<_, _>>()?,
            users: Spillable::new(rows.users.to_vec(), pool)?,
        };
        lock(&self.batches).push(kept);
        Ok(())
    }

    /// Keeps the sections of `score`, which are the reader's next, and returns their number of rows.
    pub(super) fn add_saved(
        &self,
        reader: &mut StateReader,
        score: &str,
        column: usize,
        pool: &MemoryPool,
    ) -> Result<u64, Error> {
        let mut copy = SpillableBytes::new(pool);
        let rows = reader.copy_score(score, &mut copy)?.rows();
        lock(&self.states).push((column, copy));
        Ok(rows)
    }

    /// All the rows of a score, if sorting them gives all that the job needs.
    pub(super) fn few_rows(&self, column: usize, setup: &Setup) -> Result<Option<OwnedBatch>, Error> {
        let job = &setup.job;
        let batches = lock(&self.batches);
        let can_sort = job.request.resources.is_exact_cpu()
            && !job.has_slices()
            && !job.has_gauc()
            && lock(&self.states).is_empty()
            && batches.iter().map(|batch| batch.rows).sum::<usize>() <= FEW_ROWS
            && batches.windows(2).all(|pair| pair[0].is_wide[column] == pair[1].is_wide[column]);
        if !can_sort {
            return Ok(None);
        }
        let mut all = OwnedBatch { weights: job.head.weighted.then(Vec::new), ..OwnedBatch::default() };
        batches.iter().try_for_each(|batch| batch.append_to(&mut all, column))?;
        Ok(Some(all))
    }

    pub(super) fn count(&self, column: usize, setup: &Setup) -> Result<ScoreColumn, Error> {
        let counted = ScoreColumn::new(setup)?;
        let count_batch = |kept: &KeptBatch| {
            setup.cancellation.check()?;
            let mut owned = OwnedBatch::default();
            kept.append_to(&mut owned, column)?;
            let slicings = kept.slicings.iter().map(|numbers| Ok(numbers.read()?.into_owned()));
            let slicings = slicings.collect::<Result<Vec<_>, Error>>()?;
            counted.add(
                owned.batch(),
                KeyedRows { batches: &[], slicings: &slicings, users: &kept.users.read()? },
            )
        };
        let batches = &lock(&self.batches)[..];
        setup.runtime.run(|| batches.par_iter().try_for_each(count_batch))?;
        for (_, bytes) in lock(&self.states).iter().filter(|(of_column, _)| *of_column == column) {
            let mut state = bytes.reader();
            let mut reader = Reader::new(&mut state as &mut dyn Read)?;
            counted.add_saved(&mut reader, &setup.job.head.scores[column], setup)?;
            reader.finish()?;
        }
        Ok(counted)
    }
}

impl KeptBatch {
    fn append_to(&self, owned: &mut OwnedBatch, column: usize) -> Result<(), Error> {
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
    pub(super) fn batch(&self) -> Batch<'_> {
        let scores = if self.wide_scores.is_empty() {
            Scores::F32(&self.narrow_scores)
        } else {
            Scores::F64(&self.wide_scores)
        };
        Batch { labels: &self.labels, scores, weights: self.weights.as_deref() }
    }
}
