//! One JSON object a line. Values are kept as text, so they mean what they would in a CSV file.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bineval_model::request::Missing;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::blocks::{TextBlock, TextBlocks, after_last_line};
use super::columns::TextColumns;
use crate::decode::{Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place, quoted};
use crate::names::{Binding, Origin, Role, Wanted};

pub(crate) struct NdjsonDecoder<'a> {
    projection: Projection<'a>,
    binding: Binding,
    /// Each wanted key, and whether it has been met.
    fields: Vec<(String, AtomicBool)>,
    early_keys: Vec<String>,
}

pub(crate) fn open<'a>(
    projection: Projection<'a>,
    blocks: TextBlocks,
) -> Result<(NdjsonDecoder<'a>, impl Iterator<Item = Positioned<TextBlock>> + Send), Error> {
    let columns = &projection.options.columns;
    let early_keys = early_keys(projection, &blocks)?;
    // Writers leave out nulls, so a key may first appear anywhere. It is then known by its exact name.
    let mut keys = early_keys.clone();
    for wanted in projection.wanted {
        let may_be_null = columns.missing == Missing::Drop
            || !columns.filters.is_empty()
            || matches!(wanted.role, Role::Filter(_) | Role::Slice(_) | Role::User);
        if may_be_null && wanted.find(&keys, projection.part)?.is_none() {
            keys.push(wanted.stem().to_owned());
        }
    }
    let binding = projection.bind(&keys)?;
    let field = |&field: &usize| (keys[field].clone(), AtomicBool::new(field < early_keys.len()));
    let fields = binding.fields.iter().map(field).collect();
    Ok((NdjsonDecoder { projection, binding, fields, early_keys }, blocks.split(after_last_line)))
}

impl Decoder for NdjsonDecoder<'_> {
    type Task = TextBlock;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, block: TextBlock, output: &dyn Output) -> Result<Vec<Positioned<TextBlock>>, Error> {
        read_block(TextColumns::new(&self.binding, &block, output), &block, &self.fields)?;
        Ok(Vec::new())
    }

    fn finish(&self) -> Result<(), Error> {
        let is_unseen = |origin: &Origin| matches!(*origin, Origin::Field { index, .. } if !self.fields[index].1.load(Relaxed));
        match self.binding.origins.iter().position(is_unseen) {
            Some(index) => {
                Err(self.projection.wanted[index].absent(&self.early_keys, self.projection.part).into())
            }
            None => Ok(()),
        }
    }
}

/// The keys of the first block, or of as many lines as it takes to meet each wanted name.
fn early_keys(projection: Projection, blocks: &TextBlocks) -> Result<Vec<String>, Error> {
    const MOST_KEYS: usize = 10_000;
    let mut keys: Vec<String> = Vec::new();
    for (start, line) in lines(blocks.start()) {
        let known = keys.len();
        let members = parse(line).map_err(|fault| fault.at(Place::Line(blocks.line_at(start))))?;
        for (key, _) in members {
            if !keys[..known].iter().any(|other| *other == key) {
                keys.push(key.into_owned());
            }
        }
        let is_met = |wanted: &Wanted| keys.iter().any(|key| *key == wanted.name || key == wanted.stem());
        if keys.len() > MOST_KEYS || projection.wanted.iter().all(is_met) {
            break;
        }
    }
    Ok(keys)
}

fn read_block<'a>(
    mut table: TextColumns<'a>,
    block: &'a TextBlock,
    fields: &[(String, AtomicBool)],
) -> Result<(), Error> {
    for (start, line) in lines(&block.bytes) {
        let row = table.starts.len();
        for (key, value) in parse(line).map_err(|fault| table.refuse(start, fault))? {
            let Some(place) = fields.iter().position(|(name, _)| *name == key) else { continue };
            if table.columns[place].len() > row {
                return Err(table
                    .refuse(start, Fault::Json(format!("it has the key {} twice", quoted(key.as_bytes())))));
            }
            table.columns[place].push(value);
            if !fields[place].1.load(Relaxed) {
                fields[place].1.store(true, Relaxed);
            }
        }
        table.columns.iter_mut().for_each(|column| column.resize(row + 1, Cow::Borrowed(b"")));
        table.end_record(start)?;
    }
    table.flush()
}

fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    let all = ends.map(move |end| (start, &text[std::mem::replace(&mut start, end + 1)..end]));
    all.filter(|(_, line)| !line.trim_ascii().is_empty())
}

type Member<'a> = (Cow<'a, str>, Cow<'a, [u8]>);

fn parse(line: &[u8]) -> Result<Vec<Member<'_>>, Fault> {
    // Given bytes, serde_json would check each key and value for UTF-8 on its own, which is slower.
    if let Ok(Ok(Object(members))) = str::from_utf8(line).map(serde_json::from_str) {
        return Ok(members);
    }
    let repaired = quote_non_finite(&String::from_utf8_lossy(line));
    let Object(members) = serde_json::from_str(&repaired)
        .map_err(|error| Fault::Json(error.to_string().replace("line 1 ", "")))?;
    Ok(members.into_iter().map(|(key, value)| (key.into_owned().into(), value.into_owned().into())).collect())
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

/// The members of an object in order, with strings unquoted and null made empty.
struct Object<'a>(Vec<Member<'a>>);

/// serde borrows a `Cow` only as a field.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((Text(key), value)) = map.next_entry::<Text, &RawValue>()? {
            let json = value.get();
            let text = match json.starts_with('"').then(|| serde_json::from_str(json).ok()).flatten() {
                Some(Text(Cow::Borrowed(text))) => Cow::Borrowed(text.as_bytes()),
                Some(Text(Cow::Owned(text))) => Cow::Owned(text.into_bytes()),
                None => Cow::Borrowed(if json == "null" { "" } else { json }.as_bytes()),
            };
            self.0.push((key, text));
        }
        Ok(self)
    }
}
