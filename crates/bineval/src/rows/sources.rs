//! Where [`Rows`] come from: slices, the C stream of any Arrow library, arrow-rs or polars.

use std::ffi::c_void;

#[cfg(feature = "arrow")]
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader, ffi_stream::FFI_ArrowArrayStream};
use bineval_engine::inputs::{ArrowStream, Batches, Input, MemoryTable};
use bineval_model::request::Columns;
#[cfg(feature = "polars")]
use polars_core::prelude::{CompatLevel, DataFrame};

use super::Rows;
use crate::{Column, Error};

pub(super) enum Source<'a> {
    Input(Input<'a>),
    /// Only the columns that a question reads are turned into Arrow's, since for some types that takes a pass.
    #[cfg(feature = "polars")]
    Frame(&'a DataFrame),
}

impl<'a> Rows<'a> {
    /// Columns of equal length.
    pub fn new(columns: impl IntoIterator<Item = Column<'a>>) -> Self {
        let table = MemoryTable(columns.into_iter().map(|column| (column.name, column.values)).collect());
        Self::of(Source::Input(Input::Table(table)))
    }

    /// The batches of any Arrow library and version. They can be read once, and need not fit in memory.
    ///
    /// The stream is moved out of `stream`, which is left released.
    ///
    /// # Safety
    ///
    /// `stream` must point to an `ArrowArrayStream` that keeps to Arrow's
    /// [C stream interface](https://arrow.apache.org/docs/format/CStreamInterface.html), and whose callbacks may be
    /// called from any thread, one at a time.
    pub unsafe fn from_arrow_stream(stream: *mut c_void) -> Result<Self, Error> {
        // SAFETY: the caller vouches for the stream.
        let stream = unsafe { ArrowStream::take(stream) }?;
        Ok(Self::of(Source::Input(Input::Batches(Batches::once(stream)))))
    }

    /// Batches of one schema (feature `arrow`).
    #[cfg(feature = "arrow")]
    pub fn from_record_batches(batches: &'a [RecordBatch]) -> Self {
        let open = move || {
            let first = batches.first().ok_or(bineval_core::Error::NoRows)?;
            // The stream must own its batches. Their buffers are shared, not copied.
            let batches = Vec::from_iter(batches.iter().cloned().map(Ok));
            stream_of(RecordBatchIterator::new(batches, first.schema()))
        };
        Self::of(Source::Input(Input::Batches(Batches::Repeatable(Box::new(open)))))
    }

    /// Batches that can be read once, and need not fit in memory (feature `arrow`).
    #[cfg(feature = "arrow")]
    pub fn from_record_batch_reader(reader: impl RecordBatchReader + Send + 'static) -> Result<Self, Error> {
        Ok(Self::of(Source::Input(Input::Batches(Batches::once(stream_of(reader)?)))))
    }

    /// A data frame, in any number of chunks (feature `polars`).
    #[cfg(feature = "polars")]
    pub fn from_data_frame(frame: &'a DataFrame) -> Self {
        Self::of(Source::Frame(frame))
    }
}

impl Source<'_> {
    #[cfg_attr(not(feature = "polars"), expect(unused_variables))]
    pub(super) fn read<T>(
        &self,
        columns: &Columns,
        read: impl FnOnce(&Input) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match self {
            Self::Input(input) => read(input),
            #[cfg(feature = "polars")]
            Self::Frame(frame) => read(&Input::Table(table_of(frame, columns)?)),
        }
    }
}

/// The C stream says a schema once, so a batch of another would be read as if it were of that one.
#[cfg(feature = "arrow")]
fn stream_of(reader: impl RecordBatchReader + Send + 'static) -> Result<ArrowStream, Error> {
    let schema = reader.schema();
    let columns = |batch: &RecordBatch| {
        Vec::from_iter(
            batch.schema_ref().fields().iter().map(|field| (field.name().clone(), field.data_type().clone())),
        )
    };
    let expected = columns(&RecordBatch::new_empty(schema.clone()));
    let checked = reader.map(move |batch| {
        batch.and_then(|batch| match columns(&batch) == expected {
            true => Ok(batch),
            false => Err(std::io::Error::other("this batch has other columns than the first").into()),
        })
    });
    let mut stream = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(checked, schema)));
    // SAFETY: arrow-rs keeps to the interface, each batch is of the stream's schema, and the reader is `Send`.
    unsafe { ArrowStream::take((&raw mut stream).cast()) }
}

#[cfg(feature = "polars")]
fn table_of(frame: &DataFrame, columns: &Columns) -> Result<MemoryTable<'static>, Error> {
    use bineval_engine::inputs::{MemoryColumn, columns_among};

    let names = Vec::from_iter(frame.columns().iter().map(|column| column.name().to_string()));
    let convert = |place: usize| {
        let series = frame.columns()[place].as_materialized_series();
        if series.dtype().is_object() {
            let problem = format!("the column {:?} holds objects, which cannot be used", names[place]);
            return Err(Error::new(crate::ErrorKind::Data, problem));
        }
        let chunks = (0..series.n_chunks()).map(|chunk| series.to_arrow(chunk, CompatLevel::newest()));
        Ok((names[place].clone(), MemoryColumn::Arrow(chunks.collect())))
    };
    columns_among(columns, &names)?.into_iter().map(convert).collect::<Result<_, _>>().map(MemoryTable)
}
