//! Turns a mapper's tallies into parcels, which wait on disk once memory is short.

use super::piece::write_scores;
use super::{Sample, Section};
use crate::memory::{MemoryPool, Spillable};
use crate::state::scores::MOST_SCORES;
use crate::tally::{Scratch, TallyView};
use crate::{Distinct, Error};

/// A parcel is closed at this size.
const PARCEL_BYTES: usize = 64 << 10;
/// A piece of float64 or weighted scores has at most this many, which is about a parcel.
const MOST_WIDE_SCORES: usize = 1 << 13;

pub struct Packer {
    packed: Parcels,
    open: Vec<u8>,
    pool: MemoryPool,
    scratch: Scratch,
    salt: u64,
}

#[derive(Default)]
pub struct Parcels {
    pub parcels: Vec<Spillable<u8>>,
    pub sample: Sample,
    /// The sum of the checksums of all the pieces.
    pub checksum: u64,
}

impl Packer {
    /// Mappers have different numbers, so that they do not all sample the same scores.
    pub fn new(mapper: u64, pool: MemoryPool) -> Self {
        let salt = xxhash_rust::xxh3::xxh3_64(&mapper.to_le_bytes());
        Self { packed: Parcels::default(), open: Vec::new(), pool, scratch: Scratch::default(), salt }
    }

    pub fn add(&mut self, section: Section, view: &TallyView) -> Result<(), Error> {
        let row_counts = view.row_counts;
        let mut scratch = std::mem::take(&mut self.scratch);
        // A float32 page stays in one piece, which a reducer adds to its table in one pass.
        let most =
            if row_counts.weighted || row_counts.has_wide_scores { MOST_WIDE_SCORES } else { MOST_SCORES };
        let mut scores = Vec::new();
        for range in &view.ranges {
            range.for_each_distinct(&mut scratch, |distinct| scores.push(distinct))?;
            scores.chunks(most).try_for_each(|scores| self.write(section, scores, row_counts.weighted))?;
            scores.clear();
        }
        self.scratch = scratch;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Parcels, Error> {
        if !self.open.is_empty() {
            self.close()?;
        }
        Ok(self.packed)
    }

    fn write(&mut self, section: Section, scores: &[Distinct], weighted: bool) -> Result<(), Error> {
        let Parcels { sample, checksum, .. } = &mut self.packed;
        write_scores(section, scores, weighted, &mut self.open, |score, hash| {
            *checksum = checksum.wrapping_add(hash);
            sample.offer((hash ^ self.salt).wrapping_mul(0x9e37_79b9_7f4a_7c15), section, score);
        })?;
        if self.open.len() >= PARCEL_BYTES { self.close() } else { Ok(()) }
    }

    fn close(&mut self) -> Result<(), Error> {
        self.packed.parcels.push(Spillable::new(std::mem::take(&mut self.open), &self.pool)?);
        Ok(())
    }
}
