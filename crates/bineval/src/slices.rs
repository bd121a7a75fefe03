//! One call on rows that are already in memory.

use bineval_core::{Batch, Scores};
use bineval_cpu::{Counter, Isa};

use crate::engine::Engine;
use crate::resources::Resources;
use crate::{Error, Evaluation, Options, Point, Score};

/// Every metric of unweighted rows. For weights, see [`crate::Accumulator::update_weighted`].
pub fn evaluate<S: Score>(labels: &[bool], scores: &[S], options: &Options) -> Result<Evaluation, Error> {
    let (resources, scores) = (Resources::new(options, 1)?, S::wrap(scores));
    let mut engine = Engine::new(options, &resources, resources.budget(1), false)?;
    resources.run(|| {
        check_and_count(labels, scores, |stripe| engine.count(stripe))?;
        engine.evaluate("score", &options.settings)
    })
}

/// The exact ROC AUC alone, which is `None` unless both classes occur.
///
/// ```
/// assert_eq!(bineval::roc_auc(&[false, true, true], &[0.2, 0.2, 0.9])?, Some(0.75));
/// assert_eq!(bineval::roc_auc(&[true, true], &[0.2, 0.9])?, None);
/// # Ok::<(), bineval::Error>(())
/// ```
pub fn roc_auc<S: Score>(labels: &[bool], scores: &[S]) -> Result<Option<f64>, Error> {
    let (resources, scores) = (Resources::new(&Options::new(), 1)?, S::wrap(scores));
    let mut counter = Counter::new(false, resources.budget(1), Isa::best());
    resources.run(|| {
        check_and_count(labels, scores, |stripe| counter.count(stripe).map_err(Error::new))?;
        bineval_cpu::roc_auc(counter.tally(), Isa::best()).map_err(Error::new)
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

/// Checks rows while they are in cache, which saves a pass where an error may leave some of them counted.
fn check_and_count(
    labels: &[bool],
    scores: Scores,
    count: impl Fn(Batch) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let (batch, isa) = (Batch { labels, scores, weights: None }, Isa::best());
    batch.check_lengths().map_err(Error::new)?;
    let counted = bineval_cpu::for_each_stripe(batch, |stripe| {
        bineval_cpu::check_stripe(stripe, 0, isa).map_err(Error::new)?;
        count(stripe)
    });
    // Only a check of the whole says which bad row is the first.
    counted.or_else(|error| bineval_cpu::validate(batch, isa).map_err(Error::new).and(Err(error)))
}
