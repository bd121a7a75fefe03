//! The sums and the test behind `discover`. Each row gives one number, its gap, and a segment is judged by their mean.
//!
//! A *factor* is one slicing that is searched, and its *levels* are its slices or bands. Factor 0 has one level with
//! every row, so the whole population and single slices are pairs of levels, as all other segments are.

mod bands;
mod figures;
mod joint;
mod rows;
mod sums;
mod table;

pub use bands::NumberCounts;
pub use figures::{Figures, FindingSums};
pub use joint::{JointCell, JointTable};
pub use rows::{KeptSegmentRows, SegmentRows, can_be_searched, gather};
pub use sums::{Form, Rule, SegmentScale, SegmentSums, Weighting};
pub use table::{SegmentTable, TableShape};

/// The rows that have a given level of each of two factors. Of two segments, that of fewer columns comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub factors: [usize; 2],
    pub levels: [u32; 2],
}

impl Segment {
    pub const WHOLE: Self = Self { factors: [0, 0], levels: [0, 0] };

    /// `levels` has those of each row, for its two factors.
    pub fn rows_in(self, [first, second]: [&[u32]; 2]) -> Vec<usize> {
        let rows = first.iter().zip(second).enumerate();
        rows.filter(|&(_, (&first, &second))| [first, second] == self.levels).map(|(row, _)| row).collect()
    }

    /// `levels` has, for each factor, the level of each row.
    #[inline]
    pub fn has_row(self, levels: &[Vec<u32>], row: usize) -> bool {
        levels[self.factors[0]][row] == self.levels[0] && levels[self.factors[1]][row] == self.levels[1]
    }
}

/// The last step of SplitMix64.
#[inline]
fn mixed(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
