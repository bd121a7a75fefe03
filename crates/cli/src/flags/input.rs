//! Which files to read, and what their columns mean.

use std::path::PathBuf;

use bineval_model::Request;
use bineval_model::request::{Missing, values};
use clap::Args;

use super::logged::Logged;
use crate::choices::{MISSING, one_of};

#[derive(Args)]
pub(crate) struct Scores {
    /// The column of scores, or a path such as 'proba[1]' or out.p; repeats
    #[arg(long, value_name = "COL")]
    score: Vec<String>,
    /// Save the counts, to merge later by naming the file as an input
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
}

impl Scores {
    pub(crate) fn fill(self, request: &mut Request) {
        request.columns.scores = self.score;
        request.columns.save_state = self.save_state;
    }
}

/// Without a type of its own, clap would take a list of lists for several values of one flag.
pub(crate) type Slicing = Vec<String>;

#[derive(Args)]
pub(crate) struct Input {
    /// Files, folders, globs, tables, URLs, saved states, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The column of labels
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// The positive class, if it is not 1, true, t or yes
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Count every class but the positive one as negative
    #[arg(long, requires = "positive")]
    one_vs_rest: bool,
    /// Stop at a missing label, score or weight, or leave its row out
    #[arg(long, hide_possible_values = true, value_name = "error|drop", hide_default_value = true, value_parser = one_of(MISSING), default_value = "error")]
    missing: Missing,
    /// Keep rows such as 'age>=18', 'city in A,B' or 'city is null'; repeats
    #[arg(long = "where", value_name = "CONDITION")]
    filters: Vec<String>,
    /// Delimited text has no header: name columns by position, from 1
    #[arg(long)]
    no_header: bool,
    /// The separator of delimited text, where the header cannot show it
    #[arg(long, value_name = "C", value_parser = values::parse_separator)]
    separator: Option<u8>,
    /// Rows of text start with a name that the header lacks, as in R
    #[arg(long)]
    row_names: bool,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook, where several have the columns
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Read a table's files as they lie, even those that its log replaced
    #[arg(long)]
    ignore_table_log: bool,
    /// Read this Delta version or Iceberg snapshot id, not the current one
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    table_version: Option<i64>,
    /// A credential or setting for URLs, such as region=eu-west-1; repeats
    #[arg(long, value_name = "KEY=VALUE")]
    storage_option: Vec<String>,
    /// Slice by a column, a cross a,b, 'week(ts)' or 'bins(x,10,100)'; repeats
    #[arg(long, value_name = "COL[,COL]", value_parser = values::parse_slicing)]
    by: Vec<Slicing>,
    /// Leave out slices with fewer rows
    #[arg(long, value_name = "N", value_parser = values::parse_count)]
    min_rows: Option<u64>,
    /// Leave out the slices of saved states
    #[arg(long)]
    no_slices: bool,
    /// More slices than this are an error [default: 100000]
    #[arg(long, value_name = "N", value_parser = values::parse_small_count)]
    max_slices: Option<usize>,
    #[command(flatten)]
    logged: Logged,
}

impl Input {
    /// Returns the inputs, which go beside the request.
    pub(crate) fn fill(self, request: &mut Request) -> bineval_engine::inputs::Input<'static> {
        self.logged.fill(request);
        let columns = &mut request.columns;
        columns.label = self.label;
        columns.weight = self.weight;
        columns.positive = self.positive;
        columns.one_vs_rest = self.one_vs_rest;
        columns.missing = self.missing;
        columns.filters = self.filters;
        columns.no_header = self.no_header;
        columns.separator = self.separator;
        columns.row_names = self.row_names;
        columns.encoding = self.encoding;
        columns.sheet = self.sheet;
        columns.ignore_table_log = self.ignore_table_log;
        columns.table_version = self.table_version;
        columns.storage_options.0 = self.storage_option;
        columns.slicings = self.by;
        columns.max_slices = self.max_slices;
        columns.no_slices = self.no_slices;
        request.question.min_rows = self.min_rows;
        bineval_engine::inputs::Input::Paths(self.inputs)
    }
}
