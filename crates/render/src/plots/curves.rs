//! The chart of each kind of curve, for the page and for the SVG alike.

use bineval_model::{CurveKind, CurvePoint};

use super::axis::{Axis, Scale};
use super::chart::{Chart, Pen, Stroke};

/// A line with no more points than this shows each as a dot, since nothing between them was observed.
pub(super) const FEW_POINTS: usize = 32;
/// Under this prevalence, a precision curve would lie on the floor of a linear axis, and the useful part of a ROC
/// curve on its wall.
pub(super) const RARE: f64 = 0.02;
/// A log axis spans no more than this ratio.
const WIDEST_RATIO: f64 = 1e7;

pub(super) struct Line {
    pub(super) name: String,
    pub(super) pen: Pen,
    /// From flagging least to flagging most. Points with an undefined coordinate are left out.
    pub(super) points: Vec<(f64, f64)>,
}

/// The first column of `point` against another.
pub(super) fn coordinates(point: &CurvePoint, column: usize) -> Option<(f64, f64)> {
    let value = |column| point.values().nth(column)?.1;
    value(0).zip(value(column))
}

pub(super) fn title(kind: CurveKind) -> &'static str {
    match kind {
        CurveKind::Roc => "ROC curve",
        CurveKind::Pr => "Precision and recall",
        CurveKind::Det => "Detection error trade-off",
        CurveKind::Gains => "Gains and lift",
        _ => "Calibration",
    }
}

pub(super) fn chart(kind: CurveKind, lines: &[Line]) -> Chart {
    let rates = |x, y| Chart::new(Axis::unit(x), Axis::unit(y));
    let diagonal = [(0.0, 0.0), (1.0, 1.0)];
    match kind {
        CurveKind::Roc => {
            drawn(rates("False positive rate", "True positive rate"), lines, "Chance", diagonal)
        }
        CurveKind::Gains => {
            drawn(rates("Share flagged", "Share of positives found"), lines, "Chance", diagonal)
        }
        CurveKind::Pr => precision_recall(lines),
        CurveKind::Det => detection_error(lines),
        _ => calibration(lines, &[]),
    }
}

/// For rare positives, where only low false positive rates are of use.
pub(super) fn logarithmic_roc(lines: &[Line]) -> Chart {
    let rates = || values(lines).map(|(rate, _)| rate);
    let low = least_positive(rates()).clamp(WIDEST_RATIO.recip(), 0.01);
    let x = Axis::new("False positive rate", Scale::Log, low, 1.0).with_gutters(rates());
    let mut chart = Chart::new(x, Axis::unit("True positive rate"));
    chart.plot(Pen::GUIDE, bent(&[(low, low), (1.0, 1.0)], low));
    lines.iter().for_each(|line| add(&mut chart, line, bent(&line.points, low)));
    chart.name(Pen::GUIDE, "Chance");
    chart
}

/// Adds points along each long straight stretch of `path`, which a log axis from `low` shows as a curve.
fn bent(path: &[(f64, f64)], low: f64) -> Vec<(f64, f64)> {
    const STEP: f64 = 1.15;
    let stretches = path.windows(2).flat_map(|ends| {
        let ((from_x, from_y), (to_x, to_y)) = (ends[0], ends[1]);
        let between = std::iter::successors(Some((from_x * STEP).max(low)), |x| Some(x * STEP));
        let on_line = move |x| (x, from_y + (to_y - from_y) * (x - from_x) / (to_x - from_x));
        between.take_while(move |&x| x < to_x).map(on_line).chain([ends[1]])
    });
    path.first().copied().into_iter().chain(stretches).collect()
}

pub(super) fn lift(lines: &[Line]) -> Chart {
    let lifts = || values(lines).map(|(_, lift)| lift);
    let highest = lifts().fold(2.0, f64::max);
    let y = match highest {
        ..20.0 => Axis::new("Lift", Scale::Linear, 0.0, highest * 1.05),
        _ => Axis::new("Lift", Scale::Log, 0.5, (highest * 1.2).min(WIDEST_RATIO)).with_gutters(lifts()),
    };
    drawn(Chart::new(Axis::unit("Share flagged"), y), lines, "Chance", [(0.0, 1.0), (1.0, 1.0)])
}

fn values(lines: &[Line]) -> impl Iterator<Item = (f64, f64)> + Clone {
    lines.iter().flat_map(|line| line.points.iter().copied())
}

