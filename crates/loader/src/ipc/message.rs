//! One IPC message: a flatbuffer header, and a body whose claimed sizes are checked before use.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{
    Block, MessageHeaderRef, MessageRef, MetadataVersion, RecordBatchRef,
};

use super::corrupt;
use crate::error::Error;
use crate::source::Source;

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
        source: &'a Source,
        start: u64,
    },
    InMemory(Vec<u8>),
}

impl<'a> Message<'a> {
    pub(super) fn in_file(source: &'a Source, block: &Block) -> Result<Self, Error> {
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

    /// A reader, and where the body starts in it. polars allocates what a batch claims, unchecked.
    pub(super) fn checked_body(
        &self,
        batch: Option<RecordBatchRef>,
    ) -> Result<(Box<dyn BodyReader + '_>, u64), Error> {
        let (mut reader, start, len): (Box<dyn BodyReader>, _, _) = match &self.body {
            Body::InFile { source, start } => {
                (Box::new(source.reader(0)), *start, source.len.saturating_sub(*start))
            }
            Body::InMemory(bytes) => (Box::new(Cursor::new(bytes)), 0, bytes.len() as u64),
        };
        let batch = batch.ok_or_else(|| corrupt("a dictionary has no values"))?;
        let is_compressed = batch.compression().map_err(corrupt)?.is_some();
        let buffers = batch.buffers().map_err(corrupt)?.ok_or_else(|| corrupt("a batch has no buffers"))?;
        let mut bytes = 0u64;
        for buffer in buffers {
            let (offset, mut size) = (buffer.offset().cast_unsigned(), buffer.length().cast_unsigned());
            if offset.saturating_add(size) > len {
                return Err(corrupt("a buffer lies outside its batch"));
            }
            if is_compressed && size >= 8 {
                reader.seek(SeekFrom::Start(start + offset))?;
                let claimed = u64::try_from(i64::from_le_bytes(read_array(&mut reader)?)).unwrap_or(size);
                size = Some(claimed)
                    .filter(|&claimed| claimed >> 16 <= size && can_allocate(claimed))
                    .ok_or_else(|| corrupt("a buffer claims to hold more than it can"))?;
            }
            bytes = bytes.saturating_add(size);
        }
        let rows = batch.length().map_err(corrupt)?.cast_unsigned();
        let lengths =
            batch.nodes().map_err(corrupt)?.into_iter().flatten().map(|node| node.length().cast_unsigned());
        let view_buffers = batch.variadic_buffer_counts().map_err(corrupt)?.into_iter().flatten();
        let is_plausible = rows / 8 <= bytes
            && lengths.into_iter().all(|length| length / 8 <= bytes || can_allocate(length / 8))
            && view_buffers.into_iter().all(|count| count.cast_unsigned() <= buffers.len() as u64);
        if is_plausible {
            Ok((reader, start))
        } else {
            Err(corrupt("a batch claims more rows than it holds"))
        }
    }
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
