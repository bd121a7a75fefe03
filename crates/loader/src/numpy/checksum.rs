//! Checks a stored member of an `.npz` from the bytes that tasks read anyway, so that few are read twice.

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use bineval_core::lock;
use crc32fast::Hasher;

use super::{FORMAT, TASK_BYTES, len_of};
use crate::error::Fault;
use crate::source::ByteSource;

pub(super) struct Checksum {
    member: Range<u64>,
    expected: u32,
    summed: Mutex<Vec<(Range<u64>, Hasher)>>,
}

impl Checksum {
    pub(super) fn new(member: Range<u64>, expected: u32) -> Self {
        Self { member, expected, summed: Mutex::default() }
    }

    pub(super) fn add(&self, start: u64, bytes: &[u8]) {
        let mut hasher = Hasher::new();
        hasher.update(bytes);
        lock(&self.summed).push((start..start + bytes.len() as u64, hasher));
    }

    /// Reads whatever was not added.
    pub(super) fn check(&self, source: &ByteSource) -> Result<(), Fault> {
        let mut summed = std::mem::take(&mut *lock(&self.summed));
        summed.sort_by_key(|(range, _)| range.start);
        let (mut whole, mut position, mut room) = (Hasher::new(), self.member.start, Vec::new());
        let mut read_gap = |whole: &mut Hasher, mut gap: Range<u64>| {
            while !gap.is_empty() {
                let piece = gap.start..gap.end.min(gap.start + TASK_BYTES);
                whole.update(source.read_into(piece.start, len_of(&piece), &mut room)?);
                gap.start = piece.end;
            }
            io::Result::Ok(())
        };
        for (range, hasher) in summed {
            if range.start >= position {
                read_gap(&mut whole, position..range.start)?;
                whole.combine(&hasher);
                position = range.end;
            }
        }
        read_gap(&mut whole, position..self.member.end)?;
        if whole.finalize() == self.expected {
            Ok(())
        } else {
            Err(Fault::corrupt(FORMAT, "an array does not match its checksum"))
        }
    }
}
