//! A column's Arrow type, from its Parquet type alone.
//!
//! polars decodes a leaf by the nullability of the Arrow type that it is given, and one level too few
//! shifts every value after a null. Its own conversion gets that wrong for legacy lists, so the nesting
//! is converted here, by the rules of the format's LogicalTypes.md. The Arrow schema that writers embed
//! adds nothing that is needed, and polars panics on some unused columns in it.

use polars_arrow::datatypes::{ArrowDataType, ExtensionType, Field, TimeUnit};
use polars_parquet::parquet::metadata::Descriptor;
use polars_parquet::parquet::schema::Repetition;
use polars_parquet::parquet::schema::types::{
    GroupConvertedType, GroupLogicalType, PhysicalType, PrimitiveType,
};
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{ParquetType, PrimitiveLogicalType};

use super::FORMAT;
use crate::error::Fault;
use crate::guard::guarded;
use crate::values::{MAP_PARTS, UUID_EXTENSION};

const FIELD_ID: &str = "PARQUET:field_id";

pub(super) fn field(column: &ParquetType) -> Result<Field, Fault> {
    let name = column.name().into();
    let field = match column.get_field_info().repetition {
        Repetition::Required => Field::new(name, value_type(column)?, false),
        Repetition::Optional => Field::new(name, value_type(column)?, true),
        // Outside a LIST group, this is a list in which neither the list nor an element can be null.
        Repetition::Repeated => Field::new(name, list_of(required_element(column)?), false),
    };
    Ok(match column.get_field_info().id {
        Some(id) => field.with_metadata([(FIELD_ID.into(), id.to_string().into())].into()),
        None => field,
    })
}

/// What a table knows the field by.
pub(super) fn id_of(field: &Field) -> Option<i32> {
    field.metadata.as_ref()?.get(FIELD_ID)?.parse().ok()
}

pub(super) fn leaves_in(column: &ParquetType) -> usize {
    match column {
        ParquetType::PrimitiveType(_) => 1,
        ParquetType::GroupType { fields, .. } => fields.iter().map(leaves_in).sum(),
    }
}

/// Whether a field of one leaf implies the definition and repetition levels that the leaf is stored with.
pub(super) fn has_levels_of(field: &Field, leaf: &Descriptor) -> bool {
    levels(field) == (leaf.max_def_level.into(), leaf.max_rep_level.into())
}

/// The highest definition level, and the highest repetition level.
fn levels(field: &Field) -> (i32, i32) {
    let (definition, repetition) = match &field.dtype {
        ArrowDataType::LargeList(element) => {
            let (definition, repetition) = levels(element);
            (definition + 1, repetition + 1)
        }
        ArrowDataType::Struct(children) => children.first().map_or((0, 0), levels),
        _ => (0, 0),
    };
    (definition + i32::from(field.is_nullable), repetition)
}

/// The type of one value, whatever its repetition.
fn value_type(column: &ParquetType) -> Result<ArrowDataType, Fault> {
    match column {
        ParquetType::PrimitiveType(leaf) => leaf_type(leaf),
        ParquetType::GroupType { logical_type, converted_type, fields, .. } => {
            match (logical_type, converted_type) {
                (Some(GroupLogicalType::List), _) | (None, Some(GroupConvertedType::List)) => {
                    list_element(column.name(), fields).map(list_of)
                }
                (Some(GroupLogicalType::Map), _) | (None, Some(_)) => map_entry(fields).map(list_of),
                _ => fields.iter().map(field).collect::<Result<_, _>>().map(ArrowDataType::Struct),
            }
        }
    }
}

/// `children` are those of the LIST group called `list_name`.
fn list_element(list_name: &str, children: &[ParquetType]) -> Result<Field, Fault> {
    let is_repeated = |child: &ParquetType| child.get_field_info().repetition == Repetition::Repeated;
    let repeated = match children {
        [only] if is_repeated(only) => only,
        _ => return Err(Fault::corrupt(FORMAT, "a list does not hold one repeated field")),
    };
    // parquet-avro and parquet-thrift gave these names to a group that is itself the element.
    let is_named_as_element = repeated.name() == "array" || repeated.name() == format!("{list_name}_tuple");
    match repeated {
        ParquetType::GroupType { fields, .. } if !is_named_as_element => match &fields[..] {
            [element] if !is_repeated(element) => field(element),
            _ => required_element(repeated),
        },
        _ => required_element(repeated),
    }
}

/// A map is read as the list of its entries, whatever their parts are called in the file.
fn map_entry(children: &[ParquetType]) -> Result<Field, Fault> {
    let [entry @ ParquetType::GroupType { fields, .. }] = children else {
        return Err(Fault::corrupt(FORMAT, "a map does not hold one repeated group"));
    };
    let part = |(part, name): (&ParquetType, &str)| Ok(Field { name: name.into(), ..field(part)? });
    let parts = fields.iter().zip(MAP_PARTS.into_iter().cycle()).map(part).collect::<Result<_, Fault>>()?;
    Ok(Field::new(entry.name().into(), ArrowDataType::Struct(parts), false))
}

fn required_element(repeated: &ParquetType) -> Result<Field, Fault> {
    Ok(Field::new(repeated.name().into(), value_type(repeated)?, false))
}

pub(super) fn list_of(element: Field) -> ArrowDataType {
    ArrowDataType::LargeList(Box::new(element))
}

fn leaf_type(leaf: &PrimitiveType) -> Result<ArrowDataType, Fault> {
    let mut single = leaf.clone();
    single.field_info.repetition = Repetition::Required;
    let inferred = guarded(FORMAT, || {
        let schema = parquet_to_arrow_schema(&[ParquetType::PrimitiveType(single)]);
        schema.iter_values().next().map(|field| field.dtype.clone()).ok_or("a column has no type")
    })?;
    // polars decodes these types, but infers others.
    Ok(match (inferred, leaf.physical_type, leaf.logical_type) {
        (ArrowDataType::FixedSizeBinary(2), _, Some(PrimitiveLogicalType::Float16)) => ArrowDataType::Float16,
        (inner @ ArrowDataType::FixedSizeBinary(16), _, Some(PrimitiveLogicalType::Uuid)) => {
            let name = UUID_EXTENSION.into();
            ArrowDataType::Extension(Box::new(ExtensionType { name, inner, metadata: None }))
        }
        (ArrowDataType::Decimal(precision, scale), PhysicalType::FixedLenByteArray(17..), _) => {
            ArrowDataType::Decimal256(precision, scale)
        }
        // As nanoseconds, any date outside 1678 to 2262 would become the last of them.
        (ArrowDataType::Timestamp(_, zone), PhysicalType::Int96, _) => {
            ArrowDataType::Timestamp(TimeUnit::Microsecond, zone)
        }
        (inferred, ..) => inferred,
    })
}
