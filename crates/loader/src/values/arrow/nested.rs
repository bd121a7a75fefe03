//! What a path leads to in each row's struct, map, list or Spark ML vector.

use std::ops::Range;

use polars_arrow::array::{Array, FixedSizeListArray, ListArray, MapArray, StructArray};
use polars_arrow::datatypes::{ArrowDataType as Type, Field};
use polars_arrow::offset::{Offset, OffsetsBuffer};

use super::{downcast, scalars, unusable};
use crate::error::Fault;
use crate::path::{Step, field_of, needs_field};
use crate::values::text_paths::cell_at;
use crate::values::{Cell, Column};

/// The names that a reader gives the parts of an entry, where it knows that a list is a map.
pub(crate) const MAP_PARTS: [&str; 2] = ["key of a map", "value of a map"];

/// Where a row's items are among those of all the lists.
type Span<'a> = Box<dyn Fn(usize) -> Range<usize> + 'a>;

fn names(fields: &[Field]) -> Vec<&str> {
    fields.iter().map(|field| field.name.as_str()).collect()
}

/// Whether a struct with these fields is a Spark ML vector.
pub(crate) fn is_vector(fields: &[impl AsRef<str>]) -> bool {
    ["type", "size", "indices", "values"]
        .iter()
        .all(|part| fields.iter().any(|field| field.as_ref() == *part))
}

/// Whether `path` takes a list of such items for a map. polars has no maps, and keeps them as lists of their entries.
pub(crate) fn is_map_entry(item: &Type, path: &[Step]) -> bool {
    const PARTS: [&str; 2] = ["key", "value"];
    let goes_to_an_entry =
        matches!(path, [first, second, ..] if first.index.is_some() && PARTS.contains(&&*second.name));
    matches!(item, Type::Struct(fields) if names(fields) == MAP_PARTS || (names(fields) == PARTS && !goes_to_an_entry))
}

/// Set if the column `name` is of a type that holds several values a row.
pub(crate) fn needs_step(dtype: &Type, name: &str) -> Option<Fault> {
    Some(match dtype.to_storage() {
        Type::Struct(fields) if !is_vector(&names(fields)) => needs_field(name, &names(fields)),
        Type::Map(..) => Fault::NeedsKey(name.to_owned()),
        Type::List(item) | Type::LargeList(item) if is_map_entry(&item.dtype, &[]) => {
            Fault::NeedsKey(name.to_owned())
        }
        Type::Struct(_) | Type::List(_) | Type::LargeList(_) | Type::FixedSizeList(..) => {
            Fault::NeedsIndex(name.to_owned())
        }
        _ => return None,
    })
}

/// `path` is not empty. The array's own nulls are left to the caller.
pub(super) fn follow<'a>(array: &'a dyn Array, name: &str, path: &'a [Step]) -> Result<Column<'a>, Fault> {
    let (step, rest) = (&path[0], &path[1..]);
    let inner = |array| Column::of_arrow(array, &format!("{name}{step}"), rest);
    match array.dtype().to_storage() {
        Type::Struct(fields) => match (downcast::<StructArray>(array)?, step.index) {
            (array, Some(index)) if is_vector(&names(fields)) => vector_elements(array, name, index, path),
            (array, _) => inner(array.values()[field_of(step, &names(fields))?].as_ref()),
        },
        dtype @ (Type::Map(..) | Type::List(_) | Type::LargeList(_) | Type::FixedSizeList(..)) => {
            let (items, span) = lists(array)?;
            if !matches!(dtype, Type::Map(..)) && !is_map_entry(items.dtype(), path) {
                let index = step.index.ok_or_else(|| Fault::NeedsIndex(name.to_owned()))?;
                return Ok(list_elements(inner(items)?, span, index));
            }
            let [keys, values] = downcast::<StructArray>(items)?.values() else {
                return Err(unusable(array));
            };
            Ok(map_values(scalars(keys.as_ref())?, inner(values.as_ref())?, span, &step.name))
        }
        _ if may_hold_json(array.dtype()) => {
            let text = Column::of_arrow(array, name, &[])?;
            Ok(Column {
                is_narrow: text.is_narrow,
                ..Column::of_cells(move |row| cell_at(text.cell(row), path)).untyped()
            })
        }
        _ => Err(Fault::NotAList),
    }
}

