//! One class of one page, in whichever forms its rows arrived.
//!
//! The forms coexist, so a float64 part after float32 parts converts nothing.

use super::Tally;
use super::chunks::Chunks;
use super::group::{ALL_KEYS, Group, KeyRange, Keyed, Weighted, combine};
use super::narrow::Narrow;
use super::runs::{Run, Runs, SortedRuns, Visitor};
use crate::Error;
use crate::spill::Budget;

/// A row as a page stores it: `u16` for float32, `u64` for float64, or [`Weighted`] for either.
pub trait Entry: Copy + Default + Send {
    fn append(entries: &[Self], tally: &Tally, slot: usize);
}

impl Entry for u16 {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        let rows = u32::try_from(entries.len()).expect("entries come a bucket at a time");
        if let Some(mut due) = tally.with_side(slot, |side| side.narrow_with_room(rows).extend(entries, rows))
        {
            // Outside the lock, so that a page that holds most of the rows does not stop the other threads.
            due.count_list();
            tally.with_side(slot, |side| side.narrow_with_room(due.resident_rows()).merge(due));
        }
    }
}

impl Entry for u64 {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, |side| &mut side.plain);
    }
}

impl Entry for Weighted {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, |side| &mut side.weighted);
    }
}

type RunsOf<E> = fn(&mut Side) -> &mut Runs<E>;

fn append_to_runs<E: Keyed>(entries: &[E], tally: &Tally, slot: usize, form: RunsOf<E>) {
    if let Some(pending) = tally.with_side(slot, |side| form(side).extend(entries)) {
        // Outside the lock, so that threads sort in parallel even when every row is in one page.
        let run = Run::sort(pending);
        tally.with_side(slot, |side| side.store(run, form));
    }
}

#[derive(Default)]
pub(super) struct Side {
    pub(super) page: u16,
    pub(super) narrow: Narrow,
    plain: Runs<u64>,
    weighted: Runs<Weighted>,
    pub(super) collapsed: Runs<Group>,
}

impl Side {
    pub(super) fn new(page: u16) -> Self {
        Self { page, ..Self::default() }
    }

    /// The memory that spilling would free.
    pub(super) fn bytes(&self) -> usize {
        self.narrow.bytes() + self.plain.bytes() + self.weighted.bytes() + self.collapsed.bytes()
    }

    pub(super) fn narrow_with_room(&mut self, rows: u32) -> &mut Narrow {
        if !self.narrow.has_room(rows) {
            self.collapsed.push_joined(self.narrow.take_as_groups(self.page));
        }
        &mut self.narrow
    }

    pub(super) fn merge(&mut self, other: Side) {
        self.narrow_with_room(other.narrow.resident_rows()).merge(other.narrow);
        let (plain, weighted) = (self.plain.merge(other.plain), self.weighted.merge(other.weighted));
        self.sort_and_store(plain, weighted);
        self.collapsed.merge_joined(other.collapsed);
    }

    pub(super) fn duplicate(&self) -> Self {
        let (plain, weighted, collapsed) =
            (self.plain.duplicate(), self.weighted.duplicate(), self.collapsed.duplicate());
        Self { page: self.page, narrow: self.narrow.clone(), plain, weighted, collapsed }
    }

    /// A side to spill while this one takes more rows, and then to merge back.
    pub(super) fn take_for_spilling(&mut self) -> Self {
        Self {
            page: self.page,
            narrow: self.narrow.take_for_spilling(),
            plain: self.plain.take_for_spilling(),
            weighted: self.weighted.take_for_spilling(),
            collapsed: self.collapsed.take_for_spilling(),
        }
    }

    pub(super) fn spill(&mut self, budget: &Budget) -> Result<(), Error> {
        let (plain, weighted) = (self.plain.take_pending(), self.weighted.take_pending());
        self.sort_and_store(plain, weighted);
        self.narrow.spill(budget)?;
        self.plain.spill(budget)?;
        self.weighted.spill(budget)?;
        self.collapsed.spill(budget)
    }

    fn sort_and_store(&mut self, plain: Option<Chunks<u64>>, weighted: Option<Chunks<Weighted>>) {
        if let Some(pending) = plain {
            self.store(Run::sort(pending), |side| &mut side.plain);
        }
        if let Some(pending) = weighted {
            self.store(Run::sort(pending), |side| &mut side.weighted);
        }
    }

    fn store<E: Keyed>(&mut self, run: Run<E>, form: RunsOf<E>) {
        if let Some(groups) = form(self).store(run) {
            self.collapsed.push_joined(groups);
        }
    }

    /// Passes on the float64 or weighted rows within `keys`, in no order.
    #[inline(always)]
    pub(super) fn visit(&self, keys: &KeyRange, visitor: &mut impl Visitor) -> Result<(), Error> {
        self.plain.visit(keys, visitor)?;
        self.weighted.visit(keys, visitor)?;
        self.collapsed.visit(keys, visitor)
    }

    fn sorted(&self) -> [&dyn SortedRuns; 3] {
        [&self.plain, &self.weighted, &self.collapsed]
    }

    /// Whether 32-bit counters can sort it.
    pub(super) fn is_narrow(&self) -> bool {
        self.entries() == 0 && self.narrow.rows() <= u32::MAX.into()
    }

    /// Of float64 or weighted rows.
    pub(super) fn entries(&self) -> usize {
        self.sorted().iter().map(|runs| runs.len()).sum()
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = (u64, usize)> {
        self.sorted().into_iter().flat_map(|runs| runs.samples())
    }

    /// The rows and weight within `keys`.
    pub(super) fn total(&self, keys: &KeyRange) -> Result<Group, Error> {
        let narrow = match *keys == ALL_KEYS {
            true => Group::unweighted(0, self.narrow.rows()),
            false => combine(self.narrow.groups(self.page, keys)?),
        };
        self.sorted().iter().try_fold(narrow, |total, runs| Ok(combine([total, runs.total(keys)?])))
    }

    /// One group for each distinct key within `keys`, ascending.
    pub(super) fn groups(&self, keys: &KeyRange) -> Result<Vec<Group>, Error> {
        let mut groups = self.narrow.groups(self.page, keys)?;
        self.sorted().iter().try_for_each(|runs| runs.gather(keys, &mut groups))?;
        Ok(groups)
    }
}
