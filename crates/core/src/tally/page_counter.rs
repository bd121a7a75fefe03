//! Sorts a float32 page by counting: a cell for each of its keys, small enough to stay in cache.

use super::narrow::{Piece, zeroed};
use crate::block::RowPair;
use crate::key::{self, PAGE_KEYS};

/// Past this many rows, one scan for the cells in use costs less than noting each row's.
const DENSE_ROWS: u64 = 1 << 14;

/// It is empty between pages. A class of a page may have at most `u32::MAX` rows.
pub(super) struct PageCounter {
    cells: Box<[RowPair; PAGE_KEYS]>,
    /// A bit for each cell in use. The highest key of a word has its lowest bit, which is the cheap
    /// one to find and clear.
    occupied: Box<[u64; PAGE_KEYS / 64]>,
    needs_scan: bool,
}

impl Default for PageCounter {
    fn default() -> Self {
        Self { cells: zeroed(), occupied: zeroed(), needs_scan: false }
    }
}

impl PageCounter {
    pub(super) fn expect(&mut self, rows: u64) {
        self.needs_scan = rows > DENSE_ROWS;
    }

    #[inline(always)]
    pub(super) fn count(&mut self, piece: Piece, positive: bool) {
        let cells = &mut *self.cells;
        match piece {
            Piece::List(offsets) => {
                for &offset in offsets {
                    cells[usize::from(offset)] += RowPair::of_class(positive, 1);
                }
                for &offset in if self.needs_scan { &[] } else { offsets } {
                    self.occupied[usize::from(offset / 64)] |= 1 << (!offset % 64);
                }
            }
            Piece::Table(counts) => {
                self.needs_scan = true;
                for (cell, &rows) in cells.iter_mut().zip(counts) {
                    *cell += RowPair::of_class(positive, rows);
                }
            }
        }
    }

    /// The keys in use, descending, with their rows. Reading them all empties the counter.
    #[inline(always)]
    pub(super) fn drain(&mut self, page: u16) -> impl Iterator<Item = (u32, RowPair)> {
        let (cells, occupied) = (&mut *self.cells, &mut *self.occupied);
        if self.needs_scan {
            for (word, cells) in occupied.iter_mut().zip(cells.as_chunks::<64>().0) {
                *word = 0;
                for (index, &cell) in cells.iter().enumerate() {
                    *word |= u64::from(cell != RowPair::default()) << (63 - index);
                }
            }
        }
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
                Some((key::join(page, offset), std::mem::take(&mut cells[usize::from(offset)])))
            },
        )
    }
}
