//! One flat JSON object of finite numbers, for trackers such as MLflow and DVC.
//!
//! A key is the score, then any slice, then the figure as a gate names it: `pctr.country-de.roc_auc.low`.

use std::io::Write;

use anyhow::Result;
use bineval_model::{Choice, Comparison, Curve, Evaluation, Finding, Method, Report, Slice, evaluation_of};

use super::unique::UniqueNames;
use crate::output::{Cell, Record};
use crate::views::{findings, records};

/// MLflow takes keys of up to 250 characters, and the names of figures need fewer than 70.
const LONGEST_START: usize = 160;
const LONGEST_WORD: usize = 48;

pub(super) trait Tracked: Sized {
    fn subject(&self) -> (&str, &Slice);

    fn figures(&self, report: &Report<Self>) -> Record;
}

impl Tracked for Evaluation {
    fn subject(&self) -> (&str, &Slice) {
        (&self.score, &self.slice)
    }

    fn figures(&self, report: &Report) -> Record {
        figures_of(self, report).and(records::gates(report, self))
    }
}

impl Tracked for Comparison {
    fn subject(&self) -> (&str, &Slice) {
        (&self.candidate.score, &self.slice)
    }

    fn figures(&self, report: &Report<Self>) -> Record {
        records::deltas(self.deltas())
            .and(records::deltas(self.rate_deltas()))
            .and(records::deltas_at(self))
            .and(figures_of(&self.baseline, report).under("baseline"))
            .and(figures_of(&self.candidate, report).under("candidate"))
            .and(records::gates(report, self))
    }
}

impl Tracked for Choice {
    fn subject(&self) -> (&str, &Slice) {
        (&self.score, &self.slice)
    }

    fn figures(&self, _: &Report<Self>) -> Record {
        Record::new()
            .with("passed", Cell::Flag(self.point.is_some()))
            .and(self.point.iter().map(records::point).collect())
    }
}

/// Points are no figures to track, but a curve that was traced for a picture knows the metrics of its rows.
impl Tracked for Curve {
    fn subject(&self) -> (&str, &Slice) {
        (&self.score, &self.slice)
    }

    fn figures(&self, report: &Report<Self>) -> Record {
        evaluation_of(self).into_iter().map(|result| figures_of(result, report)).collect()
    }
}

impl Tracked for Finding {
    fn subject(&self) -> (&str, &Slice) {
        (&self.report.model().score, &self.slice)
    }

    fn figures(&self, _: &Report<Self>) -> Record {
        findings::figures(self)
    }
}

fn figures_of<T>(result: &Evaluation, report: &Report<T>) -> Record {
    let Some(first) = result.thresholds.first() else { return records::counts(result) };
    records::counts(result)
        .with_all(result.clusters.map(|clusters| ("clusters", Cell::Count(clusters))))
        .and(records::evaluation(&report.run, result, first))
        .and(records::further_thresholds(result))
}

pub(super) fn write<T: Tracked>(report: &Report<T>, output: &mut impl Write) -> Result<()> {
    // This key comes first, since an earlier file is known by it.
    write!(output, "{{\n  \"cells_are_weights\": {}", u8::from(report.weighted))?;
    let head = Record::new()
        .with("binned", Cell::Flag(report.method == Method::Binned))
        .with("rows", Cell::Count(report.rows))
        .with("rows_dropped", Cell::Count(report.rows_dropped))
        .with_all(report.join.map(|counts| ("join.matched", Cell::Count(counts.matched))))
        .with_all(report.join.map(|counts| ("join.unmatched", Cell::Count(counts.unmatched))))
        .with_all(report.join.map(|counts| ("join.unmatched_right", Cell::Count(counts.unmatched_right))))
        .with_all(report.slices_hidden.map(|hidden| ("slices_hidden", Cell::Count(hidden))))
        .with_all(report.segments_tested.map(|tested| ("segments_tested", Cell::Count(tested))))
        .with_all(report.segments_tested.map(|_| ("findings", Cell::Count(report.results.len() as u64))))
        .with_all(report.passed.map(|passed| ("passed", Cell::Flag(passed))));
    write_numbers(head, output)?;
    let mut starts = UniqueNames::default();
    for result in &report.results {
        let (score, slice) = result.subject();
        write_numbers(result.figures(report).under(&starts.take(start_of_keys(score, slice))), output)?;
    }
    Ok(writeln!(output, "\n}}")?)
}

fn write_numbers(record: Record, output: &mut impl Write) -> Result<()> {
    for (key, cell) in record {
        match cell {
            Cell::Count(count) => write!(output, ",\n  \"{key}\": {count}")?,
            Cell::Flag(flag) => write!(output, ",\n  \"{key}\": {}", u8::from(flag))?,
            Cell::Weight(number) | Cell::Exact(number) | Cell::Metric(Some(number)) if number.is_finite() => {
                write!(output, ",\n  \"{key}\": {}", zmij::Buffer::new().format(number))?
            }
            _ => {}
        }
    }
    Ok(())
}

/// Each part of a slice has a hyphen and no figure's name has, so keys differ wherever their starts do.
fn start_of_keys(score: &str, slice: &Slice) -> String {
    let parts = slice.values().map(|(column, value)| match value {
        None => format!(".{}-null", word(column)),
        Some(text @ "null") => format!(".{}-{}", word(column), with_checksum(text, text)),
        Some(text) => format!(".{}-{}", word(column), word(text)),
    });
    let start = word(score) + &String::from_iter(parts);
    if start.len() <= LONGEST_START { start } else { with_checksum(&start[..LONGEST_START], &start) }
}

/// Text that has to be changed or cut gets a checksum, so that its key does not depend on which others a run has.
fn word(text: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    let pieces =
        Vec::from_iter(text.split(|character| !is_plain(character)).filter(|piece| !piece.is_empty()));
    let mut plain = pieces.join("_");
    plain.truncate(LONGEST_WORD);
    if plain == text && !text.is_empty() { plain } else { with_checksum(&plain, text) }
}

fn with_checksum(plain: &str, original: &str) -> String {
    format!("{plain}-{:08x}", crc32fast::hash(original.as_bytes()))
}
