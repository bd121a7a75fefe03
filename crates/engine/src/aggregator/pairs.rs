//! The store of a comparison, which keeps the two scores of each row together.

use bineval_core::KeyedRows;
use bineval_cpu::{KeptRows, Users};
use bineval_model::{Comparison, Error, adjust_across_slices, comparison};

use super::answers::Results;
use super::kept::{self, Studied};
use super::{Aggregator, Setup, Store};
use crate::counter::StateReader;
use crate::job::Job;
use crate::usage_error;

pub(crate) struct PairStore {
    rows: KeptRows,
    /// One for each model, if GAUC is wanted.
    users: Vec<Users>,
}

impl Store for PairStore {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let workspace = setup.workspace();
        let users = if setup.job.has_gauc() {
            vec![Users::new(&workspace), Users::new(&workspace)]
        } else {
            Vec::new()
        };
        Ok(Self {
            rows: KeptRows::new(2, setup.job.has_clusters(), setup.job.head.weighted, &workspace),
            users,
        })
    }

    fn add_rows(&self, rows: KeyedRows, Setup { job, .. }: &Setup) -> Result<(), Error> {
        for (users, &batch) in self.users.iter().zip(rows.batches) {
            users.add(batch, rows.users, job.clusters_beside_users(rows), rows.slicings)?;
        }
        Ok(self.rows.add(rows.batches, job.clusters_of(rows), rows.slicings)?)
    }

    fn check_takes_states(_: &Job) -> Result<(), Error> {
        Err(usage_error(
            "compare needs rows, and this is a saved state, which does not pair one score with the other",
        ))
    }

    fn add_state(&self, _: &mut StateReader, setup: &Setup) -> Result<u64, Error> {
        Self::check_takes_states(&setup.job).map(|()| 0)
    }
}

impl Aggregator<PairStore> {
    /// That of the whole population, and then of each slice in order.
    pub(crate) fn comparisons(self) -> Result<Results<Comparison>, Error> {
        let Self { setup, store: PairStore { rows, users }, .. } = self;
        let job = &setup.job;
        let studied = setup
            .runtime
            .run(|| kept::study(rows, users, &job.head.scores, None, &setup.evaluator(), &setup))?;
        let compare = |Studied { evaluations, deltas }| {
            let [baseline, candidate] = evaluations.try_into().ok()?;
            Some(comparison(baseline, candidate, deltas))
        };
        let mut results: Vec<_> = studied.filter_map(compare).collect();
        adjust_across_slices(&mut results);
        if results.is_empty() {
            return Err(bineval_core::Error::NoRows.into());
        }
        Ok(Results { passed: job.comparison_gates.judge(&mut results), results })
    }
}
