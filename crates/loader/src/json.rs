//! JSON values as text, so that they mean what they would in a CSV file.

use std::borrow::Cow;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// A key, and its value as [`text_of`] gives it.
pub(crate) type JsonMember<'a> = (Cow<'a, str>, Cow<'a, [u8]>);

/// The members of an object, in order.
pub(crate) struct JsonObject<'a>(pub(crate) Vec<JsonMember<'a>>);

/// serde borrows a `Cow` only as a field.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A string without its quotes, nothing for null, and any other value as it is written.
#[inline]
pub(crate) fn text_of(value: &RawValue) -> Cow<'_, [u8]> {
    let json = value.get();
    match json.starts_with('"').then(|| serde_json::from_str(json).ok()).flatten() {
        Some(Text(Cow::Borrowed(text))) => Cow::Borrowed(text.as_bytes()),
        Some(Text(Cow::Owned(text))) => Cow::Owned(text.into_bytes()),
        None => Cow::Borrowed(if json == "null" { "" } else { json }.as_bytes()),
    }
}

pub(crate) fn parse_object(json: &[u8]) -> Result<Vec<JsonMember<'_>>, String> {
    // Given bytes, serde_json would check each key and value for UTF-8 on its own, which is slower.
    if let Ok(Ok(JsonObject(members))) = str::from_utf8(json).map(serde_json::from_str) {
        return Ok(members);
    }
    let repaired = quote_non_finite(&with_bytes_escaped(json));
    let JsonObject(members) = serde_json::from_str(&repaired).map_err(reason)?;
    Ok(members.into_iter().map(|(key, value)| (key.into_owned().into(), value.into_owned().into())).collect())
}

pub(crate) fn parse_value(json: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    serde_json::from_slice(json).map(text_of).or_else(|_| {
        let repaired = quote_non_finite(&with_bytes_escaped(json));
        Ok(text_of(serde_json::from_str(&repaired).map_err(reason)?).into_owned().into())
    })
}

/// Bytes that are not UTF-8 become text such as `\xfc`, since replacing them would merge different values.
fn with_bytes_escaped(json: &[u8]) -> String {
    let escaped = |bytes: &[u8]| bytes.escape_ascii().to_string().replace('\\', "\\\\");
    json.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &escaped(chunk.invalid())).collect()
}

fn reason(error: serde_json::Error) -> String {
    error.to_string().replace("line 1 ", "")
}

/// Python's json module writes `NaN` and `Infinity` bare, which is not JSON.
fn quote_non_finite(mut line: &str) -> String {
    let mut repaired = String::new();
    let mut in_string = false;
    let mut is_escaped = false;
    while let Some(character) = line.chars().next() {
        if let Some(word) =
            ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !in_string && line.starts_with(word))
        {
            repaired.extend(["\"", word, "\""]);
            line = &line[word.len()..];
            continue;
        }
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        repaired.push(character);
        line = &line[character.len_utf8()..];
    }
    repaired
}

impl<'a> Deserialize<'a> for JsonObject<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for JsonObject<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((Text(key), value)) = map.next_entry::<Text, &RawValue>()? {
            self.0.push((key, text_of(value)));
        }
        Ok(self)
    }
}
