//! What the columns of rows in memory mean. Each method is that of [`Files`].

use std::path::PathBuf;

use super::Rows;
#[cfg(doc)]
use crate::Files;
use crate::Unmatched;

impl Rows<'_> {
    /// The column of labels, as in [`Files::label`].
    pub fn label(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.label(column), ..self }
    }

    /// Adds a column of scores, as in [`Files::score`].
    pub fn score(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.score(column), ..self }
    }

    /// The column of row weights, as in [`Files::weight`].
    pub fn weight(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.weight(column), ..self }
    }

    /// In place of a label, the column of how many of a row's trials are positive, as in [`Files::events`].
    pub fn events(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.events(column), ..self }
    }

    /// The column of how many rows each row stands for, as in [`Files::trials`].
    pub fn trials(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.trials(column), ..self }
    }

    /// The column of what each row costs as a false positive, as in [`Files::cost_fp_column`].
    pub fn cost_fp_column(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.cost_fp_column(column), ..self }
    }

    /// The column of what each row costs as a false negative, as in [`Files::cost_fn_column`].
    pub fn cost_fn_column(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.cost_fn_column(column), ..self }
    }

    /// Adds a file, a folder or a glob to the joined side, as in [`Files::join`].
    pub fn join(self, input: impl Into<PathBuf>) -> Self {
        Self { meaning: self.meaning.join(input), ..self }
    }

    /// Adds a column of the join's key, as in [`Files::on`].
    pub fn on(self, key: impl Into<String>) -> Self {
        Self { meaning: self.meaning.on(key), ..self }
    }

    /// Whether the join pairs row n with row n, as in [`Files::on_position`].
    pub fn on_position(self, on_position: bool) -> Self {
        Self { meaning: self.meaning.on_position(on_position), ..self }
    }

    /// What the join does with a row that has no partner, as in [`Files::unmatched`].
    pub fn unmatched(self, unmatched: Unmatched) -> Self {
        Self { meaning: self.meaning.unmatched(unmatched), ..self }
    }

    /// The label of the positive class, as in [`Files::positive`].
    pub fn positive(self, label: impl Into<String>) -> Self {
        Self { meaning: self.meaning.positive(label), ..self }
    }

    /// Whether every other label is negative, as in [`Files::one_vs_rest`].
    pub fn one_vs_rest(self, one_vs_rest: bool) -> Self {
        Self { meaning: self.meaning.one_vs_rest(one_vs_rest), ..self }
    }

    /// Whether a row with a missing value is left out, as in [`Files::drop_missing`].
    pub fn drop_missing(self, drop: bool) -> Self {
        Self { meaning: self.meaning.drop_missing(drop), ..self }
    }

    /// Keeps only the rows that meet a condition, as in [`Files::filter`].
    pub fn filter(self, condition: impl Into<String>) -> Self {
        Self { meaning: self.meaning.filter(condition), ..self }
    }

    /// Adds a file or a state to the baseline's sample, as in [`Files::against`].
    pub fn against(self, input: impl Into<PathBuf>) -> Self {
        Self { meaning: self.meaning.against(input), ..self }
    }

    /// Adds a condition of the baseline's sample, as in [`Files::against_filter`].
    pub fn against_filter(self, condition: impl Into<String>) -> Self {
        Self { meaning: self.meaning.against_filter(condition), ..self }
    }

    /// A setting of the stores that the joined side, the baseline or the state is in, as in [`Files::storage_option`].
    pub fn storage_option(self, key: &str, value: &str) -> Self {
        Self { meaning: self.meaning.storage_option(key, value), ..self }
    }

    /// Adds a slicing, as in [`Files::by`].
    pub fn by(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { meaning: self.meaning.by(columns), ..self }
    }

    /// Adds a slicing to search, as in [`Files::over`].
    pub fn over(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { meaning: self.meaning.over(columns), ..self }
    }

    /// More slices than this are an error, as in [`Files::max_slices`].
    pub fn max_slices(self, most: usize) -> Self {
        Self { meaning: self.meaning.max_slices(most), ..self }
    }

    /// Adds the mean ROC AUC of the groups by this column, as in [`Files::gauc`].
    pub fn gauc(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.gauc(column), ..self }
    }

    /// The unit that intervals take as independent, as in [`Files::cluster`].
    pub fn cluster(self, column: impl Into<String>) -> Self {
        Self { meaning: self.meaning.cluster(column), ..self }
    }

    /// Saves the state of these rows, as in [`Files::save_state`].
    pub fn save_state(self, path: impl Into<PathBuf>) -> Self {
        Self { meaning: self.meaning.save_state(path), ..self }
    }
}
