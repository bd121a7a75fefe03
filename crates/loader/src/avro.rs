//! Avro container files. Blocks are framed here, and arrow-avro decodes them.
//!
//! Its own framing takes a cut block for the end of the file, and uses one thread.

use std::io::{BufRead, BufReader, Cursor, Read};

use arrow_array::RecordBatch;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_avro::compression::CompressionCodec;
use arrow_avro::reader::{ReaderBuilder, read_header_info};
use integer_encoding::{VarInt, VarIntReader};
use polars_arrow::array::Array;

use crate::c_arrow::import_array;
use crate::decode::{Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::guard::guarded;
use crate::names::Binding;
use crate::source::Stream;
use crate::values::Column;

const FORMAT: &str = "Avro";
const MOST_HEADER_BYTES: u64 = 4 << 20;
const MOST_BLOCK_ROWS: usize = 1 << 27;
const MARKER_BYTES: usize = 16;

pub(crate) struct AvroDecoder {
    binding: Binding,
    /// The names of the binding's fields.
    names: Vec<String>,
    header: Vec<u8>,
    is_snappy: bool,
    /// `None` if all fields are decoded, since a wanted one has a type that another defines.
    projection: Option<Vec<usize>>,
}

pub(crate) struct AvroBlock {
    first_row: u64,
    rows: usize,
    /// With the marker that ends it.
    bytes: Vec<u8>,
}

#[derive(serde::Deserialize)]
struct Record {
    fields: Vec<Named>,
}

#[derive(serde::Deserialize)]
struct Named {
    name: String,
}

pub(crate) fn open<'a>(
    projection: Projection,
    mut stream: Stream<'a>,
) -> Result<(AvroDecoder, impl Iterator<Item = Positioned<AvroBlock>> + Send + use<'a>), Error> {
    let mut header = Vec::new();
    (&mut stream).take(MOST_HEADER_BYTES).read_to_end(&mut header)?;
    let info = guarded(FORMAT, || read_header_info(&header[..]))?;
    let after_header = header.split_off(usize::try_from(info.header_len()).unwrap_or(header.len()));
    let schema = guarded(FORMAT, || info.writer_schema())?;
    let record: Record = guarded(FORMAT, || serde_json::from_str(&schema.json_string))?;
    let names = Vec::from_iter(record.fields.into_iter().map(|field| field.name));
    let binding = projection.bind(&names)?;

    let can_project = guarded(FORMAT, || {
        ReaderBuilder::new().with_projection(binding.fields.clone()).build(&header[..]).map(drop)
    })
    .is_ok();
    let decoder = AvroDecoder {
        names: binding.fields.iter().map(|&field| names[field].clone()).collect(),
        projection: can_project.then(|| binding.fields.clone()),
        binding,
        header,
        is_snappy: matches!(info.compression(), Ok(Some(CompressionCodec::Snappy))),
    };
    let (mut blocks, marker, mut rows) =
        (BufReader::new(Cursor::new(after_header).chain(stream)), info.sync(), 0);
    let tasks = std::iter::from_fn(move || {
        let first_row = rows;
        let block = next_block(&mut blocks, marker, first_row).transpose()?;
        rows += block.as_ref().map_or(0, |block| block.rows as u64);
        Some((first_row, block.map_err(|fault| fault.at(Place::Row(first_row + 1)))))
    });
    Ok((decoder, tasks))
}

fn next_block(
    blocks: &mut impl BufRead,
    marker: [u8; MARKER_BYTES],
    first_row: u64,
) -> Result<Option<AvroBlock>, Fault> {
    if blocks.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut count = || {
        let count = blocks.read_varint::<i64>().ok().and_then(|count| usize::try_from(count).ok());
        count.ok_or_else(|| Fault::corrupt(FORMAT, "a block does not start with its counts"))
    };
    let (rows, len) = (count()?, count()?.saturating_add(MARKER_BYTES));
    if rows > MOST_BLOCK_ROWS || len > 1 << 29 {
        return Err(Fault::PastLimit("a block claims more than 2^27 rows or 512 MiB".to_owned()));
    }
    let mut bytes = Vec::new();
    if blocks.take(len as u64).read_to_end(&mut bytes)? < len || !bytes.ends_with(&marker) {
        return Err(Fault::corrupt(FORMAT, "a block does not end with the file's marker"));
    }
    Ok(Some(AvroBlock { first_row, rows, bytes }))
}

impl Decoder for AvroDecoder {
    type Task = AvroBlock;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, block: AvroBlock, output: &dyn Output) -> Result<Vec<Positioned<AvroBlock>>, Error> {
        let locate = |row| Place::Row(block.first_row + row as u64 + 1);
        let arrays = self.arrays(&block).map_err(|fault| fault.at(locate(0)))?;
        if block.rows > 0 {
            output.take(Decoded {
                rows: block.rows,
                field: &|index, path| Column::of_arrow(arrays[index].as_ref(), &self.names[index], path),
                is_deleted: &[],
                locate: &locate,
                file_bytes: 0,
            })?;
        }
        Ok(Vec::new())
    }
}

impl AvroDecoder {
    fn arrays(&self, block: &AvroBlock) -> Result<Vec<Box<dyn Array>>, Fault> {
        // Snappy's output is allocated by the size that it claims, and it cannot shrink anything this much.
        if self.is_snappy
            && snap::raw::decompress_len(&block.bytes).is_ok_and(|len| len / 32 > block.bytes.len())
        {
            return Err(Fault::corrupt(FORMAT, "a block claims more bytes than it can hold"));
        }
        // arrow-avro loops for ever on bytes that are left after a block's rows. So it is told of endless rows, and
        // asked for a batch of the true number. Whatever it finds after that batch is left over.
        let counts =
            [i64::MAX, (block.bytes.len() - MARKER_BYTES) as i64].map(VarInt::encode_var_vec).concat();
        let mut builder = ReaderBuilder::new().with_batch_size(block.rows.max(1));
        if let Some(fields) = &self.projection {
            builder = builder.with_projection(fields.clone());
        }
        let file = self.header.as_slice().chain(&counts[..]).chain(&block.bytes[..]);
        let batches: Vec<RecordBatch> = guarded(FORMAT, || builder.build(file)?.take(2).collect())?;
        if batches.iter().map(RecordBatch::num_rows).sum::<usize>() != block.rows {
            return Err(Fault::corrupt(FORMAT, "a block has another number of rows than it claims"));
        }
        let Some(batch) = batches.first() else { return Ok(Vec::new()) };
        let import = |(place, &field): (usize, &usize)| {
            let column = if self.projection.is_some() { place } else { field };
            let schema = guarded(FORMAT, || FFI_ArrowSchema::try_from(batch.schema_ref().field(column)))?;
            let mut array = FFI_ArrowArray::new(&batch.column(column).to_data());
            // SAFETY: arrow-rs has just exported both, from one column.
            unsafe { import_array((&raw const schema).cast(), (&raw mut array).cast()) }
        };
        self.binding.fields.iter().enumerate().map(import).collect()
    }
}
