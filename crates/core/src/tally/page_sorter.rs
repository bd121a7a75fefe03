//! Sorts the unweighted rows of a float32 page by counting them at each of its keys.

use super::narrow::{NarrowRows, zeroed};
use super::occupancy::Occupancy;
use crate::block::{CountedKeys, RowPair};
use crate::key::{self, PAGE_KEYS};
use crate::tuning::BLOCK;

/// It is empty between pages. A class of a page may have at most `u32::MAX` rows.
#[derive(Default)]
pub(super) struct PageSorter {
    /// The low byte of each count. Most pages need no more.
    low: Occupancy,
    /// The rest of each count, where a byte wrapped or the page had a table.
    high: Option<Box<[RowPair; PAGE_KEYS]>>,
    has_high: bool,
}

impl PageSorter {
    #[inline(always)]
    pub(super) fn count(&mut self, piece: NarrowRows, positive: bool) {
        match piece {
            NarrowRows::List(offsets) => {
                let low = &mut *self.low.bytes[usize::from(positive)];
                let mut count = |&offset: &u16| {
                    let byte = &mut low[usize::from(offset)];
                    *byte = byte.wrapping_add(1);
                    if *byte == 0 {
                        self.has_high = true;
                        carry(&mut self.high, offset, positive);
                    }
                };
                // Steps of a fixed length, since the compiler does not unroll a loop with a branch in it.
                let (steps, rest) = offsets.as_chunks::<16>();
                steps.iter().for_each(|step| step.iter().for_each(&mut count));
                rest.iter().for_each(count);
            }
            NarrowRows::Table(counts) => {
                self.has_high = true;
                for (cell, &rows) in self.high.get_or_insert_with(zeroed).iter_mut().zip(counts) {
                    *cell += RowPair::of_class(positive, rows);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn finish_counting(&mut self) {
        if let Some(cells) = self.high.as_deref_mut().filter(|_| self.has_high) {
            // The cells take the whole counts, and the bytes only mark them.
            let [negative, positive] = &mut self.low.bytes;
            for ((cell, negative), &positive) in
                cells.iter_mut().zip(negative.iter_mut()).zip(positive.iter())
            {
                *cell += RowPair::new((*negative).into(), positive.into());
                *negative = u8::from(*cell != RowPair::default());
            }
        }
        self.low.scan();
    }

    /// Gives `counted` the highest keys that are not yet `taken`. If there are none it says so, and is empty.
    #[inline(always)]
    pub(super) fn fill(&mut self, page: u16, taken: &mut usize, counted: &mut CountedKeys<u32>) -> bool {
        let Some(offsets) = self.low.offsets()[*taken..].chunks(BLOCK).next() else {
            self.low.clear();
            self.has_high = false;
            return false;
        };
        *taken += offsets.len();
        let [negative, positive] = self.low.bytes.each_ref().map(|bytes| &**bytes);
        match self.high.as_deref_mut().filter(|_| self.has_high) {
            Some(cells) => gather(page, offsets, counted, |offset| std::mem::take(&mut cells[offset])),
            None => gather(page, offsets, counted, |offset| {
                RowPair::new(negative[offset].into(), positive[offset].into())
            }),
        }
        true
    }
}

#[cold]
#[inline(never)]
fn carry(high: &mut Option<Box<[RowPair; PAGE_KEYS]>>, offset: u16, positive: bool) {
    high.get_or_insert_with(zeroed)[usize::from(offset)] += RowPair::of_class(positive, 1 << u8::BITS);
}

#[inline(always)]
fn gather(
    page: u16,
    offsets: &[u16],
    counted: &mut CountedKeys<u32>,
    mut rows: impl FnMut(usize) -> RowPair,
) {
    for (key, &offset) in counted.keys.iter_mut().zip(offsets) {
        *key = key::join(page, offset);
    }
    let mut through = RowPair::default();
    for (before, &offset) in counted.before[1..].iter_mut().zip(offsets) {
        through += rows(offset.into());
        *before = through;
    }
    counted.len = offsets.len();
}
