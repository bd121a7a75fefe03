//! Every metric of each score and slice.

use bineval_model::{Error, Evaluation, Results, Review};

use super::{Aggregator, Subject};
use crate::counter::CountsView;

impl Aggregator {
    /// Judged, sorted and cut as the request says.
    pub(crate) fn evaluations(&mut self) -> Result<Results<Evaluation>, Error> {
        Review::parse(&self.setup.job.request)?.apply(self.all_evaluations()?)
    }

    /// For each score: the whole population, and then every slice in order.
    pub(crate) fn all_evaluations(&mut self) -> Result<Vec<Evaluation>, Error> {
        let setup = self.setup.clone();
        let (job, evaluator) = (&setup.job, setup.evaluator());
        if job.has_clusters() {
            return self.evaluations_by_cluster(&evaluator);
        }
        let settings = Vec::from_iter((0..job.head.scores.len()).map(|column| job.score_settings(column)));
        self.answers(&evaluator, |Subject { column, slice, gauc, .. }: Subject, counts: CountsView| {
            let wants_plots = job.request.question.plots && slice.is_whole();
            let (mut measurements, plots) = counts.measure(&evaluator, &settings[column], wants_plots)?;
            if let Some(gauc) = gauc {
                gauc.add_to(&mut measurements);
            }
            Ok(measurements.into_evaluation(&job.head.scores[column], slice.clone(), plots))
        })
    }
}
