//! The study of one slice's kept rows: each model's metrics, and then a second pass over the rows for their errors.

use std::sync::{Mutex, PoisonError};

use bineval_core::fold::SampleSizes;
use bineval_core::memory::Spillable;
use bineval_core::shuffle::{Form, Record, Tag};
use bineval_core::tally::{Stretches, TallyView};
use bineval_core::units::{ClusterEnd, Model, RankTable};
use bineval_core::{Error, KeptBatch, OwnedBatch, RowCounts, WHOLE, Weighted, lock};
use bineval_model::{Deltas, Measurements, Plots, References};
use rayon::prelude::*;

use super::chunks::{Chunker, UnitChunk};
use super::ranking::{Queues, collect_ranks};
use super::records::{Carrier, arrange, columns};
use super::samples;
use super::store::UnitStore;
use super::summer::Summer;
use crate::tuning::{CACHED_CHUNK_ROWS, ONE_RANK_TABLE, SORTED_PAIRS, STORED_CHUNK_ROWS};
use crate::{Evaluator, ExactCounter, ScoreSettings, Workspace, with_sorted};

/// Without clusters there are two models, and the evaluator gives each its own intervals.
pub struct Study<'a> {
    pub evaluator: &'a Evaluator<'a>,
    /// One for each model.
    pub settings: &'a [ScoreSettings],
    /// The rows are those of [`super::KeptRows::of_samples`].
    pub has_samples: bool,
    /// Set if the rows have clusters.
    pub references: Option<&'a References>,
    /// Whether to make plots of the whole population.
    pub wants_plots: bool,
    pub workspace: &'a Workspace,
}

pub struct StudyOfSlice {
    pub slice: usize,
    pub models: Vec<(Measurements, Option<Plots>)>,
    /// Empty for one model.
    pub deltas: Deltas,
}

/// A chunk that waits for the ranks of its rows.
struct StoredChunk {
    /// One for all the models if they share their weights, and otherwise one for each.
    scores: Vec<KeptBatch>,
    ends: Spillable<u8>,
    large_cluster: Option<usize>,
}

impl StoredChunk {
    fn read(&self, model: usize) -> Result<OwnedBatch, Error> {
        match &self.scores[..] {
            [shared] => shared.read(model),
            own => own[model].read(0),
        }
    }
}

impl StudyOfSlice {
    fn new(slice: usize, summer: Summer, plots: Vec<Option<Plots>>) -> Self {
        let (models, deltas) = summer.finish();
        Self {
            slice,
            models: models.into_iter().map(|model| model.measurements).zip(plots).collect(),
            deltas,
        }
    }
}

