//! Arrow arrays as columns. Parquet, Arrow IPC, ORC and Avro all decode to these.

mod nested;

use std::ops::Range;
use std::rc::Rc;

use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey, FixedSizeBinaryArray,
    PrimitiveArray, Utf8Array, Utf8ViewArray,
};
use polars_arrow::datatypes::{ArrowDataType as Type, IntegerType};
use polars_arrow::types::{NativeType, i256};
use polars_utils::float16::pf16;
use uuid::Uuid;

pub(crate) use self::nested::{MAP_PARTS, is_map_entry, is_vector, needs_step};
use super::column::{Plain, Stamper, Stored};
use super::{Cell, Column};
use crate::error::Fault;
use crate::path::Step;

pub(crate) const UUID_EXTENSION: &str = "arrow.uuid";

impl<'a> Column<'a> {
    pub(crate) fn of_arrow(array: &'a dyn Array, name: &str, path: &'a [Step]) -> Result<Self, Fault> {
        let mut column = match path {
            [] if let Some(fault) = needs_step(array.dtype(), name) => return Err(fault),
            [] if holds_uuids(array) => uuids(scalars(array)?),
            [] => scalars(array)?,
            _ => nested::follow(array, name, path)?,
        };
        let Some(validity) = array.validity().filter(|validity| validity.unset_bits() > 0) else {
            return Ok(column);
        };
        let (is_narrow, is_untyped) = (column.is_narrow, column.is_untyped);
        let stamp = column.stamp.take();
        let or_null = |stamp: Stamper<'a>| -> Stamper<'a> {
            Box::new(move |row| if validity.get_bit(row) { stamp(row) } else { u128::MAX })
        };
        Ok(Self {
            is_narrow,
            is_untyped,
            stamp: stamp.map(or_null),
            // The field of a struct may have nulls of its own, and there is room for one set.
            stored: if column.validity.is_none() { column.stored.clone() } else { Stored::None },
            validity: Some(validity),
            ..Self::of_cells(move |row| if validity.get_bit(row) { column.cell(row) } else { Cell::Null })
        })
    }
}

pub(super) fn unusable(array: &dyn Array) -> Fault {
    let description = format!("{:?}", array.dtype());
    Fault::ColumnType(description.split(['(', '{']).next().unwrap_or_default().to_owned())
}

pub(super) fn downcast<T: 'static>(array: &dyn Array) -> Result<&T, Fault> {
    array.as_any().downcast_ref().ok_or_else(|| unusable(array))
}

fn scalars<'a>(array: &'a dyn Array) -> Result<Column<'a>, Fault> {
    macro_rules! text {
        ($array:ty) => {
            downcast::<$array>(array)
                .map(|array| Column::of_cells(|row| Cell::text(array.value(row).as_ref())))
        };
    }
    let narrow = |column| Column { is_narrow: true, ..column };
    match array.dtype().to_storage() {
        Type::Null => Ok(Column::nulls()),
        Type::Boolean => downcast::<BooleanArray>(array).map(|array| Column {
            plain: Plain::Bool(array.values()),
            ..Column::of_cells(|row| Cell::Bool(array.value(row))).stamped(|row| array.value(row).into())
        }),
        Type::Int8 => primitives(array, Plain::I8, integer),
        Type::Int32 => primitives(array, Plain::I32, integer),
        Type::Int64 => primitives(array, Plain::I64, integer),
        Type::Int16 => converted(array, integer::<i16>),
        Type::Int128 => converted(array, integer::<i128>),
        Type::UInt8 => converted(array, integer::<u8>),
        Type::UInt16 => converted(array, integer::<u16>),
        Type::UInt32 => converted(array, integer::<u32>),
        Type::UInt64 => converted(array, integer::<u64>),
        Type::Float16 => converted(array, |value: pf16| Cell::F32(value.into())).map(narrow),
        Type::Float32 => stored_as(array, Stored::F32, primitives(array, Plain::F32, Cell::F32)?).map(narrow),
        Type::Float64 => stored_as(array, Stored::F64, primitives(array, Plain::F64, Cell::F64)?),
        &(Type::Decimal(_, scale) | Type::Decimal32(_, scale) | Type::Decimal64(_, scale)) => {
            converted(array, move |digits: i128| decimal(digits, scale))
                .or_else(|_| converted(array, move |digits: i64| decimal(digits.into(), scale)))
                .or_else(|_| converted(array, move |digits: i32| decimal(digits.into(), scale)))
        }
        &Type::Decimal256(_, scale) => converted(array, move |digits: i256| match i128::try_from(digits.0) {
            Ok(digits) => decimal(digits, scale),
            Err(_) => Cell::LongDecimal(format!("{}e-{scale}", digits.0).into()),
        }),
        Type::Date32 => stored_as(
            array,
            Stored::Days,
            converted(array, |days: i32| Cell::date(i64::from(days) * 86_400))?,
        ),
        Type::Date64 => converted(array, |milliseconds: i64| Cell::date(milliseconds.div_euclid(1000))),
        &Type::Timestamp(unit, _) => stored_as(
            array,
            |ticks| Stored::Ticks(ticks, unit),
            converted(array, move |ticks| Cell::instant(ticks, unit))?,
        ),
        Type::Utf8 => text!(Utf8Array<i32>),
        Type::LargeUtf8 => text!(Utf8Array<i64>),
        // The rows of one dictionary entry have the same view.
        Type::Utf8View => {
            let views = downcast::<Utf8ViewArray>(array)?.views().as_slice();
            Ok(text!(Utf8ViewArray)?.stamped(|row| views[row].as_u128()))
        }
        Type::Binary => text!(BinaryArray<i32>),
        Type::LargeBinary => text!(BinaryArray<i64>),
        Type::BinaryView => text!(BinaryViewArray),
        Type::FixedSizeBinary(_) => text!(FixedSizeBinaryArray),
        Type::Dictionary(keys, ..) => match keys {
            IntegerType::Int8 => dictionary::<i8>(array),
            IntegerType::Int16 => dictionary::<i16>(array),
            IntegerType::Int32 => dictionary::<i32>(array),
            IntegerType::Int64 => dictionary::<i64>(array),
            IntegerType::UInt8 => dictionary::<u8>(array),
            IntegerType::UInt16 => dictionary::<u16>(array),
            IntegerType::UInt32 => dictionary::<u32>(array),
            _ => dictionary::<u64>(array),
        },
        _ => Err(unusable(array)),
    }
}

