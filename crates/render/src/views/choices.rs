//! The report of `threshold`: the chosen point in full, and a line for each slice.

use std::io::Write;

use bineval_model::{Choice, Point, PointMetric, Report, question_of};

use super::points::{self, IN_BRIEF};
use super::slices::OfScore;
use super::{asked, notes, records, run, slices};
use crate::output::{Block, Cell, Printable, Record, Table, shortened, write_json_report};

const BINNED: &str =
    "a threshold is the best of the edges of the bins, so a better one may lie inside a bin.";

/// Such as `highest recall with precision>=0.9`. A report that was read from JSON does not say.
pub(crate) fn goal(report: &Report<Choice>) -> &str {
    question_of(report).goal.as_deref().unwrap_or("best threshold")
}

impl Printable for Report<Choice> {
    fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = Vec::from_iter(run::title(&self.run));
        blocks.push(run::summary(self, run::limit(self, goal(self)), BINNED));
        let scores = slices::by_score(self, |choice| &choice.slice);
        if let [OfScore { whole, .. }] = scores[..] {
            blocks.push(Block::Title(format!("{}: {}", shortened(&whole.score), goal(self))));
            blocks.extend(
                whole.point.iter().flat_map(|point| points::in_full(&points::heading(point), point, None)),
            );
            blocks.push(Block::Lines(notes(&whole.notes).collect()));
        } else {
            let line = line(self, scores.iter().any(|score| score.whole.point.is_none()));
            let named = |whole: &Choice| {
                Record::new().with("Score", Cell::Text(shortened(&whole.score))).and(line(whole))
            };
            blocks.push(Block::Title(format!("For each score: {}", goal(self))));
            blocks.push(Block::Table(Table::of_lines(scores.iter().map(|score| named(score.whole)))));
        }
        for score in &scores {
            let line = line(self, score.parts.iter().any(is_unmet));
            let legend = ["each with a threshold of its own".to_owned()];
            blocks.extend(score.tables(&shortened(&score.whole.score), &legend, line, is_unmet));
        }
        blocks
    }

    fn write_json(&self, threads: usize, output: &mut impl Write) -> anyhow::Result<()> {
        write_json_report(self, threads, output)
    }

    fn sheet(&self) -> Table<'_> {
        Table::of_records(|| self.results.iter().map(|choice| sheet_row(self, choice)))
    }

    fn asides(&self) -> Vec<String> {
        run::asides(self).into_iter().chain(run::limit(self, goal(self))).collect()
    }

    fn failure(&self) -> Option<String> {
        let unmet = self.results.iter().filter(|choice| is_unmet(choice));
        let failures = unmet.map(|choice| {
            let notes = choice.notes.join(" ");
            format!("{}: {}", slices::subject(&choice.score, &choice.slice), notes.trim_end_matches('.'))
        });
        super::failure(self, failures)
    }
}

/// Makes the line of a slice, or of one of several scores.
fn line(report: &Report<Choice>, has_remarks: bool) -> impl Fn(&Choice) -> Record + use<> {
    let metrics = metrics_in_a_line(report);
    move |choice| {
        let remark = is_unmet(choice).then(|| choice.notes.join(" "));
        points::in_brief(choice.point.as_ref(), &metrics)
            .and(points::counts(choice.point.as_ref()))
            .and(slices::remark(has_remarks, remark.as_deref()))
    }
}

/// The usual few, those that the goal names, and any cost.
fn metrics_in_a_line(report: &Report<Choice>) -> Vec<PointMetric> {
    let any_point = report.results.iter().find_map(|choice| choice.point.as_ref());
    let is_named =
        |metric: PointMetric| metric == PointMetric::Cost || asked::mentions(goal(report), metric.name());
    let named = (any_point.into_iter().flat_map(Point::metrics).map(|(metric, _)| metric))
        .filter(|&metric| !IN_BRIEF.contains(&metric) && is_named(metric));
    IN_BRIEF.into_iter().chain(named).collect()
}

fn is_unmet(choice: &Choice) -> bool {
    choice.point.is_none()
}

/// The nearest point is kept out of the chosen one's columns, where a script would take it for feasible.
fn sheet_row(report: &Report<Choice>, choice: &Choice) -> Record {
    let point = match (&choice.point, &choice.nearest) {
        (Some(point), _) => records::point(point),
        (None, Some(nearest)) => records::point(nearest).blanked(),
        (None, None) => Record::new().with("threshold", Cell::Blank),
    };
    Record::new()
        .with("score", Cell::text(&choice.score))
        .and(records::slice(&choice.slice))
        .and(point)
        .with("nearest.threshold", points::threshold(choice.nearest.as_ref()))
        .with_all(choice.is_approximate.then(|| ("approximate", Cell::text("point"))))
        .with("notes", records::joined(&choice.notes, " "))
        .and(records::direction(&report.run, &choice.score))
        .and(records::cells(report))
}
