//! The table of slices, failures first. Only the most telling are shown when there are too many.

use std::collections::{BTreeSet, HashMap, HashSet};

use bineval_model::{Judged, Slice, SortKey, question_of};

use super::cells::{PageCell, PageColumn, PageTable, column};
use super::gates::fails;
use super::outline::{self, Outline};
use super::slice_columns::Tabled;
use super::words;
use crate::output::numbers::{count, counted};

/// The column of verdicts speaks for all gates.
const MOST_GATE_COLUMNS: usize = 12;

/// The results of one slice, each with the index of its series.
struct SliceEntry<'a, T> {
    slice: &'a Slice,
    results: Vec<(usize, &'a T)>,
    /// Its place in the report.
    order: usize,
    /// The lower, the more it deserves a place.
    rank: u64,
    passes: bool,
}

pub(super) struct SliceSection<'a, T> {
    outline: &'a Outline<'a, T>,
    /// The most telling come first.
    entries: Vec<SliceEntry<'a, T>>,
    /// What the report itself leaves out.
    omissions: Vec<String>,
}

impl<'a, T: Tabled + Judged> SliceSection<'a, T> {
    pub(super) fn new(outline: &'a Outline<'a, T>) -> Self {
        let is_sorted = question_of(outline.report).sort.is_some();
        let mut entries: Vec<SliceEntry<T>> = Vec::new();
        // Sorting gives each series an order of its own, and a top of its own.
        let mut orders = HashMap::new();
        for (index, series) in outline.series.iter().enumerate() {
            let slicings = series.slices.chunk_by(|a, b| keys(a.slice()).eq(keys(b.slice())));
            for (place, result) in slicings.flat_map(|slicing| (0..).zip(slicing)) {
                let slice = result.slice();
                let order = *orders.entry(slice).or_insert(entries.len());
                if order == entries.len() {
                    let rows: u64 = result.sides().iter().map(|side| side.rows).sum();
                    let rank = if is_sorted { place } else { u64::MAX - rows };
                    entries.push(SliceEntry { slice, results: Vec::new(), order, rank, passes: true });
                }
                entries[order].results.push((index, result));
                entries[order].passes &= !fails(result);
            }
        }
        entries.sort_by_key(|entry| (entry.passes, entry.rank));
        Self { outline, entries, omissions: omissions(outline) }
    }

    pub(super) fn table(&self, most_rows: usize) -> PageTable {
        let most_slices = (most_rows / self.outline.series.len()).max(1);
        let mut entries = Vec::from_iter(self.entries.iter().take(most_slices));
        entries.sort_by_key(|entry| (entry.passes, entry.order));
        let names = Vec::from_iter(entries.iter().map(|entry| words::slice(entry.slice)));
        let names = words::distinct(names.iter().map(String::as_str), words::LONGEST_NAME);
        let is_sorted = question_of(self.outline.report).sort.is_some();
        let mut lines = Vec::new();
        for (entry, name) in entries.iter().zip(names) {
            // Unless it is sorted, the report has slices in the order of their values, which their text may not have.
            let key = (!is_sorted).then(|| entry.order.to_string());
            let name = || PageCell { key: key.clone(), ..PageCell::words(name.clone()) };
            lines.extend(entry.results.iter().map(|&(series, result)| (name(), series, result)));
        }
        lines.sort_by_cached_key(|&(_, _, result)| !fails(result));

        let mut remarks = Vec::from_iter(self.cut(entries.len()));
        remarks.extend(words::only_first(most_rows, lines.len(), "results of that slice are shown"));
        remarks.extend(self.omissions.iter().cloned());
        lines.truncate(most_rows);
        let mut table = if lines.is_empty() { PageTable::default() } else { self.table_of(lines) };
        table.remarks.splice(..0, remarks);
        table
    }

    fn cut(&self, shown: usize) -> Option<String> {
        let left_out = self.entries.get(shown..).filter(|rest| !rest.is_empty())?;
        let is_sorted = question_of(self.outline.report).sort.is_some();
        let rule = if is_sorted { "the first of each slicing" } else { "the largest" };
        let failures = match left_out.iter().filter(|entry| !entry.passes).count() {
            _ if self.entries[0].passes => String::new(),
            0 => ", after all that fail a gate".to_owned(),
            failing => format!(" that fail a gate, as do {} more", count(failing as u64)),
        };
        let [shown, total] = [shown, self.entries.len()].map(|slices| count(slices as u64));
        Some(format!(
            "Only {shown} of {total} slices are shown: {rule}{failures}. The report as CSV or JSON lists them all."
        ))
    }

