//! A table that arrives a batch at a time, and so may be larger than memory.

use std::sync::Mutex;

use bineval_core::lock;
use polars_arrow::array::{Array, StructArray};
use polars_arrow::datatypes::ArrowDataType;

use crate::ArrowStream;
use crate::decode::{Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::names::Binding;
use crate::table::TASK_ROWS;
use crate::values::Column;

pub enum Batches<'a> {
    /// The first read takes it.
    Once(Mutex<Option<ArrowStream>>),
    /// It gives the same rows from their start, for each read.
    Repeatable(Box<dyn Fn() -> Result<ArrowStream, bineval_model::Error> + Send + Sync + 'a>),
}

pub(crate) struct BatchDecoder {
    binding: Binding,
    /// The names of the binding's fields.
    names: Vec<String>,
}

/// Some rows of one batch, in the binding's fields. The batch is freed with the last of its tasks.
pub(crate) struct BatchTask {
    first_row: usize,
    arrays: Vec<Box<dyn Array>>,
}

impl Batches<'_> {
    pub fn once(stream: ArrowStream) -> Self {
        Self::Once(Some(stream).into())
    }

    pub(crate) fn open(
        &self,
        projection: Projection,
    ) -> Result<(BatchDecoder, impl Iterator<Item = Positioned<BatchTask>> + Send + use<>), Error> {
        let bind = |stream: &ArrowStream| {
            let ArrowDataType::Struct(fields) = stream.dtype().to_storage() else {
                return Err(Fault::Usage("this stream is one column, and not a table".to_owned()));
            };
            let names = Vec::from_iter(fields.iter().map(|field| field.name.to_string()));
            Ok((projection.bind(&names)?, names))
        };
        let ((binding, names), mut stream) = match self {
            // It is taken only once its columns are found, since a join first looks at their names.
            Self::Once(stream) => {
                let mut stream = lock(stream);
                let bound = stream.as_ref().map(bind).transpose()?;
                bound
                    .zip(stream.take())
                    .ok_or_else(|| Fault::Usage("this stream has been read already".to_owned()))?
            }
            Self::Repeatable(open) => {
                let stream = open().map_err(Fault::Sink)?;
                (bind(&stream)?, stream)
            }
        };
        let names = binding.fields.iter().map(|&field| names[field].clone()).collect();

        let (fields, mut rows_so_far) = (binding.fields.clone(), 0);
        let batches = std::iter::from_fn(move || stream.next_array().transpose()).fuse();
        let tasks = batches.flat_map(move |batch| {
            let first_row = rows_so_far;
            rows_so_far += batch.as_ref().map_or(0, |batch| batch.len());
            batch
                .and_then(|batch| tasks_of(batch.as_ref(), &fields, first_row))
                .unwrap_or_else(|fault| vec![(first_row as u64, Err(fault.at(Place::Index(first_row))))])
        });
        Ok((BatchDecoder { binding, names }, tasks))
    }
}

fn tasks_of(
    batch: &dyn Array,
    fields: &[usize],
    first_row: usize,
) -> Result<Vec<Positioned<BatchTask>>, Fault> {
    // Under a null, the fields of a struct may hold anything.
    let batch = batch.as_any().downcast_ref::<StructArray>().filter(|batch| batch.null_count() == 0);
    let batch = batch.ok_or_else(|| Fault::ArrowSource("a whole row of this batch is null".to_owned()))?;
    let task = |start: usize| {
        let rows = TASK_ROWS.min(batch.len() - start);
        let arrays = fields.iter().map(|&field| batch.values()[field].sliced(start, rows)).collect();
        ((first_row + start) as u64, Ok(BatchTask { first_row: first_row + start, arrays }))
    };
    Ok((0..batch.len()).step_by(TASK_ROWS).map(task).collect())
}

impl Decoder for BatchDecoder {
    type Task = BatchTask;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, task: BatchTask, output: &dyn Output) -> Result<Vec<Positioned<BatchTask>>, Error> {
        output.take(Decoded {
            is_deleted: &[],
            rows: task.arrays[0].len(),
            field: &|index, path| Column::of_arrow(task.arrays[index].as_ref(), &self.names[index], path),
            locate: &|row| Place::Index(task.first_row + row),
            file_bytes: 0,
        })?;
        Ok(Vec::new())
    }
}
