//! A stretch of keys within one page: the unit of parallel evaluation.

use bineval_model::ClassWeights;

use super::Scratch;
use super::group::{Group, KeyRange};
use super::lookup::{self, HalfPairs, Known};
use super::page_sorter::PageSorter;
use super::side::Side;
use crate::tuning::RANGE_ENTRIES;
use crate::{Block, Distinct, Error, key};

pub(super) struct PageRange<'a> {
    /// The negative side, then the positive.
    sides: [Option<&'a Side>; 2],
    pub(super) page: u16,
    pub(super) keys: KeyRange,
}

impl<'a> PageRange<'a> {
    /// The ranges of one page, descending.
    pub(super) fn split_page(sides: [Option<&'a Side>; 2]) -> Vec<Self> {
        let Some(page) = sides.iter().flatten().map(|side| side.page).next() else { return Vec::new() };
        let mut samples: Vec<_> = sides.iter().flatten().flat_map(|side| side.samples()).collect();
        samples.sort_unstable();
        let mut starts = vec![0];
        let mut entries = 0;
        for (key, stands_for) in samples {
            if entries >= RANGE_ENTRIES && starts.last() != Some(&key) {
                starts.push(key);
                entries = 0;
            }
            entries += stands_for;
        }
        let mut end = u64::MAX;
        let ranges = starts.into_iter().rev().map(|start| {
            let keys = start..=std::mem::replace(&mut end, start.saturating_sub(1));
            Self { sides, page, keys }
        });
        ranges.collect()
    }

    pub(super) fn class_weights(&self) -> Result<ClassWeights, Error> {
        Ok(ClassWeights {
            positive: self.total(true, &self.keys)?.weight,
            negative: self.total(false, &self.keys)?.weight,
        })
    }

    pub(super) fn rows_between(&self, positive: bool, low: f64, high: f64) -> Result<u64, Error> {
        let keys = if key::page(low) < self.page && self.page < key::page(high) {
            self.keys.clone()
        } else if self.page == key::page(low) || self.page == key::page(high) {
            key::wide(low).max(*self.keys.start())..=key::wide(high).min(*self.keys.end())
        } else {
            return Ok(0);
        };
        Ok(self.total(positive, &keys)?.rows)
    }

    fn total(&self, positive: bool, keys: &KeyRange) -> Result<Group, Error> {
        self.sides[usize::from(positive)].map_or(Ok(Group::default()), |side| side.total(keys))
    }

    #[inline(always)]
    pub(super) fn for_each_block(
        &self,
        scratch: &mut Scratch,
        visit: impl FnMut(&Block),
    ) -> Result<(), Error> {
        let counter = scratch.counter.get_or_insert_default();
        if self.count_if_narrow(counter)? {
            counter.drain(self.page, &mut scratch.keys, &mut scratch.block, visit);
        } else {
            scratch.block.stream(interleave(&self.groups()?), visit);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn half_pairs(&self, scratch: &mut Scratch, known: Known) -> Result<Option<HalfPairs>, Error> {
        match self.sides {
            [Some(negative), Some(positive)] if negative.is_narrow() && positive.is_narrow() => {
                scratch.places.get_or_insert_default().half_pairs(&negative.narrow, &positive.narrow)
            }
            [Some(negative), Some(positive)] => {
                lookup::half_pairs([negative, positive], &self.keys, known, &mut scratch.grid)
            }
            _ => Ok(Some(HalfPairs::Counted(0))),
        }
    }

    pub(super) fn for_each_distinct(
        &self,
        scratch: &mut Scratch,
        mut visit: impl FnMut(Distinct),
    ) -> Result<(), Error> {
        let counter = scratch.counter.get_or_insert_default();
        if self.count_if_narrow(counter)? {
            counter.drain(self.page, &mut scratch.keys, &mut scratch.block, |block| {
                for index in 0..block.len {
                    #[expect(clippy::cast_possible_truncation, reason = "the rows are whole")]
                    let group = |rows: f64| Group::unweighted(0, rows as u64);
                    visit(Distinct {
                        score: block.scores[index],
                        classes: [block.negative[index], block.positive[index]].map(group),
                    });
                }
            });
        } else {
            interleave(&self.groups()?).for_each(visit);
        }
        Ok(())
    }

    #[inline(always)]
    fn count_if_narrow(&self, counter: &mut PageSorter) -> Result<bool, Error> {
        if !self.sides.iter().flatten().all(|side| side.is_narrow()) {
            return Ok(false);
        }
        counter.expect(self.sides.iter().flatten().map(|side| side.narrow.rows()).sum());
        for (side, positive) in self.sides.into_iter().zip([false, true]) {
            if let Some(side) = side {
                side.narrow.for_each_piece(
                    #[inline(always)]
                    |piece| counter.count(piece, positive),
                )?;
            }
        }
        Ok(true)
    }

    fn groups(&self) -> Result<[Vec<Group>; 2], Error> {
        let [negative, positive] =
            self.sides.map(|side| side.map_or(Ok(Vec::new()), |side| side.groups(&self.keys)));
        Ok([negative?, positive?])
    }
}

/// Merges the two classes' ascending groups, from the top down.
#[inline(always)]
fn interleave(classes: &[Vec<Group>; 2]) -> impl Iterator<Item = Distinct> {
    // No score has the key 0, so it can stand for a class that has run out.
    static NO_ROWS: Group = Group { key: 0, rows: 0, weight: 0.0, squares: 0.0 };
    let [mut negative, mut positive] = classes.each_ref().map(Vec::as_slice);
    std::iter::from_fn(move || {
        let top = negative.last().unwrap_or(&NO_ROWS).key.max(positive.last().unwrap_or(&NO_ROWS).key);
        if top == NO_ROWS.key {
            return None;
        }
        let take = |groups: &mut &[Group]| {
            let last = groups.last().unwrap_or(&NO_ROWS);
            // Which class comes next is a coin toss, so this avoids a branch.
            let is_taken = last.key == top;
            *groups = &groups[..groups.len() - usize::from(is_taken)];
            *std::hint::select_unpredictable(is_taken, last, &NO_ROWS)
        };
        Some(Distinct { score: key::wide_score(top), classes: [take(&mut negative), take(&mut positive)] })
    })
}
