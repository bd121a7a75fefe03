//! NumPy arrays in through the buffer protocol, with no copy, and arrays of results out.

use bineval_core::Scores;
use bineval_model::{Error, ErrorKind};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rayon::prelude::*;

/// A contiguous array. While this lives, its owner can neither free nor resize it.
pub(crate) struct Values<T>(PyBuffer<T>);

impl<T: Element> FromPyObject<'_, '_> for Values<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let buffer = PyBuffer::get(&object)?;
        match buffer.dimensions() == 1 && buffer.is_c_contiguous() {
            true => Ok(Self(buffer)),
            false => Err(PyBufferError::new_err("the array is not one contiguous column")),
        }
    }
}

impl<T: Element> Values<T> {
    pub(crate) fn get(&self) -> &[T] {
        match self.0.item_count() {
            0 => &[],
            // SAFETY: PyBuffer checked the type and the alignment, and `extract` the layout. As for
            // NumPy's own functions, no other thread may write to an array during a call.
            len => unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), len) },
        }
    }
}

/// A boolean array, passed as its view of bytes.
#[derive(FromPyObject)]
pub(crate) struct Flags(Values<u8>);

impl Flags {
    pub(crate) fn len(&self) -> usize {
        self.0.get().len()
    }

    /// NumPy does not promise that the bytes of a boolean array are 0 or 1.
    pub(crate) fn get(&self) -> Result<&[bool], Error> {
        let bytes = self.0.get();
        let has_others = |bytes: &[u8]| bytes.iter().fold(0, |all, byte| all | byte) > 1;
        // Outside a pool rayon would use its global one, which a fork leaves without threads.
        let is_invalid = match rayon::current_thread_index() {
            Some(_) => bytes.par_chunks(1 << 20).any(has_others),
            None => has_others(bytes),
        };
        if is_invalid {
            return Err(Error::new(ErrorKind::Data, "a boolean array holds bytes other than 0 and 1"));
        }
        // SAFETY: each byte is a valid bool, which has the size and alignment of a byte.
        Ok(unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) })
    }
}

pub(crate) enum Floats {
    Narrow(Values<f32>),
    Wide(Values<f64>),
}

impl FromPyObject<'_, '_> for Floats {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        object.extract().map(Self::Narrow).or_else(|_| object.extract().map(Self::Wide))
    }
}

impl Floats {
    pub(crate) fn get(&self) -> Scores<'_> {
        match self {
            Self::Narrow(values) => Scores::F32(values.get()),
            Self::Wide(values) => Scores::F64(values.get()),
        }
    }
}

/// It becomes a `bytearray`, which `numpy.frombuffer` makes a writable array of.
#[derive(Default)]
pub(crate) struct Doubles(pub(crate) Vec<f64>);

impl<'py> IntoPyObject<'py> for Doubles {
    type Target = PyByteArray;
    type Output = Bound<'py, PyByteArray>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let bytes = bytemuck::cast_slice(&self.0);
        PyByteArray::new_with(py, bytes.len(), |array| {
            array.copy_from_slice(bytes);
            Ok(())
        })
    }
}
