//! The rows of one score column by slice, and the tally of each slice in turn.

use std::convert::Infallible;

use bineval_core::shuffle::{Form, Record, Tag};
use bineval_core::tally::TallyView;
use bineval_core::{Batch, Error, Group, RowCounts, Scores, Weighted};

use crate::Workspace;
use crate::groups::{Records, for_each_chunk, for_each_group, with_shuffle};
use crate::packed_slices::PackedSlices;

pub struct Slices {
    packed: PackedSlices,
    records: Records<()>,
    workspace: Workspace,
}

impl Slices {
    pub fn new(workspace: &Workspace) -> Self {
        Self {
            packed: PackedSlices::new(workspace),
            records: Records::new(workspace),
            workspace: workspace.clone(),
        }
    }

    /// `numbers` has the slice of each row, in one slicing.
    pub fn add(&self, batch: Batch, numbers: &[u32]) -> Result<(), Error> {
        if self.packed.add_if_fit(batch, numbers)? {
            return Ok(());
        }
        self.records.add(batch, |row, label| Some((Tag::new(numbers[row], label), ())))
    }

    pub fn add_counted(&self, records: &[Record<Group>]) -> Result<(), Error> {
        self.records.grouped.extend(records.iter().copied())
    }

    /// Empties and frees the buffers of all threads.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.packed.flush()?;
        self.records.forms_in_use().map(drop)
    }

    /// What `work` makes of each slice's number and tally, in no order. `whole` has the column's row counts.
    pub fn map<T: Send>(
        &mut self,
        whole: RowCounts,
        work: impl Fn(usize, &TallyView) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(usize, T)>, Error> {
        if !self.records.forms_in_use()?.contains(&true) {
            return self.packed.map(whole, &self.workspace, work);
        }
        self.packed.move_to(&self.records.narrow, &self.workspace)?;
        let workspace = &self.workspace;
        let results = with_shuffle!(self.records, |shuffle| for_each_group(
            shuffle.parts(),
            workspace,
            |results: &mut Vec<_>, rows| {
                let number = rows.first()?.tag.number() as usize;
                results.push((number, rows.with_tally(whole, workspace, |view| work(number, view))?));
                Ok(())
            }
        ))?;
        Ok(results.into_iter().flatten().collect())
    }
}

/// Gives `work` the tally of a valid batch, made by sorting. For a few rows that beats making pages.
///
/// `whole` says what widths their column has.
pub fn with_sorted<R>(batch: Batch, whole: RowCounts, work: impl FnOnce(&TallyView) -> R) -> R {
    match (batch.weights, batch.scores) {
        (Some(_), _) => with_sorted_as::<Weighted, _>(batch, whole, work),
        (None, Scores::F32(_)) => with_sorted_as::<u32, _>(batch, whole, work),
        (None, _) => with_sorted_as::<u64, _>(batch, whole, work),
    }
}

fn with_sorted_as<F: Form, R>(batch: Batch, whole: RowCounts, work: impl FnOnce(&TallyView) -> R) -> R {
    let mut rows: Vec<Record<F>> = Vec::with_capacity(batch.labels.len());
    let Ok(()) = for_each_chunk(
        batch,
        |_, label| Some((Tag::new(0, label), ())),
        |chunk| {
            rows.extend_from_slice(chunk);
            Ok::<_, Infallible>(())
        },
    );
    work(&TallyView::of_rows(&mut rows, whole))
}