    fn table_of(&self, lines: Vec<(PageCell, usize, &T)>) -> PageTable {
        let outline = self.outline;
        let shown = Vec::from_iter(lines.iter().map(|&(_, _, result)| result));
        let (names, series): (Vec<_>, Vec<_>) = lines
            .into_iter()
            .map(|(name, series, _)| (name, PageCell::words(outline.series[series].name.clone())))
            .unzip();
        let (gates, gates_cut) = gate_columns(&shown, outline);

        let mut columns = Vec::from_iter((!gates.is_empty()).then(|| column("Verdict", &shown, verdict)));
        columns.push(("Slice".to_owned(), names));
        if outline.series.len() > 1 {
            let title = if outline.report.run.has_two_samples() { "Score" } else { T::SERIES };
            columns.push((title.to_owned(), series));
        }
        columns.extend(gates);
        columns.extend(SortKey::<T>::of(question_of(outline.report)).map(|key| {
            let title = format!("Sorted by {}", words::name(&key.name));
            column(title, &shown, |result| PageCell::number(key.value(result)))
        }));
        columns.extend(T::columns(&shown, outline));

        let mut table = PageTable::of_columns(columns);
        table.remarks.extend(gates_cut.into_iter().chain(T::legend(outline)));
        let mut reasons = BTreeSet::new();
        for side in shown.iter().flat_map(|result| result.sides()) {
            let metrics = side.metrics().map(|(metric, _)| metric).filter(|&metric| outline.shows(metric));
            reasons.extend(metrics.filter_map(|metric| outline::reason(side, metric)));
        }
        table.remarks.extend(reasons.into_iter().map(|reason| format!("Undefined where {reason}.")));
        table
    }
}

fn keys(slice: &Slice) -> impl Iterator<Item = &str> {
    slice.values().map(|(key, _)| key)
}

/// The columns of the gates that judge slices, failed ones first, and a remark if some get none.
fn gate_columns<T: Tabled>(shown: &[&T], outline: &Outline<T>) -> (Vec<PageColumn>, Option<String>) {
    let names = question_of(outline.report).all_gates().map(String::as_str);
    let names = words::distinct(names, words::LONGEST_NAME);
    let mut gates = Vec::from_iter((0..names.len()).filter(|&gate| shown[0].verdict(gate).is_some()));
    gates.sort_by_cached_key(|&gate| {
        shown.iter().filter_map(|result| result.verdict(gate)).all(|verdict| verdict.passed)
    });
    let columns = gates.iter().take(MOST_GATE_COLUMNS).map(|&gate| {
        column(&names[gate], shown, |result| {
            result.verdict(gate).map(|verdict| PageCell::verdict(&verdict)).unwrap_or_default()
        })
    });
    let cut = words::only_first(MOST_GATE_COLUMNS, gates.len(), "gates have a column, failed ones first");
    (columns.collect(), cut)
}

/// It sorts those that fail the most gates first.
fn verdict<T: Tabled>(result: &T) -> PageCell {
    let failed = result.verdicts().iter().filter(|verdict| !verdict.passed).count();
    let (text, tone) = if failed == 0 { ("passed", "verdict good") } else { ("FAILED", "verdict bad") };
    PageCell { key: Some(format!("-{failed}")), tone: Some(tone), ..PageCell::figure(text.to_owned()) }
}

fn omissions<T: Tabled>(outline: &Outline<T>) -> Vec<String> {
    let report = outline.report;
    let question = question_of(report);
    let hidden = report.slices_hidden.filter(|&hidden| hidden > 0).map(|hidden| {
        let too_few = crate::views::run::too_few_rows(report);
        format!("Hidden, and not judged: {} of {too_few}.", counted(hidden, "slice"))
    });
    let past_top = question.top.filter(|_| !report.past_top.is_empty()).map(|top| {
        let all: HashSet<_> = report.past_top.iter().map(T::slice).collect();
        let failing: HashSet<_> =
            report.past_top.iter().filter(|result| fails(*result)).map(T::slice).collect();
        let scope = if outline.series.len() > 1 { ", for one score or more" } else { "" };
        let failures = match failing.len() {
            0 => String::new(),
            failing => format!(", of which {} FAILED a gate", count(failing as u64)),
        };
        format!("Past the top {top} of a slicing{scope}: {}{failures}.", counted(all.len() as u64, "slice"))
    });
    hidden.into_iter().chain(past_top).collect()
}
