//! Slices as named columns.

use std::fmt;

use bineval_engine::inputs::{Borrowed, MemoryColumn};

/// A named column of [`Rows`](crate::Rows), which borrows its values.
#[derive(Clone)]
pub struct Column<'a> {
    pub(crate) name: String,
    pub(crate) values: MemoryColumn<'a>,
}

impl<'a> Column<'a> {
    /// Its values are read by the rules for files, so NaN and empty text are missing.
    pub fn new<T: Value>(name: impl Into<String>, values: &'a [T]) -> Self {
        Self { name: name.into(), values: MemoryColumn::Borrowed(T::borrow(values)) }
    }
}

impl fmt::Debug for Column<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Column").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a [`Column`] can hold: `bool`, an integer of up to 64 bits, `f32`, `f64`, `&str` or `String`.
pub trait Value: sealed::Sealed {}

mod sealed {
    pub trait Sealed: Sized {
        fn borrow(values: &[Self]) -> super::Borrowed<'_>;
    }
}

macro_rules! values {
    ($($kind:ty => $variant:ident),*) => {$(
        impl Value for $kind {}

        impl sealed::Sealed for $kind {
            fn borrow(values: &[Self]) -> Borrowed<'_> {
                Borrowed::$variant(values)
            }
        }
    )*};
}

values!(bool => Bool, f32 => F32, f64 => F64, &str => Str, String => String);
values!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32, u64 => U64);
