//! The report of `compare`. Differences and their intervals come first: on many rows every p is small.

use std::fmt::Display;
use std::io::Write;

use bineval_model::{Comparison, Delta, Gated, Metric, MetricTable, Report, Slice};

use super::better::{self, BetterModel};
use super::gates::Named;
use super::{gates, records, result, slices, unit};
use crate::output::{Block, Cell, Printable, Record, Table, numbers, write_json_report};

impl Printable for Report<Comparison> {
    fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = gates::opening(&self.results);
        let unit = self.results.first().and_then(|whole| unit::sentence(self, &whole.baseline));
        blocks.push(super::summary(self, unit, ""));
        let level = self.confidence.unwrap_or_default();
        for (whole, parts) in slices::by_score(&self.results, |result| &result.slice) {
            let at_threshold =
                format!("At threshold {}", numbers::exact(whole.baseline.thresholds[0].threshold));
            blocks.extend([
                result::title(&whole.name(), &whole.baseline),
                differences("Metric", whole.deltas(), &whole.slice, level),
                differences(&at_threshold, whole.rate_deltas(), &whole.slice, level),
                gates::table(whole, parts),
            ]);
            blocks.extend(slice_tables(whole, parts, level));
            for (role, model) in [("Baseline", &whole.baseline), ("Candidate", &whole.candidate)] {
                blocks.push(Block::Title(format!("{role}: {}", model.score)));
                blocks.extend(result::blocks(model, self.confidence));
            }
        }
        blocks
    }

    fn write_json(&self, threads: usize, output: &mut impl Write) -> anyhow::Result<()> {
        write_json_report(self, threads, output)
    }

    fn sheet(&self) -> Table<'_> {
        Table::of_records(|| self.results.iter().flat_map(|result| sheet_rows(self, result)))
    }

    fn asides(&self) -> Vec<String> {
        super::dropped(self).into_iter().collect()
    }

    fn failure(&self) -> Option<String> {
        super::failure(self, gates::failures(&self.results))
    }
}

fn differences<M: MetricTable + Display>(
    heading: &str,
    deltas: impl Iterator<Item = (M, Option<Delta>)>,
    slice: &Slice,
    level: f64,
) -> Block<'static> {
    Block::Table(Table::of_lines(deltas.map(|(metric, delta)| {
        let z = delta.and_then(|delta| delta.z);
        Record::new()
            .with(heading, Cell::text(metric))
            .and(difference("Difference", delta, level))
            .with("Better is", Cell::text(better::direction(metric).unwrap_or_default()))
            .with("Better model", better_model(metric, delta, slice, level))
            .with("z", z.map_or(Cell::Blank, |z| Cell::Figure(format!("{z:.2}"))))
            .with("p", p_value(delta.and_then(|delta| delta.p)))
    })))
}

fn difference(heading: impl ToString, delta: Option<Delta>, level: f64) -> Record {
    let figure = |text: Option<String>| text.map_or(Cell::Metric(None), Cell::Figure);
    let interval =
        |delta: Delta| figure(delta.interval.map(|ends| numbers::interval(ends, numbers::difference)));
    Record::new()
        .with(heading, figure(delta.map(|delta| numbers::difference(delta.value))))
        .with(numbers::interval_heading(level), delta.map_or(Cell::Blank, interval))
}

fn p_value(p: Option<f64>) -> Cell {
    p.map(numbers::p_value).map_or(Cell::Blank, Cell::Figure)
}

fn better_model(metric: impl MetricTable, delta: Option<Delta>, slice: &Slice, level: f64) -> Cell {
    let better = delta.and_then(|delta| BetterModel::of(metric, delta, slice, level));
    Cell::text(better.map_or("", BetterModel::word))
}

fn slice_tables<'a>(whole: &Comparison, parts: &'a [Comparison], level: f64) -> Vec<Block<'a>> {
    let has_log_loss = parts.iter().any(|part| part.delta(Metric::LogLoss).is_some());
    let shown: Vec<_> = [Metric::RocAuc].into_iter().chain(has_log_loss.then_some(Metric::LogLoss)).collect();
    let has_remarks = parts.iter().any(|part| result::why_no_auc(&part.baseline).is_some());
    let line = move |part: &Comparison| {
        let differences = shown.iter().map(|&metric| {
            let delta = part.delta(metric);
            difference(metric, delta, level)
                .with("q", p_value(delta.and_then(|delta| delta.q)))
                .with("Better", better_model(metric, delta, &part.slice, level))
        });
        slices::sizes(&part.baseline)
            .and(differences.collect())
            .and(gates::columns(&part.verdicts()))
            .and(slices::remark(has_remarks, result::why_no_auc(&part.baseline)))
    };
    let mut blocks = slices::tables(&whole.name(), "the difference in each", parts, |part| &part.slice, line);
    blocks.extend((!parts.is_empty()).then(|| Block::Lines(vec![better::rule_for_slices(level)])));
    blocks
}

fn sheet_rows<'a>(
    report: &Report<Comparison>,
    result: &'a Comparison,
) -> impl Iterator<Item = Record> + use<'a> {
    let baseline = &result.baseline;
    let candidate = &result.candidate;
    let shared = Record::new()
        .with("baseline", Cell::text(&baseline.score))
        .with("candidate", Cell::text(&candidate.score))
        .and(records::slice(&result.slice))
        .and(records::counts(baseline))
        .and(unit::record(report, baseline))
        .and(result.deltas().map(|(metric, delta)| records::delta(metric.name(), delta)).collect());
    // They are of the first threshold, so only its row takes them.
    let mut of_rates: Record =
        result.rate_deltas().map(|(metric, delta)| records::delta(metric.name(), delta)).collect();
    baseline.thresholds.iter().zip(&candidate.thresholds).map(move |(old, new)| {
        (shared.clone())
            .and(std::mem::take(&mut of_rates))
            .and(records::evaluation(baseline, old).under("baseline"))
            .and(records::evaluation(candidate, new).under("candidate"))
            .and(records::gates(&result.verdicts()))
    })
}
