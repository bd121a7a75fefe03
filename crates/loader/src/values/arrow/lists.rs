//! One element of each row's list, array or Spark ML vector.

use std::ops::Range;

use polars_arrow::array::{Array, FixedSizeListArray, ListArray, StructArray};
use polars_arrow::datatypes::ArrowDataType as Type;
use polars_arrow::offset::Offset;

use super::{downcast, unusable};
use crate::error::Fault;
use crate::values::{Cell, Column};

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
    let kinds = Column::of_arrow(part("type")?, "", None)?;
    let sizes = Column::of_arrow(part("size")?, "", None)?;
    let dense = Column::of_arrow(part("values")?, "", Some(index))?;
    let (indices, index_span) = lists(part("indices")?)?;
    let (values, value_span) = lists(part("values")?)?;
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
