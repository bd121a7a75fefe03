//! The charts of the page, ready for its template.

use anyhow::Result;
use bineval_model::{CurveKind, Evaluation, Metric, Plots, Point, PointMetric};
use serde::Serialize;

use super::chart::{self, Chart, GREY, MARGINS, Pen, Stroke};
use super::curves::{self, Line, coordinates};
use super::words;
use crate::output::numbers;

pub(super) const SQUARE: (i32, i32) = (390, 360);
pub(super) const WIDE: (i32, i32) = (580, 270);

pub(super) const ROC: [PointMetric; 2] = [PointMetric::Fpr, PointMetric::Recall];
pub(super) const PR: [PointMetric; 2] = [PointMetric::Recall, PointMetric::Precision];

/// A score's whole population, with the points to draw it by.
pub(super) struct Plotted<'a> {
    pub(super) result: &'a Evaluation,
    pub(super) plots: &'a Plots,
    pub(super) pen: Pen,
}

#[derive(Serialize)]
pub(super) struct Figure {
    title: &'static str,
    caption: &'static str,
    svg: String,
    /// From the edges of the picture to the axes, as CSS, for the slider's marks to be placed by.
    inset: String,
    legend: Vec<(Stroke, String, String)>,
}

impl Figure {
    pub(super) fn new(
        title: &'static str,
        caption: &'static str,
        chart: &Chart,
        size: (i32, i32),
    ) -> Result<Self> {
        let (width, height) = size;
        let percent = |(margin, whole)| format!("{:.2}%", 100.0 * f64::from(margin) / f64::from(whole));
        let inset: Vec<_> = MARGINS.into_iter().zip([height, width, height, width]).map(percent).collect();
        Ok(Self {
            title,
            caption,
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
    calibration: Chart,
}

impl Overlays {
    pub(super) fn new(scores: &[Plotted]) -> Self {
        let chart = |kind, summary: Metric, points: &dyn Fn(&Plots) -> Vec<(f64, f64)>| {
            let line = |score: &Plotted| {
                let mut name = words::shortened(&score.result.score, 40);
                if let Some(value) = score.result.metric(summary) {
                    name += &format!(": {summary} {}", numbers::metric(Some(value)));
                }
                Line { name, pen: score.pen, points: points(score.plots) }
            };
            curves::chart(kind, &scores.iter().map(line).collect::<Vec<_>>())
        };
        let along =
            |axes| move |plots: &Plots| plots.points.iter().filter_map(|point| pair(point, axes)).collect();
        let bins = |plots: &Plots| plots.calibration.iter().filter_map(|bin| coordinates(bin, 1)).collect();

        let mut roc = chart(CurveKind::Roc, Metric::RocAuc, &along(ROC));
        for score in scores {
            roc.plot(
                score.pen.with(Stroke::Rings),
                score.result.best.youden.and_then(|best| pair(&best, ROC)),
            );
        }
        if scores.iter().any(|score| score.result.best.youden.is_some()) {
            roc.name(Pen { colour: GREY, stroke: Stroke::Rings }, "Best threshold by Youden's J");
        }
        Self {
            roc,
            pr: chart(CurveKind::Pr, Metric::AveragePrecision, &along(PR)),
            calibration: chart(CurveKind::Calibration, Metric::Ece, &bins),
        }
    }

    pub(super) fn figures(&self) -> Result<Vec<Figure>> {
        let figures = [
            (CurveKind::Roc, &self.roc, "Nearer the top left is better. The dot follows the slider below."),
            (CurveKind::Pr, &self.pr, "Nearer the top right is better. Chance runs along the prevalence."),
            (
                CurveKind::Calibration,
                &self.calibration,
                "Under the diagonal, the probabilities are too high.",
            ),
        ];
        figures
            .into_iter()
            .map(|(kind, chart, caption)| Figure::new(curves::title(kind), caption, chart, SQUARE))
            .collect()
    }
}

pub(super) fn pair(point: &Point, [x, y]: [PointMetric; 2]) -> Option<(f64, f64)> {
    point.metric(x).zip(point.metric(y))
}
