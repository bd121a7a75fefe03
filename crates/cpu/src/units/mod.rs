//! The rows of one or two models, kept whole for the standard errors that a tally cannot give: see [`bineval_core::units`].

mod chunks;
mod ranking;
mod records;
mod study;

use std::sync::{Mutex, PoisonError};

use bineval_core::shuffle::{Form, Record, Tag};
use bineval_core::tally::TallyView;
use bineval_core::{Batch, Error, KeptBatch, KeptUsers, OwnedBatch, RowCounts, RowUsers, WHOLE, lock};

use self::records::{Carried, Carrier, columns};
pub use self::study::{Study, StudyOfSlice};
use crate::Workspace;
use crate::groups::{GroupRows, Records, for_each_group, with_shuffle};

pub struct KeptRows {
    /// The whole population is one group, so its rows need no shuffle to be gathered.
    whole: Mutex<Vec<KeptPiece>>,
    slices: Records<f64>,
    clustered_slices: Records<Carried>,
    model_row_counts: Mutex<Vec<RowCounts>>,
    workspace: Workspace,
}

/// Some rows of one slice.
struct KeptPiece {
    scores: KeptBatch,
    clusters: KeptUsers,
}

impl KeptRows {
    pub fn new(models: usize, weighted: bool, workspace: &Workspace) -> Self {
        Self {
            whole: Mutex::default(),
            slices: Records::new(workspace),
            clustered_slices: Records::new(workspace),
            model_row_counts: Mutex::new(vec![RowCounts::empty(weighted); models]),
            workspace: workspace.clone(),
        }
    }

    /// There is a batch for each model. `slicings` has the slice of each row, for each slicing.
    pub fn add(&self, batches: &[Batch], clusters: RowUsers, slicings: &[Vec<u32>]) -> Result<(), Error> {
        let counted = Vec::from_iter(batches.iter().map(|&batch| RowCounts::of(batch)));
        lock(&self.model_row_counts)
            .iter_mut()
            .zip(counted)
            .for_each(|(row_counts, counted)| row_counts.add(counted));
        let piece = KeptPiece::new(batches, clusters, &self.workspace)?;
        lock(&self.whole).push(piece);
        let last = batches[batches.len() - 1].scores;
        slicings.iter().try_for_each(|numbers| {
            let tag = |row: usize, label| Tag::new(numbers[row], label);
            if clusters.is_empty() {
                return self.slices.add(batches[0], |row, label| Some((tag(row, label), last.at(row))));
            }
            let carried = |row| Carried { last_score: last.at(row), cluster: clusters.at(row) };
            self.clustered_slices.add(batches[0], |row, label| Some((tag(row, label), carried(row))))
        })
    }

    pub fn model_row_counts(&self) -> Vec<RowCounts> {
        lock(&self.model_row_counts).clone()
    }

    /// Each slice, in no order. Without rows there are none. `whole` is the one model's tally, if that is counted already.
    pub fn study(self, study: &Study, whole: Option<&TallyView>) -> Result<Vec<StudyOfSlice>, Error> {
        let kinds = self.model_row_counts();
        if kinds[0].rows() == 0 {
            return Ok(Vec::new());
        }
        let pieces = self.whole.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut results = vec![study.of_pieces(WHOLE as usize, pieces, &kinds, whole)?];
        results.extend(study_slices(self.slices, study, &kinds)?);
        results.extend(study_slices(self.clustered_slices, study, &kinds)?);
        Ok(results)
    }
}

impl KeptPiece {
    fn new(batches: &[Batch], clusters: RowUsers, workspace: &Workspace) -> Result<Self, Error> {
        Ok(Self {
            scores: KeptBatch::new(batches, &workspace.pool)?,
            clusters: KeptUsers::new(clusters, &workspace.pool)?,
        })
    }

    fn of_records<F: Form, X: Carrier>(
        rows: &[Record<F, X>],
        kinds: &[RowCounts],
        study: &Study,
    ) -> Result<Self, Error> {
        let models = columns(rows, kinds);
        let others = Vec::from_iter(
            rows.iter().filter(|_| study.has_clusters()).map(|row| row.extra.cluster(row.tag)),
        );
        Self::new(
            &Vec::from_iter(models.iter().map(OwnedBatch::batch)),
            RowUsers { numbers: &[], others: &others },
            study.workspace,
        )
    }
}

/// `kinds` say whether the rows have weights, and what widths each model's scores have.
fn study_slices<X: Carrier>(
    mut records: Records<X>,
    study: &Study,
    kinds: &[RowCounts],
) -> Result<impl Iterator<Item = StudyOfSlice>, Error> {
    let of_threads = with_shuffle!(records, |shuffle| for_each_group(
        shuffle.take_parts(),
        study.workspace,
        |results: &mut Vec<_>, rows| {
            let slice = rows.first()?.tag.number() as usize;
            results.push(match rows {
                GroupRows::Few(rows) => study.of_few(slice, rows, kinds)?,
                many => {
                    let pieces = Mutex::new(Vec::new());
                    many.for_each_piece(study.workspace, |rows| {
                        KeptPiece::of_records(rows, kinds, study).map(|piece| lock(&pieces).push(piece))
                    })?;
                    study.of_pieces(slice, std::mem::take(&mut lock(&pieces)), kinds, None)?
                }
            });
            Ok(())
        }
    ))?;
    Ok(of_threads.into_iter().flatten())
}
