//! The differences of a comparison, for people. Their sizes and intervals come first: on many rows every p is small.

use std::fmt::Display;

use bineval_model::{
    Comparison, Delta, Evaluation, Gated, Metric, MetricTable, Point, PointMetric, Report, Slice, question_of,
};

use super::asked::Asked;
use super::better::{self, BetterModel};
use super::gates::Named;
use super::slices::{OfScore, Order};
use super::{gates, points, result, slices};
use crate::output::{Block, Cell, Record, Table, numbers};

pub(super) struct Differences<'a>(pub(super) &'a Report<Comparison>);

impl<'a> Differences<'a> {
    fn level(&self) -> f64 {
        self.0.confidence.unwrap_or_default()
    }

    fn asked(&self) -> Asked<'a> {
        Asked(question_of(self.0))
    }

    /// A line for each candidate, the best first. Scores on two samples are no rivals, so they are not ranked.
    pub(super) fn ranking(&self, scores: &[OfScore<Comparison>]) -> Vec<Block<'static>> {
        if scores.len() < 2 || self.0.run.has_two_samples() {
            return Vec::new();
        }
        let auc = |score: &OfScore<Comparison>| score.whole.candidate.metric(Metric::RocAuc).unwrap_or(-1.0);
        let mut ranked = Vec::from_iter(scores);
        ranked.sort_by(|one, other| auc(other).total_cmp(&auc(one)));
        let has_log_loss = scores.iter().any(|score| score.whole.delta(Metric::LogLoss).is_some());
        let line = |score: &&OfScore<Comparison>| {
            let whole = score.whole;
            let of_metric = |metric| {
                let delta = whole.delta(metric);
                Record::new()
                    .with(metric, result::metric_cell(&whole.candidate, metric))
                    .with("Difference", difference(delta))
                    .and(interval(delta, self.level()))
                    .with("Better", better_model(metric, delta, &whole.slice, self.level()))
            };
            let has_failed = score.parts.iter().chain(score.past_top).chain([whole]).any(gates::has_failed);
            // Equal candidates share a rank.
            let rank = ranked.partition_point(|other| auc(other) > auc(score)) + 1;
            Record::new()
                .with("Candidate", Cell::Text(result::short_name(&whole.candidate)))
                .with("Rank", Cell::Count(rank as u64))
                .with_all(self.0.passed.map(|_| ("Gates", Cell::text(gates::word(!has_failed)))))
                .and(of_metric(Metric::RocAuc))
                .and(if has_log_loss { of_metric(Metric::LogLoss) } else { Record::new() })
        };
        let baseline = result::short_name(&scores[0].whole.baseline);
        let title =
            format!("{} candidates by ROC AUC, each minus {baseline}", numbers::count(scores.len() as u64));
        vec![Block::Title(title), Block::Table(Table::of_lines(ranked.iter().map(line)))]
    }

    pub(super) fn of_whole(&self, whole: &Comparison) -> Vec<Block<'static>> {
        use PointMetric::*;
        let sides = [&whole.baseline, &whole.candidate];
        let shown = sides.map(|side| result::metrics_shown(&[side], self.asked()));
        let of_metrics = whole
            .deltas()
            .filter(|(metric, _)| shown.iter().all(|of_side| of_side.contains(metric)))
            .map(|(metric, delta)| {
                self.line(
                    "Metric",
                    metric,
                    sides.map(|side| result::metric_cell(side, metric)),
                    delta,
                    &whole.slice,
                )
            });
        let mut tables = vec![Table::of_lines(of_metrics)];

        let of_rate = |heading: &str, at: [Option<&Point>; 2], (rate, delta)| {
            self.line(heading, rate, at.map(|point| points::metric_cell(point, rate)), delta, &whole.slice)
        };
        let usual: &[_] =
            if self.asked().is_deciles() { &[Precision, Recall] } else { &[Precision, Recall, Fpr] };
        let rates = self.asked().rates(usual);
        let of_points = self.0.run.at.iter().enumerate().flat_map(|(index, condition)| {
            let at = sides.map(|side| side.at[index].as_ref());
            whole.deltas_at(index).filter(|(rate, _)| rates.contains(rate)).map(move |found| {
                let point = Cell::Text(format!("at.{index}: {condition}"));
                Record::new().with("Each at its own threshold", point).and(of_rate("Metric", at, found))
            })
        });
        tables.push(Table::of_lines(of_points));

        let at = sides.map(|side| side.thresholds.first());
        if let Some(heading) = at[0].filter(|_| self.asked().wants_thresholds(&sides)).map(points::heading) {
            tables.push(Table::of_lines(whole.rate_deltas().map(|found| of_rate(&heading, at, found))));
        }
        tables.into_iter().map(Block::Table).collect()
    }

    fn line<M: MetricTable + Display>(
        &self,
        heading: &str,
        metric: M,
        values: [Cell; 2],
        delta: Option<Delta>,
        slice: &Slice,
    ) -> Record {
        let relative = delta.and_then(|delta| delta.relative).map(numbers::relative);
        Record::new()
            .with(heading, Cell::text(metric))
            .with_all(["Baseline", "Candidate"].into_iter().zip(values))
            .with("Difference", difference(delta))
            .and(interval(delta, self.level()))
            .with("Relative", relative.map_or(Cell::Blank, Cell::Figure))
            .with("Better is", Cell::text(better::direction(metric).unwrap_or_default()))
            .with("Better", better_model(metric, delta, slice, self.level()))
            .with("p", p_value(delta.and_then(|delta| delta.p)))
    }

    pub(super) fn of_slices(&self, score: &OfScore<'a, Comparison>) -> Vec<Block<'a>> {
        let (level, asked, has_two_samples) = (self.level(), self.asked(), self.0.run.has_two_samples());
        let has_entropy = score.whole.delta(Metric::NormalizedEntropy).is_some();
        let metrics = [(Metric::RocAuc, "ROC AUC"), (Metric::NormalizedEntropy, "Norm. entropy")];
        let rates_at = asked.rates_of_slices(&score.whole.candidate);
        let order = Order::of(self.0);
        let legend = [Some("the difference in each".to_owned()), order.legend(), asked.legend()];
        let heading_at = |&(index, rate): &(usize, PointMetric)| format!("delta.at.{index}.{}", rate.name());
        let order = order.without_column_if(|name| {
            metrics.iter().any(|(metric, _)| name.strip_prefix("delta.") == Some(metric.name()))
                || rates_at.iter().any(|at| heading_at(at) == name)
        });
        let has_remarks = score.parts.iter().any(|part| remark(part).is_some());
        let line = move |part: &Comparison| {
            let differences = metrics.iter().take(1 + usize::from(has_entropy)).map(|&(metric, heading)| {
                let delta = part.delta(metric);
                Record::new()
                    .with(heading, difference(delta))
                    .and(interval(delta, level))
                    .with("q", p_value(delta.and_then(|delta| delta.q)))
                    .with("Better", better_model(metric, delta, &part.slice, level))
            });
            let at = rates_at.iter().map(|at| (heading_at(at), difference(part.delta_at(at.0, at.1))));
            sizes(part, has_two_samples)
                .and(order.column(part))
                .and(differences.collect())
                .with_all(at)
                .and(gates::columns(&part.verdicts()))
                .and(slices::remark(has_remarks, remark(part)))
        };
        score.tables(
            &score.whole.name(),
            &Vec::from_iter(legend.into_iter().flatten()),
            line,
            gates::has_failed,
        )
    }
}

