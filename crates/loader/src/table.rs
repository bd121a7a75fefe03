//! Columns that are already in memory, read by the same rules as those of a file.

use std::ops::Range;

use polars_arrow::array::Array;

use crate::decode::{BATCH_ROWS, Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place, quoted};
use crate::names::Binding;
use crate::values::Column;

const TASK_ROWS: usize = 8 * BATCH_ROWS;

/// Named columns. Each is a list of chunks, which need not end where another column's do.
pub struct MemoryTable(pub Vec<(String, Vec<Box<dyn Array>>)>);

pub(crate) struct TableDecoder<'a> {
    binding: Binding,
    columns: Vec<Chunked<'a>>,
}

impl MemoryTable {
    /// Those of its longest column.
    pub fn rows(&self) -> usize {
        self.0.iter().map(|(_, chunks)| chunks.iter().map(|chunk| chunk.len()).sum()).max().unwrap_or(0)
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
        let arrays: Vec<_> = self.columns.iter().map(|column| column.slice(rows.start, rows.len())).collect();
        output.take(Decoded {
            rows: rows.len(),
            field: &|index, element| {
                Column::of_arrow(arrays[index].as_ref(), self.columns[index].name, element)
            },
            locate: &|row| Place::Index(rows.start + row),
            file_bytes: 0,
        })?;
        Ok(Vec::new())
    }
}

struct Chunked<'a> {
    name: &'a str,
    chunks: &'a [Box<dyn Array>],
    /// The first row of each chunk, and then the number of rows.
    starts: Vec<usize>,
}

impl<'a> Chunked<'a> {
    fn new((name, chunks): &'a (String, Vec<Box<dyn Array>>)) -> Self {
        let mut starts = vec![0];
        for (index, chunk) in chunks.iter().enumerate() {
            starts.push(starts[index] + chunk.len());
        }
        Self { name, chunks, starts }
    }

    fn rows(&self) -> usize {
        self.starts[self.chunks.len()]
    }

    /// The rows must lie in one chunk.
    fn slice(&self, start: usize, rows: usize) -> Box<dyn Array> {
        let chunk = self.starts.partition_point(|&first| first <= start) - 1;
        self.chunks[chunk].sliced(start - self.starts[chunk], rows)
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
