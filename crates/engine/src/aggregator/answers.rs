//! Every metric of each score and slice.

use bineval_model::{Error, Evaluation, Measurements, Plots};

use super::{Aggregator, Subject};
use crate::counter::CountsView;
use crate::job::Job;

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
        let mut results = self.answers(&evaluator, |subject: Subject, counts: CountsView| {
            let wants_plots = setup.job.request.question.plots && subject.slice.is_whole();
            let (measurements, plots) = counts.measure(&evaluator, wants_plots)?;
            Ok(evaluation(&setup.job, &subject, measurements, plots))
        })?;
        Ok(Results { passed: setup.job.evaluation_gates.judge(&mut results), results })
    }
}

pub(super) fn evaluation(
    job: &Job,
    subject: &Subject,
    mut measurements: Measurements,
    plots: Option<Plots>,
) -> Evaluation {
    if let Some(sums) = subject.gauc {
        sums.add_to(&mut measurements);
    }
    measurements.into_evaluation(&job.head.scores[subject.column], subject.slice.clone(), plots)
}
