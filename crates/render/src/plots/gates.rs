//! The verdict of each gate, and the names of the slices that fail one. Slices past the top count as any others.

use std::collections::HashSet;

use bineval_model::{Gated, Verdict, question_of};
use serde::Serialize;

use super::cells::{PageCell, PageTable};
use super::outline::{Outline, Sided};
use super::words;
use crate::output::numbers::{count, counted};

const MOST_ROWS: usize = 100;
const MOST_FAILED_NAMES: usize = 100;

#[derive(Serialize)]
pub(super) struct Verdicts {
    table: PageTable,
    /// Such as `3 slices`.
    failed_count: String,
    failed_slices: Vec<String>,
}

struct GateRow {
    gate: usize,
    judged: String,
    cell: PageCell,
    passed: bool,
}

impl Verdicts {
    pub(super) fn new<T: Sided>(outline: &Outline<T>) -> Self {
        let gates = question_of(outline.report).all_gates().map(String::as_str);
        let gates = words::distinct(gates, words::LONGEST_NAME);
        let mut rows = Vec::new();
        for series in &outline.series {
            for gate in 0..gates.len() {
                rows.extend(series.whole.verdict(gate).map(|verdict| GateRow {
                    gate,
                    judged: series.name.clone(),
                    cell: PageCell::verdict(&verdict),
                    passed: verdict.passed,
                }));
                rows.extend(of_slices(gate, &series.name, series.all_slices()));
            }
        }
        rows.sort_by_key(|row| row.passed);
        let remark = words::only_first(MOST_ROWS, rows.len(), "verdicts are shown, failures first");
        let cells = |GateRow { gate, judged, cell, .. }| {
            vec![PageCell::words(gates[gate].clone()), PageCell::words(judged), cell]
        };
        let table = PageTable {
            columns: ["Gate", "Judged", "Value and verdict"].map(String::from).into(),
            rows: rows.into_iter().take(MOST_ROWS).map(cells).collect(),
            remarks: Vec::from_iter(remark),
        };

        let mut seen = HashSet::new();
        let slices = outline.series.iter().flat_map(|series| series.all_slices());
        let mut failed =
            Vec::from_iter(slices.filter(|result| fails(*result)).map(|result| (shortfall(result), result)));
        failed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let failed = failed.into_iter().map(|(_, result)| result.slice()).filter(|slice| seen.insert(*slice));
        let failed: Vec<_> = failed.map(words::slice).collect();
        let names = words::distinct(failed.iter().map(String::as_str), words::LONGEST_NAME);
        Self {
            table,
            failed_count: counted(failed.len() as u64, "slice"),
            failed_slices: words::first_few(names.into_iter(), MOST_FAILED_NAMES),
        }
    }
}

pub(super) fn fails(result: &impl Gated) -> bool {
    result.verdicts().iter().any(|verdict| !verdict.passed)
}

/// The most that it misses a gate by. One that fails only for lack of a value has less than any other.
fn shortfall(result: &impl Gated) -> f64 {
    result.verdicts().iter().filter_map(Verdict::shortfall).fold(f64::NEG_INFINITY, f64::max)
}

/// `None` if the gate judges no slice.
fn of_slices<'a, T: Gated + 'a>(
    gate: usize,
    name: &str,
    slices: impl Iterator<Item = &'a T>,
) -> Option<GateRow> {
    let passes: Vec<_> = slices.filter_map(|slice| Some(slice.verdict(gate)?.passed)).collect();
    let all = counted(passes.len() as u64, "slice");
    let failed = passes.iter().filter(|&&passed| !passed).count();
    let (text, tone) = match failed {
        _ if passes.is_empty() => return None,
        0 => (format!("{all} passed"), "good"),
        _ => (format!("{} of {all} FAILED", count(failed as u64)), "bad"),
    };
    let cell = PageCell { text, tone: Some(tone), ..PageCell::default() };
    Some(GateRow { gate, judged: format!("each slice of {name}"), cell, passed: failed == 0 })
}
