//! Rows that are kept as they come, to be counted later a score at a time.
//!
//! A counter needs megabytes for each thread, however few its rows. With a thousand scores that is more than the
//! rows take, and for a few rows it is slower than sorting them.

use std::io::Read;
use std::sync::Mutex;

use bineval_core::memory::{MemoryPool, Spillable, SpillableBytes};
use bineval_core::state::Reader;
use bineval_core::{KeptBatch, KeptUsers, KeyedRows, OwnedBatch, lock};
use bineval_model::Error;
use rayon::prelude::*;

use super::column::ScoreColumn;
use super::{FEW_ROWS, Setup};
use crate::counter::StateReader;

#[derive(Default)]
pub(super) struct DeferredRows {
    batches: Mutex<Vec<DeferredBatch>>,
    /// Each is a state of one score, with that score's index.
    states: Mutex<Vec<(usize, SpillableBytes)>>,
}

struct DeferredBatch {
    scores: KeptBatch,
    slicings: Vec<Spillable<u32>>,
    users: KeptUsers,
    clusters: KeptUsers,
    costs: [Spillable<f64>; 2],
}

impl DeferredRows {
    pub(super) fn add_rows(&self, rows: KeyedRows, pool: &MemoryPool) -> Result<(), Error> {
        if rows.count() == 0 {
            return Ok(());
        }
        let slicings = rows.slicings.iter().map(|numbers| Spillable::new(numbers.clone(), pool));
        let kept = DeferredBatch {
            scores: KeptBatch::new(rows.batches, pool)?,
            slicings: slicings.collect::<Result<_, _>>()?,
            users: KeptUsers::new(rows.users, pool)?,
            clusters: KeptUsers::new(rows.clusters, pool)?,
            costs: [
                Spillable::new(rows.costs[0].to_vec(), pool)?,
                Spillable::new(rows.costs[1].to_vec(), pool)?,
            ],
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
            && !job.has_row_costs()
            && lock(&self.states).is_empty()
            // A sort would take trials for weights.
            && (job.head.weighted || !batches.iter().any(|kept| kept.scores.has_weights()))
            && batches.iter().map(|kept| kept.scores.rows()).sum::<usize>() <= FEW_ROWS
            && batches
                .windows(2)
                .all(|pair| pair[0].scores.is_wide(column) == pair[1].scores.is_wide(column));
        if !can_sort {
            return Ok(None);
        }
        let mut all = OwnedBatch::empty(job.head.weighted);
        batches.iter().try_for_each(|kept| kept.scores.append_to(&mut all, column))?;
        Ok(Some(all))
    }

    pub(super) fn count(&self, column: usize, setup: &Setup) -> Result<ScoreColumn, Error> {
        let counted = ScoreColumn::new(column, setup)?;
        let count_batch = |kept: &DeferredBatch| {
            setup.cancellation.check()?;
            let slicings = kept.slicings.iter().map(|numbers| Ok(numbers.read()?.into_owned()));
            let slicings = slicings.collect::<Result<Vec<_>, Error>>()?;
            let scores = kept.scores.read(column)?;
            let (of_fp, of_fn) = (kept.costs[0].read()?, kept.costs[1].read()?);
            let costs = [&of_fp[..], &of_fn[..]];
            kept.users.read(|users| {
                kept.clusters.read(|clusters| {
                    counted.add(
                        scores.batch(),
                        KeyedRows {
                            batches: &[],
                            slicings: &slicings,
                            searched: &[],
                            users,
                            clusters,
                            costs,
                        },
                        &setup.job,
                    )
                })
            })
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
