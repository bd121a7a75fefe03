//! The slices of one score column, by either method.

use bineval_core::binned::Bins;
use bineval_core::{Batch, RowCounts, Trials};
use bineval_cpu::{BinnedSlices, Isa, Slices};
use bineval_model::{Error, Method, Settings};

use super::Setup;
use crate::counter::{CountsView, SliceCounter, StateReader, new_slice_counter};

pub(super) enum SliceStore {
    Exact(Box<Slices>),
    Binned(Box<BinnedSlices>, Box<dyn SliceCounter>),
}

impl SliceStore {
    pub(super) fn new(settings: &Settings, setup: &Setup) -> Result<Self, Error> {
        if setup.job.head.method != Method::Binned {
            return Ok(Self::Exact(Slices::new(&setup.workspace()).into()));
        }
        let slices = BinnedSlices::new(settings, &setup.workspace(), Isa::best());
        let counter = new_slice_counter(&slices, &setup.runtime)?;
        Ok(Self::Binned(slices.into(), counter))
    }

    /// `numbers` has the slice of each row, in one slicing.
    pub(super) fn add(&self, batch: Batch, numbers: &[u32]) -> Result<(), Error> {
        match self {
            Self::Exact(slices) => Ok(slices.add(batch, numbers)?),
            Self::Binned(slices, counter) => counter.add(batch, numbers, slices),
        }
    }

    /// Like `add`, for summed rows.
    pub(super) fn add_trials(&self, trials: Trials, numbers: &[u32]) -> Result<(), Error> {
        match self {
            Self::Exact(slices) => Ok(slices.add_counted(&trials.records(|row| numbers[row]))?),
            Self::Binned(slices, _) => {
                let counts = slices.grid().counts_of(trials).into_iter();
                Ok(slices.add_counts(counts.map(|(row, count)| (numbers[row], count)))?)
            }
        }
    }

    /// Takes the section of a slice that `reader` has just started, as part of each slice of `numbers`.
    pub(super) fn add_saved(
        &self,
        reader: &mut StateReader,
        numbers: &[u32],
        row_counts: RowCounts,
        setup: &Setup,
    ) -> Result<(), bineval_core::Error> {
        setup.cancellation.check()?;
        match self {
            Self::Exact(slices) => reader.read_records(numbers, row_counts, |records| {
                setup.cancellation.check()?;
                slices.add_counted(records)
            }),
            Self::Binned(slices, _) => {
                let histogram = reader.histogram(Bins::COARSE, row_counts)?;
                numbers.iter().try_for_each(|&number| slices.add_saved(number, &histogram))
            }
        }
    }

    /// Frees the buffers of the CPU's threads.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        Ok(match self {
            Self::Exact(slices) => slices.flush(),
            Self::Binned(slices, _) => slices.flush(),
        }?)
    }

    /// What `work` makes of each slice's number and counts, in no order. `whole` has the column's row counts.
    pub(super) fn map<T: Send>(
        &mut self,
        whole: RowCounts,
        work: impl Fn(usize, CountsView) -> Result<T, bineval_core::Error> + Sync,
    ) -> Result<Vec<(usize, T)>, Error> {
        Ok(match self {
            Self::Exact(slices) => slices.map(whole, |number, view| work(number, CountsView::Exact(view)))?,
            Self::Binned(slices, counter) => {
                counter.flush(slices)?;
                slices.map(whole, |number, histogram| work(number, CountsView::Binned(histogram)))?
            }
        })
    }
}
