//! One version of a table of any format, as plain values.

use std::io;
use std::path::PathBuf;

use bineval_model::TableVersion;
use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};

pub struct Snapshot {
    /// `None` for a table that has never been written to.
    pub version: Option<TableVersion>,
    /// `None` if the log has no schema, and its files are read like any others. With one, they are Parquet.
    pub columns: Option<Vec<TableColumn>>,
    pub files: Vec<LiveFile>,
    pub delete_files: Vec<DeleteFile>,
}

#[derive(Default)]
pub struct LiveFile {
    /// It starts with the table's root, if the file is under that.
    pub path: PathBuf,
    pub size: u64,
    /// The columns that have one value in all its rows, by their current names.
    pub partition: Vec<(String, Value)>,
    pub deletion_vector: Option<DeletionVector>,
    /// The rest is for delete files: what they call it, which of them are for its partition, and which are later.
    pub logged_path: String,
    pub partition_key: String,
    pub sequence: i64,
}

/// Fetches the positions of a file's deleted rows.
pub type DeletionVector = Box<dyn Fn() -> io::Result<RoaringTreemap> + Send + Sync>;

/// One of Iceberg's Parquet files of rows to leave out.
pub struct DeleteFile {
    pub path: PathBuf,
    pub deletes: Deletes,
    /// `None` if it is for every partition.
    pub partition_key: Option<String>,
    pub sequence: i64,
}

pub enum Deletes {
    /// By their file and position, in files of the same sequence number or an earlier one.
    Positions,
    /// By their values in these columns, in files of an earlier sequence number.
    Equal(Vec<TableColumn>),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TableColumn {
    /// What it is called now.
    pub name: String,
    /// A file that has field ids is matched by this, if it is set.
    pub id: Option<i32>,
    /// Otherwise it is matched by one of these.
    pub stored_names: Vec<String>,
    /// What it holds in a file from before it was added.
    pub default: Value,
    pub widening: Widening,
    /// The fields of a struct. Like `widening`, it is of the items of a list, and of the values of a map.
    pub children: Vec<Self>,
}

/// What an older file's values must become, where a column's type has been widened and that changes their meaning.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Widening {
    #[default]
    None,
    ToFloat64,
    ToTimestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    F32(f32),
    F64(f64),
    /// Days since 1970.
    Date(i32),
    /// Microseconds since 1970.
    Timestamp(i64),
    Text(String),
    /// It is of a type that is not converted, so it must be found in the file.
    Unknown,
}
