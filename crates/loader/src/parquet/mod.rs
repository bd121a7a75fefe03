//! Parquet, a range of rows at a time, so that neither memory nor parallelism depends on row group size.

mod chunk;
mod decompress;
mod footer;
mod page;
mod schema;
mod thrift;
pub(crate) mod write;

use std::ops::Range;

use polars_arrow::array::{Array, StructArray};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::read::RowGroupMetadata;

use self::chunk::{Chunk, task_end};
use crate::assemble::assemble;
use crate::error::{Error, Fault, Place};
use crate::guard::guarded;
use crate::names::Binding;
use crate::run::Reading;
use crate::source::ByteSource;
use crate::values::Column;

const FORMAT: &str = "Parquet";
/// Enough to repay finding and decoding the pages at either end.
const TASK_ROWS: usize = 1 << 18;
/// Bounds the memory of a task over long lists.
const TASK_LIST_ITEMS: usize = 1 << 22;

fn corrupt(reason: impl std::fmt::Display) -> Error {
    Fault::corrupt(FORMAT, reason).into()
}

struct ParquetFile<'a> {
    reading: &'a Reading<'a>,
    source: &'a ByteSource,
    binding: Binding,
    /// Those of the binding.
    fields: Vec<Field>,
    bytes_per_row: f64,
}

pub(crate) fn read(reading: &Reading, source: &ByteSource) -> Result<(), Error> {
    let metadata = footer::read(source)?;
    let columns = metadata.schema().fields();
    let names: Vec<_> = columns.iter().map(|column| column.name().to_owned()).collect();
    let binding = Binding::new(&reading.run.wanted, &names, reading.part)?;
    let field = |&index: &usize| {
        schema::field(&columns[index]).map_err(|fault| Error::from(fault).in_column(&names[index]))
    };
    let fields = binding.fields.iter().map(field).collect::<Result<_, _>>()?;
    let bytes_per_row = reading.part.size().unwrap_or(0) as f64 / metadata.num_rows as f64;
    let file = ParquetFile { reading, source, binding, fields, bytes_per_row };
    let mut rows_before = 0;
    let groups = metadata.row_groups.iter().map(|group| {
        let first_row = rows_before;
        rows_before += group.num_rows() as u64;
        (first_row, Ok((first_row, group)))
    });
    let count = metadata.row_groups.len();
    let groups = groups.enumerate().filter(|&(index, _)| reading.part.covers(index, count));
    reading
        .in_parallel(groups.map(|(_, group)| group), |(first_row, group)| file.read_group(group, first_row));
    Ok(())
}

impl ParquetFile<'_> {
    fn read_group(&self, group: &RowGroupMetadata, first_row: u64) -> Result<(), Error> {
        let rows = group.num_rows();
        if rows == 0 {
            return Ok(());
        }
        let task_rows = self.task_rows(group);
        let leaves = |field: &Field| {
            let leaves = group
                .columns_under_root_iter(&field.name)
                .ok_or_else(|| corrupt("a row group lacks this column"))?;
            leaves
                .map(|leaf| Chunk::index(self.source, leaf, rows, task_rows >= rows))
                .collect::<Result<Vec<_>, _>>()
        };
        let chunks =
            self.fields.iter().map(|field| leaves(field).map_err(|error| error.in_column(&field.name)));
        let chunks = chunks.collect::<Result<Vec<Vec<Chunk>>, _>>()?;
        let mut start = 0;
        let ranges = std::iter::from_fn(|| {
            let end = task_end(chunks.iter().flatten(), start, task_rows).min(rows);
            let range = std::mem::replace(&mut start, end)..end;
            (!range.is_empty()).then(|| (first_row + range.start as u64, Ok(range)))
        });
        // The bound tells a group of one task from others.
        let most_tasks = if task_rows >= rows { 1 } else { rows };
        self.reading.in_parallel(ranges.take(most_tasks), |range| self.read_rows(&chunks, range, first_row));
        Ok(())
    }

    fn task_rows(&self, group: &RowGroupMetadata) -> usize {
        let leaves =
            self.fields.iter().filter_map(|field| group.columns_under_root_iter(&field.name)).flatten();
        let lists = leaves.filter(|leaf| leaf.descriptor().descriptor.max_rep_level > 0);
        let items =
            lists.map(|leaf| usize::try_from(leaf.num_values()).unwrap_or(0)).fold(0, usize::saturating_add);
        match items {
            0 => TASK_ROWS,
            // One task saves a pass to count the rows of each page.
            1..=TASK_LIST_ITEMS => group.num_rows(),
            _ => (TASK_LIST_ITEMS / items.div_ceil(group.num_rows())).clamp(1, TASK_ROWS),
        }
    }

    fn read_rows(&self, chunks: &[Vec<Chunk>], rows: Range<usize>, first_row: u64) -> Result<(), Error> {
        let arrays = self.fields.iter().zip(chunks).map(|(field, leaves)| {
            self.decode(field, leaves, &rows).map_err(|error| error.in_column(&field.name))
        });
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        #[expect(clippy::cast_possible_truncation, reason = "progress is an estimate")]
        self.reading.advance((self.bytes_per_row * rows.len() as f64) as u64);
        assemble(
            self.reading,
            &self.binding,
            rows.len(),
            |index, element| Column::of_arrow(arrays[index].as_ref(), &self.fields[index].name, element),
            |row| Place::Row(first_row + (rows.start + row) as u64 + 1),
        )
    }

    fn decode(&self, field: &Field, leaves: &[Chunk], rows: &Range<usize>) -> Result<Box<dyn Array>, Error> {
        match (&field.dtype, leaves) {
            (_, [leaf]) => leaf.decode(self.source, field, rows),
            // The pages of a struct's leaves start at different rows, so each is decoded alone.
            (ArrowDataType::Struct(children), _) if children.len() == leaves.len() => {
                let (mut values, mut validity) = (Vec::new(), None);
                for (child, leaf) in children.iter().zip(leaves) {
                    let alone = Field { dtype: ArrowDataType::Struct(vec![child.clone()]), ..field.clone() };
                    let array = leaf.decode(self.source, &alone, rows)?;
                    validity = array.validity().cloned();
                    values.extend(
                        array.as_any().downcast_ref::<StructArray>().map(|array| array.values()[0].clone()),
                    );
                }
                Ok(guarded(FORMAT, || {
                    StructArray::try_new(field.dtype.clone(), rows.len(), values, validity)
                })?
                .boxed())
            }
            _ => Err(Fault::ColumnType("nested struct".to_owned()).into()),
        }
    }
}
