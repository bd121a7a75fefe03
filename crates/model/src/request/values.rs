//! The values of parameters that are more than a plain number, from text and from serialized requests.
//!
//! A serialized value may always be the text that its flag takes, since JSON has no infinity and no `4G`.

use std::ffi::OsString;
use std::path::PathBuf;

use bytesize::ByteSize;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

pub use super::slicing::parse_slicing;

/// A whole number, which may be written as `1e9` or `1_000`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let text = text.replace('_', "");
    #[expect(clippy::cast_possible_truncation, reason = "the value is whole and in range")]
    match (text.parse(), text.parse::<f64>()) {
        (Ok(count), _) => Ok(count),
        (_, Ok(count)) if count.fract() == 0.0 && (0.0..9e15).contains(&count) => Ok(count as u64),
        _ => Err("expected a whole number, such as 5000 or 1e9".to_owned()),
    }
}

pub fn parse_small_count(text: &str) -> Result<usize, String> {
    usize::try_from(parse_count(text)?).map_err(|error| error.to_string())
}

pub fn parse_separator(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[character] => Ok(character),
        _ => Err("expected one ASCII character, tab or space".to_owned()),
    }
}

/// Such as `512M` or `4GiB`.
pub fn parse_bytes(text: &str) -> Result<u64, String> {
    text.parse::<ByteSize>().map(|size| size.as_u64())
}

pub(super) trait FromText: Sized {
    fn from_text(text: &str) -> Result<Self, String>;
}

impl FromText for String {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl FromText for f64 {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "expected a number".to_owned())
    }
}

impl FromText for u64 {
    fn from_text(text: &str) -> Result<Self, String> {
        parse_count(text)
    }
}

impl FromText for i64 {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "expected a whole number".to_owned())
    }
}

impl FromText for usize {
    fn from_text(text: &str) -> Result<Self, String> {
        parse_small_count(text)
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number or text")]
enum Scalar {
    Text(String),
    Integer(i64),
    Float(f64),
}

impl Scalar {
    fn parse<T, E: serde::de::Error>(self, parse: fn(&str) -> Result<T, String>) -> Result<T, E> {
        let text = match self {
            Self::Text(text) => text,
            Self::Integer(number) => number.to_string(),
            Self::Float(number) => number.to_string(),
        };
        parse(&text).map_err(E::custom)
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a value, or a list of values")]
enum OneOrMany<T> {
    Many(Vec<T>),
    One(T),
}

impl<T> OneOrMany<T> {
    fn into_vec(self) -> Vec<T> {
        match self {
            Self::Many(values) => values,
            Self::One(value) => vec![value],
        }
    }
}

fn parsed<'de, T, D: Deserializer<'de>>(
    deserializer: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, D::Error> {
    Option::<Scalar>::deserialize(deserializer)?.map(|value| value.parse(parse)).transpose()
}

pub(super) fn optional<'de, T: FromText, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    parsed(deserializer, T::from_text)
}

pub(super) fn bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    parsed(deserializer, parse_bytes)
}

pub(super) fn separator<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    parsed(deserializer, parse_separator)
}

pub(super) fn list<'de, T: FromText, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let values = OneOrMany::<Scalar>::deserialize(deserializer)?.into_vec();
    values.into_iter().map(|value| value.parse(T::from_text)).collect()
}

/// Each slicing is a list of columns, or their names with commas between them.
pub(super) fn slicings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Vec<String>>, D::Error> {
    let columns = |slicing| match slicing {
        OneOrMany::<String>::Many(columns) => Ok(columns),
        OneOrMany::One(text) => parse_slicing(&text).map_err(D::Error::custom),
    };
    OneOrMany::deserialize(deserializer)?.into_vec().into_iter().map(columns).collect()
}

/// A path that is not Unicode comes in serde's form for an `OsString`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path")]
enum AnyPath {
    Unicode(PathBuf),
    Other(OsString),
}

impl From<AnyPath> for PathBuf {
    fn from(path: AnyPath) -> Self {
        match path {
            AnyPath::Unicode(path) => path,
            AnyPath::Other(path) => path.into(),
        }
    }
}

pub(super) fn path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
    Ok(Option::<AnyPath>::deserialize(deserializer)?.map(PathBuf::from))
}

pub(super) fn paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    Ok(OneOrMany::<AnyPath>::deserialize(deserializer)?.into_vec().into_iter().map(PathBuf::from).collect())
}

#[cfg(test)]
mod tests {
    use super::parse_count;

    #[test]
    fn counts_take_exponents_but_no_fractions() {
        assert_eq!(["1e9", "2.5e3", "1_000"].map(parse_count), [Ok(1_000_000_000), Ok(2500), Ok(1000)]);
        assert!(["1.5", "-1", "inf", "nan", "many"].iter().all(|text| parse_count(text).is_err()));
    }
}
