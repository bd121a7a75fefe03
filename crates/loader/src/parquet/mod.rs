//! Parquet, a range of rows at a time, so that neither memory nor parallelism depends on row group size.

mod chunk;
mod decompress;
mod flat;
#[cfg(test)]
mod flat_tests;
mod footer;
mod page;
mod schema;
mod thrift;
pub(crate) mod write;

use std::ops::Range;
use std::sync::Arc;

use polars_arrow::array::{Array, StructArray};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::read::{FileMetadata, RowGroupMetadata};

use self::chunk::{Chunk, task_end};
pub(crate) use self::footer::read_footer;
use crate::decode::{Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::guard::guarded;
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

pub(crate) struct ParquetFile<'a> {
    source: &'a ByteSource,
    binding: Binding,
    /// The fields that the binding reads, in its order.
    fields: Vec<Field>,
    bytes_per_row: f64,
    /// Fewer than [`TASK_ROWS`] where there are many columns and little memory.
    most_task_rows: usize,
    buffers: Spares<flat::Buffers>,
}

pub(crate) enum Task<'a> {
    /// Its pages are yet to be found.
    Group { group: &'a RowGroupMetadata, first_row: u64 },
    /// Some rows of a group. For each field there is a chunk for each of its leaves.
    Rows { chunks: Arc<[Vec<Chunk<'a>>]>, rows: Range<usize>, first_row: u64 },
}

pub(crate) fn open<'a>(
    projection: Projection<'a>,
    source: &'a ByteSource,
    footer: &'a FileMetadata,
) -> Result<(ParquetFile<'a>, impl Iterator<Item = Positioned<Task<'a>>> + Send), Error> {
    let columns = footer.schema().fields();
    let names: Vec<_> = columns.iter().map(|column| column.name().to_owned()).collect();
    let binding = projection.bind(&names)?;
    let field = |&index: &usize| {
        schema::field(&columns[index]).map_err(|fault| Error::from(fault).in_column(&names[index]))
    };
    let fields: Vec<_> = binding.fields.iter().map(field).collect::<Result<_, _>>()?;
    let file = ParquetFile {
        source,
        binding,
        bytes_per_row: projection.part.size().unwrap_or(0) as f64 / footer.num_rows as f64,
        most_task_rows: (projection.options.values_per_task / fields.len().max(1)).clamp(1, TASK_ROWS),
        fields,
        buffers: Spares::default(),
    };
    let mut tasks = Vec::new();
    let mut first_row = 0;
    for (index, group) in footer.row_groups.iter().enumerate() {
        if projection.part.covers(index, footer.row_groups.len()) {
            tasks.push((first_row, Ok(Task::Group { group, first_row })));
        }
        first_row += group.num_rows() as u64;
    }
    Ok((file, tasks.into_iter()))
}

impl<'a> Decoder for ParquetFile<'a> {
    type Task = Task<'a>;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, task: Task<'a>, output: &dyn Output) -> Result<Vec<Positioned<Task<'a>>>, Error> {
        match task {
            Task::Group { group, first_row } => self.split_group(group, first_row),
            Task::Rows { chunks, rows, first_row } => self
                .buffers
                .with(|buffers| self.read_rows(&chunks, rows, first_row, buffers, output))
                .map(|()| Vec::new()),
        }
    }
}

impl<'a> ParquetFile<'a> {
    fn split_group(
        &self,
        group: &'a RowGroupMetadata,
        first_row: u64,
    ) -> Result<Vec<Positioned<Task<'a>>>, Error> {
        let rows = group.num_rows();
        if rows == 0 {
            return Ok(Vec::new());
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
        let chunks = chunks.collect::<Result<Arc<[Vec<Chunk>]>, _>>()?;
        let mut tasks = Vec::new();
        let mut start = 0;
        while start < rows {
            let end = task_end(chunks.iter().flatten(), start, task_rows).min(rows);
            let task = Task::Rows { chunks: chunks.clone(), rows: start..end, first_row };
            tasks.push((first_row + start as u64, Ok(task)));
            start = end;
        }
        Ok(tasks)
    }

    fn task_rows(&self, group: &RowGroupMetadata) -> usize {
        let leaves =
            self.fields.iter().filter_map(|field| group.columns_under_root_iter(&field.name)).flatten();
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
        chunks: &[Vec<Chunk>],
        rows: Range<usize>,
        first_row: u64,
        buffers: &mut flat::Buffers,
        output: &dyn Output,
    ) -> Result<(), Error> {
        let arrays = self.fields.iter().zip(chunks).map(|(field, leaves)| {
            self.decode_field(field, leaves, &rows, buffers).map_err(|error| error.in_column(&field.name))
        });
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        buffers.keep(Vec::new());
        #[expect(clippy::cast_possible_truncation, reason = "progress is an estimate")]
        let file_bytes = (self.bytes_per_row * rows.len() as f64) as u64;
        output.take(Decoded {
            rows: rows.len(),
            field: &|index, element| {
                Column::of_arrow(arrays[index].as_ref(), &self.fields[index].name, element)
            },
            locate: &|row| Place::Row(first_row + (rows.start + row) as u64 + 1),
            file_bytes,
        })?;
        buffers.keep(arrays);
        Ok(())
    }

    fn decode_field(
        &self,
        field: &Field,
        leaves: &[Chunk],
        rows: &Range<usize>,
        buffers: &mut flat::Buffers,
    ) -> Result<Box<dyn Array>, Error> {
        match (&field.dtype, leaves) {
            (_, [leaf]) => leaf.decode(self.source, field, rows, buffers),
            // The pages of a struct's leaves start at different rows, so each is decoded alone.
            (ArrowDataType::Struct(children), _) if children.len() == leaves.len() => {
                let mut values = Vec::new();
                let mut validity = None;
                for (child, leaf) in children.iter().zip(leaves) {
                    let alone = Field { dtype: ArrowDataType::Struct(vec![child.clone()]), ..field.clone() };
                    let array = leaf.decode(self.source, &alone, rows, buffers)?;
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
