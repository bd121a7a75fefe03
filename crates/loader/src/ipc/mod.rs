//! Arrow IPC files and streams. Messages are framed here, and polars decodes their columns.
//!
//! polars' own readers need a seekable stream, take a cut one as complete, and use one thread.

mod compressed;
mod message;
mod schema;

use std::marker::PhantomData;
use std::sync::Arc;

use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::io::ipc::format::ipc::planus::{Builder, ReadAsRoot};
use polars_arrow::io::ipc::format::ipc::{
    Block, DictionaryBatch, DictionaryBatchRef, FooterRef, MessageHeaderRef, MetadataVersion, RecordBatchRef,
    Schema,
};
use polars_arrow::io::ipc::read::Dictionaries;
use polars_arrow::io::ipc::read::common::{read_dictionary, read_record_batch};

use self::message::{Message, OpenBatch};
use self::schema::IpcLayout;
use crate::decode::{Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::guard::guarded;
use crate::names::Binding;
use crate::source::{ByteSource, Stream};
use crate::values::Column;

const FORMAT: &str = "Arrow";

fn corrupt(reason: impl std::fmt::Display) -> Error {
    Fault::corrupt(FORMAT, reason).into()
}

pub(crate) fn open_file<'a>(
    projection: Projection,
    source: &'a ByteSource,
) -> Result<(IpcDecoder<'a>, RecordBatches<'a>), Error> {
    let end = source.len.saturating_sub(10);
    let [a, b, c, d, b'A', b'R', b'R', b'O', b'W', b'1'] = source.read(end, 10)?[..] else {
        return Err(corrupt("it does not end with a footer. Was it still being written?"));
    };
    let len = u32::from_le_bytes([a, b, c, d]);
    let footer = source.read(end.saturating_sub(len.into()), len as usize)?;
    let (schema, blocks) = guarded(FORMAT, || {
        let footer = FooterRef::read_as_root(&footer)?;
        let lists = [footer.dictionaries()?, footer.record_batches()?];
        let blocks: Vec<Block> = lists.into_iter().flatten().flatten().map(Into::into).collect();
        footer.schema()?.map(Schema::try_from).transpose().map(|schema| (schema, blocks))
    })?;
    // A footer may name a newer version than its batches are written in.
    let version = match blocks.first() {
        Some(block) => Message::in_file(source, block)?.version()?,
        None => MetadataVersion::V5,
    };
    let layout = IpcLayout::new(projection, schema.ok_or_else(|| corrupt("it has no schema"))?, version)?;
    let bytes_per_batch = source.len / blocks.len().max(1) as u64;
    let messages = blocks.into_iter().map(|block| Message::in_file(source, &block));
    Ok(open(layout, bytes_per_batch, messages))
}

pub(crate) fn open_stream<'a>(
    projection: Projection,
    mut stream: Stream<'a>,
) -> Result<(IpcDecoder<'a>, RecordBatches<'a>), Error> {
    let first = Message::next_in(&mut stream)?.ok_or_else(|| corrupt("it has no schema"))?;
    let MessageHeaderRef::Schema(schema) = first.header()? else {
        return Err(corrupt("it does not start with a schema"));
    };
    let layout = IpcLayout::new(projection, guarded(FORMAT, || Schema::try_from(schema))?, first.version()?)?;
    Ok(open(layout, 0, std::iter::from_fn(move || Message::next_in(&mut stream).transpose()).fuse()))
}

pub(crate) struct IpcDecoder<'a> {
    layout: Arc<IpcLayout>,
    bytes_per_batch: u64,
    input: PhantomData<&'a ByteSource>,
}

pub(crate) type RecordBatches<'a> = Box<dyn Iterator<Item = Positioned<RecordBatch<'a>>> + Send + 'a>;

pub(crate) struct RecordBatch<'a> {
    message: Message<'a>,
    /// As they stood when the batch arrived, since a stream may replace them.
    dictionaries: Arc<Dictionaries>,
    first_row: u64,
}

