//! Which fields and row groups of a file are read, and how a table's columns are made of them.

use std::ops::Range;

use bineval_tables::{TableColumn, Value, Widening};
use polars_arrow::array::Array;
use polars_parquet::read::{ColumnChunkMetadata, FileMetadata, ParquetType, RowGroupMetadata};

use super::select::{Node, SelectedField, position};
use super::{chunk, corrupt, schema, statistics};
use crate::decode::Projection;
use crate::error::{Error, Fault};
use crate::names::{Binding, Origin, Role};
use crate::path::Step;
use crate::values::{Cell, Column};

#[derive(Default)]
pub(super) struct Layout {
    pub(super) binding: Binding,
    /// The fields to decode.
    pub(super) stored: Vec<StoredField>,
    /// For each path into each of the binding's fields.
    sources: Vec<(usize, Vec<Step>, FieldSource)>,
    /// For each of the file's equality deletes, those of its columns.
    pub(super) keys: Vec<Vec<FieldSource>>,
}

pub(super) struct StoredField {
    pub(super) selection: SelectedField,
    /// What the user knows it as.
    pub(super) name: String,
}

pub(super) enum FieldSource {
    /// Its place among the fields to decode.
    Stored(usize),
    Constant(Value),
}

impl StoredField {
    pub(super) fn chunks<'a>(
        &self,
        group: &'a RowGroupMetadata,
    ) -> impl Iterator<Item = &'a ColumnChunkMetadata> {
        self.selection.leaves.iter().filter_map(|&leaf| group.parquet_columns().get(leaf))
    }
}

impl Layout {
    pub(super) fn new(projection: Projection, footer: &FileMetadata) -> Result<Self, Error> {
        let own = footer.schema().fields();
        let mut layout = Self::default();
        let table = projection.table.and_then(|table| Some((table, table.columns.as_ref()?)));
        let Some(((table, columns), in_table)) = table.zip(projection.part.in_table.as_ref()) else {
            let binding =
                projection.bind(&Vec::from_iter(own.iter().map(|field| field.name().to_owned())))?;
            for (place, path) in binding.paths() {
                let source = layout.add_stored(own, binding.fields[place], None, path)?;
                layout.sources.push((place, path.to_vec(), source));
            }
            return Ok(Self { binding, ..layout });
        };
        let has_ids = own.iter().any(|field| field.get_field_info().id.is_some());
        if !has_ids && columns.iter().all(|column| column.stored_names.is_empty()) {
            return Err(Fault::NoFieldIds.into());
        }
        if in_table.deleted_rows.max().is_some_and(|last| last >= footer.num_rows as u64) {
            return Err(corrupt("its table has deleted a row past its end"));
        }
        // A key may be of a column that has been dropped, whose name another has since been given.
        let partition_value = |column: &TableColumn| {
            let current = columns
                .iter()
                .find(|current| (current.id, &current.stored_names) == (column.id, &column.stored_names))?;
            in_table.partition.iter().find(|(name, _)| *name == current.name).map(|(_, value)| value)
        };
        let binding = projection.bind(&Vec::from_iter(columns.iter().map(|column| column.name.clone())))?;
        for (place, path) in binding.paths() {
            let column = &columns[binding.fields[place]];
            let source = layout.add(own, column, partition_value(column), path)?;
            layout.sources.push((place, path.to_vec(), source));
        }
        for deletes in in_table.equality_deletes.iter().map(|&place| &table.equality_deletes[place]) {
            let keys =
                deletes.columns.iter().map(|column| layout.add(own, column, partition_value(column), &[]));
            let keys = keys.collect::<Result<_, _>>()?;
            layout.keys.push(keys);
        }
        Ok(Self { binding, ..layout })
    }

    /// For these columns, in their order.
    pub(super) fn of_columns(columns: &[TableColumn], footer: &FileMetadata) -> Result<Self, Error> {
        let mut layout = Self::default();
        for (place, column) in columns.iter().enumerate() {
            let source = layout.add(footer.schema().fields(), column, None, &[])?;
            layout.sources.push((place, Vec::new(), source));
        }
        Ok(layout)
    }

