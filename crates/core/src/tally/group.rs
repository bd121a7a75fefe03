//! The entries of sorted runs, and how those with equal keys are summed.

use std::borrow::Cow;
use std::ops::RangeInclusive;

pub(super) use crate::entries::{Group, Weighted};
use crate::lanes::sums_of;
use crate::shuffle::Form;
use crate::sum::Sum;
use crate::{NarrowWeighted, radix_sort};

pub(super) type KeyRange = RangeInclusive<u64>;

pub(super) const ALL_KEYS: KeyRange = 0..=u64::MAX;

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
    fn total(entries: &[Self]) -> Group {
        total_of_single_rows(entries)
    }
}

impl Keyed for NarrowWeighted {
    fn total(entries: &[Self]) -> Group {
        total_of_single_rows(entries)
    }
}

impl Keyed for Group {}

/// Short plain sums lose at most 4 bits, and overlap in the processor where compensated ones would wait.
fn total_of_single_rows<E: Keyed>(entries: &[E]) -> Group {
    let (stretches, rest) = entries.as_chunks::<64>();
    let of_stretch = |rows: &[E; 64]| {
        let [weight, squares] = sums_of(rows, |row| [row.as_group().weight, row.as_group().squares]);
        Group { key: rows[63].key(), rows: 64, weight, squares }
    };
    combine(stretches.iter().map(of_stretch).chain(rest.iter().map(|row| row.as_group())))
}

/// A sum of groups, which has the key of the last.
#[derive(Clone, Copy, Default)]
pub(super) struct GroupSum {
    key: u64,
    rows: u64,
    weight: Sum,
    squares: Sum,
}

impl GroupSum {
    #[inline(always)]
    pub(super) fn add(&mut self, group: Group) {
        self.key = group.key;
        self.rows += group.rows;
        self.weight += group.weight;
        self.squares += group.squares;
    }

    #[inline(always)]
    pub(super) fn value(self) -> Group {
        Group { key: self.key, rows: self.rows, weight: self.weight.value(), squares: self.squares.value() }
    }
}

pub(super) fn combine(groups: impl IntoIterator<Item = Group>) -> Group {
    let mut sum = GroupSum::default();
    groups.into_iter().for_each(|group| sum.add(group));
    sum.value()
}

pub(super) fn sort<E: Keyed>(entries: &mut [E]) {
    radix_sort::sort_by_key(entries, &mut bytemuck::zeroed_vec(entries.len()), Keyed::key);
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

pub(super) fn within<'a, E: Keyed>(run: &'a [E], keys: &KeyRange) -> &'a [E] {
    let run = &run[run.partition_point(|entry| entry.key() < *keys.start())..];
    &run[..run.partition_point(|entry| entry.key() <= *keys.end())]
}

/// The entries within `keys`, of some that are in no order. No branch depends on a key.
pub(super) fn select<'a, E: Keyed>(entries: &'a [E], keys: &KeyRange) -> Cow<'a, [E]> {
    if *keys == ALL_KEYS {
        return entries.into();
    }
    let mut selected = entries.to_vec();
    let mut len = 0;
    for &entry in entries {
        selected[len] = entry;
        len += usize::from((*keys.start() <= entry.key()) & (entry.key() <= *keys.end()));
    }
    selected.truncate(len);
    selected.into()
}
