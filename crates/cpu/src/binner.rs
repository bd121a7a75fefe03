//! Counts batches from any number of threads into one histogram, through a table for each thread.

use std::sync::{Mutex, PoisonError};

use bineval_core::binned::Histogram;
use bineval_core::binned::bins::{self, BINS};
use bineval_core::{Batch, Census, Scores, Settings, Sum, key};

use crate::counter::CHUNK;
use crate::pool::Pool;
use crate::{Isa, confusion};

/// Up to this many cuts, a vector pass for each is faster than a search for each row.
const FEW_CUTS: usize = 24;
/// A power of two, so that a mask stands in for the bounds check.
const CELLS: usize = (2 * BINS).next_power_of_two();
/// The rows between checks for a counter near its limit.
const STRETCH: usize = 1 << 14;

pub struct Binner {
    histogram: Mutex<Histogram>,
    cuts: Vec<f64>,
    tables: Pool<Table>,
    isa: Isa,
}

/// Each list has a cell for each class, and stays empty until it is needed.
#[derive(Default)]
struct Table {
    census: Option<Census>,
    rows: Vec<u32>,
    weights: Vec<Sum>,
    segments: Vec<Sum>,
}

impl Binner {
    pub fn new(settings: &Settings, weighted: bool, isa: Isa) -> Self {
        let histogram = Histogram::new(settings, weighted);
        Self { cuts: histogram.cuts().to_vec(), histogram: Mutex::new(histogram), tables: Pool::new(), isa }
    }

    /// Counts a valid batch on the calling thread. It has weights if and only if the histogram does.
    pub fn count(&self, batch: Batch) {
        self.tables.with(|table| {
            for start in (0..batch.labels.len()).step_by(STRETCH) {
                if table.census.is_some_and(|census| census.rows() + STRETCH as u64 > u32::MAX.into()) {
                    std::mem::take(table)
                        .drain(&mut self.histogram.lock().unwrap_or_else(PoisonError::into_inner));
                }
                let stretch = batch.slice(start..batch.labels.len().min(start + STRETCH));
                self.isa.run(
                    #[inline(always)]
                    || table.count(stretch, &self.cuts),
                );
            }
        });
    }

    pub fn add(&self, other: &Histogram) -> Result<(), bineval_core::Error> {
        self.histogram.lock().unwrap_or_else(PoisonError::into_inner).merge(other)
    }

    /// The histogram of every row counted so far.
    pub fn histogram(&mut self) -> &mut Histogram {
        let histogram = self.histogram.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.tables.take_all().into_iter().for_each(|table| table.drain(histogram));
        histogram
    }
}

impl Table {
    #[inline(always)]
    fn count(&mut self, batch: Batch, cuts: &[f64]) {
        let census = Census::of(batch);
        if self.census.is_none() {
            self.rows = vec![0; CELLS];
            self.weights = vec![Sum::default(); if census.weighted { CELLS } else { 0 }];
            self.segments = vec![Sum::default(); 2 * (cuts.len() + 1)];
        }
        self.census.get_or_insert(Census::empty(census.weighted)).add(census);
        match batch.scores {
            Scores::F32(scores) => {
                self.count_bins(batch, scores, bins::of_narrow);
                self.count_segments(batch, census, scores, cuts, key::narrow_at_or_above);
            }
            Scores::F64(scores) => {
                self.count_bins(batch, scores, bins::of_wide);
                self.count_segments(batch, census, scores, cuts, |cut| cut);
            }
        }
    }

    #[inline(always)]
    fn count_bins<S: Copy>(&mut self, batch: Batch, scores: &[S], bin: impl Fn(S) -> u32) {
        let (rows, mut cells) = (&mut self.rows[..CELLS], [0; CHUNK]);
        for (chunk, (labels, scores)) in batch.labels.chunks(CHUNK).zip(scores.chunks(CHUNK)).enumerate() {
            let len = labels.len().min(scores.len());
            for row in 0..len {
                cells[row] = 2 * bin(scores[row]) + u32::from(labels[row]);
            }
            let cells = cells[..len].iter().map(|&cell| cell as usize % CELLS);
            match batch.weights {
                None => cells.for_each(|cell| rows[cell] += 1),
                Some(weights) => cells.zip(&weights[chunk * CHUNK..]).for_each(|(cell, &weight)| {
                    rows[cell] += u32::from(weight > 0.0);
                    self.weights[cell] += weight;
                }),
            }
        }
    }

    #[inline(always)]
    fn count_segments<S>(
        &mut self,
        batch: Batch,
        census: Census,
        scores: &[S],
        cuts: &[f64],
        convert: impl Fn(f64) -> S,
    ) where
        S: Copy + PartialOrd + Into<f64>,
    {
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
            let mut through = [census.negatives, census.positives];
            if let Some(&cut) = cuts.get(segment) {
                let counts = confusion::count(batch.labels, scores, convert(cut));
                through = [counts.flagged - counts.flagged_positive, counts.flagged_positive];
            }
            (0..2).for_each(|class| cells[class] += (through[class] - above[class]) as f64);
            above = through;
        }
    }

    fn drain(self, histogram: &mut Histogram) {
        let Some(census) = self.census else { return };
        histogram.enroll(census);
        for (cell, &rows) in (0..).zip(&self.rows).filter(|&(_, &rows)| rows > 0) {
            histogram.add_to_bin(
                cell,
                rows.into(),
                self.weights.get(cell as usize).map_or(rows.into(), |sum| sum.value()),
            );
        }
        self.segments.iter().enumerate().for_each(|(cell, sum)| histogram.add_to_segment(cell, sum.value()));
    }
}
