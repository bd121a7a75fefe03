//! Which files to read, and what their columns mean.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::Fault;
use crate::{Error, Table};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files, folders, globs, or `-` for standard input.
    pub inputs: Vec<PathBuf>,
    /// Read beside the inputs.
    pub table: Option<Arc<Table>>,
    /// Another thread sets it to end the read with an error.
    pub stop: Arc<AtomicBool>,
    pub label: Option<String>,
    pub scores: Vec<String>,
    pub weight: Option<String>,
    pub positive: Option<String>,
    pub one_vs_rest: bool,
    pub drop_missing: bool,
    /// Each is `COLUMN OP VALUE`, and a row must meet them all.
    pub filters: Vec<String>,
    /// The columns of each slicing.
    pub slicings: Vec<Vec<String>>,
    /// The column that says whose each row is, for GAUC.
    pub user: Option<String>,
    pub no_header: bool,
    pub separator: Option<u8>,
}

impl Request {
    /// Whether data files can be read. Saved states need no columns.
    pub fn names_columns(&self) -> bool {
        self.label.is_some() && !self.scores.is_empty()
    }

    pub fn check_stop(&self) -> Result<(), Error> {
        if self.stop.load(Relaxed) { Err(Fault::Stopped.into()) } else { Ok(()) }
    }
}
