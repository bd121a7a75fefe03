//! Parquet, a range of rows at a time, so that neither memory nor parallelism depends on row group size.

mod chunk;
mod decompress;
mod flat;
#[cfg(test)]
mod flat_tests;
mod footer;
mod layout;
mod nesting;
mod page;
mod schema;
mod select;
mod statistics;
mod thrift;
mod widening;
pub(crate) mod write;

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use bineval_tables::TableColumn;
use polars_arrow::array::Array;
use polars_arrow::datatypes::Field;
use polars_parquet::read::{FileMetadata, RowGroupMetadata};

use self::chunk::{IndexedChunk, task_end};
pub(crate) use self::footer::{footer_start, read_footer};
use self::layout::{Layout, StoredField};
use crate::ReadOptions;
use crate::decode::{Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::in_table::{InTable, Table};
use crate::names::Binding;
use crate::source::ByteSource;
use crate::spares::Spares;
use crate::values::Column;

const FORMAT: &str = "Parquet";
/// Enough to repay finding and decoding the pages at either end.
const TASK_ROWS: usize = 1 << 18;
/// Bounds the memory of a task over long lists.
const TASK_LIST_ITEMS: usize = 1 << 22;

fn corrupt(reason: impl std::fmt::Display) -> Error {
    Fault::corrupt(FORMAT, reason).into()
}

/// Gives the bytes of a row group, by its place among those that are read.
pub(crate) type GroupBytes<'a> = dyn Fn(usize) -> io::Result<ByteSource> + Sync + 'a;

pub(crate) struct ParquetFile<'a> {
    bytes_of: &'a GroupBytes<'a>,
    layout: Layout,
    table: Option<(&'a Table, &'a InTable)>,
    bytes_per_row: f64,
    /// Fewer than [`TASK_ROWS`] where there are many columns and little memory.
    most_task_rows: usize,
    buffers: Spares<flat::Buffers>,
}

pub(crate) enum ParquetTask<'a> {
    /// Its pages are yet to be found.
    Group {
        place: usize,
        group: &'a RowGroupMetadata,
        first_row: u64,
    },
    Rows {
        group: Arc<IndexedGroup<'a>>,
        rows: Range<usize>,
    },
}

pub(crate) struct IndexedGroup<'a> {
    source: ByteSource,
    /// For each field there is a chunk for each of its leaves.
    chunks: Vec<Vec<IndexedChunk<'a>>>,
    first_row: u64,
}

pub(crate) fn open<'a>(
    projection: Projection<'a>,
    bytes_of: &'a GroupBytes<'a>,
    footer: &'a FileMetadata,
) -> Result<(ParquetFile<'a>, impl Iterator<Item = Positioned<ParquetTask<'a>>> + Send), Error> {
    let layout = Layout::new(projection, footer)?;
    let groups = layout.groups(projection, footer).into_iter().enumerate();
    let tasks = groups
        .map(|(place, (group, first_row))| (first_row, Ok(ParquetTask::Group { place, group, first_row })));
    let file = ParquetFile {
        table: projection.table.zip(projection.part.in_table.as_ref()),
        bytes_per_row: projection.part.size().unwrap_or(0) as f64 / footer.num_rows as f64,
        ..ParquetFile::new(layout, bytes_of, projection.options)
    };
    Ok((file, tasks))
}

/// For each row group that [`open`] will read, the ranges of its bytes that are needed.
pub(crate) fn needed_ranges(
    projection: Projection,
    footer: &FileMetadata,
) -> Result<Vec<Vec<Range<u64>>>, Error> {
    let layout = Layout::new(projection, footer)?;
    Ok(layout.groups(projection, footer).into_iter().map(|(group, _)| layout.byte_ranges(group)).collect())
}

/// Gives `take` some columns of a table's file, with their number of rows, a batch at a time on this thread.
pub(crate) fn read_columns(
    source: &ByteSource,
    columns: &[TableColumn],
    options: &ReadOptions,
    take: impl FnMut(&[Column], usize) -> Result<(), Fault>,
) -> Result<(), Error> {
    struct Taker<F>(RefCell<F>, usize);
    impl<F: FnMut(&[Column], usize) -> Result<(), Fault>> Output for Taker<F> {
        fn take<'a>(&'a self, decoded: Decoded<'a>) -> Result<(), Error> {
            let columns =
                (0..self.1).map(|index| (decoded.field)(index, &[])).collect::<Result<Vec<_>, _>>()?;
            Ok(self.0.borrow_mut()(&columns, decoded.rows)?)
        }
    }
    let (footer, bytes_of) = (read_footer(source, false)?, |_| Ok(source.clone()));
    let file = ParquetFile::new(Layout::of_columns(columns, &footer)?, &bytes_of, options);
    let output = Taker(RefCell::new(take), columns.len());
    for group in footer.row_groups.iter().filter(|group| group.num_rows() > 0) {
        for (_, task) in file.split_group(0, group, 0)? {
            options.cancellation.check()?;
            file.decode(task?, &output)?;
        }
    }
    Ok(())
}

impl<'a> Decoder for ParquetFile<'a> {
    type Task = ParquetTask<'a>;

    fn binding(&self) -> &Binding {
        &self.layout.binding
    }

