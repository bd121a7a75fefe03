//! Columns that are already in memory, read by the same rules as those of a file.

use std::ops::Range;

use polars_arrow::array::Array;

use crate::decode::{BATCH_ROWS, Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place, quoted};
use crate::names::Binding;
use crate::values::{Borrowed, Column};

pub(crate) const TASK_ROWS: usize = 8 * BATCH_ROWS;

/// Named columns.
#[derive(Clone, Default)]
pub struct MemoryTable<'a>(pub Vec<(String, MemoryColumn<'a>)>);

#[derive(Clone)]
pub enum MemoryColumn<'a> {
    /// Chunks, which need not end where another column's do.
    Arrow(Vec<Box<dyn Array>>),
    Borrowed(Borrowed<'a>),
}

pub(crate) struct TableDecoder<'a> {
    binding: Binding,
    columns: Vec<Chunked<'a>>,
}

impl MemoryTable<'_> {
    /// The length of its longest column.
    pub fn rows(&self) -> usize {
        self.0.iter().map(|column| Chunked::new(column).rows()).max().unwrap_or(0)
    }

    pub(crate) fn open(
        &self,
        projection: Projection,
    ) -> Result<(TableDecoder<'_>, impl Iterator<Item = Positioned<Range<usize>>> + Send), Error> {
        let names: Vec<_> = self.0.iter().map(|(name, _)| name.clone()).collect();
        let binding = projection.bind(&names)?;
        let columns: Vec<_> = binding.fields.iter().map(|&field| Chunked::new(&self.0[field])).collect();
        let tasks: Vec<_> =
            cuts(&columns)?.windows(2).map(|cut| (cut[0] as u64, Ok(cut[0]..cut[1]))).collect();
        Ok((TableDecoder { binding, columns }, tasks.into_iter()))
    }
}

impl Decoder for TableDecoder<'_> {
    type Task = Range<usize>;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(
        &self,
        rows: Range<usize>,
        output: &dyn Output,
    ) -> Result<Vec<Positioned<Range<usize>>>, Error> {
        let parts: Vec<_> = self.columns.iter().map(|column| column.part(rows.clone())).collect();
        output.take(Decoded {
            is_deleted: &[],
            rows: rows.len(),
            field: &|index, path| match (&parts[index], path) {
                (ColumnPart::Arrow(array), _) => {
                    Column::of_arrow(array.as_ref(), self.columns[index].name, path)
                }
                (ColumnPart::Borrowed(values), []) => Ok(values.column(rows.clone())),
                (ColumnPart::Borrowed(_), _) => Err(Fault::NotAList),
            },
            locate: &|row| Place::Index(rows.start + row),
            file_bytes: 0,
        })?;
        Ok(Vec::new())
    }
}

struct Chunked<'a> {
    name: &'a str,
    column: &'a MemoryColumn<'a>,
    /// The first row of each chunk, and then the number of rows.
    starts: Vec<usize>,
}

/// What a task reads of a column.
enum ColumnPart<'a> {
    /// Just the task's rows.
    Arrow(Box<dyn Array>),
    Borrowed(Borrowed<'a>),
}

impl<'a> Chunked<'a> {
    fn new((name, column): &'a (String, MemoryColumn<'a>)) -> Self {
        let mut starts = vec![0];
        match column {
            MemoryColumn::Arrow(chunks) => {
                for (index, chunk) in chunks.iter().enumerate() {
                    starts.push(starts[index] + chunk.len());
                }
            }
            MemoryColumn::Borrowed(values) => starts.push(values.len()),
        }
        Self { name, column, starts }
    }

    fn rows(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// The rows must lie in one chunk.
    fn part(&self, rows: Range<usize>) -> ColumnPart<'a> {
        match self.column {
            MemoryColumn::Arrow(chunks) => {
                let chunk = self.starts.partition_point(|&first| first <= rows.start) - 1;
                ColumnPart::Arrow(chunks[chunk].sliced(rows.start - self.starts[chunk], rows.len()))
            }
            MemoryColumn::Borrowed(values) => ColumnPart::Borrowed(*values),
        }
    }
}

/// Where tasks start and end, such that none spans two chunks of any column.
fn cuts(columns: &[Chunked]) -> Result<Vec<usize>, Fault> {
    let rows = columns.first().map_or(0, Chunked::rows);
    if let Some(other) = columns.iter().find(|column| column.rows() != rows) {
        let [first, second] = [columns[0].name, other.name].map(|name| quoted(name.as_bytes()));
        return Err(Fault::Usage(format!("{first} has {rows} rows, but {second} has {}", other.rows())));
    }
    let edges = columns.iter().flat_map(|column| &column.starts).copied();
    let mut cuts: Vec<_> = (0..rows).step_by(TASK_ROWS).chain(edges).collect();
    cuts.sort_unstable();
    cuts.dedup();
    Ok(cuts)
}
