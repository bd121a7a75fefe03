//! What the columns of the inputs mean, which rows to keep, and where their counts are saved.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Files, StorageOptions, values};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Columns {
    #[serde(deserialize_with = "values::optional")]
    pub label: Option<String>,
    #[serde(rename = "score", deserialize_with = "values::list")]
    pub scores: Vec<String>,
    #[serde(deserialize_with = "values::optional")]
    pub weight: Option<String>,
    #[serde(deserialize_with = "values::optional")]
    pub positive: Option<String>,
    pub one_vs_rest: bool,
    /// In place of a label: a row stands for `trials` rows, `events` of them positive.
    #[serde(deserialize_with = "values::optional")]
    pub events: Option<String>,
    #[serde(deserialize_with = "values::optional")]
    pub trials: Option<String>,
    /// What each row costs if it is a false positive, and if it is a false negative.
    #[serde(deserialize_with = "values::optional")]
    pub cost_fp_column: Option<String>,
    #[serde(deserialize_with = "values::optional")]
    pub cost_fn_column: Option<String>,
    /// The inputs of the joined side.
    #[serde(deserialize_with = "values::paths")]
    pub join: Vec<PathBuf>,
    /// The columns of the key, each as `COL` or `COL=COL`.
    #[serde(deserialize_with = "values::list")]
    pub on: Vec<String>,
    pub on_position: bool,
    pub unmatched: Unmatched,
    pub missing: Missing,
    /// A row must meet them all.
    #[serde(rename = "where", deserialize_with = "values::list")]
    pub filters: Vec<String>,
    /// The inputs of the baseline, in a comparison of two samples.
    #[serde(deserialize_with = "values::paths")]
    pub against: Vec<PathBuf>,
    /// They take the place of `filters` there.
    #[serde(rename = "against_where", deserialize_with = "values::list")]
    pub against_filters: Vec<String>,
    /// The columns of each slicing.
    #[serde(rename = "by", deserialize_with = "values::slicings")]
    pub slicings: Vec<Vec<String>>,
    /// The columns of each slicing that `discover` searches.
    #[serde(deserialize_with = "values::slicings")]
    pub over: Vec<Vec<String>>,
    /// The slices of saved states are left out.
    pub no_slices: bool,
    #[serde(deserialize_with = "values::optional")]
    pub max_slices: Option<usize>,
    /// The column that says whose each row is.
    #[serde(deserialize_with = "values::optional")]
    pub gauc: Option<String>,
    /// The column of the units that intervals take as independent.
    #[serde(deserialize_with = "values::optional")]
    pub cluster: Option<String>,
    pub no_header: bool,
    #[serde(deserialize_with = "values::separator")]
    pub separator: Option<u8>,
    pub row_names: bool,
    #[serde(deserialize_with = "values::optional")]
    pub encoding: Option<String>,
    #[serde(deserialize_with = "values::optional")]
    pub sheet: Option<String>,
    pub ignore_table_log: bool,
    /// A Delta version or an Iceberg snapshot id, in place of the current one.
    #[serde(deserialize_with = "values::optional")]
    pub table_version: Option<i64>,
    pub storage_options: StorageOptions,
    #[serde(deserialize_with = "values::path")]
    pub save_state: Option<PathBuf>,
}

/// What to do with a row that lacks its label, a score or its weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Missing {
    #[default]
    Error,
    Drop,
}

/// What a join does with a row that has no partner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Unmatched {
    /// It is an error, on either side.
    #[default]
    Error,
    /// It is left out.
    Drop,
    /// A row of the inputs is a negative. Without a label, one that has a partner is a positive.
    Negative,
}

impl Columns {
    /// Whether data files can be read. Saved states need no columns.
    pub fn are_named(&self) -> bool {
        let has_classes = self.label.is_some() || self.has_trials() || self.unmatched == Unmatched::Negative;
        has_classes && !self.scores.is_empty()
    }

