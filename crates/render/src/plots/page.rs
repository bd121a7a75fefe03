//! The page of a report: one file that refers to no other. Its size does not depend on the number of rows.

use anyhow::{Context, Result};
use bineval_model::{Comparison, Judged, Metric, Report};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};

use super::cells::{PageCell, PageTable};
use super::differences::DifferenceSection;
use super::figures::{Overlays, Plotted};
use super::gates::Verdicts;
use super::head::PageHead;
use super::outline::{self, Outline, Sided};
use super::periods::Periods;
use super::slice_columns::Tabled;
use super::slices::SliceSection;
use super::slider::Panel;
use super::trends::Trending;
use super::{point_tables, words};
use crate::views::gates::Outcome;

const MOST_BYTES: usize = 2_000_000;
const MOST_MODELS: usize = 30;
const MOST_FAILURES: usize = 60;

/// The parts that give way when a page is too large. The others have fixed limits, which together leave room.
#[derive(Clone, Copy)]
struct PageLimits {
    slice_rows: usize,
    /// For all the sliders together.
    stops: usize,
    periods: usize,
}

impl PageLimits {
    /// Ever tighter ones. Slices give way last, until they are down to a thousand.
    fn in_turn() -> impl Iterator<Item = Self> {
        let loose = [(2000, 3000), (1000, 3000), (1000, 1000), (1000, 400)];
        let loose = loose.map(|(slice_rows, stops)| Self { slice_rows, stops, periods: 1000 });
        let tight =
            [700, 500, 250, 100, 30, 10].map(|most| Self { slice_rows: most, stops: 400, periods: most });
        loose.into_iter().chain(tight)
    }
}

pub fn eval_page(report: &Report) -> Result<String> {
    render(&Outline::new(report).context("there is nothing to plot")?, None)
}

pub fn compare_page(report: &Report<Comparison>) -> Result<String> {
    let outline = Outline::new(report).context("there is nothing to compare")?;
    render(&outline, Some(DifferenceSection::new(&outline)))
}

fn render<T>(outline: &Outline<T>, differences: Option<DifferenceSection>) -> Result<String>
where
    T: Tabled + Trending + Judged,
{
    let report = outline.report;
    let plotted = Plotted::all(outline);
    let overlays = Overlays::new(report, &plotted);
    let (figures, undrawn) = match plotted.len() {
        0 => (Vec::new(), Some("There are no curves, since their points were not kept.".to_owned())),
        drawn => (overlays.figures()?, words::only_first(drawn, outline.models.len(), "scores are drawn")),
    };
    let page = context! {
        head => Serde(PageHead::new(outline)),
        outcome => Serde(outcome(report)),
        verdicts => Serde(Verdicts::new(outline)),
        differences => Serde(differences),
        cut_offs => Serde(point_tables::of_cut_offs(outline)),
        figures => Serde(figures),
        undrawn => Serde(undrawn),
        cells => words::what_cells_count(report),
        metrics => Serde(metrics(outline)),
    };

    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // The name's ending turns escaping on.
    let template = environment.template_from_named_str("page.html", include_str!("page.html"))?;
    let slices = SliceSection::new(outline);
    let mut html = String::new();
    for limits in PageLimits::in_turn() {
        let panel = |score| Panel::new(report, score, &overlays, limits.stops / plotted.len());
        html = template.render(context! {
            page => page.clone(),
            panels => Serde(plotted.iter().map(panel).collect::<Result<Vec<_>>>()?),
            slices => Serde(slices.table(limits.slice_rows)),
            periods => Serde(Periods::new(outline, limits.periods)?),
            version => env!("CARGO_PKG_VERSION"),
            style => include_str!("page.css"),
            script => include_str!("page.js"),
        })?;
        if html.len() < MOST_BYTES {
            break;
        }
    }
    Ok(html)
}

fn outcome<T: Sided>(report: &Report<T>) -> Option<Outcome> {
    let outcome = Outcome::of(report)?;
    let failures = outcome.failures.iter().map(|failure| words::shortened(failure, words::LONGEST_NOTE));
    Some(Outcome { failures: words::first_few(failures, MOST_FAILURES), ..outcome })
}

/// A row for each metric, and a column for each model.
fn metrics<T: Sided>(outline: &Outline<T>) -> PageTable {
    let models = &outline.models[..outline.models.len().min(MOST_MODELS)];
    let row = |metric: Metric| {
        let meaning = words::meaning(metric).to_owned();
        let title = PageCell { details: vec![meaning], ..PageCell::words(metric.to_string()) };
        let values = models.iter().map(|model| {
            let mut cell = PageCell::metric(model.result, metric);
            cell.details.extend(outline::reason(model.result, metric).map(str::to_owned));
            cell
        });
        [title].into_iter().chain(values).collect()
    };
    let metrics = models[0].result.metrics().map(|(metric, _)| metric);
    let left_out = outline::reason(models[0].result, Metric::Brier)
        .filter(|_| !outline.has_probabilities())
        .map(|reason| format!("Calibration and the metrics of probabilities are left out: {reason}."));
    let cut = words::only_first(MOST_MODELS, outline.models.len(), "scores are shown");
    PageTable {
        columns: ["Metric".to_owned()]
            .into_iter()
            .chain(models.iter().map(|model| model.name.clone()))
            .collect(),
        rows: metrics.filter(|&metric| outline.shows(metric)).map(row).collect(),
        remarks: left_out.into_iter().chain(cut).collect(),
    }
}
