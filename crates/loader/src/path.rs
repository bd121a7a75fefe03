//! Paths into nested values, as in `out.scores[1]` and `probs[fraud]`.

use std::fmt;

use crate::error::{Fault, listed, quoted};

const COLUMNS_SHOWN: usize = 60;

/// One field, key or element. Which of them it is depends on the value that it is taken of.
#[derive(Clone, PartialEq)]
pub(crate) struct Step {
    pub(crate) name: String,
    /// Set for a bare whole number in brackets.
    pub(crate) index: Option<usize>,
    is_bracketed: bool,
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        let needs_quotes = name.contains(']') || name.parse::<usize>().ok() != self.index;
        match self.is_bracketed {
            true if needs_quotes => write!(formatter, "[\"{name}\"]"),
            true => write!(formatter, "[{name}]"),
            false => write!(formatter, ".{name}"),
        }
    }
}

/// Each way to read `name` as a column and a path into it, the longest column first.
pub(crate) fn splits(name: &str) -> impl Iterator<Item = (&str, Vec<Step>)> {
    let starts = name.rmatch_indices(['.', '[']).map(|(start, _)| start).filter(|&start| start > 0);
    starts.filter_map(|start| Some((&name[..start], steps(&name[start..])?)))
}

fn steps(mut text: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while !text.is_empty() {
        let step;
        (step, text) = match text.strip_prefix('.') {
            Some(rest) => dotted(rest)?,
            None => bracketed(text.strip_prefix('[')?)?,
        };
        steps.push(step);
    }
    Some(steps)
}

fn dotted(text: &str) -> Option<(Step, &str)> {
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (Step { name: name.to_owned(), index: None, is_bracketed: false }, rest))
}

fn bracketed(text: &str) -> Option<(Step, &str)> {
    let in_quotes = |quote| text.strip_prefix(quote)?.split_once(&format!("{quote}]"));
    let (name, index, rest) = match in_quotes('"').or_else(|| in_quotes('\'')) {
        Some((name, rest)) => (name, None, rest),
        None => text.split_once(']').map(|(name, rest)| (name, name.parse().ok(), rest))?,
    };
    Some((Step { name: name.to_owned(), index, is_bracketed: true }, rest))
}

/// The places of the names that equal `wanted` or, if none does, of those that match it apart from case and outer spaces.
pub(crate) fn matching(wanted: &str, names: &[impl AsRef<str>]) -> Vec<usize> {
    let places = |test: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..names.len()).filter(|&place| test(names[place].as_ref())))
    };
    let exact = places(&|name| name == wanted);
    if !exact.is_empty() {
        return exact;
    }
    let loose = wanted.trim().to_lowercase();
    places(&|name| name.trim().to_lowercase() == loose)
}

/// The place among the `fields` of a struct of the one that a step names.
pub(crate) fn field_of(step: &Step, fields: &[impl AsRef<str>]) -> Result<usize, Fault> {
    match matching(&step.name, fields)[..] {
        [only] => Ok(only),
        _ => Err(Fault::NoSuchField { name: quoted(step.name.as_bytes()), fields: list(fields.iter()) }),
    }
}

/// For the struct called `name`, where one value is needed.
pub(crate) fn needs_field(name: &str, fields: &[impl AsRef<str>]) -> Fault {
    let first = fields.first().map_or("", AsRef::as_ref);
    Fault::NeedsField { example: format!("{name}.{}", first.escape_debug()), fields: list(fields.iter()) }
}

pub(crate) fn list(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    listed(names.map(|name| quoted(name.as_ref().as_bytes())), COLUMNS_SHOWN)
}
