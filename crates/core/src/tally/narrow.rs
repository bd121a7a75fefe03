//! Unweighted float32 rows of one page and class: 16 bits a row, until a table of counters is smaller.
//!
//! A `Narrow` never holds more than `u32::MAX` rows, so no counter made from it can wrap.

use super::chunks::Chunks;
use super::runs::Group;
use crate::Masses;
use crate::key::{self, PAGE_KEYS};

/// A list of this length takes as many bytes as a table.
const FIRST_COUNT_AT: usize = 2 * PAGE_KEYS;
/// Rows wait even where there is a table, so that each of its cache lines is fetched for several.
const LATER_COUNT_AT: usize = PAGE_KEYS / 2;

#[derive(Default)]
pub(super) struct Narrow {
    listed: Chunks<u16>,
    table: Option<Box<[u32; PAGE_KEYS]>>,
    rows: u32,
}

impl Narrow {
    pub(super) fn from_table(counts: &[u32; PAGE_KEYS]) -> Self {
        let mut narrow = Self { rows: counts.iter().sum(), ..Self::default() };
        if narrow.rows as usize >= FIRST_COUNT_AT {
            narrow.table.insert(zeroed()).copy_from_slice(counts);
        } else if narrow.rows > 0 {
            let rows = (0..=u16::MAX)
                .zip(counts)
                .flat_map(|(offset, &rows)| std::iter::repeat_n(offset, rows as usize));
            narrow.listed.extend(&rows.collect::<Vec<_>>());
        }
        narrow
    }

    pub(super) fn rows(&self) -> u32 {
        self.rows
    }

    /// Takes the rows, or returns false if they would be too many.
    #[must_use]
    pub(super) fn try_extend(&mut self, offsets: &[u16]) -> bool {
        let Some(rows) = u32::try_from(offsets.len()).ok().and_then(|more| self.rows.checked_add(more))
        else {
            return false;
        };
        self.rows = rows;
        self.listed.extend(offsets);
        self.count_long_list();
        true
    }

    #[must_use]
    pub(super) fn try_merge(&mut self, other: &Narrow) -> bool {
        let Some(rows) = self.rows.checked_add(other.rows) else { return false };
        self.rows = rows;
        other.listed.slices().for_each(|offsets| self.listed.extend(offsets));
        if let Some(theirs) = &other.table {
            let ours = self.table.get_or_insert_with(zeroed);
            ours.iter_mut().zip(theirs.iter()).for_each(|(ours, theirs)| *ours += theirs);
        }
        self.count_long_list();
        true
    }

    fn count_long_list(&mut self) {
        if self.listed.len() >= if self.table.is_some() { LATER_COUNT_AT } else { FIRST_COUNT_AT } {
            let table = self.table.get_or_insert_with(zeroed);
            for offsets in std::mem::take(&mut self.listed).slices() {
                offsets.iter().for_each(|&offset| table[usize::from(offset)] += 1);
            }
        }
    }

    /// The rows as float64 keys, in no order and not always distinct.
    pub(super) fn groups(&self, page: u16) -> impl Iterator<Item = Group> {
        let counted = self.table.iter().flat_map(|table| (0..=u16::MAX).zip(table.iter().copied()));
        let listed = self.listed.slices().flatten().map(|&offset| (offset, 1));
        counted.filter(|&(_, rows)| rows > 0).chain(listed).map(move |(offset, rows)| Group {
            key: key::wide(key::narrow_score(key::join(page, offset)).into()),
            rows: rows.into(),
            weight: rows.into(),
        })
    }
}

/// Counts both classes of a page and reads them back in order. It is empty between pages.
pub(super) struct Counter {
    cells: Box<[[u32; 2]; PAGE_KEYS]>,
    /// A bit for each cell in use, so that a sparse page costs no scan of them all.
    occupied: Box<[u64; PAGE_KEYS / 64]>,
}

impl Default for Counter {
    fn default() -> Self {
        Self { cells: zeroed(), occupied: zeroed() }
    }
}

impl Counter {
    #[inline(always)]
    pub(super) fn count(&mut self, narrow: &Narrow, positive: bool) {
        let class = usize::from(positive);
        if let Some(table) = &narrow.table {
            let spans = self.cells.as_chunks_mut::<64>().0.iter_mut().zip(table.as_chunks::<64>().0);
            for (occupied, (cells, counts)) in self.occupied.iter_mut().zip(spans) {
                let mut used = 0;
                for (bit, (cell, &count)) in cells.iter_mut().zip(counts).enumerate() {
                    cell[class] = count;
                    used |= u64::from(count > 0) << bit;
                }
                *occupied |= used;
            }
        }
        for offsets in narrow.listed.slices() {
            for offset in offsets.iter().map(|&offset| usize::from(offset)) {
                self.cells[offset][class] += 1;
                self.occupied[offset / 64] |= 1 << (offset % 64);
            }
        }
    }

    /// The distinct scores, descending. The counter is empty once they have all been read.
    #[inline(always)]
    pub(super) fn drain(&mut self, page: u16) -> impl Iterator<Item = (f64, Masses)> {
        let (mut word, mut bits) = (self.occupied.len(), 0u64);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while bits == 0 {
                    word = word.checked_sub(1)?;
                    // Reversed, because the lowest set bit is the cheap one to find and clear.
                    bits = std::mem::take(&mut self.occupied[word]).reverse_bits();
                }
                #[expect(clippy::cast_possible_truncation, reason = "a page has 2^16 keys")]
                let offset = (word * 64 + 63 - bits.trailing_zeros() as usize) as u16;
                bits &= bits - 1;
                let [negative, positive] = std::mem::take(&mut self.cells[usize::from(offset)]);
                let score = key::narrow_score(key::join(page, offset));
                Some((score.into(), Masses { positive: positive.into(), negative: negative.into() }))
            },
        )
    }
}

/// Built on the heap, since a table is too large for a worker's stack.
fn zeroed<T: Copy + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().ok().expect("the vector has N items")
}
