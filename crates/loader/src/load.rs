//! One read of all the inputs, from their listing to their summary.

use std::path::PathBuf;

use bineval_core::provenance::Provenance;
use bineval_model::parameter::{ONE_VS_REST, POSITIVE, SEPARATOR};
use bineval_model::request::Columns;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::discover::{Part, check_distinct, discover};
use crate::error::{Error, Fault};
use crate::filter::{Filter, Findings, parse_filters};
use crate::names::{Binding, wanted};
use crate::run::{FileRead, WholeRead};
use crate::schedule::read_tasks;
use crate::values::{Cell, Column, DecimalMarks};
use crate::{Batches, MemoryTable, ReadOptions, Sink, Summary, format};

pub enum Input<'a> {
    /// Files, folders, globs, saved states, or `-` for standard input.
    Paths(Vec<PathBuf>),
    Table(MemoryTable<'a>),
    Batches(Batches<'a>),
}

impl Input<'_> {
    /// Empty for a table, whole or in batches.
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Self::Paths(paths) => paths,
            Self::Table(_) | Self::Batches(_) => &[],
        }
    }

    /// Whether a second read would find no rows.
    pub fn is_read_once(&self) -> bool {
        matches!(self, Self::Batches(Batches::Once(_))) || self.paths().iter().any(|path| path == "-")
    }
}

/// Finds what is wrong whatever the inputs hold.
pub fn check(columns: &Columns) -> Result<(), bineval_model::Error> {
    let problem = if columns.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        format!("{SEPARATOR} must be an ASCII character other than a quote or a line break")
    } else if columns.one_vs_rest && columns.positive.is_none() {
        format!("{ONE_VS_REST} needs {POSITIVE}, to say which class is the one")
    } else {
        return Ok(parse_filters(columns).map(drop)?);
    };
    Err(Fault::Usage(problem).into())
}

/// The places among `names` of the columns that would be read, so that a caller need convert no others.
pub fn columns_among(columns: &Columns, names: &[String]) -> Result<Vec<usize>, bineval_model::Error> {
    let of_both_samples = [&columns.filters[..], &columns.against_filters].concat();
    let wanted = wanted(columns, &parse_filters(&Columns { filters: of_both_samples, ..columns.clone() })?);
    Ok(Binding::new(&wanted, names, &Part::default())?.fields)
}

/// Gives `sink` every row, or returns an error. After an error it may have been given some.
pub fn load(
    input: &Input,
    options: &ReadOptions,
    sink: &dyn Sink,
) -> Result<(Summary, Provenance), bineval_model::Error> {
    let mut summary = match input {
        Input::Paths(paths) => {
            let (parts, mut summary) = list(paths, options)?;
            summary.merge(read_parts(options, &parts, format::read, sink)?);
            summary
        }
        Input::Table(table) => {
            let read = |file: &FileRead| read_tasks(file, table.open(file.projection())?);
            read_parts(options, &[Part::default()], read, sink)?
        }
        Input::Batches(batches) => {
            let read = |file: &FileRead| read_tasks(file, batches.open(file.projection())?);
            read_parts(options, &[Part::default()], read, sink)?
        }
    };
    let provenance = summary.conclude(options)?;
    Ok((summary, provenance))
}

/// The files to read, and what can be said without opening them.
pub(crate) fn list(paths: &[PathBuf], options: &ReadOptions) -> Result<(Vec<Part>, Summary), Error> {
    let filters = parse_filters(&options.columns)?;
    let mut findings = vec![Findings::default(); filters.len()];
    let mut parts = discover(paths, options.columns.ignore_table_log)?;
    parts.retain(|part| !is_pruned(part, &filters, &mut findings));
    if !options.allow_repeats {
        check_distinct(&parts)?;
    }
    let summary = Summary { files: parts.len() as u64, findings, ..Summary::default() };
    Ok((parts, summary))
}

pub(crate) fn read_parts(
    options: &ReadOptions,
    parts: &[Part],
    read_part: impl Fn(&FileRead) -> Result<(), Error> + Sync,
    sink: &dyn Sink,
) -> Result<Summary, Error> {
    let run = WholeRead::new(options, parts, sink)?;
    let read = |(index, part)| {
        let file = run.begin_file(index, part);
        file.finish(read_part(&file));
    };
    let mut remaining = parts.iter().enumerate().take_while(|_| !run.has_failed());
    while !sink.knows_its_columns()
        && let Some(part) = remaining.next()
    {
        read(part);
    }
    if parts.len() == 1 {
        remaining.for_each(read);
    } else {
        remaining.par_bridge().for_each(read);
    }
    run.finish()
}

/// A value that cannot be compared is kept, to be refused when its rows are read.
fn is_pruned(part: &Part, filters: &[Filter], findings: &mut [Findings]) -> bool {
    let mut is_pruned = false;
    for (filter, findings) in filters.iter().zip(findings) {
        let Some(index) = part.partition(&filter.column) else { continue };
        let column = Column::constant(Cell::of_partition(&part.partitions[index].1));
        let mut filter = filter.on_batch(&column, 0..1);
        is_pruned |= matches!(filter.keeps(0, &mut DecimalMarks::default()), Ok(false));
        findings.merge(filter.findings);
    }
    is_pruned
}
