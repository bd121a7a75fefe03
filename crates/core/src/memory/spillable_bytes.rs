//! A stream of bytes that is written once and read any number of times, from memory or from disk.

use std::borrow::Cow;
use std::io::{self, Cursor, Read, Write};

use super::{MemoryPool, Spillable};

const PIECE_BYTES: usize = 1 << 20;

/// What was written can be read once it is flushed. An error of the spill file comes inside an [`io::Error`].
pub struct SpillableBytes {
    pieces: Vec<Spillable<u8>>,
    unflushed: Vec<u8>,
    pool: MemoryPool,
}

struct PieceReader<'a> {
    current: Cursor<Cow<'a, [u8]>>,
    later: std::slice::Iter<'a, Spillable<u8>>,
}

impl SpillableBytes {
    pub fn new(pool: &MemoryPool) -> Self {
        Self { pieces: Vec::new(), unflushed: Vec::new(), pool: pool.clone() }
    }

    pub fn reader(&self) -> impl Read {
        PieceReader { current: Cursor::default(), later: self.pieces.iter() }
    }
}

impl Write for SpillableBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unflushed.len() >= PIECE_BYTES {
            self.flush()?;
        }
        self.unflushed.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let piece = Spillable::new(std::mem::take(&mut self.unflushed), &self.pool);
        self.pieces.push(piece.map_err(io::Error::other)?);
        Ok(())
    }
}

impl Read for PieceReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Some(piece) = self.later.next() else { break };
            self.current = Cursor::new(piece.read().map_err(io::Error::other)?);
        }
        self.current.read(buffer)
    }
}
