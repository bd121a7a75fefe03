//! A column as the rest of the loader sees it: any cell on demand, and a plain slice where there is one.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::TimeUnit;

use super::Cell;
use super::text_paths::text_at;
use crate::path::Step;

pub(super) type CellReader<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

pub(super) type Stamper<'a> = Box<dyn Fn(usize) -> u128 + 'a>;

pub(crate) struct Column<'a> {
    pub(super) reader: CellReader<'a>,
    pub(super) plain: Plain<'a>,
    /// Bits that are cheaper to get than a cell. Rows that share them have one value, but not the reverse.
    pub(super) stamp: Option<Stamper<'a>>,
    /// Float32 or float16.
    pub(super) is_narrow: bool,
    /// Whether its text may stand for numbers, as in a text file, since nothing states its type.
    pub(super) is_untyped: bool,
    pub(super) stored: Stored<'a>,
    /// Which rows of `stored` are not null, if any is.
    pub(super) validity: Option<&'a Bitmap>,
}

/// Values as they lie in an array, for periods and bands to take many at once. A null may hold anything.
#[derive(Clone)]
pub(super) enum Stored<'a> {
    None,
    /// Since 1970, as are ticks.
    Days(&'a [i32]),
    Ticks(&'a [i64], TimeUnit),
    F32(&'a [f32]),
    F64(&'a [f64]),
    /// Gives the nearest float64 of each of some rows, or NaN where its cell must be asked.
    Converted(Rc<dyn Fn(Range<usize>) -> Vec<f64> + 'a>),
    /// A row's stamp is then its place in the dictionary.
    Dictionary(Rc<DictionaryLookup<'a>>),
}

/// For each of some rows, appends what a table has at that row's place in the dictionary, or the default past its end.
type DictionaryLookup<'a> = dyn Fn(Range<usize>, &[i32], i32, &mut Vec<i32>) + 'a;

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
    pub(crate) fn of_cells(reader: impl Fn(usize) -> Cell<'a> + 'a) -> Self {
        Self {
            reader: Box::new(reader),
            plain: Plain::None,
            stamp: None,
            is_narrow: false,
            is_untyped: false,
            stored: Stored::None,
            validity: None,
        }
    }

    /// No stamp may be `u128::MAX`, which is kept for null.
    pub(super) fn stamped(self, stamp: impl Fn(usize) -> u128 + 'a) -> Self {
        Self { stamp: Some(Box::new(stamp)), ..self }
    }

    pub(crate) fn untyped(self) -> Self {
        Self { is_untyped: true, ..self }
    }

    pub(crate) fn constant(cell: Cell<'a>) -> Self {
        Self::of_cells(move |_| cell.clone()).stamped(|_| 0)
    }

    /// It does not make float32 scores beside it wide.
    pub(crate) fn nulls() -> Self {
        Self { is_narrow: true, ..Self::constant(Cell::Null) }
    }

    pub(crate) fn of_text(fields: &'a [Cow<'a, [u8]>], path: &'a [Step]) -> Self {
        match path {
            [] => Self { plain: Plain::Text(fields), ..Self::of_cells(|row| Cell::text(&fields[row])) },
            _ => Self::of_cells(|row| text_at(&fields[row], path)),
        }
        .untyped()
    }

    /// The same column for a shorter time, which its boxed reader keeps the compiler from seeing by itself.
    #[expect(clippy::redundant_closure, reason = "the closure is what shortens the cells")]
    pub(crate) fn shortened<'b>(self) -> Column<'b>
    where
        'a: 'b,
    {
        let Self { reader, plain, stamp, is_narrow, is_untyped, stored, validity } = self;
        Column {
            reader: Box::new(move |row| reader(row)),
            plain,
            stamp,
            is_narrow,
            is_untyped,
            stored,
            validity,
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
