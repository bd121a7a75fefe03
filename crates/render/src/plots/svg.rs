//! The picture of curves: a title, the charts and a legend.

use anyhow::{Context, Result};
use bineval_model::{Curve, CurveKind, CurvePoint, Report};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::chart::{self, Area, PALETTE, Pen, ZOOM, font, push_thinned};
use super::curves::{self, Line, coordinates};
use super::words::{self, shortened};
use crate::output::numbers::{count, counted};

/// Each colour once solid and once dashed.
const MOST_LINES: usize = 2 * PALETTE.len();
const LONGEST_NAME: usize = 48;

const PADDING: i32 = 16;
const HEADING_HEIGHT: i32 = 60;
const CHART_SIZE: (i32, i32) = (500, 470);
const LEGEND_ROW: i32 = 22;

pub fn curve_svg(report: &Report<Curve>) -> Result<String> {
    let kind = report.results.first().context("there is no curve to plot")?.kind;
    let curves = chosen(&report.results);
    let points = curves.iter().map(|curve| thinned(curve)).collect::<Result<Vec<_>>>()?;
    let has_one_score = report.results.iter().all(|curve| curve.score == curves[0].score);
    let lines = |column| -> Vec<Line> {
        let line = |(index, (curve, points)): (usize, (&&Curve, &Vec<CurvePoint>))| Line {
            name: name(curve, has_one_score),
            pen: Pen::nth(index),
            points: points.iter().filter_map(|point| coordinates(point, column)).collect(),
        };
        curves.iter().zip(&points).enumerate().map(line).collect()
    };
    let mut charts = vec![curves::chart(kind, &lines(1))];
    charts.extend((kind == CurveKind::Gains).then(|| curves::lift(&lines(2))));

    let mut remarks = vec![counted(report.rows, "row")];
    if curves.len() < report.results.len() {
        remarks.push(format!(
            "only {} of {} curves are drawn",
            curves.len(),
            count(report.results.len() as u64)
        ));
    }
    remarks.extend(curves.iter().any(|curve| curve.is_approximate).then(|| "binned method".to_owned()));
    remarks.extend((kind == CurveKind::Det).then(|| "rates of 0 and 1 lie off these axes".to_owned()));

    let legend = &charts[0].legend;
    let legend_left = PADDING + CHART_SIZE.0 * i32::try_from(charts.len())?;
    // No font is at hand to measure text by. Characters outside ASCII may be twice as wide.
    let text_width = |name: &str| name.chars().map(|letter| if letter.is_ascii() { 8 } else { 13 }).sum();
    let legend_width = 40 + legend.iter().map(|(_, name)| text_width(name)).max().unwrap_or(0);
    chart::picture(legend_left + legend_width + PADDING, HEADING_HEIGHT + CHART_SIZE.1 + PADDING, |area| {
        write(area, curves::title(kind), 18.0, (PADDING, 24))?;
        write(area, &remarks.join("; "), 12.0, (PADDING, 46))?;
        for (chart, index) in charts.iter().zip(0..) {
            let corner = zoomed((PADDING + index * CHART_SIZE.0, HEADING_HEIGHT));
            chart.draw(&area.clone().shrink(corner, zoomed(CHART_SIZE)))?;
        }
        for ((pen, name), row) in legend.iter().zip(1..) {
            let y = HEADING_HEIGHT + row * LEGEND_ROW;
            pen.draw(area, vec![zoomed((legend_left, y)), zoomed((legend_left + 30, y))])?;
            write(area, name, 12.5, (legend_left + 38, y))?;
        }
        Ok(())
    })
}

/// Whole populations, then as many slices as there are pens left, in the order of the report.
fn chosen(curves: &[Curve]) -> Vec<&Curve> {
    let (wholes, slices): (Vec<_>, Vec<_>) = curves.iter().partition(|curve| curve.slice.is_whole());
    // A slice is drawn for every score before the next is drawn for any.
    let per_score = slices.len() / wholes.len().max(1);
    let by_slice = (0..per_score).flat_map(|slice| slices.iter().copied().skip(slice).step_by(per_score));
    wholes.into_iter().chain(by_slice).take(MOST_LINES).collect()
}

fn name(curve: &Curve, has_one_score: bool) -> String {
    match (curve.slice.is_whole(), has_one_score) {
        (true, _) => shortened(&curve.score, LONGEST_NAME),
        (false, true) => shortened(&words::slice(&curve.slice), LONGEST_NAME),
        (false, false) => {
            let slice = shortened(&words::slice(&curve.slice), LONGEST_NAME * 2 / 3);
            format!("{}: {slice}", shortened(&curve.score, LONGEST_NAME / 3))
        }
    }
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

fn zoomed((x, y): (i32, i32)) -> (i32, i32) {
    (x * ZOOM, y * ZOOM)
}

fn write(area: &Area, text: &str, pixels: f64, at: (i32, i32)) -> Result<()> {
    Ok(area.draw_text(text, &font(pixels).pos(Pos::new(HPos::Left, VPos::Center)), zoomed(at))?)
}
