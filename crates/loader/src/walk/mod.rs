//! From an input that a user names to the files and the tables that it stands for, in a fixed order.

mod glob;
mod hidden;
mod local;
mod prefixes;
mod table_logs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bineval_model::location::is_url;
use bineval_tables::TableLocation;

use self::glob::Glob;
pub(crate) use self::hidden::{is_hidden, is_unfinished_upload};
pub(crate) use self::prefixes::check_named_files;
#[cfg(feature = "formats")]
pub(crate) use self::table_logs::Log;
pub(crate) use self::table_logs::{LOGS, TableFinder};
use crate::error::{Error, Fault, shown_path};
use crate::filter::Pruner;
use crate::part::Part;
use crate::{FileVersion, ReadOptions};

/// What one input stands for.
#[derive(Default)]
pub(crate) struct Found {
    /// Those outside tables.
    pub(crate) files: Vec<Part>,
    pub(crate) tables: Vec<ReachedTable>,
    /// Whether a condition has ruled out a folder, which was then not listed.
    pub(crate) has_pruned_folders: bool,
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct ReachedTable {
    pub(crate) location: TableLocation,
    /// The input stands for the live files that any of these matches, from the table's root.
    pub(crate) globs: Vec<Glob>,
}

impl Found {
    fn add_table(&mut self, location: TableLocation, glob: Glob) {
        match self.tables.iter_mut().find(|table| table.location == location) {
            Some(table) => table.globs.push(glob),
            None => self.tables.push(ReachedTable { location, globs: vec![glob] }),
        }
    }
}

pub(crate) fn walk(input: &Path, options: &ReadOptions, pruner: &mut Pruner) -> Result<Found, Error> {
    let obeys_logs = !options.columns.ignore_table_log;
    let mut found = Found::default();
    if let Some(table) = table_logs::of_metadata_file(input).filter(|_| obeys_logs) {
        found.add_table(table, Glob::everything());
    } else if is_url(input) {
        found = prefixes::expand(input, &options.stores(), obeys_logs, pruner)?;
    } else {
        let paths = local::expand(input, obeys_logs.then_some(&mut found))?;
        found.files = paths.into_iter().map(Part::new).collect::<Result<_, _>>()?;
    }
    Ok(found)
}

/// The files on disk that one input stands for, unless they cannot be listed. No table's log is read.
pub fn files_of(input: &Path) -> Option<Vec<PathBuf>> {
    local::expand(input, None).ok().filter(|_| !is_url(input))
}

/// Whether a URL, as an input, would stand for the file at another.
pub(crate) fn url_reaches(input: &Path, file: &Path) -> bool {
    let [input, file] = [input, file].map(|url| url.to_string_lossy());
    let components = Vec::from_iter(input.trim_end_matches('/').split('/'));
    let names = Vec::from_iter(file.split('/'));
    let after = |glob: Glob, (place, name): (usize, &&str)| {
        glob.after(name, is_hidden(name.as_ref(), place + 1 < names.len()))
    };
    Glob::new(&components).is_ok_and(|glob| names.iter().enumerate().fold(glob, after).is_matched())
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Inode(FileVersion),
    Location(&'a Path),
}

/// Refuses a file that the inputs reach twice, by any path or link.
pub(crate) fn check_distinct(parts: &[Part]) -> Result<(), Fault> {
    let mut seen = HashMap::new();
    for part in parts {
        let identity = match part.version {
            Some(version) if version.inode.is_some() => Identity::Inode(version),
            _ => Identity::Location(&part.location),
        };
        if let Some(first) = seen.insert(identity, &part.path) {
            return Err(Fault::RepeatedFile { first: shown_path(first), second: shown_path(&part.path) });
        }
    }
    Ok(())
}
