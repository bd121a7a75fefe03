//! Which files to read, and what their columns mean.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files, folders, globs, or `-` for standard input.
    pub inputs: Vec<PathBuf>,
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
}
