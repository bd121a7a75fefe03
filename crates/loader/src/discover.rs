//! From the inputs that a user names to the files that they stand for, in a fixed order.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use crate::error::{Error, Fault};

const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Part {
    pub(crate) path: PathBuf,
    /// `None` for a pipe.
    pub(crate) len: Option<u64>,
    /// From `key=value` folders, innermost first. A null value is `None`.
    pub(crate) partitions: Vec<(String, Option<String>)>,
    /// Set where tasks share a Parquet file: which of them this is for, and how many there are.
    pub(crate) portion: Option<(u64, u64)>,
}

impl Part {
    /// Whether this is the part that reads a row group.
    pub(crate) fn covers(&self, group: usize, groups: usize) -> bool {
        self.portion.is_none_or(|(own, portions)| group as u64 * portions / groups as u64 == own)
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub(crate) fn partition(&self, key: &str) -> Option<usize> {
        self.partitions.iter().position(|(name, _)| name == key)
    }

    fn new(path: PathBuf) -> Result<Self, Error> {
        let mut part = Self { partitions: partitions(&path), path, len: None, portion: None };
        if !part.is_standard_input() {
            let metadata = part.path.metadata().map_err(|error| Error::from(error).in_file(&part.path))?;
            part.len = metadata.is_file().then_some(metadata.len());
        }
        Ok(part)
    }
}

pub(crate) fn discover(inputs: &[PathBuf]) -> Result<Vec<Part>, Error> {
    if inputs.iter().filter(|input| input.as_os_str() == "-").count() > 1 {
        return Err(
            Fault::Usage("standard input can be read only once, but - is named twice".to_owned()).into()
        );
    }
    let mut paths = Vec::new();
    for input in inputs {
        let files = expand(input).map_err(|error| error.in_file(input))?;
        if files.is_empty() {
            return Err(Error::from(Fault::NoFiles).in_file(input));
        }
        paths.extend(files);
    }
    paths.into_iter().map(Part::new).collect()
}

/// The first file that would be counted more than once.
pub(crate) fn first_repeat(parts: &[Part]) -> Option<&Path> {
    let mut seen = HashSet::new();
    let mut paths = parts.iter().map(|part| part.path.as_path());
    paths.find(|path| {
        parts.len() > 1 && !seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_path_buf()))
    })
}

/// Only the log of such a table says which of its files are current, and the log is not read.
pub(crate) fn table_warning(inputs: &[PathBuf]) -> Option<String> {
    let has_log = |input: &&PathBuf| ["_delta_log", ".hoodie"].iter().any(|log| input.join(log).is_dir());
    let table = inputs.iter().find(has_log)?.display();
    Some(format!(
        "{table} is a Delta or Hudi table, whose log is not read: deleted and replaced rows count too"
    ))
}

fn expand(input: &Path) -> Result<Vec<PathBuf>, Error> {
    let pattern = input.to_str().filter(|text| text.contains(['*', '?', '[']) && !input.exists());
    let Some(pattern) = pattern else { return files_under(input) };
    let matches =
        glob::glob(pattern).map_err(|error| Fault::Usage(format!("this is not a valid glob: {error}")))?;
    let mut files = Vec::new();
    for path in matches {
        let path = path.map_err(io::Error::other)?;
        if names(&path).all(|name| !is_hidden(name) || is_spelled_out(name, input)) {
            files.extend(files_under(&path)?);
        }
    }
    // `**` matches a folder and what is in it.
    files.sort();
    files.dedup();
    Ok(files)
}

fn files_under(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if path.as_os_str() == "-" || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().min_depth(1);
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry.file_name())) {
        let entry = entry.map_err(io::Error::other)?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn names(path: &Path) -> impl DoubleEndedIterator<Item = &OsStr> {
    path.components().filter(|part| matches!(part, Component::Normal(_))).map(Component::as_os_str)
}

/// Markers, checksums and unfinished work, as Spark and Hadoop name them.
pub(crate) fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'_' | b'.', ..])
}

/// Whether the pattern asks for this hidden name by its own first character, not by a wildcard.
fn is_spelled_out(name: &OsStr, pattern: &Path) -> bool {
    let hidden_parts = names(pattern).filter(|part| is_hidden(part));
    let mut patterns = hidden_parts.filter_map(|part| glob::Pattern::new(part.to_str()?).ok());
    patterns.any(|part| part.matches_path(Path::new(name)))
}

fn partitions(path: &Path) -> Vec<(String, Option<String>)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = names(path).rev().skip(1).filter_map(|folder| folder.to_str()?.split_once('='));
    pairs.map(|(key, value)| (decode(key), (value != HIVE_NULL).then(|| decode(value)))).collect()
}
