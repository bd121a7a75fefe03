//! The results of rows that were kept whole: for a comparison, or for intervals by cluster.

use bineval_core::RowCounts;
use bineval_core::tally::TallyView;
use bineval_cpu::{Evaluator, GaucOfSlice, KeptRows, Study, StudyOfSlice, Users};
use bineval_model::{Deltas, Error, Evaluation, Metric, References};

use super::Setup;

/// One slice, with a result for each model.
pub(super) struct Studied {
    pub(super) evaluations: Vec<Evaluation>,
    pub(super) deltas: Deltas,
}

/// In the order of a report. `scores` names each model, and `users` has each one's rows if GAUC is wanted.
/// `whole` is the one model's tally, if that is counted already.
pub(super) fn study(
    rows: KeptRows,
    users: Vec<Users>,
    scores: &[String],
    whole: Option<&TallyView>,
    evaluator: &Evaluator,
    setup: &Setup,
) -> Result<impl Iterator<Item = Studied> + use<>, Error> {
    let job = &setup.job;
    let workspace = setup.workspace();
    let references = job.request.question.confidence.filter(|_| job.has_clusters()).map(References::new);
    let references = references.as_ref();
    let names = setup.slice_index.slices(&job.head.slices);
    let users: Vec<(Users, RowCounts)> = users.into_iter().zip(rows.model_row_counts()).collect();
    let gauc = job
        .has_gauc()
        .then(|| Users::gauc(users, names.len(), evaluator, references, &workspace))
        .transpose()?;
    let study =
        Study { evaluator, references, wants_plots: job.request.question.plots, workspace: &workspace };
    let finish = |StudyOfSlice { slice, mut models, mut deltas }| {
        if let Some(GaucOfSlice { models: of_models, delta }) = gauc.as_ref().map(|gauc| &gauc[slice]) {
            models.iter_mut().zip(of_models).for_each(|((measurements, _), gauc)| gauc.add_to(measurements));
            deltas.of_metrics.push((Metric::Gauc, *delta));
        }
        let named = models.into_iter().zip(scores);
        let evaluations = named.map(|((measurements, plots), score)| {
            measurements.into_evaluation(score, names[slice].clone(), plots)
        });
        (slice, Studied { evaluations: evaluations.collect(), deltas })
    };
    Ok(setup.in_order(rows.study(&study, whole)?.into_iter().map(finish).collect()))
}
