//! The rows of one or two models, kept whole for the standard errors that a tally cannot give: see [`bineval_core::units`].

mod chunks;
mod ranking;
mod records;
mod samples;
mod store;
mod study;
mod summer;

use std::sync::Mutex;

use bineval_core::shuffle::Tag;
use bineval_core::tally::TallyView;
use bineval_core::{Batch, Error, OwnedBatch, RowCounts, RowUsers, WHOLE, lock};

use self::records::{Carried, Carrier, columns};
pub use self::samples::SampleRows;
use self::store::UnitStore;
pub use self::study::{Study, StudyOfSlice};
use crate::Workspace;
use crate::groups::{GroupRows, Records, for_each_group, with_shuffle};

pub struct KeptRows {
    whole: UnitStore,
    slices: Records<f64>,
    clustered_slices: Records<Carried>,
    model_row_counts: Mutex<Vec<RowCounts>>,
    workspace: Workspace,
}

impl KeptRows {
    /// One model's rows have clusters, and the caller counts them too.
    pub fn new(models: usize, has_clusters: bool, weighted: bool, workspace: &Workspace) -> Self {
        let counted_models = if models == 1 { 0 } else { models };
        Self {
            whole: if has_clusters {
                UnitStore::by_cluster(counted_models, weighted, false, workspace)
            } else {
                UnitStore::by_row()
            },
            slices: Records::new(workspace),
            clustered_slices: Records::new(workspace),
            model_row_counts: Mutex::new(vec![RowCounts::empty(weighted); models]),
            workspace: workspace.clone(),
        }
    }

    /// For the clustered [`SampleRows`] of two samples.
    pub fn of_samples(workspace: &Workspace) -> Self {
        Self {
            whole: UnitStore::by_cluster(2, true, true, workspace),
            ..Self::new(2, false, true, workspace)
        }
    }

    /// There is a batch for each model. `slicings` has the slice of each row, for each slicing.
    pub fn add(&self, batches: &[Batch], clusters: RowUsers, slicings: &[Vec<u32>]) -> Result<(), Error> {
        let counted = Vec::from_iter(batches.iter().map(|&batch| RowCounts::of(batch)));
        lock(&self.model_row_counts)
            .iter_mut()
            .zip(counted)
            .for_each(|(row_counts, counted)| row_counts.add(counted));
        self.whole.add(batches, clusters, &self.workspace)?;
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

    /// Each slice, in no order. Without rows there are none. `whole` is the one model's tally, and `None` for two.
    pub fn study(self, study: &Study, whole: Option<&TallyView>) -> Result<Vec<StudyOfSlice>, Error> {
        let kinds = self.model_row_counts();
        if kinds[0].rows() == 0 {
            return Ok(Vec::new());
        }
        let mut results = vec![study.of_store(WHOLE as usize, self.whole, &kinds, whole)?];
        results.extend(study_slices(self.slices, study, &kinds)?);
        results.extend(study_slices(self.clustered_slices, study, &kinds)?);
        Ok(results)
    }
}

/// `kinds` say whether the rows have weights, and what widths each model's scores have.
fn study_slices<X: Carrier>(
    mut records: Records<X>,
    study: &Study,
    kinds: &[RowCounts],
) -> Result<impl Iterator<Item = StudyOfSlice>, Error> {
    let workspace = study.workspace;
    let of_threads = with_shuffle!(records, |shuffle| for_each_group(
        shuffle.take_parts(),
        workspace,
        |results: &mut Vec<_>, rows| {
            let slice = rows.first()?.tag.number() as usize;
            if let GroupRows::Few(rows) = rows {
                return study.of_few(slice, rows, kinds).map(|result| results.push(result));
            }
            let store = match study.has_clusters() {
                true => UnitStore::by_cluster(kinds.len(), kinds[0].weighted, study.has_samples, workspace),
                false => UnitStore::by_row(),
            };
            rows.for_each_piece(workspace, |rows| {
                let models = columns(rows, kinds);
                let others = Vec::from_iter(rows.iter().map(|row| row.extra.cluster(row.tag)));
                let batches = Vec::from_iter(models.iter().map(OwnedBatch::batch));
                store.add(&batches, RowUsers { numbers: &[], others: &others }, workspace)
            })?;
            study.of_store(slice, store, kinds, None).map(|result| results.push(result))
        }
    ))?;
    Ok(of_threads.into_iter().flatten())
}
