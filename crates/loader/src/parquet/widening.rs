//! Gives the values of a table's older file the type that their column has now.

use bineval_tables::Widening;
use polars_arrow::array::{Array, ListArray, PrimitiveArray, StructArray};
use polars_arrow::compute::arity::unary;
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};

use super::nesting::{struct_of, with_items};

const MILLISECONDS_PER_DAY: i64 = 86_400_000;

pub(super) fn changes(widening: Widening, stored: &Type) -> bool {
    matches!((widening, stored), (Widening::ToFloat64, Type::Float32) | (Widening::ToTimestamp, Type::Date32))
}

/// Widens the last leaf, which is the one that a path leads to. `None` if it stays as it is.
pub(super) fn apply(widening: Widening, array: &dyn Array) -> Option<Box<dyn Array>> {
    let any = array.as_any();
    match widening {
        Widening::None => None,
        _ if let Some(lists) = any.downcast_ref::<ListArray<i64>>() => {
            with_items(lists, apply(widening, lists.values().as_ref())?)
        }
        _ if let Some(structs) = any.downcast_ref::<StructArray>() => {
            let (last, others) = structs.values().split_last()?;
            struct_of(
                structs.fields(),
                [others, &[apply(widening, last.as_ref())?]].concat(),
                structs.validity(),
            )
        }
        Widening::ToFloat64 => {
            Some(unary(any.downcast_ref::<PrimitiveArray<f32>>()?, f64::from, Type::Float64).boxed())
        }
        Widening::ToTimestamp => {
            let (dates, dtype) =
                (any.downcast_ref::<PrimitiveArray<i32>>()?, Type::Timestamp(TimeUnit::Millisecond, None));
            Some(unary(dates, |days| i64::from(days) * MILLISECONDS_PER_DAY, dtype).boxed())
        }
    }
}
