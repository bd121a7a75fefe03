//! Two models' scores on the same rows, and the comparison of each slice.

mod comparer;

use std::sync::{Mutex, PoisonError};

use bineval_core::fold::Plan;
use bineval_core::shuffle::{Form, Part, Record, Tag};
use bineval_core::tally::TallyView;
use bineval_core::{Batch, Error, KeptBatch, OwnedBatch, RowCounts, Scores, WHOLE, Weighted, lock};
use bineval_model::{Comparison, Evaluation};

use self::comparer::Comparer;
use crate::groups::{GroupRows, Records, for_each_group, for_each_piece, with_shuffle};
use crate::{Evaluator, Workspace};

/// It has the baseline's score and carries the candidate's.
type Pair<F> = Record<F, f64>;

pub struct Pairs {
    /// The whole population is one group, so its rows need no shuffle to be gathered.
    whole: Mutex<Vec<KeptBatch>>,
    slices: Records<f64>,
    model_row_counts: Mutex<[RowCounts; 2]>,
    workspace: Workspace,
}

/// Which model of which slice a tally is of. The baseline is 0.
pub struct ModelOfSlice {
    pub slice: usize,
    pub model: usize,
}

type Evaluate<'a> = &'a (dyn Fn(ModelOfSlice, &Plan, &TallyView) -> Result<Evaluation, Error> + Sync);

impl Pairs {
    pub fn new(weighted: bool, workspace: &Workspace) -> Self {
        Self {
            whole: Mutex::default(),
            slices: Records::new(workspace),
            model_row_counts: Mutex::new([RowCounts::empty(weighted); 2]),
            workspace: workspace.clone(),
        }
    }

    /// `slicings` has the slice of each row, for each slicing.
    pub fn add(&self, baseline: Batch, candidate: Scores, slicings: &[Vec<u32>]) -> Result<(), Error> {
        let batches = [baseline, Batch { scores: candidate, ..baseline }];
        let counted = batches.map(RowCounts::of);
        lock(&self.model_row_counts)
            .iter_mut()
            .zip(counted)
            .for_each(|(row_counts, counted)| row_counts.add(counted));
        let kept = KeptBatch::new(&batches, &self.workspace.pool)?;
        lock(&self.whole).push(kept);
        slicings.iter().try_for_each(|numbers| {
            let describe = |row: usize, label| Some((Tag::new(numbers[row], label), candidate.at(row)));
            self.slices.add(baseline, counted[1].has_wide_scores, describe)
        })
    }

    pub fn model_row_counts(&self) -> [RowCounts; 2] {
        *lock(&self.model_row_counts)
    }

    /// Each slice's number with its comparison, in no order. Without rows there are none.
    pub fn compare(
        mut self,
        evaluator: &Evaluator,
        evaluate: Evaluate,
    ) -> Result<Vec<(usize, Comparison)>, Error> {
        let kinds @ [baseline, candidate] = self.model_row_counts();
        if baseline.rows() == 0 {
            return Ok(Vec::new());
        }
        let comparer = Comparer::new(evaluator, evaluate, kinds, &self.workspace);
        let compare_kept = match (baseline.weighted, baseline.has_wide_scores || candidate.has_wide_scores) {
            (true, _) => Comparer::compare_kept::<Weighted>,
            (false, true) => Comparer::compare_kept::<u64>,
            (false, false) => Comparer::compare_kept::<u32>,
        };
        let kept = self.whole.into_inner().unwrap_or_else(PoisonError::into_inner);
        let whole = (WHOLE as usize, compare_kept(&comparer, WHOLE as usize, kept)?);
        let of_slices = with_shuffle!(self.slices, |shuffle| for_each_group(
            shuffle.take_parts(),
            &self.workspace,
            |results: &mut Vec<_>, rows| {
                let slice = rows.first()?.tag.number() as usize;
                let comparison = match rows {
                    GroupRows::Few(rows) => comparer.compare_few(slice, rows)?,
                    GroupRows::Many(part) => {
                        compare_kept(&comparer, slice, as_batches(part, kinds, &self.workspace)?)?
                    }
                };
                results.push((slice, comparison));
                Ok(())
            }
        ))?;
        Ok([whole].into_iter().chain(of_slices.into_iter().flatten()).collect())
    }
}

/// `kinds` say whether the rows have weights, and what widths each model's scores have.
fn as_batches<F: Form>(
    part: Part<Pair<F>>,
    kinds: [RowCounts; 2],
    workspace: &Workspace,
) -> Result<Vec<KeptBatch>, Error> {
    let batches = Mutex::new(Vec::new());
    for_each_piece(part, workspace, |rows| {
        let [baseline, candidate] = [0, 1].map(|model| {
            let row = |row: &Pair<F>| {
                // A row without weight has lost its baseline score, and any will do.
                let scores = if row.has_weight() { [row.form.score(), row.extra] } else { [0.0; 2] };
                (row.tag.is_positive(), scores[model], row.form.as_group().weight)
            };
            OwnedBatch::of_rows(rows.iter().map(row), kinds[model])
        });
        let kept = KeptBatch::new(&[baseline.batch(), candidate.batch()], &workspace.pool)?;
        lock(&batches).push(kept);
        Ok(())
    })?;
    Ok(batches.into_inner().unwrap_or_else(PoisonError::into_inner))
}
