//! A column as the rest of the loader sees it: any cell on demand, and a plain slice where there is one.

use std::borrow::Cow;

use polars_arrow::bitmap::Bitmap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Cell;

pub(super) type CellReader<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

pub(crate) struct Column<'a> {
    pub(super) reader: CellReader<'a>,
    pub(super) plain: Plain<'a>,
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
}

impl<'a> Column<'a> {
    pub(super) fn of_cells(reader: impl Fn(usize) -> Cell<'a> + 'a) -> Self {
        Self { reader: Box::new(reader), plain: Plain::None, is_narrow: false }
    }

    pub(crate) fn constant(cell: Cell<'a>) -> Self {
        Self::of_cells(move |_| cell.clone())
    }

    pub(crate) fn of_text(fields: &'a [Cow<'a, [u8]>], element: Option<usize>) -> Self {
        match element {
            None => Self { plain: Plain::Text(fields), ..Self::of_cells(|row| Cell::text(&fields[row])) },
            Some(index) => Self::of_cells(move |row| text_element(&fields[row], index)),
        }
    }

    #[inline]
    pub(crate) fn cell(&self, row: usize) -> Cell<'a> {
        match self.plain {
            Plain::Text(fields) => Cell::text(&fields[row]),
            _ => (self.reader)(row),
        }
    }
}

/// A Spark ML vector, as Spark writes it to JSON.
#[derive(Deserialize)]
struct Vector<'a> {
    size: Option<usize>,
    indices: Option<Vec<usize>>,
    #[serde(borrow)]
    values: Vec<&'a RawValue>,
}

/// An element of a list that is written as JSON. Anything else is missing, or a list of none.
fn text_element(text: &[u8], index: usize) -> Cell<'_> {
    let list = serde_json::from_slice(text).map(|values| Vector { size: None, indices: None, values });
    let Ok(Vector { size, indices, values }) = list.or_else(|_| serde_json::from_slice(text)) else {
        return if Cell::text(text).is_missing() { Cell::Null } else { Cell::NoElement { index, length: 0 } };
    };
    let length = size.unwrap_or(values.len());
    let stored = indices.map_or(Some(index), |indices| indices.iter().position(|&stored| stored == index));
    match stored.map(|stored| values.get(stored)) {
        Some(Some(value)) => Cell::text(value.get().trim_matches('"').as_bytes()),
        None if index < length => Cell::F64(0.0),
        _ => Cell::NoElement { index, length },
    }
}
