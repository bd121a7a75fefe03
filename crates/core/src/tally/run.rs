//! What a long list of rows becomes: a banded run, a sorted one, or groups of equal keys.

use super::banded::BandedRun;
use super::chunks::Chunks;
use super::group::{Group, Keyed, collapse, sort};
use crate::tuning::{COLLAPSE_RATIO, LONG_RUN};

pub(super) enum Run<E> {
    Banded(BandedRun<E>),
    Rows(Vec<E>),
    Collapsed(Vec<Group>),
}

/// Rows that are due to become a run.
pub(super) struct Due<E> {
    pub(super) rows: Chunks<E>,
    pub(super) may_stay_unsorted: bool,
}

impl<E: Keyed> Due<E> {
    pub(super) fn into_run(self) -> Run<E> {
        let is_bandable = self.may_stay_unsorted && !seems_to_repeat(&self.rows, LONG_RUN);
        let mut rows = self.rows.to_vec();
        // Ordering them needs as much room again.
        drop(self);
        if is_bandable {
            rows = match BandedRun::new(rows) {
                Ok(run) => return Run::Banded(run),
                Err(rows) => rows,
            };
        }
        sort(&mut rows);
        let distinct = 1 + rows.windows(2).filter(|pair| pair[0].key() != pair[1].key()).count();
        if distinct * COLLAPSE_RATIO <= rows.len() {
            Run::Collapsed(collapse(&rows).collect())
        } else {
            Run::Rows(rows)
        }
    }
}

/// Whether a run of this length would collapse. A sample of one that would has about 30 repeats or more.
/// A wrong guess only costs memory, for a while.
pub(super) fn seems_to_repeat<E: Keyed>(rows: &Chunks<E>, run_length: usize) -> bool {
    let mut sample = Vec::from_iter(rows.slices().flatten().take(4 * run_length.isqrt()).map(Keyed::key));
    sort(&mut sample);
    sample.windows(2).filter(|pair| pair[0] == pair[1]).count() >= 12
}
