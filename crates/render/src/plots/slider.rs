//! One score's threshold panel: the true points that its slider stops at, and its two charts.

use anyhow::Result;
use bineval_model::Point;
use serde::Serialize;

use super::chart::Chart;
use super::figures::{Figure, Overlays, PR, Plotted, ROC, WIDE, pair};
use super::scores::Scores;
use super::{cells, words};
use crate::output::numbers;

/// The sliders of a page share this many stops, of about 250 bytes each.
const MOST_STOPS: usize = 3000;

#[derive(Serialize)]
pub(super) struct Panel {
    score: String,
    colour: String,
    /// Ascending by threshold.
    stops: Vec<Stop>,
    /// Names, each with the index of its stop. The slider starts at the first.
    shortcuts: Vec<(String, usize)>,
    /// The title and the meaning of each metric of a stop.
    metrics: Vec<(String, &'static str)>,
    figures: [Figure; 2],
}

/// The threshold, the four cells and the metrics as text; then, in thousandths, the stop's place on the
/// score axis and its coordinates on the ROC and PR charts.
#[derive(Serialize)]
struct Stop(Vec<String>, [Option<i32>; 5]);

impl Panel {
    pub(super) fn new(score: &Plotted, overlays: &Overlays, panels: usize) -> Result<Self> {
        let Plotted { result, plots, pen } = *score;
        let requested =
            result.thresholds.iter().map(|point| (format!("At {}", numbers::exact(point.threshold)), *point));
        let best = [
            ("Best F1", result.best.f1),
            ("Best Youden's J", result.best.youden),
            ("Nearest the top left", result.best.top_left),
        ];
        let best = best.into_iter().filter_map(|(name, point)| Some((name.to_owned(), point?)));
        let named: Vec<_> = requested.chain(best).collect();

        let stride = (plots.points.len() * panels).div_ceil(MOST_STOPS).max(1);
        let spaced = plots.points.iter().step_by(stride).chain(plots.points.last());
        // Requested points come first, so that of equal ones those with intervals stay.
        let mut points: Vec<_> = named.iter().map(|(_, point)| point).chain(spaced).collect();
        points.sort_by(|a, b| order(a, b));
        points.dedup_by(|a, b| order(a, b).is_eq());

        let scores = Scores::new(&plots.points);
        let distribution = scores.distribution(pen);
        let against_threshold = scores.against_threshold();
        let index = |point: &Point| points.partition_point(|other| order(other, point).is_lt());
        let titles = points.first().into_iter().flat_map(|point| point.metrics());
        Ok(Self {
            score: words::name(&result.score),
            colour: pen.css_colour(),
            stops: points.iter().map(|point| Stop::new(point, &distribution, overlays)).collect(),
            shortcuts: named.iter().map(|(name, point)| (name.clone(), index(point))).collect(),
            metrics: titles.map(|(metric, _)| (metric.to_string(), words::point_meaning(metric))).collect(),
            figures: [
                Figure::new(
                    "Scores by class",
                    "Each class sums to 1. The less they overlap, the better the ranking.",
                    &distribution,
                    WIDE,
                )?,
                Figure::new(
                    "Metrics against threshold",
                    "Rows at or to the right of the upright line are flagged.",
                    &against_threshold,
                    WIDE,
                )?,
            ],
        })
    }
}

/// Flagging nothing comes after flagging the infinite scores, though both have the threshold `inf`.
fn order(a: &Point, b: &Point) -> std::cmp::Ordering {
    let key = |point: &Point| (point.threshold + 0.0, point.true_positives + point.false_positives == 0.0);
    let a = key(a);
    let b = key(b);
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

impl Stop {
    fn new(point: &Point, distribution: &Chart, overlays: &Overlays) -> Self {
        let matrix =
            [point.true_positives, point.false_negatives, point.false_positives, point.true_negatives];
        let metrics = point.metrics().map(|(metric, value)| match point.interval(metric) {
            Some(interval) => format!("{}\n{}", numbers::metric(value), cells::range(interval)),
            None => numbers::metric(value),
        });
        let texts =
            [numbers::exact(point.threshold)].into_iter().chain(matrix.map(numbers::weight)).chain(metrics);

        let spot = |chart: &Chart, axes| pair(point, axes).map(|values| chart.spot(values)).unzip();
        let roc = spot(&overlays.roc, ROC);
        let pr = spot(&overlays.pr, PR);
        let places = [Some(distribution.x.position(point.threshold)), roc.0, roc.1, pr.0, pr.1];
        #[expect(clippy::cast_possible_truncation, reason = "a position is between 0 and 1")]
        Self(texts.collect(), places.map(|place| Some((place? * 1000.0).round() as i32)))
    }
}
