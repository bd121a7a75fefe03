//! Float32 rows of one page, class and weight: 16 bits a row, until a table of counters is smaller.
//!
//! At most `u32::MAX` rows are in memory at once, so the table cannot wrap.

use std::sync::Arc;

use super::chunks::Chunks;
use super::group::{Group, KeyRange};
use crate::Error;
use crate::key::{self, PAGE_KEYS};
use crate::memory::{Extent, SpillFile};
use crate::tuning::{DENSE_KEYS, FIRST_COUNT_AT, LATER_COUNT_AT};

/// This many short lists on disk are rewritten as one, so that their index does not outgrow the budget.
const SHORT_LISTS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Narrow {
    listed: Chunks<u16>,
    table: Option<Box<[u32; PAGE_KEYS]>>,
    resident_rows: u32,
    spilled_lists: Vec<Extent<u16>>,
    spilled_tables: Vec<Extent<u32>>,
    spilled_rows: u64,
}

pub(super) enum NarrowRows<'a> {
    List(&'a [u16]),
    /// A count for each key of the page.
    Table(&'a [u32]),
}

impl Narrow {
    /// From the rows at each offset, which add up to `rows`.
    pub(super) fn from_counts(counts: impl Iterator<Item = (u16, u32)>, rows: u32) -> Self {
        let mut narrow = Self { resident_rows: rows, ..Self::default() };
        if rows as usize >= FIRST_COUNT_AT {
            let table = narrow.table.insert(zeroed());
            counts.for_each(|(offset, rows)| table[usize::from(offset)] += rows);
        } else {
            // Most offsets have a few rows, and writing a fixed number of copies takes no branch on how many.
            const FEW: usize = 8;
            let mut offsets = vec![0; rows as usize + FEW];
            let mut len = 0;
            for (offset, rows) in counts {
                offsets[len..len + FEW].fill(offset);
                if rows as usize > FEW {
                    offsets[len..len + rows as usize].fill(offset);
                }
                len += rows as usize;
            }
            offsets.truncate(len);
            narrow.listed = offsets.into();
        }
        narrow
    }

    pub(super) fn rows(&self) -> u64 {
        u64::from(self.resident_rows) + self.spilled_rows
    }

    pub(super) fn resident_rows(&self) -> u32 {
        self.resident_rows
    }

    pub(super) fn has_room(&self, rows: u32) -> bool {
        self.resident_rows.checked_add(rows).is_some()
    }

    pub(super) fn bytes(&self) -> usize {
        self.listed.bytes() + self.table.as_deref().map_or(0, size_of_val)
    }

    /// There must be room for the `rows` that `offsets` holds. Once the list is long, it returns all that
    /// is in memory, for the caller to count and merge back.
    pub(super) fn extend(&mut self, offsets: &[u16], rows: u32) -> Option<Self> {
        self.resident_rows += rows;
        self.listed.extend(offsets);
        self.has_long_list().then(|| self.take_resident())
    }

    /// There must be room for the other's resident rows.
    pub(super) fn merge(&mut self, other: Narrow) {
        self.resident_rows += other.resident_rows;
        if self.listed.len() == 0 {
            self.listed = other.listed;
        } else {
            other.listed.slices().for_each(|offsets| self.listed.extend(offsets));
        }
        match (&mut self.table, other.table) {
            (Some(ours), Some(theirs)) => {
                ours.iter_mut().zip(theirs.iter()).for_each(|(ours, theirs)| *ours += theirs)
            }
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
        if self.has_long_list() {
            self.count_list();
        }
        self.spilled_lists.extend(other.spilled_lists);
        self.spilled_tables.extend(other.spilled_tables);
        self.spilled_rows += other.spilled_rows;
    }

    fn has_long_list(&self) -> bool {
        self.listed.len() >= if self.table.is_some() { LATER_COUNT_AT } else { FIRST_COUNT_AT }
    }

    fn take_resident(&mut self) -> Self {
        Self {
            listed: std::mem::take(&mut self.listed),
            table: self.table.take(),
            resident_rows: std::mem::take(&mut self.resident_rows),
            ..Self::default()
        }
    }

    pub(super) fn count_list(&mut self) {
        let table = self.table.get_or_insert_with(zeroed);
        // Fetching the table in order is faster than missing the cache all over it.
        std::hint::black_box(table.iter().step_by(16).fold(0, |bits, &count| bits | count));
        for offsets in std::mem::take(&mut self.listed).slices() {
            offsets.iter().for_each(|&offset| table[usize::from(offset)] += 1);
        }
    }

    /// Takes the rows that are in memory as ascending groups, which count in 64 bits.
    pub(super) fn take_as_groups(&mut self, page: u16, weight: f64) -> Vec<Group> {
        self.count_list();
        self.resident_rows = 0;
        let counts = self.table.take().unwrap_or_else(zeroed);
        as_groups(page, (0..=u16::MAX).zip(counts.iter().map(|&rows| rows.into())), weight).collect()
    }

    /// Takes what is in memory, and with it any short lists on disk that are due to be joined.
    pub(super) fn take_for_spilling(&mut self) -> Self {
        let is_short = |list: &Extent<u16>| list.len() < LATER_COUNT_AT / SHORT_LISTS;
        let are_due = self.spilled_lists.iter().filter(|list| is_short(list)).count() >= SHORT_LISTS;
        let short: Vec<_> = self.spilled_lists.extract_if(.., |list| are_due && is_short(list)).collect();
        let spilled_rows = short.iter().map(|list| list.len() as u64).sum();
        self.spilled_rows -= spilled_rows;
        Self { spilled_lists: short, spilled_rows, ..self.take_resident() }
    }

    /// For what [`Self::take_for_spilling`] took. An error loses no row.
    pub(super) fn spill(&mut self, file: &Arc<SpillFile>) -> Result<(), Error> {
        let offsets = self.offsets()?;
        *self = Self {
            spilled_lists: Vec::from_iter((!offsets.is_empty()).then(|| file.write(&offsets)).transpose()?),
            spilled_tables: Vec::from_iter(
                self.table.as_ref().map(|table| file.write(&table[..])).transpose()?,
            ),
            spilled_rows: self.rows(),
            ..Self::default()
        };
        Ok(())
    }

    /// The rows of its lists, in memory or on disk.
    fn offsets(&self) -> Result<Vec<u16>, Error> {
        let mut offsets = self.listed.to_vec();
        for list in &self.spilled_lists {
            offsets.extend(list.read_all()?);
        }
        Ok(offsets)
    }

    #[inline(always)]
    pub(super) fn for_each_piece(&self, mut visit: impl FnMut(NarrowRows)) -> Result<(), Error> {
        if let Some(table) = &self.table {
            visit(NarrowRows::Table(&table[..]));
        }
        for offsets in self.listed.slices() {
            visit(NarrowRows::List(offsets));
        }
        for table in &self.spilled_tables {
            visit(NarrowRows::Table(&table.read_all()?));
        }
        for list in &self.spilled_lists {
            visit(NarrowRows::List(&list.read_all()?));
        }
        Ok(())
    }

    /// The rows within `keys`, as ascending groups. Each row has this weight.
    pub(super) fn groups(&self, page: u16, keys: &KeyRange, weight: f64) -> Result<Vec<Group>, Error> {
        let is_within = |group: &Group| keys.contains(&group.key);
        if self.rows() <= DENSE_KEYS as u64 && self.table.is_none() && self.spilled_tables.is_empty() {
            let mut offsets = self.offsets()?;
            offsets.sort_unstable();
            let counts = offsets.chunk_by(u16::eq).map(|equals| (equals[0], equals.len() as u64));
            return Ok(as_groups(page, counts, weight).filter(is_within).collect());
        }
        let mut counts = zeroed::<u64, PAGE_KEYS>();
        self.for_each_piece(|piece| match piece {
            NarrowRows::List(offsets) => offsets.iter().for_each(|&offset| counts[usize::from(offset)] += 1),
            NarrowRows::Table(table) => {
                counts.iter_mut().zip(table).for_each(|(count, &rows)| *count += u64::from(rows))
            }
        })?;
        Ok(as_groups(page, (0..=u16::MAX).zip(counts.iter().copied()), weight).filter(is_within).collect())
    }
}

/// From offsets, each with its number of rows.
fn as_groups(
    page: u16,
    counts: impl Iterator<Item = (u16, u64)>,
    weight: f64,
) -> impl Iterator<Item = Group> {
    counts.filter(|&(_, rows)| rows > 0).map(move |(offset, rows)| {
        Group::repeated(key::wide(key::narrow_score(key::join(page, offset)).into()), rows, weight)
    })
}

/// Built on the heap, since a table is too large for a worker's stack.
pub(super) fn zeroed<T: Copy + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().ok().expect("the vector has N items")
}
