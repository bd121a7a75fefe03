//! Which reducer gets the rows of a user or a cluster.
//!
//! Cohorts stand in one line, each as long as its rows, and a hash gives each group a place within its cohort's. So a
//! small cohort stays on one reducer, and the driver gets about as many sums as there are cohorts and reducers.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Row;
use crate::User;

#[derive(Clone, Serialize, Deserialize)]
pub struct GroupCuts {
    /// Where each cohort starts, and its length.
    cohorts: Vec<(u64, u64)>,
    rows_per_reducer: u64,
    pub reducers: usize,
}

impl GroupCuts {
    /// `rows` has those of each cohort.
    pub fn new(rows: impl Iterator<Item = u64>, reducers: usize) -> Self {
        let mut end = 0;
        let place = |rows: u64| {
            let start = end;
            end += rows.max(1);
            (start, end - start)
        };
        let cohorts = rows.map(place).collect();
        Self { cohorts, rows_per_reducer: end.div_ceil(reducers as u64).max(1), reducers }
    }

    pub fn reducer_of_group(&self, cohort: usize, group: User) -> usize {
        self.reducer(cohort, xxh3_64(&group.bits().to_le_bytes()))
    }

    /// Rows of nobody's need not meet, and may be most of the rows, so they are spread out.
    pub fn reducer_of_row(&self, row: &Row, group: Option<User>) -> usize {
        match group.filter(|&group| group != User::NULL) {
            Some(group) => self.reducer_of_group(row.cohort, group),
            None => self.reducer(row.cohort, row.hash()),
        }
    }

    #[expect(clippy::cast_possible_truncation, reason = "it is below the number of reducers")]
    fn reducer(&self, cohort: usize, hash: u64) -> usize {
        let (start, rows) = self.cohorts[cohort];
        ((start + hash % rows) / self.rows_per_reducer) as usize
    }
}
