//! Finds the wanted keys among those of JSON objects, each of which is a row.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bineval_model::request::Missing;

use crate::decode::{Output, Projection};
use crate::error::{Error, Fault, Place, quoted};
use crate::json::JsonMember;
use crate::names::{Binding, Origin, Role, Wanted};
use crate::path::{Step, splits};
use crate::text::columns::TextColumns;
use crate::values::text_at;

/// Where an object is in its block, and its members or what is wrong with it.
pub(super) type ParsedObject<'a> = (usize, Result<Vec<JsonMember<'a>>, String>);

pub(super) struct Keys<'a> {
    projection: Projection<'a>,
    pub(super) binding: Binding,
    /// Each wanted key, and whether it has been met.
    fields: Vec<(String, AtomicBool)>,
    early_keys: Vec<String>,
    late_paths: Vec<LatePath>,
}

/// A name such as `out.score` that the first rows lack may turn up whole, or as a path into this key.
struct LatePath {
    key: String,
    path: Vec<Step>,
    field: usize,
}

impl<'a> Keys<'a> {
    pub(super) fn find<'b>(
        projection: Projection<'a>,
        first_rows: impl Iterator<Item = ParsedObject<'b>>,
        place: impl Fn(usize) -> Place,
    ) -> Result<Self, Error> {
        let columns = &projection.options.columns;
        let early_keys = early_keys(projection, first_rows, place)?;
        // Writers leave out nulls, so a key may first appear anywhere. It is then known by its exact name.
        let mut keys = early_keys.clone();
        for wanted in projection.wanted {
            let may_be_null = columns.missing == Missing::Drop
                || !columns.filters.is_empty()
                || matches!(wanted.role, Role::Filter(_) | Role::Slice(_) | Role::User | Role::Cost { .. });
            if may_be_null
                && projection.names_found.is_none()
                && wanted.find(&keys, projection.part)?.is_none()
            {
                keys.push(without_index(wanted.source()).to_owned());
            }
        }
        let binding = projection.bind(&keys)?;
        let field = |&field: &usize| (keys[field].clone(), AtomicBool::new(field < early_keys.len()));
        let fields = binding.fields.iter().map(field).collect();
        let late = binding.fields.iter().enumerate().filter(|&(_, &key)| key >= early_keys.len());
        let late_paths = late
            .flat_map(|(field, &key)| {
                splits(&keys[key]).map(move |(key, path)| LatePath { key: key.to_owned(), path, field })
            })
            .collect();
        Ok(Self { projection, binding, fields, early_keys, late_paths })
    }

    pub(super) fn read<'b>(
        &self,
        rows: impl Iterator<Item = ParsedObject<'b>>,
        place: &'b dyn Fn(usize) -> Place,
        output: &'b dyn Output,
    ) -> Result<(), Error> {
        let mut table = TextColumns::new(&self.binding, place, output);
        for (start, members) in rows {
            let row = table.starts.len();
            for (key, value) in members.map_err(|problem| table.refuse(start, Fault::Json(problem)))? {
                let push = |field, value| self.push(&mut table, field, row, value);
                self.distribute(&key, value, push).map_err(|fault| table.refuse(start, fault))?;
            }
            table.columns.iter_mut().for_each(|column| column.resize(row + 1, Cow::Borrowed(b"")));
            table.end_record(start)?;
        }
        table.flush()
    }

    /// Gives `push` the fields that a member is for, each with its value.
    #[inline]
    fn distribute<'b>(
        &self,
        key: &str,
        value: Cow<'b, [u8]>,
        mut push: impl FnMut(usize, Cow<'b, [u8]>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for LatePath { field, path, .. } in self.late_paths.iter().filter(|late| late.key == key) {
            let cell = text_at(&value, path);
            cell.fault().map_or_else(|| push(*field, cell.to_text().into_owned().into()), Err)?;
        }
        self.fields.iter().position(|(name, _)| name == key).map_or(Ok(()), |field| push(field, value))
    }

    #[inline]
    fn push<'b>(
        &self,
        table: &mut TextColumns<'b>,
        field: usize,
        row: usize,
        value: Cow<'b, [u8]>,
    ) -> Result<(), Fault> {
        let (key, is_met) = &self.fields[field];
        if table.columns[field].len() > row {
            return Err(Fault::Json(format!("it has the key {} twice", quoted(key.as_bytes()))));
        }
        table.columns[field].push(value);
        if !is_met.load(Relaxed) {
            is_met.store(true, Relaxed);
        }
        Ok(())
    }

    /// For the end of the file.
    pub(super) fn check_all_were_met(&self) -> Result<(), Error> {
        let is_unseen = |origin: &Origin| matches!(*origin, Origin::Field { index, .. } if !self.fields[index].1.load(Relaxed));
        match self.binding.origins.iter().position(is_unseen) {
            Some(index) => {
                Err(self.projection.wanted[index].absent(&self.early_keys, self.projection.part).into())
            }
            None => Ok(()),
        }
    }
}

fn without_index(name: &str) -> &str {
    splits(name)
        .take_while(|(_, path)| path.iter().all(|step| step.index.is_some()))
        .last()
        .map_or(name, |(stem, _)| stem)
}

/// The keys of these rows, or of as many as it takes to meet each wanted name.
fn early_keys<'a>(
    projection: Projection,
    rows: impl Iterator<Item = ParsedObject<'a>>,
    place: impl Fn(usize) -> Place,
) -> Result<Vec<String>, Error> {
    const MOST_KEYS: usize = 10_000;
    let mut keys: Vec<String> = Vec::new();
    for (start, members) in rows {
        for (key, _) in members.map_err(|problem| Fault::Json(problem).at(place(start)))? {
            if keys.len() <= MOST_KEYS && !keys.iter().any(|other| *other == key) {
                keys.push(key.into_owned());
            }
        }
        // A name with a dot may yet turn up whole, which would win over its path.
        let is_met = |wanted: &Wanted| {
            keys.iter().any(|key| *key == wanted.name || key == without_index(wanted.source()))
        };
        if keys.len() > MOST_KEYS || projection.wanted.iter().all(is_met) {
            break;
        }
    }
    Ok(keys)
}
