//! Two models' scores on the same rows, and the comparison of each slice.
//!
//! A row's placement under one model is known only where that model's scores are in order. So rows
//! are ordered by the baseline carrying the candidate, then by the candidate carrying the placement.

use std::sync::Mutex;

use bineval_core::fold::{Plan, SampleSizes};
use bineval_core::paired::{Differences, Placements};
use bineval_core::shuffle::{Form, Part, Record, Tag};
use bineval_core::tally::{Locator, TallyView};
use bineval_core::{Batch, Error, RowCounts, Scores, WHOLE, lock};
use bineval_model::{Comparison, Evaluation};

use crate::groups::{GroupRows, Records, ShuffleWriter, count_large, for_each_group, with_shuffle};
use crate::{Evaluator, Workspace};

/// It has the baseline's score and carries the candidate's.
type Pair<F> = Record<F, f64>;

pub struct Pairs {
    records: Records<f64>,
    model_row_counts: Mutex<[RowCounts; 2]>,
    workspace: Workspace,
}

/// Which model of which slice a tally is of. The baseline is 0.
pub struct ModelOfSlice {
    pub slice: usize,
    pub model: usize,
}

type Evaluate<'a> = &'a (dyn Fn(ModelOfSlice, &Plan, &TallyView) -> Result<Evaluation, Error> + Sync);

struct Comparer<'a> {
    evaluator: &'a Evaluator<'a>,
    evaluate: Evaluate<'a>,
    model_row_counts: [RowCounts; 2],
    workspace: &'a Workspace,
}

impl Pairs {
    pub fn new(weighted: bool, workspace: &Workspace) -> Self {
        Self {
            records: Records::new(workspace),
            model_row_counts: Mutex::new([RowCounts::empty(weighted); 2]),
            workspace: workspace.clone(),
        }
    }

    /// `slicings` has the slice of each row, for each slicing.
    pub fn add(&self, baseline: Batch, candidate: Scores, slicings: &[Vec<u32>]) -> Result<(), Error> {
        let counted = [baseline, Batch { scores: candidate, ..baseline }].map(RowCounts::of);
        lock(&self.model_row_counts)
            .iter_mut()
            .zip(counted)
            .for_each(|(row_counts, counted)| row_counts.add(counted));
        let describe = |number, row, label| Some((Tag::new(number, label), candidate.at(row)));
        let needs_wide = counted[1].has_wide_scores;
        self.records.add(baseline, needs_wide, |row, label| describe(WHOLE, row, label))?;
        slicings.iter().try_for_each(|numbers| {
            self.records.add(baseline, needs_wide, |row, label| describe(numbers[row], row, label))
        })
    }

    pub fn model_row_counts(&self) -> [RowCounts; 2] {
        *lock(&self.model_row_counts)
    }

    /// Each slice's number with its comparison, in no order.
    pub fn compare(
        mut self,
        evaluator: &Evaluator,
        evaluate: Evaluate,
    ) -> Result<Vec<(usize, Comparison)>, Error> {
        let comparer = Comparer {
            evaluator,
            evaluate,
            model_row_counts: self.model_row_counts(),
            workspace: &self.workspace,
        };
        let results = with_shuffle!(self.records, |shuffle| for_each_group(
            shuffle.take_parts(),
            &self.workspace,
            |results: &mut Vec<_>, rows| {
                let slice = rows.first()?.tag.number() as usize;
                results.push((
                    slice,
                    match rows {
                        GroupRows::Few(rows) => comparer.compare_few(slice, rows)?,
                        GroupRows::Many(part) => comparer.compare_many(slice, part)?,
                    },
                ));
                Ok(())
            }
        ))?;
        Ok(results.into_iter().flatten().collect())
    }
}

