//! Float64 or weighted rows of one page and class, kept as sorted runs in memory or on disk.

use std::sync::Arc;

use super::chunks::Chunks;
use super::group::{
    ALL_KEYS, Group, GroupSum, KeyRange, Keyed, collapse, combine, merge_into, select, sort, within,
};
use super::spilled::{STRETCH, SpilledRun, samples};
use crate::Error;
use crate::memory::SpillFile;
use crate::tuning::{COLLAPSE_RATIO, LONG_RUN, SHORT_RUN};

/// This many tiny runs on disk are rewritten as one, so that their index does not outgrow the budget.
const TINY_RUNS: usize = 16;

pub(super) enum Run<E> {
    Rows(Vec<E>),
    Collapsed(Vec<Group>),
}

impl<E: Keyed> Run<E> {
    pub(super) fn sort(pending: Chunks<E>) -> Self {
        let mut rows = pending.to_vec();
        // The sort needs as much room again.
        drop(pending);
        sort(&mut rows);
        let distinct = 1 + rows.windows(2).filter(|pair| pair[0].key() != pair[1].key()).count();
        if distinct * COLLAPSE_RATIO <= rows.len() {
            Self::Collapsed(collapse(&rows).collect())
        } else {
            Self::Rows(rows)
        }
    }
}

/// A sample of a run that would collapse has about 30 repeats or more. A wrong guess only costs memory, for a while.
fn seems_to_repeat<E: Keyed>(rows: &Chunks<E>) -> bool {
    let mut sample = Vec::from_iter(rows.slices().flatten().take(512).map(Keyed::key));
    sample.sort_unstable();
    sample.windows(2).filter(|pair| pair[0] == pair[1]).count() >= 12
}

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
    sorted: Vec<Vec<E>>,
    sorted_bytes: usize,
    spilled: Vec<SpilledRun<E>>,
}

impl<E> Default for Runs<E> {
    fn default() -> Self {
        Self {
            pending: Chunks::default(),
            pending_total: GroupSum::default(),
            run_length: SHORT_RUN,
            sorted: Vec::new(),
            sorted_bytes: 0,
            spilled: Vec::new(),
        }
    }
}

impl<E: Keyed> Runs<E> {
    /// Returns the pending rows once they make a run, for the caller to sort outside the lock.
    pub(super) fn extend(&mut self, entries: &[E], total: Group) -> Option<Chunks<E>> {
        self.pending.extend(entries);
        self.pending_total.add(total);
        if self.run_length == SHORT_RUN && self.pending.len() >= SHORT_RUN && !seems_to_repeat(&self.pending)
        {
            self.run_length = LONG_RUN;
        }
        if self.pending.len() >= self.run_length { self.take_pending() } else { None }
    }

    pub(super) fn take_pending(&mut self) -> Option<Chunks<E>> {
        self.pending_total = GroupSum::default();
        (self.pending.len() > 0).then(|| std::mem::take(&mut self.pending))
    }

    /// Keeps a run of rows. A collapsed run is handed back, to be kept with its kind.
    pub(super) fn store(&mut self, run: Run<E>) -> Option<Vec<Group>> {
        let few_keys = matches!(&run, Run::Collapsed(groups) if groups.len() * COLLAPSE_RATIO <= SHORT_RUN);
        self.run_length = if few_keys { SHORT_RUN } else { LONG_RUN };
        match run {
            Run::Collapsed(groups) => return Some(groups),
            Run::Rows(rows) => self.push(rows),
        }
        None
    }

    fn push(&mut self, mut run: Vec<E>) {
        run.shrink_to_fit();
        self.sorted_bytes += size_of_val(run.as_slice());
        self.sorted.push(run);
    }

    /// Returns what [`Self::extend`] does.
    pub(super) fn merge(&mut self, other: Self) -> Option<Chunks<E>> {
        other.sorted.into_iter().for_each(|run| self.push(run));
        self.spilled.extend(other.spilled);
        self.extend(&other.pending.to_vec(), other.pending_total.value())
    }

    pub(super) fn duplicate(&self) -> Self {
        Self {
            pending: self.pending.clone(),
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
        while let Some(run) = self.sorted.last() {
            self.spilled.push(SpilledRun::write(run, file)?);
            self.sorted_bytes -= size_of_val(run.as_slice());
            self.sorted.pop();
        }
        Ok(())
    }

    /// Passes on the entries within `keys`, in no order.
    #[inline(always)]
    pub(super) fn visit(&self, keys: &KeyRange, visitor: &mut impl Visitor) -> Result<(), Error> {
        let pending = self.pending.slices().map(|rows| Ok(select(rows, keys)));
        let sorted = self.sorted.iter().map(|run| Ok(within(run, keys).into()));
        let spilled = self.spilled.iter().map(|run| {
            let mut entries = Vec::new();
            run.append_to(&mut entries, keys).map(|()| entries.into())
        });
        for entries in pending.chain(sorted).chain(spilled) {
            visitor.visit(&entries?);
            if visitor.is_done() {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        self.pending.bytes() + self.sorted_bytes
    }
}

impl Runs<Group> {
    /// Joins runs of like length, so that few are kept, but none too long to sort in bounded memory.
    pub(super) fn push_joined(&mut self, mut groups: Vec<Group>) {
        let is_alike = |previous: &[Group], len: usize| {
            previous.len() <= 2 * len && previous.len() + len <= LONG_RUN / 2
        };
        while let Some(previous) = self.sorted.pop_if(|previous| is_alike(previous, groups.len())) {
            self.sorted_bytes -= size_of_val(previous.as_slice());
            merge_into(&mut groups, previous);
        }
        self.push(groups);
    }

    pub(super) fn merge_joined(&mut self, other: Self) {
        other.sorted.into_iter().for_each(|groups| self.push_joined(groups));
        self.spilled.extend(other.spilled);
    }
}

/// Reading sorted runs, whatever their entries are. Pending rows are scanned for each range, which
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
            + self.sorted.iter().map(Vec::len).chain(self.spilled.iter().map(SpilledRun::len)).sum::<usize>()
    }

    fn samples(&self) -> Vec<(u64, usize)> {
        let resident = self
            .sorted
            .iter()
            .map(Vec::as_slice)
            .chain(self.pending.slices())
            .zip(1..)
            .flat_map(|(run, salt)| samples(run, salt));
        resident.chain(self.spilled.iter().flat_map(SpilledRun::samples)).collect()
    }

    fn total(&self, keys: &KeyRange) -> Result<Group, Error> {
        let resident = self.sorted.iter().map(|run| Ok(E::total(within(run, keys))));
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
