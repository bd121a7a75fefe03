//! What a thread needs to put the scores of a range in order.

use super::lookup::PlaceTable;
use super::page_sorter::PageSorter;
use super::weight_table::WeightTable;
use super::wide_sorter::WideSorter;
use crate::block::CountedKeys;
use crate::{Block, key};

/// Working memory for one thread, to reuse from range to range. It must be dropped after an error.
#[derive(Default)]
pub struct Scratch {
    /// The tables are made on first use, since a run needs few of them and flat ranges need none.
    pub(super) page_sorter: Option<PageSorter>,
    pub(super) weight_table: Option<WeightTable>,
    pub(super) places: PlaceTable,
    pub(super) wide_sorter: WideSorter,
    pub(super) narrow_keys: Box<CountedKeys<u32>>,
    pub(super) wide_keys: Box<CountedKeys<u64>>,
    pub(super) block: Box<Block>,
}

impl Scratch {
    /// The block, once any keys that were counted for it are converted.
    #[inline(always)]
    pub(super) fn filled_block(&mut self) -> &mut Block {
        self.block.fill_counted(&mut self.narrow_keys, |key| key::narrow_score(key).into());
        self.block.fill_counted(&mut self.wide_keys, key::wide_score);
        &mut self.block
    }
}
