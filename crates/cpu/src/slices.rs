//! The rows of one score column by slice, and the tally of each slice in turn.

use std::convert::Infallible;

use bineval_core::shuffle::{Allowance, Form, Record, Tag};
use bineval_core::spill::Budget;
use bineval_core::tally::{Group, TallyView, Weighted};
use bineval_core::{Batch, Error, RowCounts, Scores};

use crate::groups::{Records, for_each_chunk, for_each_group, with_shuffle};
use crate::packed_slices::PackedSlices;

/// The memory for work that keeps rows whole.
#[derive(Clone)]
pub struct Room {
    /// For the rows. All the stores of a run share it.
    pub rows: Allowance,
    /// For the tally of one large group.
    pub tally: Budget,
}

pub struct Slices {
    packed: PackedSlices,
    records: Records<()>,
    room: Room,
}

impl Slices {
    pub fn new(room: &Room) -> Self {
        Self { packed: PackedSlices::new(room), records: Records::new(&room.rows), room: room.clone() }
    }

    /// `numbers` has the slice of each row, in one slicing.
    pub fn add(&self, batch: Batch, numbers: &[u32]) -> Result<(), Error> {
        if self.packed.add_if_fit(batch, numbers)? {
            return Ok(());
        }
        self.records.add(batch, false, |row, label| Some((Tag::new(numbers[row], label), ())))
    }

    pub fn add_counted(&self, records: &[Record<Group>]) -> Result<(), Error> {
        self.records.grouped.extend(records.iter().copied())
    }

    /// What `work` makes of each slice's number and tally, in no order. `whole` is the column's census.
    pub fn map<T: Send>(
        &mut self,
        whole: RowCounts,
        work: impl Fn(usize, &TallyView) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(usize, T)>, Error> {
        if !self.records.forms_in_use()?.contains(&true) {
            return self.packed.map(whole, &self.room, work);
        }
        self.packed.move_to(&self.records.narrow)?;
        let Room { rows: spare, tally: budget } = &self.room;
        let results = with_shuffle!(self.records, |shuffle| for_each_group(
            shuffle.parts(),
            spare,
            |results: &mut Vec<_>, rows| {
                let number = rows.first()?.tag.number() as usize;
                results.push((number, rows.with_tally(whole, budget, |view| work(number, view))?));
                Ok(())
            }
        ))?;
        Ok(results.into_iter().flatten().collect())
    }
}

/// Gives `work` the tally of a valid batch, made by sorting. For a few rows that beats making pages.
pub fn with_sorted<R>(batch: Batch, work: impl FnOnce(&TallyView) -> R) -> R {
    match (batch.weights, batch.scores) {
        (Some(_), _) => with_sorted_as::<Weighted, _>(batch, work),
        (None, Scores::F32(_)) => with_sorted_as::<u32, _>(batch, work),
        (None, _) => with_sorted_as::<u64, _>(batch, work),
    }
}

fn with_sorted_as<F: Form, R>(batch: Batch, work: impl FnOnce(&TallyView) -> R) -> R {
    let mut rows: Vec<Record<F>> = Vec::with_capacity(batch.labels.len());
    let Ok(()) = for_each_chunk(
        batch,
        |_, label| Some((Tag::new(0, label), ())),
        |chunk| {
            rows.extend_from_slice(chunk);
            Ok::<_, Infallible>(())
        },
    );
    work(&TallyView::of_rows(&mut rows, RowCounts::of(batch)))
}
