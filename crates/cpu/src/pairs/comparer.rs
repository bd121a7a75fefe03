//! The comparison of two models on the rows of one slice.
//!
//! A row's placement under one model is known only where that model's scores are in order. So rows
//! are ordered by the baseline carrying the candidate, then by the candidate carrying the placement.

use std::ops::Range;
use std::sync::Mutex;

use bineval_core::fold::{Plan, SampleSizes};
use bineval_core::paired::{Differences, Placements};
use bineval_core::shuffle::{Form, PARTS, Part, Record, Tag};
use bineval_core::tally::{Stretches, TallyView};
use bineval_core::tuning::BLOCK;
use bineval_core::{Error, KeptBatch, RowCounts, Scores, lock};
use bineval_model::{Comparison, Evaluation};
use rayon::prelude::*;

use super::{Evaluate, ModelOfSlice, Pair};
use crate::groups::{GroupRows, PART_BYTES, ShuffleWriter, for_each_chunk, for_each_group};
use crate::scratch_pool::ScratchPool;
use crate::tuning::SORTED_PAIRS;
use crate::{Evaluator, ExactCounter, Workspace};

pub(super) struct Comparer<'a> {
    evaluator: &'a Evaluator<'a>,
    evaluate: Evaluate<'a>,
    model_row_counts: [RowCounts; 2],
    workspace: &'a Workspace,
    placements: ScratchPool<Placements>,
}

impl<'a> Comparer<'a> {
    pub(super) fn new(
        evaluator: &'a Evaluator<'a>,
        evaluate: Evaluate<'a>,
        model_row_counts: [RowCounts; 2],
        workspace: &'a Workspace,
    ) -> Self {
        Self { evaluator, evaluate, model_row_counts, workspace, placements: ScratchPool::new() }
    }

    /// `F` can hold the scores of either model.
    pub(super) fn compare_kept<F: Form>(
        &self,
        slice: usize,
        batches: Vec<KeptBatch>,
    ) -> Result<Comparison, Error> {
        if batches.iter().map(KeptBatch::rows).sum::<usize>() > SORTED_PAIRS {
            return self.compare_many::<F>(slice, batches);
        }
        let mut rows = Vec::<Pair<F>>::new();
        for batch in &batches {
            for_each_chunk_of_pairs(batch, |chunk| {
                rows.extend_from_slice(chunk);
                Ok(())
            })?;
        }
        self.compare_few(slice, &mut rows)
    }

    /// On the calling thread, by two sorts.
    pub(super) fn compare_few<F: Form>(
        &self,
        slice: usize,
        rows: &mut [Pair<F>],
    ) -> Result<Comparison, Error> {
        self.placements.with(|placements| {
            let study = |model: usize, rows: &mut [Pair<F>], placements: &mut Placements| {
                let view = TallyView::of_rows(rows, self.model_row_counts[model]);
                let (plan, evaluation) = self.evaluate(slice, model, &view)?;
                self.fill(placements, &plan, &view, 0..view.ranges.len())?;
                Ok::<_, Error>((SampleSizes::of(&plan, &view.ranges)?.ok(), plan, evaluation))
            };
            let mut differences = Differences::default();
            let (_, plan, baseline) = study(0, rows, placements)?;
            // Each sort leaves the rows that have no weight in front.
            let weightless = rows.partition_point(|row| !row.has_weight());
            self.add_losses(&mut differences, &plan, &rows[weightless..]);
            for rows in rows[weightless..].chunks_mut(BLOCK) {
                let mut found = [0.0; BLOCK];
                placements.look_up(rows, &mut found);
                rows.iter_mut().zip(found).for_each(|(row, placement)| *row = turned(row, 0, placement));
            }
            let (sizes, plan, candidate) = study(1, rows, placements)?;
            self.add_placements(&mut differences, &plan, placements, &rows[weightless..]);
            Ok(differences.comparison(&plan, sizes, [baseline, candidate]))
        })
    }

    /// On all threads, by two shuffles.
    fn compare_many<F: Form>(&self, slice: usize, batches: Vec<KeptBatch>) -> Result<Comparison, Error> {
        let Self { workspace, .. } = self;
        let isa = self.evaluator.isa;
        let mut counters = [self.count(&batches, 0)?, self.count(&batches, 1)?];
        let [first, second] = &mut counters;
        let tallies = [(first, 0), (second, 1)]
            .map(|(counter, model)| counter.tally().view().of_column(self.model_row_counts[model]));
        let (baseline_plan, baseline) = self.evaluate(slice, 0, &tallies[0])?;
        let (plan, candidate) = self.evaluate(slice, 1, &tallies[1])?;
        let stretches = tallies.each_ref().map(|view| Stretches::new(&view.ranges));
        let total = Mutex::new(Differences::default());

        let by_baseline = ShuffleWriter::<Pair<F>>::new(&workspace.pool);
        batches.into_par_iter().try_for_each(|batch| {
            workspace.cancellation.check()?;
            let mut differences = Differences::default();
            let tag =
                |row: &Pair<F>| Tag::new(stretches[0].stretch_of(row.form.score()), row.tag.is_positive());
            by_baseline.with_buffers(|buffers| {
                for_each_chunk_of_pairs(&batch, |rows| {
                    self.add_losses(&mut differences, &plan, rows);
                    buffers.extend_records(
                        rows.iter()
                            .filter(|row| row.has_weight())
                            .map(|row| Record { tag: tag(row), ..*row }),
                    )
                })
            })?;
            lock(&total).combine(differences);
            Ok::<_, Error>(())
        })?;

        let by_candidate = ShuffleWriter::new(&workspace.pool);
        self.for_each_placed(
            by_baseline,
            &stretches[0],
            (&baseline_plan, &tallies[0]),
            |placements, rows| {
                by_candidate.with_buffers(|buffers| {
                    let mut found = [0.0; BLOCK];
                    rows.chunks(BLOCK).try_for_each(|rows| {
                        isa.run(
                            #[inline(always)]
                            || placements.look_up(rows, &mut found),
                        );
                        let turn = |(row, &placement): (&Pair<F>, _)| {
                            turned(row, stretches[1].stretch_of(row.extra), placement)
                        };
                        buffers.extend_records(rows.iter().zip(&found).map(turn))
                    })
                })
            },
        )?;
        self.for_each_placed(by_candidate, &stretches[1], (&plan, &tallies[1]), |placements, rows| {
            let mut differences = Differences::default();
            self.add_placements(&mut differences, &plan, placements, rows);
            lock(&total).combine(differences);
            Ok(())
        })?;

        let sizes = SampleSizes::of(&plan, &tallies[1].ranges)?.ok();
        Ok(std::mem::take(&mut *lock(&total)).comparison(&plan, sizes, [baseline, candidate]))
    }

