//! What every metric, curve and saved state is made from: a tally's ranges, from the highest scores down.

use super::ScoreRange;
use super::flat::{SortedRows, row_counts};
use crate::RowCounts;
use crate::shuffle::{Extra, Form, Record, Row};

/// Lists are cut into ranges of this many rows, so that a search can pass over most of them.
const RANGE_ROWS: usize = 1 << 15;

pub struct TallyView<'a> {
    pub row_counts: RowCounts,
    pub ranges: Vec<ScoreRange<'a>>,
}

impl TallyView<'_> {
    /// About how many distinct scores its positives can have.
    pub fn most_positive_scores(&self) -> usize {
        let positives = usize::try_from(self.row_counts.positives).unwrap_or(usize::MAX);
        let of_range = |range: &ScoreRange| range.as_page().map_or(RANGE_ROWS, |range| range.most_scores());
        positives.min(self.ranges.iter().map(of_range).sum())
    }

    /// A part of a column is evaluated at the widths of the whole, since they decide how thresholds round.
    pub fn of_column(self, whole: RowCounts) -> Self {
        Self {
            row_counts: RowCounts {
                positives: self.row_counts.positives,
                negatives: self.row_counts.negatives,
                ..whole
            },
            ..self
        }
    }
}

impl<'a> TallyView<'a> {
    /// `whole` says whether the rows have weights, and what widths their column has.
    pub fn of_rows<F: Form, X: Extra>(rows: &'a mut [Record<F, X>], whole: RowCounts) -> Self {
        let row_counts = row_counts(rows, whole);
        Self::of_sorted(Record::sort(rows), row_counts)
    }

    /// The rows ascend, and have weight.
    pub(super) fn of_sorted(rows: &'a [impl Row], row_counts: RowCounts) -> Self {
        let mut rest = rows;
        let mut ranges = Vec::new();
        while let Some(lowest) = rest.get(rest.len().saturating_sub(RANGE_ROWS)) {
            let range;
            (rest, range) =
                rest.split_at(rest.partition_point(|row| row.form().order() < lowest.form().order()));
            ranges.push(ScoreRange::flat(Box::new(SortedRows(range))));
        }
        Self { row_counts, ranges }
    }
}
