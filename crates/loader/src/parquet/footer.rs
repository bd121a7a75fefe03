//! A Parquet file's description of itself, checked before anything is sized by it.

use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{FileMetadata, ParquetType, PrimitiveLogicalType};
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::thrift::{self, ProtocolErrorKind};

use super::{FORMAT, corrupt};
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
    let footer = source.read(start, len as usize + 8)?;
    if claims_too_much(&footer) {
        return Err(corrupt("its footer lists more items than it has bytes"));
    }
    let metadata = guarded(FORMAT, || deserialize_metadata(footer.into()))?;
    let rows = metadata.row_groups.iter().try_fold(0usize, |rows, group| rows.checked_add(group.num_rows()));
    if rows != Some(metadata.num_rows) {
        return Err(corrupt("its row groups do not add up to its number of rows"));
    }
    Ok(metadata)
}

/// polars' footer parser allocates whatever a list claims, and a failed allocation aborts. The
/// generated parser keeps a budget, but rejects some good files, so only that verdict is taken from it.
fn claims_too_much(footer: &[u8]) -> bool {
    let mut protocol = TCompactInputProtocol::new(footer, 64 * footer.len());
    matches!(
        guarded(FORMAT, || Ok::<_, Fault>(polars_parquet_format::FileMetaData::read_from_in_protocol(&mut protocol))),
        Ok(Err(thrift::Error::Protocol(error))) if error.kind == ProtocolErrorKind::SizeLimit
    )
}

/// One column's Arrow type, from its Parquet type alone. The Arrow schema that writers embed adds
/// nothing that is needed, and polars panics on some unused columns in it.
pub(super) fn field(column: &ParquetType) -> Result<Field, Fault> {
    let schema = guarded(FORMAT, || Ok::<_, Fault>(parquet_to_arrow_schema(std::slice::from_ref(column))))?;
    let mut field =
        schema.iter_values().next().cloned().ok_or_else(|| Fault::ColumnType("empty struct".to_owned()))?;
    if has_float16(column) {
        restore_float16(&mut field.dtype);
    }
    Ok(field)
}

fn has_float16(column: &ParquetType) -> bool {
    match column {
        ParquetType::PrimitiveType(leaf) => leaf.logical_type == Some(PrimitiveLogicalType::Float16),
        ParquetType::GroupType { fields, .. } => fields.iter().any(has_float16),
    }
}

fn restore_float16(dtype: &mut ArrowDataType) {
    match dtype {
        ArrowDataType::FixedSizeBinary(2) => *dtype = ArrowDataType::Float16,
        ArrowDataType::LargeList(item) => restore_float16(&mut item.dtype),
        _ => {}
    }
}
