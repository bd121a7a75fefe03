//! Finds which keys of a float32 page have rows, eight keys at a time and with no branch on any.

use super::narrow::zeroed;
use crate::key::PAGE_KEYS;
use crate::pack_flags;
use crate::tuning::DENSE_KEYS;

/// For each set of bits in a byte, their places, descending.
static PLACES: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut bits = 0;
    while bits < 256 {
        let (mut place, mut len) = (8, 0);
        while place > 0 {
            place -= 1;
            table[bits][len] = place;
            len += bits >> place & 1;
        }
        bits += 1;
    }
    table
};

/// A byte for each class and key, which is not zero where there are rows. At 128 kB it stays in cache.
pub(super) struct Occupancy {
    /// The negative class, then the positive.
    pub(super) bytes: [Box<[u8; PAGE_KEYS]>; 2],
    /// With room for eight more, since each step writes that many.
    offsets: Box<[u16; PAGE_KEYS + 8]>,
    len: usize,
}

impl Default for Occupancy {
    fn default() -> Self {
        Self { bytes: [zeroed(), zeroed()], offsets: zeroed(), len: 0 }
    }
}

impl Occupancy {
    /// Lists the keys that have rows, for [`Self::offsets`].
    #[inline(always)]
    pub(super) fn scan(&mut self) {
        let [negative, positive] = self.bytes.each_ref().map(|bytes| bytes.as_chunks::<64>().0);
        let mut len = 0;
        for line in (0..=u16::MAX / 64).rev() {
            let mut flags = [0; 64];
            for (index, flag) in flags.iter_mut().enumerate() {
                *flag = (negative[usize::from(line)][index] | positive[usize::from(line)][index]).min(1);
            }
            if flags == [0; 64] {
                continue;
            }
            for eighth in (0..8).rev() {
                let bits = pack_flags(flags.as_chunks().0[usize::from(eighth)]);
                let offsets = &mut self.offsets[len % PAGE_KEYS..][..8];
                for (offset, place) in offsets.iter_mut().zip(PLACES[usize::from(bits)]) {
                    *offset = place | (64 * line + 8 * eighth);
                }
                len += bits.count_ones() as usize;
            }
        }
        self.len = len;
    }

    /// Descending, as of the last scan.
    #[inline(always)]
    pub(super) fn offsets(&self) -> &[u16] {
        &self.offsets[..self.len]
    }

    /// Zeroes the bytes that the last scan found.
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        for bytes in &mut self.bytes {
            match &self.offsets[..self.len] {
                few if few.len() <= DENSE_KEYS => {
                    few.iter().for_each(|&offset| bytes[usize::from(offset)] = 0)
                }
                _ => bytes.fill(0),
            }
        }
    }
}