    fn decode(
        &self,
        task: ParquetTask<'a>,
        output: &dyn Output,
    ) -> Result<Vec<Positioned<ParquetTask<'a>>>, Error> {
        match task {
            ParquetTask::Group { place, group, first_row } => self.split_group(place, group, first_row),
            ParquetTask::Rows { group, rows } => self
                .buffers
                .with(|buffers| self.read_rows(&group, rows, buffers, output))
                .map(|()| Vec::new()),
        }
    }
}

impl<'a> ParquetFile<'a> {
    fn new(layout: Layout, bytes_of: &'a GroupBytes<'a>, options: &ReadOptions) -> Self {
        let most_task_rows = (options.values_per_task / layout.stored.len().max(1)).clamp(1, TASK_ROWS);
        Self { bytes_of, layout, table: None, bytes_per_row: 0.0, most_task_rows, buffers: Spares::default() }
    }

    fn split_group(
        &self,
        place: usize,
        group: &'a RowGroupMetadata,
        first_row: u64,
    ) -> Result<Vec<Positioned<ParquetTask<'a>>>, Error> {
        let (rows, task_rows) = (group.num_rows(), self.task_rows(group));
        let source = (self.bytes_of)(place)?;
        let chunks = self.layout.stored.iter().map(|stored| {
            let leaves =
                stored.chunks(group).map(|leaf| IndexedChunk::index(&source, leaf, rows, task_rows >= rows));
            leaves.collect::<Result<Vec<_>, _>>().map_err(|error| error.in_column(&stored.name))
        });
        let group = Arc::new(IndexedGroup { chunks: chunks.collect::<Result<_, _>>()?, source, first_row });
        let mut tasks = Vec::new();
        let mut start = 0;
        while start < rows {
            let end = task_end(group.chunks.iter().flatten(), start, task_rows).min(rows);
            tasks.push((
                first_row + start as u64,
                Ok(ParquetTask::Rows { group: group.clone(), rows: start..end }),
            ));
            start = end;
        }
        Ok(tasks)
    }

    fn task_rows(&self, group: &RowGroupMetadata) -> usize {
        let leaves = self.layout.stored.iter().flat_map(|stored| stored.chunks(group));
        let lists = leaves.filter(|leaf| leaf.descriptor().descriptor.max_rep_level > 0);
        let items =
            lists.map(|leaf| usize::try_from(leaf.num_values()).unwrap_or(0)).fold(0, usize::saturating_add);
        match items {
            0 => self.most_task_rows,
            // One task saves a pass to count the rows of each page.
            1..=TASK_LIST_ITEMS => group.num_rows(),
            _ => (TASK_LIST_ITEMS / items.div_ceil(group.num_rows())).clamp(1, self.most_task_rows),
        }
    }

    fn read_rows(
        &self,
        group: &IndexedGroup,
        rows: Range<usize>,
        buffers: &mut flat::Buffers,
        output: &dyn Output,
    ) -> Result<(), Error> {
        let decode = |(stored, leaves): (&StoredField, &Vec<IndexedChunk>)| {
            let array = Self::decode_field(&group.source, &stored.selection.field, leaves, &rows, buffers);
            array
                .map(|array| widening::apply(stored.selection.widening, &*array).unwrap_or(array))
                .map_err(|error| error.in_column(&stored.name))
        };
        let arrays =
            self.layout.stored.iter().zip(&group.chunks).map(decode).collect::<Result<Vec<_>, _>>()?;
        buffers.keep(Vec::new());
        let first_row = group.first_row + rows.start as u64;
        #[expect(clippy::cast_possible_truncation, reason = "progress is an estimate")]
        let file_bytes = (self.bytes_per_row * rows.len() as f64) as u64;
        output.take(Decoded {
            rows: rows.len(),
            field: &|index, path| self.layout.column(&arrays, self.layout.source(index, path), path),
            is_deleted: &self.deleted_among(first_row..first_row + rows.len() as u64, &arrays)?,
            locate: &|row| Place::Row(first_row + row as u64 + 1),
            file_bytes,
        })?;
        buffers.keep(arrays);
        Ok(())
    }

    fn deleted_among(&self, rows: Range<u64>, arrays: &[Box<dyn Array>]) -> Result<Vec<bool>, Fault> {
        let Some((table, file)) = self.table else { return Ok(Vec::new()) };
        let mut is_deleted = file.deleted_among(rows);
        for (&place, sources) in file.equality_deletes.iter().zip(&self.layout.keys) {
            let keys = sources.iter().map(|source| self.layout.column(arrays, source, &[]));
            table.equality_deletes[place].mark(file, &keys.collect::<Result<Vec<_>, _>>()?, &mut is_deleted);
        }
        Ok(is_deleted)
    }

    fn decode_field(
        source: &ByteSource,
        field: &Field,
        leaves: &[IndexedChunk],
        rows: &Range<usize>,
        buffers: &mut flat::Buffers,
    ) -> Result<Box<dyn Array>, Error> {
        let fields = nesting::apart(field);
        if fields.len() != leaves.len() {
            return Err(corrupt("a row group lacks this column"));
        }
        let arrays = fields.iter().zip(leaves).map(|(field, leaf)| leaf.decode(source, field, rows, buffers));
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        nesting::together(&field.dtype, &Vec::from_iter(arrays.iter().map(AsRef::as_ref)))
            .ok_or_else(|| corrupt("the parts of a nested column do not fit together"))
    }
}
