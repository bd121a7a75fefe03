//! Which fields and row groups of a file are read, and how a table's columns are made of them.

use std::ops::Range;

use bineval_tables::{TableColumn, Value, Widening};
use polars_arrow::array::Array;

use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::read::{FileMetadata, ParquetType, RowGroupMetadata};

use super::{chunk, corrupt, schema, statistics, widening};
use crate::decode::Projection;
use crate::error::{Error, Fault};
use crate::names::{Binding, Origin, Role};
use crate::values::{Cell, Column};

#[derive(Default)]
pub(super) struct Layout {
    pub(super) binding: Binding,
    /// The fields to decode.
    pub(super) stored: Vec<StoredField>,
    /// For each of the binding's fields, and then for the keys of deletes.
    sources: Vec<Source>,
    /// For each of the file's equality deletes, the places of its columns among the sources.
    pub(super) keys: Vec<Range<usize>>,
}

pub(super) struct StoredField {
    pub(super) field: Field,
    /// What the user knows it as.
    pub(super) name: String,
    pub(super) widening: Widening,
}

enum Source {
    /// Its place among the fields to decode.
    Stored(usize),
    Constant(Value),
}

impl Layout {
    pub(super) fn new(projection: Projection, footer: &FileMetadata) -> Result<Self, Error> {
        let own = footer.schema().fields();
        let mut layout = Self::default();
        let table = projection.table.and_then(|table| Some((table, table.columns.as_ref()?)));
        let Some(((table, columns), in_table)) = table.zip(projection.part.in_table.as_ref()) else {
            let binding =
                projection.bind(&Vec::from_iter(own.iter().map(|field| field.name().to_owned())))?;
            for &index in &binding.fields {
                layout.add_stored(
                    &own[index],
                    &TableColumn { name: own[index].name().to_owned(), ..TableColumn::default() },
                )?;
            }
            return Ok(Self { binding, ..layout });
        };
        if !has_ids(own) && columns.iter().all(|column| column.stored_names.is_empty()) {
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
        for column in binding.fields.iter().map(|&index| &columns[index]) {
            layout.add(own, column, partition_value(column))?;
        }
        for deletes in in_table.equality_deletes.iter().map(|&place| &table.equality_deletes[place]) {
            let start = layout.sources.len();
            deletes.columns.iter().try_for_each(|column| layout.add(own, column, partition_value(column)))?;
            layout.keys.push(start..layout.sources.len());
        }
        Ok(Self { binding, ..layout })
    }

    /// For these columns, in their order.
    pub(super) fn of_columns(columns: &[TableColumn], footer: &FileMetadata) -> Result<Self, Error> {
        let mut layout = Self::default();
        columns.iter().try_for_each(|column| layout.add(footer.schema().fields(), column, None))?;
        Ok(layout)
    }

    fn add(
        &mut self,
        own: &[ParquetType],
        column: &TableColumn,
        of_partition: Option<&Value>,
    ) -> Result<(), Error> {
        let constant = match (of_partition, position(own, column)) {
            (Some(value), _) if *value != Value::Unknown => value,
            (_, Some(index)) => return self.add_stored(&own[index], column),
            (value, None) => value.unwrap_or(&column.default),
        };
        if *constant == Value::Unknown {
            return Err(Error::from(Fault::NoTableValue).in_column(&column.name));
        }
        self.sources.push(Source::Constant(constant.clone()));
        Ok(())
    }

    fn add_stored(&mut self, own: &ParquetType, column: &TableColumn) -> Result<(), Error> {
        let mut field = schema::field(own).map_err(|fault| Error::from(fault).in_column(&column.name))?;
        // The fields of an ML vector are known by their names.
        if let (ArrowDataType::Struct(children), ParquetType::GroupType { fields, .. }) =
            (&mut field.dtype, own)
        {
            for child in &column.children {
                position(fields, child)
                    .into_iter()
                    .for_each(|index| children[index].name = child.name.as_str().into());
            }
        }
        let widening =
            if widening::changes(column.widening, &field.dtype) { column.widening } else { Widening::None };
        self.sources.push(Source::Stored(self.stored.len()));
        self.stored.push(StoredField { field, name: column.name.clone(), widening });
        Ok(())
    }

    /// `arrays` are those of the fields to decode.
    pub(super) fn column<'a>(
        &'a self,
        arrays: &'a [Box<dyn Array>],
        source: usize,
        element: Option<usize>,
    ) -> Result<Column<'a>, Fault> {
        match &self.sources[source] {
            &Source::Stored(place) => {
                Column::of_arrow(arrays[place].as_ref(), &self.stored[place].name, element)
            }
            Source::Constant(value) if element.is_none() || *value == Value::Null => {
                Ok(Column::constant(Cell::of_partition(value)))
            }
            Source::Constant(_) => Err(Fault::NotAList),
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
        let leaves =
            self.stored.iter().filter_map(|stored| group.columns_under_root_iter(&stored.field.name));
        leaves.flatten().map(chunk::byte_range).collect()
    }

    fn is_ruled_out(&self, projection: Projection, group: &RowGroupMetadata, footer: &FileMetadata) -> bool {
        let rules_it_out = |(role, origin): (Role, &Origin)| {
            let (Role::Filter(filter), &Origin::Field { index, element: None }) = (role, origin) else {
                return false;
            };
            let Source::Stored(place) = self.sources[index] else { return false };
            let StoredField { field, widening, .. } = &self.stored[place];
            let bounds = statistics::bounds(group, field, footer).filter(|_| *widening == Widening::None);
            bounds.is_some_and(|[least, most]| projection.filters[filter].rules_out_between(&least, &most))
        };
        !projection.filters.iter().any(|filter| filter.needs_every_row())
            && projection.wanted.iter().map(|wanted| wanted.role).zip(&self.binding.origins).any(rules_it_out)
    }
}

fn has_ids(fields: &[ParquetType]) -> bool {
    fields.iter().any(|field| field.get_field_info().id.is_some())
}

/// Where a table's column is among the fields of one of its files.
fn position(fields: &[ParquetType], column: &TableColumn) -> Option<usize> {
    if column.id.is_some() && has_ids(fields) {
        return fields.iter().position(|field| field.get_field_info().id == column.id);
    }
    let find = |is_same: fn(&str, &str) -> bool| {
        fields.iter().position(|field| column.stored_names.iter().any(|name| is_same(name, field.name())))
    };
    // Delta ignores letter case, so a file may have another than its table.
    find(|ours, theirs| ours == theirs)
        .or_else(|| find(str::eq_ignore_ascii_case).filter(|_| column.id.is_none()))
}
