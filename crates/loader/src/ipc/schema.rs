//! The schema that polars is given for an IPC input.
//!
//! polars panics on some types, even in a column that it is told to skip. So each unused column is
//! replaced by plain columns that take up the same nodes and buffers in a batch.

use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::io::ipc::format::ipc::planus::Builder;
use polars_arrow::io::ipc::format::ipc::{
    Field, Int, Message, MessageHeader, MetadataVersion, Schema, Type, UnionMode,
};
use polars_arrow::io::ipc::read::deserialize_schema;
use polars_arrow::io::ipc::{IpcField, IpcSchema};

use super::FORMAT;
use crate::decode::Projection;
use crate::error::{Error, Fault};
use crate::guard::guarded;
use crate::names::Binding;

pub(super) struct IpcLayout {
    pub(super) binding: Binding,
    pub(super) schema: ArrowSchema,
    pub(super) encoding: IpcSchema,
    /// The binding's fields: their places in `schema`, and their own names.
    pub(super) projection: Vec<usize>,
    pub(super) names: Vec<String>,
}

impl IpcLayout {
    pub(super) fn new(
        wanted: Projection,
        mut schema: Schema,
        version: MetadataVersion,
    ) -> Result<Self, Error> {
        let original = schema.fields.take().unwrap_or_default();
        let names: Vec<_> = original.iter().map(|field| field.name.clone().unwrap_or_default()).collect();
        let binding = wanted.bind(&names)?;
        let mut fields = Vec::new();
        let mut projection = Vec::new();
        for (index, field) in original.into_iter().enumerate() {
            if !binding.fields.contains(&index) {
                push_stand_ins(&field, version, &mut fields);
            } else if let Some(name) = unreadable_type(&field) {
                return Err(Error::from(Fault::ColumnType(name.to_owned())).in_column(&names[index]));
            } else {
                projection.push(fields.len());
                fields.push(field);
            }
        }
        // polars keys its schema by name, and Arrow allows a name twice.
        fields.iter_mut().enumerate().for_each(|(index, field)| field.name = Some(index.to_string()));
        let header = MessageHeader::Schema(Box::new(Schema { fields: Some(fields), ..schema }));
        let message = Message {
            version: MetadataVersion::V5,
            header: Some(header),
            body_length: 0,
            custom_metadata: None,
        };
        let (schema, encoding, _) =
            guarded(FORMAT, || deserialize_schema(Builder::new().finish(&message, None)))?;
        let names = binding.fields.iter().map(|&index| names[index].clone()).collect();
        Ok(Self { binding, schema, encoding, projection, names })
    }

    pub(super) fn uses_dictionary(&self, id: i64) -> bool {
        fn any_uses(fields: &[IpcField], id: i64) -> bool {
            fields.iter().any(|field| field.dictionary_id == Some(id) || any_uses(&field.fields, id))
        }
        any_uses(&self.encoding.fields, id)
    }
}

fn unreadable_type(field: &Field) -> Option<&'static str> {
    match &field.type_ {
        Some(Type::ListView(_) | Type::LargeListView(_)) => Some("list view"),
        Some(Type::RunEndEncoded(_)) => Some("run-end encoded"),
        Some(Type::Decimal(decimal)) if decimal.bit_width == 256 => Some("decimal256"),
        Some(Type::Decimal(decimal)) if decimal.scale < 0 => Some("decimal with a negative scale"),
        Some(Type::FixedSizeList(list)) if list.list_size == 0 => Some("list of size 0"),
        Some(Type::List(_) | Type::LargeList(_) | Type::FixedSizeList(_)) if field.dictionary.is_some() => {
            Some("dictionary of lists")
        }
        _ => field.children.iter().flatten().find_map(unreadable_type),
    }
}

fn push_stand_ins(field: &Field, version: MetadataVersion, fields: &mut Vec<Field>) {
    let no_buffers = || Type::Null(Box::default());
    let one_buffer = || Type::Struct(Box::default());
    let two_buffers = || Type::Int(Box::new(Int { bit_width: 8, is_signed: true }));
    let three_buffers = || Type::Binary(Box::default());
    // Before V5, unions and run-end encoded columns have a validity buffer too.
    let is_before_v5 = version < MetadataVersion::V5;
    let stand_in = match &field.type_ {
        _ if field.dictionary.is_some() => two_buffers(),
        Some(Type::RunEndEncoded(_)) if is_before_v5 => one_buffer(),
        Some(Type::Union(union)) if is_before_v5 && union.mode == UnionMode::Sparse => two_buffers(),
        Some(Type::Union(_)) if is_before_v5 => three_buffers(),
        Some(Type::Null(_) | Type::RunEndEncoded(_)) => no_buffers(),
        Some(Type::Struct(_) | Type::FixedSizeList(_)) => one_buffer(),
        Some(Type::Union(union)) if union.mode == UnionMode::Sparse => one_buffer(),
        Some(Type::Binary(_) | Type::Utf8(_) | Type::LargeBinary(_) | Type::LargeUtf8(_)) => three_buffers(),
        Some(Type::ListView(_) | Type::LargeListView(_)) => three_buffers(),
        Some(Type::BinaryView(_) | Type::Utf8View(_)) => Type::BinaryView(Box::default()),
        _ => two_buffers(),
    };
    fields.push(Field {
        nullable: true,
        type_: Some(stand_in),
        children: Some(Vec::new()),
        ..Field::default()
    });
    // A dictionary's children are in its own batches.
    if field.dictionary.is_none() {
        field.children.iter().flatten().for_each(|child| push_stand_ins(child, version, fields));
    }
}
