//! All that a report holds, as one serde value, for Python's pickles. The public JSON lacks what pages are drawn from.
//!
//! It needs a self-describing format that has infinities. Only the release that wrote one is sure to read it.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::gate::{Gates, Scope};
use crate::request::Question;
use crate::{
    Backend, Best, Bounds, Choice, Comparison, ConfusionMatrix, Curve, CurveKind, Deltas, Error, Evaluation,
    Finding, FindingParts, FindingReport, Interval, JoinCounts, Judged, Method, Metric, PendingVerdicts,
    Plots, Point, RawPoint, Report, Run, Slice, TableVersion, Unworded, comparison, curve_point,
};

/// A kind of result that a snapshot can hold.
pub trait Snapshot: Sized {
    type Parts: Serialize + DeserializeOwned;

    fn parts(&self) -> Result<Self::Parts, Error>;

    fn from_parts(parts: Self::Parts) -> Self;

    /// Verdicts are not kept, since the gates of the question give them again.
    fn judge(_results: &mut [Self], _question: &Question) -> Result<(), Error> {
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
struct ReportParts<P> {
    run: Run,
    backend: Backend,
    method: Method,
    adapter: Option<String>,
    files: u64,
    tables: Vec<TableVersion>,
    rows: u64,
    rows_dropped: u64,
    join: Option<JoinCounts>,
    weighted: bool,
    slices_hidden: Option<u64>,
    segments_tested: Option<u64>,
    confidence: Option<f64>,
    cluster: Option<String>,
    passed: Option<bool>,
    results: Vec<P>,
    past_top: Vec<P>,
    warnings: Vec<String>,
    question: Question,
    goal: Option<String>,
    judges_no_slice: bool,
}

impl<T: Snapshot> Serialize for Unworded<Report<T>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = &self.0;
        let parts =
            |results: &[T]| results.iter().map(T::parts).collect::<Result<_, _>>().map_err(S::Error::custom);
        let parts = ReportParts {
            run: report.run.clone(),
            backend: report.backend,
            method: report.method,
            adapter: report.adapter.clone(),
            files: report.files,
            tables: report.tables.clone(),
            rows: report.rows,
            rows_dropped: report.rows_dropped,
            join: report.join,
            weighted: report.weighted,
            slices_hidden: report.slices_hidden,
            segments_tested: report.segments_tested,
            confidence: report.confidence,
            cluster: report.cluster.clone(),
            passed: report.passed,
            results: parts(&report.results)?,
            past_top: parts(&report.past_top)?,
            warnings: report.warnings.clone(),
            question: report.question.clone(),
            goal: report.question.goal.clone(),
            judges_no_slice: report.judges_no_slice,
        };
        parts.serialize(serializer)
    }
}

impl<'de, T: Snapshot> Deserialize<'de> for Unworded<Report<T>> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parts = ReportParts::<T::Parts>::deserialize(deserializer)?;
        let question = Question { goal: parts.goal, ..parts.question };
        let judged = |parts: Vec<T::Parts>| {
            let mut results = Vec::from_iter(parts.into_iter().map(T::from_parts));
            T::judge(&mut results, &question).map(|()| results).map_err(D::Error::custom)
        };
        Ok(Self(Report {
            run: parts.run,
            backend: parts.backend,
            method: parts.method,
            adapter: parts.adapter,
            files: parts.files,
            tables: parts.tables,
            rows: parts.rows,
            rows_dropped: parts.rows_dropped,
            join: parts.join,
            weighted: parts.weighted,
            slices_hidden: parts.slices_hidden,
            segments_tested: parts.segments_tested,
            confidence: parts.confidence,
            cluster: parts.cluster,
            passed: parts.passed,
            results: judged(parts.results)?,
            past_top: judged(parts.past_top)?,
            warnings: parts.warnings,
            question,
            judges_no_slice: parts.judges_no_slice,
        }))
    }
}

