//! An Iceberg table of format version 1 to 3: from its metadata to a snapshot, its manifests and their files.

mod avro;
mod current;
mod manifests;
mod metadata;
mod puffin;
mod schema;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use bineval_model::{TableFormat, TableVersion};
use bineval_stores::map_in_parallel;

use self::manifests::{Content, Manifest, ManifestEntry};
use self::metadata::{Metadata, PartitionSpec, SnapshotEntry};
use self::schema::Field;
use crate::files::{TableFiles, in_file, invalid, without_file_scheme};
use crate::{DeleteFile, Deletes, LiveFile, Snapshot};

pub(crate) fn read(
    files: &TableFiles,
    named: Option<&Path>,
    snapshot_id: Option<i64>,
) -> io::Result<Snapshot> {
    let path = named.map_or_else(|| current::metadata_file(files), |named| Ok(named.to_owned()))?;
    let metadata = Metadata::parse(&files.read(&path)?).map_err(|error| in_file(&path, error))?;
    let Some(snapshot) = metadata.snapshot(snapshot_id)? else {
        return Ok(Snapshot { version: None, columns: None, files: Vec::new(), delete_files: Vec::new() });
    };
    // A rename since the last write is in the current schema alone.
    let fields = metadata.fields(snapshot_id.and(snapshot.schema_id))?;
    let table = IcebergTable::new(files, &path, &metadata, snapshot, fields);
    let read_manifest = |manifest: &Manifest| {
        let path = table.locate(&manifest.path)?;
        manifests::live_entries(&files.read(&path)?, manifest).map_err(|error| in_file(&path, error))
    };
    let entries = map_in_parallel(&table.manifests(snapshot)?, read_manifest)?;
    // Avro cannot tell a file that is cut between two blocks.
    if entries.iter().map(Vec::len).sum::<usize>() < snapshot.total_files() {
        return Err(invalid("its list of manifests is cut: they hold fewer files than its snapshot says"));
    }
    let (files, delete_files) = table.sort_out(entries.into_iter().flatten())?;
    Ok(Snapshot {
        version: Some(TableVersion { format: TableFormat::Iceberg, version: snapshot.snapshot_id }),
        columns: Some(fields.iter().map(|field| field.column(&metadata.name_mapping)).collect()),
        files,
        delete_files,
    })
}

struct IcebergTable<'a> {
    files: &'a TableFiles,
    metadata: &'a Metadata,
    fields: &'a [Field],
    /// Where the log says that the table is. Its files are taken from where it lies instead, as it may be a copy.
    logged_root: Option<String>,
}

impl<'a> IcebergTable<'a> {
    fn new(
        files: &'a TableFiles,
        path: &Path,
        metadata: &'a Metadata,
        snapshot: &SnapshotEntry,
        fields: &'a [Field],
    ) -> Self {
        let logged_root = format!("{}/", without_scheme(&metadata.location).trim_end_matches('/'));
        // A table may be set to keep its metadata apart, which then says nothing of where its files are.
        let logged_folder = format!("{logged_root}metadata/");
        let keeps_metadata_under_it = snapshot
            .manifest_list
            .iter()
            .chain(&snapshot.manifests)
            .all(|manifest| without_scheme(manifest).starts_with(&logged_folder));
        let is_in_place = path.parent().is_some_and(|folder| folder.ends_with("metadata"));
        let logged_root = (keeps_metadata_under_it && is_in_place).then_some(logged_root);
        Self { files, metadata, fields, logged_root }
    }

    fn locate(&self, logged: &str) -> io::Result<PathBuf> {
        match self.logged_root.as_ref().and_then(|root| without_scheme(logged).strip_prefix(root)) {
            Some(relative) => Ok(self.files.under_root(relative.trim_start_matches('/'))),
            None => self.files.elsewhere(logged),
        }
    }

    fn manifests(&self, snapshot: &SnapshotEntry) -> io::Result<Vec<Manifest>> {
        let Some(list) = &snapshot.manifest_list else {
            return Ok(snapshot.manifests.iter().cloned().map(Manifest::at).collect());
        };
        let path = self.locate(list)?;
        manifests::list(&self.files.read(&path)?).map_err(|error| in_file(&path, error))
    }

    fn sort_out(
        &self,
        entries: impl Iterator<Item = ManifestEntry>,
    ) -> io::Result<(Vec<LiveFile>, Vec<DeleteFile>)> {
        let (mut live, mut delete_files, mut vectors) = (Vec::new(), Vec::new(), HashMap::new());
        for entry in entries {
            let (path, spec) = (self.locate(&entry.path)?, self.metadata.spec(entry.spec_id)?);
            let partition_key = format!("{} {:?}", entry.spec_id, entry.partition);
            let deletes = match &entry.content {
                Content::Data => {
                    live.push(self.live_file(entry, path, spec, partition_key));
                    continue;
                }
                Content::DeletionVector(blob) => {
                    let vector = puffin::deletion_vector(self.files, path, blob);
                    if vectors.insert(blob.data_file.clone(), (entry.sequence, vector)).is_some() {
                        return Err(invalid(format!("{} has two deletion vectors", blob.data_file)));
                    }
                    continue;
                }
                Content::PositionDeletes => Deletes::Positions,
                Content::EqualityDeletes(ids) => Deletes::Equal(
                    ids.iter().map(|&id| self.metadata.key_column(id)).collect::<io::Result<_>>()?,
                ),
            };
            let partition_key = (!spec.is_unpartitioned()).then_some(partition_key);
            delete_files.push(DeleteFile { path, deletes, partition_key, sequence: entry.sequence });
        }
        for file in &mut live {
            let vector = vectors.remove(&file.logged_path).filter(|(sequence, _)| *sequence >= file.sequence);
            file.deletion_vector = vector.map(|(_, vector)| vector);
        }
        Ok((live, delete_files))
    }

    fn live_file(
        &self,
        entry: ManifestEntry,
        path: PathBuf,
        spec: &PartitionSpec,
        partition_key: String,
    ) -> LiveFile {
        let identities =
            spec.fields.iter().zip(&entry.partition).filter(|(part, _)| part.transform == "identity");
        let partition = identities.filter_map(|(part, value)| {
            let field = self.fields.iter().find(|field| Some(field.id) == part.source_id)?;
            Some((field.name.clone(), field.partition_value(value)))
        });
        LiveFile {
            path,
            size: entry.size,
            partition: partition.collect(),
            deletion_vector: None,
            logged_path: entry.path,
            partition_key,
            sequence: entry.sequence,
        }
    }
}

/// Writers of one table differ in it, as in `s3` and `s3a`.
fn without_scheme(location: &str) -> &str {
    let location = without_file_scheme(location);
    location.split_once("://").map_or(location, |(_, rest)| rest)
}
