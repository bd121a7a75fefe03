//! A stretch of keys within one page: the unit of parallel evaluation.

use super::narrow::Counter;
use super::runs::{Group, Keys};
use super::side::Side;
use crate::{Block, Masses, key};

/// A page with more sorted entries than this is split, so that ranges stay small and even.
const RANGE_ENTRIES: usize = 1 << 18;
const SAMPLE_STRIDE: usize = 1 << 10;

pub struct Range<'a> {
    /// The negative side, then the positive.
    sides: [Option<&'a Side>; 2],
    page: u16,
    keys: Keys,
}

/// Working memory for one thread, to reuse from range to range.
#[derive(Default)]
pub struct Scratch {
    counter: Counter,
    block: Box<Block>,
}

impl<'a> Range<'a> {
    /// The ranges of one page, descending.
    pub(super) fn split_page(sides: [Option<&'a Side>; 2]) -> Vec<Self> {
        let Some(page) = sides.iter().flatten().map(|side| side.page).next() else { return Vec::new() };
        let mut samples: Vec<_> =
            sides.iter().flatten().flat_map(|side| side.sample_keys(SAMPLE_STRIDE)).collect();
        samples.sort_unstable();
        let mut starts: Vec<_> = samples.into_iter().step_by(RANGE_ENTRIES / SAMPLE_STRIDE).skip(1).collect();
        starts.insert(0, 0);
        starts.dedup();
        let mut end = u64::MAX;
        let ranges = starts.into_iter().rev().map(|start| {
            let keys = start..=std::mem::replace(&mut end, start.saturating_sub(1));
            Self { sides, page, keys }
        });
        ranges.collect()
    }

    pub fn masses(&self) -> Masses {
        let [negative, positive] =
            self.sides.map(|side| side.map_or(0.0, |side| side.total(&self.keys).weight));
        Masses { positive, negative }
    }

    /// How many rows of one class, with any weight, score from `low` to `high`.
    pub(crate) fn rows_between(&self, positive: bool, low: f64, high: f64) -> u64 {
        let keys = if key::page(low) < self.page && self.page < key::page(high) {
            self.keys.clone()
        } else if self.page == key::page(low) || self.page == key::page(high) {
            key::wide(low).max(*self.keys.start())..=key::wide(high).min(*self.keys.end())
        } else {
            return 0;
        };
        self.sides[usize::from(positive)].map_or(0, |side| side.total(&keys).rows)
    }

    /// Visits the distinct scores, descending.
    #[inline(always)]
    pub fn for_each_block(&self, scratch: &mut Scratch, visit: impl FnMut(&Block)) {
        if self.sides.iter().flatten().all(|side| side.is_narrow()) {
            for (side, positive) in self.sides.into_iter().zip([false, true]) {
                if let Some(side) = side {
                    scratch.counter.count(&side.narrow, positive);
                }
            }
            scratch.block.stream(scratch.counter.drain(self.page), visit);
        } else {
            let [negative, positive] =
                self.sides.map(|side| side.map_or_else(Vec::new, |side| side.groups(&self.keys)));
            scratch.block.stream(interleave(&negative, &positive), visit);
        }
    }
}

/// Merges the two classes' ascending groups, from the top down.
#[inline(always)]
fn interleave<'a>(
    mut negative: &'a [Group],
    mut positive: &'a [Group],
) -> impl Iterator<Item = (f64, Masses)> {
    // No score has the key 0, so it can stand for a class that has run out.
    const SPENT: Group = Group { key: 0, rows: 0, weight: 0.0 };
    std::iter::from_fn(move || {
        let top = negative.last().unwrap_or(&SPENT).key.max(positive.last().unwrap_or(&SPENT).key);
        if top == SPENT.key {
            return None;
        }
        let take = |groups: &mut &[Group]| {
            let last = groups.last().unwrap_or(&SPENT);
            // Which class comes next is a coin toss, so this avoids a branch.
            let taken = last.key == top;
            *groups = &groups[..groups.len() - usize::from(taken)];
            f64::from_bits(last.weight.to_bits() * u64::from(taken))
        };
        Some((key::wide_score(top), Masses { positive: take(&mut positive), negative: take(&mut negative) }))
    })
}
