//! A segment in which a model fails.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::number::Number;
use super::{Comparison, Evaluation, Report, Slice, Unworded, Worded};
use crate::Interface;

/// A segment in which the candidate is worse than the baseline, or in which one model's probabilities are off.
///
/// Its figures are of all its rows, even those that an earlier finding has too.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Its values. That of a number that was cut into bands is such as `[10, 100)`.
    pub slice: Slice,
    /// The number of its rows.
    pub rows: u64,
    /// The weighted mean of the candidate's log loss less the baseline's, or of the probability less the label.
    pub effect: f64,
    /// The standard error of the effect.
    pub se: f64,
    /// The effect over its standard error.
    pub z: f64,
    /// The effect in all the other rows, if they have any weight.
    pub rest_effect: Option<f64>,
    /// Those that select its rows from the inputs, each for [`Files::filter`](crate::Files::filter).
    pub conditions: Vec<String>,
    /// The usual metrics of its rows.
    pub report: FindingReport,
}

/// The result of a finding's rows.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum FindingReport {
    /// Of the one model.
    Evaluation(Box<Evaluation>),
    /// Of the baseline and the candidate.
    Comparison(Box<Comparison>),
}

impl FindingReport {
    /// The one model's result, or the candidate's.
    pub fn model(&self) -> &Evaluation {
        match self {
            Self::Evaluation(result) => result,
            Self::Comparison(comparison) => &comparison.candidate,
        }
    }

    /// The baseline's result, if there are two models.
    pub fn baseline(&self) -> Option<&Evaluation> {
        match self {
            Self::Evaluation(_) => None,
            Self::Comparison(comparison) => Some(&comparison.baseline),
        }
    }
}

/// What the search says of a finding.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct FindingParts {
    pub slice: Slice,
    pub effect: f64,
    pub se: f64,
    pub rest_effect: Option<f64>,
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
}

impl FindingParts {
    /// `report` is of the finding's rows alone, and takes its slice.
    pub fn with_report(self, mut report: FindingReport) -> Finding {
        let Self { slice, effect, se, rest_effect, conditions } = self;
        match &mut report {
            FindingReport::Evaluation(result) => result.slice = slice.clone(),
            FindingReport::Comparison(comparison) => {
                comparison.slice = slice.clone();
                comparison.baseline.slice = slice.clone();
                comparison.candidate.slice = slice.clone();
            }
        }
        Finding {
            slice,
            rows: report.model().rows,
            effect,
            se,
            z: effect / se,
            rest_effect,
            conditions,
            report,
        }
    }
}

pub fn with_segments_tested(mut report: Unworded<Report<Finding>>, tested: u64) -> Unworded<Report<Finding>> {
    report.0.segments_tested = Some(tested);
    report
}

impl Worded for Finding {
    fn word_for(&mut self, interface: Interface) {
        match &mut self.report {
            FindingReport::Evaluation(result) => result.word_for(interface),
            FindingReport::Comparison(comparison) => comparison.word_for(interface),
        }
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("slice", &self.slice)?;
        object.serialize_entry("rows", &self.rows)?;
        object.serialize_entry("effect", &self.effect)?;
        object.serialize_entry("se", &self.se)?;
        object.serialize_entry("z", &Number(self.z))?;
        object.serialize_entry("rest_effect", &self.rest_effect)?;
        object.serialize_entry("where", &self.conditions)?;
        object.serialize_entry("report", &self.report)?;
        object.end()
    }
}
