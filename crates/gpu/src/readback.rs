//! The way of counts back to the host, in pieces that several threads take at once.
//!
//! The threads are not rayon's. One of those that waited here could take up more rows, and with them the lock that its
//! own caller holds.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::lock;
use wgpu::{Buffer, BufferUsages, CommandEncoder, MapMode};

use crate::error::failed;
use crate::{Device, Error};

/// Some words of a buffer, at most those of one read.
pub(crate) struct WordRange<'a> {
    pub(crate) buffer: &'a Buffer,
    pub(crate) words: Range<u64>,
}

impl Device {
    /// `prepare` says where a piece's words are, after any work that puts them there. `take` must not use the device.
    pub(crate) fn read_pieces<'a, P: Sync>(
        &self,
        pieces: &[P],
        prepare: impl Fn(&P, &mut CommandEncoder) -> WordRange<'a> + Sync,
        take: impl Fn(&P, &[u32]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let next = AtomicUsize::new(0);
        let read_some = |buffer: &Buffer| {
            self.checked(|| {
                while let Some(piece) = pieces.get(next.fetch_add(1, Relaxed)) {
                    self.read(buffer, |encoder| prepare(piece, encoder), |words| take(piece, words))?;
                }
                Ok(())
            })
        };
        let readers = self.tuning.readers.min(pieces.len());
        let mut buffers = lock(&self.read_buffers);
        while buffers.len() < readers {
            buffers
                .push(self.buffer(self.tuning.read_bytes(), BufferUsages::MAP_READ | BufferUsages::COPY_DST));
        }
        let Some((own, others)) = buffers[..readers].split_first() else { return Ok(()) };
        // A reader's error is kept by the device, and the pieces of one that cannot start are left to the rest.
        std::thread::scope(|scope| {
            for buffer in others {
                drop(std::thread::Builder::new().spawn_scoped(scope, || read_some(buffer)));
            }
            read_some(own)
        })?;
        self.health()
    }

    /// Gives `take` some of the words at a time, with the index of the first. No item of `item_words` is divided.
    pub(crate) fn read_items(
        &self,
        WordRange { buffer, words }: WordRange,
        item_words: u64,
        take: impl Fn(u64, &[u32]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let piece_words = self.tuning.read_bytes() / 4 / item_words * item_words;
        let starts =
            (0..).map(|piece| words.start + piece * piece_words).take_while(|&start| start < words.end);
        self.read_pieces(
            &Vec::from_iter(starts),
            |&start, _| WordRange { buffer, words: start..words.end.min(start + piece_words) },
            |&start, words| take(start, words),
        )
    }

    /// The words of a small buffer that are not zero, each after its index, in order.
    pub(crate) fn read_nonzero(&self, buffer: &Buffer) -> Result<Vec<(u32, u32)>, Error> {
        let found = Mutex::new(Vec::new());
        self.read_items(WordRange::whole(buffer), 1, |first, words| {
            let nonzero = nonzero_words(u32::try_from(first).map_err(failed)?, words);
            lock(&found).extend(nonzero);
            Ok(())
        })?;
        let mut found = std::mem::take(&mut *lock(&found));
        found.sort();
        Ok(found)
    }

    fn read<'a>(
        &self,
        through: &Buffer,
        prepare: impl FnOnce(&mut CommandEncoder) -> WordRange<'a>,
        take: impl FnOnce(&[u32]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut bytes = 0;
        let submission = self.submit(|encoder| {
            let WordRange { buffer, words } = prepare(encoder);
            bytes = 4 * (words.end - words.start);
            encoder.copy_buffer_to_buffer(buffer, 4 * words.start, through, 0, bytes);
        });
        self.wait(self.map_after(submission, through, MapMode::Read, bytes))?;
        self.meter.note_download(bytes);
        let view = through.get_mapped_range(..bytes).map_err(failed)?;
        let outcome = self.meter.time_host(|| take(bytemuck::cast_slice(&view)));
        drop(view);
        through.unmap();
        outcome
    }
}

impl<'a> WordRange<'a> {
    pub(crate) fn whole(buffer: &'a Buffer) -> Self {
        Self { buffer, words: 0..buffer.size() / 4 }
    }
}

/// Each after its index, counted from `first`. Most are zero, so they are passed over many at a time.
pub(crate) fn nonzero_words(first: u32, words: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    const AT_ONCE: usize = 64;
    let stretches = (first..).step_by(AT_ONCE).zip(words.chunks(AT_ONCE));
    stretches
        .filter(|(_, words)| words.iter().fold(0, |bits, word| bits | word) != 0)
        .flat_map(|(first, words)| (first..).zip(words.iter().copied()))
        .filter(|&(_, word)| word != 0)
}
