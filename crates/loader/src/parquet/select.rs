//! Cuts a nested field down to what one path leads through, so that no other leaf is fetched or decoded.

use bineval_tables::{TableColumn, Value, Widening};
use polars_arrow::datatypes::{ArrowDataType as Type, Field};

use super::nesting::leaves_in;
use super::{schema, widening};
use crate::error::Fault;
use crate::path::{Step, field_of, needs_field};
use crate::values::{is_map_entry, is_vector, needs_step};

#[derive(PartialEq)]
pub(super) struct SelectedField {
    /// Its structs have the names of the path.
    pub(super) field: Field,
    /// The places of its leaves among those of the file.
    pub(super) leaves: Vec<usize>,
    pub(super) widening: Widening,
}

/// A field of the file, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) field: &'a Field,
    pub(super) first_leaf: usize,
    /// Set in a table, whose names count in place of the file's.
    pub(super) column: Option<&'a TableColumn>,
}

/// Where a table's column is among some fields of one of its files, each given by its name and id.
pub(super) fn position(fields: &[(&str, Option<i32>)], column: &TableColumn) -> Option<usize> {
    if column.id.is_some() && fields.iter().any(|(_, id)| id.is_some()) {
        return fields.iter().position(|&(_, id)| id == column.id);
    }
    let find = |is_same: fn(&str, &str) -> bool| {
        fields.iter().position(|(own, _)| column.stored_names.iter().any(|name| is_same(name, own)))
    };
    // Delta ignores letter case, so a file may have another than its table.
    find(|ours, theirs| ours == theirs)
        .or_else(|| find(str::eq_ignore_ascii_case).filter(|_| column.id.is_none()))
}

impl<'a> Node<'a> {
    /// `None` if the path leads to a field that the table has gained since this file was written.
    pub(super) fn select(self, name: &str, path: &[Step]) -> Result<Option<SelectedField>, Fault> {
        match (&self.field.dtype, path) {
            (Type::Struct(children), _) => self.in_struct(children, name, path),
            (Type::LargeList(item), [_, ..]) => self.in_list(item, name, path),
            (dtype, _) => needs_step(dtype, name).map_or_else(|| Ok(Some(self.whole())), Err),
        }
    }

    fn whole(self) -> SelectedField {
        let widening = self.column.map(|column| column.widening);
        SelectedField {
            field: self.field.clone(),
            leaves: (self.first_leaf..).take(leaves_in(&self.field.dtype)).collect(),
            widening: widening
                .filter(|&widening| widening::changes(widening, &self.field.dtype))
                .unwrap_or_default(),
        }
    }

    fn child(self, children: &'a [Field], place: usize) -> Self {
        let before: usize = children[..place].iter().map(|child| leaves_in(&child.dtype)).sum();
        Self { field: &children[place], first_leaf: self.first_leaf + before, ..self }
    }

    fn with_type(self, dtype: Type) -> Field {
        Field { dtype, ..self.field.clone() }
    }

    fn in_struct(
        self,
        children: &'a [Field],
        name: &str,
        path: &[Step],
    ) -> Result<Option<SelectedField>, Fault> {
        let own = Vec::from_iter(children.iter().map(|child| (child.name.as_str(), schema::id_of(child))));
        let names: Vec<&str> = match self.column {
            Some(column) => column.children.iter().map(|child| child.name.as_str()).collect(),
            None => own.iter().map(|&(name, _)| name).collect(),
        };
        let (step, rest) = match path {
            [] | [Step { index: Some(_), .. }, ..] if is_vector(&names) => {
                return Ok(Some(self.vector(children, &own)));
            }
            [] => return Err(needs_field(name, &names)),
            [step, rest @ ..] => (step, rest),
        };
        let place = field_of(step, &names)?;
        let child = match self.column.map(|column| &column.children[place]) {
            None => self.child(children, place),
            Some(column) => match position(&own, column) {
                Some(place) => Self { column: Some(column), ..self.child(children, place) },
                None if column.default == Value::Null => return Ok(None),
                None => return Err(Fault::NoTableValue),
            },
        };
        Ok(child.select(&format!("{name}{step}"), rest)?.map(|inner| {
            let only = Field { name: step.name.as_str().into(), ..inner.field };
            SelectedField { field: self.with_type(Type::Struct(vec![only])), ..inner }
        }))
    }

    /// All its fields are needed, and they are known by their names.
    fn vector(self, children: &[Field], own: &[(&str, Option<i32>)]) -> SelectedField {
        let mut children = children.to_vec();
        for column in self.column.iter().flat_map(|column| &column.children) {
            if let Some(place) = position(own, column) {
                children[place].name = column.name.as_str().into();
            }
        }
        SelectedField { field: self.with_type(Type::Struct(children)), ..self.whole() }
    }

    fn in_list(self, item: &'a Field, name: &str, path: &[Step]) -> Result<Option<SelectedField>, Fault> {
        let (inner_name, rest) = (format!("{name}{}", path[0]), &path[1..]);
        let item = Self { field: item, ..self };
        let inner = match &item.field.dtype {
            entry @ Type::Struct(parts) if is_map_entry(entry, path) => {
                let key = item.child(parts, 0).whole();
                item.child(parts, 1).select(&inner_name, rest)?.map(|value| SelectedField {
                    field: item.with_type(Type::Struct(vec![key.field, value.field])),
                    leaves: [key.leaves, value.leaves].concat(),
                    widening: value.widening,
                })
            }
            _ if path[0].index.is_none() => return Err(Fault::NeedsIndex(name.to_owned())),
            _ => item.select(&inner_name, rest)?,
        };
        Ok(inner.map(|inner| SelectedField { field: self.with_type(schema::list_of(inner.field)), ..inner }))
    }
}
