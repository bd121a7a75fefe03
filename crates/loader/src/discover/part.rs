//! One file to read, as it was when the inputs were listed.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::FileVersion;
use crate::error::Error;

const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Part {
    /// Its place among the files of all the inputs.
    pub(crate) number: usize,
    /// As the user reached it.
    pub(crate) path: PathBuf,
    /// With every link resolved.
    pub(crate) location: PathBuf,
    /// `None` for a pipe.
    pub(crate) version: Option<FileVersion>,
    /// From `key=value` folders, innermost first. A null value is `None`.
    pub(crate) partitions: Vec<(String, Option<String>)>,
    /// Set where tasks share a Parquet file: which of them this is for, and how many there are.
    pub(crate) portion: Option<(u64, u64)>,
}

impl Part {
    pub(super) fn new(path: PathBuf) -> Result<Self, Error> {
        let mut part =
            Self { partitions: partitions(&path), location: path.clone(), path, ..Self::default() };
        if !part.is_standard_input() {
            let metadata = part.path.metadata().map_err(|error| Error::from(error).in_file(&part.path))?;
            part.version = metadata.is_file().then(|| FileVersion::of(&metadata));
            // The pipe behind a shell's <(...) has no location.
            part.location = part.path.canonicalize().unwrap_or(part.location);
        }
        Ok(part)
    }

    /// `None` for a pipe.
    pub(crate) fn size(&self) -> Option<u64> {
        self.version.map(|version| version.size)
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.version.is_some() && FileVersion::at(&self.path).ok() != Some(self.version)
    }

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
}

fn partitions(path: &Path) -> Vec<(String, Option<String>)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let pairs = names.rev().skip(1).filter_map(|folder| folder.as_os_str().to_str()?.split_once('='));
    pairs.map(|(key, value)| (decode(key), (value != HIVE_NULL).then(|| decode(value)))).collect()
}
