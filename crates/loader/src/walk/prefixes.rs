//! The files under a prefix of a store, or behind a glob.
//!
//! It lists one level of folders at a time, so that it need not look into those that a condition or a glob rules out.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use bineval_model::location::shown;
use bineval_stores::{Entry, Stores, map_in_parallel};
use glob::Pattern;

use super::glob::{Glob, WILDCARDS};
use super::table_logs::{LOGS, Log};
use super::{Found, is_hidden};
use crate::error::Error;
use crate::filter::Pruner;
use crate::part::{Part, partitions_of_folder};

/// The parts of a URL up to its bucket: `s3:`, an empty one, and the bucket's name.
const BUCKET_COMPONENTS: usize = 3;

pub(super) fn expand(
    input: &Path,
    stores: &Stores,
    obeys_logs: bool,
    pruner: &mut Pruner,
) -> Result<Found, Error> {
    let (object, url) = (stores.object(input)?, input.to_string_lossy());
    let as_a_file =
        |version| Ok(Found { files: vec![Part::in_store(input, &object, version)], ..Found::default() });
    if object.is_on_the_web() {
        return as_a_file(object.version()?.ok_or_else(no_such_file)?);
    }
    let may_be_a_file = !url.ends_with('/') && !url.contains('*') && !object.bucket_and_key().1.is_empty();
    let version = match if may_be_a_file { object.version() } else { Ok(None) } {
        Ok(Some(version)) if version.size > 0 => return as_a_file(version),
        // A store answers so for a folder too, if only some prefixes may be listed. An empty file may mark a folder.
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied => return Err(error.into()),
        undecided => undecided,
    };
    let mut walk = Walk { stores, obeys_logs, pruner, found: Found::default() };
    // As on disk, a name that exists is no glob.
    let is_glob = url.contains(WILDCARDS) && (url.contains('*') || !object.holds_anything()?);
    walk.start_at(&url, is_glob)?;
    let found = walk.found;
    match version {
        _ if !found.files.is_empty() || !found.tables.is_empty() || found.has_pruned_folders => Ok(found),
        Ok(Some(version)) => as_a_file(version),
        Ok(None) if may_be_a_file && !url.contains(WILDCARDS) => Err(no_such_file().into()),
        Ok(None) => Ok(found),
        Err(error) => Err(error.into()),
    }
}

/// Refuses several files of one table that are each named by a URL, as they are refused on disk.
pub(crate) fn check_named_files(inputs: &[&Path], stores: &Stores) -> Result<(), Error> {
    let mut files_under = BTreeMap::<&str, usize>::new();
    for url in BTreeSet::from_iter(inputs.iter().filter_map(|input| input.to_str())) {
        let folders = url.match_indices('/').skip(BUCKET_COMPONENTS - 1).map(|(end, _)| &url[..end]);
        folders.for_each(|folder| *files_under.entry(folder).or_default() += 1);
    }
    let shared = files_under.into_iter().filter(|&(_, files)| files > 1);
    let places = Vec::from_iter(shared.flat_map(|(folder, _)| LOGS.map(|log| (folder, log))));
    let check = |&(root, log): &(&str, Log)| match has_log(stores, root, log) {
        Ok(true) => Err(Error::from(log.refusal(root.into())).in_file(root.as_ref())),
        // Files are often named one by one because nothing may be listed.
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied => {
            Err(Error::from(error).in_file(root.as_ref()))
        }
        _ => Ok(()),
    };
    map_in_parallel(&places, check).map(drop)
}

fn no_such_file() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "there is no such file, and there are no files under it")
}

struct Walk<'a> {
    stores: &'a Stores,
    obeys_logs: bool,
    pruner: &'a mut Pruner,
    found: Found,
}

