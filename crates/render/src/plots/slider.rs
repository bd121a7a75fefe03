//! One score's threshold panel: the true points that its slider stops at, its two charts and its gains.

use std::cmp::Ordering;

use anyhow::Result;
use bineval_model::{Point, PointMetric, Report, question_of};
use serde::Serialize;

use super::cells::{PageCell, PageTable};
use super::chart::Chart;
use super::figures::{LOW, Overlays, PR, PageFigure, Plotted, ROC, pair};
use super::outline::is_probability;
use super::scores::ScoreDistribution;
use super::{cut_offs, point_tables, words};
use crate::output::numbers;

const MOST_CUT_OFFS: usize = 20;

/// What a reader can set a target for, beside the weight that is flagged.
const TARGETS: [(PointMetric, SliderTarget); 5] = [
    (PointMetric::Fpr, SliderTarget { name: "False positive rate", is_floor: false, flags_least: false }),
    (PointMetric::Recall, SliderTarget { name: "Recall (sensitivity)", is_floor: true, flags_least: true }),
    (PointMetric::Precision, SliderTarget { name: "Precision", is_floor: true, flags_least: false }),
    (PointMetric::Specificity, SliderTarget { name: "Specificity", is_floor: true, flags_least: false }),
    (PointMetric::Share, SliderTarget { name: "Share flagged", is_floor: false, flags_least: false }),
];

#[derive(Clone, Copy, Serialize)]
struct SliderTarget {
    name: &'static str,
    is_floor: bool,
    /// Which of the stops that meet it is taken, as for an operating point.
    flags_least: bool,
}

#[derive(Serialize)]
pub(super) struct Panel {
    name: String,
    /// How a flagged score compares with the threshold.
    sign: &'static str,
    colour: String,
    /// Ascending by threshold.
    stops: Vec<Stop>,
    /// Names, each with the index of its stop.
    shortcuts: Vec<(String, usize)>,
    /// The stop of the first shortcut, if there is one.
    start: usize,
    /// The last is the weight that is flagged.
    targets: Vec<SliderTarget>,
    /// The title and the meaning of each metric of a stop.
    metrics: Vec<(String, &'static str)>,
    figures: [PageFigure; 2],
    gains: PageTable,
    remark: Option<String>,
}

/// The threshold, the four cells and the metrics as text; then, in thousandths, the stop's place on the score axis
/// and its coordinates on the ROC and PR charts; then its value for each target, unrounded so that none is met by rounding.
#[derive(Serialize)]
struct Stop(Vec<String>, [Option<i32>; 5], Vec<Option<f64>>);

impl Panel {
    pub(super) fn new<T>(
        report: &Report<T>,
        score: &Plotted,
        overlays: &Overlays,
        most_stops: usize,
    ) -> Result<Self> {
        let Plotted { model, plots, pen } = *score;
        let named = named_points(report, score);
        let stride = plots.points.len().div_ceil(most_stops.max(1)).max(1);
        let spaced = plots.points.iter().step_by(stride).chain(plots.points.last());
        let order = |a: &Point, b: &Point| order(a, b, model.is_lower_positive);
        // Requested points come first, so that of equal ones those with intervals stay.
        let mut points: Vec<_> = named.iter().map(|(_, point)| point).chain(spaced).collect();
        points.sort_by(|a, b| order(a, b));
        points.dedup_by(|a, b| order(a, b).is_eq());

        let scores = ScoreDistribution::new(&plots.points, model.is_lower_positive);
        let distribution = scores.distribution(pen);
        let index = |point: &Point| points.partition_point(|other| order(other, point).is_lt());
        let titles = points.first().into_iter().flat_map(|point| point.metrics());
        let flagged = if report.weighted { "Weight flagged" } else { "Rows flagged" };
        let flagged = SliderTarget { name: flagged, is_floor: false, flags_least: false };
        let side = if model.is_lower_positive { "left" } else { "right" };
        Ok(Self {
            name: model.name.clone(),
            sign: cut_offs::sign(model.is_lower_positive),
            colour: pen.css_colour(),
            stops: points.iter().map(|point| Stop::new(point, &distribution, overlays)).collect(),
            shortcuts: named.iter().map(|(name, point)| (name.clone(), index(point))).collect(),
            start: named.first().map_or(0, |(_, point)| index(point)),
            targets: TARGETS.map(|(_, target)| target).into_iter().chain([flagged]).collect(),
            metrics: titles.map(|(metric, _)| (metric.to_string(), words::point_meaning(metric))).collect(),
            figures: [
                PageFigure::new(
                    "Scores by class",
                    "Each class sums to 1. The less they overlap, the better the ranking.",
                    &distribution,
                    LOW,
                )?,
                PageFigure::new(
                    "Metrics against threshold",
                    &format!("Rows at or to the {side} of the upright line are flagged."),
                    &scores.against_threshold(),
                    LOW,
                )?,
            ],
            gains: point_tables::gains(report, model, plots),
            remark: words::only_first(
                MOST_CUT_OFFS,
                cut_offs::asked(report).len(),
                "operating points have a button",
            ),
        })
    }
}

/// The points that were asked for, then the default threshold of probabilities, then the best ones.
fn named_points<T>(report: &Report<T>, Plotted { model, plots, .. }: &Plotted) -> Vec<(String, Point)> {
    let result = model.result;
    let mut wanted = cut_offs::asked(report);
    wanted.truncate(MOST_CUT_OFFS);
    if question_of(report).thresholds.is_empty() && is_probability(result) {
        wanted.push(cut_offs::first_threshold(report));
    }
    let wanted =
        wanted.iter().filter_map(|cut_off| Some((format!("At {}", cut_off.name), *cut_off.point(result)?)));
    let costs = plots.points.iter().filter_map(|point| Some((point.metric(PointMetric::Cost)?, *point)));
    let best = [
        ("Cheapest stored point", costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)),
        ("Best F1", result.best.f1),
        ("Best Youden's J", result.best.youden),
        ("Nearest the top left", result.best.top_left),
    ];
    wanted.chain(best.into_iter().filter_map(|(name, point)| Some((name.to_owned(), point?)))).collect()
}

