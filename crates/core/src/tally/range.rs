//! A range of a tally's scores, whether they are in a page or in a sorted list.

use bineval_model::ClassWeights;

use super::Scratch;
use super::flat::Flat;
use super::lookup::{HalfPairs, Known};
use super::page_range::PageRange;
use crate::{Block, Distinct, Error, key};

/// Consecutive distinct scores, which can be evaluated alone.
pub struct ScoreRange<'a>(Kind<'a>);

enum Kind<'a> {
    Page(PageRange<'a>),
    Flat(Box<dyn Flat + 'a>),
}

impl<'a> ScoreRange<'a> {
    pub(super) fn page(range: PageRange<'a>) -> Self {
        Self(Kind::Page(range))
    }

    pub(super) fn flat(rows: Box<dyn Flat + 'a>) -> Self {
        Self(Kind::Flat(rows))
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.0, Kind::Flat(_))
    }

    pub fn class_weights(&self) -> Result<ClassWeights, Error> {
        match &self.0 {
            Kind::Page(range) => range.class_weights(),
            Kind::Flat(rows) => Ok(rows.class_weights()),
        }
    }

    /// Visits the distinct scores, descending.
    #[inline(always)]
    pub fn for_each_block(&self, scratch: &mut Scratch, mut visit: impl FnMut(&Block)) -> Result<(), Error> {
        match &self.0 {
            Kind::Page(range) => range.for_each_block(scratch, visit),
            Kind::Flat(rows) => {
                let mut taken = 0;
                while rows.fill(scratch, &mut taken) {
                    scratch.block.fill_counted(&mut scratch.keys);
                    visit(&scratch.block);
                }
                Ok(())
            }
        }
    }

    pub fn distinct_scores(&self, scratch: &mut Scratch) -> Result<usize, Error> {
        let mut scores = 0;
        self.for_each_block(scratch, |block| scores += block.len)?;
        Ok(scores)
    }

    /// The pairs within it, where that is quicker than a fold.
    #[inline(always)]
    pub(crate) fn half_pairs(&self, scratch: &mut Scratch, known: Known) -> Result<Option<HalfPairs>, Error> {
        match &self.0 {
            Kind::Page(range) => range.half_pairs(scratch, known),
            Kind::Flat(_) => Ok(None),
        }
    }

    /// Visits all that is known of the distinct scores, descending.
    pub(crate) fn for_each_distinct(
        &self,
        scratch: &mut Scratch,
        mut visit: impl FnMut(Distinct),
    ) -> Result<(), Error> {
        match &self.0 {
            Kind::Page(range) => range.for_each_distinct(scratch, visit)?,
            Kind::Flat(rows) => rows.for_each_distinct(&mut visit),
        }
        Ok(())
    }
}

/// How many rows of one class, with any weight, score from `low` to `high`.
pub(crate) fn rows_between(ranges: &[ScoreRange], positive: bool, low: f64, high: f64) -> Result<u64, Error> {
    let rows = |range: &ScoreRange| match &range.0 {
        Kind::Page(range) => range.rows_between(positive, low, high),
        Kind::Flat(rows) => Ok(rows.rows_between(positive, low, high)),
    };
    ranges.iter().map(rows).sum()
}

/// Finds which range of a paged tally holds a score.
pub struct Locator {
    /// For each page from the highest down, the ranges before it. One more entry ends the last.
    firsts: Vec<u32>,
    lowest_keys: Vec<u64>,
}

impl Locator {
    pub fn new(ranges: &[ScoreRange]) -> Self {
        let (mut firsts, mut lowest_keys) = (vec![0; key::PAGES + 1], Vec::new());
        for range in ranges {
            if let Kind::Page(range) = &range.0 {
                firsts[usize::from(!range.page) + 1] += 1;
                lowest_keys.push(*range.keys.start());
            }
        }
        (0..key::PAGES).for_each(|page| firsts[page + 1] += firsts[page]);
        Self { firsts, lowest_keys }
    }

    /// The score must be in the tally.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the ranges were counted in 32 bits")]
    pub fn range_of(&self, score: f64) -> u32 {
        let page = usize::from(!key::page(score));
        let first = self.firsts[page];
        let end = self.firsts[page + 1];
        if end == first + 1 {
            return first;
        }
        let of_page = &self.lowest_keys[first as usize..end as usize];
        first + of_page.partition_point(|&lowest| lowest > key::wide(score)) as u32
    }
}
