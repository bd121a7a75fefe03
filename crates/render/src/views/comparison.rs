//! The report of `compare`. Differences and their intervals come first: on many rows every p is small.

use std::io::Write;

use bineval_model::{Comparison, Delta, Gated, Metric, Report};

use super::gates::Named;
use super::{gates, is_higher_better, records, result, slices};
use crate::output::{Block, Cell, Printable, Record, Table, numbers, write_json_report};

impl Printable for Report<Comparison> {
    fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = gates::opening(&self.results);
        blocks.push(super::summary(self, ""));
        let heading = self.confidence.map(numbers::interval_heading).unwrap_or_default();
        for (whole, parts) in slices::by_score(&self.results, |result| &result.slice) {
            blocks.push(result::title(&whole.name(), &whole.baseline));
            blocks.extend([differences(whole, &heading), gates::table(whole, parts)]);
            blocks.extend(slice_tables(whole, parts, &heading));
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
        Table::of_records(|| self.results.iter().flat_map(sheet_rows))
    }

    fn asides(&self) -> Vec<String> {
        super::dropped(self).into_iter().collect()
    }

    fn failure(&self) -> Option<String> {
        super::failure(self, gates::failures(&self.results))
    }
}

fn differences(result: &Comparison, interval_heading: &str) -> Block<'static> {
    Block::Table(Table::of_lines(result.deltas().map(|(metric, delta)| {
        let direction = if is_higher_better(metric) { "higher" } else { "lower" };
        let z = delta.as_ref().and_then(|delta| delta.z);
        Record::new()
            .with("Metric", Cell::text(metric))
            .and(difference("Difference", interval_heading, delta.as_ref()))
            .with("Better is", Cell::text(direction))
            .with("Better model", Cell::text(better_model(metric, delta.as_ref())))
            .with("z", z.map_or(Cell::Blank, |z| Cell::Figure(format!("{z:.2}"))))
            .with("p", p_value(delta.as_ref()))
    })))
}

fn difference(heading: &str, interval_heading: &str, delta: Option<&Delta>) -> Record {
    let figure = |text: Option<String>| text.map_or(Cell::Metric(None), Cell::Figure);
    let interval =
        |delta: &Delta| figure(delta.interval.map(|ends| numbers::interval(ends, numbers::difference)));
    Record::new()
        .with(heading, figure(delta.map(|delta| numbers::difference(delta.value))))
        .with(interval_heading, delta.map_or(Cell::Blank, interval))
}

fn p_value(delta: Option<&Delta>) -> Cell {
    delta.and_then(|delta| delta.p).map(numbers::p_value).map_or(Cell::Blank, Cell::Figure)
}

/// A model is named only if the whole interval is on its side.
fn better_model(metric: Metric, delta: Option<&Delta>) -> &'static str {
    let Some(interval) = delta.and_then(|delta| delta.interval) else { return "" };
    match (interval.low > 0.0, interval.high < 0.0) {
        (false, false) if interval.low == interval.high => "neither",
        (false, false) => "unclear",
        (is_higher, _) if is_higher == is_higher_better(metric) => "candidate",
        _ => "baseline",
    }
}

fn slice_tables<'a>(whole: &Comparison, parts: &'a [Comparison], interval_heading: &str) -> Vec<Block<'a>> {
    let interval_heading = interval_heading.to_owned();
    let has_log_loss = parts.iter().any(|part| part.delta(Metric::LogLoss).is_some());
    let shown: Vec<_> = [Metric::RocAuc].into_iter().chain(has_log_loss.then_some(Metric::LogLoss)).collect();
    let has_remarks = parts.iter().any(|part| result::why_no_auc(&part.baseline).is_some());
    let line = move |part: &Comparison| {
        let differences = shown.iter().map(|&metric| {
            let delta = part.delta(metric);
            difference(&metric.to_string(), &interval_heading, delta.as_ref())
                .with("Better", Cell::text(better_model(metric, delta.as_ref())))
        });
        slices::sizes(&part.baseline)
            .and(differences.collect())
            .and(gates::columns(&part.verdicts()))
            .and(slices::remark(has_remarks, result::why_no_auc(&part.baseline)))
    };
    slices::tables(&whole.name(), "the difference in each", parts, |part| &part.slice, line)
}

fn sheet_rows(result: &Comparison) -> impl Iterator<Item = Record> {
    let baseline = &result.baseline;
    let candidate = &result.candidate;
    let deltas = result.deltas().map(|(metric, delta)| {
        let (value, interval, z, p) = delta
            .map_or((None, None, None, None), |delta| (Some(delta.value), delta.interval, delta.z, delta.p));
        let test = Record::new().with("z", Cell::Metric(z)).with("p", Cell::Metric(p));
        records::estimate(metric.name(), value, Some(interval)).and(test.under(metric.name()))
    });
    let shared = Record::new()
        .with("baseline", Cell::text(&baseline.score))
        .with("candidate", Cell::text(&candidate.score))
        .and(records::slice(&result.slice))
        .and(records::counts(baseline))
        .and(Record::from_iter(deltas).under("delta"));
    baseline.thresholds.iter().zip(&candidate.thresholds).map(move |(old, new)| {
        (shared.clone())
            .and(records::evaluation(baseline, old).under("baseline"))
            .and(records::evaluation(candidate, new).under("candidate"))
            .and(records::gates(&result.verdicts()))
    })
}
