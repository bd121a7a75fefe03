//! One class of one page, in whichever forms its rows arrived.
//!
//! The forms coexist, so a float64 part after float32 parts converts nothing.

use std::sync::Arc;

use super::Tally;
use super::chunks::Chunks;
use super::group::{ALL_KEYS, Group, KeyRange, Keyed, Weighted, combine};
use super::narrow::Narrow;
use super::runs::{Run, Runs, SortedRuns, Visitor};
use crate::Error;
use crate::memory::SpillFile;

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
        append_to_runs(entries, tally, slot, |side| side.plain.get_or_insert_default());
    }
}

impl Entry for Weighted {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, |side| side.weighted.get_or_insert_default());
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

/// Runs are made on first use, since scores of any bits make 131,072 sides, and most use one form.
#[derive(Default)]
pub(super) struct Side {
    pub(super) page: u16,
    pub(super) narrow: Narrow,
    plain: Option<Box<Runs<u64>>>,
    weighted: Option<Box<Runs<Weighted>>>,
    collapsed: Option<Box<Runs<Group>>>,
}

impl Side {
    pub(super) fn new(page: u16) -> Self {
        Self { page, ..Self::default() }
    }

    /// The memory that spilling would free.
    pub(super) fn bytes(&self) -> usize {
        self.narrow.bytes()
            + self.plain.as_ref().map_or(0, |runs| runs.bytes())
            + self.weighted.as_ref().map_or(0, |runs| runs.bytes())
            + self.collapsed.as_ref().map_or(0, |runs| runs.bytes())
    }

    /// The memory that it would keep.
    pub(super) fn index_bytes(&self) -> usize {
        let forms = [self.plain.is_some(), self.weighted.is_some(), self.collapsed.is_some()];
        size_of::<Self>() + size_of::<Runs<u64>>() * forms.into_iter().filter(|&is_made| is_made).count()
    }

    pub(super) fn narrow_with_room(&mut self, rows: u32) -> &mut Narrow {
        if !self.narrow.has_room(rows) {
            let groups = self.narrow.take_as_groups(self.page);
            self.add_groups(groups);
        }
        &mut self.narrow
    }

    /// The groups ascend.
    pub(super) fn add_groups(&mut self, groups: Vec<Group>) {
        self.collapsed.get_or_insert_default().push_joined(groups);
    }

    pub(super) fn merge(&mut self, other: Side) {
        self.narrow_with_room(other.narrow.resident_rows()).merge(other.narrow);
        let plain = other.plain.and_then(|runs| self.plain.get_or_insert_default().merge(*runs));
        let weighted = other.weighted.and_then(|runs| self.weighted.get_or_insert_default().merge(*runs));
        self.sort_and_store(plain, weighted);
        if let Some(runs) = other.collapsed {
            self.collapsed.get_or_insert_default().merge_joined(*runs);
        }
    }

    pub(super) fn duplicate(&self) -> Self {
        Self {
            page: self.page,
            narrow: self.narrow.clone(),
            plain: self.plain.as_ref().map(|runs| runs.duplicate().into()),
            weighted: self.weighted.as_ref().map(|runs| runs.duplicate().into()),
            collapsed: self.collapsed.as_ref().map(|runs| runs.duplicate().into()),
        }
    }

    /// A side to spill while this one takes more rows, and then to merge back.
    pub(super) fn take_for_spilling(&mut self) -> Self {
        Self {
            page: self.page,
            narrow: self.narrow.take_for_spilling(),
            plain: self.plain.as_mut().map(|runs| runs.take_for_spilling().into()),
            weighted: self.weighted.as_mut().map(|runs| runs.take_for_spilling().into()),
            collapsed: self.collapsed.as_mut().map(|runs| runs.take_for_spilling().into()),
        }
    }

    pub(super) fn spill(&mut self, file: &Arc<SpillFile>) -> Result<(), Error> {
        let plain = self.plain.as_mut().and_then(|runs| runs.take_pending());
        let weighted = self.weighted.as_mut().and_then(|runs| runs.take_pending());
        self.sort_and_store(plain, weighted);
        self.narrow.spill(file)?;
        self.plain.as_mut().map_or(Ok(()), |runs| runs.spill(file))?;
        self.weighted.as_mut().map_or(Ok(()), |runs| runs.spill(file))?;
        self.collapsed.as_mut().map_or(Ok(()), |runs| runs.spill(file))
    }

    fn sort_and_store(&mut self, plain: Option<Chunks<u64>>, weighted: Option<Chunks<Weighted>>) {
        if let Some(pending) = plain {
            self.store(Run::sort(pending), |side| side.plain.get_or_insert_default());
        }
        if let Some(pending) = weighted {
            self.store(Run::sort(pending), |side| side.weighted.get_or_insert_default());
        }
    }

    fn store<E: Keyed>(&mut self, run: Run<E>, form: RunsOf<E>) {
        if let Some(groups) = form(self).store(run) {
            self.add_groups(groups);
        }
    }

    /// Passes on the float64 or weighted rows within `keys`, in no order.
    #[inline(always)]
    pub(super) fn visit(&self, keys: &KeyRange, visitor: &mut impl Visitor) -> Result<(), Error> {
        if let Some(runs) = &self.plain {
            runs.visit(keys, visitor)?;
        }
        if let Some(runs) = &self.weighted {
            runs.visit(keys, visitor)?;
        }
        if let Some(runs) = &self.collapsed {
            runs.visit(keys, visitor)?;
        }
        Ok(())
    }

    fn sorted(&self) -> impl Iterator<Item = &dyn SortedRuns> {
        fn erased<E: Keyed>(runs: &Option<Box<Runs<E>>>) -> Option<&dyn SortedRuns> {
            Some(runs.as_deref()?)
        }
        [erased(&self.plain), erased(&self.weighted), erased(&self.collapsed)].into_iter().flatten()
    }

    /// Whether 32-bit counters can sort it.
    pub(super) fn is_narrow(&self) -> bool {
        self.entries() == 0 && self.narrow.rows() <= u32::MAX.into()
    }

    /// Of float64 or weighted rows.
    pub(super) fn entries(&self) -> usize {
        self.sorted().map(|runs| runs.len()).sum()
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = (u64, usize)> {
        self.sorted().flat_map(|runs| runs.samples())
    }

    /// The rows and weight within `keys`.
    pub(super) fn total(&self, keys: &KeyRange) -> Result<Group, Error> {
        let narrow = match *keys == ALL_KEYS {
            true => Group::unweighted(0, self.narrow.rows()),
            false => combine(self.narrow.groups(self.page, keys)?),
        };
        self.sorted().try_fold(narrow, |total, runs| Ok(combine([total, runs.total(keys)?])))
    }

    /// One group for each distinct key within `keys`, ascending.
    pub(super) fn groups(&self, keys: &KeyRange) -> Result<Vec<Group>, Error> {
        let mut groups = self.narrow.groups(self.page, keys)?;
        self.sorted().try_for_each(|runs| runs.gather(keys, &mut groups))?;
        Ok(groups)
    }
}
