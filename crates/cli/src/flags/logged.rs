//! Rows as they are logged: in two places, summed, or with their negatives thinned.

use std::path::PathBuf;

use bineval_model::Request;
use bineval_model::request::Unmatched;
use clap::Args;

use crate::choices::{UNMATCHED, one_of};

#[derive(Args)]
pub(super) struct Logged {
    /// Take labels, scores or other columns from here too; repeats
    #[arg(long, value_name = "INPUT")]
    join: Vec<PathBuf>,
    /// The join's key, with the joined side's name second; repeats
    #[arg(long, value_name = "COL[=COL]")]
    on: Vec<String>,
    /// Join row n with row n, in place of a key
    #[arg(long)]
    on_position: bool,
    /// For a row without a partner: error (default), drop or negative
    #[arg(long, value_name = "RULE", hide_possible_values = true, value_parser = one_of(UNMATCHED))]
    unmatched: Option<Unmatched>,
    /// In place of --label: how many of a row's --trials are positive
    #[arg(long, value_name = "COL")]
    events: Option<String>,
    /// How many rows each row stands for, all with its score
    #[arg(long, value_name = "COL")]
    trials: Option<String>,
    /// These rows keep a share R of the negatives: weigh them up
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    negative_rate: Option<f64>,
    /// The model was trained on a share R of them: correct its scores
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    train_negative_rate: Option<f64>,
}

impl Logged {
    pub(super) fn fill(self, request: &mut Request) {
        let columns = &mut request.columns;
        columns.join = self.join;
        columns.on = self.on;
        columns.on_position = self.on_position;
        columns.unmatched = self.unmatched.unwrap_or_default();
        columns.events = self.events;
        columns.trials = self.trials;
        request.question.negative_rate = self.negative_rate;
        request.question.train_negative_rate = self.train_negative_rate;
    }
}
