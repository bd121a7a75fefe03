//! Columns that are already in memory, read by the same rules as those of a file.

use polars_arrow::array::Array;

use crate::Request;
use crate::assemble::{BATCH_ROWS, assemble};
use crate::discover::Part;
use crate::error::{Error, Fault, Place, quoted};
use crate::names::{Binding, wanted};
use crate::run::Reading;
use crate::values::Column;

const TASK_ROWS: usize = 8 * BATCH_ROWS;

/// Named columns. Each is a list of chunks, which need not end where another column's do.
#[derive(Debug)]
pub struct Table(pub Vec<(String, Vec<Box<dyn Array>>)>);

impl Request {
    /// The places of the columns that would be read, so that a caller need convert no others.
    pub fn columns_among(&self, names: &[String]) -> Result<Vec<usize>, Error> {
        Ok(Binding::new(&wanted(self, &self.parsed_filters()?), names, &Table::part())?.fields)
    }
}

impl Table {
    /// What stands for a table among files.
    pub(crate) fn part() -> Part {
        Part::default()
    }

    pub(crate) fn read(&self, reading: &Reading) -> Result<(), Error> {
        let names: Vec<_> = self.0.iter().map(|(name, _)| name.clone()).collect();
        let binding = Binding::new(&reading.run.wanted, &names, reading.part)?;
        let columns: Vec<_> = binding.fields.iter().map(|&field| Chunked::new(&self.0[field])).collect();
        let cuts = cuts(&columns)?;
        let tasks = (0..).zip(cuts.windows(2).map(|cut| Ok((cut[0], cut[1] - cut[0]))));
        reading.in_parallel(tasks, |(start, rows)| {
            let arrays: Vec<_> = columns.iter().map(|column| column.slice(start, rows)).collect();
            assemble(
                reading,
                &binding,
                rows,
                |index, element| Column::of_arrow(arrays[index].as_ref(), columns[index].name, element),
                |row| Place::Index(start + row),
            )
        });
        Ok(())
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
