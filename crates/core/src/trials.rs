//! Rows that come summed. Their batch has a whole number of trials in place of each weight.
//!
//! They are counted as that many unweighted rows, so a tally, a histogram or a state cannot tell that they came summed.

use crate::shuffle::{Record, Tag};
use crate::{Batch, Group, RowCounts, key};

#[derive(Clone, Copy)]
pub struct Trials<'a> {
    batch: Batch<'a>,
    counts: &'a [f64],
}

impl<'a> Trials<'a> {
    /// In a run that is not `weighted`, only summed rows come with weights.
    pub fn of(batch: Batch<'a>, weighted: bool) -> Option<Self> {
        batch.weights.filter(|_| !weighted).map(|counts| Self { batch, counts })
    }

    /// The counts that the rows would have if each trial were a row.
    pub fn row_counts(self) -> RowCounts {
        let mut rows = [0u64; 2];
        for (_, positive, count) in self.rows() {
            let of_class = &mut rows[usize::from(positive)];
            // Any more are too many alike, and could overflow before they are refused.
            *of_class = of_class.saturating_add(count).min(RowCounts::MAX_ROWS + 1);
        }
        RowCounts { negatives: rows[0], positives: rows[1], weighted: false, ..RowCounts::like(self.batch) }
    }

    /// `number` gives what the tag of a row has beside its class.
    pub fn records(self, number: impl Fn(usize) -> u32) -> Vec<Record<Group>> {
        let record = |(row, positive, count): (usize, bool, u64)| Record {
            tag: Tag::new(number(row), positive),
            form: Group::unweighted(key::wide(self.score(row)), count),
            extra: (),
        };
        self.rows().map(record).collect()
    }

    /// The index, the class and the count of each row that stands for any.
    #[expect(clippy::cast_possible_truncation, reason = "trials are whole")]
    pub(crate) fn rows(self) -> impl Iterator<Item = (usize, bool, u64)> {
        let rows = self.batch.labels.iter().zip(self.counts).enumerate();
        rows.map(|(row, (&positive, &count))| (row, positive, count as u64))
            .filter(|&(_, _, count)| count > 0)
    }

    pub(crate) fn score(self, row: usize) -> f64 {
        self.batch.scores.at(row)
    }
}