impl Walk<'_> {
    fn start_at(&mut self, url: &str, is_glob: bool) -> Result<(), Error> {
        let mut components = Vec::from_iter(url.trim_end_matches('/').split('/').map(str::to_owned));
        let is_fixed = |(place, name): &(usize, &String)| {
            !is_glob || *place < BUCKET_COMPONENTS || !name.contains(WILDCARDS)
        };
        let fixed = components.iter().enumerate().take_while(is_fixed).count();
        if url.ends_with('/') && fixed < components.len() {
            // It matches only folders.
            components.push("*".to_owned());
        }
        if self.obeys_logs
            && let Some((depth, log)) = self.table_around(&components[..fixed])?
        {
            let inside = components[depth..fixed].iter().map(|name| Pattern::escape(name));
            let glob = Glob::new(&Vec::from_iter(inside.chain(components[fixed..].iter().cloned())))?;
            return self.add_table(&components[..depth].join("/"), log, glob);
        }
        let mut folders = vec![(components[..fixed].join("/"), Glob::new(&components[fixed..])?)];
        while !folders.is_empty() {
            folders = self.visit(folders)?;
        }
        self.found.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    /// The innermost table at or above a folder, with the number of components of its root.
    fn table_around(&mut self, folder: &[String]) -> Result<Option<(usize, Log)>, Error> {
        let depths = (BUCKET_COMPONENTS..=folder.len()).rev();
        let places = Vec::from_iter(depths.flat_map(|depth| LOGS.map(|log| (depth, log))));
        let stores = self.stores;
        let look = |&(depth, log): &(usize, Log)| match has_log(stores, &folder[..depth].join("/"), log) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && depth < folder.len() => Ok(None),
            outcome => outcome.map(Some),
        };
        let answers = map_in_parallel(&places, look)?;
        let table = answers.iter().position(|&answer| answer == Some(true)).map(|place| places[place]);
        if table.is_none() && answers.contains(&None) {
            self.found.warnings.push(format!(
                "the folders above {} may not be listed, so it is taken to be in no Delta or Iceberg table",
                shown(folder.join("/").as_ref())
            ));
        }
        Ok(table)
    }

    /// Returns the folders of the next level.
    fn visit(&mut self, folders: Vec<(String, Glob)>) -> Result<Vec<(String, Glob)>, Error> {
        let (stores, obeys_logs) = (self.stores, self.obeys_logs);
        let list = |(folder, _): &(String, Glob)| {
            let entries = stores.object(folder.as_ref())?.entries()?;
            io::Result::Ok((log_among(stores, folder, &entries)?, entries))
        };
        let listings = map_in_parallel(&folders, list)?;
        let mut next = Vec::new();
        for ((folder, glob), (log, entries)) in folders.into_iter().zip(listings) {
            if let Some(log) = log.filter(|_| obeys_logs) {
                self.add_table(&folder, log, glob)?;
                continue;
            }
            for Entry { name, version } in entries {
                let is_log = log.is_some_and(|log| log.folder == name);
                let glob = glob.after(&name, is_log || is_hidden(name.as_ref(), version.is_none()));
                let url = format!("{folder}/{name}");
                match version {
                    Some(version) if glob.is_matched() => {
                        self.found.files.push(Part::in_store(
                            url.as_ref(),
                            &stores.object(url.as_ref())?,
                            version,
                        ));
                    }
                    None if glob.can_match() => {
                        match self.pruner.rules_out(&partitions_of_folder(name.as_ref())) {
                            true => self.found.has_pruned_folders = true,
                            false => next.push((url, glob)),
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(next)
    }

    fn add_table(&mut self, root: &str, log: Log, glob: Glob) -> Result<(), Error> {
        let location = log.table_at(root.as_ref()).ok_or_else(|| log.refusal(root.into()))?;
        self.found.add_table(location, glob);
        Ok(())
    }
}

fn log_among(stores: &Stores, folder: &str, entries: &[Entry]) -> io::Result<Option<Log>> {
    for log in LOGS {
        let is_there = entries.iter().any(|entry| entry.name == log.folder && entry.version.is_none());
        if is_there && has_log(stores, folder, log)? {
            return Ok(Some(log));
        }
    }
    Ok(None)
}

fn has_log(stores: &Stores, root: &str, log: Log) -> io::Result<bool> {
    let folder = stores.object(format!("{root}/{}", log.folder).as_ref())?;
    match log.needs_a_file {
        Some(is_its_file) => Ok(folder.entries()?.iter().any(|entry| is_its_file(&entry.name))),
        None => folder.holds_anything(),
    }
}
