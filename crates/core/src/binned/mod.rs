//! The binned method: a tally over coarser keys, in memory that does not grow with the rows.
//!
//! Only the order of rows that share a bin is unknown, which is what the bounds account for.

pub mod bins;
mod bounds;
mod evaluate;

use bineval_model::{ClassWeights, Settings};

use crate::sum::ClassWeightSum;
use crate::{Error, RowCounts, key};

const SHELF_BINS: usize = 256;

#[derive(Clone, Copy, Default)]
struct Bin {
    class_weights: ClassWeightSum,
    /// Rows of any weight above zero: negative, then positive.
    rows: [u64; 2],
}

pub struct Histogram {
    row_counts: RowCounts,
    /// In shelves, which stay empty until a row falls in them.
    bins: Vec<Vec<Bin>>,
    cuts: Vec<f64>,
    /// The exact weight between cuts. Segment `n` lies below `n` of them.
    segments: Vec<ClassWeightSum>,
}

impl Histogram {
    pub fn new(settings: &Settings, weighted: bool) -> Self {
        // Both roundings are kept, because a float64 part may come after float32 ones.
        let roundings =
            |&threshold: &f64| [threshold + 0.0, f64::from(key::round_to_narrow(threshold)) + 0.0];
        let mut cuts: Vec<_> = settings.requested_thresholds().iter().flat_map(roundings).collect();
        cuts.sort_by(|a, b| b.total_cmp(a));
        cuts.dedup();
        Self::with_cuts(cuts, RowCounts::empty(weighted))
    }

    pub(crate) fn with_cuts(cuts: Vec<f64>, row_counts: RowCounts) -> Self {
        Self {
            row_counts,
            bins: vec![Vec::new(); bins::BINS.div_ceil(SHELF_BINS)],
            segments: vec![ClassWeightSum::default(); cuts.len() + 1],
            cuts,
        }
    }

    pub fn row_counts(&self) -> RowCounts {
        self.row_counts
    }

    /// The scores at which confusion counts are kept, descending.
    pub fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    /// The bin of each cut, if none of them divides a bin. The default thresholds do not.
    pub fn cut_bins(&self) -> Option<Vec<u32>> {
        let foot_of =
            |&cut: &f64| Some(bins::of_wide(cut)).filter(|&bin| bins::of_wide(cut.next_down()) < bin);
        self.cuts.iter().map(foot_of).collect()
    }

    /// Records rows whose bins and segments the caller adds too.
    pub fn add_row_counts(&mut self, rows: RowCounts) {
        self.row_counts.add(rows);
    }

    /// `cell` is twice the bin, plus 1 for the positive class.
    pub fn add_to_bin(&mut self, cell: u32, rows: u64, weight: f64) {
        let shelf = &mut self.bins[cell as usize / 2 / SHELF_BINS];
        shelf.resize(SHELF_BINS, Bin::default());
        let bin = &mut shelf[cell as usize / 2 % SHELF_BINS];
        bin.class_weights += ClassWeights::of_class(cell % 2 == 1, weight);
        bin.rows[cell as usize % 2] += rows;
    }

    /// `cell` is twice the segment, plus 1 for the positive class.
    pub fn add_to_segment(&mut self, cell: usize, weight: f64) {
        self.segments[cell / 2] += ClassWeights::of_class(cell % 2 == 1, weight);
    }

    /// Ascending.
    fn occupied(&self) -> impl DoubleEndedIterator<Item = (u32, &Bin)> {
        let all = self.bins.iter().enumerate().flat_map(|(shelf, bins)| {
            bins.iter().enumerate().map(move |(place, bin)| (shelf * SHELF_BINS + place, bin))
        });
        all.filter(|(_, bin)| bin.rows != [0, 0])
            .filter_map(|(index, bin)| Some((u32::try_from(index).ok()?, bin)))
    }

    /// Each occupied cell with its rows and weight, ascending.
    pub(crate) fn bin_cells(&self) -> impl Iterator<Item = (u32, u64, f64)> {
        let cells = self.occupied().flat_map(|(index, bin)| {
            let ClassWeights { positive, negative } = bin.class_weights.value();
            [(2 * index, bin.rows[0], negative), (2 * index + 1, bin.rows[1], positive)]
        });
        cells.filter(|&(_, rows, _)| rows > 0)
    }

    pub(crate) fn segment_cells(&self) -> impl Iterator<Item = f64> {
        self.segments.iter().flat_map(|segment| [segment.value().negative, segment.value().positive])
    }

    /// Adds the rows of `other`, which must have every cut that this has. After an error nothing has changed.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.row_counts.check_merge(other.row_counts)?;
        let lacking = self.cuts.iter().filter(|cut| !other.cuts.contains(cut));
        // Of a threshold and its float32 rounding, the one that was asked for has the fewer digits.
        if let Some(&cut) = lacking.min_by_key(|cut| format!("{cut:?}").len()) {
            return Err(Error::UnsavedThreshold(cut));
        }
        self.add_row_counts(other.row_counts);
        other.bin_cells().for_each(|(cell, rows, weight)| self.add_to_bin(cell, rows, weight));
        for (segment, class_weights) in other.segments.iter().enumerate() {
            let foot = other.cuts.get(segment);
            self.segments[self.cuts.partition_point(|cut| foot.is_none_or(|foot| cut > foot))] +=
                class_weights.value();
        }
        Ok(())
    }
}
