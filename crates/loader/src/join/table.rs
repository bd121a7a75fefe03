//! Finds the row of the joined side that has a key. Hashes only narrow the search: keys are compared in full.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::quality::FixedState;
use prefetch_index::prefetch_index;

use super::frame::Frame;
use crate::values::{Cell, KeptColumn};

/// What a row takes here beside its values: up to four slots, its part of the filter, a flag, and its hash at first.
pub(super) const BYTES_PER_ROW: usize = 45;
pub(super) const MOST_ROWS: usize = 1 << 31;
/// How many lookups are under way at once.
const AHEAD: usize = 16;
/// The hashes of so many rows stay in the first-level cache.
const STRIPE: usize = 1 << 11;

pub(super) struct KeyTable {
    pub(super) frame: Frame,
    /// Each has 32 bits of a hash above 1 more than its row, or is 0.
    slots: Vec<u64>,
    /// A Bloom filter. Most impressions have no click, and this says so from cache.
    filter: Vec<u64>,
    /// Each row whose key an earlier row has, with that row.
    pub(super) repeats: Vec<(u32, u32)>,
    is_matched: Vec<AtomicBool>,
}

/// For each row of a batch, whether it has a partner, and that partner's row or else 0.
pub(super) struct Partners {
    pub(super) are_found: Vec<bool>,
    pub(super) rows: Vec<u32>,
}

#[inline(always)]
fn hash_of_integer(value: i64) -> u64 {
    let mixed = value.cast_unsigned().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
}

/// Equal keys have one hash, however their columns are kept. Nulls match nothing, so they are spread by their rows.
pub(super) fn hashes(keys: &KeptColumn, rows: std::ops::Range<usize>) -> Vec<u64> {
    if let KeptColumn::I64(values) = keys {
        return values[rows].iter().map(|&value| hash_of_integer(value)).collect();
    }
    let hash = |row: usize| match keys.cell(row) {
        Cell::Integer(value) => {
            i64::try_from(value).map_or_else(|_| FixedState::default().hash_one(value), hash_of_integer)
        }
        Cell::Text(text) => FixedState::default().hash_one(text),
        _ => hash_of_integer(row as i64),
    };
    rows.map(hash).collect()
}

#[inline(always)]
fn is_same(ours: &KeptColumn, our_row: usize, theirs: &KeptColumn, their_row: usize) -> bool {
    if let (KeptColumn::I64(ours), KeptColumn::I64(theirs)) = (ours, theirs) {
        return ours[our_row] == theirs[their_row];
    }
    match (ours.cell(our_row), theirs.cell(their_row)) {
        (Cell::Integer(ours), Cell::Integer(theirs)) => ours == theirs,
        (Cell::Text(ours), Cell::Text(theirs)) => ours == theirs,
        _ => false,
    }
}

/// A place among `len`, which is a power of two. Partitions use the top bytes of a hash, and this the bottom ones.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "only low bits are kept")]
fn place(hash: u64, len: usize) -> usize {
    hash as usize & (len - 1)
}

#[inline(always)]
fn filter_bits(hash: u64) -> u64 {
    1 << (hash >> 26 & 63) | 1 << (hash >> 32 & 63) | 1 << (hash >> 38 & 63)
}

