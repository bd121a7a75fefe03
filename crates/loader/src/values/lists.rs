//! One element of each row's list, array or Spark ML vector.

use std::ops::Range;

use polars_arrow::array::{Array, FixedSizeListArray, ListArray, StructArray};
use polars_arrow::datatypes::ArrowDataType as Type;
use polars_arrow::offset::Offset;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::arrow::{downcast, unusable};
use super::{Cell, Column, parse_number};
use crate::error::Fault;

/// The items of all the lists, and where each row's are among them.
type Lists<'a> = (Column<'a>, Box<dyn Fn(usize) -> Range<usize> + 'a>);

fn lists(array: &dyn Array) -> Result<Lists<'_>, Fault> {
    fn ragged<O: Offset>(array: &dyn Array) -> Result<Lists<'_>, Fault> {
        let array = downcast::<ListArray<O>>(array)?;
        let span = |row| {
            let (start, end) = array.offsets().start_end(row);
            start..end
        };
        Ok((items(array.values().as_ref())?, Box::new(span)))
    }
    fn items(values: &dyn Array) -> Result<Column<'_>, Fault> {
        Column::of_arrow(values, "", None)
            .map_err(|_| Fault::ColumnType(format!("list of {:?}", values.dtype().to_physical_type())))
    }
    match array.dtype().to_storage() {
        Type::List(_) => ragged::<i32>(array),
        Type::LargeList(_) => ragged::<i64>(array),
        _ => {
            let array = downcast::<FixedSizeListArray>(array)?;
            Ok((
                items(array.values().as_ref())?,
                Box::new(|row| row * array.size()..(row + 1) * array.size()),
            ))
        }
    }
}

pub(super) fn list_elements(array: &dyn Array, index: usize) -> Result<Column<'_>, Fault> {
    let (items, span) = lists(array)?;
    let is_narrow = items.is_narrow;
    let cell = move |row| match span(row).nth(index) {
        Some(item) => items.cell(item),
        None => Cell::NoElement { index, length: span(row).len() },
    };
    Ok(Column { is_narrow, ..Column::of_cells(cell) })
}

pub(super) fn vector_part<'a>(array: &'a dyn Array, name: &str) -> Option<&'a dyn Array> {
    let array = downcast::<StructArray>(array).ok()?;
    Some(array.values()[array.fields().iter().position(|field| field.name == name)?].as_ref())
}

/// A Spark ML vector is dense when its `type` is 1. Otherwise it stores only what is not zero.
pub(super) fn vector_elements(array: &dyn Array, index: usize) -> Result<Column<'_>, Fault> {
    let part = |name| vector_part(array, name).ok_or_else(|| unusable(array));
    let (kinds, sizes) =
        (Column::of_arrow(part("type")?, "", None)?, Column::of_arrow(part("size")?, "", None)?);
    let dense = Column::of_arrow(part("values")?, "", Some(index))?;
    let ((indices, index_span), (values, value_span)) = (lists(part("indices")?)?, lists(part("values")?)?);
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

/// A Spark ML vector, as Spark writes it to JSON.
#[derive(Deserialize)]
struct Vector<'a> {
    size: Option<usize>,
    indices: Option<Vec<usize>>,
    #[serde(borrow)]
    values: Vec<&'a RawValue>,
}

/// An element of a list that is written as text. Anything else is missing, or a list of none.
pub(super) fn text_element(text: &[u8], index: usize) -> Cell<'_> {
    let list = serde_json::from_slice(text).map(|values| Vector { size: None, indices: None, values });
    let Ok(Vector { size, indices, values }) = list.or_else(|_| serde_json::from_slice(text)) else {
        return if Cell::text(text).is_missing() { Cell::Null } else { printed_element(text, index) };
    };
    let length = size.unwrap_or(values.len());
    let stored = indices.map_or(Some(index), |indices| indices.iter().position(|&stored| stored == index));
    match stored.map(|stored| values.get(stored)) {
        Some(Some(value)) => Cell::text(value.get().trim_matches('"').as_bytes()),
        None if index < length => Cell::F64(0.0),
        _ => Cell::NoElement { index, length },
    }
}

/// A list as Python or NumPy prints it, which is what pandas writes to CSV: `[nan, 0.9]` or `[0.1 0.9]`.
fn printed_element(text: &[u8], index: usize) -> Cell<'_> {
    let inside = text.strip_prefix(b"[").and_then(|text| text.strip_suffix(b"]")).unwrap_or_default();
    let items: Vec<_> = match inside.contains(&b',') {
        true => inside.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect(),
        false => inside.split(u8::is_ascii_whitespace).filter(|item| !item.is_empty()).collect(),
    };
    // NumPy puts "..." for the middle of a long array, after which positions mean nothing.
    let is_whole = items.iter().all(|item| parse_number(item).is_some() || Cell::text(item).is_missing());
    let length = if is_whole { items.len() } else { 0 };
    items[..length].get(index).map_or(Cell::NoElement { index, length }, |item| Cell::text(item))
}
