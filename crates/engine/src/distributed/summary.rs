//! All that the driver needs of some mappers' rows, apart from their scores. It grows only with the slices.

use std::collections::BTreeMap;

use bineval_core::distributed::Sample;
use bineval_core::{RowCounts, SliceIndex};
use bineval_model::Error;
use serde::{Deserialize, Serialize};

use super::read;
use crate::job::Job;

/// The index of a slicing, and a value for each of its columns.
pub(super) type SliceName = (usize, Vec<Option<String>>);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct MapperSummary {
    pub(super) read: bineval_loader::Summary,
    /// One for each score, once any mapper has reported.
    pub(super) wholes: Vec<RowCounts>,
    /// The negative and the positive rows of each, which are the same for every score.
    pub(super) slices: BTreeMap<SliceName, [u64; 2]>,
    pub(super) sample: Sample,
    /// The checksums of the parcels, and of the rows that travel.
    pub(super) checksum: u64,
    pub(super) checksum_of_rows: u64,
}

impl MapperSummary {
    fn merge(&mut self, other: Self) -> Result<(), bineval_core::Error> {
        self.read.merge(other.read);
        for (column, theirs) in other.wholes.into_iter().enumerate() {
            match self.wholes.get_mut(column) {
                Some(ours) => ours.check_merge(theirs).map(|()| ours.add(theirs))?,
                None => self.wholes.push(theirs),
            }
        }
        for (name, theirs) in other.slices {
            let ours = self.slices.entry(name).or_default();
            *ours = [ours[0] + theirs[0], ours[1] + theirs[1]];
        }
        self.sample.merge(other.sample);
        self.checksum = self.checksum.wrapping_add(other.checksum);
        self.checksum_of_rows = self.checksum_of_rows.wrapping_add(other.checksum_of_rows);
        Ok(())
    }

    /// One summary of the rows of them all.
    pub(super) fn of_all(
        summaries: impl Iterator<Item = impl AsRef<[u8]>>,
        job: &Job,
    ) -> Result<Self, Error> {
        let mut merged = Self::default();
        let slice_index = SliceIndex::new(job.request.columns.max_slices);
        for summary in summaries {
            let outcome = merged.merge(read(summary.as_ref())?);
            outcome.and_then(|()| slice_index.check_count(merged.slices.len()))?;
        }
        Ok(merged)
    }
}