    fn add(
        &mut self,
        own: &[ParquetType],
        column: &TableColumn,
        of_partition: Option<&Value>,
        path: &[Step],
    ) -> Result<FieldSource, Error> {
        let names = Vec::from_iter(own.iter().map(|field| (field.name(), field.get_field_info().id)));
        let constant = match (of_partition, position(&names, column)) {
            (Some(value), _) if *value != Value::Unknown => value,
            (_, Some(index)) => return self.add_stored(own, index, Some(column), path),
            (value, None) => value.unwrap_or(&column.default),
        };
        let fault = match constant {
            Value::Unknown => Fault::NoTableValue,
            _ if path.is_empty() || *constant == Value::Null => {
                return Ok(FieldSource::Constant(constant.clone()));
            }
            _ => Fault::NotAList,
        };
        Err(Error::from(fault).in_column(&column.name))
    }

    fn add_stored(
        &mut self,
        own: &[ParquetType],
        index: usize,
        column: Option<&TableColumn>,
        path: &[Step],
    ) -> Result<FieldSource, Error> {
        let name = column.map_or(own[index].name(), |column| &column.name);
        let first_leaf = own[..index].iter().map(schema::leaves_in).sum();
        let selection = schema::field(&own[index])
            .and_then(|field| Node { field: &field, first_leaf, column }.select(name, path))
            .map_err(|fault| Error::from(fault).in_column(name))?;
        let Some(selection) = selection else { return Ok(FieldSource::Constant(Value::Null)) };
        // Two elements of one list are decoded once.
        let place =
            self.stored.iter().position(|stored| stored.selection == selection).unwrap_or_else(|| {
                self.stored.push(StoredField { selection, name: name.to_owned() });
                self.stored.len() - 1
            });
        Ok(FieldSource::Stored(place))
    }

    /// The field and the path must be among the binding's.
    pub(super) fn source(&self, field: usize, path: &[Step]) -> &FieldSource {
        let found = self.sources.iter().find(|(own, own_path, _)| *own == field && own_path == path);
        &found.expect("each path of the binding has a source").2
    }

    /// `arrays` are those of the fields to decode.
    pub(super) fn column<'a>(
        &self,
        arrays: &'a [Box<dyn Array>],
        source: &'a FieldSource,
        path: &'a [Step],
    ) -> Result<Column<'a>, Fault> {
        match source {
            &FieldSource::Stored(place) => {
                Column::of_arrow(arrays[place].as_ref(), &self.stored[place].name, path)
            }
            FieldSource::Constant(value) => Ok(Column::constant(Cell::of_partition(value))),
        }
    }

    /// The row groups to read, each with the number of its first row.
    pub(super) fn groups<'a>(
        &self,
        projection: Projection,
        footer: &'a FileMetadata,
    ) -> Vec<(&'a RowGroupMetadata, u64)> {
        let (mut groups, mut first_row) = (Vec::new(), 0);
        for (index, group) in footer.row_groups.iter().enumerate() {
            let is_its_own = projection.part.covers(index, footer.row_groups.len());
            if is_its_own && group.num_rows() > 0 && !self.is_ruled_out(projection, group, footer) {
                groups.push((group, first_row));
            }
            first_row += group.num_rows() as u64;
        }
        groups
    }

    pub(super) fn byte_ranges(&self, group: &RowGroupMetadata) -> Vec<Range<u64>> {
        self.stored.iter().flat_map(|stored| stored.chunks(group)).map(chunk::byte_range).collect()
    }

    fn is_ruled_out(&self, projection: Projection, group: &RowGroupMetadata, footer: &FileMetadata) -> bool {
        let rules_it_out = |(role, origin): (Role, &Origin)| {
            let (Role::Filter(filter), Origin::Field { index, path }) = (role, origin) else { return false };
            let (&FieldSource::Stored(place), []) = (self.source(*index, path), &path[..]) else {
                return false;
            };
            let stored = &self.stored[place];
            let chunk = stored.chunks(group).next().filter(|_| stored.selection.widening == Widening::None);
            let bounds = chunk.and_then(|chunk| statistics::bounds(chunk, &stored.selection.field, footer));
            bounds.is_some_and(|[least, most]| {
                projection.filters.get(filter).is_some_and(|filter| filter.rules_out_between(&least, &most))
            })
        };
        !projection.filters.iter().any(|filter| filter.needs_every_row())
            && projection.wanted.iter().map(|wanted| wanted.role).zip(&self.binding.origins).any(rules_it_out)
    }
}