    /// Whether rows come summed. The loader then gives each class of a row as one row, whose weight is its count.
    pub fn has_trials(&self) -> bool {
        self.events.is_some() || self.trials.is_some()
    }

    /// The slicings that rows are numbered by as they are read. No job has both kinds.
    pub fn slicings_to_read(&self) -> &[Vec<String>] {
        if self.over.is_empty() { &self.slicings } else { &self.over }
    }

    pub fn has_row_costs(&self) -> bool {
        self.cost_fp_column.is_some() || self.cost_fn_column.is_some()
    }

    /// Whether any option of a join is set. A joined side that is in memory comes with the inputs, and has no path here.
    pub fn mentions_a_join(&self) -> bool {
        !self.join.is_empty() || !self.on.is_empty() || self.on_position || self.unmatched != Unmatched::Error
    }

    /// Whether a comparison is of two samples, and not of models on the same rows.
    pub fn has_two_samples(&self) -> bool {
        !self.against.is_empty() || !self.against_filters.is_empty()
    }
}

impl Files {
    /// The column of labels. Data files need it.
    pub fn label(mut self, column: impl Into<String>) -> Self {
        self.columns.label = Some(column.into());
        self
    }

    /// Adds a column of scores, or a path into one such as `proba[1]` or `out.score`. Data files need at least one.
    pub fn score(mut self, column: impl Into<String>) -> Self {
        self.columns.scores.push(column.into());
        self
    }

    /// The column of row weights.
    pub fn weight(mut self, column: impl Into<String>) -> Self {
        self.columns.weight = Some(column.into());
        self
    }

    /// In place of a label, the column of how many of a row's [`Self::trials`] are positive.
    pub fn events(mut self, column: impl Into<String>) -> Self {
        self.columns.events = Some(column.into());
        self
    }

    /// The column of how many rows each row stands for, all with its score.
    pub fn trials(mut self, column: impl Into<String>) -> Self {
        self.columns.trials = Some(column.into());
        self
    }

    /// For the search of a threshold, the column of what each row costs if it is a false positive.
    pub fn cost_fp_column(mut self, column: impl Into<String>) -> Self {
        self.columns.cost_fp_column = Some(column.into());
        self
    }

    /// For the search of a threshold, the column of what each row costs if it is a false negative.
    pub fn cost_fn_column(mut self, column: impl Into<String>) -> Self {
        self.columns.cost_fn_column = Some(column.into());
        self
    }

    /// Adds an input of the joined side, from which labels, scores or other columns may come. Where both sides have a
    /// name, this side's is `NAME_right`.
    pub fn join(mut self, input: impl Into<PathBuf>) -> Self {
        self.columns.join.push(input.into());
        self
    }

    /// Adds a column of the join's key: `id`, or `id=request_id` where the joined side has another name for it.
    pub fn on(mut self, key: impl Into<String>) -> Self {
        self.columns.on.push(key.into());
        self
    }

    /// Whether the join pairs row n with row n, in place of a key.
    pub fn on_position(mut self, on_position: bool) -> Self {
        self.columns.on_position = on_position;
        self
    }

    /// What the join does with a row that has no partner. By default that is an error.
    pub fn unmatched(mut self, unmatched: Unmatched) -> Self {
        self.columns.unmatched = unmatched;
        self
    }

    /// The label of the positive class, where it is not 1, true, t or yes.
    pub fn positive(mut self, label: impl Into<String>) -> Self {
        self.columns.positive = Some(label.into());
        self
    }

    /// Whether every label but the positive one is negative. Otherwise a third label is an error.
    pub fn one_vs_rest(mut self, one_vs_rest: bool) -> Self {
        self.columns.one_vs_rest = one_vs_rest;
        self
    }

    /// Whether a row with a missing label, score or weight is left out. Otherwise it is an error.
    pub fn drop_missing(mut self, drop: bool) -> Self {
        self.columns.missing = if drop { Missing::Drop } else { Missing::Error };
        self
    }

