//! The values that flags choose among.

use bineval_model::request::{Missing, Unmatched};
use bineval_model::{Backend, CurveKind, EceBinning, GaucWeight, Method, WeightKind};
use bineval_render::output::Format;
use bineval_synthetic::{Dtype, Shape};
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Each value's name, and what it stands for.
pub(crate) type Choices<T> = &'static [(&'static str, T)];

pub(crate) fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        choices.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("it is not listed")
    })
}

pub(crate) const SHAPES: Choices<Shape> = &[
    ("ctr", Shape::Ctr),
    ("balanced", Shape::Balanced),
    ("fraud", Shape::Fraud),
    ("saturated", Shape::Saturated),
    ("ties", Shape::Ties),
];

pub(crate) const DTYPES: Choices<Dtype> = &[("f32", Dtype::F32), ("f64", Dtype::F64)];

pub(crate) const FORMATS: Choices<Format> =
    &[("table", Format::Table), ("json", Format::Json), ("csv", Format::Csv), ("markdown", Format::Markdown)];

pub(crate) const CURVE_KINDS: Choices<CurveKind> = &[
    ("roc", CurveKind::Roc),
    ("pr", CurveKind::Pr),
    ("det", CurveKind::Det),
    ("gains", CurveKind::Gains),
    ("calibration", CurveKind::Calibration),
];

pub(crate) const MISSING: Choices<Missing> = &[("error", Missing::Error), ("drop", Missing::Drop)];

pub(crate) const UNMATCHED: Choices<Unmatched> =
    &[("error", Unmatched::Error), ("drop", Unmatched::Drop), ("negative", Unmatched::Negative)];

pub(crate) const WEIGHT_KINDS: Choices<WeightKind> =
    &[("sampling", WeightKind::Sampling), ("frequency", WeightKind::Frequency)];

pub(crate) const ECE_BINNINGS: Choices<EceBinning> =
    &[("weight", EceBinning::Weight), ("width", EceBinning::Width)];

pub(crate) const GAUC_WEIGHTS: Choices<GaucWeight> =
    &[("weight", GaucWeight::Weight), ("equal", GaucWeight::Equal)];

pub(crate) const BACKENDS: Choices<Backend> = &[("cpu", Backend::Cpu), ("gpu", Backend::Gpu)];

pub(crate) const METHODS: Choices<Method> = &[("exact", Method::Exact), ("binned", Method::Binned)];
