//! The values that flags choose among, with their help.

use bineval_model::request::Missing;
use bineval_model::{Backend, CurveKind, EceBinning, GaucWeight, Method, WeightKind};
use bineval_render::output::Format;
use bineval_synthetic::{Dtype, Shape};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// For each value: its name, what it stands for, and its help, which may be empty.
pub(crate) type Choices<T> = &'static [(&'static str, T, &'static str)];

pub(crate) fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let values = choices.iter().map(|&(name, _, help)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    });
    PossibleValuesParser::new(values).try_map(move |given| {
        choices.iter().find(|(name, ..)| *name == given).map(|&(_, value, _)| value).ok_or("it is not listed")
    })
}

pub(crate) const SHAPES: Choices<Shape> = &[
    ("ctr", Shape::Ctr, "Click-through rates: logits of mean -4 and deviation 1.2"),
    ("balanced", Shape::Balanced, "Logits of mean 0 and deviation 2.5"),
    ("fraud", Shape::Fraud, "0.1% positive: logits of mean -8 and deviation 1.5"),
    ("saturated", Shape::Saturated, "Many scores at or near 0 and 1: logits of mean 0 and deviation 8"),
    ("ties", Shape::Ties, "Seven distinct scores"),
];

pub(crate) const DTYPES: Choices<Dtype> = &[("f32", Dtype::F32, ""), ("f64", Dtype::F64, "")];

pub(crate) const FORMATS: Choices<Format> = &[
    ("table", Format::Table, "For people"),
    ("json", Format::Json, "For programs, at full precision"),
    ("csv", Format::Csv, "One flat table, at full precision"),
    ("markdown", Format::Markdown, "The tables for people, for a pull request or a CI summary"),
];

pub(crate) const CURVE_KINDS: Choices<CurveKind> = &[
    ("roc", CurveKind::Roc, "True positive rate against false positive rate"),
    ("pr", CurveKind::Pr, "Precision against recall"),
    ("det", CurveKind::Det, "False negative rate against false positive rate"),
    ("gains", CurveKind::Gains, "Recall and lift against the share of rows flagged"),
    ("calibration", CurveKind::Calibration, "Observed against predicted rate, in the bins of ECE"),
];

pub(crate) const MISSING: Choices<Missing> = &[
    ("error", Missing::Error, "Stop at the first missing value"),
    ("drop", Missing::Drop, "Leave the row out for all scores, and count it"),
];

pub(crate) const WEIGHT_KINDS: Choices<WeightKind> = &[
    ("sampling", WeightKind::Sampling, "A row stands for others that were not sampled"),
    ("frequency", WeightKind::Frequency, "A row was seen this many times"),
];

pub(crate) const ECE_BINNINGS: Choices<EceBinning> =
    &[("weight", EceBinning::Weight, ""), ("width", EceBinning::Width, "")];

pub(crate) const GAUC_WEIGHTS: Choices<GaucWeight> =
    &[("weight", GaucWeight::Weight, ""), ("equal", GaucWeight::Equal, "")];

pub(crate) const BACKENDS: Choices<Backend> = &[("cpu", Backend::Cpu, ""), ("gpu", Backend::Gpu, "")];

pub(crate) const METHODS: Choices<Method> = &[
    ("exact", Method::Exact, "Every distinct score"),
    (
        "binned",
        Method::Binned,
        "Fixed memory, with certain bounds on ROC AUC, average precision and log loss",
    ),
];
