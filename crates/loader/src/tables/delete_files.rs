//! Reads Iceberg's files of position and equality deletes, and gives each data file those that apply to it.

use std::fs::File;
use std::sync::Mutex;

use bineval_core::lock;
use bineval_model::location::is_url;
use bineval_stores::map_in_parallel;
use bineval_tables::{DeleteFile, Deletes, LiveFile, TableColumn, Value};
use foldhash::{HashMap, HashSet};

use crate::error::{Error, Fault};
use crate::in_table::{EqualityDeletes, InTable, key_of};
use crate::source::{ByteSource, temporary_file};
use crate::values::{Cell, Column};
use crate::{ReadOptions, parquet};

/// The names and the field ids of the columns of a position delete.
const POSITION_COLUMNS: [(&str, i32); 2] = [("file_path", 2_147_483_546), ("pos", 2_147_483_545)];

/// `in_table` has an item for each of `files`.
pub(super) fn read(
    delete_files: &[DeleteFile],
    files: &[&LiveFile],
    in_table: &mut [InTable],
    options: &ReadOptions,
) -> Result<Vec<EqualityDeletes>, Error> {
    if delete_files.is_empty() {
        return Ok(Vec::new());
    }
    let partitions = HashSet::from_iter(files.iter().map(|file| &file.partition_key));
    let is_needed =
        |file: &&DeleteFile| file.partition_key.as_ref().is_none_or(|key| partitions.contains(key));
    let needed = Vec::from_iter(delete_files.iter().filter(is_needed));
    let places = HashMap::from_iter(
        files.iter().enumerate().map(|(place, file)| (file.logged_path.as_bytes(), place)),
    );
    let shared = Mutex::new((in_table, EqualitySets::default()));
    map_in_parallel(&needed, |file| {
        let read = || {
            let source = open(file, options)?;
            // Only the downloads run side by side, so that memory holds the rows of one file.
            let (in_table, sets) = &mut *lock(&shared);
            match &file.deletes {
                Deletes::Positions => add_positions(&source, file, &places, in_table, options),
                Deletes::Equal(columns) => add_keys(&source, file, sets.of(file, columns), options),
            }
        };
        read().map_err(|error| error.in_file(&file.path))
    })?;
    let (in_table, sets) = &mut *lock(&shared);
    for (file, in_table) in files.iter().zip(in_table.iter_mut()) {
        in_table.equality_deletes = sets.applying_to(file);
    }
    Ok(std::mem::take(&mut sets.sets))
}

#[derive(Default)]
struct EqualitySets {
    sets: Vec<EqualityDeletes>,
    /// For each set, its highest sequence number.
    latest: Vec<i64>,
    /// The places of the sets of each partition, and under `None` of those for all partitions.
    by_partition: HashMap<Option<String>, Vec<usize>>,
}

impl EqualitySets {
    fn of(&mut self, file: &DeleteFile, columns: &[TableColumn]) -> &mut EqualityDeletes {
        let places = self.by_partition.entry(file.partition_key.clone()).or_default();
        let place =
            places.iter().copied().find(|&place| self.sets[place].columns == columns).unwrap_or_else(|| {
                places.push(self.sets.len());
                self.sets.push(EqualityDeletes { columns: columns.to_vec(), ..EqualityDeletes::default() });
                self.latest.push(file.sequence);
                self.sets.len() - 1
            });
        self.latest[place] = self.latest[place].max(file.sequence);
        &mut self.sets[place]
    }

    fn applying_to(&self, file: &LiveFile) -> Vec<usize> {
        let scopes = [None, Some(file.partition_key.clone())];
        let places = scopes.iter().filter_map(|scope| self.by_partition.get(scope)).flatten().copied();
        places.filter(|&place| self.latest[place] > file.sequence).collect()
    }
}

fn open(file: &DeleteFile, options: &ReadOptions) -> Result<ByteSource, Error> {
    if !is_url(&file.path) {
        return Ok(ByteSource::new(File::open(&file.path)?)?);
    }
    let copy = temporary_file(options.spill_dir.as_deref())?;
    options.stores().object(&file.path)?.download(&copy)?;
    Ok(ByteSource::new(copy)?)
}

/// A delete file must have its columns, whatever their defaults.
fn required(column: TableColumn) -> TableColumn {
    TableColumn { default: Value::Unknown, ..column }
}

fn add_positions(
    source: &ByteSource,
    file: &DeleteFile,
    places: &HashMap<&[u8], usize>,
    in_table: &mut [InTable],
    options: &ReadOptions,
) -> Result<(), Error> {
    let column = |(name, id): (&str, i32)| {
        required(TableColumn {
            name: name.to_owned(),
            id: Some(id),
            stored_names: vec![name.to_owned()],
            ..TableColumn::default()
        })
    };
    parquet::read_columns(source, &POSITION_COLUMNS.map(column), options, |columns: &[Column], rows| {
        for row in 0..rows {
            let (Cell::Text(path), Cell::Integer(position)) = (columns[0].cell(row), columns[1].cell(row))
            else {
                return Err(Fault::corrupt("delete", "a row has no path or no position"));
            };
            let position =
                u64::try_from(position).map_err(|_| Fault::corrupt("delete", "a position is negative"))?;
            if let Some(&place) =
                places.get(&*path).filter(|&&place| in_table[place].sequence <= file.sequence)
            {
                in_table[place].deleted_rows.insert(position);
            }
        }
        Ok(())
    })
}

fn add_keys(
    source: &ByteSource,
    file: &DeleteFile,
    set: &mut EqualityDeletes,
    options: &ReadOptions,
) -> Result<(), Error> {
    let columns = Vec::from_iter(set.columns.iter().cloned().map(required));
    let mut key = Vec::new();
    parquet::read_columns(source, &columns, options, |columns: &[Column], rows| {
        for row in 0..rows {
            key_of(columns, row, &mut key);
            let latest = set.sequences.entry(key[..].into()).or_insert(file.sequence);
            *latest = file.sequence.max(*latest);
        }
        Ok(())
    })
}
