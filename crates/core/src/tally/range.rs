//! A range of a tally's scores, whether they are in a page or in a sorted list.

use std::cmp::Ordering;

use bineval_model::ClassWeights;

use super::Scratch;
use super::blocks::Sorted;
use super::flat::Flat;
use super::lookup::{HalfPairs, Known};
use super::page_range::PageRange;
use crate::block::BlockSums;
use crate::{Block, Distinct, Error, Group, key};

/// Consecutive distinct scores, which can be evaluated alone.
pub struct ScoreRange<'a>(RangeKind<'a>);

enum RangeKind<'a> {
    Page(PageRange<'a>),
    Flat(Box<dyn Flat + 'a>),
}

impl<'a> ScoreRange<'a> {
    pub(super) fn page(range: PageRange<'a>) -> Self {
        Self(RangeKind::Page(range))
    }

    pub(super) fn flat(rows: Box<dyn Flat + 'a>) -> Self {
        Self(RangeKind::Flat(rows))
    }

    pub(super) fn as_page(&self) -> Option<&PageRange<'a>> {
        if let RangeKind::Page(range) = &self.0 { Some(range) } else { None }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.0, RangeKind::Flat(_))
    }

    pub fn class_weights(&self) -> Result<ClassWeights, Error> {
        match &self.0 {
            RangeKind::Page(range) => range.class_weights(),
            RangeKind::Flat(rows) => Ok(rows.class_weights()),
        }
    }

    /// Whether it lies wholly above a score, wholly below it, or around it.
    pub(crate) fn place(&self, score: f64) -> Ordering {
        let (is_above, is_below) = match &self.0 {
            RangeKind::Page(range) => {
                let own = (key::page(score), key::wide(score));
                ((range.page, *range.keys.start()) > own, (range.page, *range.keys.end()) < own)
            }
            RangeKind::Flat(rows) => {
                let [lowest, highest] = rows.ends();
                (lowest > score, highest < score)
            }
        };
        is_above.cmp(&is_below)
    }

    /// The rows of one class that score from `low` to `high`, summed.
    fn total_between(&self, positive: bool, low: f64, high: f64) -> Result<Group, Error> {
        match &self.0 {
            RangeKind::Page(range) => range.total_between(positive, low, high),
            RangeKind::Flat(rows) => Ok(rows.total_between(positive, low, high)),
        }
    }

    /// Visits the distinct scores, descending, with their weights as they were counted. `visit` may scale those.
    #[inline(always)]
    pub(crate) fn for_each_block(
        &self,
        scratch: &mut Scratch,
        sums: BlockSums,
        mut visit: impl FnMut(&mut Block),
    ) -> Result<(), Error> {
        let mut sorted = match &self.0 {
            RangeKind::Page(range) => range.sort(scratch, sums)?,
            RangeKind::Flat(rows) => Sorted::Flat { rows: &**rows, taken: 0 },
        };
        while let Some(block) = sorted.next_block(scratch) {
            visit(block);
        }
        Ok(())
    }

    pub fn distinct_scores(&self, scratch: &mut Scratch) -> Result<usize, Error> {
        let mut scores = 0;
        self.for_each_block(scratch, BlockSums::Weights, |block| scores += block.len)?;
        Ok(scores)
    }

    /// The pairs within it, where that is quicker than a fold.
    #[inline(always)]
    pub(crate) fn half_pairs(&self, scratch: &mut Scratch, known: Known) -> Result<Option<HalfPairs>, Error> {
        match &self.0 {
            RangeKind::Page(range) => range.half_pairs(scratch, known),
            RangeKind::Flat(_) => Ok(None),
        }
    }

    /// Visits all that is known of the distinct scores, descending.
    pub(crate) fn for_each_distinct(
        &self,
        scratch: &mut Scratch,
        mut visit: impl FnMut(Distinct),
    ) -> Result<(), Error> {
        match &self.0 {
            RangeKind::Page(range) => range.for_each_distinct(scratch, visit)?,
            RangeKind::Flat(rows) => rows.for_each_distinct(&mut visit),
        }
        Ok(())
    }
}

/// How many rows of one class, with any weight, score from `low` to `high`.
pub(crate) fn rows_between(ranges: &[ScoreRange], positive: bool, low: f64, high: f64) -> Result<u64, Error> {
    ranges.iter().map(|range| range.total_between(positive, low, high).map(|total| total.rows)).sum()
}

/// The weight of the same rows, as it was counted.
pub(crate) fn weight_between(
    ranges: &[ScoreRange],
    positive: bool,
    low: f64,
    high: f64,
) -> Result<f64, Error> {
    ranges.iter().map(|range| range.total_between(positive, low, high).map(|total| total.weight)).sum()
}