    /// Visits rows that are shuffled by their stretch of a tally, some at a time, with the placements of that stretch.
    fn for_each_placed<F: Form>(
        &self,
        mut rows: ShuffleWriter<Pair<F>>,
        stretches: &Stretches,
        (plan, view): (&Plan, &TallyView),
        visit: impl Fn(&Placements, &[Pair<F>]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let fill = |placements: &mut Placements, first: Pair<F>| {
            self.fill(placements, plan, view, stretches.ranges_of(first.tag.number()))
        };
        // A part that is one stretch is read where it lies, since a copy would push the placements out of the cache.
        let is_small_stretch =
            |(_, part): &(_, Part<_>)| stretches.count() <= PARTS && part.bytes() <= PART_BYTES;
        let (small, others): (Vec<_>, _) =
            rows.shuffle()?.take_parts().into_iter().partition(is_small_stretch);
        small.into_par_iter().with_max_len(1).try_for_each(|(_, part)| {
            self.workspace.cancellation.check()?;
            self.placements.with(|placements| {
                fill(placements, part.first()?)?;
                part.pieces().iter().try_for_each(|piece| visit(placements, &piece.read()?))
            })
        })?;
        let visit_group = |placements: &mut Placements, rows: GroupRows<F, f64>| {
            fill(placements, rows.first()?)?;
            rows.for_each_piece(self.workspace, |rows| visit(placements, rows))
        };
        for_each_group(others, self.workspace, visit_group).map(drop)
    }

    fn count(&self, batches: &[KeptBatch], model: usize) -> Result<ExactCounter, Error> {
        let weighted = self.model_row_counts[model].weighted;
        let mut counter = ExactCounter::new(weighted, &self.workspace.pool, self.evaluator.isa);
        batches.par_iter().try_for_each(|batch| {
            self.workspace.cancellation.check()?;
            counter.count(batch.read(model)?.batch())
        })?;
        // Its buffers are freed before the next counter makes its own.
        counter.tally();
        Ok(counter)
    }

    fn evaluate(&self, slice: usize, model: usize, view: &TallyView) -> Result<(Plan, Evaluation), Error> {
        let plan = self.evaluator.plan(view)?;
        (self.evaluate)(ModelOfSlice { slice, model }, &plan, view).map(|evaluation| (plan, evaluation))
    }

    fn fill(
        &self,
        placements: &mut Placements,
        plan: &Plan,
        view: &TallyView,
        ranges: Range<usize>,
    ) -> Result<(), Error> {
        let Evaluator { isa, scratches, .. } = self.evaluator;
        scratches.try_with(|scratch| {
            isa.run(
                #[inline(always)]
                || placements.fill(plan, ranges.start, &view.ranges[ranges], scratch),
            )
        })
    }

    fn add_losses<F: Form>(&self, differences: &mut Differences, plan: &Plan, rows: &[Pair<F>]) {
        self.evaluator.isa.run(
            #[inline(always)]
            || differences.add_losses(plan, rows),
        );
    }

    fn add_placements<F: Form>(
        &self,
        differences: &mut Differences,
        plan: &Plan,
        placements: &Placements,
        rows: &[Pair<F>],
    ) {
        self.evaluator.isa.run(
            #[inline(always)]
            || differences.add_placements(plan, placements, rows),
        );
    }
}

fn for_each_chunk_of_pairs<F: Form>(
    batch: &KeptBatch,
    take: impl FnMut(&[Pair<F>]) -> Result<(), Error>,
) -> Result<(), Error> {
    let (baseline, candidate) = (batch.read(0)?, batch.read(1)?);
    let pair = |label, score| Some((Tag::new(0, label), score));
    match candidate.batch().scores {
        Scores::F32(scores) => {
            for_each_chunk(baseline.batch(), |row, label| pair(label, scores[row].into()), take)
        }
        Scores::F64(scores) => for_each_chunk(baseline.batch(), |row, label| pair(label, scores[row]), take),
    }
}

/// The row at the candidate's score, carrying its placement under the baseline.
#[inline(always)]
fn turned<F: Form>(row: &Pair<F>, number: u32, placement: f64) -> Record<F, f64> {
    Record {
        tag: Tag::new(number, row.tag.is_positive()),
        form: row.form.with_score(row.extra),
        extra: placement,
    }
}
