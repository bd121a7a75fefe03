//! Rust's own slices as columns.

use std::ops::Range;

use super::arrow::{integer, numbers};
use super::column::{Plain, Stored};
use super::{Cell, Column};

#[derive(Clone, Copy)]
pub enum Borrowed<'a> {
    Bool(&'a [bool]),
    I8(&'a [i8]),
    I16(&'a [i16]),
    I32(&'a [i32]),
    I64(&'a [i64]),
    U8(&'a [u8]),
    U16(&'a [u16]),
    U32(&'a [u32]),
    U64(&'a [u64]),
    F32(&'a [f32]),
    F64(&'a [f64]),
    Str(&'a [&'a str]),
    String(&'a [String]),
}

impl<'a> Borrowed<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Bool(values) => values.len(),
            Self::I8(values) => values.len(),
            Self::I16(values) => values.len(),
            Self::I32(values) => values.len(),
            Self::I64(values) => values.len(),
            Self::U8(values) => values.len(),
            Self::U16(values) => values.len(),
            Self::U32(values) => values.len(),
            Self::U64(values) => values.len(),
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
            Self::Str(values) => values.len(),
            Self::String(values) => values.len(),
        }
    }

    pub(crate) fn column(self, rows: Range<usize>) -> Column<'a> {
        let first = rows.start;
        match self {
            Self::Bool(values) => {
                let flags =
                    numbers(bytemuck::cast_slice(&values[rows]), Plain::I8, |flag| Cell::Bool(flag != 0));
                Column { stored: Stored::None, ..flags }
            }
            Self::I8(values) => numbers(&values[rows], Plain::I8, integer),
            Self::I16(values) => numbers(&values[rows], |_| Plain::None, integer),
            Self::I32(values) => numbers(&values[rows], Plain::I32, integer),
            Self::I64(values) => numbers(&values[rows], Plain::I64, integer),
            Self::U8(values) => numbers(&values[rows], |_| Plain::None, integer),
            Self::U16(values) => numbers(&values[rows], |_| Plain::None, integer),
            Self::U32(values) => numbers(&values[rows], |_| Plain::None, integer),
            Self::U64(values) => numbers(&values[rows], |_| Plain::None, integer),
            Self::F32(values) => {
                let values = &values[rows];
                Column {
                    is_narrow: true,
                    stored: Stored::F32(values),
                    ..numbers(values, Plain::F32, Cell::F32)
                }
            }
            Self::F64(values) => {
                let values = &values[rows];
                Column { stored: Stored::F64(values), ..numbers(values, Plain::F64, Cell::F64) }
            }
            Self::Str(values) => Column::of_cells(move |row| Cell::text(values[first + row].as_bytes())),
            Self::String(values) => Column::of_cells(move |row| Cell::text(values[first + row].as_bytes())),
        }
    }
}