fn least_positive(values: impl Iterator<Item = f64>) -> f64 {
    values.filter(|&value| value > 0.0).fold(1.0, f64::min)
}

fn drawn(mut chart: Chart, lines: &[Line], guide_name: &str, guide: [(f64, f64); 2]) -> Chart {
    chart.plot(Pen::GUIDE, guide);
    for line in lines {
        add(&mut chart, line, line.points.clone());
    }
    chart.name(Pen::GUIDE, guide_name);
    chart
}

fn add(chart: &mut Chart, line: &Line, path: Vec<(f64, f64)>) {
    chart.plot(line.pen, path);
    if line.points.len() <= FEW_POINTS {
        chart.plot(line.pen.with(Stroke::Dots), line.points.iter().copied());
    }
    chart.name(
        line.pen,
        format!("{}{}", line.name, if line.points.is_empty() { ": nothing to draw" } else { "" }),
    );
}

fn precision_recall(lines: &[Line]) -> Chart {
    // The last point flags every row, so its precision is the prevalence.
    let prevalences: Vec<_> =
        lines.iter().filter_map(|line| Some((line.pen, line.points.last()?.1))).collect();
    let y = match least_positive(prevalences.iter().map(|&(_, prevalence)| prevalence)) {
        rarest @ ..RARE => Axis::new("Precision", Scale::Log, (rarest / 2.0).max(WIDEST_RATIO.recip()), 1.0)
            .with_gutters(values(lines).map(|(_, precision)| precision)),
        _ => Axis::unit("Precision"),
    };
    let mut chart = Chart::new(Axis::unit("Recall"), y);
    let is_shared = prevalences.windows(2).all(|pair| (pair[0].1 / pair[1].1 - 1.0).abs() < 1e-9);
    for &(pen, prevalence) in prevalences.iter().take(if is_shared { 1 } else { usize::MAX }) {
        let pen = if is_shared { Pen::GUIDE } else { pen.with(Stroke::Guide) };
        chart.plot(pen, [(0.0, prevalence), (1.0, prevalence)]);
    }
    for line in lines {
        // In steps, whose area is the average precision. A slope between two points cannot be reached.
        let starts = [0.0].into_iter().chain(line.points.iter().map(|&(recall, _)| recall));
        let steps = starts.zip(&line.points).flat_map(|(start, &end)| [(start, end.1), end]);
        add(&mut chart, line, steps.collect());
    }
    chart.name(Pen::GUIDE, "Prevalence");
    chart
}

fn detection_error(lines: &[Line]) -> Chart {
    let low = least_positive(values(lines).flat_map(<[f64; 2]>::from)).clamp(1e-5, 0.01);
    let high = 0.99;
    let axis = |title| Axis::new(title, Scale::Probit, low, high);
    let chart = Chart::new(axis("False positive rate"), axis("False negative rate"));
    let is_visible = |&(x, y): &(f64, f64)| chart.x.holds(x) && chart.y.holds(y);
    let visible = |line: &Line| Line {
        name: line.name.clone(),
        pen: line.pen,
        points: line.points.iter().copied().filter(is_visible).collect(),
    };
    let lines: Vec<_> = lines.iter().map(visible).collect();
    drawn(chart, &lines, "Chance", [(1.0 - high, high), (high, 1.0 - high)])
}

/// Its axes also have room for the `ends` of intervals, which would look narrower if they were cut.
pub(super) fn calibration(lines: &[Line], ends: &[f64]) -> Chart {
    let shares = || values(lines).flat_map(<[f64; 2]>::from).chain(ends.iter().copied());
    let small = values(lines).filter(|&(predicted, _)| predicted < 0.1).count();
    let is_skewed = 4 * small > 3 * values(lines).count() && shares().any(|share| share > 0.0);
    let (scale, low, high) = if is_skewed {
        let high = (shares().fold(0.0, f64::max) * 1.5).min(1.0);
        (Scale::Log, (least_positive(shares()) / 1.5).max(high / WIDEST_RATIO), high)
    } else {
        (Scale::Linear, 0.0, 1.0)
    };
    let axis = |title| Axis::new(title, scale, low, high).with_gutters(shares());
    let chart = Chart::new(axis("Mean prediction"), axis("Share positive"));
    drawn(chart, lines, "Perfect calibration", [(low, low), (high, high)])
}
