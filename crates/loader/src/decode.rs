//! What a format must do: find the wanted columns, cut its rows into tasks, and decode a task to columns.
//!
//! A format knows nothing of threads, filters or the engine. Its `open` function reads the schema, and returns
//! a [`Decoder`] with its tasks.

use std::sync::Mutex;

use bineval_core::lock;

use crate::ReadOptions;
use crate::error::{Error, Fault, Place};
use crate::filter::Filter;
use crate::in_table::Table;
use crate::names::{Binding, Origin, Wanted};
use crate::part::Part;
use crate::path::Step;
use crate::values::{Column, parse_number};

/// Few enough that a batch stays in the second-level cache until it is counted.
pub(crate) const BATCH_ROWS: usize = 1 << 14;

/// What is asked of one file.
#[derive(Clone, Copy)]
pub(crate) struct Projection<'a> {
    pub(crate) options: &'a ReadOptions,
    pub(crate) wanted: &'a [Wanted],
    pub(crate) filters: &'a [Filter],
    pub(crate) part: &'a Part,
    pub(crate) table: Option<&'a Table>,
    /// Set if the file is opened only to learn the names of its columns, which go here.
    pub(crate) names_found: Option<&'a Mutex<Option<Vec<String>>>>,
}

impl Projection<'_> {
    /// Such a file is Parquet, and its own columns may have other names than the table's.
    pub(crate) fn has_table_columns(&self) -> bool {
        self.table.is_some_and(|table| table.columns.is_some())
    }

    /// How many of the wanted columns are among these `names`, once or more often.
    pub(crate) fn count_named(&self, names: &[String]) -> usize {
        self.wanted.iter().filter(|wanted| !matches!(wanted.find(names, self.part), Ok(None))).count()
    }

    /// Whether a row has numbers where `header` has its label and score. To pass over it would lose a row.
    pub(crate) fn looks_like_data(&self, header: &[String], row: &[String]) -> bool {
        let value = |place: usize| match self.wanted.get(place)?.find(header, self.part) {
            Ok(Some(Origin::Field { index, .. })) => row.get(index),
            _ => None,
        };
        let is_number = |text: &String| parse_number(text.as_bytes()).is_some();
        let is_label = |text| is_number(text) || Some(text) == self.options.columns.positive.as_ref();
        value(0).is_some_and(is_label) && value(1).is_some_and(is_number)
    }

    /// The share of the file's bytes that some of its rows stand for, for progress.
    pub(crate) fn bytes_of(&self, rows: usize, all_rows: u64) -> u64 {
        let bytes = u128::from(self.part.size().unwrap_or(0)) * rows as u128 / u128::from(all_rows.max(1));
        bytes.try_into().unwrap_or(0)
    }

    /// Finds the wanted columns among the `names` of a file's own.
    pub(crate) fn bind(&self, names: &[String]) -> Result<Binding, Fault> {
        let Some(found) = self.names_found else { return Binding::new(self.wanted, names, self.part) };
        // A format may try several lists of names.
        let mut found = lock(found);
        if found.as_ref().is_none_or(|earlier| self.count_named(names) > self.count_named(earlier)) {
            *found = Some(names.to_vec());
        }
        Err(Fault::Usage("only the names of the columns were asked for".to_owned()))
    }
}

/// A task, or the fault that ends a file's tasks, with its position in the file. Positions ascend.
pub(crate) type Positioned<T> = (u64, Result<T, Error>);

pub(crate) trait Decoder: Sync {
    type Task: Send;

    fn binding(&self) -> &Binding;

    /// Gives `output` the rows of a task, on any thread. One that is too large for a thread returns smaller ones instead.
    fn decode(&self, task: Self::Task, output: &dyn Output) -> Result<Vec<Positioned<Self::Task>>, Error>;

    /// Whether a comma in a number is likelier to mark decimals than thousands.
    fn expects_decimal_commas(&self) -> bool {
        false
    }

    /// Finds what only the whole file shows, once its tasks are done.
    fn finish(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// Where a decoder's rows go.
pub(crate) trait Output {
    fn take<'a>(&'a self, decoded: Decoded<'a>) -> Result<(), Error>;
}

/// Some rows of the binding's fields.
pub(crate) struct Decoded<'a> {
    pub(crate) rows: usize,
    pub(crate) field: &'a FieldReader<'a>,
    /// For each row, or empty if none is. Such a row is left out like one that fails a condition.
    pub(crate) is_deleted: &'a [bool],
    /// Where a row is in the file, for messages.
    pub(crate) locate: &'a dyn Fn(usize) -> Place,
    /// These rows' share of the file, for progress. It is 0 for a stream, whose bytes are counted as they pass.
    pub(crate) file_bytes: u64,
}

/// Gives the column for a place in the binding's fields, or for what a path leads to in that field.
pub(crate) type FieldReader<'a> = dyn Fn(usize, &'a [Step]) -> Result<Column<'a>, Fault> + 'a;
