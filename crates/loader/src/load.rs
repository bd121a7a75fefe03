//! One read of all the inputs, from their listing to their summary.

use std::path::PathBuf;

use bineval_core::memory::Consumer;
use bineval_core::provenance::Provenance;
use bineval_model::parameter::{ONE_VS_REST, POSITIVE, SEPARATOR, STORAGE_OPTION};
use bineval_model::request::Columns;

use crate::error::{Error, Fault};
use crate::filter::parse_filters;
use crate::listing::Listing;
use crate::names::{Binding, wanted};
use crate::part::Part;
use crate::run::{FileRead, WholeRead};
use crate::schedule::{read_each, read_tasks};
use crate::{Batches, MemoryTable, ReadOptions, Sink, Summary, format, remote, text};

pub enum Input<'a> {
    /// Files, folders, globs, tables, URLs, saved states, or `-` for standard input.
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
    } else if let Err(problem) = columns.storage_options.pairs() {
        format!("{STORAGE_OPTION} {problem}")
    } else {
        text::encoding(columns)?;
        return Ok(parse_filters(columns).map(drop)?);
    };
    Err(Fault::Usage(problem).into())
}

/// The places among `names` of the columns that would be read, so that a caller need convert no others.
pub fn columns_among(columns: &Columns, names: &[String]) -> Result<Vec<usize>, bineval_model::Error> {
    let of_both_samples = [&columns.filters[..], &columns.against_filters].concat();
    let wanted = wanted(columns, &parse_filters(&Columns { filters: of_both_samples, ..columns.clone() })?);
    let fields = Binding::new(&wanted, names, &Part::default())?.fields;
    // `NAME#2` needs the first of that name too.
    Ok((0..names.len()).filter(|&place| fields.iter().any(|&field| names[field] == names[place])).collect())
}

/// Gives `sink` every row, or returns an error. After an error it may have been given some.
pub fn load(
    input: &Input,
    options: &ReadOptions,
    sink: &dyn Sink,
) -> Result<(Summary, Provenance), bineval_model::Error> {
    let read = || match input {
        Input::Paths(paths) => {
            let (listing, mut summary) = Listing::of_inputs(paths, options)?;
            summary.merge(read_files(&listing, options, sink)?);
            Ok(summary)
        }
        Input::Table(table) => {
            let read = |file: &FileRead| read_tasks(file, table.open(file.projection())?);
            read_one(Part::default(), options, read, sink)
        }
        Input::Batches(batches) => {
            let read = |file: &FileRead| read_tasks(file, batches.open(file.projection())?);
            read_one(Part::default(), options, read, sink)
        }
    };
    // A request that is given up fails like any other.
    let mut summary =
        read().map_err(|error| options.cancellation.check().map_or_else(Error::from, |()| error))?;
    let provenance = summary.conclude(options)?;
    Ok((summary, provenance))
}

pub(crate) fn read_files(
    listing: &Listing,
    options: &ReadOptions,
    sink: &dyn Sink,
) -> Result<Summary, Error> {
    let _deletes = options.memory.reserve(Consumer::Unspillable, listing.delete_bytes());
    let run = WholeRead::new(options, listing, sink)?;
    if listing.parts.iter().all(|part| part.object.is_none()) {
        return read_parts(&run, format::read);
    }
    remote::with_fetchers(&run, |fetchers| {
        read_parts(&run, |file| match file.part.object {
            Some(_) => format::read_remote(file, fetchers.take(file.index)?),
            None => format::read(file),
        })
    })
}

/// Reads what is no file, such as a table in memory.
pub(crate) fn read_one(
    part: Part,
    options: &ReadOptions,
    read_part: impl Fn(&FileRead) -> Result<(), Error> + Sync,
    sink: &dyn Sink,
) -> Result<Summary, Error> {
    read_parts(&WholeRead::new(options, &Listing::of_one(part), sink)?, read_part)
}

fn read_parts(
    run: &WholeRead,
    read_part: impl Fn(&FileRead) -> Result<(), Error> + Sync,
) -> Result<Summary, Error> {
    read_each(run, &run.listing.parts, None, read_part);
    run.finish()
}
