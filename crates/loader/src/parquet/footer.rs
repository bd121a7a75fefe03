//! A Parquet file's description of itself, checked before anything is sized by it.

use polars_arrow::datatypes::{ArrowDataType, Field, TimeUnit};
use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::parquet::schema::types::{PhysicalType, PrimitiveType};
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{FileMetadata, ParquetType, PrimitiveLogicalType};

use super::{FORMAT, corrupt, thrift};
use crate::error::{Error, Fault};
use crate::guard::guarded;
use crate::source::Source;

pub(super) fn read(source: &Source) -> Result<FileMetadata, Error> {
    let end = source.len.saturating_sub(8);
    let [a, b, c, d, b'P', b'A', b'R', b'1'] = source.read(end, 8)?[..] else {
        return Err(corrupt("it does not end with a footer. Was it still being written?"));
    };
    let len = u32::from_le_bytes([a, b, c, d]);
    let start = end.checked_sub(len.into()).ok_or_else(|| corrupt("its footer is longer than the file"))?;
    let footer = thrift::essentials(&source.read(start, len as usize)?)
        .ok_or_else(|| corrupt("its footer is malformed"))?;
    let metadata = guarded(FORMAT, || deserialize_metadata(footer.into()))?;
    let rows = metadata.row_groups.iter().try_fold(0usize, |rows, group| rows.checked_add(group.num_rows()));
    if rows != Some(metadata.num_rows) {
        return Err(corrupt("its row groups do not add up to its number of rows"));
    }
    Ok(metadata)
}

/// One column's Arrow type, from its Parquet type alone. The Arrow schema that writers embed adds
/// nothing that is needed, and polars panics on some unused columns in it.
pub(super) fn field(column: &ParquetType) -> Result<Field, Fault> {
    let schema = guarded(FORMAT, || Ok::<_, Fault>(parquet_to_arrow_schema(std::slice::from_ref(column))))?;
    let mut field =
        schema.iter_values().next().cloned().ok_or_else(|| Fault::ColumnType("empty struct".to_owned()))?;
    if let Some(leaf) = only_leaf(column) {
        refine(&mut field.dtype, leaf);
    }
    Ok(field)
}

fn only_leaf(column: &ParquetType) -> Option<&PrimitiveType> {
    match column {
        ParquetType::PrimitiveType(leaf) => Some(leaf),
        ParquetType::GroupType { fields, .. } => {
            fields.first().filter(|_| fields.len() == 1).and_then(only_leaf)
        }
    }
}

/// polars decodes these types, but infers others.
fn refine(dtype: &mut ArrowDataType, leaf: &PrimitiveType) {
    match (&mut *dtype, leaf.physical_type) {
        (ArrowDataType::LargeList(item), _) => refine(&mut item.dtype, leaf),
        (ArrowDataType::FixedSizeBinary(2), _)
            if leaf.logical_type == Some(PrimitiveLogicalType::Float16) =>
        {
            *dtype = ArrowDataType::Float16;
        }
        (&mut ArrowDataType::Decimal(precision, scale), PhysicalType::FixedLenByteArray(17..)) => {
            *dtype = ArrowDataType::Decimal256(precision, scale);
        }
        // As nanoseconds, any date outside 1678 to 2262 would become the last of them.
        (ArrowDataType::Timestamp(unit, _), PhysicalType::Int96) => *unit = TimeUnit::Microsecond,
        _ => {}
    }
}
