//! The live files of a table as parts to read, each with what has been deleted from it.

mod delete_files;

use std::io;
use std::path::{Path, PathBuf};

use bineval_model::TableVersion;
use bineval_model::location::is_url;
use bineval_stores::{ObjectVersion, Stores, map_in_parallel};
use bineval_tables::{LiveFile, Snapshot, TableLocation};

use crate::ReadOptions;
use crate::error::{Error, Fault};
use crate::filter::Pruner;
use crate::in_table::{EqualityDeletes, InTable, Table};
use crate::part::{Part, partitions_of_folder};
use crate::walk::{LOGS, ReachedTable};

/// The tables of one read. Each log is read once, so that all the inputs in a table see one version of it.
#[derive(Default)]
pub(crate) struct Tables {
    /// With the folder of each, links resolved, and the place that it was first reached at.
    snapshots: Vec<(PathBuf, TableLocation, Snapshot)>,
    /// One for each time that an input has had files of a table.
    pub(crate) listed: Vec<Table>,
    pub(crate) versions: Vec<TableVersion>,
}

impl Tables {
    /// `None` if the input is a folder or a glob that has none of the table's live files.
    pub(crate) fn list(
        &mut self,
        reached: &ReachedTable,
        options: &ReadOptions,
        pruner: &mut Pruner,
    ) -> Result<Option<Vec<Part>>, Error> {
        let (place, is_new) = self.read_log(&reached.location, options)?;
        let (_, TableLocation { root, .. }, snapshot) = &self.snapshots[place];
        let is_whole = reached.globs.iter().any(|glob| glob.is_matched());
        let is_matched = |path: &Path| {
            reached.globs.iter().any(|glob| glob.matches(path.iter().filter_map(|name| name.to_str())))
        };
        let mut files = Vec::from_iter(
            snapshot
                .files
                .iter()
                .filter(|file| is_whole || file.path.strip_prefix(root).is_ok_and(is_matched)),
        );
        self.versions.extend(snapshot.version.filter(|_| is_new));
        if files.is_empty() && !is_whole {
            return Ok(None);
        }
        // With a schema, the log has the values of partitions, and folders may be named anyhow.
        let above_root = snapshot.columns.as_ref().map(|columns| {
            let mut partitions = partitions_of_folder(root);
            partitions.retain(|(key, _)| columns.iter().all(|column| column.name != *key));
            partitions
        });
        let of_folders = |file: &LiveFile| {
            above_root.clone().or_else(|| file.path.parent().map(partitions_of_folder)).unwrap_or_default()
        };
        files.retain(|file| !pruner.rules_out(&[file.partition.clone(), of_folders(file)].concat()));
        files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));

        let (in_table, equality_deletes) = with_deletes(&files, snapshot, self.listed.len(), options)?;
        self.listed.push(Table { columns: snapshot.columns.clone(), equality_deletes });
        let stores = options.stores();
        let part = |(file, in_table): (&LiveFile, InTable)| {
            let part = part_of(file, &stores).map_err(|error| error.in_file(&file.path))?;
            Ok(Part { partitions: of_folders(file), in_table: Some(in_table), ..part })
        };
        files.into_iter().zip(in_table).map(part).collect::<Result<_, Error>>().map(Some)
    }

    /// The place of its snapshot, and whether that has only now been read.
    fn read_log(&mut self, location: &TableLocation, options: &ReadOptions) -> Result<(usize, bool), Error> {
        let named = location.metadata_file.as_ref().unwrap_or(&location.root);
        let resolved = named.canonicalize().unwrap_or_else(|_| named.clone());
        if let Some(place) = self.snapshots.iter().position(|(known, ..)| *known == resolved) {
            return Ok((place, false));
        }
        let snapshot = location.read(options.columns.table_version, &options.stores()).map_err(|cause| {
            let log = LOGS.iter().find(|log| log.format == Some(location.format));
            Error::from(Fault::TableLog { name: log.map_or("", |log| log.name), cause })
                .in_file(&location.root)
        })?;
        self.snapshots.push((resolved, location.clone(), snapshot));
        Ok((self.snapshots.len() - 1, true))
    }
}

/// `table` is the place that their table will have in the listing.
fn with_deletes(
    files: &[&LiveFile],
    snapshot: &Snapshot,
    table: usize,
    options: &ReadOptions,
) -> Result<(Vec<InTable>, Vec<EqualityDeletes>), Error> {
    let of_file = |file: &&LiveFile| InTable {
        table,
        partition: file.partition.clone(),
        sequence: file.sequence,
        ..InTable::default()
    };
    let mut in_table = Vec::from_iter(files.iter().map(of_file));
    add_deletion_vectors(files, &mut in_table)?;
    let equality_deletes = delete_files::read(&snapshot.delete_files, files, &mut in_table, options)?;
    Ok((in_table, equality_deletes))
}

fn add_deletion_vectors(files: &[&LiveFile], in_table: &mut [InTable]) -> Result<(), Error> {
    let places = Vec::from_iter((0..files.len()).filter(|&place| files[place].deletion_vector.is_some()));
    let fetch = |&place: &usize| {
        let LiveFile { path, deletion_vector, .. } = &files[place];
        let explain = |cause: io::Error| {
            io::Error::new(cause.kind(), format!("its deletion vector cannot be read: {cause}"))
        };
        deletion_vector
            .as_ref()
            .map(|fetch| fetch())
            .transpose()
            .map_err(|cause| Error::from(explain(cause)).in_file(path))
    };
    for (&place, rows) in places.iter().zip(map_in_parallel(&places, fetch)?) {
        in_table[place].deleted_rows = rows.unwrap_or_default();
    }
    Ok(())
}

fn part_of(LiveFile { path, size, .. }: &LiveFile, stores: &Stores) -> Result<Part, Error> {
    if is_url(path) {
        return Ok(Part::in_store(
            path,
            &stores.object(path)?,
            ObjectVersion { size: *size, ..ObjectVersion::default() },
        ));
    }
    let part = Part::new(path.clone())?;
    if part.size() == Some(*size) { Ok(part) } else { Err(Fault::NotAsLogged.into()) }
}
