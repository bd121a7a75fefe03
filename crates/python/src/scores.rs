//! The drop-in metrics that take scores. An undefined value is `None` or NaN, and Python words the warning.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bineval::{Metric, PointMetric};
use bineval_core::tally::{Scratch, TallyView};
use bineval_core::{Batch, ClassWeights, Error, Evaluation, Point, Scores, Settings, sweep};
use bineval_cpu::{Evaluator, Isa};
use pyo3::prelude::*;

use crate::buffer::{Doubles, Flags, Floats, Values};
use crate::{refusal, work};

/// Thresholds, descending, and the x and y of each.
type Curve = (Doubles, Doubles, Doubles);

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Scored(Arc<Rows>);

struct Rows {
    labels: Flags,
    scores: Floats,
    weights: Option<Values<f64>>,
}

#[pymethods]
impl Scored {
    #[new]
    fn new(labels: Flags, scores: Floats, weights: Option<Values<f64>>) -> Self {
        Self(Rows { labels, scores, weights }.into())
    }

    fn roc_auc(&self, py: Python, max_fpr: Option<f64>) -> PyResult<Option<f64>> {
        if max_fpr.is_some() {
            let (_, evaluation) = self.evaluate(py, Settings { max_fpr, ..Settings::default() })?;
            return Ok(evaluation.metric(Metric::PartialAucStandardized));
        }
        self.with_tally(py, Settings::default(), |evaluator, view| Ok(evaluator.roc_auc(view)?.1))
    }

    fn average_precision(&self, py: Python) -> PyResult<Option<f64>> {
        Ok(self.evaluate(py, Settings::default())?.1.metric(Metric::AveragePrecision))
    }

    fn log_loss(&self, py: Python, eps: f64, is_mean: bool) -> PyResult<Option<f64>> {
        let (total, evaluation) = self.evaluate(py, Settings { eps, ..Settings::default() })?;
        Ok(evaluation.metric(Metric::LogLoss).map(|mean| if is_mean { mean } else { mean * total.total() }))
    }

    fn brier(&self, py: Python) -> PyResult<Option<f64>> {
        Ok(self.evaluate(py, Settings::default())?.1.metric(Metric::Brier))
    }

    /// Thinning leaves out each point that has the same step on both sides.
    fn roc_curve(&self, py: Python, thins: bool) -> PyResult<Curve> {
        let step = |from: &Point, to: &Point| {
            (to.true_positives - from.true_positives, to.false_positives - from.false_positives)
        };
        self.curve(py, [PointMetric::Fpr, PointMetric::Recall], true, move |before, point, after| {
            thins && step(before, point) == step(point, after)
        })
    }

    /// Thinning leaves out each point that has the recall of both its neighbours.
    fn precision_recall_curve(&self, py: Python, thins: bool) -> PyResult<Curve> {
        self.curve(py, [PointMetric::Recall, PointMetric::Precision], false, move |before, _, after| {
            thins && before.true_positives == after.true_positives
        })
    }
}

impl Scored {
    fn evaluate(&self, py: Python, settings: Settings) -> PyResult<(ClassWeights, Evaluation)> {
        self.with_tally(py, settings, |evaluator, view| {
            let plan = evaluator.plan(view)?;
            Ok((plan.total, evaluator.evaluate(&plan, view, "")?))
        })
    }

    /// `is_needless` is asked about each observed score but the first and the last, with its neighbours.
    fn curve(
        &self,
        py: Python,
        [x, y]: [PointMetric; 2],
        has_origin: bool,
        is_needless: impl Fn(&Point, &Point, &Point) -> bool + Send + 'static,
    ) -> PyResult<Curve> {
        self.with_tally(py, Settings::default(), move |evaluator, view| {
            let (plan, mut scratch, mut curve) =
                (evaluator.plan(view)?, Scratch::default(), Curve::default());
            let mut keep = |point: &Point| {
                curve.0.0.push(point.threshold);
                curve.1.0.push(point.metric(x).unwrap_or(f64::NAN));
                curve.2.0.push(point.metric(y).unwrap_or(f64::NAN));
            };
            has_origin.then(|| plan.flag_nothing()).iter().for_each(&mut keep);
            let (mut before, mut pending) = (None, None);
            for (index, range) in view.ranges.iter().enumerate() {
                for after in sweep::points(&plan, index, range, &mut scratch, |_, _| true)? {
                    let is_kept =
                        |point: &&Point| before.is_none_or(|before| !is_needless(&before, point, &after));
                    pending.iter().filter(is_kept).for_each(&mut keep);
                    before = pending.replace(after);
                }
            }
            pending.iter().for_each(keep);
            Ok(curve)
        })
    }

    fn with_tally<R: Send + 'static>(
        &self,
        py: Python,
        settings: Settings,
        answer: impl FnOnce(&Evaluator, &TallyView) -> Result<R, Error> + Send + 'static,
    ) -> PyResult<R> {
        settings.validate().map_err(refusal)?;
        let rows = self.0.clone();
        let count = move |stop: &AtomicBool| {
            let weights = rows.weights.as_ref().map(Values::get);
            let batch = Batch { labels: rows.labels.get()?, scores: rows.scores.get(), weights };
            let evaluator = Evaluator::new(&settings, Isa::best());
            bineval::with_tally(batch, |stripe| check(stripe, stop), |view| answer(&evaluator, view))
                .map_err(refusal)
        };
        // So few rows are sorted on this thread, in less time than it takes to wake another.
        if self.0.labels.len() <= bineval::FEW_ROWS {
            return py.detach(|| count(&AtomicBool::new(false)));
        }
        work::run(py, |job| job.pool.install(|| count(&job.stop)))
    }
}

/// The engine ranks infinite scores, and scikit-learn refuses them.
fn check(stripe: Batch, stop: &AtomicBool) -> Result<(), Error> {
    let has_infinity = Isa::best().run(
        #[inline(always)]
        || match stripe.scores {
            Scores::F32(scores) => scores.iter().fold(false, |any, score| any | score.is_infinite()),
            Scores::F64(scores) => scores.iter().fold(false, |any, score| any | score.is_infinite()),
        },
    );
    match (has_infinity, stop.load(Relaxed)) {
        (true, _) => Err(Error::Usage("a score is infinite, which only bineval.evaluate accepts".to_owned())),
        (_, true) => Err(Error::Usage("the count was stopped".to_owned())),
        _ => Ok(()),
    }
}
