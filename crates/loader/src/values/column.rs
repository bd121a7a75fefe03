//! A column as the rest of the loader sees it: any cell on demand, and a plain slice where there is one.

use std::borrow::Cow;

use polars_arrow::bitmap::Bitmap;

use super::Cell;
use super::text_lists::text_element;

pub(super) type CellReader<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

pub(super) type Stamper<'a> = Box<dyn Fn(usize) -> u128 + 'a>;

pub(crate) struct Column<'a> {
    pub(super) reader: CellReader<'a>,
    pub(super) plain: Plain<'a>,
    /// Bits that are cheaper to get than a cell. Rows that share them have one value, but not the reverse.
    pub(super) stamp: Option<Stamper<'a>>,
    /// Float32 or float16.
    pub(super) is_narrow: bool,
}

/// The values of a common type without nulls, which need not be read one by one.
#[derive(Clone, Copy)]
pub(super) enum Plain<'a> {
    None,
    Bool(&'a Bitmap),
    I8(&'a [i8]),
    I32(&'a [i32]),
    I64(&'a [i64]),
    F32(&'a [f32]),
    F64(&'a [f64]),
    Text(&'a [Cow<'a, [u8]>]),
    /// Places in a dictionary.
    Keys(&'a [u32]),
    ByteKeys(&'a [u8]),
}

impl<'a> Column<'a> {
    pub(super) fn of_cells(reader: impl Fn(usize) -> Cell<'a> + 'a) -> Self {
        Self { reader: Box::new(reader), plain: Plain::None, stamp: None, is_narrow: false }
    }

    /// No stamp may be `u128::MAX`, which is kept for null.
    pub(super) fn stamped(self, stamp: impl Fn(usize) -> u128 + 'a) -> Self {
        Self { stamp: Some(Box::new(stamp)), ..self }
    }

    pub(crate) fn constant(cell: Cell<'a>) -> Self {
        Self::of_cells(move |_| cell.clone()).stamped(|_| 0)
    }

    pub(crate) fn of_text(fields: &'a [Cow<'a, [u8]>], element: Option<usize>) -> Self {
        match element {
            None => Self { plain: Plain::Text(fields), ..Self::of_cells(|row| Cell::text(&fields[row])) },
            Some(index) => Self::of_cells(move |row| text_element(&fields[row], index)),
        }
    }

    pub(crate) fn is_from_text_file(&self) -> bool {
        matches!(self.plain, Plain::Text(_))
    }

    #[inline]
    pub(crate) fn cell(&self, row: usize) -> Cell<'a> {
        match self.plain {
            Plain::Text(fields) => Cell::text(&fields[row]),
            _ => (self.reader)(row),
        }
    }
}
