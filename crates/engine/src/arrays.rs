//! One call on rows that are already in memory.

use bineval_core::tally::TallyView;
use bineval_core::{Batch, RowCounts, Scores};
use bineval_cpu::{Evaluator, Isa};
use bineval_model::request::Question;
use bineval_model::{Comparison, Error, Evaluation, Point, Request, Settings, Unworded};

use crate::RunContext;
use crate::aggregator::{self, Aggregator, PairStore, Setup, Subject};
use crate::capabilities::Purpose;
use crate::counter::CountsView;
use crate::job::Job;

/// Up to here, [`evaluate`] and [`roc_auc`] by the exact method use only the calling thread.
pub const FEW_ROWS: usize = aggregator::FEW_ROWS;

pub fn evaluate(batch: Batch, request: Request, context: &RunContext) -> Result<Unworded<Evaluation>, Error> {
    let mut aggregator: Aggregator =
        Aggregator::new(setup(batch, &["score"], request, Purpose::Metrics, context)?)?;
    aggregator.check_and_add_array(batch, |_| Ok(()))?;
    Ok(Unworded::new(aggregator.evaluations()?.results.swap_remove(0)))
}

/// The batches are the baseline's and the candidate's, with the same labels and weights.
pub fn compare(
    batches: [Batch; 2],
    request: Request,
    context: &RunContext,
) -> Result<Unworded<Comparison>, Error> {
    let setup = setup(batches[0], &["baseline", "candidate"], request, Purpose::Comparison, context)?;
    setup.runtime.run(|| batches.iter().try_for_each(|&batch| bineval_cpu::validate(batch, Isa::best())))?;
    let aggregator = Aggregator::<PairStore>::new(setup)?;
    aggregator.add_arrays(&batches)?;
    Ok(Unworded::new(aggregator.comparisons()?.results.swap_remove(0)))
}

/// ROC AUC alone, which needs no order within the commoner class.
pub fn roc_auc(batch: Batch, context: &RunContext) -> Result<Option<f64>, Error> {
    with_exact_tally(
        batch,
        Question::default(),
        context,
        |_| Ok(()),
        |evaluator, view| Ok(evaluator.roc_auc(view)?.1),
    )
}

/// The confusion matrix alone, which needs no tally.
pub fn confusion(labels: &[bool], scores: Scores, threshold: f64) -> Result<Point, Error> {
    Settings { thresholds: vec![threshold], ..Settings::default() }.validate()?;
    Ok(bineval_cpu::confusion(labels, scores, threshold, Isa::best())?)
}

/// What `answer` makes of the exact tally of rows that pass `check`.
pub(crate) fn with_exact_tally<T: Send>(
    batch: Batch,
    question: Question,
    context: &RunContext,
    check: impl Fn(Batch) -> Result<(), bineval_core::Error> + Sync,
    answer: impl Fn(&Evaluator, &TallyView) -> Result<T, bineval_core::Error> + Sync,
) -> Result<T, Error> {
    // A loop over folds or trials makes many such calls, each too short to repay a job and its runtime.
    if batch.labels.len() <= FEW_ROWS {
        let settings = Settings::checked(&question)?;
        batch.check_lengths()?;
        batch.check_values(0)?;
        check(batch)?;
        let evaluator = Evaluator::new(&settings, Isa::best(), context.cancellation.clone());
        return Ok(bineval_cpu::with_sorted(batch, RowCounts::like(batch), |view| answer(&evaluator, view))?);
    }
    let setup =
        setup(batch, &["score"], Request { question, ..Request::default() }, Purpose::Metrics, context)?;
    let mut aggregator: Aggregator = Aggregator::new(setup.clone())?;
    aggregator.check_and_add_array(batch, check)?;
    let evaluator = setup.evaluator();
    let of_whole = |_: Subject, counts: CountsView| counts.as_tally(|view| answer(&evaluator, view));
    Ok(aggregator.answers(&evaluator, of_whole)?.swap_remove(0))
}

fn setup(
    batch: Batch,
    scores: &[&str],
    mut request: Request,
    purpose: Purpose,
    context: &RunContext,
) -> Result<Setup, Error> {
    request.columns.scores = scores.iter().map(|&name| name.to_owned()).collect();
    let job = Job::check(request, purpose, batch.weights.is_some())?;
    Ok(Setup::new(job, context)?.for_rows_in_memory(batch.labels.len()))
}
