//! The picture of curves: which are drawn, the cut-offs that are marked on them, and what its legend says.

use anyhow::{Context, Result};
use bineval_model::{Curve, CurveKind, CurvePoint, Metric, Report, curve_point, evaluation_of, raw_point};

use super::cells::PageCell;
use super::chart::{Chart, PALETTE, Pen, Stroke, push_thinned};
use super::curves::{self, Line, coordinates};
use super::cut_offs::{self, CutOff, Place};
use super::svg_layout;
use super::words::{self, LONGEST_IN_LEGEND};
use crate::output::numbers::{self, count, counted};

/// Each colour once solid and once dashed.
const MOST_LINES: usize = 2 * PALETTE.len();
/// For all the curves together. Each has an entry in the legend.
const MOST_CUT_OFFS: usize = 70;

pub fn curve_svg(report: &Report<Curve>) -> Result<String> {
    let kind = report.results.first().context("there is no curve to plot")?.kind;
    let curves = chosen(&report.results);
    let points = curves.iter().map(|curve| thinned(curve)).collect::<Result<Vec<_>>>()?;
    let names = names(&curves, report.results.iter().all(|curve| curve.score == curves[0].score));
    let lines = |column| -> Vec<Line> {
        let line = |index: usize| Line {
            name: with_area(&names[index], curves[index]),
            pen: Pen::nth(index),
            points: points[index].iter().filter_map(|point| coordinates(point, column)).collect(),
        };
        (0..curves.len()).map(line).collect()
    };
    let mut charts = vec![curves::chart(kind, &lines(1))];
    charts.extend((kind == CurveKind::Gains).then(|| curves::lift(&lines(2))));

    let asked = if kind == CurveKind::Calibration { Vec::new() } else { cut_offs::asked(report) };
    let marked = &asked[..asked.len().min(MOST_CUT_OFFS / curves.len())];
    let mut legend = Vec::new();
    for (index, entry) in std::mem::take(&mut charts[0].legend).into_iter().enumerate() {
        let pen = entry.0.with(Stroke::Squares);
        legend.push((Some(entry.0), entry.1));
        // The guide's entry follows those of the curves.
        let Some(curve) = curves.get(index) else { continue };
        let sign = cut_offs::sign(report.run.lower_is_positive.contains(&curve.score));
        for (cut_off, number) in marked.iter().zip(1..) {
            let tag = (marked.len() > 1).then_some(number);
            let text = mark(&mut charts, curve, cut_off, pen, sign, tag);
            legend.extend(svg_layout::legend_rows(pen, &text, charts.len())?);
        }
    }

    let mut remarks = remarks(report, &curves);
    if marked.len() < asked.len() {
        remarks.push(format!("only {} of {} cut-offs are marked", marked.len(), count(asked.len() as u64)));
    }
    let title = report.run.title.as_deref().filter(|title| !title.trim().is_empty());
    remarks.splice(..0, title.map(|_| curves::title(kind).to_owned()));
    svg_layout::draw(
        &words::shortened(title.unwrap_or(curves::title(kind)), words::LONGEST_NOTE),
        &remarks,
        &charts,
        &legend,
    )
}

fn remarks(report: &Report<Curve>, drawn: &[&Curve]) -> Vec<String> {
    let all = report.results.len();
    let weight = report.run.weight.as_deref().map(|column| words::shortened(column, LONGEST_IN_LEGEND));
    let remarks = [
        Some(counted(report.rows, "row")),
        report
            .weighted
            .then(|| weight.map_or("weighted".to_owned(), |column| format!("weighted by {column}"))),
        (drawn.len() < all)
            .then(|| format!("only {} of {} curves are drawn", drawn.len(), count(all as u64))),
        report
            .slices_hidden
            .filter(|&hidden| hidden > 0)
            .map(|hidden| counted(hidden, "small slice") + " hidden"),
        drawn
            .iter()
            .any(|curve| curve.is_approximate)
            .then(|| "binned method: ~ marks an estimate".to_owned()),
        (drawn[0].kind == CurveKind::Det).then(|| "rates of 0 and 1 lie off these axes".to_owned()),
    ];
    remarks.into_iter().flatten().collect()
}

