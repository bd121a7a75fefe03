//! Sends the rows of one side to the parts of a shuffle, so that equal keys meet.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::memory::{MemoryPool, Spillable};
use bineval_core::shuffle::{PARTS, PIECE_BYTES, Part, Shuffle};

use super::frame::{Frame, failure};
use super::table::hashes;
use crate::error::Error;
use crate::spares::Spares;

pub(super) type Pieces = Vec<Spillable<u8>>;

/// A row's part is one byte of its key's hash.
pub(super) struct Partitioner {
    shuffle: Shuffle<u8>,
    splits: usize,
    /// A thread's unfinished piece of each part.
    frames: Spares<Vec<Frame>>,
    rows: Vec<AtomicUsize>,
}

impl Partitioner {
    /// `splits` counts the bytes of the hash that its rows already share.
    pub(super) fn new(pool: &MemoryPool, splits: usize) -> Self {
        let rows = (0..PARTS).map(|_| AtomicUsize::new(0)).collect();
        Self { shuffle: Shuffle::new(pool.clone()), splits, frames: Spares::default(), rows }
    }

    pub(super) fn add(&self, frame: &Frame) -> Result<(), Error> {
        let parts = Vec::from_iter(
            hashes(frame.key(), 0..frame.rows()).into_iter().map(|hash| hash.to_be_bytes()[self.splits]),
        );
        let mut ends = [0; PARTS];
        parts.iter().for_each(|&part| ends[usize::from(part)] += 1);
        let counts = ends;
        ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut in_order = vec![0; parts.len()];
        for (row, &part) in parts.iter().enumerate() {
            let end = &mut ends[usize::from(part)];
            in_order[*end] = row;
            *end += 1;
        }
        self.frames.with(|frames| {
            frames.resize_with(PARTS, Frame::default);
            for (part, unfinished) in frames.iter_mut().enumerate().filter(|&(part, _)| counts[part] > 0) {
                unfinished.extend(frame, in_order[ends[part] - counts[part]..ends[part]].iter().copied());
                if unfinished.bytes() >= PIECE_BYTES {
                    self.hand_over(part, std::mem::take(unfinished))?;
                }
            }
            Ok(())
        })
    }

    fn hand_over(&self, part: usize, frame: Frame) -> Result<(), Error> {
        self.rows[part].fetch_add(frame.rows(), Relaxed);
        self.shuffle.add_piece(part, frame.to_piece()).map_err(failure)
    }

    /// The rows and the pieces of every part.
    pub(super) fn into_parts(mut self) -> Result<Vec<(usize, Pieces)>, Error> {
        for frames in std::mem::take(&mut self.frames).into_all() {
            frames.into_iter().enumerate().try_for_each(|(part, frame)| self.hand_over(part, frame))?;
        }
        let mut parts = Vec::from_iter(self.rows.into_iter().map(|rows| (rows.into_inner(), Vec::new())));
        for (number, part) in self.shuffle.take_parts() {
            if let Part::Taken(pieces) = part {
                parts[usize::from(number)].1 = pieces;
            }
        }
        Ok(parts)
    }
}