#[inline(always)]
fn tag(hash: u64) -> u64 {
    hash << 12 & !u64::from(u32::MAX)
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "a table has fewer than MOST_ROWS rows, and a stripe fewer still"
)]
impl KeyTable {
    /// `frame` has fewer than [`MOST_ROWS`] rows.
    pub(super) fn new(frame: Frame) -> Self {
        let rows = frame.rows();
        let mut table = Self {
            slots: vec![0; (2 * rows).next_power_of_two()],
            filter: vec![0; (rows / 6).next_power_of_two()],
            repeats: Vec::new(),
            is_matched: (0..rows).map(|_| AtomicBool::new(false)).collect(),
            frame,
        };
        let hashes = if rows == 0 { Vec::new() } else { hashes(table.frame.key(), 0..rows) };
        for (row, &hash) in hashes.iter().enumerate() {
            table.prefetch(hashes.get(row + AHEAD));
            let keys = table.frame.key();
            if matches!(keys, KeptColumn::Cells(_)) && matches!(keys.cell(row), Cell::Null) {
                continue;
            }
            match table.find(keys, row, hash) {
                Ok(first) => table.repeats.push((row as u32, first)),
                Err(slot) => {
                    table.slots[slot] = tag(hash) | (row as u64 + 1);
                    let word = place(hash, table.filter.len());
                    table.filter[word] |= filter_bits(hash);
                }
            }
        }
        table
    }

    #[inline(always)]
    fn prefetch(&self, hash: Option<&u64>) {
        if let Some(&hash) = hash {
            prefetch_index(&self.slots, place(hash, self.slots.len()));
        }
    }

    /// The table's row for a key, or else the empty slot that it would have.
    #[inline(always)]
    fn find(&self, keys: &KeptColumn, row: usize, hash: u64) -> Result<u32, usize> {
        let mut slot = place(hash, self.slots.len());
        loop {
            let entry = self.slots[slot];
            let own_row = (entry as u32).checked_sub(1).ok_or(slot)?;
            if entry >> 32 == tag(hash) >> 32 && is_same(self.frame.key(), own_row as usize, keys, row) {
                return Ok(own_row);
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    /// Marks the partners as matched. `is_deleted` is for each row, or empty.
    pub(super) fn pair(&self, keys: &KeptColumn, is_deleted: &[bool]) -> Partners {
        let mut partners = Partners { are_found: vec![false; keys.len()], rows: vec![0; keys.len()] };
        let (mut candidates, mut their_hashes) = ([0u32; STRIPE], [0; STRIPE]);
        for start in (0..keys.len()).step_by(STRIPE) {
            // No branch depends on a key here, so the loads overlap.
            let mut count = 0;
            for (offset, hash) in (0..).zip(hashes(keys, start..keys.len().min(start + STRIPE))) {
                (candidates[count % STRIPE], their_hashes[count % STRIPE]) = (offset, hash);
                count += usize::from(!self.filter[place(hash, self.filter.len())] & filter_bits(hash) == 0);
            }
            let their_hashes = &their_hashes[..count];
            their_hashes.iter().take(AHEAD).for_each(|hash| self.prefetch(Some(hash)));
            for (index, &hash) in their_hashes.iter().enumerate() {
                self.prefetch(their_hashes.get(index + AHEAD));
                let row = start + candidates[index] as usize;
                if let (Ok(partner), None | Some(false)) = (self.find(keys, row, hash), is_deleted.get(row)) {
                    (partners.are_found[row], partners.rows[row]) = (true, partner);
                    self.is_matched[partner as usize].store(true, Relaxed);
                }
            }
        }
        partners
    }

    /// The rows that no key has found, once all have been tried.
    pub(super) fn unmatched_rows(&self) -> Vec<usize> {
        for &(row, first) in &self.repeats {
            self.is_matched[row as usize].store(self.is_matched[first as usize].load(Relaxed), Relaxed);
        }
        (0..self.frame.rows()).filter(|&row| !self.is_matched[row].load(Relaxed)).collect()
    }

    /// The least key of some rows, as messages show it. It does not depend on the order in which the rows came.
    pub(super) fn least_key(&self, rows: impl Iterator<Item = usize>) -> Option<String> {
        let order = |&row: &usize| match self.frame.key().cell(row) {
            Cell::Integer(value) => (0, value, Default::default()),
            Cell::Text(text) => (1, 0, text),
            _ => (2, 0, Default::default()),
        };
        rows.min_by_key(order).map(|row| self.frame.key().cell(row).to_string())
    }
}
