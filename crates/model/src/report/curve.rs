//! Curves, whose points may wait on disk.

use std::fmt;
use std::sync::Arc;

use serde::ser::{Error as _, Serialize, SerializeMap, SerializeSeq, Serializer};

use super::{CurveKind, CurvePoint, Evaluation, RawPoint, Slice, Worded, curve_point};
use crate::{Error, Interface};

/// The curve of one score and slice.
#[derive(Clone)]
#[non_exhaustive]
pub struct Curve {
    /// The name of the score column.
    pub score: String,
    /// The rows that it is drawn from.
    pub slice: Slice,
    /// What it plots.
    pub kind: CurveKind,
    /// Whether its points are taken from bins, and not from every observed score.
    pub is_approximate: bool,
    /// Sentences for people. Their wording is not stable.
    pub notes: Vec<String>,
    pub(crate) stored: Arc<dyn StoredPoints>,
    pub(crate) evaluation: Option<Box<Evaluation>>,
}

/// The metrics and cut-offs of a curve's rows, which it has only if it was traced for a picture.
pub fn evaluation_of(curve: &Curve) -> Option<&Evaluation> {
    curve.evaluation.as_deref()
}

/// The points of a curve, in pieces that each fit in memory.
pub trait StoredPoints: Send + Sync {
    fn piece_count(&self) -> usize;

    fn read_piece(&self, index: usize) -> Result<Vec<RawPoint>, Error>;
}

impl StoredPoints for Vec<RawPoint> {
    fn piece_count(&self) -> usize {
        1
    }

    fn read_piece(&self, _: usize) -> Result<Vec<RawPoint>, Error> {
        Ok(self.clone())
    }
}

/// What a [`Curve`] is made from.
pub struct TracedCurve {
    pub kind: CurveKind,
    pub is_approximate: bool,
    pub note: Option<String>,
    pub points: Arc<dyn StoredPoints>,
    pub evaluation: Option<Evaluation>,
}

impl TracedCurve {
    pub fn into_curve(self, score: &str, slice: Slice) -> Curve {
        let Self { kind, is_approximate, note, points, evaluation } = self;
        Curve {
            score: score.to_owned(),
            slice,
            kind,
            is_approximate,
            notes: Vec::from_iter(note),
            stored: points,
            evaluation: evaluation.map(Box::new),
        }
    }
}

impl Curve {
    /// The points, from flagging least to flagging most. An item is an error only if spilled points cannot be read back.
    pub fn points(&self) -> impl Iterator<Item = Result<CurvePoint, Error>> {
        (0..self.stored.piece_count()).flat_map(|index| {
            let (points, error) = match self.stored.read_piece(index) {
                Ok(points) => (points, None),
                Err(error) => (Vec::new(), Some(error)),
            };
            points.into_iter().map(|point| Ok(curve_point(self.kind, point))).chain(error.map(Err))
        })
    }
}

impl Worded for Curve {
    fn word_for(&mut self, interface: Interface) {
        interface.spell_each(&mut self.notes);
    }
}

impl fmt::Debug for Curve {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { score, slice, kind, .. } = self;
        formatter
            .debug_struct("Curve")
            .field("score", score)
            .field("slice", slice)
            .field("kind", kind)
            .finish_non_exhaustive()
    }
}

struct Points<'a>(&'a Curve);

impl Serialize for Points<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        self.0.points().try_for_each(|point| list.serialize_element(&point.map_err(S::Error::custom)?))?;
        list.end()
    }
}

impl Serialize for Curve {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("score", &self.score)?;
        object.serialize_entry("slice", &self.slice)?;
        object.serialize_entry("points", &Points(self))?;
        if self.is_approximate {
            object.serialize_entry("approximate", &["points"])?;
        }
        object.serialize_entry("notes", &self.notes)?;
        object.end()
    }
}
