//! The numbers of a column that is to be cut into bands whose edges are not known yet. A missing one is NaN.

use bineval_core::key::round_to_narrow;

use super::column::Plain;
use super::{Cell, Column, DecimalMarks, Numbers, Survivors, parse_number};

/// Those of all the values of a column. `None` if one is a word, or if their commas may separate thousands.
pub fn numbers_in<'a>(values: impl Iterator<Item = Option<&'a str>>) -> Option<Vec<f64>> {
    let (mut numbers, mut marks) = (Vec::new(), DecimalMarks::default());
    for value in values {
        let text = value.unwrap_or_default();
        numbers.push(number_in(text).or_else(|| parse_number(text.as_bytes()))?);
        marks.note(text.as_bytes(), 0);
    }
    marks.check().is_ok().then_some(numbers)
}

/// It takes no decimal comma, which only all the values together can tell from one between thousands.
fn number_in(text: &str) -> Option<f64> {
    text.trim_ascii()
        .parse::<f64>()
        .ok()
        .or_else(|| Cell::text(text.as_bytes()).is_missing().then_some(f64::NAN))
}

/// Whether the column's type is text. Its digits are then names, such as postal codes.
pub(super) fn holds_strings(column: &Column, rows: &Survivors) -> bool {
    let mut cells = (0..rows.len()).map(|survivor| column.cell(rows.row(survivor)));
    !column.is_untyped && matches!(cells.find(|cell| !matches!(cell, Cell::Null)), Some(Cell::Text(_)))
}

/// `None` if any row holds something else.
pub(super) fn own_numbers(column: &Column, rows: &Survivors) -> Option<Numbers<'static>> {
    let number = |survivor: usize| match column.cell(rows.row(survivor)) {
        Cell::Null => Some(f64::NAN),
        Cell::Integer(value) => Some(value as f64),
        Cell::F32(value) => Some(f64::from(value)),
        Cell::F64(value) => Some(value),
        Cell::LongDecimal(text) => number_in(&text),
        Cell::Text(text) => number_in(str::from_utf8(&text).ok()?),
        _ => None,
    };
    let numbers: Vec<f64> = match column.plain {
        Plain::F32(values) => return Some(Numbers::F32(rows.values(values).to_vec().into())),
        Plain::F64(values) => rows.values(values).to_vec(),
        Plain::I32(values) => rows.values(values).iter().map(|&value| f64::from(value)).collect(),
        Plain::I64(values) => rows.values(values).iter().map(|&value| value as f64).collect(),
        _ => (0..rows.len()).map(number).collect::<Option<Vec<f64>>>()?,
    };
    Some(match column.is_narrow {
        true => Numbers::F32(numbers.into_iter().map(round_to_narrow).collect::<Vec<f32>>().into()),
        false => Numbers::F64(numbers.into()),
    })
}