    /// Keeps only the rows that meet a condition such as `age >= 18`, `country in DE,FR` or `city is null`.
    pub fn filter(mut self, condition: impl Into<String>) -> Self {
        self.columns.filters.push(condition.into());
        self
    }

    /// Makes a comparison one of two samples, and adds an input of the baseline's.
    pub fn against(mut self, input: impl Into<PathBuf>) -> Self {
        self.columns.against.push(input.into());
        self
    }

    /// Adds a condition that takes the place of [`Self::filter`]'s for the baseline's sample. Without
    /// [`Self::against`], that sample is of the same inputs.
    pub fn against_filter(mut self, condition: impl Into<String>) -> Self {
        self.columns.against_filters.push(condition.into());
        self
    }

    /// Adds a slicing: a result for each combination of values in these columns. In place of a column there may be
    /// its periods, as in `week(time)`, or its bands, as in `bins(amount,10,100)`.
    pub fn by(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns.slicings.push(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Adds a slicing for `discover` to search, alone and paired with each other one. It takes what [`Self::by`] takes.
    /// A column of more than 20 distinct numbers is cut into about ten bands.
    pub fn over(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns.over.push(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Whether the slices of saved states are left out.
    pub fn no_slices(mut self, no_slices: bool) -> Self {
        self.columns.no_slices = no_slices;
        self
    }

    /// More slices than this are an error. The default is 100,000.
    pub fn max_slices(mut self, most: usize) -> Self {
        self.columns.max_slices = Some(most);
        self
    }

    /// Adds the mean of the ROC AUC of each group by this column, such as a user or a query.
    pub fn gauc(mut self, column: impl Into<String>) -> Self {
        self.columns.gauc = Some(column.into());
        self
    }

    /// Makes intervals take the values of this column as independent, and not rows. Name the user, or whatever else
    /// repeats. It implies a confidence level of 0.95, and the default is the column of [`Self::gauc`].
    pub fn cluster(mut self, column: impl Into<String>) -> Self {
        self.columns.cluster = Some(column.into());
        self
    }

    /// Whether delimited text lacks a header. Its columns are then named `1`, `2` and so on.
    pub fn no_header(mut self, no_header: bool) -> Self {
        self.columns.no_header = no_header;
        self
    }

    /// The ASCII character between the fields of delimited text, where the header cannot show it.
    pub fn separator(mut self, separator: u8) -> Self {
        self.columns.separator = Some(separator);
        self
    }

    /// Whether the rows of delimited text start with a name that the header has no column for, as R writes them.
    pub fn row_names(mut self, row_names: bool) -> Self {
        self.columns.row_names = row_names;
        self
    }

    /// The encoding of text that is not UTF-8, such as `windows-1252`.
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.columns.encoding = Some(name.into());
        self
    }

    /// The sheet to read, of a workbook in which several have the named columns (feature `formats`).
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.columns.sheet = Some(name.into());
        self
    }

    /// Reads this version of a Delta table, or the snapshot with this id of an Iceberg table (feature `tables`).
    pub fn table_version(mut self, version: i64) -> Self {
        self.columns.table_version = Some(version);
        self
    }

    /// Sets a credential, an endpoint or another setting of the stores that URLs name (feature `stores`).
    /// It wins over the environment.
    pub fn storage_option(mut self, key: &str, value: &str) -> Self {
        self.columns.storage_options.0.push(format!("{key}={value}"));
        self
    }

    /// Whether the files of a Delta, Iceberg, Hudi or Spark streaming table are read as they lie,
    /// with any that its log has replaced.
    pub fn ignore_table_log(mut self, ignore: bool) -> Self {
        self.columns.ignore_table_log = ignore;
        self
    }

    /// Saves the state of all the inputs here, whole or not at all. It may replace a state, even
    /// one of the inputs, but no other kind of file, and none that another run writes in the meantime.
    pub fn save_state(mut self, path: impl Into<PathBuf>) -> Self {
        self.columns.save_state = Some(path.into());
        self
    }
}
