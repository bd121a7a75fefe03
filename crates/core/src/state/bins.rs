//! The contents of a binned state: the exact weight between its thresholds, then its occupied bins.

use super::bytes::{FrameCursor, malformed, put_float, put_integer};
use crate::binned::{Bins, Grid, Histogram};
use crate::{Error, RowCounts};

/// The number of the function that gives these bins. Another function would be another number.
fn bin_function(bins: Bins) -> u8 {
    if bins == Bins::FINE { 1 } else { 2 }
}

pub(super) fn encode(histogram: &Histogram) -> Vec<u8> {
    let mut bytes = vec![bin_function(histogram.grid().bins)];
    put_integer(&mut bytes, histogram.grid().cuts().len() as u64);
    histogram.grid().cuts().iter().for_each(|&cut| put_float(&mut bytes, cut));
    histogram.segment_cells().for_each(|weight| put_float(&mut bytes, weight));
    let mut next_cell = 0;
    for (cell, rows, weight) in histogram.bin_cells() {
        put_integer(&mut bytes, (cell - std::mem::replace(&mut next_cell, cell + 1)).into());
        put_integer(&mut bytes, rows);
        if histogram.row_counts().weighted {
            put_float(&mut bytes, weight);
        }
    }
    bytes
}

pub(super) fn decode(bytes: &[u8], bins: Bins, row_counts: RowCounts) -> Result<Histogram, Error> {
    let mut cursor = FrameCursor(bytes);
    let function = cursor.byte()?;
    let cut_count = cursor.integer()?;
    let cuts = (0..cut_count).map(|_| cursor.float()).collect::<Result<Vec<_>, _>>()?;
    if function != bin_function(bins) || !cuts.is_sorted_by(|a, b| a > b) {
        return Err(malformed());
    }
    let segment_cells = 2 * (cuts.len() + 1);
    let mut histogram = Histogram::new(Grid::with_cuts(cuts, bins), row_counts);
    for cell in 0..segment_cells {
        histogram.add_to_segment(cell, cursor.amount()?);
    }
    let (mut next_cell, mut class_rows) = (0u64, [0u64; 2]);
    while !cursor.0.is_empty() {
        let cell = u32::try_from(next_cell.saturating_add(cursor.integer()?)).map_err(|_| malformed())?;
        let rows = cursor.integer()?;
        let weight = if row_counts.weighted { cursor.amount()? } else { rows as f64 };
        if cell >= 2 * bins.count() || rows == 0 || weight == 0.0 {
            return Err(malformed());
        }
        histogram.add_to_bin(cell, rows, weight);
        next_cell = u64::from(cell) + 1;
        class_rows[cell as usize % 2] = class_rows[cell as usize % 2].saturating_add(rows);
    }
    row_counts.check_rows(class_rows).map(|()| histogram)
}
