//! The results of rows that were kept whole: for a comparison, or for intervals by cluster.

use bineval_core::RowCounts;
use bineval_core::tally::TallyView;
use bineval_cpu::{Evaluator, KeptRows, ScoreSettings, Study, StudyOfSlice, Users};
use bineval_model::{Deltas, Error, Evaluation, References};

use super::Setup;
use crate::job::Job;

/// One slice, with a result for each model.
pub(super) struct Studied {
    pub(super) evaluations: Vec<Evaluation>,
    pub(super) deltas: Deltas,
}

/// The kept rows of one or two models.
pub(super) struct Models {
    pub(super) rows: KeptRows,
    /// Each model's rows, if GAUC is wanted.
    pub(super) users: Vec<Users>,
    pub(super) names: Vec<String>,
    pub(super) settings: Vec<ScoreSettings>,
    /// Each model is one of two samples.
    pub(super) are_samples: bool,
}

impl Models {
    /// For the scores with these indexes.
    pub(super) fn of_columns(rows: KeptRows, users: Vec<Users>, columns: &[usize], job: &Job) -> Self {
        let names = columns.iter().map(|&column| job.head.scores[column].clone()).collect();
        let settings = columns.iter().map(|&column| job.score_settings(column)).collect();
        Self { rows, users, names, settings, are_samples: false }
    }

    /// In the order of a report. `whole` is the one model's tally, if that is counted already.
    pub(super) fn study(
        self,
        whole: Option<&TallyView>,
        evaluator: &Evaluator,
        setup: &Setup,
    ) -> Result<impl Iterator<Item = Studied> + use<>, Error> {
        let Self { rows, users, names, settings, are_samples } = self;
        let job = &setup.job;
        let workspace = setup.workspace();
        let references = job.request.question.confidence.filter(|_| job.has_clusters()).map(References::new);
        let references = references.as_ref();
        let slices = setup.slice_index.slices(&job.head.slices);
        let users: Vec<(Users, RowCounts)> = users.into_iter().zip(rows.model_row_counts()).collect();
        let gauc = job
            .has_gauc()
            .then(|| Users::gauc(users, slices.len(), evaluator, references, &workspace))
            .transpose()?;
        let study = Study {
            evaluator,
            settings: &settings,
            has_samples: are_samples,
            references,
            wants_plots: job.request.question.plots && !are_samples,
            workspace: &workspace,
        };
        let finish = |StudyOfSlice { slice, mut models, mut deltas }| {
            if let Some(gauc) = &gauc {
                gauc[slice].add_to(models.iter_mut().map(|(measurements, _)| measurements), &mut deltas);
            }
            let evaluations = models.into_iter().zip(&names).map(|((measurements, plots), name)| {
                measurements.into_evaluation(name, slices[slice].clone(), plots)
            });
            (slice, Studied { evaluations: evaluations.collect(), deltas })
        };
        Ok(setup.in_order(rows.study(&study, whole)?.into_iter().map(finish).collect()))
    }
}