fn may_hold_json(dtype: &Type) -> bool {
    match dtype.to_storage() {
        Type::Dictionary(_, values, _) => may_hold_json(values),
        // Parquet's JSON type is read as bytes.
        dtype => {
            matches!(dtype, Type::Null | Type::Utf8 | Type::LargeUtf8 | Type::Utf8View | Type::BinaryView)
        }
    }
}

fn lists(array: &dyn Array) -> Result<(&dyn Array, Span<'_>), Fault> {
    fn ragged<O: Offset>(offsets: &OffsetsBuffer<O>) -> Span<'_> {
        Box::new(|row| {
            let (start, end) = offsets.start_end(row);
            start..end
        })
    }
    match array.dtype().to_storage() {
        Type::List(_) => {
            downcast::<ListArray<i32>>(array).map(|list| (list.values().as_ref(), ragged(list.offsets())))
        }
        Type::LargeList(_) => {
            downcast::<ListArray<i64>>(array).map(|list| (list.values().as_ref(), ragged(list.offsets())))
        }
        Type::Map(..) => downcast::<MapArray>(array).map(|map| (map.field().as_ref(), ragged(map.offsets()))),
        _ => {
            let array = downcast::<FixedSizeListArray>(array)?;
            Ok((array.values().as_ref(), Box::new(|row| row * array.size()..(row + 1) * array.size())))
        }
    }
}

fn list_elements<'a>(items: Column<'a>, span: Span<'a>, index: usize) -> Column<'a> {
    let is_narrow = items.is_narrow;
    let cell = move |row| match span(row).nth(index) {
        Some(item) => items.cell(item),
        None => Cell::NoElement { index, length: span(row).len() },
    };
    Column { is_narrow, ..Column::of_cells(cell) }
}

fn map_values<'a>(keys: Column<'a>, values: Column<'a>, span: Span<'a>, name: &'a str) -> Column<'a> {
    let (is_narrow, number) = (values.is_narrow, name.parse::<i128>().ok());
    let cell = move |row| {
        let mut entries = span(row).filter(|&entry| match keys.cell(entry) {
            Cell::Integer(key) => Some(key) == number,
            key => key.to_text() == name.as_bytes(),
        });
        match (entries.next(), entries.next()) {
            (None, _) => Cell::Null,
            (Some(entry), None) => values.cell(entry),
            _ => Cell::repeated_key(name),
        }
    };
    Column { is_narrow, ..Column::of_cells(cell) }
}

/// A Spark ML vector is dense when its `type` is 1. Otherwise it stores only what is not zero.
fn vector_elements<'a>(
    array: &'a StructArray,
    name: &str,
    index: usize,
    path: &'a [Step],
) -> Result<Column<'a>, Fault> {
    let part = |name| {
        let place = array.fields().iter().position(|field| field.name == name);
        place.map(|place| array.values()[place].as_ref()).ok_or_else(|| unusable(array))
    };
    let items = |name| {
        let (items, span) = lists(part(name)?)?;
        Ok::<_, Fault>((Column::of_arrow(items, name, &[])?, span))
    };
    let kinds = Column::of_arrow(part("type")?, "", &[])?;
    let sizes = Column::of_arrow(part("size")?, "", &[])?;
    let dense = Column::of_arrow(part("values")?, name, path)?;
    let (indices, index_span) = items("indices")?;
    let (values, value_span) = items("values")?;
    Ok(Column::of_cells(move |row| {
        let length = match (kinds.cell(row), sizes.cell(row)) {
            (Cell::Integer(1), _) => return dense.cell(row),
            (Cell::Integer(0), Cell::Integer(size)) => usize::try_from(size).unwrap_or_default(),
            _ => return Cell::Null,
        };
        let stored = index_span(row)
            .position(|item| matches!(indices.cell(item), Cell::Integer(found) if found == index as i128));
        match stored.map(|stored| value_span(row).nth(stored)) {
            Some(Some(item)) => values.cell(item),
            None if index < length => Cell::F64(0.0),
            _ => Cell::NoElement { index, length },
        }
    }))
}
