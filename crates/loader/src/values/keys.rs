//! Values that say which slice or which user a row belongs to.
//!
//! A value is what it would be in a text file, so 7, 7.0 and "7" agree across files. Only an empty
//! text is null: "NA" may be a country.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use bineval_core::{SliceBook, User};
use foldhash::HashMap;

use super::column::Plain;
use super::{Cell, Column, RowFault};
use crate::error::Fault;

/// Enough that few of some hundred values share a place.
const RECENT_BITS: u32 = 13;

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Null,
    Integer(i128),
    Text(Cow<'a, [u8]>),
}

impl<'a> Key<'a> {
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the value is whole and in range")]
    fn of(column: &Column<'a>, row: usize) -> Result<Self, RowFault> {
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
                Cell::NoElement { index, length } => return Err((row, Fault::NoElement { index, length })),
                cell if cell.is_missing() => Self::Null,
                cell => Self::Text(cell.to_string().into_bytes().into()),
            },
        })
    }

    /// Bytes that are not UTF-8 are escaped, since replacing them would merge different values.
    fn to_text(&self) -> Option<String> {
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
            &Self::Integer(value) => {
                User::of_integer(value).unwrap_or_else(|| User::of_text(value.to_string().as_bytes()))
            }
            Self::Text(text) => {
                plain_integer(text).and_then(User::of_integer).unwrap_or_else(|| User::of_text(text))
            }
        }
    }
}

/// Only as an integer is printed, so that "007" stays apart from "7".
#[inline]
fn plain_integer(text: &[u8]) -> Option<i128> {
    let is_plain = matches!(text, b"0" | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    is_plain.then(|| str::from_utf8(text).ok()?.parse().ok()).flatten()
}

pub(crate) fn read_users(column: &Column, rows: &[usize]) -> Result<Vec<User>, RowFault> {
    if let Plain::I64(values) = column.plain {
        return Ok(rows.iter().map(|&row| Key::Integer(values[row].into()).to_user()).collect());
    }
    let mut users = Vec::with_capacity(rows.len());
    for &row in rows {
        users.push(Key::of(column, row)?.to_user());
    }
    Ok(users)
}

/// Numbers the rows of one slicing. It remembers the values that it has met, so few rows need the shared book.
pub(crate) struct Slicer<'a, 'b> {
    slicing: usize,
    /// Each with its index among the wanted columns.
    columns: Vec<(usize, &'b Column<'a>)>,
    /// For each column, a code for the values so far, by the code for those before it. The last is the slice's number.
    codes: Vec<Codes<'a>>,
}

#[derive(Default)]
struct Codes<'a> {
    by_value: HashMap<(u32, Key<'a>), u32>,
    /// The last stamp that hashed to each place. Unlike a map, it takes no search and cannot grow.
    recent: Vec<Option<Recent>>,
}

#[derive(Clone, Copy)]
struct Recent {
    stamp: [u64; 2],
    earlier_code: u32,
    code: u32,
}

impl Codes<'_> {
    #[inline(always)]
    fn recent(&mut self, [low, high]: [u64; 2], earlier_code: u32) -> &mut Option<Recent> {
        let hash = (low ^ u64::from(earlier_code).rotate_right(24)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ high.wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let place = (hash >> (u64::BITS - RECENT_BITS)) as usize & (self.recent.len() - 1);
        &mut self.recent[place]
    }
}

impl<'a, 'b> Slicer<'a, 'b> {
    pub(crate) fn new(slicing: usize, columns: Vec<(usize, &'b Column<'a>)>) -> Self {
        Self { slicing, codes: columns.iter().map(|_| Codes::default()).collect(), columns }
    }

    /// A fault comes with the index of its column.
    pub(crate) fn numbers(
        &mut self,
        book: &SliceBook,
        rows: &[usize],
    ) -> Result<Vec<u32>, (usize, RowFault)> {
        let (mut numbers, mut finder) = (vec![0; rows.len()], book.finder());
        let mut look_up = |row| {
            let texts = self.columns.iter().map(|(_, column)| Ok(Key::of(column, row)?.to_text()));
            let texts = texts.collect::<Result<Vec<_>, RowFault>>()?;
            finder.number(self.slicing, &texts).map_err(|error| (row, Fault::Sink(error.into())))
        };
        for (place, (&(index, column), codes)) in self.columns.iter().zip(&mut self.codes).enumerate() {
            let is_last = place + 1 == self.columns.len();
            if column.stamp.is_some() && codes.recent.is_empty() {
                codes.recent = vec![None; (4 * rows.len()).next_power_of_two().min(1 << RECENT_BITS)];
            }
            for (number, &row) in numbers.iter_mut().zip(rows) {
                let (stamp, earlier_code) =
                    (column.stamp.as_ref().map(|stamp| bytemuck::cast(stamp(row))), *number);
                if let Some(stamp) = stamp
                    && let Some(recent) = codes.recent(stamp, earlier_code)
                    && (recent.stamp[0] ^ stamp[0]) | (recent.stamp[1] ^ stamp[1]) == 0
                    && recent.earlier_code == earlier_code
                {
                    *number = recent.code;
                    continue;
                }
                let fresh = codes.by_value.len();
                *number = match codes
                    .by_value
                    .entry((*number, Key::of(column, row).map_err(|fault| (index, fault))?))
                {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) if is_last => {
                        *new.insert(look_up(row).map_err(|fault| (index, fault))?)
                    }
                    Entry::Vacant(new) => {
                        let too_many =
                            |_| (index, (row, Fault::Sink(bineval_core::Error::TooManySlices(fresh).into())));
                        *new.insert(u32::try_from(fresh).map_err(too_many)?)
                    }
                };
                if let Some(stamp) = stamp {
                    *codes.recent(stamp, earlier_code) = Some(Recent { stamp, earlier_code, code: *number });
                }
            }
        }
        Ok(numbers)
    }
}
