//! Sorts a float32 page by counting: a cell for each of its keys, small enough to stay in cache.

use super::narrow::{Piece, zeroed};
use crate::key::{self, PAGE_KEYS};

/// It is empty between pages. A class of a page may have at most `u32::MAX` rows.
pub(super) struct PageCounter {
    cells: Box<[[u32; 2]; PAGE_KEYS]>,
    /// A bit for each cell in use, so that a sparse page costs no scan of them all. The highest key
    /// of a word has its lowest bit, which is the cheap one to find and clear.
    occupied: Box<[u64; PAGE_KEYS / 64]>,
}

impl Default for PageCounter {
    fn default() -> Self {
        Self { cells: zeroed(), occupied: zeroed() }
    }
}

impl PageCounter {
    #[inline(always)]
    pub(super) fn count(&mut self, piece: Piece, positive: bool) {
        let (class, cells, occupied) = (usize::from(positive), &mut *self.cells, &mut *self.occupied);
        match piece {
            Piece::List(offsets) => {
                for offset in offsets.iter().map(|&offset| usize::from(offset)) {
                    cells[offset][class] += 1;
                    occupied[offset / 64] |= 1 << (!offset % 64);
                }
            }
            Piece::Table(counts) => {
                let spans = cells.as_chunks_mut::<64>().0.iter_mut().zip(counts.as_chunks::<64>().0);
                for (occupied, (cells, counts)) in occupied.iter_mut().zip(spans) {
                    let mut used = 0;
                    for (index, (cell, &count)) in cells.iter_mut().zip(counts).enumerate() {
                        *cell =
                            [cell[0] + count * u32::from(!positive), cell[1] + count * u32::from(positive)];
                        used |= u64::from(count > 0) << (63 - index);
                    }
                    *occupied |= used;
                }
            }
        }
    }

    /// The distinct scores, descending, with their negative and positive rows. Reading them all empties the counter.
    #[inline(always)]
    pub(super) fn drain(&mut self, page: u16) -> impl Iterator<Item = (f32, [u32; 2])> {
        let (cells, occupied) = (&mut *self.cells, &mut *self.occupied);
        let (mut word, mut bits) = (occupied.len(), 0u64);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while bits == 0 {
                    word = word.checked_sub(1)?;
                    bits = std::mem::take(&mut occupied[word]);
                }
                #[expect(clippy::cast_possible_truncation, reason = "a page has 2^16 keys")]
                let offset = (word * 64 + 63 - bits.trailing_zeros() as usize) as u16;
                bits &= bits - 1;
                Some((
                    key::narrow_score(key::join(page, offset)),
                    std::mem::take(&mut cells[usize::from(offset)]),
                ))
            },
        )
    }
}
