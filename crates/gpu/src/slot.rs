//! One upload: rows gather in a mapped staging buffer, and are copied to its twin on the device.
//!
//! Both hold the scores' raw bits, then a header, then one bit for each label.

use std::num::NonZero;

use bineval_core::{Batch, Scores};
use bineval_shaders::BatchHeader;
use wgpu::{BindingResource, Buffer, BufferBinding, BufferUsages, CommandEncoder};

use crate::device::failed;
use crate::{Device, Error};

const HEADER_BYTES: u64 = size_of::<BatchHeader>() as u64;

pub(crate) struct Slot {
    pub(crate) staging: Buffer,
    pub(crate) on_device: Buffer,
    score_capacity: u64,
    pub(crate) header: BatchHeader,
    pub(crate) is_wide: bool,
    /// The rows that the device is expected to count.
    pub(crate) device_rows: u64,
    /// It is to be sent now, since a fresh slot would give the device more of the rows.
    pub(crate) is_stale: bool,
    /// Kept here until the upload, because mapped memory is slow to read back.
    labels: Vec<u32>,
}

impl Slot {
    pub(crate) fn new(device: &Device) -> Self {
        let score_capacity = device.tuning.batch_bytes;
        let size = score_capacity + HEADER_BYTES + score_capacity / 32;
        Self {
            staging: device.buffer(size, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC),
            on_device: device.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_DST),
            score_capacity,
            header: BatchHeader { rows: 0, resident_pages: 0 },
            is_wide: false,
            device_rows: 0,
            is_stale: false,
            labels: Vec::new(),
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.header.rows, self.device_rows, self.is_stale) = (0, 0, false);
        self.labels.clear();
    }

    fn score_bytes(&self) -> u64 {
        u64::from(self.header.rows) * if self.is_wide { 8 } else { 4 }
    }

    /// How many more rows with scores like these it takes.
    pub(crate) fn room(&self, scores: Scores) -> usize {
        let is_wide = matches!(scores, Scores::F64(_));
        if self.header.rows > 0 && is_wide != self.is_wide {
            return 0;
        }
        usize::try_from((self.score_capacity - self.score_bytes()) / if is_wide { 8 } else { 4 })
            .unwrap_or(usize::MAX)
    }

    /// The batch must fit in [`Self::room`].
    pub(crate) fn push(&mut self, batch: Batch) -> Result<(), Error> {
        self.is_wide = matches!(batch.scores, Scores::F64(_));
        let bytes: &[u8] = match batch.scores {
            Scores::F32(scores) => bytemuck::cast_slice(scores),
            Scores::F64(scores) => bytemuck::cast_slice(scores),
        };
        self.write(self.score_bytes(), bytes)?;
        pack(batch.labels, self.header.rows % 32, &mut self.labels);
        self.header.rows += u32::try_from(batch.labels.len()).map_err(failed)?;
        Ok(())
    }

    fn write(&self, start: u64, bytes: &[u8]) -> Result<(), Error> {
        // A mapped range starts at a multiple of 8.
        let skipped = usize::from(!start.is_multiple_of(8)) * 4;
        let range = start - skipped as u64..start + bytes.len() as u64;
        self.staging.get_mapped_range_mut(range).map_err(failed)?.slice(skipped..).copy_from_slice(bytes);
        Ok(())
    }

    /// Unmaps the staging buffer, and copies what is in use of it.
    pub(crate) fn upload(&self, encoder: &mut CommandEncoder) -> Result<(), Error> {
        self.write(self.score_capacity, bytemuck::bytes_of(&self.header))?;
        self.write(self.score_capacity + HEADER_BYTES, bytemuck::cast_slice(&self.labels))?;
        self.staging.unmap();
        for (start, len) in
            [(0, self.score_bytes()), (self.score_capacity, HEADER_BYTES + 4 * self.labels.len() as u64)]
        {
            encoder.copy_buffer_to_buffer(&self.staging, start, &self.on_device, start, len);
        }
        Ok(())
    }

    pub(crate) fn bindings(&self) -> [BindingResource<'_>; 2] {
        [(0, NonZero::new(self.score_capacity)), (self.score_capacity, None)].map(|(offset, size)| {
            BindingResource::Buffer(BufferBinding { buffer: &self.on_device, offset, size })
        })
    }
}

/// Appends a bit for each label to `words`, whose last word holds `used` bits unless that is 0.
fn pack(labels: &[bool], used: u32, words: &mut Vec<u32>) {
    let bit_by_bit =
        |labels: &[bool]| labels.iter().rev().fold(0, |word, &label| word << 1 | u32::from(label));
    let (head, rest) = labels.split_at(labels.len().min((32 - used as usize) % 32));
    if let Some(last) = words.last_mut() {
        *last |= bit_by_bit(head) << used;
    }
    let (whole_words, tail) = rest.as_chunks::<32>();
    words.extend(whole_words.iter().map(|labels| {
        let gather = |eight: u64| bineval_core::pack_flags(eight.to_ne_bytes());
        u32::from_le_bytes(bytemuck::cast::<_, [u64; 4]>(*labels).map(gather))
    }));
    words.extend((!tail.is_empty()).then(|| bit_by_bit(tail)));
}

#[cfg(test)]
mod tests {
    use super::pack;

    #[test]
    fn labels_pack_the_same_wherever_they_are_split() {
        let labels: Vec<_> = (0..150).map(|row| row % 3 == 0 || row % 7 == 0).collect();
        for split in 0..=150u32 {
            let mut words = Vec::new();
            pack(&labels[..split as usize], 0, &mut words);
            pack(&labels[split as usize..], split % 32, &mut words);
            assert_eq!(words.len(), 5);
            assert!(
                (0..160)
                    .all(|row| (words[row / 32] >> (row % 32) & 1 == 1) == (labels.get(row) == Some(&true)))
            );
        }
    }
}
