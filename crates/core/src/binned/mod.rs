//! The binned method: a tally over coarser keys, in memory that does not grow with the rows.
//!
//! Only the order of rows that share a bin is unknown, which is what the bounds account for.

mod bins;
mod bounds;
mod evaluate;
mod grid;

use bineval_model::ClassWeights;

pub use self::bins::Bins;
use self::grid::Place;
pub use self::grid::{CellCount, Grid};
use crate::sum::ClassWeightSum;
use crate::{Error, RowCounts, Trials};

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
    grid: Grid,
    /// The exact weight between cuts. Segment `n` lies below `n` of them.
    segments: Vec<ClassWeightSum>,
}

impl Histogram {
    /// With `row_counts` whose bins and segments the caller adds.
    pub fn new(grid: Grid, row_counts: RowCounts) -> Self {
        Self {
            row_counts,
            bins: vec![Vec::new(); (grid.bins.count() as usize).div_ceil(SHELF_BINS)],
            segments: vec![ClassWeightSum::default(); grid.cuts().len() + 1],
            grid,
        }
    }

    pub fn row_counts(&self) -> RowCounts {
        self.row_counts
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Adds rows to their bin, their segment and the row counts.
    #[inline]
    pub fn add(&mut self, CellCount { cell, rows, weight }: CellCount) {
        let class = cell % 2;
        let Place { bin, segment } = self.grid.place(cell / 2);
        if let Some(bin) = bin {
            self.add_to_bin(2 * bin + class, rows, weight);
        }
        if let Some(segment) = segment {
            self.add_to_segment((2 * segment + class) as usize, weight);
        }
        *if class == 1 { &mut self.row_counts.positives } else { &mut self.row_counts.negatives } += rows;
    }

    /// Adds the rows that `trials` stand for. After an error nothing has changed.
    pub fn add_trials(&mut self, trials: Trials) -> Result<(), Error> {
        let row_counts = trials.row_counts();
        self.row_counts.check_merge(row_counts)?;
        // Only their width is left to record, since each cell brings its rows.
        self.add_row_counts(RowCounts { positives: 0, negatives: 0, ..row_counts });
        for (_, count) in self.grid.counts_of(trials) {
            self.add(count);
        }
        Ok(())
    }

    /// All that it holds, as [`Self::add`] takes it.
    pub fn cell_counts(&self) -> Vec<CellCount> {
        let mut counts = Vec::new();
        let mut weightless = [self.row_counts.negatives, self.row_counts.positives];
        for (cell, rows, weight) in self.bin_cells() {
            weightless[cell as usize % 2] -= rows;
            counts.push(CellCount { cell: self.grid.cell_of_bin_alone(cell), rows, weight });
        }
        for (cell, weight) in (0..).zip(self.segment_cells()) {
            counts.push(CellCount { cell: self.grid.cell_of_segment_alone(cell), rows: 0, weight });
        }
        for (cell, rows) in (2 * self.grid.weightless_place()..).zip(weightless) {
            counts.push(CellCount { cell, rows, weight: 0.0 });
        }
        counts
    }

    /// Records rows whose bins and segments the caller adds too.
    pub fn add_row_counts(&mut self, rows: RowCounts) {
        self.row_counts.add(rows);
    }

    /// `cell` is twice the bin, plus 1 for the positive class.
    pub fn add_to_bin(&mut self, cell: u32, rows: u64, weight: f64) {
        let shelf = &mut self.bins[cell as usize / 2 / SHELF_BINS];
        if shelf.is_empty() {
            *shelf = vec![Bin::default(); SHELF_BINS];
        }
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

    /// Adds the rows of `other`, which must have the same bins and every cut that this has. After an error nothing has changed.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.row_counts.check_merge(other.row_counts)?;
        let lacking = self.grid.cuts().iter().filter(|cut| !other.grid.cuts().contains(cut));
        // Of a threshold and its float32 rounding, the one that was asked for has the fewer digits.
        if let Some(&cut) = lacking.min_by_key(|cut| format!("{cut:?}").len()) {
            return Err(Error::UnsavedThreshold(cut));
        }
        self.add_row_counts(other.row_counts);
        other.bin_cells().for_each(|(cell, rows, weight)| self.add_to_bin(cell, rows, weight));
        for (segment, class_weights) in other.segments.iter().enumerate() {
            let foot = other.grid.cuts().get(segment);
            self.segments[self.grid.cuts().partition_point(|cut| foot.is_none_or(|foot| cut > foot))] +=
                class_weights.value();
        }
        Ok(())
    }
}
