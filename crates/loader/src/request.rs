//! Which files to read, and what their columns mean.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bineval_core::provenance::Classes;

use crate::error::Fault;
use crate::filter::Filter;
use crate::values::LabelsSeen;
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
    /// The labels of rows that these will be added to, which count towards the two classes.
    pub earlier_classes: Classes,
    pub drop_missing: bool,
    /// A row must meet them all.
    pub filters: Vec<String>,
    /// The columns of each slicing.
    pub slicings: Vec<Vec<String>>,
    /// The column that says whose each row is, for GAUC.
    pub user: Option<String>,
    pub no_header: bool,
    pub separator: Option<u8>,
    pub allow_repeats: bool,
    pub ignore_table_log: bool,
    /// Where a pipe is copied to if its format needs seeking.
    pub spill_dir: Option<PathBuf>,
}

impl Request {
    /// Whether data files can be read. Saved states need no columns.
    pub fn names_columns(&self) -> bool {
        self.label.is_some() && !self.scores.is_empty()
    }

    /// Finds what is wrong whatever the inputs hold.
    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |message: &str| Err(Fault::Usage(message.to_owned()).into());
        if self.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
            return refuse("--separator must be an ASCII character other than a quote or a line break");
        }
        if self.one_vs_rest && self.positive.is_none() {
            return refuse("--one-vs-rest needs --positive, to say which class is the one");
        }
        self.parsed_filters().map(drop)
    }

    /// What is said of the classes before any label is read.
    pub fn classes(&self) -> Classes {
        LabelsSeen::default().classes(self)
    }

    pub(crate) fn parsed_filters(&self) -> Result<Vec<Filter>, Error> {
        Ok(self.filters.iter().map(|text| Filter::parse(text)).collect::<Result<_, _>>()?)
    }

    pub fn check_stop(&self) -> Result<(), Error> {
        if self.stop.load(Relaxed) { Err(Fault::Stopped.into()) } else { Ok(()) }
    }
}
