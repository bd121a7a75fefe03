//! Finds the table that a folder or a file belongs to. Only its log says which of its files are current.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use bineval_model::TableFormat;
use bineval_model::location::{is_web_scheme, split_url};
use bineval_tables::TableLocation;

use crate::error::Fault;
use crate::part::Part;

/// A kind of table, and the folder that marks its root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Log {
    pub(crate) name: &'static str,
    /// `None` if bineval cannot read it.
    pub(crate) format: Option<TableFormat>,
    pub(super) folder: &'static str,
    /// A folder with a common name must also hold a file whose name passes this.
    pub(super) needs_a_file: Option<fn(&str) -> bool>,
}

const ICEBERG: Log = Log {
    name: "Iceberg",
    format: Some(TableFormat::Iceberg),
    folder: "metadata",
    needs_a_file: Some(|name| {
        is_metadata_file(name)
            && name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
    }),
};

/// Of several in one folder, the first counts. The others are kept for other readers, or are from before a migration.
pub(crate) const LOGS: [Log; 4] = [
    Log { name: "Hudi", format: None, folder: ".hoodie", needs_a_file: None },
    Log { name: "Delta", format: Some(TableFormat::Delta), folder: "_delta_log", needs_a_file: None },
    ICEBERG,
    Log {
        name: "Spark streaming",
        format: Some(TableFormat::SparkStreaming),
        folder: "_spark_metadata",
        needs_a_file: None,
    },
];

impl Log {
    /// That of the table whose root is this folder on disk.
    pub(super) fn at(root: &Path) -> Option<Self> {
        LOGS.into_iter().find(|log| log.is_in(&root.join(log.folder)))
    }

    /// That of the table whose log has a file at this path.
    #[cfg(feature = "formats")]
    pub(crate) fn holding(path: &str) -> Option<Self> {
        let (folders, name) = path.rsplit_once('/')?;
        let is_its_own = |log: &Self| {
            folders.split('/').any(|folder| folder == log.folder)
                && log.needs_a_file.is_none_or(|test| test(name))
        };
        LOGS.into_iter().find(is_its_own)
    }

    pub(super) fn table_at(self, root: &Path) -> Option<TableLocation> {
        Some(TableLocation { format: self.format?, root: root.to_owned(), metadata_file: None })
    }

    pub(super) fn refusal(self, root: PathBuf) -> Fault {
        Fault::InTable { name: self.name, is_readable: self.format.is_some(), root }
    }

    fn is_in(self, folder: &Path) -> bool {
        let Some(is_its_file) = self.needs_a_file else { return folder.is_dir() };
        folder.read_dir().is_ok_and(|entries| {
            entries.flatten().any(|entry| is_its_file(&entry.file_name().to_string_lossy()))
        })
    }
}

fn is_metadata_file(name: &str) -> bool {
    name.trim_end_matches(".gz").ends_with(".metadata.json")
}

/// Set if `input` names one of Iceberg's metadata files.
pub(super) fn of_metadata_file(input: &Path) -> Option<TableLocation> {
    let name = input.file_name()?.to_str()?;
    let is_on_the_web = split_url(input).is_some_and(|(scheme, _)| is_web_scheme(scheme));
    if !is_metadata_file(name) || is_on_the_web {
        return None;
    }
    // A bare name does not show which folder it is in.
    let has_two_folders =
        input.parent().is_some_and(|folder| folder.ends_with(ICEBERG.folder) && folder != ICEBERG.folder);
    let file =
        if has_two_folders { input.to_owned() } else { input.canonicalize().unwrap_or(input.to_owned()) };
    let folder = file.parent()?;
    let root = folder.parent().filter(|_| folder.ends_with(ICEBERG.folder)).unwrap_or(folder);
    Some(TableLocation { metadata_file: Some(file.clone()), ..ICEBERG.table_at(root)? })
}

/// Refuses files of a table that were reached in some way past its log, such as a link.
#[derive(Default)]
pub(crate) struct TableFinder {
    /// For each folder that was looked at, the log of the table whose root it is.
    logs: HashMap<PathBuf, Option<Log>>,
    /// The first file of each table that was named on its own.
    named_files: HashMap<PathBuf, PathBuf>,
}

impl TableFinder {
    /// `parts` are the files that `input` stands for.
    ///
    /// One file of a table may be named. Several are what a shell makes of a glob.
    pub(crate) fn check(&mut self, input: &Path, parts: &[Part]) -> Result<(), Fault> {
        let is_named_file = matches!(parts, [only] if only.path == input);
        let files = parts.iter().filter(|part| part.version.is_some() && part.object.is_none());
        // A data file may be a link into a store, so the folder that holds the link counts too.
        let holders: BTreeSet<_> = files.clone().filter_map(|part| part.path.parent()).collect();
        let holders =
            holders.into_iter().filter_map(|holder| Path::new(".").join(holder).canonicalize().ok());
        let locations = files.filter_map(|part| part.location.parent().map(Path::to_owned));
        for path in holders.chain(locations) {
            let Some((root, log)) = self.table_around(&path) else { continue };
            if !is_named_file || *self.named_files.entry(root.clone()).or_insert(input.to_owned()) != input {
                return Err(log.refusal(root));
            }
        }
        Ok(())
    }

    fn table_around(&mut self, folder: &Path) -> Option<(PathBuf, Log)> {
        folder.ancestors().find_map(|root| {
            if !self.logs.contains_key(root) {
                self.logs.insert(root.to_owned(), Log::at(root));
            }
            self.logs[root].map(|log| (root.to_owned(), log))
        })
    }
}

pub(super) fn is_iceberg_log(folder: &Path) -> bool {
    folder.ends_with(ICEBERG.folder) && ICEBERG.is_in(folder)
}