/// Dictionaries are read as the batches are listed, since each batch needs those before it.
fn open<'a>(
    layout: IpcLayout,
    bytes_per_batch: u64,
    messages: impl Iterator<Item = Result<Message<'a>, Error>> + Send + 'a,
) -> (IpcDecoder<'a>, RecordBatches<'a>) {
    let layout = Arc::new(layout);
    let decoder = IpcDecoder { layout: layout.clone(), bytes_per_batch, input: PhantomData };
    let mut dictionaries = Arc::new(Dictionaries::default());
    let mut rows = 0u64;
    let mut receive = move |message: Message<'a>| match message.header()? {
        MessageHeaderRef::RecordBatch(batch) => {
            let first_row = rows;
            rows = rows.saturating_add(batch.length().map_err(corrupt)?.cast_unsigned());
            Ok(Some(RecordBatch { message, dictionaries: dictionaries.clone(), first_row }))
        }
        MessageHeaderRef::DictionaryBatch(dictionary)
            if layout.uses_dictionary(dictionary.id().map_err(corrupt)?) =>
        {
            add_dictionary(&layout, &message, dictionary, Arc::make_mut(&mut dictionaries))?;
            Ok(None)
        }
        MessageHeaderRef::DictionaryBatch(_) => Ok(None),
        _ => Err(corrupt("a message is of an unexpected kind")),
    };
    let batches = messages.filter_map(move |message| message.and_then(&mut receive).transpose());
    (decoder, Box::new((0..).zip(batches)))
}

fn add_dictionary(
    layout: &IpcLayout,
    message: &Message,
    batch: DictionaryBatchRef,
    all: &mut Dictionaries,
) -> Result<(), Error> {
    let OpenBatch { header, mut body, start } = message.open(batch.data().map_err(corrupt)?)?;
    let batch = guarded(FORMAT, || DictionaryBatch::try_from(batch))?;
    // polars refuses a delta, so it is read as a whole dictionary and then joined to the earlier values.
    let id = batch.id;
    let earlier = all.remove(&batch.id).filter(|_| batch.is_delta);
    let mut builder = Builder::new();
    let whole = builder.finish(DictionaryBatch { id, data: Some(header.into()), is_delta: false }, None);
    let whole = DictionaryBatchRef::read_as_root(whole).map_err(corrupt)?;
    let schema = &layout.schema;
    let encoding = &layout.encoding;
    let scratch = &mut Vec::new();
    guarded(FORMAT, || {
        read_dictionary(whole, schema, encoding, all, &mut body, start, scratch, Default::default())
    })?;
    if let Some(earlier) = earlier {
        let joined = guarded(FORMAT, || concatenate(&[earlier.as_ref(), all[&id].as_ref()]))?;
        all.insert(id, joined);
    }
    Ok(())
}

impl<'a> Decoder for IpcDecoder<'a> {
    type Task = RecordBatch<'a>;

    fn binding(&self) -> &Binding {
        &self.layout.binding
    }

    fn decode(
        &self,
        batch: RecordBatch<'a>,
        output: &dyn Output,
    ) -> Result<Vec<Positioned<RecordBatch<'a>>>, Error> {
        read_batch(&self.layout, &batch, self.bytes_per_batch, output).map(|()| Vec::new())
    }
}

fn read_batch(
    layout: &IpcLayout,
    batch: &RecordBatch,
    file_bytes: u64,
    output: &dyn Output,
) -> Result<(), Error> {
    let MessageHeaderRef::RecordBatch(header) = batch.message.header()? else { return Ok(()) };
    let OpenBatch { header, mut body, start } = batch.message.open(Some(header))?;
    let mut builder = Builder::new();
    let header = RecordBatchRef::read_as_root(builder.finish(&header, None)).map_err(corrupt)?;
    let version = batch.message.version()?;
    let decoded = guarded(FORMAT, || {
        let schema = &layout.schema;
        let encoding = &layout.encoding;
        let projection = Some(&layout.projection[..]);
        let scratch = &mut Vec::new();
        let checked = Default::default();
        read_record_batch(
            header,
            schema,
            encoding,
            projection,
            None,
            &batch.dictionaries,
            version,
            &mut body,
            start,
            scratch,
            checked,
        )
    })?;
    if i64::try_from(decoded.height()).ok() != header.length().ok() {
        return Err(corrupt("a batch and its columns differ in length"));
    }
    output.take(Decoded {
        is_deleted: &[],
        rows: decoded.height(),
        field: &|index, path| Column::of_arrow(decoded.arrays()[index].as_ref(), &layout.names[index], path),
        locate: &|row| Place::Row(batch.first_row + row as u64 + 1),
        file_bytes,
    })
}
