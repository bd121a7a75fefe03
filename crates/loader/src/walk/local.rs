//! The files in a folder or behind a glob, without those that Spark would pass over.
//!
//! Globs are walked here because the glob crate's own walk follows a loop of links without end.

use std::io;
use std::path::{self, Path, PathBuf};

use glob::Pattern;
use walkdir::{DirEntry, WalkDir};

use super::Found;
use super::glob::{Glob, WILDCARDS, pattern};
use super::hidden::is_hidden;
use super::table_logs::{Log, is_iceberg_log};
use crate::error::{Error, Fault};

/// With `tables`, it adds to that the tables that it reaches, and leaves out their files.
pub(super) fn expand(input: &Path, mut tables: Option<&mut Found>) -> Result<Vec<PathBuf>, Error> {
    let text = input.to_str().filter(|text| text.contains(WILDCARDS) && !input.exists());
    let is_fixed = |folder: &&Path| text.is_none() || !folder.to_string_lossy().contains(WILDCARDS);
    let fixed = input.ancestors().find(is_fixed).unwrap_or(input);
    let names = input.strip_prefix(fixed).into_iter().flatten();
    let mut rest = Vec::from_iter(names.map(|name| name.to_string_lossy().into_owned()));
    let components = rest.len();
    let wants_folders = text.is_some_and(|text| text.ends_with(path::is_separator));
    rest.extend(wants_folders.then(|| "*".to_owned()));
    if let Some(found) = tables.as_deref_mut().filter(|_| !input.as_os_str().is_empty() && input != "-")
        && add_table_around(or_current(fixed), &rest, found)?
    {
        return Ok(Vec::new());
    }
    let mut takes_table = |folder: &Path, glob: &Glob| {
        let Some(found) = &mut tables else { return false };
        let table = Log::at(folder).and_then(|log| log.table_at(folder));
        table.map(|table| found.add_table(table, glob.clone())).is_some()
    };
    let everything = Glob::everything();
    if text.is_none() {
        return files_under(input, |folder| takes_table(folder, &everything));
    }
    let mut matches = vec![fixed.to_owned()];
    for (place, component) in rest[..components].iter().enumerate() {
        let glob = Glob::new(&rest[place..])?;
        matches.retain(|folder| !takes_table(or_current(folder), &glob));
        let next =
            matches.iter().map(|folder| matches_in(folder, component, |folder| takes_table(folder, &glob)));
        matches = next.collect::<Result<Vec<_>, _>>()?.concat();
    }
    let mut files = Vec::new();
    for path in matches.iter().map(|path| or_current(path)).filter(|path| !wants_folders || path.is_dir()) {
        files.extend(files_under(path, |folder| takes_table(folder, &everything))?);
    }
    // `**` matches a folder and what is in it.
    let without_dot = |path: PathBuf| path.strip_prefix(".").map(Path::to_owned).unwrap_or(path);
    let mut files: Vec<_> = files.into_iter().map(without_dot).collect();
    files.sort();
    files.dedup();
    Ok(files)
}

/// Whether `folder` is a table's root or inside one. `rest` is the glob that follows it.
fn add_table_around(folder: &Path, rest: &[String], found: &mut Found) -> Result<bool, Fault> {
    let Some(location) = folder.canonicalize().ok().filter(|location| location.is_dir()) else {
        return Ok(false);
    };
    let Some((root, log)) = location.ancestors().find_map(|root| Some((root, Log::at(root)?))) else {
        return Ok(false);
    };
    let inside = location.strip_prefix(root).unwrap_or(&location);
    // Messages then name its files as the user would.
    let as_reached =
        folder.ancestors().map(or_current).find(|own| own.canonicalize().is_ok_and(|own| own == root));
    let table = log.table_at(as_reached.unwrap_or(root)).ok_or_else(|| log.refusal(root.to_owned()))?;
    let names = inside.iter().map(|name| Pattern::escape(&name.to_string_lossy()));
    found.add_table(table, Glob::new(&Vec::from_iter(names.chain(rest.iter().cloned())))?);
    Ok(true)
}

/// What one component of a glob matches in `folder`.
fn matches_in(
    folder: &Path,
    component: &str,
    takes_table: impl FnMut(&Path) -> bool,
) -> Result<Vec<PathBuf>, Error> {
    if !component.contains(WILDCARDS) {
        let path = folder.join(component);
        return Ok(if path.symlink_metadata().is_ok() { vec![path] } else { Vec::new() });
    }
    let pattern = pattern(component)?;
    let folder = or_current(folder);
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut matches = Vec::new();
    if component == "**" {
        for entry in visible_entries(folder, takes_table) {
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

fn files_under(path: &Path, takes_table: impl FnMut(&Path) -> bool) -> Result<Vec<PathBuf>, Error> {
    if path.as_os_str() == "-" || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in visible_entries(path, takes_table) {
        let entry = entry.map_err(io::Error::from)?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The folder and all that is in it, but for the folders that `takes_table` claims. Links are followed, and a loop of them is an error.
fn visible_entries(
    folder: &Path,
    mut takes_table: impl FnMut(&Path) -> bool,
) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_visible = move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_dir();
        (entry.depth() == 0 || !is_passed_over(entry.path(), is_folder))
            && !(is_folder && takes_table(entry.path()))
    };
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
