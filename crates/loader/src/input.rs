//! What rows are read from, and how each kind of input reaches its decoder.

use std::path::PathBuf;

use bineval_core::memory::Consumer;

use crate::error::{Error, Fault};
use crate::listing::Listing;
use crate::part::Part;
use crate::run::{FileRead, WholeRead};
use crate::schedule::{read_each, read_tasks};
use crate::{Batches, MemoryTable, ReadOptions, Summary, format, remote};

pub enum Input<'a> {
    /// Files, folders, globs, tables, URLs, saved states, or `-` for standard input.
    Paths(Vec<PathBuf>),
    Table(MemoryTable<'a>),
    Batches(Batches<'a>),
    /// The inputs and the joined side, where that is not a list of paths in the request.
    Joined(Box<[Self; 2]>),
}

impl Input<'_> {
    /// Empty for a table, whole or in batches.
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Self::Paths(paths) => paths,
            Self::Table(_) | Self::Batches(_) => &[],
            Self::Joined(sides) => sides[0].paths(),
        }
    }

    /// Whether a second read would find no rows.
    pub fn is_read_once(&self) -> bool {
        match self {
            Self::Joined(sides) => sides.iter().any(Self::is_read_once),
            _ => {
                matches!(self, Self::Batches(Batches::Once(_))) || self.paths().iter().any(|path| path == "-")
            }
        }
    }

    /// What is no file is listed as one part.
    pub(crate) fn list(&self, options: &ReadOptions) -> Result<(Listing, Summary), Error> {
        match self {
            Self::Paths(paths) => Listing::of_inputs(paths, options),
            _ => Ok((Listing::of_one(Part::default()), Summary::default())),
        }
    }

    /// `run` is of its listing. `read_local` reads a file that is not in a store.
    pub(crate) fn read(
        &self,
        run: &WholeRead,
        read_local: impl Fn(&FileRead) -> Result<(), Error> + Sync,
    ) -> Result<Summary, Error> {
        match self {
            Self::Paths(_) => read_listed(run, read_local),
            Self::Table(table) => read_parts(run, |file| read_tasks(file, table.open(file.projection())?)),
            Self::Batches(batches) => {
                read_parts(run, |file| read_tasks(file, batches.open(file.projection())?))
            }
            Self::Joined(_) => {
                Err(Fault::Usage("a side of a join cannot be a join itself".to_owned()).into())
            }
        }
    }
}

pub(crate) fn read_listed(
    run: &WholeRead,
    read_local: impl Fn(&FileRead) -> Result<(), Error> + Sync,
) -> Result<Summary, Error> {
    let _deletes = run.options.memory.reserve(Consumer::Unspillable, run.listing.delete_bytes());
    if run.listing.parts.iter().all(|part| part.object.is_none()) {
        return read_parts(run, read_local);
    }
    remote::with_fetchers(run, |fetchers| {
        read_parts(run, |file| match file.part.object {
            Some(_) => format::read_remote(file, fetchers.take(file.index)?),
            None => read_local(file),
        })
    })
}

pub(crate) fn read_parts(
    run: &WholeRead,
    read_part: impl Fn(&FileRead) -> Result<(), Error> + Sync,
) -> Result<Summary, Error> {
    read_each(run, &run.listing.parts, None, read_part);
    run.finish()
}
