//! Float64 or weighted rows of one page and class, kept as runs in memory or on disk.

use std::borrow::Cow;
use std::sync::Arc;

use super::banded::BandedRun;
use super::chunks::Chunks;
use super::group::{ALL_KEYS, Group, GroupSum, KeyRange, Keyed, combine, merge_into, select, sort, within};
use super::run::{Due, Run, seems_to_repeat};
use super::spilled::{STRETCH, SpilledRun, samples};
use crate::Error;
use crate::memory::SpillFile;
use crate::tuning::{COLLAPSE_RATIO, LATER_BANDED_RUN, LONG_RUN, MOST_BANDED_RUNS, SHORT_RUN};

/// This many tiny runs on disk are rewritten as one, so that their index does not outgrow the budget.
const TINY_RUNS: usize = 16;

/// Takes entries of any form, as a generic closure would.
pub(super) trait Visitor {
    fn visit<E: Keyed>(&mut self, entries: &[E]);

    /// Whether it has no use for more.
    fn is_done(&self) -> bool {
        false
    }
}

pub(super) struct Runs<E> {
    pending: Chunks<E>,
    /// Summed while the rows are in cache, which saves a pass over them all.
    pending_total: GroupSum,
    run_length: usize,
    banded: Vec<BandedRun<E>>,
    sorted: Vec<Vec<E>>,
    /// The size of the banded and the sorted runs.
    run_bytes: usize,
    spilled: Vec<SpilledRun<E>>,
}

impl<E> Default for Runs<E> {
    fn default() -> Self {
        Self {
            pending: Chunks::default(),
            pending_total: GroupSum::default(),
            run_length: SHORT_RUN,
            banded: Vec::new(),
            sorted: Vec::new(),
            run_bytes: 0,
            spilled: Vec::new(),
        }
    }
}

impl<E: Keyed> Runs<E> {
    /// Returns the pending rows once they make a run, for the caller to sort outside the lock.
    pub(super) fn extend(&mut self, entries: &[E], total: Group) -> Option<Due<E>> {
        self.pending.extend(entries);
        self.pending_total.add(total);
        if self.run_length == SHORT_RUN
            && self.pending.len() >= SHORT_RUN
            && !seems_to_repeat(&self.pending, SHORT_RUN)
        {
            self.run_length = LONG_RUN;
        }
        if self.pending.len() < self.run_length {
            return None;
        }
        let may_stay_unsorted = self.run_length > SHORT_RUN && self.banded.len() < MOST_BANDED_RUNS;
        self.take_pending().map(|due| Due { may_stay_unsorted, ..due })
    }

    pub(super) fn take_pending(&mut self) -> Option<Due<E>> {
        self.pending_total = GroupSum::default();
        (self.pending.len() > 0)
            .then(|| Due { rows: std::mem::take(&mut self.pending), may_stay_unsorted: false })
    }

    /// Keeps a run of rows. A collapsed run is handed back, to be kept with its kind.
    pub(super) fn store(&mut self, run: Run<E>) -> Option<Vec<Group>> {
        let few_keys = matches!(&run, Run::Collapsed(groups) if groups.len() * COLLAPSE_RATIO <= SHORT_RUN);
        self.run_length = if few_keys { SHORT_RUN } else { LONG_RUN };
        match run {
            Run::Collapsed(groups) => return Some(groups),
            Run::Rows(rows) => self.push(rows),
            Run::Banded(run) => {
                self.push_banded(run);
                if self.banded.len() < MOST_BANDED_RUNS {
                    self.run_length = LATER_BANDED_RUN;
                }
            }
        }
        None
    }

    fn push_banded(&mut self, mut run: BandedRun<E>) {
        if self.banded.len() < MOST_BANDED_RUNS {
            self.run_bytes += size_of_val(run.entries.as_slice());
            self.banded.push(run);
        } else {
            sort(&mut run.entries);
            self.push(run.entries);
        }
    }

    fn push(&mut self, mut run: Vec<E>) {
        run.shrink_to_fit();
        self.run_bytes += size_of_val(run.as_slice());
        self.sorted.push(run);
    }

    /// Returns what [`Self::extend`] does.
    pub(super) fn merge(&mut self, other: Self) -> Option<Due<E>> {
        other.banded.into_iter().for_each(|run| self.push_banded(run));
        other.sorted.into_iter().for_each(|run| self.push(run));
        self.spilled.extend(other.spilled);
        self.extend(&other.pending.to_vec(), other.pending_total.value())
    }

    pub(super) fn duplicate(&self) -> Self {
        Self {
            pending: self.pending.clone(),
            banded: self.banded.clone(),
            sorted: self.sorted.clone(),
            spilled: self.spilled.clone(),
            ..*self
        }
    }

    /// Takes what is in memory, and with it any tiny runs on disk that are due to be joined.
    pub(super) fn take_for_spilling(&mut self) -> Self {
        let is_tiny = |run: &SpilledRun<E>| run.len() < STRETCH;
        let are_due = self.spilled.iter().filter(|run| is_tiny(run)).count() >= TINY_RUNS;
        let (tiny, kept) =
            std::mem::take(&mut self.spilled).into_iter().partition(|run| are_due && is_tiny(run));
        let emptied = Self { run_length: self.run_length, spilled: kept, ..Self::default() };
        Self { spilled: tiny, ..std::mem::replace(self, emptied) }
    }

