//! What a thread needs to put the scores of a range in order.

use super::lookup::{Grid, PlaceTable};
use super::page_sorter::PageSorter;
use crate::Block;
use crate::block::CountedKeys;

/// Working memory for one thread, to reuse from range to range. It must be dropped after an error.
#[derive(Default)]
pub struct Scratch {
    /// Flat ranges need none.
    pub(super) counter: Option<PageSorter>,
    pub(super) places: Option<PlaceTable>,
    pub(super) grid: Option<Grid>,
    pub(super) keys: Box<CountedKeys>,
    pub(super) block: Box<Block>,
}
