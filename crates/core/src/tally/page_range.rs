//! A stretch of keys within one page: the unit of parallel evaluation.

use bineval_model::ClassWeights;

use super::Scratch;
use super::blocks::{Sorted, interleave};
use super::group::{ALL_KEYS, Group, KeyRange};
use super::lookup::{self, HalfPairs, Known};
use super::side::Side;
use crate::block::BlockSums;
use crate::tuning::RANGE_ENTRIES;
use crate::{Distinct, Error, key};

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
        // Each sample is a cache miss on the one thread that makes the ranges.
        let is_large = sides.iter().flatten().map(|side| side.entries()).sum::<usize>() > RANGE_ENTRIES;
        let mut samples: Vec<_> =
            sides.iter().flatten().filter(|_| is_large).flat_map(|side| side.samples()).collect();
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

    /// About how many distinct scores it can have.
    pub(super) fn most_scores(&self) -> usize {
        let lists = self.classes().flat_map(|(side, _)| side.narrow_lists());
        let listed = usize::try_from(lists.map(|(_, rows)| rows.rows()).sum::<u64>()).unwrap_or(usize::MAX);
        let entries: usize = self.classes().map(|(side, _)| side.entries()).sum();
        listed.min(key::PAGE_KEYS) + entries.min(RANGE_ENTRIES)
    }

    pub(super) fn class_weights(&self) -> Result<ClassWeights, Error> {
        Ok(ClassWeights {
            positive: self.total(true, &self.keys)?.weight,
            negative: self.total(false, &self.keys)?.weight,
        })
    }

    pub(super) fn total_between(&self, positive: bool, low: f64, high: f64) -> Result<Group, Error> {
        let keys = if key::page(low) < self.page && self.page < key::page(high) {
            self.keys.clone()
        } else if self.page == key::page(low) || self.page == key::page(high) {
            key::wide(low).max(*self.keys.start())..=key::wide(high).min(*self.keys.end())
        } else {
            return Ok(Group::default());
        };
        self.total(positive, &keys)
    }

    fn total(&self, positive: bool, keys: &KeyRange) -> Result<Group, Error> {
        self.sides[usize::from(positive)].map_or(Ok(Group::default()), |side| side.total(keys))
    }

    /// Puts the rows in order, by the quickest way that their forms allow.
    #[inline(always)]
    pub(super) fn sort(&self, scratch: &mut Scratch, sums: BlockSums) -> Result<Sorted<'a>, Error> {
        let page = self.page;
        Ok(if self.count_if_narrow(scratch)? {
            Sorted::Counted { page, taken: 0 }
        } else if self.weigh_if_float32(scratch, sums)? {
            Sorted::Weighed { page, sums, taken: 0 }
        } else if scratch.wide_sorter.sort(page, self.sides, &self.keys)? {
            Sorted::Wide
        } else {
            Sorted::Groups(self.groups()?)
        })
    }

    #[inline(always)]
    pub(super) fn half_pairs(&self, scratch: &mut Scratch, known: Known) -> Result<Option<HalfPairs>, Error> {
        match self.sides {
            [Some(negative), Some(positive)] if negative.is_narrow() && positive.is_narrow() => {
                scratch.places.half_pairs(&negative.narrow, &positive.narrow)
            }
            [Some(negative), Some(positive)] => lookup::half_pairs([negative, positive], &self.keys, known),
            _ => Ok(Some(HalfPairs::Counted(0))),
        }
    }

    pub(super) fn for_each_distinct(
        &self,
        scratch: &mut Scratch,
        mut visit: impl FnMut(Distinct),
    ) -> Result<(), Error> {
        if !self.count_if_narrow(scratch)? {
            interleave(&mut self.groups()?).for_each(visit);
            return Ok(());
        }
        let mut sorted = Sorted::Counted { page: self.page, taken: 0 };
        while let Some(block) = sorted.next_block(scratch) {
            for index in 0..block.len {
                #[expect(clippy::cast_possible_truncation, reason = "the rows are whole")]
                let group = |rows: f64| Group::unweighted(0, rows as u64);
                visit(Distinct {
                    score: block.scores[index],
                    classes: [block.negative[index], block.positive[index]].map(group),
                });
            }
        }
        Ok(())
    }

    /// Each side that has rows, and whether it is the positive one.
    #[inline(always)]
    fn classes(&self) -> impl Iterator<Item = (&'a Side, bool)> {
        self.sides.into_iter().zip([false, true]).filter_map(|(side, positive)| Some((side?, positive)))
    }

    #[inline(always)]
    fn count_if_narrow(&self, scratch: &mut Scratch) -> Result<bool, Error> {
        if !self.classes().all(|(side, _)| side.is_narrow()) {
            return Ok(false);
        }
        let sorter = scratch.page_sorter.get_or_insert_default();
        for (side, positive) in self.classes() {
            side.narrow.for_each_piece(
                #[inline(always)]
                |piece| sorter.count(piece, positive),
            )?;
        }
        sorter.finish_counting();
        Ok(true)
    }

    #[inline(always)]
    fn weigh_if_float32(&self, scratch: &mut Scratch, sums: BlockSums) -> Result<bool, Error> {
        // Lists are not divided among the ranges of a page.
        if self.keys != ALL_KEYS && self.classes().any(|(side, _)| side.narrow_lists().next().is_some()) {
            return Ok(false);
        }
        let table = scratch.weight_table.get_or_insert_default();
        for (side, positive) in self.classes() {
            let mut writer = table.writer(positive, sums);
            side.visit(&self.keys, &mut writer)?;
            if writer.has_refused {
                table.discard();
                return Ok(false);
            }
            for (weight, rows) in side.narrow_lists() {
                rows.for_each_piece(
                    #[inline(always)]
                    |piece| writer.add_narrow(piece, weight),
                )?;
            }
        }
        table.finish_adding();
        Ok(true)
    }

    fn groups(&self) -> Result<[Vec<Group>; 2], Error> {
        let [negative, positive] =
            self.sides.map(|side| side.map_or(Ok(Vec::new()), |side| side.groups(&self.keys)));
        Ok([negative?, positive?])
    }
}