impl Comparer<'_> {
    fn compare_few<F: Form>(&self, slice: usize, rows: &mut [Pair<F>]) -> Result<Comparison, Error> {
        let study = |model: usize, rows: &mut [Pair<F>]| {
            let view = TallyView::of_rows(rows, self.model_row_counts[model]);
            let (plan, evaluation) = self.evaluate(slice, model, &view)?;
            let placements = self.placements(&plan, &view, 0..view.ranges.len())?;
            Ok::<_, Error>((SampleSizes::of(&plan, &view.ranges)?.ok(), plan, evaluation, placements))
        };
        let mut differences = Differences::default();
        let (_, plan, baseline, placements) = study(0, rows)?;
        differences.add_losses(&plan, rows);
        rows.iter_mut().filter(|row| row.has_weight()).for_each(|row| *row = turned(row, 0, &placements));
        drop(placements);
        let (sizes, plan, candidate, placements) = study(1, rows)?;
        differences.add_placements(&plan, &placements, rows.iter().copied().filter(Record::has_weight));
        Ok(differences.comparison(&plan, sizes, [baseline, candidate]))
    }

    fn compare_many<F: Form>(&self, slice: usize, part: Part<Pair<F>>) -> Result<Comparison, Error> {
        let workspace = self.workspace;
        let mut first =
            count_large(part.lend(), self.model_row_counts[0], workspace, |row| (row.tag, row.form))?;
        let mut second = count_large(part.lend(), self.model_row_counts[1], workspace, |row| {
            (row.tag, row.form.with_score(row.extra))
        })?;
        let tallies = [(&mut first, 0), (&mut second, 1)]
            .map(|(counter, model)| counter.tally().view().of_column(self.model_row_counts[model]));
        let (old_plan, baseline) = self.evaluate(slice, 0, &tallies[0])?;
        let (plan, candidate) = self.evaluate(slice, 1, &tallies[1])?;
        let locators = tallies.each_ref().map(|view| Locator::new(&view.ranges));
        let total = Mutex::new(Differences::default());
        let isa = self.evaluator.isa;
        let measure = |add: &dyn Fn(&mut Differences)| {
            let mut differences = Differences::default();
            add(&mut differences);
            lock(&total).combine(differences);
        };
        let placements_for = |rows: &GroupRows<F, f64>, plan, model: usize| {
            let range = rows.first()?.tag.number() as usize;
            self.placements(plan, &tallies[model], range..range + 1)
        };

        let mut by_baseline = ShuffleWriter::new(&workspace.pool);
        GroupRows::Many(part).for_each_piece(workspace, |rows| {
            measure(&|differences| {
                isa.run(
                    #[inline(always)]
                    || differences.add_losses(&plan, rows),
                )
            });
            let tag = |row: &Pair<F>| Tag::new(locators[0].range_of(row.form.score()), row.tag.is_positive());
            by_baseline.extend(
                rows.iter().filter(|row| row.has_weight()).map(|row| Record { tag: tag(row), ..*row }),
            )
        })?;
        let mut by_candidate = ShuffleWriter::new(&workspace.pool);
        for_each_group(by_baseline.shuffle()?.take_parts(), workspace, |(), rows| {
            let placements = placements_for(&rows, &old_plan, 0)?;
            rows.for_each_piece(workspace, |rows| {
                by_candidate
                    .extend(rows.iter().map(|row| turned(row, locators[1].range_of(row.extra), &placements)))
            })
        })?;

        for_each_group(by_candidate.shuffle()?.take_parts(), workspace, |(), rows| {
            let placements = placements_for(&rows, &plan, 1)?;
            rows.for_each_piece(workspace, |rows| {
                measure(&|differences| {
                    isa.run(
                        #[inline(always)]
                        || differences.add_placements(&plan, &placements, rows.iter().copied()),
                    )
                });
                Ok(())
            })
        })?;

        let sizes = SampleSizes::of(&plan, &tallies[1].ranges)?.ok();
        Ok(std::mem::take(&mut *lock(&total)).comparison(&plan, sizes, [baseline, candidate]))
    }

    fn evaluate(&self, slice: usize, model: usize, view: &TallyView) -> Result<(Plan, Evaluation), Error> {
        let plan = self.evaluator.plan(view)?;
        (self.evaluate)(ModelOfSlice { slice, model }, &plan, view).map(|evaluation| (plan, evaluation))
    }

    fn placements(
        &self,
        plan: &Plan,
        view: &TallyView,
        ranges: std::ops::Range<usize>,
    ) -> Result<Placements, Error> {
        let Evaluator { isa, scratches, .. } = self.evaluator;
        scratches.try_with(|scratch| {
            isa.run(
                #[inline(always)]
                || Placements::of(plan, ranges.start, &view.ranges[ranges], scratch),
            )
        })
    }
}

/// The row at the candidate's score, carrying its placement under the baseline.
#[inline(always)]
fn turned<F: Form>(row: &Pair<F>, number: u32, baseline: &Placements) -> Record<F, f64> {
    let positive = row.tag.is_positive();
    Record {
        tag: Tag::new(number, positive),
        form: row.form.with_score(row.extra),
        extra: baseline.at(row.form.score(), positive),
    }
}
