//! The report of `eval`: for each score, the whole population in full and a line for each slice.

use std::io::Write;

use bineval_model::{Evaluation, Gated, Metric, PointMetric, Report};

use super::{entry_of, gates, interval_column, records, result, slices, unit};
use crate::output::{Block, Cell, Printable, Record, Table, numbers, write_json_report};

const BINNED: &str = "~ marks an estimate, and so are the best thresholds. Confusion counts are exact.";

/// The metrics on a slice's line, with headings no wider than they have to be.
const OF_A_SLICE: [(Metric, &str); 6] = [
    (Metric::RocAuc, "ROC AUC"),
    (Metric::Gauc, "GAUC"),
    (Metric::GaucCoverage, "Coverage"),
    (Metric::AveragePrecision, "Avg prec."),
    (Metric::LogLoss, "Log loss"),
    (Metric::CalibrationRatio, "Cal. ratio"),
];

impl Printable for Report {
    fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = gates::opening(&self.results);
        let unit = self.results.first().and_then(|whole| unit::sentence(self, whole));
        blocks.push(super::summary(self, unit, BINNED));
        for (whole, parts) in slices::by_score(&self.results, |result| &result.slice) {
            blocks.push(result::title(&whole.score, whole));
            blocks.extend(result::blocks(whole, self.confidence));
            blocks.push(gates::table(whole, parts));
            blocks.extend(slice_tables(whole, parts, self.confidence));
        }
        blocks
    }

    fn write_json(&self, threads: usize, output: &mut impl Write) -> anyhow::Result<()> {
        write_json_report(self, threads, output)
    }

    fn sheet(&self) -> Table<'_> {
        Table::of_records(|| {
            self.results.iter().flat_map(|result| {
                result.thresholds.iter().map(|point| {
                    Record::new()
                        .with("score", Cell::text(&result.score))
                        .and(records::slice(&result.slice))
                        .and(records::counts(result))
                        .and(unit::record(self, result))
                        .and(records::evaluation(result, point))
                        .and(records::gates(&result.verdicts()))
                })
            })
        })
    }

    fn asides(&self) -> Vec<String> {
        super::dropped(self).into_iter().collect()
    }

    fn failure(&self) -> Option<String> {
        super::failure(self, gates::failures(&self.results))
    }
}

fn slice_tables<'a>(whole: &Evaluation, parts: &'a [Evaluation], level: Option<f64>) -> Vec<Block<'a>> {
    let is_shown =
        |metric| metric == Metric::RocAuc || parts.iter().any(|part| part.metric(metric).is_some());
    let shown: Vec<_> = OF_A_SLICE.into_iter().filter(|&(metric, _)| is_shown(metric)).collect();
    let is_binned = whole.is_approximate(Metric::Gini);
    let has_remarks = parts.iter().any(|part| result::why_no_auc(part).is_some());
    let line = move |part: &Evaluation| {
        let metrics = shown.iter().map(|&(metric, heading)| {
            let level = level.filter(|_| metric == Metric::RocAuc);
            let bounds = (is_binned && metric == Metric::RocAuc).then(|| {
                let ends = part.bounds(metric).map(|bounds| numbers::bounds(bounds).map(Cell::Figure));
                ["at least", "at most"].into_iter().zip(ends.unwrap_or([Cell::Blank, Cell::Blank]))
            });
            let interval = part.metric(metric).and(entry_of(metric, part.intervals()));
            Record::new()
                .with(heading, result::metric_cell(part, metric))
                .with_all(bounds.into_iter().flatten())
                .and(interval_column(level, interval))
        });
        let rates = [PointMetric::Precision, PointMetric::Recall]
            .map(|metric| (metric, Cell::Metric(part.thresholds[0].metric(metric))));
        slices::sizes(part)
            .and(metrics.collect())
            .with_all(rates)
            .and(gates::columns(&part.verdicts()))
            .and(slices::remark(has_remarks, result::why_no_auc(part)))
    };
    let legend =
        format!("precision and recall at threshold {}", numbers::exact(whole.thresholds[0].threshold));
    slices::tables(&whole.score, &legend, parts, |part| &part.slice, line)
}
