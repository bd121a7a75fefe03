//! Float64 or weighted rows of one page and class, kept as sorted runs.

use std::ops::RangeInclusive;

use super::chunks::Chunks;
use crate::masses::Sum;

/// Rounded scores repeat, so rows are sorted early to find out whether they collapse.
const SHORT_RUN: usize = 1 << 14;
/// For scores that do not repeat. This bounds the memory that one thread needs to sort.
const LONG_RUN: usize = 1 << 19;
/// A run is collapsed when that leaves at most one group for this many rows.
const COLLAPSE_RATIO: usize = 4;

pub(super) type Keys = RangeInclusive<u64>;

#[derive(Clone, Copy, Default)]
pub struct Weighted {
    pub key: u64,
    pub weight: f64,
}

/// Rows that share a key.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub(super) key: u64,
    pub(super) rows: u64,
    pub(super) weight: f64,
}

pub(super) trait Keyed: Copy {
    fn group(self) -> Group;

    fn key(&self) -> u64 {
        self.group().key
    }
}

impl Keyed for u64 {
    fn group(self) -> Group {
        Group { key: self, rows: 1, weight: 1.0 }
    }
}

impl Keyed for Weighted {
    fn group(self) -> Group {
        Group { key: self.key, rows: 1, weight: self.weight }
    }
}

impl Keyed for Group {
    fn group(self) -> Group {
        self
    }
}

/// Sums groups into one, which has the key of the last.
pub(super) fn combine(groups: impl Iterator<Item = Group>) -> Group {
    let (mut key, mut rows, mut weight) = (0, 0, Sum::default());
    for group in groups {
        key = group.key;
        rows += group.rows;
        weight += group.weight;
    }
    Group { key, rows, weight: weight.value() }
}

/// One group for each distinct key of a sorted run.
pub(super) fn collapse<E: Keyed>(run: &[E]) -> impl Iterator<Item = Group> {
    run.chunk_by(|a, b| a.key() == b.key()).map(|equals| match equals {
        [only] => only.group(),
        _ => combine(equals.iter().map(|entry| entry.group())),
    })
}

/// Sorts groups and joins equal keys. The sort is the one that merges stretches already in order.
pub(super) fn normalize(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_key(|group| group.key);
    collapse(&groups).collect()
}

pub(super) fn within<'a, E: Keyed>(run: &'a [E], keys: &Keys) -> &'a [E] {
    let run = &run[run.partition_point(|entry| entry.key() < *keys.start())..];
    &run[..run.partition_point(|entry| entry.key() <= *keys.end())]
}

pub(super) enum Run<E> {
    Rows(Vec<E>),
    Collapsed(Vec<Group>),
}

impl<E: Keyed> Run<E> {
    pub(super) fn sort(pending: Chunks<E>) -> Self {
        let mut rows = pending.to_vec();
        rows.sort_unstable_by_key(Keyed::key);
        let distinct = 1 + rows.windows(2).filter(|pair| pair[0].key() != pair[1].key()).count();
        if distinct * COLLAPSE_RATIO <= rows.len() {
            Self::Collapsed(collapse(&rows).collect())
        } else {
            Self::Rows(rows)
        }
    }
}

pub(super) struct Runs<E> {
    pending: Chunks<E>,
    run_length: usize,
    pub(super) sorted: Vec<Vec<E>>,
}

impl<E> Default for Runs<E> {
    fn default() -> Self {
        Self { pending: Chunks::default(), run_length: SHORT_RUN, sorted: Vec::new() }
    }
}

impl<E: Keyed> Runs<E> {
    /// Returns the pending rows once they make a run, for the caller to sort outside the lock.
    pub(super) fn extend(&mut self, entries: &[E]) -> Option<Chunks<E>> {
        self.pending.extend(entries);
        if self.pending.len() >= self.run_length { self.take_pending() } else { None }
    }

    pub(super) fn take_pending(&mut self) -> Option<Chunks<E>> {
        (self.pending.len() > 0).then(|| std::mem::take(&mut self.pending))
    }

    /// Keeps a run of rows. A collapsed run is handed back, to be kept with its kind.
    pub(super) fn store(&mut self, run: Run<E>) -> Option<Vec<Group>> {
        let few_keys = matches!(&run, Run::Collapsed(groups) if groups.len() * COLLAPSE_RATIO <= SHORT_RUN);
        self.run_length = if few_keys { SHORT_RUN } else { LONG_RUN };
        match run {
            Run::Collapsed(groups) => return Some(groups),
            Run::Rows(rows) => self.sorted.push(rows),
        }
        None
    }

    /// Returns what [`Self::extend`] does.
    pub(super) fn merge(&mut self, other: &Self) -> Option<Chunks<E>> {
        self.sorted.extend(other.sorted.iter().cloned());
        self.extend(&other.pending.to_vec())
    }
}
