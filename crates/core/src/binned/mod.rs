//! The binned method: a tally over coarser keys, in memory that does not grow with the rows.
//!
//! Only the order of rows that share a bin is unknown, which is what the bounds account for.

pub mod bins;
mod bounds;
mod evaluate;

use std::collections::BTreeMap;

use crate::masses::MassSum;
use crate::{Census, Error, Masses, Settings, key};

#[derive(Clone, Copy, Default)]
struct Bin {
    masses: MassSum,
    /// Rows of any weight above zero: negative, then positive.
    rows: [u64; 2],
}

pub struct Histogram {
    census: Census,
    bins: BTreeMap<u32, Bin>,
    cuts: Vec<f64>,
    /// The exact weight between cuts. Segment `n` lies below `n` of them.
    segments: Vec<MassSum>,
}

impl Histogram {
    pub fn new(settings: &Settings, weighted: bool) -> Self {
        // Both roundings are kept, because a float64 part may come after float32 ones.
        let roundings =
            |&threshold: &f64| [threshold + 0.0, f64::from(key::round_to_narrow(threshold)) + 0.0];
        let mut cuts: Vec<_> = settings.requested_thresholds().iter().flat_map(roundings).collect();
        cuts.sort_by(|a, b| b.total_cmp(a));
        cuts.dedup();
        Self {
            census: Census::empty(weighted),
            bins: BTreeMap::new(),
            segments: vec![MassSum::default(); cuts.len() + 1],
            cuts,
        }
    }

    pub fn census(&self) -> Census {
        self.census
    }

    /// The scores at which confusion counts are kept, descending.
    pub fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    /// Records rows whose bins and segments the caller adds too.
    pub fn enroll(&mut self, rows: Census) {
        self.census.add(rows);
    }

    /// `cell` is twice the bin, plus 1 for the positive class.
    pub fn add_to_bin(&mut self, cell: u32, rows: u64, weight: f64) {
        let bin = self.bins.entry(cell / 2).or_default();
        bin.masses += Masses::of_class(cell % 2 == 1, weight);
        bin.rows[cell as usize % 2] += rows;
    }

    /// `cell` is twice the segment, plus 1 for the positive class.
    pub fn add_to_segment(&mut self, cell: usize, weight: f64) {
        self.segments[cell / 2] += Masses::of_class(cell % 2 == 1, weight);
    }

    /// Adds the rows of `other`. After an error nothing has changed.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.census.check_merge(other.census)?;
        if self.cuts != other.cuts {
            return Err(Error::MixedThresholds);
        }
        self.enroll(other.census);
        for (&index, theirs) in &other.bins {
            let ours = self.bins.entry(index).or_default();
            ours.masses += theirs.masses.value();
            ours.rows = [ours.rows[0] + theirs.rows[0], ours.rows[1] + theirs.rows[1]];
        }
        self.segments.iter_mut().zip(&other.segments).for_each(|(ours, theirs)| *ours += theirs.value());
        Ok(())
    }
}
