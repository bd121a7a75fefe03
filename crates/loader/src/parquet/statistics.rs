//! The least and the most that a column holds in a row group, as the footer says.

use polars_arrow::datatypes::{ArrowDataType as Type, Field};
use polars_parquet::parquet::statistics::Statistics;
use polars_parquet::read::{ColumnChunkMetadata, FileMetadata};

use super::FORMAT;
use crate::guard::guarded;
use crate::values::Cell;

/// `None` if it does not say, or for a type whose values are not ordered as they are stored.
pub(super) fn bounds(
    chunk: &ColumnChunkMetadata,
    field: &Field,
    footer: &FileMetadata,
) -> Option<[Cell<'static>; 2]> {
    let statistics = guarded(FORMAT, || chunk.statistics(&footer.footer_buf).transpose()).ok()??;
    let bounds = match (statistics, &field.dtype) {
        (Statistics::Int32(of), Type::Int8 | Type::Int16 | Type::Int32) => {
            [of.min_value?, of.max_value?].map(|value| Cell::Integer(value.into()))
        }
        (Statistics::Int32(of), Type::Date32) => {
            [of.min_value?, of.max_value?].map(|days| Cell::date(i64::from(days) * 86_400))
        }
        (Statistics::Int64(of), Type::Int64) => {
            [of.min_value?, of.max_value?].map(|value| Cell::Integer(value.into()))
        }
        (Statistics::Int64(of), &Type::Timestamp(unit, _)) => {
            [of.min_value?, of.max_value?].map(|ticks| Cell::instant(ticks, unit))
        }
        (Statistics::Float(of), Type::Float32) => [of.min_value?, of.max_value?].map(Cell::F32),
        (Statistics::Double(of), Type::Float64) => [of.min_value?, of.max_value?].map(Cell::F64),
        (Statistics::Binary(of), Type::Utf8View) => {
            [of.min_value?, of.max_value?].map(|text| Cell::Text(text.into()))
        }
        _ => return None,
    };
    Some(bounds)
}
