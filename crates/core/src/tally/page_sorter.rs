//! Sorts a float32 page by counting: a cell for each of its keys, small enough to stay in cache.

use super::narrow::{NarrowRows, zeroed};
use crate::Block;
use crate::block::{CountedKeys, RowPair};
use crate::key::{self, PAGE_KEYS};
use crate::tuning::DENSE_ROWS;

/// It is empty between pages. A class of a page may have at most `u32::MAX` rows.
pub(super) struct PageSorter {
    cells: Box<[RowPair; PAGE_KEYS]>,
    /// A bit for each cell in use. The highest key of a word has its lowest bit, which is the cheap
    /// one to find and clear.
    occupied: Box<[u64; PAGE_KEYS / 64]>,
    needs_scan: bool,
}

impl Default for PageSorter {
    fn default() -> Self {
        Self { cells: zeroed(), occupied: zeroed(), needs_scan: false }
    }
}

impl PageSorter {
    pub(super) fn expect(&mut self, rows: u64) {
        self.needs_scan = rows > DENSE_ROWS as u64;
    }

    #[inline(always)]
    pub(super) fn count(&mut self, piece: NarrowRows, positive: bool) {
        let cells = &mut *self.cells;
        match piece {
            NarrowRows::List(offsets) => {
                for &offset in offsets {
                    cells[usize::from(offset)] += RowPair::of_class(positive, 1);
                }
                for &offset in if self.needs_scan { &[] } else { offsets } {
                    self.occupied[usize::from(offset / 64)] |= 1 << (!offset % 64);
                }
            }
            NarrowRows::Table(counts) => {
                self.needs_scan = true;
                for (cell, &rows) in cells.iter_mut().zip(counts) {
                    *cell += RowPair::of_class(positive, rows);
                }
            }
        }
    }

    /// Passes the keys in use to `visit`, descending, and is then empty.
    #[inline(always)]
    pub(super) fn drain(
        &mut self,
        page: u16,
        keys: &mut CountedKeys,
        block: &mut Block,
        mut visit: impl FnMut(&Block),
    ) {
        let mut words = (0..=u16::MAX / 64).rev();
        loop {
            while !keys.fills_a_block() {
                let Some(word) = words.next() else { break };
                let cells = &mut self.cells.as_chunks_mut::<64>().0[usize::from(word)];
                let first = key::join(page, 64 * word);
                let mut bits = std::mem::take(&mut self.occupied[usize::from(word)]);
                if self.needs_scan {
                    let entry = |index: u32| {
                        let rows = cells[index as usize];
                        (first + index, rows, rows != RowPair::default())
                    };
                    keys.extend((0..64).rev().map(entry));
                    cells.fill(RowPair::default());
                } else if bits != 0 {
                    keys.extend(std::iter::from_fn(|| {
                        let index = 63u32.checked_sub(bits.trailing_zeros())?;
                        bits &= bits - 1;
                        Some((first + index, std::mem::take(&mut cells[index as usize]), true))
                    }));
                }
            }
            if !block.fill_counted(keys) {
                return;
            }
            visit(block);
        }
    }
}