impl Study<'_> {
    pub(super) fn has_clusters(&self) -> bool {
        self.references.is_some()
    }

    /// On the calling thread, by sorting. `kinds` say whether the rows have weights, and what widths each model's scores have.
    pub(super) fn of_few<F: Form, X: Carrier>(
        &self,
        slice: usize,
        rows: &mut [Record<F, X>],
        kinds: &[RowCounts],
    ) -> Result<StudyOfSlice, Error> {
        let ends = if self.has_clusters() { arrange(rows, &mut Vec::new()) } else { Vec::new() };
        let chunk = UnitChunk { models: columns(rows, kinds), ends, large_cluster: None };
        self.of_chunk(slice, &self.by_model(chunk), kinds)
    }

    fn by_model(&self, chunk: UnitChunk) -> UnitChunk {
        if !self.has_samples {
            return chunk;
        }
        UnitChunk {
            models: samples::split(&Vec::from_iter(chunk.models.iter().map(OwnedBatch::batch))),
            ..chunk
        }
    }

    fn of_chunk(&self, slice: usize, chunk: &UnitChunk, kinds: &[RowCounts]) -> Result<StudyOfSlice, Error> {
        let mut measured = Vec::new();
        let mut tables = Vec::new();
        for ((rows, &kind), settings) in chunk.models.iter().zip(kinds).zip(self.settings) {
            with_sorted(rows.batch(), kind, |view| {
                let (model, plots) = self.measure(slice, view, settings)?;
                tables.push(self.evaluator.rank_table(&model.plan, view)?);
                measured.push((model, plots));
                Ok::<_, Error>(())
            })?;
        }
        let (models, plots) = measured.into_iter().unzip();
        let summer = Summer::new(self.evaluator, self.references, models, self.has_samples);
        summer.add_by_tables(chunk, &tables);
        Ok(StudyOfSlice::new(slice, summer, plots))
    }

    /// On all threads, unless the rows are few. `counted` is the one model's tally, if there is one already.
    pub(super) fn of_store(
        &self,
        slice: usize,
        mut store: UnitStore,
        kinds: &[RowCounts],
        counted: Option<&TallyView>,
    ) -> Result<StudyOfSlice, Error> {
        let mut counters = match &mut store {
            UnitStore::Clusters(store) => std::mem::take(&mut store.counters),
            UnitStore::Rows(pieces) => {
                let pieces = pieces.get_mut().unwrap_or_else(PoisonError::into_inner);
                if pieces.iter().map(KeptBatch::rows).sum::<usize>() <= SORTED_PAIRS {
                    return self.of_few(slice, &mut as_pairs(pieces)?, kinds);
                }
                (0..kinds.len()).map(|model| self.count(pieces, model, kinds)).collect::<Result<_, _>>()?
            }
        };
        let own_views = Vec::from_iter(
            counters.iter_mut().zip(kinds).map(|(counter, &kind)| counter.tally().view().of_column(kind)),
        );
        let views = Vec::from_iter(counted.into_iter().chain(&own_views));
        let measured =
            views.iter().zip(self.settings).map(|(view, settings)| self.measure(slice, view, settings));
        let (models, plots) = measured.collect::<Result<_, _>>()?;
        let summer = Summer::new(self.evaluator, self.references, models, self.has_samples);

        let most_entries = views.iter().map(|view| view.most_positive_scores()).max().unwrap_or(0);
        let room_for_tables = (most_entries <= ONE_RANK_TABLE)
            .then(|| {
                self.workspace.pool.try_reserve_piece(most_entries * kinds.len() * RankTable::BYTES_PER_ENTRY)
            })
            .flatten();
        if room_for_tables.is_some() || most_entries <= CACHED_CHUNK_ROWS {
            let table = |(model, view): (&Model, _)| self.evaluator.rank_table(&model.plan, view);
            let tables = summer.models.iter().zip(views).map(table).collect::<Result<Vec<_>, _>>()?;
            self.for_each_chunk(store, CACHED_CHUNK_ROWS, kinds, &|chunk| {
                summer.add_by_tables(&chunk, &tables);
                Ok(())
            })?;
        } else {
            self.add_by_stretches(&summer, store, &views, kinds)?;
        }
        Ok(StudyOfSlice::new(slice, summer, plots))
    }

    fn add_by_stretches(
        &self,
        summer: &Summer,
        store: UnitStore,
        views: &[&TallyView],
        kinds: &[RowCounts],
    ) -> Result<(), Error> {
        let pool = &self.workspace.pool;
        let stretches = Vec::from_iter(views.iter().map(|view| Stretches::new(&view.ranges)));
        let stored = Mutex::new(Vec::new());
        self.for_each_chunk(
            store,
            STORED_CHUNK_ROWS,
            kinds,
            &|UnitChunk { models, ends, large_cluster }| {
                let batches = Vec::from_iter(models.iter().map(OwnedBatch::batch));
                let ends = Spillable::new(ends.into_iter().map(|end| end as u8).collect(), pool)?;
                let sharing_weights = batches.chunks(if self.has_samples { 1 } else { batches.len() });
                let scores =
                    sharing_weights.map(|batches| KeptBatch::new(batches, pool)).collect::<Result<_, _>>()?;
                let chunk = StoredChunk { scores, ends, large_cluster };
                lock(&stored).push(chunk);
                Ok(())
            },
        )?;
        let stored = stored.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut answered = Vec::new();
        for (model, stretches) in stretches.iter().enumerate() {
            let queue = |chunk: &StoredChunk| Queues::new(chunk.read(model)?.batch(), stretches, pool);
            let queues = stored.par_iter().map(queue).collect::<Result<Vec<_>, _>>()?;
            let answers = self.evaluator.answer(
                &queues,
                stretches,
                (&summer.models[model].plan, views[model]),
                self.workspace,
            )?;
            answered.push((Vec::from_iter(queues.into_iter().map(Queues::into_edges)), answers));
        }
        stored.into_par_iter().enumerate().try_for_each(|(number, stored)| {
            self.workspace.cancellation.check()?;
            let models = (0..kinds.len()).map(|model| stored.read(model)).collect::<Result<Vec<_>, _>>()?;
            let ranks =
                models.iter().zip(&stretches).zip(&answered).map(|((rows, stretches), (edges, answers))| {
                    collect_ranks(rows.batch(), number, &edges[number], stretches, answers)
                });
            let ranks = ranks.collect::<Result<Vec<_>, _>>()?;
            let ends = stored.ends.read()?.iter().map(|&end| ClusterEnd::ALL[usize::from(end)]).collect();
            summer.add(&UnitChunk { models, ends, large_cluster: stored.large_cluster }, &ranks);
            Ok(())
        })
    }

    fn for_each_chunk(
        &self,
        store: UnitStore,
        chunk_rows: usize,
        kinds: &[RowCounts],
        take: &(dyn Fn(UnitChunk) -> Result<(), Error> + Sync),
    ) -> Result<(), Error> {
        let take = &|chunk| take(self.by_model(chunk));
        Chunker { chunk_rows, kinds, isa: self.evaluator.isa, workspace: self.workspace, take }.cut_all(store)
    }

    fn count(&self, pieces: &[KeptBatch], model: usize, kinds: &[RowCounts]) -> Result<ExactCounter, Error> {
        let mut counter = ExactCounter::new(kinds[model].weighted, &self.workspace.pool, self.evaluator.isa);
        pieces.par_iter().try_for_each(|piece| {
            self.workspace.cancellation.check()?;
            counter.count(piece.read(model)?.batch())
        })?;
        // Its buffers are freed before the next counter makes its own.
        counter.tally();
        Ok(counter)
    }

    fn measure(
        &self,
        slice: usize,
        view: &TallyView,
        settings: &ScoreSettings,
    ) -> Result<(Model, Option<Plots>), Error> {
        let plan = settings.plan(self.evaluator, view)?;
        let (measurements, plots) =
            self.evaluator.measure_and_plot_if(self.wants_plots && slice == WHOLE as usize, &plan, view)?;
        Ok((Model { sizes: SampleSizes::of(&plan, &view.ranges)?, plan, measurements }, plots))
    }
}

/// In the one form that holds any row of two models.
fn as_pairs(pieces: &[KeptBatch]) -> Result<Vec<Record<Weighted, f64>>, Error> {
    let mut pairs = Vec::new();
    for piece in pieces {
        let (first, last) = (piece.read(0)?, piece.read(1)?);
        let (first, last) = (first.batch(), last.batch());
        pairs.extend(first.labels.iter().enumerate().map(|(row, &label)| Record {
            tag: Tag::new(0, label),
            form: Weighted::new(first.scores.at(row), first.weights.map_or(1.0, |weights| weights[row])),
            extra: last.scores.at(row),
        }));
    }
    Ok(pairs)
}
