//! A compressed batch, shown to polars as an uncompressed one.
//!
//! A writer may store any buffer of such a batch raw. polars then neither aligns it, which panics for
//! decimal128, nor cuts off its padding. Only the buffers that polars asks for are read.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use polars_arrow::io::ipc::format::ipc::{Buffer, CompressionType};

/// The bytes in front of each buffer, which give its length once it is decompressed.
pub(super) const PREFIX_BYTES: u64 = 8;

pub(super) struct StoredBuffer {
    /// Where its contents start in the input, after the prefix.
    pub(super) start: u64,
    pub(super) stored_len: u64,
    /// `None` if it is stored raw.
    pub(super) codec: Option<CompressionType>,
    pub(super) plain_len: u64,
}

/// The plain buffers, end to end. It can seek only to the start of one, and reads only to that one's end.
pub(super) struct Decompressed<R> {
    input: R,
    /// Each with its place among the plain bytes.
    buffers: Vec<(u64, StoredBuffer)>,
    current: Box<dyn Read>,
}

impl<R: Read + Seek> Decompressed<R> {
    pub(super) fn new(input: R, stored: Vec<StoredBuffer>) -> Self {
        let mut end = 0u64;
        let place = |buffer: StoredBuffer| {
            let start = end;
            end = end.saturating_add(buffer.plain_len);
            (start, buffer)
        };
        Self { input, buffers: stored.into_iter().map(place).collect(), current: Box::new(io::empty()) }
    }

    /// The buffers, as the header of the uncompressed batch lists them.
    pub(super) fn layout(&self) -> Vec<Buffer> {
        let describe = |(start, buffer): &(u64, StoredBuffer)| Buffer {
            offset: start.cast_signed(),
            length: buffer.plain_len.cast_signed(),
        };
        self.buffers.iter().map(describe).collect()
    }
}

impl<R> Read for Decompressed<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.current.read(bytes)
    }
}

impl<R: Read + Seek> Seek for Decompressed<R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let misplaced = || io::Error::other("a read does not start at a buffer");
        let SeekFrom::Start(position) = target else { return Err(misplaced()) };
        // Empty buffers share their place with the one that follows, so the last is taken.
        let up_to = &self.buffers[..self.buffers.partition_point(|&(start, _)| start <= position)];
        let (_, buffer) = up_to.last().filter(|&&(start, _)| start == position).ok_or_else(misplaced)?;

        let mut stored = vec![0; usize::try_from(buffer.stored_len).map_err(io::Error::other)?];
        self.input.seek(SeekFrom::Start(buffer.start))?;
        self.input.read_exact(&mut stored)?;
        let stored = Cursor::new(stored);
        self.current = match buffer.codec {
            None => Box::new(stored),
            Some(CompressionType::Lz4Frame) => Box::new(lz4::Decoder::new(stored)?),
            Some(CompressionType::Zstd) => Box::new(zstd::Decoder::with_buffer(stored)?),
        };
        Ok(position)
    }
}