fn with_area(name: &str, curve: &Curve) -> String {
    let summary = match curve.kind {
        CurveKind::Roc => Metric::RocAuc,
        CurveKind::Pr => Metric::AveragePrecision,
        CurveKind::Det => Metric::Eer,
        CurveKind::Calibration => Metric::Ece,
        _ => return name.to_owned(),
    };
    match evaluation_of(curve).filter(|result| result.metric(summary).is_some()) {
        Some(result) => format!("{name}: {summary} {}", PageCell::metric(result, summary).text),
        None => name.to_owned(),
    }
}

/// Marks a cut-off on each chart that can show it, and returns its text for the legend.
fn mark(
    charts: &mut [Chart],
    curve: &Curve,
    cut_off: &CutOff,
    pen: Pen,
    sign: &str,
    tag: Option<u32>,
) -> String {
    let number = tag.map(|tag| format!("{tag}. ")).unwrap_or_default();
    let Some(point) = evaluation_of(curve).and_then(|result| cut_off.point(result)) else {
        return format!("{number}No score meets {}", cut_off.name);
    };
    let on_curve = curve_point(curve.kind, raw_point(curve.kind, point));
    let mut is_marked = false;
    for (chart, column) in charts.iter_mut().zip(1..) {
        let is_visible =
            |&(x, y): &(f64, f64)| curve.kind != CurveKind::Det || chart.x.holds(x) && chart.y.holds(y);
        let Some(values) = coordinates(&on_curve, column).filter(is_visible) else { continue };
        chart.mark(pen, [values]);
        let spot = chart.spot(values);
        chart.tags.extend(tag.map(|tag| (spot, tag.to_string())));
        is_marked = true;
    }
    let condition = match cut_off.place {
        Place::Threshold(_) => String::new(),
        Place::OperatingPoint(_) => format!(" for {}", cut_off.name),
    };
    let values = on_curve.values().map(|(name, value)| format!("{name} {}", numbers::metric(value)));
    format!(
        "{number}Cut-off {sign} {}{condition}: {}{}",
        numbers::exact(point.threshold),
        Vec::from_iter(values).join(", "),
        if is_marked { "" } else { " (off these axes)" },
    )
}

/// Whole populations, then as many slices as there are pens left, in the order of the report.
fn chosen(curves: &[Curve]) -> Vec<&Curve> {
    let (wholes, slices): (Vec<_>, Vec<_>) = curves.iter().partition(|curve| curve.slice.is_whole());
    // A slice is drawn for every score before the next is drawn for any.
    let per_score = slices.len() / wholes.len().max(1);
    let by_slice = (0..per_score).flat_map(|slice| slices.iter().copied().skip(slice).step_by(per_score));
    wholes.into_iter().chain(by_slice).take(MOST_LINES).collect()
}

fn names(curves: &[&Curve], has_one_score: bool) -> Vec<String> {
    let scores = |most| words::distinct(curves.iter().map(|curve| curve.score.as_str()), most);
    let slices = Vec::from_iter(curves.iter().map(|curve| words::slice(&curve.slice)));
    let slices = words::distinct(slices.iter().map(String::as_str), LONGEST_IN_LEGEND);
    let (alone, beside_slice) = (scores(LONGEST_IN_LEGEND), scores(LONGEST_IN_LEGEND / 2));
    let name = |index: usize| match (curves[index].slice.is_whole(), has_one_score) {
        (true, _) => alone[index].clone(),
        (false, true) => slices[index].clone(),
        (false, false) => format!("{}: {}", beside_slice[index], slices[index]),
    };
    (0..curves.len()).map(name).collect()
}

/// Streams a curve of any length into enough points for any axis: finer steps near 0 and 1.
fn thinned(curve: &Curve) -> Result<Vec<CurvePoint>> {
    let is_close = |a: f64, b: f64| (a - b).abs() <= 0.004 * a.min(1.0 - a);
    let is_near = |a: &CurvePoint, b: &CurvePoint| match (coordinates(a, 1), coordinates(b, 1)) {
        (Some(a), Some(b)) => is_close(a.0, b.0) && is_close(a.1, b.1),
        (a, b) => a == b,
    };
    let mut points = Vec::new();
    for point in curve.points() {
        push_thinned(&mut points, point?, is_near);
    }
    Ok(points)
}
