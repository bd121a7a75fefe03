//! The report of `discover`: each finding in words, with the usual metrics of its rows.

use bineval_model::{Evaluation, Finding, Report, question_of};

use super::{records, result, run, slices};
use crate::output::numbers::{self, counted};
use crate::output::{Block, Cell, Printable, Record, Table};

/// The first columns of the sheet, which it has even without findings.
const COLUMNS: [&str; 7] = ["finding", "rows", "effect", "se", "z", "rest_effect", "where"];

impl Printable for Report<Finding> {
    fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = Vec::from_iter(run::title(&self.run));
        blocks.push(run::summary(self, Some(unit(self)), ""));
        blocks.push(Block::Lines(vec![outcome(self)]));
        for (place, finding) in self.results.iter().enumerate() {
            blocks.push(Block::Title(format!("{}. {}", place + 1, subject(finding))));
            blocks.push(Block::Lines(vec![size(self, finding), effect(finding), selection(finding)]));
            blocks.push(Block::Table(metrics(finding)));
        }
        blocks
    }

    fn sheet(&self) -> Table<'_> {
        if self.results.is_empty() {
            return Table::new(COLUMNS, Vec::<Vec<Cell>>::new());
        }
        Table::of_records(|| self.results.iter().zip(1..).map(|(finding, number)| sheet_row(finding, number)))
    }

    fn asides(&self) -> Vec<String> {
        run::asides(self)
    }

    fn failure(&self) -> Option<String> {
        super::failure(self, self.results.iter().map(|finding| format!("found {}", subject(finding))))
    }
}

fn unit(report: &Report<Finding>) -> String {
    match &report.cluster {
        Some(column) => format!("Tests take the clusters of the column {column} as independent."),
        None => "Tests take rows as independent. If users repeat, give their column to the cluster option."
            .to_owned(),
    }
}

fn outcome(report: &Report<Finding>) -> String {
    let found = match report.results.len() {
        0 => "No finding".to_owned(),
        count => counted(count as u64, "finding"),
    };
    let margin = question_of(report).margin.filter(|&margin| margin > 0.0);
    format!(
        "{found} among {} tested{}, at a level of {} for all of them together.",
        counted(report.segments_tested.unwrap_or_default(), "segment"),
        margin.map_or(String::new(), |margin| format!(" for an effect past {margin}")),
        numbers::percent(report.confidence.unwrap_or_default()),
    )
}

/// Such as `new is worse than old where country=BR`.
fn subject(finding: &Finding) -> String {
    let model = result::short_name(finding.report.model());
    let fault = match finding.report.baseline() {
        Some(baseline) => format!("{model} is worse than {}", result::short_name(baseline)),
        None if finding.effect > 0.0 => format!("{model} is too high"),
        None => format!("{model} is too low"),
    };
    match finding.slice.is_whole() {
        true => format!("{fault} on the whole population"),
        false => slices::subject_at_length(&fault, &finding.slice),
    }
}

fn size(report: &Report<Finding>, finding: &Finding) -> String {
    let percent = 100.0 * (finding.rows as f64) / (report.rows as f64);
    let share = if percent < 0.01 { "under 0.01%".to_owned() } else { format!("{percent:.2}%") };
    format!(
        "It has {}, {share} of all: {}.",
        counted(finding.rows, "row"),
        result::classes(finding.report.model())
    )
}

fn effect(finding: &Finding) -> String {
    let measure = match finding.report.baseline() {
        Some(_) => "The change in log loss",
        None => "The mean probability less the share of positives",
    };
    let rest = finding
        .rest_effect
        .map(|rest| format!(", and {} in the rest of the data", numbers::difference(rest)));
    format!(
        "{measure} is {} here (standard error {}, z {:.1}){}.",
        numbers::difference(finding.effect),
        numbers::metric(Some(finding.se)),
        finding.z,
        rest.unwrap_or_default(),
    )
}

fn selection(finding: &Finding) -> String {
    match finding.conditions.is_empty() {
        true => "Its rows are all the rows.".to_owned(),
        false => format!("Its rows: {}", as_flags(&finding.conditions)),
    }
}

/// Quoted for a POSIX shell.
fn as_flags(conditions: &[String]) -> String {
    let flag = |condition: &String| format!("--where '{}'", condition.replace('\'', r"'\''"));
    conditions.iter().map(flag).collect::<Vec<String>>().join(" ")
}

fn metrics(finding: &Finding) -> Table<'static> {
    let models: Vec<&Evaluation> =
        finding.report.baseline().into_iter().chain([finding.report.model()]).collect();
    let shown = result::metrics_in_a_line(&models);
    Table::of_lines(models.iter().map(|model| {
        Record::new()
            .with("Score", Cell::Text(result::short_name(model)))
            .and(result::in_a_line(model, &shown, None))
    }))
}

/// Those that the search gives, under their names in JSON.
pub(crate) fn figures(finding: &Finding) -> Record {
    Record::new()
        .with("rows", Cell::Count(finding.rows))
        .with("effect", Cell::Metric(Some(finding.effect)))
        .with("se", Cell::Metric(Some(finding.se)))
        .with("z", Cell::Metric(Some(finding.z)))
        .with("rest_effect", Cell::Metric(finding.rest_effect))
}

fn sheet_row(finding: &Finding, number: u64) -> Record {
    let of_model = |model: &Evaluation| {
        let metrics = model.metrics().map(|(metric, value)| (metric.name(), Cell::Metric(value.ok())));
        Record::new().with("score", Cell::text(&model.score)).with_all(metrics)
    };
    let model = finding.report.model();
    let models = match finding.report.baseline() {
        Some(baseline) => of_model(baseline).under("baseline").and(of_model(model).under("candidate")),
        None => of_model(model),
    };
    Record::new()
        .with("finding", Cell::Count(number))
        .and(figures(finding))
        .with("where", Cell::Text(finding.conditions.join(" and ")))
        .and(records::slice(&finding.slice))
        .with("positives", Cell::Count(model.positives))
        .with("negatives", Cell::Count(model.negatives))
        .and(models)
}
