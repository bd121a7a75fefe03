//! The tables that a run read.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One version of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableVersion {
    /// Whose log it has.
    pub format: TableFormat,
    /// A Delta version, an Iceberg snapshot id, or the number of a stream's last batch.
    pub version: i64,
}

/// A kind of table whose log says which rows are current.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TableFormat {
    /// Delta Lake.
    Delta,
    /// Apache Iceberg.
    Iceberg,
    /// The files that Spark's structured streaming writes.
    SparkStreaming,
}

impl fmt::Display for TableVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self.format {
            TableFormat::Delta => "Delta version",
            TableFormat::Iceberg => "Iceberg snapshot",
            TableFormat::SparkStreaming => "Spark's stream up to batch",
        };
        write!(formatter, "{unit} {}", self.version)
    }
}
