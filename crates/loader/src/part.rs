//! One file to read, as it was when the inputs were listed.

use std::path::{Component, Path, PathBuf};

use bineval_model::location::shown;
use bineval_stores::{Object, ObjectVersion};
use bineval_tables::Value;
use percent_encoding::percent_decode_str;

use crate::FileVersion;
use crate::error::Error;
use crate::in_table::InTable;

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
    /// Set for a file in a store.
    pub(crate) object: Option<ObjectVersion>,
    /// From `key=value` folders, innermost first. For a table with a schema, only those above its root.
    pub(crate) partitions: Vec<(String, Value)>,
    pub(crate) in_table: Option<InTable>,
    /// Set where tasks share a Parquet file: which of them this is for, and how many there are.
    pub(crate) portion: Option<(u64, u64)>,
}

impl Part {
    pub(crate) fn new(path: PathBuf) -> Result<Self, Error> {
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

    pub(crate) fn in_store(url: &Path, object: &Object, version: ObjectVersion) -> Self {
        let mut location = object.location();
        let partitions = partitions(&location);
        // A query may pick the file, or only sign for it. A tag tells which.
        if shown(url).len() != url.as_os_str().len() {
            location.push(version.tag.as_ref().map_or(url, Path::new).to_string_lossy().replace('/', ""));
        }
        let modified = version.modified.map(|seconds| i128::from(seconds) * 1_000_000_000);
        Self {
            path: url.to_owned(),
            location,
            version: Some(FileVersion { size: version.size, modified, inode: None }),
            object: Some(version),
            partitions,
            ..Self::default()
        }
    }

    /// The file called `name` in this archive. It is read as a pipe is.
    #[cfg(feature = "formats")]
    pub(crate) fn member(&self, name: &str) -> Self {
        Self {
            number: self.number,
            path: format!("{}/{}", crate::error::shown_path(&self.path), name.escape_debug()).into(),
            partitions: [partitions(name.as_ref()), self.partitions.clone()].concat(),
            ..Self::default()
        }
    }

    /// `None` for a pipe.
    pub(crate) fn size(&self) -> Option<u64> {
        self.version.map(|version| version.size)
    }

    /// A file in a store is checked with each request instead.
    pub(crate) fn has_changed(&self) -> bool {
        self.version.is_some()
            && self.object.is_none()
            && FileVersion::at(&self.path).ok() != Some(self.version)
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

fn partitions(file: &Path) -> Vec<(String, Value)> {
    file.parent().map(partitions_of_folder).unwrap_or_default()
}

pub(crate) fn partitions_of_folder(folder: &Path) -> Vec<(String, Value)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let names = folder.components().filter(|part| matches!(part, Component::Normal(_)));
    let pairs = names.rev().filter_map(|folder| folder.as_os_str().to_str()?.split_once('='));
    let value = |text| if text == HIVE_NULL { Value::Null } else { Value::Text(decode(text)) };
    pairs.map(|(key, text)| (decode(key), value(text))).collect()
}
