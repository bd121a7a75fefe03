//! One number for all that the binned method keeps of a score: its bin, and which cuts it reaches.
//!
//! A score's *place* is its bin plus the number of cuts that it reaches. Both rise with the score, so their sum tells
//! each of them. A *cell* is twice a place, plus 1 for the positive class. `shaders/bins.wgsl` repeats this.

use bineval_model::Settings;

use super::Bins;
use crate::{Trials, key};

#[derive(Clone)]
pub struct Grid {
    pub bins: Bins,
    cuts: Vec<f64>,
    /// The first place that reaches each cut, ascending.
    places_of_cuts: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct CellCount {
    pub cell: u32,
    pub rows: u64,
    pub weight: f64,
}

/// What a place says of its rows. A saved histogram has its bins and its segments apart, so each of those alone has
/// a place too, after the places of scores and that of rows without weight.
pub(super) struct Place {
    pub(super) bin: Option<u32>,
    pub(super) segment: Option<u32>,
}

impl Grid {
    pub fn new(settings: &Settings, bins: Bins) -> Self {
        // Both roundings are kept, because a float64 part may come after float32 ones.
        let roundings =
            |&threshold: &f64| [threshold + 0.0, f64::from(key::round_to_narrow(threshold)) + 0.0];
        let mut cuts: Vec<_> = settings.requested_thresholds().iter().flat_map(roundings).collect();
        cuts.sort_by(|a, b| b.total_cmp(a));
        cuts.dedup();
        Self::with_cuts(cuts, bins)
    }

    pub(crate) fn with_cuts(cuts: Vec<f64>, bins: Bins) -> Self {
        let places_of_cuts =
            cuts.iter().rev().zip(1..).map(|(&cut, reached)| bins.of_wide(cut) + reached).collect();
        Self { bins, cuts, places_of_cuts }
    }

    /// The scores at which confusion counts are kept, descending.
    pub fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    /// The bin of each cut, if none of them divides a bin. The default thresholds do not.
    pub fn cut_bins(&self) -> Option<Vec<u32>> {
        let foot_of =
            |&cut: &f64| Some(self.bins.of_wide(cut)).filter(|&bin| self.bins.of_wide(cut.next_down()) < bin);
        self.cuts.iter().map(foot_of).collect()
    }

    /// Where rows of weight zero are counted, whatever their scores. It is the last place that a row can have.
    pub fn weightless_place(&self) -> u32 {
        self.bins.count() + narrow(self.cuts.len())
    }

    /// Every row falls in a cell below this.
    pub fn cells(&self) -> u32 {
        2 * (self.weightless_place() + 1)
    }

    /// The count of each summed row, with the index of that row.
    pub fn counts_of(&self, trials: Trials) -> Vec<(usize, CellCount)> {
        let count = |(row, positive, rows): (usize, bool, u64)| {
            let score = trials.score(row);
            let reached = self.cuts.len() - self.cuts.partition_point(|&cut| cut > score);
            let cell = 2 * (self.bins.of_wide(score) + narrow(reached)) + u32::from(positive);
            (row, CellCount { cell, rows, weight: rows as f64 })
        };
        trials.rows().map(count).collect()
    }

    pub(super) fn cell_of_bin_alone(&self, bin_cell: u32) -> u32 {
        self.cells() + bin_cell
    }

    pub(super) fn cell_of_segment_alone(&self, segment_cell: u32) -> u32 {
        self.cell_of_bin_alone(2 * self.bins.count()) + segment_cell
    }

    #[inline]
    pub(super) fn place(&self, place: u32) -> Place {
        if place < self.weightless_place() {
            let reached = self.places_of_cuts.partition_point(|&first| first <= place);
            return Place {
                bin: Some(place - narrow(reached)),
                segment: Some(narrow(self.cuts.len() - reached)),
            };
        }
        let alone = place.checked_sub(self.weightless_place() + 1);
        Place {
            bin: alone.filter(|&bin| bin < self.bins.count()),
            segment: alone.and_then(|alone| alone.checked_sub(self.bins.count())),
        }
    }
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "a report has a point for each cut, so there are far fewer"
)]
fn narrow(cuts: usize) -> u32 {
    cuts as u32
}