fn judge_again<T: Judged>(results: &mut [T], question: &Question) -> Result<(), Error> {
    Gates::parse(Scope { question, has_groups: true, is_slice: false })?.judge(results);
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub struct EvaluationParts {
    score: String,
    slice: Slice,
    positives: u64,
    negatives: u64,
    clusters: Option<u64>,
    metrics: Vec<(Metric, Result<f64, Cow<'static, str>>)>,
    bounds: Vec<(Metric, Option<Bounds>)>,
    intervals: Vec<(Metric, Option<Interval>)>,
    plots: Option<(Vec<ConfusionMatrix>, Vec<RawPoint>)>,
    thresholds: Vec<ConfusionMatrix>,
    at: Vec<Option<ConfusionMatrix>>,
    best: [Option<ConfusionMatrix>; 3],
    notes: Vec<String>,
}

impl Snapshot for Evaluation {
    type Parts = EvaluationParts;

    fn parts(&self) -> Result<EvaluationParts, Error> {
        let matrices = |points: &[Point]| Vec::from_iter(points.iter().map(ConfusionMatrix::of));
        let of_plots = |plots: &Plots| {
            (matrices(&plots.points), plots.calibration.iter().map(|point| point.raw()).collect())
        };
        Ok(EvaluationParts {
            score: self.score.clone(),
            slice: self.slice.clone(),
            positives: self.positives,
            negatives: self.negatives,
            clusters: self.clusters,
            metrics: self.metrics.clone(),
            bounds: self.bounds.clone(),
            intervals: self.intervals.clone(),
            plots: Plots::of(self).map(of_plots),
            thresholds: matrices(&self.thresholds),
            at: self.at.iter().copied().map(matrix).collect(),
            best: [self.best.f1, self.best.youden, self.best.top_left].map(matrix),
            notes: self.notes.clone(),
        })
    }

    fn from_parts(parts: EvaluationParts) -> Self {
        let points =
            |matrices: Vec<ConfusionMatrix>| matrices.into_iter().map(ConfusionMatrix::point).collect();
        let to_plots = |(matrices, bins): (_, Vec<RawPoint>)| {
            let calibration = bins.into_iter().map(|bin| curve_point(CurveKind::Calibration, bin)).collect();
            Box::new(Plots { points: points(matrices), calibration })
        };
        let [f1, youden, top_left] = parts.best.map(point);
        Self {
            score: parts.score,
            slice: parts.slice,
            rows: parts.positives + parts.negatives,
            positives: parts.positives,
            negatives: parts.negatives,
            clusters: parts.clusters,
            metrics: parts.metrics,
            bounds: parts.bounds,
            intervals: parts.intervals,
            plots: parts.plots.map(to_plots),
            thresholds: points(parts.thresholds),
            at: parts.at.into_iter().map(point).collect(),
            best: Best { f1, youden, top_left },
            notes: parts.notes,
            gates: Vec::new(),
            pending: PendingVerdicts::none(),
        }
    }

    fn judge(results: &mut [Self], question: &Question) -> Result<(), Error> {
        judge_again(results, question)
    }
}

fn matrix(point: Option<Point>) -> Option<ConfusionMatrix> {
    point.as_ref().map(ConfusionMatrix::of)
}

fn point(matrix: Option<ConfusionMatrix>) -> Option<Point> {
    matrix.map(ConfusionMatrix::point)
}

impl Snapshot for Comparison {
    type Parts = (EvaluationParts, EvaluationParts, Deltas);

    fn parts(&self) -> Result<Self::Parts, Error> {
        Ok((self.baseline.parts()?, self.candidate.parts()?, self.deltas.clone()))
    }

    fn from_parts((baseline, candidate, deltas): Self::Parts) -> Self {
        comparison(Evaluation::from_parts(baseline), Evaluation::from_parts(candidate), deltas)
    }

    fn judge(results: &mut [Self], question: &Question) -> Result<(), Error> {
        judge_again(results, question)
    }
}

impl Snapshot for Choice {
    type Parts = (String, Slice, [Option<ConfusionMatrix>; 2], Option<f64>, bool, Vec<String>);

    fn parts(&self) -> Result<Self::Parts, Error> {
        let Self { score, slice, point, cost, nearest, is_approximate, notes } = self.clone();
        Ok((score, slice, [point, nearest].map(matrix), cost, is_approximate, notes))
    }

    fn from_parts((score, slice, matrices, cost, is_approximate, notes): Self::Parts) -> Self {
        let [point, nearest] = matrices.map(point);
        Self { score, slice, point, cost, nearest, is_approximate, notes }
    }
}

impl Snapshot for Curve {
    type Parts = (String, Slice, CurveKind, bool, Vec<String>, Vec<RawPoint>, Option<EvaluationParts>);

    fn parts(&self) -> Result<Self::Parts, Error> {
        let points = self.points().map(|point| Ok(point?.raw())).collect::<Result<_, Error>>()?;
        let Self { score, slice, kind, is_approximate, notes, evaluation, .. } = self.clone();
        let evaluation = evaluation.as_deref().map(Evaluation::parts).transpose()?;
        Ok((score, slice, kind, is_approximate, notes, points, evaluation))
    }

    fn from_parts((score, slice, kind, is_approximate, notes, points, evaluation): Self::Parts) -> Self {
        let evaluation = evaluation.map(Evaluation::from_parts).map(Box::new);
        Self { score, slice, kind, is_approximate, notes, stored: Arc::new(points), evaluation }
    }
}

impl Snapshot for Finding {
    /// The last model's result, after the baseline's and the differences if there are two.
    type Parts = (FindingParts, Option<(EvaluationParts, Deltas)>, EvaluationParts);

    fn parts(&self) -> Result<Self::Parts, Error> {
        let Self { slice, effect, se, rest_effect, conditions, .. } = self.clone();
        let against = match &self.report {
            FindingReport::Evaluation(_) => None,
            FindingReport::Comparison(both) => Some((both.baseline.parts()?, both.deltas.clone())),
        };
        Ok((
            FindingParts { slice, effect, se, rest_effect, conditions },
            against,
            self.report.model().parts()?,
        ))
    }

    fn from_parts((parts, against, model): Self::Parts) -> Self {
        let model = Evaluation::from_parts(model);
        parts.with_report(match against {
            None => FindingReport::Evaluation(Box::new(model)),
            Some((baseline, deltas)) => FindingReport::Comparison(Box::new(comparison(
                Evaluation::from_parts(baseline),
                model,
                deltas,
            ))),
        })
    }
}
