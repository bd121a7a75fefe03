//! What is needed of a `*.metadata.json`. Format version 1 may have one schema and one partition spec in place of lists.

use std::collections::HashMap;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use serde::Deserialize;

use super::schema::{Field, MappedName};
use crate::TableColumn;
use crate::files::{invalid, no_such_version};

const NEWEST_FORMAT: u64 = 3;
const NAME_MAPPING: &str = "schema.name-mapping.default";
/// What some writers give as the current snapshot of a table that has none.
const NO_SNAPSHOT: i64 = -1;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Metadata {
    pub(super) location: String,
    schema: Option<Schema>,
    #[serde(default)]
    schemas: Vec<Schema>,
    current_schema_id: Option<i32>,
    partition_spec: Option<Vec<PartitionField>>,
    #[serde(default)]
    partition_specs: Vec<PartitionSpec>,
    current_snapshot_id: Option<i64>,
    #[serde(default)]
    snapshots: Vec<SnapshotEntry>,
    #[serde(default)]
    properties: HashMap<String, serde_json::Value>,
    #[serde(skip)]
    pub(super) name_mapping: Vec<MappedName>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Schema {
    #[serde(default)]
    schema_id: i32,
    fields: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct PartitionSpec {
    spec_id: i64,
    pub(super) fields: Vec<PartitionField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct PartitionField {
    pub(super) source_id: Option<i32>,
    pub(super) transform: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct SnapshotEntry {
    pub(super) snapshot_id: i64,
    pub(super) schema_id: Option<i32>,
    pub(super) manifest_list: Option<String>,
    #[serde(default)]
    pub(super) manifests: Vec<String>,
    key_id: Option<String>,
    #[serde(default)]
    summary: HashMap<String, serde_json::Value>,
}

impl Metadata {
    pub(super) fn parse(stored: &[u8]) -> io::Result<Self> {
        let mut inflated = Vec::new();
        let is_gzip = stored.starts_with(&[0x1f, 0x8b]);
        if is_gzip {
            MultiGzDecoder::new(stored).read_to_end(&mut inflated)?;
        }
        let json: serde_json::Value =
            serde_json::from_slice(if is_gzip { &inflated } else { stored }).map_err(invalid)?;
        match json["format-version"].as_u64() {
            Some(1..=NEWEST_FORMAT) => {}
            Some(other) => {
                return Err(invalid(format!(
                    "its format-version is {other}, and bineval reads up to {NEWEST_FORMAT}"
                )));
            }
            None => return Err(invalid("it has no format-version")),
        }
        let mut metadata = Self::deserialize(json).map_err(invalid)?;
        if metadata.schemas.is_empty() {
            metadata.schemas.extend(metadata.schema.take());
        }
        if metadata.partition_specs.is_empty() {
            metadata
                .partition_specs
                .extend(metadata.partition_spec.take().map(|fields| PartitionSpec { spec_id: 0, fields }));
        }
        if let Some(mapping) = metadata.properties.get(NAME_MAPPING).and_then(|text| text.as_str()) {
            metadata.name_mapping = serde_json::from_str(mapping).map_err(invalid)?;
        }
        Ok(metadata)
    }

    /// The one with this id, or else the current one if there is any.
    pub(super) fn snapshot(&self, id: Option<i64>) -> io::Result<Option<&SnapshotEntry>> {
        let Some(id) = id.or(self.current_snapshot_id.filter(|&id| id != NO_SNAPSHOT)) else {
            return Ok(None);
        };
        match self.snapshots.iter().find(|snapshot| snapshot.snapshot_id == id) {
            Some(snapshot) if snapshot.key_id.is_some() => {
                Err(invalid("it uses encryption, which bineval lacks"))
            }
            Some(snapshot) => Ok(Some(snapshot)),
            None => Err(no_such_version(format!("it has no snapshot with the id {id}"))),
        }
    }

    /// The fields of the schema with this id, or else of the current one.
    pub(super) fn fields(&self, schema_id: Option<i32>) -> io::Result<&[Field]> {
        let id = schema_id.or(self.current_schema_id);
        let schema = self.schemas.iter().find(|schema| id.is_none_or(|id| schema.schema_id == id));
        Ok(&schema.ok_or_else(|| invalid("it lacks a schema that it names"))?.fields)
    }

    pub(super) fn spec(&self, id: i64) -> io::Result<&PartitionSpec> {
        let spec = self.partition_specs.iter().find(|spec| spec.spec_id == id);
        spec.ok_or_else(|| invalid(format!("it lacks the partition spec {id}")))
    }

    /// A column of an equality delete, which holds even once the column is dropped.
    pub(super) fn key_column(&self, id: i64) -> io::Result<TableColumn> {
        let mut fields =
            self.fields(None)?.iter().chain(self.schemas.iter().rev().flat_map(|schema| &schema.fields));
        let field = fields.find(|field| i64::from(field.id) == id);
        let field = field
            .ok_or_else(|| invalid("it uses equality deletes on a nested field, which bineval lacks"))?;
        Ok(field.column(&self.name_mapping))
    }
}

impl SnapshotEntry {
    /// How many data files and delete files its writer counted, or 0.
    pub(super) fn total_files(&self) -> usize {
        let total = |key: &str| self.summary.get(key)?.as_str()?.parse::<usize>().ok();
        ["total-data-files", "total-delete-files"]
            .into_iter()
            .filter_map(total)
            .fold(0, usize::saturating_add)
    }
}

impl PartitionSpec {
    pub(super) fn is_unpartitioned(&self) -> bool {
        self.fields.iter().all(|field| field.transform == "void")
    }
}
