//! The store of a comparison, which keeps the baseline's score of each row together with a candidate's.

use bineval_core::KeyedRows;
use bineval_cpu::{KeptRows, Users};
use bineval_model::parameter::AGAINST;
use bineval_model::{Comparison, Error, Results, Review, comparison};

use super::kept::{Models, Studied};
use super::{Aggregator, Setup, Store};
use crate::counter::StateReader;
use crate::job::Job;
use crate::usage_error;

/// One for each candidate.
pub(crate) struct PairStore(Vec<Models>);

impl Store for PairStore {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let (job, workspace) = (&setup.job, setup.workspace());
        let pair = |candidate| {
            let rows = KeptRows::new(2, job.has_clusters(), job.keeps_weights(), &workspace);
            Models::of_columns(rows, users_of_two(setup), &[0, candidate], job)
        };
        Ok(Self((1..job.head.scores.len()).map(pair).collect()))
    }

    fn add_rows(&self, rows: KeyedRows, Setup { job, .. }: &Setup) -> Result<(), Error> {
        for (pair, &candidate) in self.0.iter().zip(&rows.batches[1..]) {
            let batches = [rows.batches[0], candidate];
            for (users, batch) in pair.users.iter().zip(batches) {
                users.add(batch, rows.users, job.clusters_beside_users(rows), rows.slicings)?;
            }
            pair.rows.add(&batches, job.clusters_of(rows), rows.slicings)?;
        }
        Ok(())
    }

    fn check_takes_states(_: &Job) -> Result<(), Error> {
        Err(usage_error(format!(
            "compare needs rows, and this is a saved state, which does not pair one score with the other. To set one state against another, pass {AGAINST}"
        )))
    }

    fn add_state(&self, _: &mut StateReader, setup: &Setup) -> Result<u64, Error> {
        Self::check_takes_states(&setup.job).map(|()| 0)
    }
}

/// Empty unless GAUC is wanted.
pub(super) fn users_of_two(setup: &Setup) -> Vec<Users> {
    (0..if setup.job.has_gauc() { 2 } else { 0 }).map(|_| Users::new(&setup.workspace())).collect()
}

impl Aggregator<PairStore> {
    /// For each candidate: that of the whole population, and then of each slice in order.
    pub(crate) fn comparisons(self) -> Result<Results<Comparison>, Error> {
        let Self { setup, store: PairStore(pairs), .. } = self;
        let compare = |Studied { evaluations, deltas }| {
            let [baseline, candidate] = evaluations.try_into().ok()?;
            Some(comparison(baseline, candidate, deltas))
        };
        let mut results = Vec::new();
        for pair in pairs {
            results.extend(
                setup.runtime.run(|| pair.study(None, &setup.evaluator(), &setup))?.filter_map(compare),
            );
        }
        if results.is_empty() {
            return Err(bineval_core::Error::NoRows.into());
        }
        Review::parse(&setup.job.request)?.apply(results)
    }
}
