//! The blocks of a range, however its rows were put in order. One loop takes them all, so a fold is compiled once.

use super::Scratch;
use super::flat::Flat;
use super::group::Group;
use crate::block::BlockSums;
use crate::{Block, Distinct, key};

/// Where the ordered rows of a range are. `taken` counts the scores or rows that have been in a block.
pub(super) enum Sorted<'a> {
    /// In the scratch's page sorter.
    Counted {
        page: u16,
        taken: usize,
    },
    /// In its table of weights.
    Weighed {
        page: u16,
        sums: BlockSums,
        taken: usize,
    },
    /// In its sorter of float64 rows.
    Wide,
    /// Ascending, for the negative class and the positive. This way takes any rows, and is the slowest.
    Groups([Vec<Group>; 2]),
    Flat {
        rows: &'a dyn Flat,
        taken: usize,
    },
}

impl Sorted<'_> {
    /// The highest scores that are left. The scratch is fit for another range once there are none.
    #[inline(always)]
    pub(super) fn next_block<'s>(&mut self, scratch: &'s mut Scratch) -> Option<&'s mut Block> {
        let is_filled = match self {
            Self::Counted { page, taken } => {
                scratch.page_sorter.as_mut()?.fill(*page, taken, &mut scratch.narrow_keys)
            }
            Self::Weighed { page, sums, taken } => {
                scratch.weight_table.as_mut()?.fill(*page, *sums, taken, &mut scratch.block)
            }
            Self::Wide => scratch.wide_sorter.fill(&mut scratch.wide_keys, &mut scratch.block),
            Self::Groups(classes) => fill_from_groups(classes, &mut scratch.block),
            Self::Flat { rows, taken } => rows.fill(scratch, taken),
        };
        if is_filled { Some(scratch.filled_block()) } else { None }
    }
}

fn fill_from_groups(classes: &mut [Vec<Group>; 2], block: &mut Block) -> bool {
    block.fill(&mut interleave(classes))
}

/// Takes distinct scores off the ends of the two classes' ascending groups.
#[inline(always)]
pub(super) fn interleave([negative, positive]: &mut [Vec<Group>; 2]) -> impl Iterator<Item = Distinct> {
    // No score has the key 0, so it can stand for a class that has run out.
    static NO_ROWS: Group = Group { key: 0, rows: 0, weight: 0.0, squares: 0.0 };
    std::iter::from_fn(move || {
        let top = negative.last().unwrap_or(&NO_ROWS).key.max(positive.last().unwrap_or(&NO_ROWS).key);
        if top == NO_ROWS.key {
            return None;
        }
        let take = |groups: &mut Vec<Group>| {
            let last = groups.last().unwrap_or(&NO_ROWS);
            // Which class comes next is a coin toss, so this avoids a branch.
            let is_taken = last.key == top;
            let taken = *std::hint::select_unpredictable(is_taken, last, &NO_ROWS);
            groups.truncate(groups.len() - usize::from(is_taken));
            taken
        };
        Some(Distinct { score: key::wide_score(top), classes: [take(negative), take(positive)] })
    })
}
