//! One IPC message: a flatbuffer header, and a body whose claimed sizes are checked before use.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{
    Block, Buffer, CompressionType, MessageHeaderRef, MessageRef, MetadataVersion, RecordBatch,
    RecordBatchRef,
};

use super::compressed::{Decompressed, PREFIX_BYTES, StoredBuffer};
use super::{FORMAT, corrupt};
use crate::error::Error;
use crate::guard::guarded;
use crate::source::ByteSource;

const CONTINUATION: u32 = u32::MAX;

pub(super) trait BodyReader: Read + Seek {}
impl<T: Read + Seek> BodyReader for T {}

pub(super) struct Message<'a> {
    header: Vec<u8>,
    body: Body<'a>,
}

enum Body<'a> {
    /// Only the wanted columns are ever read.
    InFile {
        source: &'a ByteSource,
        start: u64,
    },
    InMemory(Vec<u8>),
}

impl<'a> Message<'a> {
    pub(super) fn in_file(source: &'a ByteSource, block: &Block) -> Result<Self, Error> {
        let offset = block.offset.cast_unsigned();
        let header = read_header(&mut source.reader(offset))?
            .ok_or_else(|| corrupt("its footer points at no message"))?;
        let start = offset.saturating_add(block.meta_data_length.cast_unsigned().into());
        Ok(Self { header, body: Body::InFile { source, start } })
    }

    /// `None` at the end marker. Without one, a stream cut between two batches would look whole.
    pub(super) fn next_in(stream: &mut impl Read) -> Result<Option<Self>, Error> {
        let Some(header) = read_header(stream)? else {
            return match stream.read(&mut [0])? {
                0 => Ok(None),
                _ => Err(corrupt(
                    "more follows its end marker. Pass streams as separate inputs instead of joining them",
                )),
            };
        };
        let len =
            MessageRef::read_as_root(&header).and_then(|message| message.body_length()).map_err(corrupt)?;
        Ok(Some(Self { body: Body::InMemory(read_exactly(stream, len.cast_unsigned())?), header }))
    }

    fn root(&self) -> Result<MessageRef<'_>, Error> {
        MessageRef::read_as_root(&self.header).map_err(corrupt)
    }

    pub(super) fn header(&self) -> Result<MessageHeaderRef<'_>, Error> {
        self.root()?.header().map_err(corrupt)?.ok_or_else(|| corrupt("a message has no header"))
    }

    pub(super) fn version(&self) -> Result<MetadataVersion, Error> {
        self.root()?.version().map_err(corrupt)
    }

    /// `batch` is this message's. polars allocates what a batch claims, unchecked, so the claims are checked here.
    pub(super) fn open(&self, batch: Option<RecordBatchRef>) -> Result<OpenBatch<'_>, Error> {
        let (mut body, mut start, len): (Box<dyn BodyReader>, _, _) = match &self.body {
            Body::InFile { source, start } => {
                (Box::new(source.reader(0)), *start, source.len.saturating_sub(*start))
            }
            Body::InMemory(bytes) => (Box::new(Cursor::new(bytes)), 0, bytes.len() as u64),
        };
        let batch = batch.ok_or_else(|| corrupt("a dictionary has no values"))?;
        let mut header = guarded(FORMAT, || RecordBatch::try_from(batch))?;
        let buffers = header.buffers.as_mut().ok_or_else(|| corrupt("a batch has no buffers"))?;
        let end =
            |buffer: &Buffer| buffer.offset.cast_unsigned().saturating_add(buffer.length.cast_unsigned());
        if buffers.iter().any(|buffer| end(buffer) > len) {
            return Err(corrupt("a buffer lies outside its batch"));
        }
        if let Some(compression) = header.compression.take() {
            let stored =
                buffers.iter().map(|buffer| read_prefix(&mut body, start, buffer, compression.codec));
            let stored = stored.collect::<Result<_, _>>()?;
            let decompressed = Decompressed::new(body, stored);
            *buffers = decompressed.layout();
            body = Box::new(decompressed);
            start = 0;
        }
        if !has_room_for_its_rows(&header) {
            return Err(corrupt("a batch claims more rows than it holds"));
        }
        Ok(OpenBatch { header, body, start })
    }
}

/// A batch without compression.
pub(super) struct OpenBatch<'a> {
    pub(super) header: RecordBatch,
    pub(super) body: Box<dyn BodyReader + 'a>,
    /// Where the batch starts in `body`.
    pub(super) start: u64,
}

/// `buffer` is one of a compressed batch, which starts at `batch_start` in `body`.
fn read_prefix(
    body: &mut impl BodyReader,
    batch_start: u64,
    buffer: &Buffer,
    codec: CompressionType,
) -> Result<StoredBuffer, Error> {
    const STORED_RAW: i64 = -1;
    let start = batch_start + buffer.offset.cast_unsigned();
    let Some(stored_len) = buffer.length.cast_unsigned().checked_sub(PREFIX_BYTES) else {
        return Ok(StoredBuffer { start, stored_len: 0, codec: None, plain_len: 0 });
    };
    body.seek(SeekFrom::Start(start))?;
    let (codec, plain_len) = match i64::from_le_bytes(read_array(body)?) {
        STORED_RAW => (None, stored_len),
        claimed => (Some(codec), claimed.cast_unsigned()),
    };
    if plain_len >> 16 > stored_len || !can_allocate(plain_len) {
        return Err(corrupt("a buffer claims to hold more than it can"));
    }
    Ok(StoredBuffer { start: start + PREFIX_BYTES, stored_len, codec, plain_len })
}

fn has_room_for_its_rows(header: &RecordBatch) -> bool {
    let buffers = header.buffers.as_deref().unwrap_or_default();
    let bytes = buffers.iter().map(|buffer| buffer.length.cast_unsigned()).fold(0, u64::saturating_add);
    let mut lengths = header.nodes.iter().flatten().map(|node| node.length.cast_unsigned());
    let mut view_buffers = header.variadic_buffer_counts.iter().flatten();
    header.length.cast_unsigned() / 8 <= bytes
        && lengths.all(|length| length / 8 <= bytes || can_allocate(length / 8))
        && view_buffers.all(|count| count.cast_unsigned() <= buffers.len() as u64)
}

/// Reserving touches no memory, and fails where allocating would abort.
fn can_allocate(bytes: u64) -> bool {
    bytes < 64 << 20
        || usize::try_from(bytes)
            .is_ok_and(|bytes| std::hint::black_box(Vec::<u8>::new()).try_reserve_exact(bytes).is_ok())
}

fn read_header(stream: &mut impl Read) -> Result<Option<Vec<u8>>, Error> {
    let mut len = u32::from_le_bytes(read_array(stream)?);
    if len == CONTINUATION {
        len = u32::from_le_bytes(read_array(stream)?);
    }
    (len > 0).then(|| read_exactly(stream, len.into())).transpose()
}

fn cut() -> Error {
    corrupt("it stops before its end marker. Was its writer closed?")
}

fn read_array<const N: usize>(stream: &mut impl Read) -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    match stream.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(cut()),
        result => Ok(result.map(|()| bytes)?),
    }
}

/// The buffer grows with the bytes that come, not with the length that is claimed.
fn read_exactly(stream: &mut impl Read, len: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    if stream.take(len).read_to_end(&mut bytes)? as u64 == len { Ok(bytes) } else { Err(cut()) }
}
