//! The charts of the page, ready for its template.

use anyhow::Result;
use bineval_model::normal::critical_value;
use bineval_model::{
    CurveKind, Metric, Plots, Point, PointMetric, Report, WeightKind, question_of, share_interval,
};
use serde::Serialize;

use super::cells::PageCell;
use super::chart::{self, Chart, GREY, MARGINS, PALETTE, Pen, Stroke};
use super::curves::{self, Line, RARE, coordinates};
use super::cut_offs;
use super::outline::{Model, Outline, is_probability};
use crate::output::numbers;

/// No wider than a phone, so that no screen shrinks their labels much.
const SQUARE: (i32, i32) = (360, 335);
pub(super) const LOW: (i32, i32) = (360, 260);

pub(super) const ROC: [PointMetric; 2] = [PointMetric::Fpr, PointMetric::Recall];
pub(super) const PR: [PointMetric; 2] = [PointMetric::Recall, PointMetric::Precision];

const MOST_MARKED_CUT_OFFS: usize = 20;
/// More intervals than this would hide the calibration curves.
const MOST_WHISKERS: usize = 200;
const DEFAULT_LEVEL: f64 = 0.95;

/// A model, with the points to draw it by.
pub(super) struct Plotted<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) plots: &'a Plots,
    pub(super) pen: Pen,
}

impl<'a> Plotted<'a> {
    /// As many models as there are colours, or none if their points were not kept.
    pub(super) fn all<T>(outline: &'a Outline<T>) -> Vec<Self> {
        let models = outline.models.iter().take(PALETTE.len()).enumerate();
        let plotted = |(index, model): (usize, &'a Model<'a>)| {
            Some(Self { model, plots: Plots::of(model.result)?, pen: Pen::nth(index) })
        };
        models.filter_map(plotted).collect()
    }
}

#[derive(Serialize)]
pub(super) struct PageFigure {
    title: String,
    caption: String,
    svg: String,
    /// From the edges of the picture to the axes, as CSS, for the slider's marks to be placed by.
    inset: String,
    legend: Vec<(Stroke, String, String)>,
}

impl PageFigure {
    pub(super) fn new(title: &str, caption: &str, chart: &Chart, size: (i32, i32)) -> Result<Self> {
        let (width, height) = size;
        let percent = |(margin, whole)| format!("{:.2}%", 100.0 * f64::from(margin) / f64::from(whole));
        let inset: Vec<_> = MARGINS.into_iter().zip([height, width, height, width]).map(percent).collect();
        Ok(Self {
            title: title.to_owned(),
            caption: caption.to_owned(),
            svg: chart::picture(width, height, |area| chart.draw(area))?,
            inset: inset.join(" "),
            legend: chart
                .legend
                .iter()
                .map(|(pen, name)| (pen.stroke, pen.css_colour(), name.clone()))
                .collect(),
        })
    }
}

/// The charts in which all scores are overlaid.
pub(super) struct Overlays {
    pub(super) roc: Chart,
    pub(super) pr: Chart,
    /// With what its intervals are. Only probabilities have one.
    calibration: Option<(Chart, String)>,
}

impl Overlays {
    pub(super) fn new<T>(report: &Report<T>, scores: &[Plotted]) -> Self {
        let lines = |summary, axes| {
            let along = |plots: &Plots| plots.points.iter().filter_map(|point| pair(point, axes)).collect();
            Vec::from_iter(scores.iter().map(|score| line(score, summary, along(score.plots))))
        };
        let is_rare = |score: &Plotted| {
            score.model.result.metric(Metric::Prevalence).is_some_and(|share| share > 0.0 && share < RARE)
        };
        let mut roc = match scores.iter().any(is_rare) {
            true => curves::logarithmic_roc(&lines(Metric::RocAuc, ROC)),
            false => curves::chart(CurveKind::Roc, &lines(Metric::RocAuc, ROC)),
        };
        let mut pr = curves::chart(CurveKind::Pr, &lines(Metric::AveragePrecision, PR));

        let best = |score: &Plotted| pair(&score.model.result.best.youden?, ROC);
        mark(&mut roc, scores, Stroke::Rings, "Best threshold by Youden's J", |score| {
            Vec::from_iter(best(score))
        });
        let asked = cut_offs::asked(report);
        let name = match &asked[..] {
            [only] => format!("At {}", only.name),
            _ if asked.len() > MOST_MARKED_CUT_OFFS => {
                format!("The first {MOST_MARKED_CUT_OFFS} operating points")
            }
            _ => "Operating points".to_owned(),
        };
        for (chart, axes) in [(&mut roc, ROC), (&mut pr, PR)] {
            mark(chart, scores, Stroke::Squares, &name, |score| {
                let marked = asked.iter().take(MOST_MARKED_CUT_OFFS);
                marked.filter_map(|cut_off| pair(cut_off.point(score.model.result)?, axes)).collect()
            });
        }
        Self { roc, pr, calibration: calibration(report, scores) }
    }