/// Flagging nothing lies beyond flagging the infinite scores, though both have an infinite threshold.
fn order(a: &Point, b: &Point, is_lower_positive: bool) -> Ordering {
    let key = |point: &Point| (point.threshold + 0.0, (flagged(point) == 0.0) != is_lower_positive);
    let a = key(a);
    let b = key(b);
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

fn flagged(point: &Point) -> f64 {
    point.true_positives + point.false_positives
}

impl Stop {
    fn new(point: &Point, distribution: &Chart, overlays: &Overlays) -> Self {
        let matrix =
            [point.true_positives, point.false_negatives, point.false_positives, point.true_negatives];
        let metrics = point.metrics().map(|(metric, _)| {
            let cell = PageCell::rate(Some(point), metric);
            Vec::from_iter([cell.text].into_iter().chain(cell.details)).join("\n")
        });
        let texts =
            [numbers::exact(point.threshold)].into_iter().chain(matrix.map(numbers::weight)).chain(metrics);
        let values =
            TARGETS.map(|(metric, _)| point.metric(metric)).into_iter().chain([Some(flagged(point))]);

        let spot = |chart: &Chart, axes| pair(point, axes).map(|values| chart.spot(values)).unzip();
        let roc = spot(&overlays.roc, ROC);
        let pr = spot(&overlays.pr, PR);
        let places = [Some(distribution.x.position(point.threshold)), roc.0, roc.1, pr.0, pr.1];
        #[expect(clippy::cast_possible_truncation, reason = "a position is between 0 and 1")]
        let places = places.map(|place| Some((place? * 1000.0).round() as i32));
        Self(texts.collect(), places, values.collect())
    }
}
