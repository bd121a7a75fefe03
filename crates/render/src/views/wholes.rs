//! The whole population under one score in full, or under several side by side.

use bineval_model::{Evaluation, Point, PointMetric};

use super::asked::Asked;
use super::points::{self, IN_BRIEF};
use super::{entry_of, interval_column, result};
use crate::output::{Block, Cell, Record, Table, numbers};

/// With more thresholds than this, they share one table.
const MOST_IN_FULL: usize = 2;
/// With more scores than this, each gets a line and not a column.
const MOST_COLUMNS: usize = 6;

pub(super) struct Wholes<'a> {
    /// One for each result, which tells it from the others.
    pub(super) names: Vec<String>,
    /// At least one.
    pub(super) results: Vec<&'a Evaluation>,
    pub(super) asked: Asked<'a>,
}

impl<'a> Wholes<'a> {
    pub(super) fn blocks(&self) -> Vec<Block<'static>> {
        let mut blocks = vec![self.metrics(), self.bounds()];
        blocks.extend(self.operating_points());
        if self.asked.wants_thresholds(&self.results) {
            blocks.extend(self.thresholds());
        }
        blocks.extend([self.best_thresholds(), self.sentences()]);
        blocks
    }

    fn level(&self) -> Option<f64> {
        self.asked.0.confidence
    }

    fn named(&self) -> impl Iterator<Item = (&str, &'a Evaluation)> {
        self.names.iter().map(String::as_str).zip(self.results.iter().copied())
    }

    /// A column that says whose line it is, where there are several.
    fn name_column(&self, name: &str) -> Record {
        Record::new().with_all((self.results.len() > 1).then(|| ("Score", Cell::text(name))))
    }

    fn metrics(&self) -> Block<'static> {
        match self.results[..] {
            [only] => result::metric_groups(only, self.asked),
            _ if self.results.len() > MOST_COLUMNS => {
                let metrics = result::metrics_in_a_line(&self.results);
                let line =
                    |(name, one)| self.name_column(name).and(result::in_a_line(one, &metrics, self.level()));
                Block::Table(Table::of_lines(self.named().map(line)))
            }
            _ => Block::Table(Table::of_lines(
                result::metrics_shown(&self.results, self.asked).into_iter().map(|metric| {
                    let values =
                        self.named().map(|(name, one)| result::estimate(name, one, metric, self.level()));
                    Record::new().with("Metric", Cell::text(metric)).and(values.collect())
                }),
            )),
        }
    }

    fn bounds(&self) -> Block<'static> {
        Block::Table(Table::of_lines(self.named().flat_map(|(name, one)| {
            one.metrics().filter_map(move |(metric, _)| {
                let ends = numbers::bounds(one.bounds(metric)?).map(Cell::Figure);
                let line = Record::new().with("The exact value is", Cell::text(metric));
                Some(line.and(self.name_column(name)).with_all(["at least", "at most"].into_iter().zip(ends)))
            })
        })))
    }

    fn operating_points(&self) -> Vec<Block<'static>> {
        use PointMetric::*;
        let conditions = &self.asked.0.at;
        if self.asked.is_deciles() {
            return vec![self.deciles()];
        }
        if let ([condition], [only]) = (&conditions[..], &self.results[..])
            && let [Some(point)] = &only.at[..]
        {
            let heading = format!("{}, for {condition}", points::heading(point));
            return points::in_full(&heading, point, self.level()).into();
        }
        let metrics = self.asked.rates(&[Precision, Recall, Fpr]);
        let mut lines = Vec::new();
        for (index, condition) in conditions.iter().enumerate() {
            for (name, one) in self.named() {
                let names =
                    Record::new().with("Operating point", Cell::Text(format!("at.{index}: {condition}")));
                let names = names.and(self.name_column(name));
                lines.extend(points::in_lines(names, one.at[index].as_ref(), &metrics, self.level()));
            }
        }
        vec![Block::Table(Table::of_lines(lines))]
    }

    /// Each line is of all the rows down to its decile, as in a gains table.
    fn deciles(&self) -> Block<'static> {
        use PointMetric::*;
        let mut metrics = vec![Share];
        metrics
            .extend(self.asked.rates(&[Precision, Recall, Lift]).into_iter().filter(|&rate| rate != Share));
        let mut lines = Vec::new();
        for (name, one) in self.named() {
            for (tenths, point) in (1..).zip(&one.at) {
                let names = Record::new().with("Deciles", Cell::Text(format!("top {tenths}0%")));
                lines.extend(points::in_lines(
                    names.and(self.name_column(name)),
                    point.as_ref(),
                    &metrics,
                    self.level(),
                ));
            }
        }
        Block::Table(Table::of_lines(lines))
    }

    fn thresholds(&self) -> Vec<Block<'static>> {
        let thresholds = &self.results[0].thresholds;
        if thresholds.len() > MOST_IN_FULL || self.results.len() > MOST_COLUMNS {
            let metrics = Vec::from_iter(thresholds[0].metrics().map(|(metric, _)| metric));
            let lines = (0..thresholds.len()).flat_map(|index| self.named().map(move |named| (index, named)));
            let lines = lines.flat_map(|(index, (name, one))| {
                points::in_lines(self.name_column(name), one.thresholds.get(index), &metrics, self.level())
            });
            return vec![Block::Table(Table::of_lines(lines))];
        }
        match self.results.len() {
            1 => thresholds
                .iter()
                .flat_map(|point| points::in_full(&points::heading(point), point, self.level()))
                .collect(),
            _ => (0..thresholds.len()).map(|index| self.side_by_side(index)).collect(),
        }
    }

    /// The cells and the metrics at the threshold with this index.
    fn side_by_side(&self, index: usize) -> Block<'static> {
        let first = &self.results[0].thresholds[index];
        let line = |title: String, columns: &dyn Fn(&Point) -> (Cell, Record)| {
            let values = self.named().map(|(name, one)| {
                let (value, interval) = columns(&one.thresholds[index]);
                Record::new().with(name, value).and(interval)
            });
            Record::new().with(points::heading(first), Cell::Text(title)).and(values.collect())
        };
        let cells = points::CELLS.into_iter().enumerate().map(|(place, title)| {
            line(title.to_owned(), &|point| {
                (points::cells(point)[place].clone(), interval_column(self.level(), None))
            })
        });
        let metrics = first.metrics().map(|(metric, _)| {
            line(metric.to_string(), &|point| {
                let interval = interval_column(self.level(), entry_of(metric, point.intervals()));
                (points::metric_cell(Some(point), metric), interval)
            })
        });
        Block::Table(Table::of_lines(cells.chain(metrics)))
    }

    fn best_thresholds(&self) -> Block<'static> {
        let metrics = self.asked.rates(&IN_BRIEF);
        let mut lines = Vec::new();
        for (place, objective) in ["F1", "Youden's J", "Top left"].into_iter().enumerate() {
            lines.extend(self.named().map(|(name, one)| {
                let point = [&one.best.f1, &one.best.youden, &one.best.top_left][place].as_ref();
                let names = Record::new().with("Best by", Cell::text(objective)).and(self.name_column(name));
                names.and(points::in_brief(point, &metrics))
            }));
        }
        Block::Table(Table::of_lines(lines))
    }

    fn sentences(&self) -> Block<'static> {
        let mut lines = Vec::new();
        for (name, one) in self.named() {
            let unmet = self.asked.0.at.iter().zip(&one.at).filter(|(_, point)| point.is_none());
            let unmet = unmet.map(|(condition, _)| format!("No threshold meets {condition}."));
            let start = if self.results.len() > 1 { format!("For {name}: ") } else { String::new() };
            lines
                .extend(unmet.chain(result::sentences(one, self.asked)).map(|line| format!("{start}{line}")));
        }
        Block::Lines(lines)
    }
}
