//! Counts batches from any number of threads into one histogram, through a table for each thread.

use std::sync::{Mutex, PoisonError};

use bineval_core::binned::{Bins, Grid, Histogram};
use bineval_core::{Batch, RowCounts, Scores, Sum, Trials, key};
use bineval_model::Settings;

use crate::scratch_pool::ScratchPool;
use crate::stripes::{STEP_ROWS, prefetch_next_stripe};
use crate::tuning::CHUNK;
use crate::{Isa, confusion};

/// Up to this many cuts, a vector pass for each is faster than a search for each row.
pub(crate) const FEW_CUTS: usize = 24;
/// Each class has a half of the cells, so that a rare one takes no room in the other's cache lines.
const CLASS_CELLS: u32 = Bins::FINE.count().next_power_of_two();
/// A power of two, so that a mask stands in for the bounds check.
const CELLS: usize = 2 * CLASS_CELLS as usize;
const BLOCK_CELLS: usize = 1 << 10;
/// Few enough rows to stay in cache from the pass for the bins to those for the cuts.
const STRETCH: usize = 1 << 14;

type Carries = Option<Box<[u64; BLOCK_CELLS]>>;

pub struct BinnedCounter {
    histogram: Mutex<Histogram>,
    /// Empty if the bins alone give the confusion counts.
    cuts: Vec<f64>,
    tables: ScratchPool<BinTable>,
    isa: Isa,
}

/// Each list has a cell for each class, and stays empty until it is needed.
#[derive(Default)]
struct BinTable {
    row_counts: Option<RowCounts>,
    /// The low byte of each count is kept apart, so that the busy ones fit the first-level cache.
    low_bytes: Vec<u8>,
    /// How often each low byte has wrapped, in blocks that are made as needed.
    carries: Vec<Carries>,
    /// Wraps wait here to be carried together, so that their cache misses overlap.
    wrapped: Vec<usize>,
    weights: Vec<Sum>,
    segments: Vec<Sum>,
}

impl BinnedCounter {
    pub fn new(settings: &Settings, weighted: bool, isa: Isa) -> Self {
        let grid = Grid::new(settings, Bins::FINE);
        let cuts = if grid.cut_bins().is_some() { Vec::new() } else { grid.cuts().to_vec() };
        let histogram = Histogram::new(grid, RowCounts::empty(weighted));
        Self { cuts, histogram: Mutex::new(histogram), tables: ScratchPool::new(), isa }
    }

    /// Counts a batch on the calling thread. It has weights if and only if the histogram does, and they are valid.
    ///
    /// It returns whether it saw that no score is NaN. If one is, the counts are useless.
    pub fn count(&self, batch: Batch) -> bool {
        self.tables.with(|table| {
            let mut are_numbers = true;
            for start in (0..batch.labels.len()).step_by(STRETCH) {
                let stretch = batch.slice(start..batch.labels.len().min(start + STRETCH));
                are_numbers &= self.isa.run(
                    #[inline(always)]
                    || table.count(stretch, &self.cuts),
                );
            }
            are_numbers
        })
    }

    pub fn count_trials(&self, trials: Trials) -> Result<(), bineval_core::Error> {
        self.histogram.lock().unwrap_or_else(PoisonError::into_inner).add_trials(trials)
    }

    pub fn merge(&self, other: &Histogram) -> Result<(), bineval_core::Error> {
        self.histogram.lock().unwrap_or_else(PoisonError::into_inner).merge(other)
    }

    /// The histogram of every row counted so far.
    pub fn histogram(&mut self) -> &mut Histogram {
        let histogram = self.histogram.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.tables.take_all().into_iter().for_each(|table| table.drain(histogram));
        histogram
    }
}

impl BinTable {
    #[inline(always)]
    fn count(&mut self, batch: Batch, cuts: &[f64]) -> bool {
        let row_counts = RowCounts::of(batch);
        if self.row_counts.is_none() {
            (self.low_bytes, self.carries) = (vec![0; CELLS], vec![None; CELLS / BLOCK_CELLS]);
            self.weights = bytemuck::zeroed_vec(if row_counts.weighted { CELLS } else { 0 });
            self.segments = vec![Sum::default(); 2 * (cuts.len() + 1)];
        }
        self.row_counts.get_or_insert(RowCounts::empty(row_counts.weighted)).add(row_counts);
        let are_numbers = match batch.scores {
            Scores::F32(scores) => {
                let is_quick = self.count_bins(
                    batch,
                    scores,
                    |score| Bins::FINE.of_inner_probability(score),
                    |score| Bins::FINE.of_narrow(score),
                );
                self.count_segments(batch, row_counts, scores, cuts, key::narrow_at_or_above);
                is_quick
            }
            Scores::F64(scores) => {
                let quick_bin = |score: f64| (Bins::FINE.of_wide(score), -i32::from(score.is_nan()));
                let is_quick = self.count_bins(batch, scores, quick_bin, |score| Bins::FINE.of_wide(score));
                self.count_segments(batch, row_counts, scores, cuts, |cut| cut);
                is_quick
            }
        };
        for cell in self.wrapped.drain(..) {
            self.carries[cell / BLOCK_CELLS].get_or_insert_with(|| Box::new([0; BLOCK_CELLS]))
                [cell % BLOCK_CELLS] += 1;
        }
        are_numbers
    }

