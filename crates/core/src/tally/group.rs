//! The entries of sorted runs, and how those with equal keys are summed.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::masses::Sum;
use crate::shuffle::Form;

pub(super) type Keys = RangeInclusive<u64>;

pub(super) const ALL_KEYS: Keys = 0..=u64::MAX;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Weighted {
    pub key: u64,
    pub weight: f64,
}

/// Rows of one class that share a key.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Group {
    pub(crate) key: u64,
    pub rows: u64,
    pub weight: f64,
    /// The sum of squared weights. Saved states carry it, since variances cannot be had without it.
    pub(crate) squares: f64,
}

impl Group {
    #[inline(always)]
    pub(crate) fn unweighted(key: u64, rows: u64) -> Self {
        Self { key, rows, weight: rows as f64, squares: rows as f64 }
    }
}

pub(super) trait Keyed: Form {
    fn key(&self) -> u64 {
        self.order()
    }

    fn total(entries: &[Self]) -> Group {
        combine(entries.iter().map(|entry| entry.as_group()))
    }
}

impl Keyed for u64 {
    fn total(entries: &[Self]) -> Group {
        Group::unweighted(entries.last().copied().unwrap_or_default(), entries.len() as u64)
    }
}

impl Keyed for Weighted {
    /// Short plain sums lose at most 4 bits, and overlap in the processor where compensated ones would wait.
    fn total(entries: &[Self]) -> Group {
        combine(entries.chunks(16).map(|rows| Group {
            key: rows[rows.len() - 1].key,
            rows: rows.len() as u64,
            weight: rows.iter().map(|row| row.weight).sum(),
            squares: rows.iter().map(|row| row.weight * row.weight).sum(),
        }))
    }
}

impl Keyed for Group {}

/// Sums groups into one, which has the key of the last.
pub(super) fn combine(groups: impl IntoIterator<Item = Group>) -> Group {
    let (mut key, mut rows, mut weight, mut squares) = (0, 0, Sum::default(), Sum::default());
    for group in groups {
        key = group.key;
        rows += group.rows;
        weight += group.weight;
        squares += group.squares;
    }
    Group { key, rows, weight: weight.value(), squares: squares.value() }
}

/// One group for each distinct key of a sorted run.
pub(super) fn collapse<E: Keyed>(run: &[E]) -> impl Iterator<Item = Group> {
    run.chunk_by(|a, b| a.key() == b.key()).map(|equals| match equals {
        [only] => only.as_group(),
        _ => E::total(equals),
    })
}

/// Adds entries to ascending, distinct groups. The sort is the one that merges stretches already in order.
pub(super) fn merge_into<E: Keyed>(groups: &mut Vec<Group>, mut entries: Vec<E>) {
    let was_empty = groups.is_empty();
    entries.sort_by_key(Keyed::key);
    groups.reserve_exact(entries.len());
    groups.extend(collapse(&entries));
    if !was_empty && !entries.is_empty() {
        groups.sort_by_key(|group| group.key);
        *groups = collapse(groups).collect();
    }
}

pub(super) fn within<'a, E: Keyed>(run: &'a [E], keys: &Keys) -> &'a [E] {
    let run = &run[run.partition_point(|entry| entry.key() < *keys.start())..];
    &run[..run.partition_point(|entry| entry.key() <= *keys.end())]
}

/// The entries within `keys`, of some that are in no order. No branch depends on a key.
pub(super) fn select<'a, E: Keyed>(entries: &'a [E], keys: &Keys) -> Cow<'a, [E]> {
    if *keys == ALL_KEYS {
        return entries.into();
    }
    let (mut selected, mut len) = (entries.to_vec(), 0);
    for &entry in entries {
        selected[len] = entry;
        len += usize::from((*keys.start() <= entry.key()) & (entry.key() <= *keys.end()));
    }
    selected.truncate(len);
    selected.into()
}
