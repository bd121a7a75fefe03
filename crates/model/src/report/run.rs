//! The part of a report that says which inputs and columns were read, and how.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Unmatched;

/// What was read. A part that does not apply is `None` or empty, and null in JSON.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The version of bineval.
    pub version: String,
    /// As they were named, but for the query and the password of a URL. Rows in memory have none.
    #[serde(serialize_with = "null_if_empty", deserialize_with = "empty_if_null")]
    pub inputs: Vec<String>,
    /// The column of labels.
    pub label: Option<String>,
    /// The positive class, if the run or its states name one.
    pub positive: Option<String>,
    /// The column of weights.
    pub weight: Option<String>,
    /// The conditions that rows were kept by.
    #[serde(rename = "where", serialize_with = "null_if_empty", deserialize_with = "empty_if_null")]
    pub filters: Vec<String>,
    /// The inputs of the baseline, in a comparison of two samples. Like the parts below, JSON has it only if it applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub against: Vec<String>,
    /// The conditions that the baseline's rows were kept by, in a comparison of two samples.
    #[serde(rename = "against_where", default, skip_serializing_if = "Vec::is_empty")]
    pub against_filters: Vec<String>,
    /// The inputs of the joined side, named as `inputs` are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub join: Vec<String>,
    /// The columns of the join's key, as they were named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<String>,
    /// Whether the join paired row n with row n.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_position: bool,
    /// What the join did with a row that had no partner, unless that would have been an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmatched: Option<Unmatched>,
    /// The column of how many of a row's trials are positive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<String>,
    /// The column of how many rows each row stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<String>,
    /// The share of the negatives that the rows have kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub negative_rate: Option<f64>,
    /// The share of the negatives that the model was trained on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train_negative_rate: Option<f64>,
    /// The column of what each row costs as a false positive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_fp_column: Option<String>,
    /// The column of what each row costs as a false negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_fn_column: Option<String>,
    /// The scores that predict a positive at or below a threshold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lower_is_positive: Vec<String>,
    /// The condition of each operating point.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<String>,
    /// What the report is of, in its user's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Run {
    /// Whether it compares two samples, and not models on the same rows.
    pub fn has_two_samples(&self) -> bool {
        !self.against.is_empty() || !self.against_filters.is_empty()
    }
}

fn null_if_empty<S: Serializer>(list: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    Some(list).filter(|list| !list.is_empty()).serialize(serializer)
}

fn empty_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
