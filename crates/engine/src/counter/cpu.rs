//! The CPU's counters.

use bineval_core::binned::Bins;
use bineval_core::{Batch, Trials};
use bineval_cpu::{BinnedCounter, BinnedSlices, ExactCounter, Isa};
use bineval_model::Error;

use super::{Counter, Counts, SavedSection, SliceCounter};

impl Counter for ExactCounter {
    fn add(&self, batch: Batch) -> Result<(), Error> {
        Ok(self.count(batch)?)
    }

    fn add_trials(&self, trials: Trials) -> Result<(), Error> {
        Ok(self.shared_tally().add_trials(trials)?)
    }

    fn add_saved(&self, section: SavedSection) -> Result<(), Error> {
        let SavedSection { reader, row_counts, thread_pool, cancellation } = section;
        Ok(bineval_cpu::load_section(reader, row_counts, self.shared_tally(), thread_pool, cancellation)?)
    }

    fn spill_if_needed(&self) -> Result<(), Error> {
        Ok(self.shared_tally().spill_if_needed()?)
    }

    fn flush(&mut self) -> Result<Counts<'_>, Error> {
        Ok(Counts::Exact(self.tally()))
    }
}

impl Counter for BinnedCounter {
    fn add(&self, batch: Batch) -> Result<(), Error> {
        self.count(batch);
        Ok(())
    }

    fn add_trials(&self, trials: Trials) -> Result<(), Error> {
        Ok(self.count_trials(trials)?)
    }

    fn check_and_add(&self, stripe: Batch) -> Result<(), Error> {
        let check = || bineval_cpu::check_stripe(stripe, 0, Isa::best());
        if stripe.weights.is_some() {
            check()?;
            return self.add(stripe);
        }
        // Finding bins shows most scores to be numbers, which saves a tenth of the time.
        let are_numbers = self.count(stripe);
        if are_numbers { Ok(()) } else { Ok(check()?) }
    }

    fn add_saved(&self, section: SavedSection) -> Result<(), Error> {
        Ok(self.merge(&section.reader.histogram(Bins::FINE, section.row_counts)?)?)
    }

    fn flush(&mut self) -> Result<Counts<'_>, Error> {
        Ok(Counts::Binned(self.histogram()))
    }
}

/// The counts of slices are on the CPU already.
pub(super) struct SlicesOnCpu;

impl SliceCounter for SlicesOnCpu {
    fn add(&self, batch: Batch, numbers: &[u32], slices: &BinnedSlices) -> Result<(), Error> {
        Ok(slices.add(batch, numbers)?)
    }

    fn flush(&mut self, _: &BinnedSlices) -> Result<(), Error> {
        Ok(())
    }
}
