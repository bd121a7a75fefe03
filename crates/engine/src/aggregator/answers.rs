//! Every metric of each score and slice.

use bineval_model::{Error, Evaluation};

use super::{Aggregator, Subject};
use crate::counter::CountsView;

/// In the order of a report.
pub(crate) struct Results<T> {
    pub(crate) results: Vec<T>,
    /// Whether every gate or constraint holds, if there are any.
    pub(crate) passed: Option<bool>,
}

impl Aggregator {
    pub(crate) fn evaluations(&mut self) -> Result<Results<Evaluation>, Error> {
        let setup = self.setup.clone();
        let evaluator = setup.evaluator();
        let evaluate = |subject: Subject, counts: CountsView| {
            let wants_plots = setup.job.request.question.plots && subject.slice.is_whole();
            let (mut measurements, plots) = counts.measure(&evaluator, wants_plots)?;
            if let Some(gauc) = subject.gauc {
                gauc.add_to(&mut measurements);
            }
            Ok(measurements.into_evaluation(
                &setup.job.head.scores[subject.column],
                subject.slice.clone(),
                plots,
            ))
        };
        let mut results = match setup.job.has_clusters() {
            true => self.evaluations_by_cluster(&evaluator)?,
            false => self.answers(&evaluator, evaluate)?,
        };
        Ok(Results { passed: setup.job.evaluation_gates.judge(&mut results), results })
    }
}
