//! What a report is of, in words.

use bineval_model::{Method, Report, Run, Unmatched, question_of};

use super::{asked, first_few};
use crate::output::numbers::{self, counted};
use crate::output::{Block, shortened};

/// A shell's glob may have become thousands of inputs. JSON has them all.
const INPUTS_SHOWN: usize = 5;

/// One sentence, such as `Inputs: a.csv; label: y; where: age>=18`, unless there is nothing to say.
pub(crate) fn description(run: &Run) -> Option<String> {
    let rate = |rate: Option<f64>| rate.map(|rate| rate.to_string()).unwrap_or_default();
    let parts = [
        ("inputs", listed(&run.inputs)),
        ("join", listed(&run.join)),
        ("on", if run.on_position { "position".to_owned() } else { run.on.join(", ") }),
        ("label", run.label.clone().unwrap_or_default()),
        ("events", run.events.clone().unwrap_or_default()),
        ("trials", run.trials.clone().unwrap_or_default()),
        ("positive", run.positive.clone().unwrap_or_default()),
        ("weight", run.weight.clone().unwrap_or_default()),
        ("negative rate", rate(run.negative_rate)),
        ("negative rate in training", rate(run.train_negative_rate)),
        ("cost of a false positive", run.cost_fp_column.clone().unwrap_or_default()),
        ("cost of a false negative", run.cost_fn_column.clone().unwrap_or_default()),
        ("where", run.filters.join(" and ")),
        ("against", listed(&run.against)),
        ("against where", run.against_filters.join(" and ")),
    ];
    let parts = parts.iter().filter(|(_, value)| !value.is_empty());
    let mut sentence = parts.map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join("; ");
    sentence.get_mut(..1)?.make_ascii_uppercase();
    Some(format!("{sentence}; bineval {}", run.version))
}

fn listed(inputs: &[String]) -> String {
    let name = |input: &String| if input == "-" { "standard input".to_owned() } else { input.clone() };
    first_few(inputs.iter().map(name), INPUTS_SHOWN).join(", ")
}

/// The rows of the baseline and those of the candidate, where they are two samples.
pub(crate) fn samples(run: &Run) -> Option<[String; 2]> {
    let sample = |inputs: &[String], filters: &[String]| {
        let rows = if inputs.is_empty() { "the rows".to_owned() } else { listed(inputs) };
        if filters.is_empty() { rows } else { format!("{rows} where {}", filters.join(" and ")) }
    };
    let against = if run.against.is_empty() { &run.inputs } else { &run.against };
    run.has_two_samples().then(|| [sample(against, &run.against_filters), sample(&run.inputs, &run.filters)])
}

/// The [`facts`], and the `unit` of any intervals. `caveat` says what the binned method means for this report.
pub(super) fn summary<T>(report: &Report<T>, unit: Option<String>, caveat: &str) -> Block<'static> {
    let caveat = (report.method == Method::Binned).then(|| format!("Binned method: {caveat}"));
    Block::Lines(facts(report).into_iter().chain(past_top(report)).chain(unit).chain(caveat).collect())
}

pub(super) fn title(run: &Run) -> Option<Block<'static>> {
    run.title.clone().map(Block::Title)
}

/// What was read, how its numbers are to be taken, and how many slices are hidden.
pub(crate) fn facts<T>(report: &Report<T>) -> Vec<String> {
    let cells = match report.weighted {
        true => format!("cells are sums of {}, not numbers of rows", weight(&report.run)),
        false => "cells count rows".to_owned(),
    };
    let mut read = numbers::rows_from_files(report.rows, report.files);
    if !report.tables.is_empty() {
        read += &format!(
            " ({})",
            first_few(report.tables.iter().map(ToString::to_string), INPUTS_SHOWN).join(", ")
        );
    }
    let adapter = report.adapter.as_ref().map(|adapter| format!("counted on {adapter}"));
    let read = Vec::from_iter([Some(read), dropped(report), adapter, Some(cells)].into_iter().flatten());
    let question = question_of(report);
    let limits =
        first_few(question.at.iter().chain(question.all_gates()).filter_map(|text| limit(report, text)), 3);
    let sentences = [Some(read.join("; ")), description(&report.run), joined(report), direction(&report.run)];
    sentences.into_iter().flatten().chain(limits).chain(hidden(report)).collect()
}

/// A state does not keep the name of its weights.
fn weight(run: &Run) -> String {
    match (&run.weight, run.negative_rate) {
        (Some(column), _) => format!("the weight {}", shortened(column)),
        (None, Some(_)) => "sampling weights".to_owned(),
        (None, None) => "the saved weights".to_owned(),
    }
}

/// A limit on a cell reads as a number of rows, which with weights it is not.
pub(super) fn limit<T>(report: &Report<T>, text: &str) -> Option<String> {
    (report.weighted && asked::mentions_a_cell(text))
        .then(|| format!("In \"{text}\", a cell is a sum of {}, not a number of rows.", weight(&report.run)))
}

pub(crate) fn direction(run: &Run) -> Option<String> {
    let scores =
        first_few(run.lower_is_positive.iter().map(|score| shortened(score)), INPUTS_SHOWN).join(", ");
    (!run.lower_is_positive.is_empty()).then(|| {
        format!("Lower is positive for {scores}: a row is predicted positive at or below a threshold.")
    })
}

/// What became of the rows of a join.
pub(crate) fn joined<T>(report: &Report<T>) -> Option<String> {
    let counts = report.join?;
    let fate = match report.run.unmatched.filter(|_| counts.unmatched > 0) {
        Some(Unmatched::Drop) => " and left out",
        Some(Unmatched::Negative) => " and taken as negative",
        _ => "",
    };
    Some(format!(
        "Join: {} matched; {} unmatched{fate}; {} unmatched on the joined side.",
        counted(counts.matched, "row"),
        numbers::count(counts.unmatched),
        numbers::count(counts.unmatched_right),
    ))
}

fn dropped<T>(report: &Report<T>) -> Option<String> {
    (report.rows_dropped > 0)
        .then(|| format!("{} dropped for missing values", counted(report.rows_dropped, "row")))
}

fn hidden<T>(report: &Report<T>) -> Option<String> {
    let slices = counted(report.slices_hidden.filter(|&hidden| hidden > 0)?, "slice");
    Some(format!("Hidden, and not judged: {slices} with {}.", too_few_rows(report)))
}

/// A report that was read from JSON does not say how few.
pub(crate) fn too_few_rows<T>(report: &Report<T>) -> String {
    let least = question_of(report).min_rows;
    least.map_or("too few rows".to_owned(), |least| format!("fewer than {}", counted(least, "row")))
}

fn past_top<T>(report: &Report<T>) -> Option<String> {
    let top = counted(question_of(report).top.filter(|_| !report.past_top.is_empty())? as u64, "slice");
    let judged = if report.passed.is_some() { ", but judged" } else { "" };
    let results = counted(report.past_top.len() as u64, "result");
    Some(format!("Not listed{judged}: {results} past the first {top} of each slicing."))
}

/// What CSV has no place for.
pub(super) fn asides<T>(report: &Report<T>) -> Vec<String> {
    let has_unmatched = report.join.is_some_and(|counts| counts.unmatched > 0 || counts.unmatched_right > 0);
    let unmatched = joined(report).filter(|_| has_unmatched);
    [dropped(report), unmatched, hidden(report), past_top(report)].into_iter().flatten().collect()
}
