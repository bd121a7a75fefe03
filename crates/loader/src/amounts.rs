//! The numbers that say how much a row counts for: weights, costs, events and trials.

use std::borrow::Cow;

use bineval_core::Batch;

use crate::error::Fault;
use crate::values::{Column, DecimalMarks, Numbers, RowFault, RowMask};

const HIGHEST_COST: f64 = 1e15;
const HIGHEST_COUNT: f64 = (1u64 << 53) as f64;

fn read_wide<'a>(
    column: &Column<'a>,
    mask: &mut RowMask,
    marks: &mut DecimalMarks,
) -> Result<Cow<'a, [f64]>, RowFault> {
    Ok(match Numbers::read(column, mask, marks)? {
        Numbers::F32(values) => values.iter().map(|&value| f64::from(value)).collect(),
        Numbers::F64(values) => values,
    })
}

/// Only rows that meet the conditions must be valid.
fn check(
    values: &[f64],
    column: &Column,
    mask: &RowMask,
    is_valid: fn(f64) -> bool,
    fault: fn(String) -> Fault,
) -> Result<(), RowFault> {
    match mask.rows.clone().zip(values).find(|&(row, &value)| !is_valid(value) && !mask.is_filtered(row)) {
        Some((row, _)) => Err((row, fault(column.cell(row).to_string()))),
        None => Ok(()),
    }
}

pub(crate) fn read_weights<'a>(
    column: &Column<'a>,
    mask: &mut RowMask,
    marks: &mut DecimalMarks,
) -> Result<Cow<'a, [f64]>, RowFault> {
    let weights = read_wide(column, mask, marks)?;
    if Batch::first_invalid_weight(&weights).is_some() {
        check(&weights, column, mask, Batch::is_valid_weight, Fault::Weight)?;
    }
    Ok(weights)
}

pub(crate) fn read_costs(
    column: &Column,
    mask: &mut RowMask,
    marks: &mut DecimalMarks,
) -> Result<Vec<f64>, RowFault> {
    let costs = read_wide(column, mask, marks)?;
    check(&costs, column, mask, |cost| (0.0..=HIGHEST_COST).contains(&cost), Fault::Cost)?;
    Ok(costs.into_owned())
}

pub(crate) fn read_counts(
    column: &Column,
    mask: &mut RowMask,
    marks: &mut DecimalMarks,
) -> Result<Vec<f64>, RowFault> {
    let counts = read_wide(column, mask, marks)?;
    check(
        &counts,
        column,
        mask,
        |count| (0.0..=HIGHEST_COUNT).contains(&count) && count.fract() == 0.0,
        Fault::NotACount,
    )?;
    Ok(counts.into_owned())
}

/// Rows that come summed. Each list has a value for every row of a batch.
#[derive(Default)]
pub(crate) struct SummedRows {
    pub(crate) events: Vec<f64>,
    pub(crate) trials: Vec<f64>,
}

impl SummedRows {
    /// A row of no trials stands for nothing, so it is left out, and may lack its score.
    pub(crate) fn check(&self, mask: &mut RowMask) -> Result<(), RowFault> {
        for (place, row) in mask.rows.clone().enumerate() {
            let (events, trials) = (self.events[place], self.trials[place]);
            if mask.is_filtered(row) || mask.is_missing(row) {
                continue;
            } else if events > trials {
                return Err((row, Fault::MoreEventsThanTrials { events, trials }));
            } else if trials == 0.0 {
                mask.filtered.resize(mask.rows.len(), false);
                mask.filtered[place] = true;
            }
        }
        Ok(())
    }

    pub(crate) fn count_of(&self, place: usize, positive: bool) -> f64 {
        if positive { self.events[place] } else { self.trials[place] - self.events[place] }
    }

    /// One row for each class that has any of the rows at these places: its place, its label and its count.
    pub(crate) fn by_class(&self, places: impl Iterator<Item = usize>) -> (Vec<usize>, Vec<bool>, Vec<f64>) {
        let both =
            places.flat_map(|place| [false, true].map(|label| (place, label, self.count_of(place, label))));
        both.filter(|&(.., count)| count > 0.0).collect()
    }

    /// A row whose trials are what is missing counts once.
    #[expect(clippy::cast_possible_truncation, reason = "a count is whole and in range")]
    pub(crate) fn rows_at(&self, place: usize) -> u64 {
        self.trials.get(place).map_or(1, |&trials| (trials as u64).max(1))
    }
}
