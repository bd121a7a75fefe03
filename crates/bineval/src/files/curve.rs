//! Curves, whose points wait on disk when there are too many for memory.

use std::fmt;
use std::sync::Arc;

use bineval_core::shuffle::{Allowance, Spillable};
use bineval_core::sweep::{RawPoint, curve_point};
use bineval_cpu::{Evaluator, Isa};
use serde::ser::{Error as _, Serialize, SerializeMap, SerializeSeq, Serializer};

use super::columns::Keeping;
use super::read::{check_sweep, read_and_answer};
use crate::counted::Counted;
use crate::{CurveKind, CurvePoint, Error, Files, Options, Report, Slice};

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
    pieces: Arc<[Spillable<RawPoint>]>,
}

impl Curve {
    /// The points, with thresholds descending. An item is an error only if spilled points cannot be read back.
    pub fn points(&self) -> impl Iterator<Item = Result<CurvePoint, Error>> {
        self.pieces.iter().flat_map(|piece| {
            let (points, error) = piece
                .read()
                .map_or_else(|error| (Vec::new(), Some(error)), |points| (points.into_owned(), None));
            points
                .into_iter()
                .map(|point| Ok(curve_point(self.kind, point)))
                .chain(error.map(|error| Err(Error::new(error))))
        })
    }
}

/// A curve for each score and slice, with at most `most_points` true points, or with `None` all of them.
pub fn trace_curves(
    files: &Files,
    options: &Options,
    kind: CurveKind,
    most_points: Option<usize>,
) -> Result<Report<Curve>, Error> {
    check_sweep(files, options)?;
    if most_points.is_some_and(|most| most < 2) {
        return Err(Error::new("--points must be at least 2, for the two ends of a curve"));
    }
    read_and_answer(files, options, Keeping::EachScore, |columns| {
        let settings = columns.options.settings.clone();
        let evaluator = Evaluator::new(&settings, Isa::best());
        let allowance = Allowance::new(columns.resources.budget_for_points());
        columns.answers(|subject, counted| {
            let mut pieces = Vec::new();
            let keep = |points| allowance.stash(points).map(|piece| pieces.push(piece));
            let note = counted.with_tally(|view| evaluator.trace(view, kind, most_points, keep))?;
            Ok(Curve {
                score: subject.score.to_owned(),
                slice: subject.slice.clone(),
                kind,
                is_approximate: matches!(counted, Counted::Binned(_)),
                notes: Vec::from_iter(note),
                pieces: pieces.into(),
            })
        })
    })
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
