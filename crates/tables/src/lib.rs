//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Reads the log of a table, and says which files and rows are current. It decodes no data file.

#![forbid(unsafe_code)]

#[cfg(feature = "logs")]
mod delta;
#[cfg(feature = "logs")]
mod files;
#[cfg(feature = "logs")]
mod iceberg;
mod snapshot;
#[cfg(feature = "logs")]
mod spark_stream;

use std::io;
use std::path::PathBuf;

use bineval_model::TableFormat;
use bineval_stores::Stores;

pub use self::snapshot::{
    DeleteFile, Deletes, DeletionVector, LiveFile, Snapshot, TableColumn, Value, Widening,
};

/// Where a table is: at a path, or at a URL.
#[derive(Clone, PartialEq)]
pub struct TableLocation {
    pub format: TableFormat,
    pub root: PathBuf,
    /// Set if the user named one of Iceberg's.
    pub metadata_file: Option<PathBuf>,
}

impl TableLocation {
    /// The table at `version`, or as it is now.
    #[cfg(feature = "logs")]
    pub fn read(&self, version: Option<i64>, stores: &Stores) -> io::Result<Snapshot> {
        let files = files::TableFiles { root: self.root.clone(), stores: stores.clone() };
        match self.format {
            TableFormat::Delta => delta::read(&files, version),
            TableFormat::Iceberg => iceberg::read(&files, self.metadata_file.as_deref(), version),
            TableFormat::SparkStreaming => spark_stream::read(&files),
            _ => Err(files::invalid("bineval does not read its format")),
        }
    }

    #[cfg(not(feature = "logs"))]
    pub fn read(&self, _: Option<i64>, _: &Stores) -> io::Result<Snapshot> {
        Err(io::Error::new(io::ErrorKind::InvalidInput, "that needs the cargo feature `tables` of bineval"))
    }
}
