//! Arrays from any Arrow library, through the C data and stream interfaces. Nothing is copied.

use std::ffi::c_void;
use std::fmt::Display;

use bineval_model::Error;
use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::ffi::{
    ArrowArray, ArrowArrayStream, ArrowArrayStreamReader, ArrowSchema, import_array_from_c,
    import_field_from_c,
};

use crate::error::Fault;

/// Its arrays are the chunks of one column or, if they are structs, the batches of a table.
pub struct ArrowStream(ArrowArrayStreamReader<Box<ArrowArrayStream>>);

impl ArrowStream {
    /// Moves the stream out of `stream`, which is left released.
    ///
    /// # Safety
    ///
    /// `stream` must point to an `ArrowArrayStream` that keeps to Arrow's C stream interface, and whose callbacks
    /// may be called from any thread, one at a time.
    pub unsafe fn take(stream: *mut c_void) -> Result<Self, Error> {
        // SAFETY: the caller vouches for the stream.
        let reader = imported(|| unsafe {
            let stream = stream.cast::<ArrowArrayStream>().replace(ArrowArrayStream::empty());
            ArrowArrayStreamReader::try_new(Box::new(stream))
        });
        Ok(Self(reader?))
    }

    pub fn into_chunks(mut self) -> Result<Vec<Box<dyn Array>>, Error> {
        Ok(std::iter::from_fn(|| self.next_array().transpose()).collect::<Result<_, _>>()?)
    }

    pub(crate) fn dtype(&self) -> &ArrowDataType {
        &self.0.field().dtype
    }

    /// It must not be called again after the end, or after an error.
    pub(crate) fn next_array(&mut self) -> Result<Option<Box<dyn Array>>, Fault> {
        // SAFETY: whoever called `take` vouched for the stream's arrays.
        imported(|| unsafe { self.0.next() }.transpose())
    }
}

/// Moves an array out of `array`, which is left released.
///
/// # Safety
///
/// The two must point to an `ArrowSchema` and an `ArrowArray` of that schema, which keep to Arrow's C data interface.
pub unsafe fn take_arrow_array(schema: *const c_void, array: *mut c_void) -> Result<Box<dyn Array>, Error> {
    // SAFETY: the caller vouches for both.
    Ok(unsafe { import_array(schema, array) }?)
}

/// # Safety
///
/// As for [`take_arrow_array`].
pub(crate) unsafe fn import_array(
    schema: *const c_void,
    array: *mut c_void,
) -> Result<Box<dyn Array>, Fault> {
    // SAFETY: the caller vouches for both.
    imported(|| unsafe {
        let field = import_field_from_c(&*schema.cast::<ArrowSchema>())?;
        import_array_from_c(array.cast::<ArrowArray>().replace(ArrowArray::empty()), field.dtype)
    })
}

/// polars panics on some types that it does not know.
fn imported<T, E: Display>(import: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    match bineval_core::quietly(import) {
        Some(outcome) => outcome.map_err(|error| Fault::ArrowSource(error.to_string())),
        None => Err(Fault::ArrowSource("one of its types is not supported".to_owned())),
    }
}
