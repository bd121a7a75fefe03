//! Takes a nested field apart into its leaves, and puts their arrays together again.
//!
//! The pages of two leaves start at different rows, so each is decoded alone.

use polars_arrow::array::{Array, ListArray, StructArray};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::{ArrowDataType as Type, Field};

use super::schema::list_of;

pub(super) fn leaves_in(dtype: &Type) -> usize {
    match dtype {
        Type::Struct(children) => children.iter().map(|child| leaves_in(&child.dtype)).sum(),
        Type::LargeList(item) => leaves_in(&item.dtype),
        _ => 1,
    }
}

/// For each leaf, the field with that leaf alone.
pub(super) fn apart(field: &Field) -> Vec<Field> {
    let with_type = |dtype| Field { dtype, ..field.clone() };
    match &field.dtype {
        Type::Struct(children) => {
            children.iter().flat_map(apart).map(|child| with_type(Type::Struct(vec![child]))).collect()
        }
        Type::LargeList(item) => apart(item).into_iter().map(|item| with_type(list_of(item))).collect(),
        _ => vec![field.clone()],
    }
}

/// `leaves` are the arrays of what [`apart`] gives. It is `None` if their lists differ in length.
pub(super) fn together(dtype: &Type, leaves: &[&dyn Array]) -> Option<Box<dyn Array>> {
    match (dtype, leaves) {
        (_, [only]) => Some(only.to_boxed()),
        (Type::Struct(children), [first, ..]) => {
            let inside =
                |leaf: &&'_ dyn Array| Some(leaf.as_any().downcast_ref::<StructArray>()?.values()[0].clone());
            let inside = leaves.iter().map(inside).collect::<Option<Vec<_>>>()?;
            let mut rest = inside.iter().map(AsRef::as_ref);
            let array_of = |child: &Field| {
                together(&child.dtype, &Vec::from_iter(rest.by_ref().take(leaves_in(&child.dtype))))
            };
            struct_of(children, children.iter().map(array_of).collect::<Option<_>>()?, first.validity())
        }
        (Type::LargeList(item), _) => {
            let lists = leaves
                .iter()
                .map(|leaf| leaf.as_any().downcast_ref::<ListArray<i64>>())
                .collect::<Option<Vec<_>>>()?;
            let first =
                lists.first().filter(|first| lists.iter().all(|list| list.offsets() == first.offsets()))?;
            with_items(
                first,
                together(&item.dtype, &Vec::from_iter(lists.iter().map(|list| list.values().as_ref())))?,
            )
        }
        _ => None,
    }
}

/// It has the names of `fields`, and the types of `values`.
pub(super) fn struct_of(
    fields: &[Field],
    values: Vec<Box<dyn Array>>,
    validity: Option<&Bitmap>,
) -> Option<Box<dyn Array>> {
    let typed = fields
        .iter()
        .zip(&values)
        .map(|(field, array)| Field::new(field.name.clone(), array.dtype().clone(), true));
    Some(
        StructArray::try_new(Type::Struct(typed.collect()), values.first()?.len(), values, validity.cloned())
            .ok()?
            .boxed(),
    )
}

pub(super) fn with_items(lists: &ListArray<i64>, items: Box<dyn Array>) -> Option<Box<dyn Array>> {
    let dtype = ListArray::<i64>::default_datatype(items.dtype().clone());
    Some(ListArray::try_new(dtype, lists.offsets().clone(), items, lists.validity().cloned()).ok()?.boxed())
}
