//! A column from Python as Arrow arrays, which is how the loader takes one.

use std::sync::Arc;

use bineval_engine::inputs::{ArrowStream, take_arrow_array};
use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, Utf8Array};
use polars_arrow::ffi::mmap;
use polars_arrow::types::NativeType;
use pyo3::buffer::Element;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::buffer::{Flags, Values};
use crate::errors::raised;

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Column(pub(crate) Vec<Box<dyn Array>>);

#[pymethods]
impl Column {
    /// Borrows a contiguous array of numbers.
    #[staticmethod]
    fn of_numbers(array: &Bound<PyAny>) -> PyResult<Self> {
        macro_rules! first_of {
            ($first:ty $(, $other:ty)*) => { borrow::<$first>(array)$(.or_else(|_| borrow::<$other>(array)))* };
        }
        Ok(Self(vec![first_of!(f32, f64, i8, i64, i32, i16, u8, u16, u32, u64)?]))
    }

    #[staticmethod]
    fn of_flags(flags: Flags) -> PyResult<Self> {
        Ok(Self(vec![BooleanArray::from_slice(flags.get().map_err(raised)?).boxed()]))
    }

    /// Values that are not all of one kind become text, which the loader reads as it would in a file.
    #[staticmethod]
    fn of_objects(objects: &Bound<PyAny>) -> PyResult<Self> {
        let array = if let Ok(flags) = objects.extract::<Vec<Option<bool>>>() {
            BooleanArray::from(flags).boxed()
        } else if let Ok(integers) = objects.extract::<Vec<Option<i64>>>() {
            PrimitiveArray::from(integers).boxed()
        } else {
            let text = |object: Bound<PyAny>| object.str()?.extract::<String>();
            let objects: Vec<Option<Bound<PyAny>>> = objects.extract()?;
            let texts = objects.into_iter().map(|object| object.map(text).transpose());
            Utf8Array::<i64>::from(texts.collect::<PyResult<Vec<_>>>()?).boxed()
        };
        Ok(Self(vec![array]))
    }

    /// Takes what `__arrow_c_array__` returns.
    #[staticmethod]
    fn of_arrow_array(schema: &Bound<PyCapsule>, array: &Bound<PyCapsule>) -> PyResult<Self> {
        let schema = schema.pointer_checked(Some(c"arrow_schema"))?;
        let array = array.pointer_checked(Some(c"arrow_array"))?;
        // SAFETY: capsules of these names hold valid structures.
        Ok(Self(vec![unsafe { take_arrow_array(schema.as_ptr(), array.as_ptr()) }.map_err(raised)?]))
    }

    /// Takes what `__arrow_c_stream__` returns.
    #[staticmethod]
    fn of_arrow_stream(stream: &Bound<PyCapsule>) -> PyResult<Self> {
        take_stream(stream)?.into_chunks().map(Self).map_err(raised)
    }
}

pub(crate) fn take_stream(capsule: &Bound<PyCapsule>) -> PyResult<ArrowStream> {
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: a capsule of this name holds a valid stream, whose producer takes the GIL where it needs it.
    unsafe { ArrowStream::take(stream.as_ptr()) }.map_err(raised)
}

fn borrow<T: Element + NativeType>(array: &Bound<PyAny>) -> PyResult<Box<dyn Array>> {
    let values = Arc::new(array.extract::<Values<T>>()?);
    // SAFETY: the array owns `values`, which keep the memory alive.
    Ok(unsafe { mmap::slice_and_owner(values.get(), values.clone()) }.boxed())
}
