//! The two charts along a score's own axis: its distribution by class, and metrics against threshold.
//!
//! Two true points give the exact weight between their thresholds, so every bar has true edges.

use bineval_model::{Point, PointMetric};

use super::axis::{Axis, Scale};
use super::chart::{Chart, GREY, Pen, Stroke};
use super::curves::FEW_POINTS;

/// The width of an ordinary bar, as a share of the axis.
const BAR: f64 = 1.0 / 40.0;
/// This share of each class, at each end, may be left beyond the axis, lest one outlier flatten the rest.
const TAIL: f64 = 0.001;
/// With more than this share of the rows in a twentieth of a linear axis, another scale is tried.
const CROWDED: f64 = 0.3;

/// The rows that one threshold flags and the one before it does not, as shares of the negatives and of the positives.
#[derive(Clone, Copy)]
struct Span {
    score: f64,
    shares: [f64; 2],
}

pub(super) struct ScoreDistribution<'a> {
    points: &'a [Point],
    /// Ascending.
    spans: Vec<Span>,
    axis: Axis,
    is_lower_positive: bool,
}

impl<'a> ScoreDistribution<'a> {
    pub(super) fn new(points: &'a [Point], is_lower_positive: bool) -> Self {
        let rates = |point: &Point| {
            [PointMetric::Fpr, PointMetric::Recall].map(|rate| point.metric(rate).unwrap_or(0.0))
        };
        let span = |pair: &[Point]| {
            let before = rates(&pair[0]);
            let after = rates(&pair[1]);
            Span { score: pair[1].threshold, shares: [after[0] - before[0], after[1] - before[1]] }
        };
        let mut spans: Vec<_> = points.windows(2).map(span).collect();
        if !is_lower_positive {
            spans.reverse();
        }
        Self { points, axis: choose_axis(&spans), spans, is_lower_positive }
    }

    pub(super) fn distribution(&self, pen: Pen) -> Chart {
        let is_discrete = is_discrete(&self.spans);
        let bars = if is_discrete { self.spikes() } else { self.bars() };
        let tallest = bars.iter().flat_map(|(_, heights)| *heights).fold(0.01, f64::max);
        let y = Axis::new("Share of the class", Scale::Linear, 0.0, tallest * 1.05);
        let mut chart = Chart::new(self.axis.clone(), y);
        for (class, (name, colour)) in
            [("Negatives", GREY), ("Positives", pen.colour)].into_iter().enumerate()
        {
            let corners = |&([left, right], heights): &([f64; 2], [f64; 2])| {
                let middle = f64::midpoint(left, right);
                let [left, right] =
                    if is_discrete { [[left, middle], [middle, right]][class] } else { [left, right] };
                [(left, chart.y.position(heights[class])), (right, 0.0)]
            };
            let spots: Vec<_> =
                bars.iter().filter(|(_, heights)| heights[class] > 0.0).flat_map(corners).collect();
            let pen = Pen { colour, stroke: Stroke::Bars };
            chart.name(pen, format!("{name}{}", if spots.is_empty() { ": none" } else { "" }));
            chart.marks.push((pen, spots));
        }
        chart
    }

    /// The edges and the heights of a bar around each distinct score.
    fn spikes(&self) -> Vec<([f64; 2], [f64; 2])> {
        let places =
            self.spans.chunk_by(|a, b| self.axis.position(b.score) - self.axis.position(a.score) < 1e-3);
        places.map(|spans| self.spike(spans)).collect()
    }

    fn spike(&self, spans: &[Span]) -> ([f64; 2], [f64; 2]) {
        let at = self.axis.position(spans[0].score);
        ([at - BAR * 0.7, at + BAR * 0.7], total(spans))
    }

    /// Bars differ in width, so it is a bar's area that shows its share.
    fn bars(&self) -> Vec<([f64; 2], [f64; 2])> {
        // Where lower is positive, a span reaches down from its score, so the bars are laid out in a mirror.
        let mirror = if self.is_lower_positive { -1.0 } else { 1.0 };
        let at = |span: &Span| mirror * self.axis.position(span.score);
        let mut all = self.spans.clone();
        if self.is_lower_positive {
            all.reverse();
        }
        let mut bars = Vec::new();
        let is_same_part =
            |a: &Span, b: &Span| at(a) == at(b) || self.axis.holds(a.score) && self.axis.holds(b.score);
        for mut rest in all.chunk_by(is_same_part) {
            let end = at(&rest[rest.len() - 1]);
            if end - at(&rest[0]) < BAR {
                bars.push(self.spike(rest));
                continue;
            }
            while let Some(left) = rest.first().map(at) {
                let next = rest.iter().position(|span| at(span) >= left + BAR && at(span) <= end - BAR / 2.0);
                let (spans, after) = rest.split_at(next.unwrap_or(rest.len()));
                let right = after.first().map_or(end, at);
                let edges = if self.is_lower_positive { [-right, -left] } else { [left, right] };
                bars.push((edges, total(spans).map(|share| share * BAR / (right - left))));
                rest = after;
            }
        }
        bars
    }

