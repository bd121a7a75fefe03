//! A sorted run on disk, with enough of an index in memory to read only what a range of keys needs.

use std::sync::Arc;

use super::group::{Group, KeyRange, Keyed, combine, within};
use crate::Error;
use crate::memory::{Extent, SpillFile};

/// The entries that one mark of the index stands for.
pub(super) const STRETCH: usize = 1 << 12;

#[derive(Clone)]
pub(super) struct SpilledRun<E> {
    extent: Extent<E>,
    marks: Box<[Mark]>,
}

#[derive(Clone, Copy)]
struct Mark {
    first_key: u64,
    sample_key: u64,
    /// Its key is the last of the stretch.
    total: Group,
}

/// A key from each stretch, with the stretch's length. The place in it varies from run to run, since
/// the first keys of many short runs would all be low.
pub(super) fn samples<E: Keyed>(run: &[E], salt: u64) -> impl Iterator<Item = (u64, usize)> {
    let place = (salt.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
    run.chunks(STRETCH).map(move |stretch| (stretch[place % stretch.len()].key(), stretch.len()))
}

impl<E: Keyed> SpilledRun<E> {
    pub(super) fn write(run: &[E], file: &Arc<SpillFile>) -> Result<Self, Error> {
        let mark = |(stretch, (sample_key, _)): (&[E], _)| Mark {
            first_key: stretch[0].key(),
            sample_key,
            total: E::total(stretch),
        };
        let extent = file.write(run)?;
        let marks = run.chunks(STRETCH).zip(samples(run, extent.start())).map(mark).collect();
        Ok(Self { extent, marks })
    }

    pub(super) fn len(&self) -> usize {
        self.extent.len()
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = (u64, usize)> {
        self.marks
            .iter()
            .enumerate()
            .map(|(index, mark)| (mark.sample_key, STRETCH.min(self.len() - index * STRETCH)))
    }

    pub(super) fn append_to(&self, entries: &mut Vec<E>, keys: &KeyRange) -> Result<(), Error> {
        entries.extend_from_slice(within(&self.read(self.stretches(keys))?, keys));
        Ok(())
    }

    /// Reads only the stretches that `keys` cuts through.
    pub(super) fn total(&self, keys: &KeyRange) -> Result<Group, Error> {
        let total = |index: usize| match self.marks[index] {
            Mark { first_key, total, .. } if keys.contains(&first_key) && keys.contains(&total.key) => {
                Ok(total)
            }
            _ => Ok(E::total(within(&self.read(index..index + 1)?, keys))),
        };
        self.stretches(keys).map(total).collect::<Result<Vec<_>, _>>().map(combine)
    }

    fn stretches(&self, keys: &KeyRange) -> std::ops::Range<usize> {
        let start = self.marks.partition_point(|mark| mark.total.key < *keys.start());
        start..self.marks.partition_point(|mark| mark.first_key <= *keys.end()).max(start)
    }

    fn read(&self, stretches: std::ops::Range<usize>) -> Result<Vec<E>, Error> {
        self.extent.read(self.len().min(stretches.start * STRETCH)..self.len().min(stretches.end * STRETCH))
    }
}
