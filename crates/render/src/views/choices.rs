//! The report of `threshold`: the chosen point in full, and a line for each slice.

use std::io::Write;

use bineval_model::{Choice, Point, PointMetric, Report};
use serde::Serialize;

use super::points::{self, IN_BRIEF};
use super::{notes, records, slices};
use crate::output::{Block, Cell, Printable, Record, Table, numbers, write_json_report};

const BINNED: &str =
    "a threshold is the best of the edges of the bins, so a better one may lie inside a bin.";

#[derive(Serialize)]
#[serde(transparent)]
pub struct Choices {
    pub report: Report<Choice>,
    /// Such as `highest recall with precision>=0.9`.
    #[serde(skip)]
    pub goal: String,
}

impl Printable for Choices {
    fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = vec![super::summary(&self.report, None, BINNED)];
        for (whole, parts) in slices::by_score(&self.report.results, |choice| &choice.slice) {
            blocks.push(Block::Title(format!("{}: {}", whole.score, self.goal)));
            blocks.extend(whole.point.iter().flat_map(|point| points::in_full(point, None)));
            let cost = whole.cost.map(|cost| format!("Cost: {}", numbers::weight(cost)));
            blocks.push(Block::Lines(cost.into_iter().chain(notes(&whole.notes)).collect()));
            blocks.extend(self.slice_tables(whole, parts));
        }
        blocks
    }

    fn write_json(&self, threads: usize, output: &mut impl Write) -> anyhow::Result<()> {
        write_json_report(&self.report, threads, output)
    }

    fn sheet(&self) -> Table<'_> {
        Table::of_records(|| self.report.results.iter().map(sheet_row))
    }

    fn asides(&self) -> Vec<String> {
        super::dropped(&self.report).into_iter().collect()
    }

    fn failure(&self) -> Option<String> {
        let unmet = self.report.results.iter().filter(|choice| choice.point.is_none());
        let failures = unmet.map(|choice| {
            let notes = choice.notes.join(" ");
            format!("{}: {}", slices::subject(&choice.score, &choice.slice), notes.trim_end_matches('.'))
        });
        super::failure(&self.report, failures)
    }
}

impl Choices {
    fn slice_tables<'a>(&self, whole: &Choice, parts: &'a [Choice]) -> Vec<Block<'a>> {
        let metrics = self.metrics_of_a_slice();
        let has_costs = parts.iter().any(|part| part.cost.is_some());
        let has_remarks = parts.iter().any(|part| part.point.is_none());
        let line = move |part: &Choice| {
            let cells = part.point.as_ref().map_or([const { Cell::Blank }; 4], points::cells);
            let remark = part.point.is_none().then(|| part.notes.join(" "));
            points::in_brief(part.point.as_ref(), &metrics)
                .with_all(["TP", "FP", "FN", "TN"].into_iter().zip(cells))
                .with_all(has_costs.then(|| ("Cost", part.cost.map_or(Cell::Blank, Cell::Weight))))
                .and(slices::remark(has_remarks, remark.as_deref()))
        };
        slices::tables(&whole.score, "each with a threshold of its own", parts, |part| &part.slice, line)
    }

    /// The usual few, and those that the goal names.
    fn metrics_of_a_slice(&self) -> Vec<PointMetric> {
        let words = || self.goal.split(|character: char| !character.is_alphanumeric() && character != '_');
        let any_point = self.report.results.iter().find_map(|choice| choice.point.as_ref());
        let named = (any_point.into_iter().flat_map(Point::metrics).map(|(metric, _)| metric))
            .filter(|metric| !IN_BRIEF.contains(metric) && words().any(|word| word == metric.name()));
        IN_BRIEF.into_iter().chain(named).collect()
    }
}

/// The nearest point is kept out of the chosen one's columns, where a script would take it for feasible.
fn sheet_row(choice: &Choice) -> Record {
    let point = match (&choice.point, &choice.nearest) {
        (Some(point), _) => records::point(point),
        (None, Some(nearest)) => records::point(nearest).blanked(),
        (None, None) => Record::new().with("threshold", Cell::Blank),
    };
    Record::new()
        .with("score", Cell::text(&choice.score))
        .and(records::slice(&choice.slice))
        .and(point)
        .with_all(choice.cost.map(|cost| ("cost", Cell::Weight(cost))))
        .with("nearest.threshold", points::threshold(choice.nearest.as_ref()))
        .with_all(choice.is_approximate.then(|| ("approximate", Cell::text("point"))))
        .with("notes", records::joined(&choice.notes, " "))
}