    /// Each with what its legend leaves unsaid.
    pub(super) fn charts(&self) -> impl Iterator<Item = (CurveKind, &Chart, Option<&String>)> {
        let calibration = self
            .calibration
            .as_ref()
            .map(|(chart, intervals)| (CurveKind::Calibration, chart, Some(intervals)));
        [(CurveKind::Roc, &self.roc, None), (CurveKind::Pr, &self.pr, None)].into_iter().chain(calibration)
    }

    pub(super) fn figures(&self) -> Result<Vec<PageFigure>> {
        let calibration = self.calibration.as_ref().map(|(chart, intervals)| {
            let caption = format!("Under the diagonal, the probabilities are too high. {intervals}");
            (CurveKind::Calibration, chart, caption)
        });
        let figures = [
            (
                CurveKind::Roc,
                &self.roc,
                "Nearer the top left is better. The dot follows the slider below.".into(),
            ),
            (
                CurveKind::Pr,
                &self.pr,
                "Nearer the top right is better. Chance runs along the prevalence.".into(),
            ),
        ];
        let figures = figures.into_iter().chain(calibration);
        figures
            .map(|(kind, chart, caption)| PageFigure::new(curves::title(kind), &caption, chart, SQUARE))
            .collect()
    }
}

pub(super) fn pair(point: &Point, [x, y]: [PointMetric; 2]) -> Option<(f64, f64)> {
    point.metric(x).zip(point.metric(y))
}

fn line(score: &Plotted, summary: Metric, points: Vec<(f64, f64)>) -> Line {
    let Model { short_name, result, .. } = score.model;
    let name = match result.metric(summary) {
        Some(_) => format!("{short_name}: {summary} {}", PageCell::metric(result, summary).text),
        None => short_name.clone(),
    };
    Line { name, pen: score.pen, points }
}

/// Marks points of each score in its colour, with one entry in the legend if there are any.
fn mark(
    chart: &mut Chart,
    scores: &[Plotted],
    stroke: Stroke,
    name: &str,
    points: impl Fn(&Plotted) -> Vec<(f64, f64)>,
) {
    scores.iter().for_each(|score| chart.mark(score.pen.with(stroke), points(score)));
    if scores.iter().any(|score| !points(score).is_empty()) {
        chart.name(Pen { colour: GREY, stroke }, name);
    }
}

fn calibration<T>(report: &Report<T>, scores: &[Plotted]) -> Option<(Chart, String)> {
    let scores = Vec::from_iter(scores.iter().filter(|score| is_probability(score.model.result)));
    let bins =
        |score: &Plotted| score.plots.calibration.iter().filter_map(|bin| coordinates(bin, 1)).collect();
    let lines = Vec::from_iter(scores.iter().map(|score| line(score, Metric::Ece, bins(score))));
    if lines.is_empty() {
        return None;
    }
    // A bin keeps only its weight, which is a number of independent trials in no other cases than these.
    let question = question_of(report);
    let counts_rows = !report.weighted
        || (question.weight_kind == Some(WeightKind::Frequency) && question.negative_rate.is_none());
    let obstacle = if report.cluster.is_some() {
        Some("they would ignore the clusters")
    } else if !counts_rows {
        Some("sampling weights are not numbers of rows")
    } else {
        (lines.iter().map(|line| line.points.len()).sum::<usize>() > MOST_WHISKERS)
            .then_some("there are too many bins")
    };
    if let Some(obstacle) = obstacle {
        return Some((curves::calibration(&lines, &[]), format!("It has no intervals, since {obstacle}.")));
    }
    let level = report.confidence.unwrap_or(DEFAULT_LEVEL);
    let whiskers = Vec::from_iter(scores.iter().map(|score| whiskers(score.plots, level)));
    let ends = Vec::from_iter(whiskers.iter().flatten().map(|&(_, end)| end));
    let mut chart = curves::calibration(&lines, &ends);
    for (score, whiskers) in scores.iter().zip(whiskers) {
        chart.mark(score.pen.with(Stroke::Whiskers), whiskers);
    }
    let level = numbers::percent(level);
    Some((
        chart,
        format!("Upright lines are {level} Wilson intervals for each bin, which assume independent rows."),
    ))
}

/// The two ends of the interval of each bin's observed share.
fn whiskers(plots: &Plots, level: f64) -> Vec<(f64, f64)> {
    let of_bin = |bin| {
        let ((predicted, observed), (_, rows)) = coordinates(bin, 1).zip(coordinates(bin, 2))?;
        let se = (observed * (1.0 - observed) / rows).sqrt();
        let interval = share_interval(observed, se, critical_value(level), rows);
        Some([(predicted, interval.low), (predicted, interval.high)])
    };
    plots.calibration.iter().filter_map(of_bin).flatten().collect()
}
