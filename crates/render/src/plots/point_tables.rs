//! The tables of confusion matrices: at the cut-offs that were asked for, and by decile.

use bineval_model::{Plots, Point, PointMetric, Report, question_of};

use super::cells::{PageCell, PageTable};
use super::cut_offs;
use super::outline::{Model, Outline, Sided};
use super::words;
use crate::output::numbers;

const MOST_ROWS: usize = 100;

/// Empty unless a threshold or an operating point was asked for.
pub(super) fn of_cut_offs<T: Sided>(outline: &Outline<T>) -> PageTable {
    use PointMetric::*;
    let report = outline.report;
    let cost = question_of(report).cost_fp.map(|_| Cost);
    let metrics = Vec::from_iter([Precision, Recall, Fpr, Share].into_iter().chain(cost));
    let columns = ["At", "Score", "Flags", "TP", "FP", "FN", "TN"].map(String::from);
    let columns = Vec::from_iter(columns.into_iter().chain(metrics.iter().map(ToString::to_string)));

    let asked = cut_offs::asked(report);
    let pairs = asked.iter().flat_map(|cut_off| outline.models.iter().map(move |model| (cut_off, model)));
    let rows = pairs.take(MOST_ROWS).map(|(cut_off, model)| {
        let mut row = vec![PageCell::words(cut_off.name.clone()), PageCell::words(model.name.clone())];
        match cut_off.point(model.result) {
            Some(point) => {
                let matrix = [
                    point.true_positives,
                    point.false_positives,
                    point.false_negatives,
                    point.true_negatives,
                ];
                row.push(flags(point, model));
                row.extend(matrix.map(|weight| PageCell::figure(numbers::weight(weight))));
                row.extend(metrics.iter().map(|&metric| PageCell::rate(Some(point), metric)));
            }
            None => {
                row.push(PageCell { tone: Some("long"), ..PageCell::figure("no score meets it".to_owned()) })
            }
        }
        row.resize_with(columns.len(), PageCell::default);
        row
    });
    let rows = rows.collect();
    let cut = words::only_first(MOST_ROWS, asked.len() * outline.models.len(), "points are shown");
    let reading = format!("These points are exact. {}", words::what_cells_count(report));
    PageTable { columns, rows, remarks: [reading].into_iter().chain(cut).collect() }
}

/// What is found by flagging each tenth more. A decile is exact if it was asked for as an operating point.
pub(super) fn gains<T>(report: &Report<T>, model: &Model, plots: &Plots) -> PageTable {
    use PointMetric::*;
    let metrics = [Share, Recall, Precision, Lift];
    let mut table = PageTable::default();
    table.columns.extend(["Top", "Flags"].map(String::from));
    table.columns.extend(metrics.map(|metric| metric.to_string()));
    let mut has_stored_points = false;
    for tenths in 1..=10 {
        let share = f64::from(tenths) / 10.0;
        let asked = report.run.at.iter().position(|condition| *condition == format!("share>={share}"));
        let exact = asked.and_then(|index| model.result.at.get(index)?.as_ref());
        let stored = || plots.points.iter().find(|point| point.metric(Share) >= Some(share));
        let Some(point) = exact.or_else(stored) else { continue };
        has_stored_points |= exact.is_none();
        let source = if exact.is_some() { "exact" } else { "stored point" };
        let top = PageCell { details: vec![source.to_owned()], ..PageCell::words(format!("{tenths}0%")) };
        let rates = metrics.map(|metric| PageCell::rate(Some(point), metric));
        table.rows.push([top, flags(point, model)].into_iter().chain(rates).collect());
    }
    let whole = if report.weighted { "weight" } else { "rows" };
    table
        .remarks
        .push(format!("Each line includes those above it, and flags at least its share of the {whole}."));
    table.remarks.extend(has_stored_points.then(|| {
        "A stored point has true counts, but may lie past the exact decile: see its share flagged. \
         For exact ones, ask for the operating points \"deciles\", with the exact method."
            .to_owned()
    }));
    table
}

fn flags(point: &Point, model: &Model) -> PageCell {
    let text = format!("{} {}", cut_offs::sign(model.is_lower_positive), numbers::exact(point.threshold));
    PageCell { tone: Some("long"), ..PageCell::figure(text) }
}
