//! Finds the table that files belong to. Only its log says which of them are current, and no log is read.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::Part;
use crate::error::Fault;

/// The folder that marks a table's root, and the table's format.
const LOG_FOLDERS: [(&str, &str); 3] =
    [("_delta_log", "Delta"), (".hoodie", "Hudi"), ("_spark_metadata", "Spark streaming")];

#[derive(Default)]
pub(super) struct TableFinder {
    /// For each folder that was looked at, the format of the table whose root it is.
    formats: HashMap<PathBuf, Option<&'static str>>,
    /// The first file of each table that was named on its own.
    named_files: HashMap<PathBuf, PathBuf>,
}

impl TableFinder {
    /// `parts` are the files that `input` stands for.
    ///
    /// One file of a table may be named. Several are what a shell makes of a glob.
    pub(super) fn check(&mut self, input: &Path, parts: &[Part]) -> Result<(), Fault> {
        let is_named_file = matches!(parts, [only] if only.path == input);
        let folder = input.canonicalize().ok().filter(|_| !is_named_file);
        let files = parts.iter().filter(|part| part.version.is_some());
        // A data file may be a link into a store, so the folder that holds the link counts too.
        let holders: BTreeSet<_> = files.clone().filter_map(|part| part.path.parent()).collect();
        let holders =
            holders.into_iter().filter_map(|holder| Path::new(".").join(holder).canonicalize().ok());
        let locations = files.filter_map(|part| part.location.parent().map(Path::to_owned));
        for path in folder.into_iter().chain(holders).chain(locations) {
            let Some((root, format)) = self.table_around(&path) else { continue };
            if !is_named_file || *self.named_files.entry(root.clone()).or_insert(input.to_owned()) != input {
                return Err(Fault::InTable { format, root });
            }
        }
        Ok(())
    }

    fn table_around(&mut self, folder: &Path) -> Option<(PathBuf, &'static str)> {
        folder.ancestors().find_map(|root| {
            if !self.formats.contains_key(root) {
                self.formats.insert(root.to_owned(), format_of_table_at(root));
            }
            self.formats[root].map(|format| (root.to_owned(), format))
        })
    }
}

fn format_of_table_at(root: &Path) -> Option<&'static str> {
    let marked = LOG_FOLDERS.into_iter().find(|(log, _)| root.join(log).is_dir()).map(|(_, format)| format);
    marked.or_else(|| is_iceberg_log(&root.join("metadata")).then_some("Iceberg"))
}

/// `metadata` is a common name, so the folder must hold a file such as `v3.metadata.json` or `00003-ID.metadata.json`.
pub(super) fn is_iceberg_log(folder: &Path) -> bool {
    let is_snapshot_list = |name: &str| {
        let is_numbered = name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
        is_numbered && name.trim_end_matches(".gz").ends_with(".metadata.json")
    };
    folder.ends_with("metadata")
        && folder.read_dir().is_ok_and(|entries| {
            entries.flatten().any(|entry| is_snapshot_list(&entry.file_name().to_string_lossy()))
        })
}
