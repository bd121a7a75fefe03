//! Writes a table in each format.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field};
use polars_arrow::io::ipc;
use polars_arrow::record_batch::RecordBatchT;
use polars_parquet::write::{
    CompressedPage, CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding, FileWriter,
    StatisticsOptions, Version, WriteOptions, array_to_columns, fallible_streaming_iterator,
};
use serde_json::{Value, json};

use super::table::{Key, Kind, SCORES, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Parquet,
    /// With a dictionary for each key, where the writer finds one worth having.
    DictionaryParquet,
    Arrow,
    Csv,
    Ndjson,
}

impl Format {
    pub(crate) const ALL: [Self; 5] =
        [Self::Parquet, Self::DictionaryParquet, Self::Arrow, Self::Csv, Self::Ndjson];

    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::Ndjson)
    }

    pub(super) fn write(self, table: &Table, path: &Path) {
        match self {
            Self::Parquet => write_parquet(table, Encoding::Plain, path),
            Self::DictionaryParquet => write_parquet(table, Encoding::RleDictionary, path),
            Self::Arrow => write_arrow(table, path),
            Self::Csv => std::fs::write(path, csv(table)).unwrap(),
            Self::Ndjson => std::fs::write(path, ndjson(table)).unwrap(),
        }
    }
}

fn names(table: &Table) -> Vec<&'static str> {
    let weight = table.models[0].weights.as_ref().map(|_| "w");
    let scores = SCORES.into_iter().take(table.models.len());
    ["y"].into_iter().chain(scores).chain(weight).chain(table.keys.iter().map(|key| key.name)).collect()
}

fn cells(table: &Table, row: usize) -> Vec<Value> {
    let first = &table.models[0];
    let numbers =
        table.models.iter().map(|model| &model.scores).chain(&first.weights).map(|column| {
            if column[row].is_nan() { Value::Null } else { bineval_oracle::number(column[row]) }
        });
    let keys = table.keys.iter().map(|key| match (key.kind, key.codes[row]) {
        (_, None) => Value::Null,
        (Kind::Text | Kind::Date, Some(code)) => json!(key.kind.text(code)),
        (_, Some(code)) => key.kind.text(code).parse().unwrap(),
    });
    [json!(first.labels[row])].into_iter().chain(numbers).chain(keys).collect()
}

fn csv(table: &Table) -> String {
    let field = |cell: &Value| match cell {
        Value::Null => String::new(),
        Value::String(text) if text.contains([',', '"']) => format!("\"{}\"", text.replace('"', "\"\"")),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let lines = (0..table.len()).map(|row| Vec::from_iter(cells(table, row).iter().map(field)).join(","));
    [names(table).join(",")].into_iter().chain(lines).map(|line| line + "\n").collect()
}

fn ndjson(table: &Table) -> String {
    let object = |row| Value::from_iter(names(table).into_iter().zip(cells(table, row)));
    (0..table.len()).map(|row| format!("{}\n", object(row))).collect()
}

fn key_array(key: &Key) -> Box<dyn Array> {
    let numbers = key.codes.iter().map(|code| code.map(|code| key.kind.number(code)));
    match key.kind {
        Kind::Text => Utf8ViewArray::from_slice(key.column().values).boxed(),
        Kind::Integer | Kind::HugeInteger => PrimitiveArray::from_iter(numbers).boxed(),
        Kind::Boolean => BooleanArray::from_iter(numbers.map(|number| Some(number? == 1))).boxed(),
        Kind::Date => {
            let days = numbers.map(|days| Some(i32::try_from(days?).unwrap()));
            PrimitiveArray::from_iter(days).to(ArrowDataType::Date32).boxed()
        }
    }
}

fn arrays(table: &Table) -> (ArrowSchema, Vec<Box<dyn Array>>) {
    let first = &table.models[0];
    let mut arrays = vec![BooleanArray::from_slice(&first.labels).boxed()];
    arrays.extend(table.models.iter().map(|model| match &model.narrow_scores {
        Some(scores) => PrimitiveArray::from_slice(scores).boxed(),
        None => PrimitiveArray::from_slice(&model.scores).boxed(),
    }));
    arrays.extend(first.weights.iter().map(|weights| PrimitiveArray::from_slice(weights).boxed()));
    arrays.extend(table.keys.iter().map(key_array));
    let fields = names(table).into_iter().zip(&arrays);
    (fields.map(|(name, array)| Field::new(name.into(), array.dtype().clone(), true)).collect(), arrays)
}

fn write_arrow(table: &Table, path: &Path) {
    let (schema, arrays) = arrays(table);
    let (schema, file) = (Arc::new(schema), File::create(path).unwrap());
    let mut writer = ipc::write::FileWriter::try_new(file, schema.clone(), None, Default::default()).unwrap();
    writer.write(&RecordBatchT::new(table.len(), schema, arrays), None).unwrap();
    writer.finish().unwrap();
}

fn write_parquet(table: &Table, key_encoding: Encoding, path: &Path) {
    let options = WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Uncompressed,
        data_page_size: None,
    };
    let (schema, arrays) = arrays(table);
    let mut writer = FileWriter::try_new(File::create(path).unwrap(), schema, options).unwrap();
    let mut columns: Vec<Vec<CompressedPage>> = Vec::new();
    for (array, column) in arrays.iter().zip(writer.parquet_schema().fields()) {
        let is_key = columns.len() + table.keys.len() >= arrays.len();
        let encoding =
            if is_key && *array.dtype() != ArrowDataType::Boolean { key_encoding } else { Encoding::Plain };
        let pages = array_to_columns(array, column.clone(), options, &[encoding]).unwrap().remove(0);
        let pages = Compressor::new(pages.map(|page| Ok(page.unwrap())), options.compression, Vec::new());
        columns.push(Iterator::map(pages, Result::unwrap).collect());
    }
    let columns = columns.iter().map(|pages| {
        Ok(DynStreamingIterator::new(fallible_streaming_iterator::convert(pages.iter().map(Ok))))
    });
    writer.write(table.len() as u64, DynIter::new(columns)).unwrap();
    writer.end(None).unwrap();
}
