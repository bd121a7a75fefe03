//! Scores and weights from a column of any type.

use std::borrow::Cow;

use bineval_core::Scores;

use super::column::Plain;
use super::{Cell, Column, DecimalMarks, RowFault, RowMask, parse_integer, parse_number};
use crate::error::Fault;

const EXACT_INTEGERS: u128 = 1 << 53;

/// A value for each row of a batch. Rows that are filtered or missing hold any number.
pub(crate) enum Numbers<'a> {
    F32(Cow<'a, [f32]>),
    F64(Cow<'a, [f64]>),
}

impl<'a> Numbers<'a> {
    pub(crate) fn as_scores(&self) -> Scores<'_> {
        match self {
            Self::F32(values) => Scores::F32(values),
            Self::F64(values) => Scores::F64(values),
        }
    }

    pub(crate) fn read(
        column: &Column<'a>,
        mask: &mut RowMask,
        marks: &mut DecimalMarks,
    ) -> Result<Self, RowFault> {
        let rows = mask.rows.clone();
        let at_once = match column.plain {
            Plain::F32(values) => Some(Self::F32(values[rows.clone()].into())),
            Plain::F64(values) => Some(Self::F64(values[rows.clone()].into())),
            Plain::Text(fields) if mask.is_whole() => {
                plain_decimals(&fields[rows.clone()], rows.start, marks)
                    .map(|values| Self::F64(values.into()))
            }
            _ => None,
        };
        if let Some(numbers) = at_once.filter(|numbers| numbers.as_scores().first_nan().is_none()) {
            return Ok(numbers);
        }
        let mut values = vec![0.0; rows.len()];
        for (row, value) in rows.zip(&mut values) {
            if mask.is_filtered(row) {
                continue;
            }
            let cell = column.cell(row);
            match number(&cell, row, marks).map_err(|fault| (row, fault))? {
                Some(number) => *value = number,
                None => mask.mark_missing(row, &cell).map_err(|fault| (row, fault))?,
            }
        }
        Ok(match column.is_narrow {
            true => Self::F32(values.into_iter().map(bineval_core::key::round_to_narrow).collect()),
            false => Self::F64(values.into()),
        })
    }
}

/// The usual column of a text file, in one tight loop. It is `None` if a field needs more care.
fn plain_decimals(fields: &[Cow<[u8]>], first_row: usize, marks: &mut DecimalMarks) -> Option<Vec<f64>> {
    let mut values = Vec::with_capacity(fields.len());
    for (row, text) in (first_row..).zip(fields) {
        values.push(fast_float2::parse(text).ok().filter(|value: &f64| value.abs() < EXACT_INTEGERS as f64)?);
        if !marks.knows_the_point() {
            marks.note(text, row);
        }
    }
    Some(values)
}

#[inline]
fn number(cell: &Cell, row: usize, marks: &mut DecimalMarks) -> Result<Option<f64>, Fault> {
    let huge = || Fault::HugeInteger(cell.to_string());
    let value = match *cell {
        Cell::Null => return Ok(None),
        Cell::Bool(value) => value.into(),
        Cell::Integer(value) if value.unsigned_abs() > EXACT_INTEGERS => return Err(huge()),
        Cell::Integer(value) => value as f64,
        Cell::F32(value) => value.into(),
        Cell::F64(value) => value,
        Cell::Text(ref text) => match parse_number(text) {
            Some(value) if value.abs() >= EXACT_INTEGERS as f64 && is_huge_integer(text) => {
                return Err(huge());
            }
            Some(value) => {
                marks.note(text, row);
                value
            }
            None if cell.is_missing() => return Ok(None),
            None => return Err(Fault::NotANumber(cell.to_string())),
        },
        Cell::LongDecimal(ref text) => {
            parse_number(text.as_bytes()).ok_or_else(|| Fault::NotANumber(cell.to_string()))?
        }
        Cell::Uuid(_) | Cell::Date(_) | Cell::Instant(_) | Cell::NoElement { .. } | Cell::Unusable(_) => {
            return Err(cell.fault().unwrap_or_else(|| Fault::NotANumber(cell.to_string())));
        }
    };
    Ok((!value.is_nan()).then_some(value))
}

fn is_huge_integer(text: &[u8]) -> bool {
    parse_integer(text).is_some_and(|value| value.unsigned_abs() > EXACT_INTEGERS)
}
