//! Iceberg's fields as a table's columns, and the values that a log gives for them.

use chrono::{NaiveDate, NaiveDateTime};
use serde::Deserialize;
use serde_json::Value as Json;

use super::avro::Datum;
use crate::{TableColumn, Value, Widening};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Field {
    pub(super) id: i32,
    pub(super) name: String,
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default)]
    initial_default: Json,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Kind {
    Primitive(String),
    /// A struct. A list or a map has no fields.
    Nested {
        #[serde(default)]
        fields: Vec<Field>,
        element: Option<Box<Self>>,
        value: Option<Box<Self>>,
    },
}

/// What a field is called in files that have no field ids.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct MappedName {
    field_id: Option<i32>,
    names: Vec<String>,
    #[serde(default)]
    fields: Vec<Self>,
}

impl Field {
    pub(super) fn column(&self, mapping: &[MappedName]) -> TableColumn {
        let mapped = mapping.iter().find(|mapped| mapped.field_id == Some(self.id));
        let (kind, of_children) = self.kind.innermost(mapped.map_or(&[], |mapped| &mapped.fields));
        TableColumn {
            name: self.name.clone(),
            id: Some(self.id),
            stored_names: mapped.map(|mapped| mapped.names.clone()).unwrap_or_default(),
            default: self.default().unwrap_or(Value::Unknown),
            widening: match kind.primitive() {
                "double" => Widening::ToFloat64,
                "timestamp" | "timestamp_ns" => Widening::ToTimestamp,
                _ => Widening::None,
            },
            children: match kind {
                Kind::Nested { fields, .. } => fields.iter().map(|child| child.column(of_children)).collect(),
                Kind::Primitive(_) => Vec::new(),
            },
        }
    }

    pub(super) fn partition_value(&self, datum: &Datum) -> Value {
        match (self.kind.primitive(), datum) {
            (_, Datum::Null) => Value::Null,
            ("boolean", &Datum::Bool(value)) => Value::Bool(value),
            ("int" | "long", &Datum::Integer(value)) => Value::Integer(value),
            ("date", &Datum::Integer(days)) => days.try_into().map_or(Value::Unknown, Value::Date),
            ("timestamp" | "timestamptz", &Datum::Integer(micros)) => Value::Timestamp(micros),
            ("string", Datum::Text(text)) => Value::Text(text.clone()),
            _ => Value::Unknown,
        }
    }

    fn default(&self) -> Option<Value> {
        let json = &self.initial_default;
        Some(match self.kind.primitive() {
            _ if json.is_null() => Value::Null,
            "boolean" => Value::Bool(json.as_bool()?),
            "int" | "long" => Value::Integer(json.as_i64()?),
            "float" => Value::F32(f32::deserialize(json).ok()?),
            "double" => Value::F64(json.as_f64()?),
            "string" => Value::Text(json.as_str()?.to_owned()),
            "date" => Value::Date(json.as_str()?.parse::<NaiveDate>().ok()?.to_epoch_days()),
            "timestamp" | "timestamptz" => {
                let time: NaiveDateTime = json.as_str()?.trim_end_matches("+00:00").parse().ok()?;
                Value::Timestamp(time.and_utc().timestamp_micros())
            }
            _ => return None,
        })
    }
}

impl Kind {
    /// What is inside any lists and maps, with the part of `mapping` that is for its fields.
    fn innermost<'a>(&self, mapping: &'a [MappedName]) -> (&Self, &'a [MappedName]) {
        let (inner, name) = match self {
            Self::Nested { element: Some(element), .. } => (element, "element"),
            Self::Nested { value: Some(value), .. } => (value, "value"),
            _ => return (self, mapping),
        };
        let mapped = mapping.iter().find(|mapped| mapped.names.iter().any(|own| own == name));
        inner.innermost(mapped.map_or(&[], |mapped| &mapped.fields))
    }

    fn primitive(&self) -> &str {
        if let Self::Primitive(name) = self { name } else { "" }
    }
}