    /// `quick_bin` is used until its check is negative, as it is for NaN. The result is whether it never was.
    #[inline(always)]
    fn count_bins<S: Copy>(
        &mut self,
        batch: Batch,
        scores: &[S],
        quick_bin: impl Fn(S) -> (u32, i32),
        bin: impl Fn(S) -> u32,
    ) -> bool {
        let (low_bytes, wrapped, mut cells) = (&mut self.low_bytes[..CELLS], &mut self.wrapped, [0; CHUNK]);
        let mut count = |cell: u32| {
            let cell = cell as usize % CELLS;
            low_bytes[cell] = low_bytes[cell].wrapping_add(1);
            if low_bytes[cell] == 0 {
                note_wrap(wrapped, cell);
            }
        };
        let mut checks = 0;
        let cell_of = |bin: u32, label: bool| bin | (u32::from(label) * CLASS_CELLS);
        for (chunk, (labels, scores)) in batch.labels.chunks(CHUNK).zip(scores.chunks(CHUNK)).enumerate() {
            let len = labels.len().min(scores.len());
            if checks >= 0 {
                for row in 0..len {
                    let (bin, check) = quick_bin(scores[row]);
                    cells[row] = cell_of(bin, labels[row]);
                    checks |= check;
                }
            }
            if checks < 0 {
                for row in 0..len {
                    cells[row] = cell_of(bin(scores[row]), labels[row]);
                }
            }
            match batch.weights {
                None => {
                    // Steps of a fixed length, since the compiler does not unroll a loop with a branch in it.
                    let (steps, rest) = cells[..len].as_chunks::<STEP_ROWS>();
                    for (step, cells) in steps.iter().enumerate() {
                        prefetch_next_stripe(labels, step);
                        prefetch_next_stripe(scores, step);
                        cells.iter().for_each(|&cell| count(cell));
                    }
                    rest.iter().for_each(|&cell| count(cell));
                }
                Some(weights) => {
                    for (&cell, &weight) in cells[..len]
                        .iter()
                        .zip(&weights[chunk * CHUNK..])
                        .filter(|&(_, &weight)| weight > 0.0)
                    {
                        count(cell);
                        self.weights[cell as usize] += weight;
                    }
                }
            }
        }
        checks >= 0
    }

    #[inline(always)]
    fn count_segments<S>(
        &mut self,
        batch: Batch,
        row_counts: RowCounts,
        scores: &[S],
        cuts: &[f64],
        convert: impl Fn(f64) -> S,
    ) where
        S: Copy + PartialOrd + Into<f64>,
    {
        if cuts.is_empty() {
            return;
        }
        if batch.weights.is_some() || cuts.len() > FEW_CUTS {
            for (row, (&label, &score)) in batch.labels.iter().zip(scores).enumerate() {
                let segment = cuts.partition_point(|&cut| cut > score.into());
                self.segments[2 * segment + usize::from(label)] +=
                    batch.weights.map_or(1.0, |weights| weights[row]);
            }
            return;
        }
        let mut above = [0; 2];
        for (segment, cells) in self.segments.chunks_exact_mut(2).enumerate() {
            let mut through = [row_counts.negatives, row_counts.positives];
            if let Some(&cut) = cuts.get(segment) {
                let counts = confusion::count(batch.labels, scores, convert(cut));
                through = [counts.flagged - counts.flagged_positive, counts.flagged_positive];
            }
            (0..2).for_each(|class| cells[class] += (through[class] - above[class]) as f64);
            above = through;
        }
    }

    fn drain(self, histogram: &mut Histogram) {
        let Some(row_counts) = self.row_counts else { return };
        histogram.add_row_counts(row_counts);
        let cut_bins = histogram.grid().cut_bins();
        let blocks = self.low_bytes.as_chunks::<BLOCK_CELLS>().0.iter().zip(&self.carries);
        for (first, (low_bytes, carries)) in (0..).step_by(BLOCK_CELLS).zip(blocks) {
            if carries.is_none() && *low_bytes == [0; BLOCK_CELLS] {
                continue;
            }
            for (cell, index) in (first..).zip(0..BLOCK_CELLS) {
                let rows =
                    u64::from(low_bytes[index]) + carries.as_ref().map_or(0, |carries| carries[index] << 8);
                if rows == 0 {
                    continue;
                }
                let weight = self.weights.get(cell as usize).map_or(rows as f64, |sum| sum.value());
                let bin = cell % CLASS_CELLS;
                let class = cell / CLASS_CELLS;
                histogram.add_to_bin(2 * bin + class, rows, weight);
                if let Some(cut_bins) = &cut_bins {
                    histogram.add_to_segment(
                        2 * cut_bins.partition_point(|&cut| cut > bin) + class as usize,
                        weight,
                    );
                }
            }
        }
        self.segments.iter().enumerate().for_each(|(cell, sum)| histogram.add_to_segment(cell, sum.value()));
    }
}

#[cold]
#[inline(never)]
fn note_wrap(wrapped: &mut Vec<usize>, cell: usize) {
    wrapped.push(cell);
}
