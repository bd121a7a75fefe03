//! The metrics that take scores. An undefined value is `None` or NaN, and the caller words the warning.

use bineval_core::tally::TallyView;
use bineval_core::{Batch, Scores};
use bineval_cpu::{Evaluator, Isa};
use bineval_model::request::Question;
use bineval_model::{ClassWeights, Error, Measurements, Metric, Point, PointMetric};

use crate::RunContext;
use crate::arrays::with_exact_tally;

pub struct ScoredRows<'a> {
    pub batch: Batch<'a>,
    pub context: &'a RunContext,
}

/// A point for each threshold, descending.
#[derive(Default)]
pub struct CurveColumns {
    pub thresholds: Vec<f64>,
    pub x: Vec<f64>,
    pub y: Vec<f64>,
}

impl ScoredRows<'_> {
    pub fn roc_auc(&self, max_fpr: Option<f64>) -> Result<Option<f64>, Error> {
        if max_fpr.is_some() {
            let (_, measurements) = self.measure(Question { max_fpr, ..Question::default() })?;
            return Ok(measurements.metric(Metric::PartialAucStandardized));
        }
        self.with_tally(Question::default(), |evaluator, view| Ok(evaluator.roc_auc(view)?.1))
    }

    pub fn average_precision(&self) -> Result<Option<f64>, Error> {
        Ok(self.measure(Question::default())?.1.metric(Metric::AveragePrecision))
    }

    pub fn log_loss(&self, eps: f64, is_mean: bool) -> Result<Option<f64>, Error> {
        let (total, measurements) = self.measure(Question { eps: Some(eps), ..Question::default() })?;
        Ok(measurements.metric(Metric::LogLoss).map(|mean| if is_mean { mean } else { mean * total.total() }))
    }

    pub fn brier(&self) -> Result<Option<f64>, Error> {
        Ok(self.measure(Question::default())?.1.metric(Metric::Brier))
    }

    /// Thinning leaves out each point that has the same step on both sides.
    pub fn roc_curve(&self, thins: bool) -> Result<CurveColumns, Error> {
        let step = |from: &Vertex, to: &Vertex| {
            (to.true_positives - from.true_positives, to.false_positives - from.false_positives)
        };
        let axes = |point: &Point| (point.metric(PointMetric::Fpr), point.metric(PointMetric::Recall));
        self.curve(axes, CurveOrigin::Apart, |before, vertex, after| {
            thins && step(before, vertex) == step(vertex, after)
        })
    }

    /// Thinning leaves out each point that has the recall of both its neighbours.
    pub fn precision_recall_curve(&self, thins: bool) -> Result<CurveColumns, Error> {
        let axes = |point: &Point| (point.metric(PointMetric::Recall), point.metric(PointMetric::Precision));
        self.curve(axes, CurveOrigin::Absent, |before, _, after| {
            thins && before.true_positives == after.true_positives
        })
    }

    /// From the last point without a false positive to the first without a false negative. It is thinned as the
    /// precision-recall curve is.
    pub fn det_curve(&self, thins: bool) -> Result<CurveColumns, Error> {
        let axes = |point: &Point| (point.metric(PointMetric::Fpr), point.metric(PointMetric::Fnr));
        let mut curve = self.curve(axes, CurveOrigin::First, |before, _, after| {
            thins && before.true_positives == after.true_positives
        })?;
        // A class without weight has no rate, and no errors either.
        let has_no_errors = |rate: &f64| *rate == 0.0 || rate.is_nan();
        let start = curve.x.iter().rposition(has_no_errors).unwrap_or(0);
        let end = curve.y.iter().position(has_no_errors).map_or(curve.y.len(), |last| last + 1);
        for column in [&mut curve.thresholds, &mut curve.x, &mut curve.y] {
            column.truncate(end);
            column.drain(..start.min(end));
        }
        Ok(curve)
    }

    fn measure(&self, question: Question) -> Result<(ClassWeights, Measurements), Error> {
        self.with_tally(question, |evaluator, view| {
            let plan = evaluator.plan(view)?;
            Ok((plan.total, evaluator.measure(&plan, view)?))
        })
    }

    /// `is_needless` is asked about each point but the first and the last, with its neighbours.
    fn curve(
        &self,
        axes: impl Fn(&Point) -> Coordinates + Copy + Sync,
        origin: CurveOrigin,
        is_needless: impl Fn(&Vertex, &Vertex, &Vertex) -> bool + Sync,
    ) -> Result<CurveColumns, Error> {
        self.with_tally(Question::default(), |evaluator, view| {
            let plan = evaluator.plan(view)?;
            let mut curve = CurveColumns::default();
            let mut before = None;
            let mut pending = None;
            match origin {
                CurveOrigin::Absent => {}
                CurveOrigin::Apart => curve.push(Vertex::of(&plan.flag_nothing(), axes)),
                CurveOrigin::First => pending = Some(Vertex::of(&plan.flag_nothing(), axes)),
            }
            let to_vertices =
                |points: Vec<Point>| Vec::from_iter(points.iter().map(|point| Vertex::of(point, axes)));
            evaluator.for_each_stretch(&plan, view, None, false, to_vertices, |vertices| {
                for after in vertices {
                    if let Some(vertex) = pending
                        && before.is_none_or(|before| !is_needless(&before, &vertex, &after))
                    {
                        curve.push(vertex);
                    }
                    before = pending.replace(after);
                }
                Ok(())
            })?;
            if let Some(last) = pending {
                curve.push(last);
            }
            Ok(curve)
        })
    }

    fn with_tally<T: Send>(
        &self,
        question: Question,
        answer: impl Fn(&Evaluator, &TallyView) -> Result<T, bineval_core::Error> + Sync,
    ) -> Result<T, Error> {
        with_exact_tally(self.batch, question, self.context, refuse_infinities, answer)
    }
}

/// What a curve does with the point that flags nothing.
#[derive(Clone, Copy)]
enum CurveOrigin {
    Absent,
    /// It is put before the others once they are thinned.
    Apart,
    /// It is the first of the points that are thinned.
    First,
}

/// A point's x and y, where each is defined.
type Coordinates = (Option<f64>, Option<f64>);

/// What a curve and its thinning need of a point.
#[derive(Clone, Copy)]
struct Vertex {
    threshold: f64,
    true_positives: f64,
    false_positives: f64,
    x: f64,
    y: f64,
}

impl Vertex {
    fn of(point: &Point, axes: impl Fn(&Point) -> Coordinates) -> Self {
        let (x, y) = axes(point);
        let Point { threshold, true_positives, false_positives, .. } = *point;
        Self {
            threshold,
            true_positives,
            false_positives,
            x: x.unwrap_or(f64::NAN),
            y: y.unwrap_or(f64::NAN),
        }
    }
}

impl CurveColumns {
    fn push(&mut self, vertex: Vertex) {
        self.thresholds.push(vertex.threshold);
        self.x.push(vertex.x);
        self.y.push(vertex.y);
    }
}

/// The engine ranks infinite scores, and scikit-learn refuses them.
fn refuse_infinities(stripe: Batch) -> Result<(), bineval_core::Error> {
    let has_infinity = Isa::best().run(
        #[inline(always)]
        || match stripe.scores {
            Scores::F32(scores) => scores.iter().fold(false, |any, score| any | score.is_infinite()),
            Scores::F64(scores) => scores.iter().fold(false, |any, score| any | score.is_infinite()),
        },
    );
    if has_infinity { Err(bineval_core::Error::InfiniteScore) } else { Ok(()) }
}