fn sizes(part: &Comparison, has_two_samples: bool) -> Record {
    let prevalence = |side: &Evaluation| Cell::Metric(side.metric(Metric::Prevalence));
    match has_two_samples {
        true => Record::new()
            .with("Baseline rows", Cell::Count(part.baseline.rows))
            .with("Prevalence", prevalence(&part.baseline))
            .with("Candidate rows", Cell::Count(part.candidate.rows))
            .with("Prevalence", prevalence(&part.candidate)),
        false => slices::sizes(&part.baseline).with("Prevalence", prevalence(&part.baseline)),
    }
}

fn remark(part: &Comparison) -> Option<&str> {
    match (part.baseline.is_absent(), part.candidate.is_absent()) {
        (true, _) => Some("the baseline has no rows here"),
        (_, true) => Some("the candidate has no rows here"),
        _ => result::why_no_auc(&part.baseline).or(result::why_no_auc(&part.candidate)),
    }
}

fn difference(delta: Option<Delta>) -> Cell {
    delta.map_or(Cell::Metric(None), |delta| Cell::Figure(numbers::difference(delta.value)))
}

fn interval(delta: Option<Delta>, level: f64) -> Record {
    let cell = match delta.map(|delta| delta.interval) {
        None => Cell::Blank,
        Some(None) => Cell::Metric(None),
        Some(Some(ends)) => Cell::Figure(numbers::interval(ends, numbers::difference)),
    };
    Record::new().with(numbers::interval_heading(level), cell)
}

fn p_value(p: Option<f64>) -> Cell {
    p.map(numbers::p_value).map_or(Cell::Blank, Cell::Figure)
}

fn better_model(metric: impl MetricTable, delta: Option<Delta>, slice: &Slice, level: f64) -> Cell {
    let better = delta.and_then(|delta| BetterModel::of(metric, delta, slice, level));
    Cell::text(better.map_or("", BetterModel::word))
}
