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
        Self::with_cuts(cuts, Census::empty(weighted))
    }

    pub(crate) fn with_cuts(cuts: Vec<f64>, census: Census) -> Self {
        Self { census, bins: BTreeMap::new(), segments: vec![MassSum::default(); cuts.len() + 1], cuts }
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

    /// Each occupied cell with its rows and weight, ascending.
    pub(crate) fn bin_cells(&self) -> impl Iterator<Item = (u32, u64, f64)> {
        let cells = self.bins.iter().flat_map(|(&index, bin)| {
            let Masses { positive, negative } = bin.masses.value();
            [(2 * index, bin.rows[0], negative), (2 * index + 1, bin.rows[1], positive)]
        });
        cells.filter(|&(_, rows, _)| rows > 0)
    }

    pub(crate) fn segment_cells(&self) -> impl Iterator<Item = f64> {
        self.segments.iter().flat_map(|segment| [segment.value().negative, segment.value().positive])
    }

    /// Adds the rows of `other`, which must have every cut that this has. After an error nothing has changed.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.census.check_merge(other.census)?;
        let lacking = self.cuts.iter().filter(|cut| !other.cuts.contains(cut));
        // Of a threshold and its float32 rounding, the one that was asked for has the fewer digits.
        if let Some(&cut) = lacking.min_by_key(|cut| format!("{cut:?}").len()) {
            return Err(Error::UnsavedThreshold(cut));
        }
        self.enroll(other.census);
        other.bin_cells().for_each(|(cell, rows, weight)| self.add_to_bin(cell, rows, weight));
        for (segment, masses) in other.segments.iter().enumerate() {
            let foot = other.cuts.get(segment);
            self.segments[self.cuts.partition_point(|cut| foot.is_none_or(|foot| cut > foot))] +=
                masses.value();
        }
        Ok(())
    }
}
