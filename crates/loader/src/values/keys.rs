//! Values that say which slice or which user a row belongs to.
//!
//! A typed value is what it would be in a text file, so 7, 7.0 and "7" agree across files. Only an empty
//! text is null: "NA" may be a country. A slice's text is its key in saved states, so it must not change.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use bineval_core::{RowUsers, User};

use super::column::Plain;
use super::kept::KeptCells;
use super::{Cell, Column, KeptColumn, RowFault, RowMask, Survivors};

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key<'a> {
    Null,
    Integer(i128),
    Text(Cow<'a, [u8]>),
}

impl<'a> Key<'a> {
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the value is whole and in range")]
    pub(super) fn of(column: &Column<'a>, row: usize) -> Result<Self, RowFault> {
        let is_whole = |value: f64| value.fract() == 0.0 && value.abs() < 1e30;
        Ok(match column.plain {
            Plain::I32(values) => Self::Integer(values[row].into()),
            Plain::I64(values) => Self::Integer(values[row].into()),
            _ => match column.cell(row) {
                Cell::Text(text) if !text.is_empty() => Self::Text(text),
                Cell::Integer(value) => Self::Integer(value),
                Cell::Bool(value) => Self::Text(Cow::Borrowed(if value { b"true" } else { b"false" })),
                Cell::F32(value) if is_whole(value.into()) => Self::Integer(value as i128),
                Cell::F64(value) if is_whole(value) => Self::Integer(value as i128),
                cell if let Some(fault) = cell.fault() => return Err((row, fault)),
                cell if cell.is_missing() => Self::Null,
                cell => Self::Text(cell.to_string().into_bytes().into()),
            },
        })
    }

    pub(super) fn into_owned(self) -> Key<'static> {
        match self {
            Self::Null => Key::Null,
            Self::Integer(value) => Key::Integer(value),
            Self::Text(text) => Key::Text(text.into_owned().into()),
        }
    }

    /// Bytes that are not UTF-8 are escaped, since replacing them would merge different values.
    pub(super) fn to_text(&self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Integer(value) => Some(value.to_string()),
            Self::Text(text) => Some(
                text.utf8_chunks()
                    .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
                    .collect(),
            ),
        }
    }

    #[inline(always)]
    fn to_user(&self) -> User {
        match self {
            Self::Null => User::NULL,
            &Self::Integer(value) => integer_user(value),
            Self::Text(text) => plain_integer(text).map_or_else(|| User::of_text(text), integer_user),
        }
    }
}

#[inline(always)]
fn integer_user(value: i128) -> User {
    User::of_integer(value).unwrap_or_else(|| User::of_text(value.to_string().as_bytes()))
}

/// Only as an integer is printed, so that "007" stays apart from "7". pandas adds ".0" in any part that has a null.
#[inline]
fn plain_integer(text: &[u8]) -> Option<i128> {
    let text = text.strip_suffix(b".0").unwrap_or(text);
    let is_plain = matches!(text, b"0" | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    is_plain.then(|| str::from_utf8(text).ok()?.parse().ok()).flatten()
}

/// The owner of a [`RowUsers`].
#[derive(Default)]
pub(crate) struct UserColumn {
    numbers: Vec<u32>,
    others: Vec<User>,
}

impl UserColumn {
    pub(crate) fn borrowed(&self) -> RowUsers<'_> {
        RowUsers { numbers: &self.numbers, others: &self.others }
    }

    #[expect(clippy::cast_possible_truncation, reason = "every integer was found to fit")]
    fn of_integers<T: Copy + Into<i64>>(values: &[T]) -> Self {
        let integers = values.iter().map(|&value| value.into());
        let all_bits = integers.clone().fold(0, |bits, integer| bits | integer);
        if (0..User::NUMBERED.into()).contains(&all_bits) {
            Self {
                numbers: integers.map(|integer| User::number_of(integer as u32)).collect(),
                others: Vec::new(),
            }
        } else {
            Self { numbers: Vec::new(), others: integers.map(User::of_signed).collect() }
        }
    }
}

/// For a column in which every row must have a value.
pub(crate) fn mark_null_keys(column: &Column, mask: &mut RowMask) -> Result<(), RowFault> {
    if matches!(column.plain, Plain::I32(_) | Plain::I64(_)) {
        return Ok(());
    }
    for row in mask.rows.clone() {
        if !mask.is_filtered(row) && Key::of(column, row)? == Key::Null {
            mask.mark_missing(row, &column.cell(row)).map_err(|fault| (row, fault))?;
        }
    }
    Ok(())
}

pub(crate) fn read_users(column: &Column, rows: &Survivors) -> Result<UserColumn, RowFault> {
    match column.plain {
        Plain::I32(values) => return Ok(UserColumn::of_integers(&rows.values(values))),
        Plain::I64(values) => return Ok(UserColumn::of_integers(&rows.values(values))),
        _ => {}
    }
    let mut others = Vec::with_capacity(rows.len());
    for index in 0..rows.len() {
        others.push(Key::of(column, rows.row(index))?.to_user());
    }
    Ok(UserColumn { numbers: Vec::new(), others })
}

/// Each row's key as one cell: null, an integer or text. Two rows match if their cells are equal and not null.
///
/// A fault comes with the place of its column.
pub(crate) fn read_join_keys(
    columns: &[Column],
    rows: Range<usize>,
) -> Result<KeptColumn, (usize, RowFault)> {
    match columns {
        [Column { plain: Plain::I64(values), .. }] => return Ok(KeptColumn::I64(values[rows].to_vec())),
        [Column { plain: Plain::I32(values), .. }] => {
            return Ok(KeptColumn::I64(values[rows].iter().map(|&value| value.into()).collect()));
        }
        _ => {}
    }
    let part = |place: usize, row| {
        Ok(match Key::of(&columns[place], row).map_err(|fault| (place, fault))? {
            Key::Null => Cell::Null,
            Key::Integer(value) => Cell::Integer(value),
            Key::Text(text) => plain_integer(&text).map_or(Cell::Text(text), Cell::Integer),
        })
    };
    let (mut cells, mut tuple) = (KeptCells::default(), Vec::new());
    'rows: for row in rows {
        if columns.len() == 1 {
            cells.push(&part(0, row)?);
            continue;
        }
        // Text is quoted and escaped, so no two keys are written alike. Writing to a vector cannot fail.
        tuple.clear();
        for place in 0..columns.len() {
            let _ = match part(place, row)? {
                Cell::Integer(value) => write!(tuple, "{value}, "),
                Cell::Text(text) => write!(tuple, "'{}', ", text.escape_ascii()),
                _ => {
                    cells.push(&Cell::Null);
                    continue 'rows;
                }
            };
        }
        cells.push(&Cell::text(&tuple[..tuple.len() - ", ".len()]));
    }
    Ok(KeptColumn::Cells(cells))
}
