//! The records of a manifest or a manifest list, by the names of their fields.

use std::io;

use apache_avro::Reader;
use apache_avro::types::Value;

use crate::files::invalid;

const DECIMAL_BYTES: usize = 16;
const SPEC_ID: &str = "partition-spec-id";

/// One value, in the same form whichever Avro type its writer chose.
#[derive(Debug, PartialEq)]
pub(super) enum Datum {
    Null,
    Bool(bool),
    Integer(i64),
    Text(String),
    /// The bytes of a value that is only ever compared, as part of a partition's key.
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy)]
pub(super) struct AvroRecord<'a>(&'a [(String, Value)]);

/// Also gives `read` the id of the partition spec in the file's header, if it has one.
pub(super) fn map_records<T>(
    file: &[u8],

    read: impl Fn(AvroRecord, Option<i64>) -> io::Result<T>,
) -> io::Result<Vec<T>> {
    let read_all = || {
        let reader = Reader::new(file).map_err(invalid)?;
        let spec_id =
            reader.user_metadata().get(SPEC_ID).and_then(|text| str::from_utf8(text).ok()?.parse().ok());
        reader.map(|value| read(AvroRecord::of(&value.map_err(invalid)?)?, spec_id)).collect()
    };
    bineval_core::quietly(read_all).unwrap_or_else(|| Err(invalid("it is corrupt")))
}

impl<'a> AvroRecord<'a> {
    fn of(value: &'a Value) -> io::Result<Self> {
        if let Value::Record(fields) = value { Ok(Self(fields)) } else { Err(invalid("it holds no records")) }
    }

    /// `None` if it is absent or null.
    fn get(self, name: &str) -> Option<&'a Value> {
        let (_, value) = self.0.iter().find(|(own, _)| own == name)?;
        Some(without_union(value)).filter(|value| !matches!(value, Value::Null))
    }

    pub(super) fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(super) fn integer(self, name: &str) -> Option<i64> {
        self.get(name).and_then(integer)
    }

    pub(super) fn count(self, name: &str) -> io::Result<u64> {
        self.integer(name).and_then(|count| count.try_into().ok()).ok_or_else(|| lacks(name))
    }

    pub(super) fn integers(self, name: &str) -> io::Result<Vec<i64>> {
        match self.get(name) {
            Some(Value::Array(items)) if !items.is_empty() => items.iter().map(integer).collect(),
            _ => None,
        }
        .ok_or_else(|| lacks(name))
    }

    pub(super) fn text(self, name: &str) -> io::Result<String> {
        if let Some(Value::String(text)) = self.get(name) { Ok(text.clone()) } else { Err(lacks(name)) }
    }

    pub(super) fn record(self, name: &str) -> io::Result<Self> {
        Self::of(self.get(name).ok_or_else(|| lacks(name))?)
    }

    pub(super) fn data(self) -> io::Result<Vec<Datum>> {
        self.0.iter().map(|(_, value)| datum(without_union(value))).collect()
    }
}

/// A float or a decimal may have been widened between two manifests, and must stay the same.
fn datum(value: &Value) -> io::Result<Datum> {
    Ok(match value {
        Value::Null => Datum::Null,
        &Value::Boolean(value) => Datum::Bool(value),
        Value::String(text) => Datum::Text(text.clone()),
        &Value::Float(value) => Datum::Bytes(f64::from(value).to_be_bytes().into()),
        Value::Double(value) => Datum::Bytes(value.to_be_bytes().into()),
        Value::Bytes(bytes) | Value::Fixed(_, bytes) => Datum::Bytes(bytes.clone()),
        Value::Uuid(id) => Datum::Bytes(id.as_bytes().into()),
        Value::Decimal(decimal) => {
            let digits = Vec::<u8>::try_from(decimal).map_err(invalid)?;
            let sign = if digits.first().is_some_and(|&byte| byte >= 0x80) { 0xff } else { 0 };
            Datum::Bytes([vec![sign; DECIMAL_BYTES.saturating_sub(digits.len())], digits].concat())
        }
        other => Datum::Integer(
            integer(other).ok_or_else(|| invalid("a partition has a value of an unknown type"))?,
        ),
    })
}

fn without_union(value: &Value) -> &Value {
    if let Value::Union(_, inner) = value { inner } else { value }
}

fn integer(value: &Value) -> Option<i64> {
    match *value {
        Value::Int(value) | Value::Date(value) => Some(value.into()),
        Value::Long(value)
        | Value::TimestampMicros(value)
        | Value::LocalTimestampMicros(value)
        | Value::TimeMicros(value)
        | Value::TimestampNanos(value)
        | Value::LocalTimestampNanos(value) => Some(value),
        _ => None,
    }
}

fn lacks(name: &str) -> io::Error {
    invalid(format!("a record lacks its {name}"))
}
