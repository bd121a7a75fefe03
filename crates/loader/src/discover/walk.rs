//! The files in a folder or behind a glob, without those that Spark would pass over.
//!
//! Globs are walked here because the glob crate's own walk follows a loop of links without end.

use std::ffi::OsStr;
use std::io;
use std::path::{self, Path, PathBuf};

use glob::Pattern;
use walkdir::{DirEntry, WalkDir};

use super::table_logs::is_iceberg_log;
use crate::error::{Error, Fault};

const WILDCARDS: [char; 3] = ['*', '?', '['];

pub(super) fn expand(input: &Path) -> Result<Vec<PathBuf>, Error> {
    let pattern = input.to_str().filter(|text| text.contains(WILDCARDS) && !input.exists());
    let Some(pattern) = pattern else { return files_under(input) };
    let mut matches = vec![PathBuf::new()];
    for component in input.components() {
        let name = component.as_os_str().to_string_lossy();
        let next = matches.iter().map(|folder| matches_in(folder, &name));
        matches = next.collect::<Result<Vec<_>, _>>()?.concat();
    }
    let wants_folders = pattern.ends_with(path::is_separator);
    let mut files = Vec::new();
    for path in matches.iter().map(|path| or_current(path)).filter(|path| !wants_folders || path.is_dir()) {
        files.extend(files_under(path)?);
    }
    // `**` matches a folder and what is in it.
    let without_dot = |path: PathBuf| path.strip_prefix(".").map(Path::to_owned).unwrap_or(path);
    let mut files: Vec<_> = files.into_iter().map(without_dot).collect();
    files.sort();
    files.dedup();
    Ok(files)
}

/// What one component of a glob matches in `folder`.
fn matches_in(folder: &Path, component: &str) -> Result<Vec<PathBuf>, Error> {
    if !component.contains(WILDCARDS) {
        let path = folder.join(component);
        return Ok(if path.symlink_metadata().is_ok() { vec![path] } else { Vec::new() });
    }
    let pattern = Pattern::new(component)
        .map_err(|error| Fault::Usage(format!("this is not a valid glob: {error}")))?;
    let folder = or_current(folder);
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut matches = Vec::new();
    if component == "**" {
        for entry in visible_entries(folder) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => matches.push(entry.into_path()),
                // A broken link is no folder. It is an error only if the rest of the pattern matches it.
                Err(error) if !is_broken_link(&error) => return Err(io::Error::from(error).into()),
                _ => {}
            }
        }
        return Ok(matches);
    }
    // A hidden name has to be asked for by its own mark, not by a wildcard.
    let asks_for_hidden = is_hidden(component.as_ref(), true);
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default();
        if pattern.matches(&name.to_string_lossy())
            && (asks_for_hidden || !is_passed_over(&path, path.is_dir()))
        {
            matches.push(path);
        }
    }
    Ok(matches)
}

fn files_under(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if path.as_os_str() == "-" || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in visible_entries(path) {
        let entry = entry.map_err(io::Error::from)?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The folder and all that is in it. Links are followed, and a loop of them is an error.
fn visible_entries(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_visible =
        |entry: &DirEntry| entry.depth() == 0 || !is_passed_over(entry.path(), entry.file_type().is_dir());
    let entries =
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
    // A link is followed before its name is looked at.
    let is_at_hidden_link = |error: &walkdir::Error| {
        error.depth() > 0 && error.path().is_some_and(|link| is_passed_over(link, link.is_dir()))
    };
    entries.filter(move |entry| !entry.as_ref().is_err_and(is_at_hidden_link))
}

fn is_broken_link(error: &walkdir::Error) -> bool {
    error.path().is_some_and(|path| path.is_symlink() && !path.exists())
}

fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn is_passed_over(path: &Path, is_folder: bool) -> bool {
    is_hidden(path.file_name().unwrap_or_default(), is_folder) || (is_folder && is_iceberg_log(path))
}

/// Markers, checksums and unfinished work, as Spark and Hadoop name them. A folder `_day=1` is a partition.
pub(crate) fn is_hidden(name: &OsStr, is_folder: bool) -> bool {
    let bytes = name.as_encoded_bytes();
    let is_partition = is_folder && bytes.contains(&b'=');
    bytes.starts_with(b".") || (bytes.starts_with(b"_") && !is_partition) || is_unfinished_upload(name)
}

pub(super) fn is_unfinished_upload(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(b"._COPYING_")
}
