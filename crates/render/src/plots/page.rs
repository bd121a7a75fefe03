//! The page of a report: one file that refers to no other. Its size does not depend on the number of rows.

use anyhow::{Context, Result};
use bineval_model::{Comparison, Evaluation, Method, Metric, Plots, Report};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;

use super::cells::PageCell;
use super::chart::{PALETTE, Pen};
use super::differences::Differences;
use super::figures::{Figure, Overlays, Plotted};
use super::slices::{SliceTable, Sliced};
use super::slider::Panel;
use super::words;
use crate::output::numbers::{self, counted};
use crate::views::gates::Outcome;
use crate::views::{run, unit};

const MOST_BYTES: usize = 2_000_000;
const MOST_SLICE_ROWS: usize = 2000;
const LONGEST_NOTE: usize = 1000;

#[derive(Serialize)]
struct Page {
    title: String,
    summary: Vec<String>,
    run: Option<String>,
    outcome: Option<Outcome>,
    /// Each gate, what it judged, and its verdict.
    gates: Vec<(String, String, PageCell)>,
    differences: Option<Differences>,
    notes: Vec<String>,
    figures: Vec<Figure>,
    panels: Vec<Panel>,
    scores: Vec<String>,
    /// Each metric's title, its meaning, and its value for each score.
    metrics: Vec<(String, &'static str, Vec<PageCell>)>,
}

pub fn eval_page(report: &Report) -> Result<String> {
    Page::new(report)?.render(report)
}

pub fn compare_page(report: &Report<Comparison>) -> Result<String> {
    let whole = report.results.first().context("there is nothing to compare")?;
    let [baseline, candidate] = [&whole.baseline, &whole.candidate].map(|result| words::name(&result.score));
    let page = Page {
        title: format!("Candidate {candidate} against baseline {baseline}"),
        differences: report.confidence.map(|level| Differences::new(whole, level)),
        ..Page::new(report)?
    };
    page.render(report)
}

impl Page {
    fn new<T: Sliced>(report: &Report<T>) -> Result<Self> {
        let wholes = report.results.iter().filter(|result| result.slice().is_whole());
        let results: Vec<_> = wholes.flat_map(T::evaluations).collect();
        let first = results.first().context("there is nothing to plot")?;
        let mut plotted = Vec::new();
        for (index, &result) in results.iter().take(PALETTE.len()).enumerate() {
            let plots = Plots::of(result).context("the points to plot were not kept")?;
            plotted.push(Plotted { result, plots, pen: Pen::nth(index) });
        }
        let overlays = Overlays::new(&plotted);
        let scores: Vec<_> = results.iter().map(|result| words::name(&result.score)).collect();
        let mut notes = notes(&results);
        if plotted.len() < results.len() {
            notes.push(format!(
                "Only the first {} of {} scores are drawn. The tables have them all.",
                plotted.len(),
                results.len()
            ));
        }
        let row = |(metric, _): (Metric, _)| {
            (
                metric.to_string(),
                words::meaning(metric),
                results.iter().map(|result| explained(result, metric)).collect(),
            )
        };
        Ok(Self {
            title: words::name(&scores.join(", ")),
            summary: summary(report, first),
            run: run::description(&report.run).map(|run| words::shortened(&run, LONGEST_NOTE)),
            outcome: Outcome::of(report).map(|outcome| Outcome {
                failures: outcome
                    .failures
                    .iter()
                    .map(|failure| words::shortened(failure, LONGEST_NOTE))
                    .collect(),
                ..outcome
            }),
            gates: gates(&report.results),
            differences: None,
            notes,
            figures: overlays.figures()?,
            panels: plotted
                .iter()
                .map(|score| Panel::new(score, &overlays, plotted.len()))
                .collect::<Result<_>>()?,
            metrics: first.metrics().map(row).collect(),
            scores,
        })
    }

    /// With as many of the report's slices as fit.
    fn render<T: Sliced>(&self, report: &Report<T>) -> Result<String> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        // The name's ending turns escaping on.
        let template = environment.template_from_named_str("page.html", include_str!("page.html"))?;
        let mut most_rows = MOST_SLICE_ROWS;
        loop {
            let html = template.render(context! {
                page => Serde(self),
                slices => Serde(SliceTable::new(&report.results, report.confidence.unwrap_or_default(), most_rows)),
                version => env!("CARGO_PKG_VERSION"),
                style => include_str!("page.css"),
                script => include_str!("page.js"),
            })?;
            if html.len() < MOST_BYTES || most_rows < 10 {
                return Ok(html);
            }
            most_rows /= 2;
        }
    }
}

fn summary<T>(report: &Report<T>, first: &Evaluation) -> Vec<String> {
    let mut sentences = vec![format!(
        "{}: {} positive, {} negative.",
        numbers::rows_from_files(report.rows, report.files),
        numbers::count(first.positives),
        numbers::count(first.negatives),
    )];
    if report.rows_dropped > 0 {
        sentences.push(format!("{} dropped for missing values.", counted(report.rows_dropped, "row")));
    }
    if report.method == Method::Binned {
        sentences.push(
            "Binned method: ~ marks an estimate, and so are the best thresholds. Confusion counts are exact."
                .to_owned(),
        );
    }
    sentences
        .extend(report.confidence.map(|level| format!("Ranges are {}s.", numbers::interval_heading(level))));
    sentences.extend(unit::sentence(report, first).map(|unit| words::shortened(&unit, LONGEST_NOTE)));
    sentences
}

fn explained(result: &Evaluation, metric: Metric) -> PageCell {
    let mut cell = PageCell::metric(result, metric);
    let reason = result.metrics().find(|&(other, _)| other == metric).and_then(|(_, value)| value.err());
    cell.details.extend(reason.map(str::to_owned));
    cell
}

/// A note that holds for every score is given once.
fn notes(results: &[&Evaluation]) -> Vec<String> {
    let is_shared = |note: &&String| results.iter().all(|result| result.notes.contains(note));
    let shared = results.iter().take(1).flat_map(|result| &result.notes).filter(is_shared).cloned();
    let own = results.iter().flat_map(|result| {
        let notes = result.notes.iter().filter(|note| !is_shared(note));
        notes.map(|note| format!("{}: {note}", words::name(&result.score)))
    });
    shared.chain(own).map(|note| words::shortened(&note, LONGEST_NOTE)).collect()
}

/// The verdicts on whole populations, then a count of those on slices, which their table has in full.
fn gates<T: Sliced>(results: &[T]) -> Vec<(String, String, PageCell)> {
    let mut rows = Vec::new();
    for group in results.chunk_by(|_, next| !next.slice().is_whole()) {
        let whole = &group[0];
        let slices = &group[1..];
        let scores: Vec<_> = whole.evaluations().iter().map(|result| words::name(&result.score)).collect();
        let scores = scores.join(" and ");
        for (index, verdict) in whole.verdicts().iter().enumerate() {
            rows.push((words::name(&verdict.gate), scores.clone(), PageCell::verdict(verdict)));
            let verdicts: Vec<_> = slices.iter().filter_map(|slice| slice.verdict(index)).collect();
            let all = counted(verdicts.len() as u64, "slice");
            let (text, tone) = match verdicts.iter().filter(|verdict| !verdict.passed).count() {
                _ if verdicts.is_empty() => continue,
                0 => (format!("{all} passed"), "good"),
                failed => (format!("{} of {all} FAILED", numbers::count(failed as u64)), "bad"),
            };
            let cell = PageCell { text, tone: Some(tone), ..PageCell::default() };
            rows.push((words::name(&verdict.gate), format!("each slice of {scores}"), cell));
        }
    }
    rows
}
