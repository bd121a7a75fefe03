//! The store of a comparison, which keeps the two scores of each row together.

use bineval_core::{KeyedRows, WHOLE};
use bineval_cpu::{Pairs, Users};
use bineval_model::{Comparison, Error};

use super::answers::{Results, evaluation};
use super::{Aggregator, Setup, Store, Subject};
use crate::counter::{StateReader, measure_tally};
use crate::job::Job;
use crate::usage_error;

pub(crate) struct PairStore {
    pairs: Pairs,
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
        Ok(Self { pairs: Pairs::new(setup.job.head.weighted, &workspace), users })
    }

    fn add_rows(&self, rows: KeyedRows, _: &Setup) -> Result<(), Error> {
        for (users, &batch) in self.users.iter().zip(rows.batches) {
            users.add(batch, rows.users, rows.slicings)?;
        }
        Ok(self.pairs.add(rows.batches[0], rows.batches[1].scores, rows.slicings)?)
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
        let Self { setup, store: PairStore { pairs, users }, .. } = self;
        let job = &setup.job;
        let evaluator = setup.evaluator();
        let names = setup.slice_index.slices(&job.head.slices);
        let numbered = setup.runtime.run(|| {
            let models = users.into_iter().zip(pairs.model_row_counts());
            let gauc = models.map(|(users, row_counts)| users.sums(&evaluator, row_counts, names.len()));
            let gauc = gauc.collect::<Result<Vec<_>, _>>()?;
            pairs.compare(&evaluator, &|of, plan, view| {
                let wants_plots = job.request.question.plots && of.slice == WHOLE as usize;
                let (measurements, plots) = measure_tally(&evaluator, plan, view, wants_plots)?;
                let gauc = gauc.get(of.model).map(|sums| sums[of.slice]);
                let subject = Subject { column: of.model, slice: &names[of.slice], gauc };
                Ok(evaluation(job, &subject, measurements, plots))
            })
        })?;
        let mut results: Vec<_> = setup.in_order(numbered).collect();
        if results.is_empty() {
            return Err(bineval_core::Error::NoRows.into());
        }
        Ok(Results { passed: job.comparison_gates.judge(&mut results), results })
    }
}
