//! One call on rows that are already in memory.

use bineval_core::tally::TallyView;
use bineval_core::{Batch, Settings};
use bineval_cpu::{Counter, Evaluator, Isa, Pairs};

use crate::counted::{Counted, evaluate_planned};
use crate::engine::Engine;
use crate::resources::Resources;
use crate::{Comparison, Error, Evaluation, Options, Point, Score, gates};

/// Up to here, one thread sorts the rows in less time than pages take to make.
#[doc(hidden)]
pub const FEW_ROWS: usize = 1 << 16;

/// Every metric of unweighted rows. For weights, see [`crate::Accumulator::update_weighted`].
pub fn evaluate<S: Score>(labels: &[bool], scores: &[S], options: &Options) -> Result<Evaluation, Error> {
    let (resources, batch) =
        (Resources::new(options, 1)?, Batch { labels, scores: S::wrap(scores), weights: None });
    let gates = gates::for_evaluations(options, false)?;
    let mut evaluation = if labels.len() <= FEW_ROWS && options.is_exact_cpu() {
        let evaluator = Evaluator::new(&options.settings, Isa::best());
        sort_few(batch, |view| Counted::Exact(view).evaluate(&evaluator, "score", options, options.plots))?
    } else {
        let mut engine = Engine::new(options, &resources, resources.budget(1), false)?;
        resources.run(|| {
            check_and_count(batch, |stripe, isa| engine.check_and_count(stripe, isa))?;
            engine.evaluate("score", options)
        })?
    };
    evaluation.gates = gates.judge(&evaluation);
    Ok(evaluation)
}

/// Two models on the same rows: each one's metrics, and the paired differences with intervals.
///
/// The level is 0.95 unless [`Options::confidence`] gives another.
///
/// ```
/// use bineval::{Metric, Options};
///
/// let labels = [false, false, true, true];
/// let (old, new) = ([0.1, 0.4, 0.35, 0.8], [0.1, 0.3, 0.35, 0.8]);
/// let comparison = bineval::compare(&labels, &old, &new, None, &Options::new())?;
/// assert_eq!(comparison.delta(Metric::RocAuc).map(|delta| delta.value), Some(0.25));
/// # Ok::<(), bineval::Error>(())
/// ```
pub fn compare<B: Score, C: Score>(
    labels: &[bool],
    baseline: &[B],
    candidate: &[C],
    weights: Option<&[f64]>,
    options: &Options,
) -> Result<Comparison, Error> {
    let options = &options.for_comparing()?;
    let (resources, gates) = (Resources::new(options, 2)?, gates::for_comparisons(options, false)?);
    let batches = [B::wrap(baseline), C::wrap(candidate)].map(|scores| Batch { labels, scores, weights });
    let (pairs, evaluator) = (
        Pairs::new(weights.is_some(), &resources.room(2, true).1),
        Evaluator::new(&options.settings, Isa::best()),
    );
    let compared = resources.run(|| {
        batches.iter().try_for_each(|&batch| bineval_cpu::validate(batch, Isa::best()))?;
        pairs.add_all(batches)?;
        pairs
            .compare(&evaluator, &|side, plan, view| {
                evaluate_planned(&evaluator, plan, view, ["baseline", "candidate"][side.model], options.plots)
            })?
            .pop()
            .ok_or(bineval_core::Error::NoRows)
    });
    let (_, mut comparison) = compared.map_err(Error::new)?;
    comparison.gates = gates.judge(&comparison);
    Ok(comparison)
}

/// The exact ROC AUC alone, which is `None` unless both classes occur.
///
/// ```
/// assert_eq!(bineval::roc_auc(&[false, true, true], &[0.2, 0.2, 0.9])?, Some(0.75));
/// assert_eq!(bineval::roc_auc(&[true, true], &[0.2, 0.9])?, None);
/// # Ok::<(), bineval::Error>(())
/// ```
pub fn roc_auc<S: Score>(labels: &[bool], scores: &[S]) -> Result<Option<f64>, Error> {
    let (batch, settings) = (Batch { labels, scores: S::wrap(scores), weights: None }, Settings::default());
    let evaluator = Evaluator::new(&settings, Isa::best());
    Ok(with_tally(batch, |_| Ok(()), |view| evaluator.roc_auc(view))?.1)
}

/// What `work` makes of the exact tally of rows that pass `check`. This is not part of the stable interface.
#[doc(hidden)]
pub fn with_tally<R: Send>(
    batch: Batch,
    check: impl Fn(Batch) -> Result<(), bineval_core::Error> + Sync,
    work: impl FnOnce(&TallyView) -> Result<R, bineval_core::Error> + Send,
) -> Result<R, Error> {
    if batch.labels.len() <= FEW_ROWS {
        return sort_few(batch, |view| check(batch).and_then(|()| work(view)));
    }
    let resources = Resources::new(&Options::new(), 1)?;
    let mut counter = Counter::new(batch.weights.is_some(), resources.budget(1), Isa::best());
    resources.run(|| {
        check_and_count(batch, |stripe, isa| {
            let checked = bineval_cpu::check_stripe(stripe, 0, isa).and_then(|()| check(stripe));
            checked.and_then(|()| counter.count(stripe)).map_err(Error::new)
        })?;
        work(&counter.tally().view()).map_err(Error::new)
    })
}

/// The confusion matrix at one threshold, in one pass and with no memory of its own.
///
/// ```
/// let point = bineval::confusion(&[false, true, true], &[0.7_f32, 0.2, 0.9], 0.7)?;
/// assert_eq!((point.true_positives, point.false_positives), (1.0, 1.0));
/// # Ok::<(), bineval::Error>(())
/// ```
pub fn confusion<S: Score>(labels: &[bool], scores: &[S], threshold: f64) -> Result<Point, Error> {
    bineval_cpu::confusion(labels, S::wrap(scores), threshold, Isa::best()).map_err(Error::new)
}

fn sort_few<R>(
    batch: Batch,
    work: impl FnOnce(&TallyView) -> Result<R, bineval_core::Error>,
) -> Result<R, Error> {
    let checked = batch.check_lengths().and_then(|()| batch.check_values(0));
    checked.and_then(|()| bineval_cpu::with_sorted(batch, work)).map_err(Error::new)
}

/// `count` checks rows while they are in cache, which saves a pass where an error may leave some of them counted.
fn check_and_count(
    batch: Batch,
    count: impl Fn(Batch, Isa) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let isa = Isa::best();
    batch.check_lengths().map_err(Error::new)?;
    let counted = bineval_cpu::for_each_stripe(batch, |stripe| count(stripe, isa));
    // Only a check of the whole says which bad row is the first.
    counted.or_else(|error| bineval_cpu::validate(batch, isa).map_err(Error::new).and(Err(error)))
}
