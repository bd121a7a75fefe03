//! What a page opens with: what it is of, and how to read it.

use bineval_model::{Evaluation, Method, question_of};
use serde::Serialize;

use super::outline::{Model, Outline, Sided};
use super::words::{self, LONGEST_NOTE};
use crate::output::numbers::{self, counted};
use crate::views::{run, unit};

const MOST_NAMES: usize = 5;
const MOST_NOTES: usize = 20;

#[derive(Serialize)]
pub(super) struct PageHead {
    title: String,
    /// What the title would have been, if the user gave one.
    subtitle: Option<String>,
    /// In a comparison, what the baseline is and what the candidates are.
    sides: Vec<(&'static str, String)>,
    summary: Vec<String>,
    run: Option<String>,
    notes: Vec<String>,
}

impl PageHead {
    pub(super) fn new<T: Sided>(outline: &Outline<T>) -> Self {
        let run = &outline.report.run;
        let scores = words::listed(outline.series.iter().map(|series| series.name.clone()), MOST_NAMES);
        let (subject, sides) = match (&outline.series[0].whole.sides()[..], run::samples(run)) {
            ([baseline, candidate], Some([of_baseline, of_candidate])) => (
                format!("{scores} on two samples"),
                vec![
                    ("Baseline", sample(&of_baseline, baseline)),
                    ("Candidate", sample(&of_candidate, candidate)),
                ],
            ),
            ([baseline, _], _) => {
                let baseline = words::name(&baseline.score);
                let role = if outline.series.len() == 1 { "Candidate" } else { "Candidates" };
                (
                    format!("{role} {scores} against baseline {baseline}"),
                    vec![("Baseline", baseline), (role, scores)],
                )
            }
            _ => (scores, Vec::new()),
        };
        let (title, subtitle) = match run.title.as_deref().filter(|title| !title.trim().is_empty()) {
            Some(title) => (words::shortened(title, LONGEST_NOTE), Some(subject)),
            None => (subject, None),
        };
        Self {
            title,
            subtitle,
            sides,
            summary: summary(outline),
            run: run::description(run).map(|run| words::shortened(&run, LONGEST_NOTE)),
            notes: notes(&outline.models),
        }
    }
}

fn sample(source: &str, result: &Evaluation) -> String {
    format!(
        "{} ({}: {})",
        words::shortened(source, LONGEST_NOTE),
        counted(result.rows, "row"),
        classes(result)
    )
}

fn classes(result: &Evaluation) -> String {
    format!("{} positive, {} negative", numbers::count(result.positives), numbers::count(result.negatives))
}

fn summary<T: Sided>(outline: &Outline<T>) -> Vec<String> {
    let (report, first) = (outline.report, outline.models[0].result);
    let question = question_of(report);
    let read = numbers::rows_from_files(report.rows, report.files);
    let read = if report.run.has_two_samples() { read } else { format!("{read}: {}", classes(first)) };
    let unit = unit::sentence(report, first);
    let sentences = [
        Some(format!("{read}.")),
        (report.rows_dropped > 0)
            .then(|| format!("{} dropped for missing values.", counted(report.rows_dropped, "row"))),
        run::joined(report),
        Some(words::what_cells_count(report)),
        run::direction(&report.run),
        question
            .cost_fp
            .zip(question.cost_fn)
            .map(|(of_fp, of_fn)| format!("A false positive costs {of_fp}, and a false negative {of_fn}.")),
        (report.method == Method::Binned).then(|| {
            "Binned method: ~ marks an estimate, and so are the best thresholds. Confusion counts are exact."
                .to_owned()
        }),
        report.confidence.map(|level| format!("Ranges are {}s.", numbers::interval_heading(level))),
        unit.map(|unit| words::shortened(&unit, LONGEST_NOTE)),
    ];
    sentences.into_iter().flatten().collect()
}

/// A note that holds for every model is given once.
fn notes(models: &[Model]) -> Vec<String> {
    let is_shared = |note: &&String| models.iter().all(|model| model.result.notes.contains(note));
    let shared = models[0].result.notes.iter().filter(is_shared).cloned();
    let own = models.iter().flat_map(|model| {
        let notes = model.result.notes.iter().filter(|note| !is_shared(note));
        notes.map(|note| format!("{}: {note}", model.name))
    });
    words::first_few(shared.chain(own).map(|note| words::shortened(&note, LONGEST_NOTE)), MOST_NOTES)
}
