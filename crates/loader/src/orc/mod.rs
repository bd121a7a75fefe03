//! ORC, a stripe at a time. orc-rust decodes it.

mod footer;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use arrow_of_orc::array::ArrayRef;
use arrow_of_orc::datatypes::SchemaRef;
use bytes::Bytes;
use orc_rust::array_decoder::NaiveStripeDecoder;
use orc_rust::projection::ProjectionMask;
use orc_rust::reader::ChunkReader;
use orc_rust::reader::metadata::{FileMetadata, read_metadata};
use orc_rust::schema::{ArrowSchemaOptions, RootDataType, TimestampPrecision};
use orc_rust::statistics::TypeStatistics;
use orc_rust::stripe::{Stripe, StripeMetadata};
use polars_arrow::array::Array;

use crate::c_arrow::import_array;
use crate::decode::{BATCH_ROWS, Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::guard::guarded;
use crate::names::Binding;
use crate::source::{ByteSource, Reader};
use crate::values::Column;

const FORMAT: &str = "ORC";
/// Hive's transactional tables keep updates and deletes as rows of these columns.
const EVENT_COLUMNS: [&str; 6] =
    ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"];

pub(crate) struct OrcDecoder<'a> {
    projection: Projection<'a>,
    source: &'a ByteSource,
    binding: Binding,
    metadata: FileMetadata,
    /// The binding's fields, in ORC's terms and in Arrow's.
    columns: RootDataType,
    schema: SchemaRef,
}

pub(crate) struct OrcTask {
    stripe: StripeMetadata,
    first_row: u64,
}

pub(crate) fn open<'a>(
    projection: Projection<'a>,
    source: &'a ByteSource,
) -> Result<(OrcDecoder<'a>, impl Iterator<Item = Positioned<OrcTask>> + Send), Error> {
    footer::check(source)?;
    let metadata = guarded(FORMAT, || read_metadata(&mut OrcSource(source)))?;
    let root = metadata.root_data_type();
    let names = Vec::from_iter(root.children().iter().map(|column| column.name().to_owned()));
    if names == EVENT_COLUMNS {
        return Err(Fault::Format("part of a transactional Hive table").into());
    }
    let binding = projection.bind(&names)?;
    let ids = binding.fields.iter().map(|&field| root.children()[field].data_type().column_index());
    let columns = root.project(&ProjectionMask::roots(root, ids));
    let options = ArrowSchemaOptions::new().with_timestamp_precision(precision(&metadata, &columns));
    let schema = guarded(FORMAT, || {
        io::Result::Ok(Arc::new(columns.create_arrow_schema_with_options(&HashMap::new(), options)))
    })?;

    let (mut tasks, mut rows) = (Vec::new(), 0u64);
    for stripe in metadata.stripe_metadatas() {
        tasks.push((rows, Ok(OrcTask { stripe: stripe.clone(), first_row: rows })));
        rows = rows.saturating_add(stripe.number_of_rows());
    }
    if rows != metadata.number_of_rows() {
        return Err(Fault::corrupt(FORMAT, "its stripes do not add up to its number of rows").into());
    }
    Ok((OrcDecoder { projection, source, binding, metadata, columns, schema }, tasks.into_iter()))
}

/// orc-rust refuses a time that it would have to round, and nanoseconds reach only from 1678 to 2262.
fn precision(metadata: &FileMetadata, columns: &RootDataType) -> TimestampPrecision {
    let mut statistics = metadata.column_file_statistics().iter().enumerate();
    let has_far_times = statistics.any(|(id, of_column)| match of_column.type_statistics() {
        Some(&TypeStatistics::Timestamp { min, max, min_utc, max_utc, .. })
            if columns.contains_column_index(id) =>
        {
            [min, max, min_utc, max_utc]
                .iter()
                .any(|milliseconds| milliseconds.checked_mul(1_000_000).is_none())
        }
        _ => false,
    });
    if has_far_times { TimestampPrecision::Microsecond } else { TimestampPrecision::Nanosecond }
}

impl Decoder for OrcDecoder<'_> {
    type Task = OrcTask;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, task: OrcTask, output: &dyn Output) -> Result<Vec<Positioned<OrcTask>>, Error> {
        let (mut first_row, end) = (task.first_row, task.first_row + task.stripe.number_of_rows());
        let mut batches =
            self.open_stripe(&task.stripe).map_err(|fault| fault.at(Place::Row(first_row + 1)))?;
        while first_row < end {
            let locate = |row| Place::Row(first_row + row as u64 + 1);
            let batch = guarded(FORMAT, || batches.next().transpose())
                .and_then(|batch| {
                    batch.ok_or_else(|| Fault::corrupt(FORMAT, "a stripe has fewer rows than it claims"))
                })
                .map_err(|fault| fault.at(locate(0)))?;
            let arrays = batch.columns().iter().map(import).collect::<Result<Vec<_>, _>>()?;
            output.take(Decoded {
                rows: batch.num_rows(),
                field: &|index, path| {
                    Column::of_arrow(arrays[index].as_ref(), self.schema.field(index).name(), path)
                },
                is_deleted: &[],
                locate: &locate,
                file_bytes: self.projection.bytes_of(batch.num_rows(), self.metadata.number_of_rows()),
            })?;
            first_row += batch.num_rows() as u64;
        }
        Ok(Vec::new())
    }
}

impl OrcDecoder<'_> {
    fn open_stripe(&self, stripe: &StripeMetadata) -> Result<NaiveStripeDecoder, Fault> {
        let stripe = guarded(FORMAT, || {
            Stripe::new(&mut OrcSource(self.source), &self.metadata, &self.columns, stripe)
        })?;
        guarded(FORMAT, || {
            // A dictionary is allocated by the size that it claims.
            let mut columns = stripe.columns().to_vec();
            let mut most_entries = stripe.number_of_rows();
            while let Some(column) = columns.pop() {
                let children = column.children();
                if !children.is_empty() {
                    most_entries = most_entries.max(1 << 24);
                }
                if column.dictionary_size() > most_entries {
                    return Err("a dictionary claims more entries than its column has values");
                }
                columns.extend(children);
            }
            Ok(())
        })?;
        guarded(FORMAT, || NaiveStripeDecoder::new(stripe, self.schema.clone(), BATCH_ROWS))
    }
}

fn import(array: &ArrayRef) -> Result<Box<dyn Array>, Fault> {
    let (mut array, schema) = guarded(FORMAT, || arrow_of_orc::ffi::to_ffi(&array.to_data()))?;
    // SAFETY: arrow-rs has just exported both, from one array.
    unsafe { import_array((&raw const schema).cast(), (&raw mut array).cast()) }
}

struct OrcSource<'a>(&'a ByteSource);

impl<'a> ChunkReader for OrcSource<'a> {
    type T = Reader<'a>;

    fn len(&self) -> u64 {
        self.0.len
    }

    fn get_read(&self, start: u64) -> io::Result<Reader<'a>> {
        Ok(self.0.reader(start))
    }

    /// The default allocates whatever length is claimed.
    fn get_bytes(&self, start: u64, len: u64) -> io::Result<Bytes> {
        self.0.read(start, usize::try_from(len).unwrap_or(usize::MAX)).map(Bytes::from)
    }
}
