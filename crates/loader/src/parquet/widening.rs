//! Gives the values of a table's older file the type that their column has now.

use bineval_tables::Widening;
use polars_arrow::array::{Array, ListArray, PrimitiveArray};
use polars_arrow::compute::arity::unary;
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};

const MILLISECONDS_PER_DAY: i64 = 86_400_000;

pub(super) fn changes(widening: Widening, stored: &Type) -> bool {
    match (widening, stored) {
        (_, Type::LargeList(element)) => changes(widening, &element.dtype),
        (Widening::ToFloat64, Type::Float32) | (Widening::ToTimestamp, Type::Date32) => true,
        _ => false,
    }
}

/// `None` if it stays as it is.
pub(super) fn apply(widening: Widening, array: &dyn Array) -> Option<Box<dyn Array>> {
    let any = array.as_any();
    match (widening, any.downcast_ref::<ListArray<i64>>()) {
        (Widening::None, _) => None,
        (_, Some(lists)) => {
            let values = apply(widening, lists.values().as_ref())?;
            let dtype = ListArray::<i64>::default_datatype(values.dtype().clone());
            Some(ListArray::new(dtype, lists.offsets().clone(), values, lists.validity().cloned()).boxed())
        }
        (Widening::ToFloat64, _) => {
            Some(unary(any.downcast_ref::<PrimitiveArray<f32>>()?, f64::from, Type::Float64).boxed())
        }
        (Widening::ToTimestamp, _) => {
            let (dates, dtype) =
                (any.downcast_ref::<PrimitiveArray<i32>>()?, Type::Timestamp(TimeUnit::Millisecond, None));
            Some(unary(dates, |days| i64::from(days) * MILLISECONDS_PER_DAY, dtype).boxed())
        }
    }
}