    /// For what [`Self::take_for_spilling`] took, once no rows are pending. An error loses no row.
    pub(super) fn spill(&mut self, file: &Arc<SpillFile>) -> Result<(), Error> {
        if !self.spilled.is_empty() {
            let mut joined = Vec::new();
            self.spilled.iter().try_for_each(|run| run.append_to(&mut joined, &ALL_KEYS))?;
            joined.sort_by_key(Keyed::key);
            self.spilled = vec![SpilledRun::write(&joined, file)?];
        }
        for mut run in self.banded.drain(..) {
            sort(&mut run.entries);
            self.sorted.push(run.entries);
        }
        while let Some(run) = self.sorted.last() {
            self.spilled.push(SpilledRun::write(run, file)?);
            self.run_bytes -= size_of_val(run.as_slice());
            self.sorted.pop();
        }
        Ok(())
    }

    /// Passes on the entries within `keys`, in no order.
    #[inline(always)]
    pub(super) fn visit(&self, keys: &KeyRange, visitor: &mut impl Visitor) -> Result<(), Error> {
        let unsorted =
            self.pending.slices().map(|rows| select(rows, keys)).chain(self.banded_within(keys)).map(Ok);
        let sorted = self.sorted.iter().map(|run| Ok(within(run, keys).into()));
        let spilled = self.spilled.iter().map(|run| {
            let mut entries = Vec::new();
            run.append_to(&mut entries, keys).map(|()| entries.into())
        });
        for entries in unsorted.chain(sorted).chain(spilled) {
            visitor.visit(&entries?);
            if visitor.is_done() {
                break;
            }
        }
        Ok(())
    }

    fn banded_within(&self, keys: &KeyRange) -> impl Iterator<Item = Cow<'_, [E]>> {
        self.banded.iter().flat_map(|run| run.within(keys))
    }

    fn resident_runs(&self) -> impl Iterator<Item = &[E]> {
        self.banded.iter().map(|run| &run.entries).chain(&self.sorted).map(Vec::as_slice)
    }

    pub(super) fn bytes(&self) -> usize {
        self.pending.bytes() + self.run_bytes
    }
}

impl Runs<Group> {
    /// Joins runs of like length, so that few are kept, but none too long to sort in bounded memory.
    pub(super) fn push_joined(&mut self, mut groups: Vec<Group>) {
        let is_alike = |previous: &[Group], len: usize| {
            previous.len() <= 2 * len && previous.len() + len <= LONG_RUN / 2
        };
        while let Some(previous) = self.sorted.pop_if(|previous| is_alike(previous, groups.len())) {
            self.run_bytes -= size_of_val(previous.as_slice());
            merge_into(&mut groups, previous);
        }
        self.push(groups);
    }

    pub(super) fn merge_joined(&mut self, other: Self) {
        other.sorted.into_iter().for_each(|groups| self.push_joined(groups));
        self.spilled.extend(other.spilled);
    }
}

/// Reading runs, whatever their entries are. Pending rows are scanned for each range, which
/// costs less than a sorted copy of them all.
pub(super) trait AnyRuns {
    fn len(&self) -> usize;

    /// Keys from across the runs, each with the number of entries that it stands for.
    fn samples(&self) -> Vec<(u64, usize)>;

    fn total(&self, keys: &KeyRange) -> Result<Group, Error>;

    /// Adds the entries within `keys` to ascending, distinct groups.
    fn gather(&self, keys: &KeyRange, groups: &mut Vec<Group>) -> Result<(), Error>;
}

impl<E: Keyed> AnyRuns for Runs<E> {
    fn len(&self) -> usize {
        self.pending.len()
            + self
                .resident_runs()
                .map(<[E]>::len)
                .chain(self.spilled.iter().map(SpilledRun::len))
                .sum::<usize>()
    }

    fn samples(&self) -> Vec<(u64, usize)> {
        let resident = self
            .resident_runs()
            .chain(self.pending.slices())
            .zip(1..)
            .flat_map(|(run, salt)| samples(run, salt));
        resident.chain(self.spilled.iter().flat_map(SpilledRun::samples)).collect()
    }

    fn total(&self, keys: &KeyRange) -> Result<Group, Error> {
        let sorted = self.sorted.iter().map(|run| within(run, keys).into());
        let resident = self.banded_within(keys).chain(sorted).map(|entries| Ok(E::total(&entries)));
        let pending = match *keys == ALL_KEYS {
            true => self.pending_total.value(),
            false => combine(self.pending.slices().map(|rows| E::total(&select(rows, keys)))),
        };
        resident
            .chain([Ok(pending)])
            .chain(self.spilled.iter().map(|run| run.total(keys)))
            .collect::<Result<Vec<_>, _>>()
            .map(combine)
    }

    fn gather(&self, keys: &KeyRange, groups: &mut Vec<Group>) -> Result<(), Error> {
        let mut entries = Vec::new();
        self.pending.slices().for_each(|rows| entries.extend_from_slice(&select(rows, keys)));
        self.banded_within(keys).for_each(|rows| entries.extend_from_slice(&rows));
        sort(&mut entries);
        for run in 0..self.sorted.len() + self.spilled.len() {
            match self.sorted.get(run) {
                Some(resident) => entries.extend_from_slice(within(resident, keys)),
                None => self.spilled[run - self.sorted.len()].append_to(&mut entries, keys)?,
            }
            // A range is small but for one key, which may repeat without end.
            if entries.len() >= LONG_RUN {
                merge_into(groups, std::mem::take(&mut entries));
            }
        }
        merge_into(groups, entries);
        Ok(())
    }
}
