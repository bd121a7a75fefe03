//! The sums of the cells that rows have fallen in, as `shaders/count_hashed.wgsl` keeps them.

use bineval_core::binned::CellCount;
use bineval_shaders::{CELL_BITS, Stage, exponent_of_unit};
use wgpu::Buffer;

use super::TakeCounts;
use crate::error::failed;
use crate::feed::Upload;
use crate::layout::RowKind;
use crate::readback::WordRange;
use crate::{Device, Error};

const KEY_WORDS: u64 = 2;

pub(super) struct HashTable {
    kind: RowKind,
    entries: u64,
    keys: Buffer,
    sums: Buffer,
    used_entries: Buffer,
    /// The entries in use when the device was last asked, and one for each row since.
    most_used: u64,
}

impl HashTable {
    /// A row takes at least 8 bytes, so the rows of an upload like this one fill at most a quarter of it.
    pub(super) fn new(device: &Device, first: &Upload) -> Self {
        let kind = first.kind();
        let entries = first.bytes() / 2;
        Self {
            kind,
            entries,
            keys: device.storage(entries * KEY_WORDS),
            sums: device.storage(entries * sum_words(kind)),
            used_entries: device.storage(1),
            most_used: 0,
        }
    }

    /// With the list that a drain makes.
    pub(super) fn most_bytes(&self) -> u64 {
        (self.keys.size() + self.sums.size()) / self.entries * (self.entries + self.capacity())
    }

    /// Searches grow long in a table that is any fuller.
    fn capacity(&self) -> u64 {
        self.entries / 8 * 5
    }

    /// Whether it could give each of so many rows a new entry.
    pub(super) fn has_room(&mut self, device: &Device, rows: u64) -> Result<bool, Error> {
        if self.most_used + rows > self.capacity() {
            self.most_used = self.used(device)?;
        }
        Ok(self.most_used + rows <= self.capacity())
    }

    fn used(&self, device: &Device) -> Result<u64, Error> {
        Ok(device.read_nonzero(&self.used_entries)?.first().map_or(0, |&(_, used)| used.into()))
    }

    pub(super) fn add(&mut self, device: &Device, upload: Upload, cuts: &Buffer) -> Result<(), Error> {
        self.most_used += upload.rows();
        upload.send(device.scratch(), 0, |encoder, rows| {
            device.run_on_rows(
                encoder,
                Stage::CountHashed,
                rows,
                &[&self.sums, cuts, &self.keys, &self.used_entries],
            );
        })
    }

    pub(super) fn drain(self, device: &Device, take: &impl TakeCounts) -> Result<(), Error> {
        let entry_words = KEY_WORDS + sum_words(self.kind);
        let list = device.storage(self.used(device)?.max(1) * entry_words);
        let cursor = device.storage(1);
        let bindings = [&self.keys, &self.sums, &list, &cursor].map(Buffer::as_entire_buffer_binding);
        let threads = [u32::try_from(self.entries).map_err(failed)?, 1];
        device.submit(|encoder| device.run(encoder, Stage::PackHashed, self.kind, bindings, threads));
        device.read_items(WordRange::whole(&list), entry_words, |_, words| {
            Ok(match self.kind.is_weighted {
                true => take(&mut words.as_chunks().0.iter().map(weighted_entry)),
                false => take(&mut words.as_chunks().0.iter().map(unweighted_entry)),
            }?)
        })
    }
}

fn sum_words(kind: RowKind) -> u64 {
    if kind.is_weighted { 4 } else { 1 }
}

fn unweighted_entry(&[slice, cell, rows]: &[u32; 3]) -> (u32, CellCount) {
    (slice, CellCount { cell, rows: rows.into(), weight: rows.into() })
}

/// The sum of its weights is exact until it is rounded here.
fn weighted_entry(&[slice, scale_and_cell, rows, low, middle, high]: &[u32; 6]) -> (u32, CellCount) {
    let units = u128::from(high) << 64 | u128::from(middle) << 32 | u128::from(low);
    let weight = libm::scalbn(units as f64, exponent_of_unit(scale_and_cell >> CELL_BITS));
    (slice, CellCount { cell: scale_and_cell % (1 << CELL_BITS), rows: rows.into(), weight })
}
