//! One call on rows that are already in memory.

use bineval_core::Batch;
use bineval_cpu::{Counter, Isa};

use crate::{Accumulator, Error, Evaluation, Options, Point, Score};

/// Every metric of unweighted rows. For weights, see [`Accumulator::update_weighted`].
pub fn evaluate<S: Score>(labels: &[bool], scores: &[S], options: &Options) -> Result<Evaluation, Error> {
    let mut accumulator = Accumulator::new(options)?;
    accumulator.update(labels, scores)?;
    accumulator.report()
}

/// The exact ROC AUC alone, which is `None` unless both classes occur.
///
/// ```
/// assert_eq!(bineval::roc_auc(&[false, true, true], &[0.2, 0.2, 0.9])?, Some(0.75));
/// assert_eq!(bineval::roc_auc(&[true, true], &[0.2, 0.9])?, None);
/// # Ok::<(), bineval::Error>(())
/// ```
pub fn roc_auc<S: Score>(labels: &[bool], scores: &[S]) -> Result<Option<f64>, Error> {
    let (batch, isa) = (Batch { labels, scores: S::wrap(scores), weights: None }, Isa::best());
    let mut counter = Counter::new(false, isa);
    batch.check_lengths().map_err(Error::new)?;
    // Each stripe is checked while it is in cache. After an error the counter is dropped anyway.
    let counted =
        bineval_cpu::for_each_stripe(batch, |stripe| stripe.check_values(0).map(|()| counter.count(stripe)));
    counted.or_else(|_| bineval_cpu::validate(batch, isa)).map_err(Error::new)?;
    bineval_cpu::roc_auc(counter.tally(), isa).map_err(Error::new)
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
