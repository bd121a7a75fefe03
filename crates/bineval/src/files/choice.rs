//! The best threshold for a goal.

use bineval_core::Number;
use bineval_core::sweep::{Aim, Target};
use bineval_cpu::{Evaluator, Found, Isa};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::columns::Keeping;
use super::read::{check_sweep, read_and_answer};
use crate::counted::Counted;
use crate::{Error, Files, Options, Point, Report, Slice};

/// An objective and its constraints. Metrics are named as in JSON output, and `cost` is one too.
///
/// ```
/// let goal = bineval::Goal::maximize("recall").subject_to("precision >= 0.9");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Goal(Aim);

impl Goal {
    /// The threshold where this metric is highest.
    pub fn maximize(metric: impl Into<String>) -> Self {
        Self(Aim { objective: metric.into(), ..Aim::default() })
    }

    /// The threshold where this metric is lowest.
    pub fn minimize(metric: impl Into<String>) -> Self {
        Self(Aim { objective: metric.into(), minimize: true, ..Aim::default() })
    }

    /// Adds a constraint such as `fpr <= 0.01`.
    pub fn subject_to(mut self, constraint: impl Into<String>) -> Self {
        self.0.constraints.push(constraint.into());
        self
    }

    /// The cost of a false positive.
    pub fn cost_fp(mut self, cost: f64) -> Self {
        self.0.cost_fp = Some(cost);
        self
    }

    /// The cost of a false negative.
    pub fn cost_fn(mut self, cost: f64) -> Self {
        self.0.cost_fn = Some(cost);
        self
    }
}

/// The threshold that was found for one score and slice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The name of the score column.
    pub score: String,
    /// The rows that were searched.
    pub slice: Slice,
    /// The best point, unless none meets the constraints.
    pub point: Option<Point>,
    /// The cost at `point`, if the goal has costs.
    pub cost: Option<f64>,
    /// Where there is no `point`, the one that falls least short.
    pub nearest: Option<Point>,
    /// Whether the candidates were the edges of bins, and not every observed score.
    pub is_approximate: bool,
    /// Sentences for people. Their wording is not stable.
    pub notes: Vec<String>,
}

/// The best of all observed scores as a threshold, for each score and slice. Of equals, the highest wins.
pub fn find_thresholds(files: &Files, options: &Options, goal: &Goal) -> Result<Report<Choice>, Error> {
    check_sweep(files, options)?;
    let target = Target::new(&goal.0, &options.settings).map_err(Error::new)?;
    let report = read_and_answer(files, options, Keeping::EachScore, |columns| {
        let settings = columns.options.settings.clone();
        let evaluator = Evaluator::new(&settings, Isa::best());
        columns.answers(|subject, counted| {
            let (point, nearest) = match counted.with_tally(|view| evaluator.find(view, &target))? {
                Found::Best(point) => (Some(point), None),
                Found::Nearest(nearest) => (None, nearest),
            };
            Ok(Choice {
                score: subject.score.to_owned(),
                slice: subject.slice.clone(),
                cost: point.and_then(|point| target.cost(&point)),
                is_approximate: matches!(counted, Counted::Binned(_)),
                notes: Vec::from_iter(point.is_none().then(|| target.explain_failure(nearest.as_ref()))),
                point,
                nearest,
            })
        })
    })?;
    Ok(Report { passed: Some(report.results.iter().all(|choice| choice.point.is_some())), ..report })
}

#[derive(serde::Serialize)]
struct CostedPoint<'a> {
    #[serde(flatten)]
    point: &'a Point,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<Number>,
}

impl Serialize for Choice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("score", &self.score)?;
        object.serialize_entry("slice", &self.slice)?;
        object.serialize_entry(
            "point",
            &self.point.as_ref().map(|point| CostedPoint { point, cost: self.cost.map(Number) }),
        )?;
        if self.point.is_none() {
            object.serialize_entry("nearest", &self.nearest)?;
        }
        if self.is_approximate {
            object.serialize_entry("approximate", &["point"])?;
        }
        object.serialize_entry("notes", &self.notes)?;
        object.end()
    }
}
