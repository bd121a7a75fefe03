//! Joins the ranges of a paged tally into stretches of like size, and finds the stretch that holds a score.

use std::ops::Range;

use super::ScoreRange;
use crate::key;
use crate::shuffle::PARTS;
use crate::tuning::RANGE_ENTRIES;

/// Marks a page whose ranges must be searched.
const SPLIT: u32 = u32::MAX;

pub struct Stretches {
    /// The first range of each, from the highest scores down. One more entry ends the last.
    firsts: Vec<usize>,
    /// The stretch of each page, unless it is split among several.
    of_pages: Box<[u32]>,
    /// The page and the lowest key of each stretch.
    lowest: Vec<(u16, u64)>,
}

impl Stretches {
    /// They are few enough for one shuffle to tell apart, if that leaves none much larger than a range can be.
    #[expect(clippy::cast_possible_truncation, reason = "there are far fewer than 2^32 stretches")]
    pub fn new(ranges: &[ScoreRange]) -> Self {
        let ranges = Vec::from_iter(ranges.iter().filter_map(ScoreRange::as_page));
        let sizes = Vec::from_iter(ranges.iter().map(|range| range.most_scores()));
        let aim = sizes.iter().sum::<usize>().div_ceil(PARTS - 1).min(RANGE_ENTRIES);
        let mut stretches =
            Self { firsts: vec![0], of_pages: vec![0; key::PAGES].into(), lowest: Vec::new() };
        let mut size = 0;
        for (index, range) in ranges.iter().enumerate() {
            let is_split = index > 0 && ranges[index - 1].page == range.page;
            stretches.of_pages[usize::from(range.page)] =
                if is_split { SPLIT } else { stretches.lowest.len() as u32 };
            size += sizes[index];
            if size >= aim || index + 1 == ranges.len() {
                stretches.firsts.push(index + 1);
                stretches.lowest.push((range.page, *range.keys.start()));
                size = 0;
            }
        }
        stretches
    }

    pub fn count(&self) -> usize {
        self.lowest.len()
    }

    /// The indexes of its ranges.
    pub fn ranges_of(&self, stretch: usize) -> Range<usize> {
        self.firsts[stretch]..self.firsts[stretch + 1]
    }

    /// For a score that is not in the tally, it is any stretch.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "there are far fewer than 2^32 stretches")]
    pub fn stretch_of(&self, score: f64) -> u32 {
        let page = key::page(score);
        match self.of_pages[usize::from(page)] {
            SPLIT => self.lowest[..self.count() - 1]
                .partition_point(|&lowest| lowest > (page, key::wide(score))) as u32,
            stretch => stretch,
        }
    }
}
