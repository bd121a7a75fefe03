//! Which files to read, and what their columns mean.

use std::path::{Path, PathBuf};

use bineval::Files;
use clap::{Args, ValueEnum};

use super::with_each;
use crate::parse;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Missing {
    /// Stop at the first missing value
    Error,
    /// Leave the row out for all scores, and count it
    Drop,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct Scores {
    /// The column of scores, or an element of one, as in 'proba[1]'; repeats
    #[arg(long, value_name = "COL")]
    score: Vec<String>,
    /// Save the counts, to be merged with others by naming the file as an input
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save_state: Option<PathBuf>,
}

impl Scores {
    pub(crate) fn files(&self, input: &Input) -> Files {
        with_each(input.files(&self.score), &self.save_state, Files::save_state)
    }

    pub(crate) fn state_path(&self) -> Option<&Path> {
        self.save_state.as_deref()
    }

    pub(crate) fn saves_state(&self) -> bool {
        self.save_state.is_some()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct Input {
    /// Files, folders, globs, saved states, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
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
    /// What to do with a missing label, score or weight
    #[arg(long, value_enum, default_value = "error")]
    missing: Missing,
    /// Keep rows that meet 'COL OP VALUE' (= != < <= > >=), 'COL [not] in A,B' or 'COL is [not] null'; repeats as AND
    #[arg(long = "where", value_name = "CONDITION")]
    filters: Vec<String>,
    /// Delimited text has no header: name columns by position, from 1
    #[arg(long)]
    no_header: bool,
    /// The separator of delimited text, where the header cannot show it
    #[arg(long, value_name = "C", value_parser = parse::separator)]
    separator: Option<u8>,
    /// Read the files of a Delta, Iceberg, Hudi or Spark streaming table as they lie, replaced ones too
    #[arg(long)]
    ignore_table_log: bool,
    /// Also report each slice by this column; a,b crosses two columns; repeats
    #[arg(long, value_name = "COL[,COL]", value_parser = parse::slicing, help_heading = "Slices")]
    by: Vec<parse::Slicing>,
    /// More slices than this are an error [default: 100000]
    #[arg(long, value_name = "N", value_parser = parse::small_count, help_heading = "Slices")]
    max_slices: Option<usize>,
}

impl Input {
    pub(crate) fn files(&self, scores: impl IntoIterator<Item = impl Into<String>>) -> Files {
        let files = Files::new(&self.inputs)
            .one_vs_rest(self.one_vs_rest)
            .drop_missing(self.missing == Missing::Drop)
            .ignore_table_log(self.ignore_table_log)
            .no_header(self.no_header);
        let files = with_each(files, &self.label, Files::label);
        let files = with_each(files, scores, Files::score);
        let files = with_each(files, &self.weight, Files::weight);
        let files = with_each(files, &self.positive, Files::positive);
        let files = with_each(files, &self.filters, Files::filter);
        let files = with_each(files, self.by.iter().map(|slicing| &slicing.0), Files::by);
        let files = with_each(files, self.max_slices, Files::max_slices);
        with_each(files, self.separator, Files::separator)
    }
}
