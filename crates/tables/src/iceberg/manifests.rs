//! A snapshot's list of manifests, and the files that each manifest keeps.

use std::io;

use super::avro::{AvroRecord, Datum, map_records};
use super::puffin::Blob;
use crate::files::invalid;

const DELETED: u64 = 2;

pub(super) struct Manifest {
    pub(super) path: String,
    spec_id: Option<i64>,
    /// The sequence number of its entries that have none of their own. In format version 1 all are 0.
    sequence: i64,
    /// Avro cannot tell a file that is cut between two blocks.
    fewest_entries: u64,
}

pub(super) struct ManifestEntry {
    pub(super) content: Content,
    pub(super) path: String,
    pub(super) size: u64,
    pub(super) spec_id: i64,
    /// A value for each field of its partition spec.
    pub(super) partition: Vec<Datum>,
    pub(super) sequence: i64,
}

pub(super) enum Content {
    Data,
    PositionDeletes,
    /// With the ids of its columns.
    EqualityDeletes(Vec<i64>),
    DeletionVector(Blob),
}

impl Manifest {
    pub(super) fn at(path: String) -> Self {
        Self { path, spec_id: None, sequence: 0, fewest_entries: 0 }
    }
}

pub(super) fn list(file: &[u8]) -> io::Result<Vec<Manifest>> {
    map_records(file, |record, _| {
        refuse_encryption(record)?;
        // Older writers have another name for these counts.
        let count = |status: &str| {
            let count = record.count(&format!("{status}_files_count"));
            count.or_else(|_| record.count(&format!("{status}_data_files_count"))).unwrap_or(0)
        };
        Ok(Manifest {
            path: record.text("manifest_path")?,
            spec_id: record.integer("partition_spec_id"),
            sequence: record.integer("sequence_number").unwrap_or(0),
            fewest_entries: count("added").saturating_add(count("existing")),
        })
    })
}

pub(super) fn live_entries(file: &[u8], manifest: &Manifest) -> io::Result<Vec<ManifestEntry>> {
    let entries = map_records(file, |record, spec_id| {
        if record.count("status")? == DELETED {
            return Ok(None);
        }
        let file = record.record("data_file")?;
        refuse_encryption(file)?;

        Ok(Some(ManifestEntry {
            content: content(file)?,
            path: file.text("file_path")?,
            size: file.count("file_size_in_bytes")?,
            spec_id: manifest.spec_id.or(spec_id).unwrap_or(0),
            partition: file.record("partition")?.data()?,
            sequence: record.integer("sequence_number").unwrap_or(manifest.sequence),
        }))
    })?;
    let entries = Vec::from_iter(entries.into_iter().flatten());
    match entries.len() as u64 >= manifest.fewest_entries {
        true => Ok(entries),
        false => Err(invalid("it is cut: it has fewer files than its list says")),
    }
}

fn content(file: AvroRecord) -> io::Result<Content> {
    let format = file.text("file_format")?.to_ascii_uppercase();
    match (file.integer("content").unwrap_or(0), format.as_str()) {
        (0, "PARQUET") => Ok(Content::Data),
        (1, "PARQUET") => Ok(Content::PositionDeletes),
        (2, "PARQUET") => file.integers("equality_ids").map(Content::EqualityDeletes),
        (1, "PUFFIN") => Ok(Content::DeletionVector(Blob {
            data_file: file.text("referenced_data_file")?,
            offset: file.count("content_offset")?,
            len: file.count("content_size_in_bytes")?,
            file_size: file.count("file_size_in_bytes")?,
        })),
        (0..=2, _) => {
            Err(invalid(format!("it has files in {format}, and bineval reads a table's Parquet alone")))
        }
        (other, _) => Err(invalid(format!("it has a file of the unknown content {other}"))),
    }
}

fn refuse_encryption(record: AvroRecord) -> io::Result<()> {
    if record.has("key_metadata") { Err(invalid("it uses encryption, which bineval lacks")) } else { Ok(()) }
}