fn holds_uuids(array: &dyn Array) -> bool {
    matches!(array.dtype(), Type::Extension(extension) if extension.name == UUID_EXTENSION)
}

fn uuids(bytes: Column) -> Column {
    Column::of_cells(move |row| match bytes.cell(row) {
        Cell::Text(bytes) => Uuid::from_slice(&bytes).map_or(Cell::Text(bytes), Cell::Uuid),
        other => other,
    })
}

fn primitives<'a, T: NativeType>(
    array: &'a dyn Array,
    plain: fn(&'a [T]) -> Plain<'a>,
    cell: impl Fn(T) -> Cell<'a> + Copy + 'a,
) -> Result<Column<'a>, Fault> {
    Ok(numbers(downcast::<PrimitiveArray<T>>(array)?.values(), plain, cell))
}

pub(super) fn numbers<'a, T: NativeType>(
    values: &'a [T],
    plain: fn(&'a [T]) -> Plain<'a>,
    cell: impl Fn(T) -> Cell<'a> + Copy + 'a,
) -> Column<'a> {
    let as_float = move |&value: &T| match cell(value) {
        Cell::Integer(value) => i64::try_from(value).map_or(f64::NAN, |value| value as f64),
        Cell::F32(value) => value.into(),
        Cell::F64(value) => value,
        _ => f64::NAN,
    };
    let stored =
        Stored::Converted(Rc::new(move |rows: Range<usize>| values[rows].iter().map(as_float).collect()));
    let column = Column { plain: plain(values), stored, ..Column::of_cells(move |row| cell(values[row])) };
    let bits = |row: usize| {
        let mut bytes = [0; 16];
        bytes[..size_of::<T>()].copy_from_slice(values[row].to_le_bytes().as_ref());
        u128::from_le_bytes(bytes)
    };
    if size_of::<T>() < 16 { column.stamped(bits) } else { column }
}

fn converted<'a, T: NativeType>(
    array: &'a dyn Array,
    cell: impl Fn(T) -> Cell<'a> + Copy + 'a,
) -> Result<Column<'a>, Fault> {
    primitives(array, |_| Plain::None, cell)
}

fn stored_as<'a, T: NativeType>(
    array: &'a dyn Array,
    stored: impl FnOnce(&'a [T]) -> Stored<'a>,
    column: Column<'a>,
) -> Result<Column<'a>, Fault> {
    Ok(Column { stored: stored(downcast::<PrimitiveArray<T>>(array)?.values()), ..column })
}

pub(super) fn integer<'a, T: Into<i128>>(value: T) -> Cell<'a> {
    Cell::Integer(value.into())
}

/// The nearest float64, as if the number had been written out and parsed.
fn decimal<'a>(digits: i128, scale: usize) -> Cell<'a> {
    match u32::try_from(scale) {
        Ok(0) => Cell::Integer(digits),
        // Both operands are exact, so the division is the only rounding.
        Ok(scale @ ..=22) if digits.unsigned_abs() <= 1 << 53 => {
            Cell::F64(digits as f64 / 10u128.pow(scale) as f64)
        }
        // Without its trailing zeros, a value is the same key at any scale.
        _ if digits % 10 == 0 => decimal(digits / 10, scale - 1),
        _ => Cell::LongDecimal(format!("{digits}e-{scale}").into()),
    }
}

fn dictionary<K: DictionaryKey>(array: &dyn Array) -> Result<Column<'_>, Fault> {
    let array = downcast::<DictionaryArray<K>>(array)?;
    // polars lets a key through that is just past the end. The key of a null may be anything.
    let end = K::try_from(array.values().len()).ok();
    let is_past_end = |key: &K| Some(*key) == end;
    if array.keys().values().iter().fold(false, |any, key| any | is_past_end(key))
        && array.keys().iter().flatten().any(is_past_end)
    {
        return Err(Fault::corrupt("Arrow", "a key is past the end of its dictionary"));
    }
    let values = Column::of_arrow(array.values().as_ref(), "", &[])?;
    let look_up = |rows: Range<usize>, table: &[i32], default: i32, found: &mut Vec<i32>| {
        let entries = array.keys().values()[rows].iter().map(|&key| key.try_into().unwrap_or(usize::MAX));
        found.extend(entries.map(|entry: usize| *table.get(entry).unwrap_or(&default)));
    };
    Ok(Column {
        is_narrow: values.is_narrow,
        stored: Stored::Dictionary(Rc::new(look_up)),
        plain: match K::KEY_TYPE {
            IntegerType::UInt8 => Plain::ByteKeys(downcast::<PrimitiveArray<u8>>(array.keys())?.values()),
            IntegerType::UInt32 => Plain::Keys(downcast::<PrimitiveArray<u32>>(array.keys())?.values()),
            _ => Plain::None,
        },
        ..Column::of_cells(move |row| values.cell(array.key_value(row)))
            .stamped(|row| array.key_value(row) as u128)
    })
}
