//! One call on rows that are already in memory.

use bineval_core::Batch;
use bineval_engine::{RunContext, arrays};
use bineval_model::{Interface, Request};

use crate::{Comparison, Error, Evaluation, Options, Point, Score};

/// Every metric of unweighted rows. For weights, slices and groups, see `Rows`.
pub fn evaluate<S: Score>(labels: &[bool], scores: &[S], options: &Options) -> Result<Evaluation, Error> {
    let batch = Batch { labels, scores: S::wrap(scores), weights: None };
    Ok(arrays::evaluate(batch, Request::of_options(options), &RunContext::default())?
        .worded_for(Interface::Rust))
}

/// Two models on the same rows: each one's metrics, and the paired differences with intervals.
///
/// The level is 0.95 unless [`Options::confidence`] gives another. The intervals take rows as independent: where
/// users repeat, use `Rows::compare` with `Rows::cluster`.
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
    let batches = [B::wrap(baseline), C::wrap(candidate)].map(|scores| Batch { labels, scores, weights });
    Ok(arrays::compare(batches, Request::of_options(options), &RunContext::default())?
        .worded_for(Interface::Rust))
}

/// The exact ROC AUC alone, which is `None` unless both classes occur.
///
/// ```
/// assert_eq!(bineval::roc_auc(&[false, true, true], &[0.2, 0.2, 0.9])?, Some(0.75));
/// assert_eq!(bineval::roc_auc(&[true, true], &[0.2, 0.9])?, None);
/// # Ok::<(), bineval::Error>(())
/// ```
pub fn roc_auc<S: Score>(labels: &[bool], scores: &[S]) -> Result<Option<f64>, Error> {
    arrays::roc_auc(Batch { labels, scores: S::wrap(scores), weights: None }, &RunContext::default())
}

/// The confusion matrix at one threshold, in one pass and with no memory of its own.
///
/// ```
/// let point = bineval::confusion(&[false, true, true], &[0.7_f32, 0.2, 0.9], 0.7)?;
/// assert_eq!((point.true_positives, point.false_positives), (1.0, 1.0));
/// # Ok::<(), bineval::Error>(())
/// ```
pub fn confusion<S: Score>(labels: &[bool], scores: &[S], threshold: f64) -> Result<Point, Error> {
    arrays::confusion(labels, S::wrap(scores), threshold)
}
