//! Takes rows that are already counted by score, from a GPU, a saved state or a summed log, into their smallest form.

use super::flat::descending;
use super::narrow::Narrow;
use super::{Tally, flat};
use crate::shuffle::{Form, Record};
use crate::{Distinct, Error, Group, RowCounts, Trials, Weighted, key};

impl Tally {
    /// Appends float32 rows: how many there are at some offsets of a page, which add up to `rows`.
    #[inline]
    pub fn append_narrow(&self, slot: usize, counts: impl Iterator<Item = (u16, u32)>, rows: u32) {
        if rows > 0 {
            let counted = Narrow::from_counts(counts, rows);
            self.with_side(slot, |side| side.merge_narrow(None, counted));
        }
    }

    /// Enrolls and appends rows in any order. `whole` says what widths their column has.
    pub fn add_rows<F: Form>(&self, rows: &mut [Record<F>], whole: RowCounts) {
        self.add_row_counts(flat::row_counts(rows, whole));
        self.append_distinct(
            &descending(&mut Record::sort(rows)).collect::<Vec<_>>(),
            !whole.has_wide_scores,
        );
    }

    /// Enrolls and appends the rows that `trials` stand for.
    pub fn add_trials(&self, trials: Trials) -> Result<(), Error> {
        let row_counts = trials.row_counts();
        self.row_counts().check_merge(row_counts)?;
        self.add_row_counts(row_counts);
        let mut rows = trials.records(|_| 0);
        // Not as float32, whose lists would have an entry for each trial.
        self.append_distinct(&descending(&mut Record::sort(&mut rows[..])).collect::<Vec<_>>(), false);
        self.spill_if_needed()
    }

    /// Appends distinct scores, which descend. With `is_narrow`, all of them are float32.
    pub(crate) fn append_distinct(&self, scores: &[Distinct], is_narrow: bool) {
        let weighted = self.row_counts().weighted;
        for page in scores.chunk_by(|a, b| key::page(a.score) == key::page(b.score)) {
            for class in 0..2 {
                let slot = 2 * usize::from(key::page(page[0].score)) + class;
                let ascending = page
                    .iter()
                    .rev()
                    .map(|distinct| Group { key: key::wide(distinct.score), ..distinct.classes[class] });
                let groups = ascending.filter(|group| group.rows > 0);
                match u32::try_from(groups.clone().map(|group| group.rows).sum::<u64>()) {
                    Ok(rows) if is_narrow && !weighted => {
                        self.append_narrow(slot, groups.map(as_narrow), rows)
                    }
                    _ => self.append_groups(slot, groups, weighted),
                }
            }
        }
    }

    fn append_groups(&self, slot: usize, groups: impl Iterator<Item = Group>, weighted: bool) {
        let (single, repeated): (Vec<_>, Vec<_>) = groups.partition(|group| group.rows == 1);
        if !repeated.is_empty() {
            self.with_side(slot, |side| side.add_groups(repeated));
        }
        let single = single.into_iter().map(|Group { key, weight, .. }| Weighted { key, weight });
        match (single.len(), weighted) {
            (0, _) => {}
            (_, true) => self.append(slot, &single.collect::<Vec<_>>()),
            (_, false) => self.append(slot, &single.map(|row| row.key).collect::<Vec<_>>()),
        }
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the rows of all the groups fit")]
fn as_narrow(group: Group) -> (u16, u32) {
    (key::split(key::narrow(key::round_to_narrow(key::wide_score(group.key)))).1, group.rows as u32)
}
