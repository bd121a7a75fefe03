//! The report of `eval`: the whole population under every score, and then a line for each slice.

use std::io::Write;

use bineval_model::{Evaluation, Gated, Metric, MetricTable, PointMetric, Report, question_of};

use super::asked::Asked;
use super::slices::{OfScore, Order};
use super::wholes::Wholes;
use super::{entry_of, gates, interval_column, points, records, result, run, slices, unit};
use crate::output::{Block, Cell, Printable, Record, Table, numbers, write_json_report};

const BINNED: &str = "~ marks an estimate, and so are the best thresholds. Confusion counts are exact.";

impl Printable for Report {
    fn blocks(&self) -> Vec<Block<'_>> {
        let scores = slices::by_score(self, Evaluation::slice);
        let results = Vec::from_iter(scores.iter().map(|score| score.whole));
        let Some(first) = results.first() else { return Vec::new() };
        let mut blocks = gates::opening(self);
        blocks.push(run::summary(self, unit::sentence(self, first), BINNED));
        let names = Vec::from_iter(results.iter().map(|whole| result::short_name(whole)));
        let all_names = super::first_few(names.iter().cloned(), 6).join(", ");
        blocks.push(Block::Title(format!("{all_names}: {}", result::classes(first))));
        blocks.push(gates::table(self, &scores));
        blocks.extend(Wholes { names, results, asked: Asked(question_of(self)) }.blocks());
        blocks.extend(scores.iter().flat_map(|score| slice_tables(self, score)));
        blocks
    }

    fn write_json(&self, threads: usize, output: &mut impl Write) -> anyhow::Result<()> {
        write_json_report(self, threads, output)
    }

    fn sheet(&self) -> Table<'_> {
        Table::of_records(|| self.results.iter().flat_map(|result| sheet_rows(self, result)))
    }

    fn frame(&self) -> Table<'_> {
        let row =
            |result| sheet_rows(self, result).take(1).chain([records::further_thresholds(result)]).collect();
        Table::of_records(move || self.results.iter().map(row))
    }

    fn asides(&self) -> Vec<String> {
        run::asides(self)
    }

    fn failure(&self) -> Option<String> {
        super::failure(self, gates::failures(self))
    }
}

fn sheet_rows<'a>(report: &'a Report, result: &'a Evaluation) -> impl Iterator<Item = Record> {
    result.thresholds.iter().map(|point| {
        Record::new()
            .with("score", Cell::text(&result.score))
            .and(records::slice(&result.slice))
            .and(records::counts(result))
            .and(unit::record(report, result.clusters))
            .and(records::evaluation(&report.run, result, point))
            .and(records::gates(report, result))
            .and(records::direction(&report.run, &result.score))
            .and(records::cells(report))
    })
}

fn slice_tables<'a>(report: &'a Report, score: &OfScore<'a, Evaluation>) -> Vec<Block<'a>> {
    let (whole, level, asked) = (score.whole, report.confidence, Asked(question_of(report)));
    let order = Order::of(report);
    let rates_at = asked.rates_of_slices(whole);
    let mut rates = Vec::new();
    if asked.wants_thresholds(&[whole]) {
        rates.extend([PointMetric::Precision, PointMetric::Recall]);
        rates.extend(asked.0.cost_fp.map(|_| PointMetric::Cost));
    }
    let threshold = numbers::exact(whole.thresholds[0].threshold);
    let of_rates = (!rates.is_empty()).then(|| format!("precision and recall at threshold {threshold}"));
    let legend = Vec::from_iter([order.legend(), asked.legend(), of_rates].into_iter().flatten());

    let mut metrics = result::metrics_in_a_line(&[whole]);
    // Operating points need the width.
    metrics.retain(|(metric, _)| {
        rates_at.is_empty() || ![Metric::AveragePrecision, Metric::LogLoss].contains(metric)
    });
    let key = Metric::ALL.iter().copied().find(|metric| order.name() == Some(metric.name()));
    let is_new = |key: &Metric| metrics.iter().all(|(metric, _)| metric != key);
    if let Some(key) = key.filter(is_new) {
        metrics.insert(0, (key, key.name()));
    }
    let heading_at = |&(index, rate): &(usize, PointMetric)| format!("at.{index}.{}", rate.name());
    let order = order.without_column_if(|name| {
        key.is_some()
            || ["rows", "positives"].contains(&name)
            || rates_at.iter().any(|at| heading_at(at) == name)
    });

    let has_remarks = score.parts.iter().any(|part| result::why_no_auc(part).is_some());
    let line = move |part: &Evaluation| {
        let at = rates_at.iter().map(|at @ &(index, rate)| {
            let point = part.at[index].as_ref();
            let level = level.filter(|_| rate == PointMetric::Recall && part.at.len() == 1);
            let interval = point.and_then(|point| entry_of(rate, point.intervals()));
            Record::new()
                .with(heading_at(at), points::metric_cell(point, rate))
                .and(interval_column(level, interval))
        });
        slices::sizes(part)
            .and(order.column(part))
            .and(result::in_a_line(part, &metrics, level))
            .and(at.collect())
            .with_all(rates.iter().map(|&rate| (rate, points::metric_cell(part.thresholds.first(), rate))))
            .and(gates::columns(&part.verdicts()))
            .and(slices::remark(has_remarks, result::why_no_auc(part)))
    };
    score.tables(&result::short_name(whole), &legend, line, gates::has_failed)
}