    pub(super) fn against_threshold(&self) -> Chart {
        use PointMetric::*;
        let mut chart = Chart::new(self.axis.clone(), Axis::unit("Value"));
        for (index, metric) in [Precision, Recall, F1, Fpr].into_iter().enumerate() {
            // The first point flags nothing, which no score on the axis does.
            let points = self.points.iter().skip(1);
            let values: Vec<_> =
                points.filter_map(|point| Some((point.threshold, point.metric(metric)?))).collect();
            let pen = Pen::nth(index);
            chart.name(pen, format!("{metric}{}", if values.is_empty() { ": undefined" } else { "" }));
            if is_discrete(&self.spans) {
                // A threshold between two scores flags the same rows as the one that flags less.
                let steps = values.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1), pair[1]]);
                chart.plot(pen, steps);
                chart.plot(pen.with(Stroke::Dots), values);
            } else {
                chart.plot(pen, values);
            }
        }
        chart
    }
}

fn is_discrete(spans: &[Span]) -> bool {
    spans.len() < FEW_POINTS
}

fn total(spans: &[Span]) -> [f64; 2] {
    [0, 1].map(|class| spans.iter().map(|span| span.shares[class]).sum())
}

fn choose_axis(spans: &[Span]) -> Axis {
    let all_within = |high: f64| spans.iter().all(|span| (0.0..=high).contains(&span.score));
    let is_probability = all_within(1.0);
    let linear = fit(spans, Scale::Linear);
    let other = match (is_probability, all_within(f64::INFINITY)) {
        (true, _) => fit(spans, Scale::Logit),
        (false, true) => fit(spans, Scale::Log),
        (false, false) => return linear,
    };
    let crowd = crowding(spans, &linear);
    if crowd > CROWDED && crowding(spans, &other) < 0.8 * crowd { other } else { linear }
}

fn fit(spans: &[Span], scale: Scale) -> Axis {
    let finite: Vec<_> = spans.iter().copied().filter(|span| scale.apply(span.score).is_finite()).collect();
    let (Some(lowest), Some(highest)) = (finite.first(), finite.last()) else {
        let (low, high) = if scale == Scale::Linear { (-1.0, 1.0) } else { (0.1, 0.9) };
        return Axis::new("Score", scale, low, high).with_gutters(spans.iter().map(|span| span.score));
    };
    let mut low = lowest.score;
    let mut high = highest.score;
    if let (Some(start), Some(end)) = (past_tail(finite.iter()), past_tail(finite.iter().rev())) {
        // Only a tail that is long beside the bulk is cut.
        let bulk = scale.apply(end) - scale.apply(start);
        let is_near = |score: f64, edge: f64| (scale.apply(score) - scale.apply(edge)).abs() <= bulk / 2.0;
        if bulk > 0.0 {
            low = finite.iter().map(|span| span.score).find(|&score| is_near(score, start)).unwrap_or(low);
            high = finite.iter().map(|span| span.score).rfind(|&score| is_near(score, end)).unwrap_or(high);
        }
    }
    if scale == Scale::Linear && low >= 0.0 && high <= 1.0 && (high - low > 0.5 || high == low) {
        (low, high) = (0.0, 1.0);
    }
    Axis::new("Score", scale, low, high).with_gutters(spans.iter().map(|span| span.score))
}

/// The first score at which more than a tail has gone by.
fn past_tail<'a>(mut spans: impl Iterator<Item = &'a Span>) -> Option<f64> {
    let mut seen = 0.0;
    let span = spans.find(|span| {
        seen += span.shares[0] + span.shares[1];
        seen > TAIL
    });
    span.map(|span| span.score)
}

/// The greatest share of the rows in one twentieth of `axis`, with the classes weighing the same.
fn crowding(spans: &[Span], axis: &Axis) -> f64 {
    let part = |span: &Span| (axis.position(span.score) * 20.0).floor().min(19.0);
    let weight = |spans: &[Span]| total(spans).iter().sum::<f64>();
    spans.chunk_by(|a, b| part(a) == part(b)).map(weight).fold(0.0, f64::max) / weight(spans)
}
