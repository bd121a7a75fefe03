//! The values that flags choose among, with their help.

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
