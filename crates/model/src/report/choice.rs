//! The best threshold for a goal.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Point, Slice, Worded};
use crate::{Interface, PointMetric};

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

/// What a [`Choice`] is made from.
pub enum Found {
    Best(Point),
    /// No threshold meets the constraints.
    Infeasible {
        nearest: Option<Point>,
        reason: String,
    },
}

impl Found {
    pub fn into_choice(self, score: &str, slice: Slice, is_approximate: bool) -> Choice {
        let score = score.to_owned();
        let empty = Choice {
            score,
            slice,
            point: None,
            cost: None,
            nearest: None,
            is_approximate,
            notes: Vec::new(),
        };
        match self {
            Self::Best(point) => {
                Choice { point: Some(point), cost: point.metric(PointMetric::Cost), ..empty }
            }
            Self::Infeasible { nearest, reason } => Choice { nearest, notes: vec![reason], ..empty },
        }
    }
}

impl Worded for Choice {
    fn word_for(&mut self, interface: Interface) {
        interface.spell_each(&mut self.notes);
    }
}

impl Serialize for Choice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("score", &self.score)?;
        object.serialize_entry("slice", &self.slice)?;
        object.serialize_entry("point", &self.point)?;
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
