//! Writes labels and scores as snappy Parquet, encoded as pyarrow would encode them.

use std::io::{self, Write};

use bineval_core::{Batch, Scores};
use polars_arrow::array::PrimitiveArray;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field};
use polars_parquet::read::ParquetError;
use polars_parquet::write::{
    CompressedPage, CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding, FileWriter,
    ParquetType, StatisticsOptions, Version, WriteOptions, array_to_columns, fallible_streaming_iterator,
};
use rayon::prelude::*;

/// The columns are `label`, an int8 of 0 or 1, and `score`.
pub struct ParquetWriter<W: Write>(FileWriter<W>);

fn options() -> WriteOptions {
    WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Snappy,
        data_page_size: None,
    }
}

impl<W: Write> ParquetWriter<W> {
    pub fn new(output: W, wide_scores: bool) -> io::Result<Self> {
        let score = if wide_scores { ArrowDataType::Float64 } else { ArrowDataType::Float32 };
        let fields =
            [Field::new("label".into(), ArrowDataType::Int8, true), Field::new("score".into(), score, true)];
        Ok(Self(FileWriter::try_new(output, ArrowSchema::from_iter(fields), options())?))
    }

    /// Writes each batch as a row group, encoding them in parallel.
    pub fn write(&mut self, batches: &[Batch]) -> io::Result<()> {
        let types = self.0.parquet_schema().fields();
        let groups = batches.par_iter().map(|batch| encode(batch, types)).collect::<io::Result<Vec<_>>>()?;
        for (batch, columns) in batches.iter().zip(&groups) {
            let columns = columns.iter().map(|pages| {
                Ok(DynStreamingIterator::new(fallible_streaming_iterator::convert(pages.iter().map(Ok))))
            });
            self.0.write(batch.labels.len() as u64, DynIter::new(columns))?;
        }
        Ok(())
    }

    /// Writes a whole file, in row groups of `group_rows`.
    pub fn write_all(output: W, batch: Batch, group_rows: usize) -> io::Result<()> {
        let mut writer = Self::new(output, matches!(batch.scores, Scores::F64(_)))?;
        let rows = batch.labels.len();
        let groups =
            (0..rows).step_by(group_rows).map(|start| batch.slice(start..rows.min(start + group_rows)));
        Vec::from_iter(groups)
            .chunks(rayon::current_num_threads())
            .try_for_each(|groups| writer.write(groups))?;
        writer.finish()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.end(None)?;
        self.0.into_inner().flush()
    }
}

fn encode(batch: &Batch, types: &[ParquetType]) -> io::Result<Vec<Vec<CompressedPage>>> {
    let labels =
        PrimitiveArray::from_vec(batch.labels.iter().map(|&label| i8::from(label)).collect()).boxed();
    let scores = match batch.scores {
        Scores::F32(scores) => PrimitiveArray::from_slice(scores).boxed(),
        Scores::F64(scores) => PrimitiveArray::from_slice(scores).boxed(),
    };
    let mut columns = Vec::new();
    for ((array, encoding), column) in
        [(labels, Encoding::RleDictionary), (scores, Encoding::Plain)].into_iter().zip(types)
    {
        for pages in array_to_columns(array, column.clone(), options(), &[encoding])? {
            let pages = pages.map(|page| page.map_err(|error| ParquetError::OutOfSpec(error.to_string())));
            let compressed = Compressor::new(pages, options().compression, Vec::new());
            columns.push(Iterator::collect::<Result<_, _>>(compressed).map_err(io::Error::other)?);
        }
    }
    Ok(columns)
}
