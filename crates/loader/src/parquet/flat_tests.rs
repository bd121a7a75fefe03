//! Whatever the flat decoder reads, polars reads alike: on generated pages, and on the same with a byte changed.

use std::io::Write;
use std::ops::Range;

use polars_arrow::array::{Array, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, TimeUnit};
use polars_parquet::read::ParquetError;
use polars_parquet::write::{
    CompressedPage, CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding, FileWriter,
    StatisticsOptions, Version, WriteOptions, array_to_columns, fallible_streaming_iterator,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::chunk::IndexedChunk;
use super::flat::Buffers;
use super::{read_footer, schema};
use crate::source::ByteSource;
use crate::values::Column;

const ROWS: usize = 3000;

/// Integers below `distinct`, in stretches that repeat and stretches that do not, so that both kinds of run occur.
fn integers(distinct: i32, random: &mut Random) -> Vec<i32> {
    let mut values = Vec::new();
    while values.len() < ROWS {
        values.resize(values.len() + random.random_range(0..150), random.random_range(0..distinct));
        values.extend((0..random.random_range(0..90)).map(|_| random.random_range(0..distinct)));
    }
    values[..ROWS].to_vec()
}

fn arrays(distinct: i32, random: &mut Random) -> Vec<Box<dyn Array>> {
    let values = integers(distinct, random);
    let values = || values.iter().copied();
    let timestamps = |unit| {
        let ticks = values().map(|value| i64::from(value - 2) << 33);
        PrimitiveArray::from_values(ticks).to(ArrowDataType::Timestamp(unit, None)).boxed()
    };
    vec![
        PrimitiveArray::from_values(values().map(|value| value.to_le_bytes()[0].cast_signed())).boxed(),
        PrimitiveArray::from_values(values()).boxed(),
        PrimitiveArray::from_values(values().map(i64::from)).boxed(),
        PrimitiveArray::from_values(values().map(|value| -i64::from(value) << 33)).boxed(),
        PrimitiveArray::from_values(values()).to(ArrowDataType::Date32).boxed(),
        timestamps(TimeUnit::Millisecond),
        timestamps(TimeUnit::Nanosecond),
        PrimitiveArray::from_values(values().map(|value| value as f32 / 7.0)).boxed(),
        PrimitiveArray::from_values(values().map(|value| f64::from(value) / 7.0)).boxed(),
        Utf8ViewArray::from_slice_values(Vec::from_iter(
            values().map(|value| format!("caf\u{e9} number {value}")),
        ))
        .boxed(),
    ]
}

fn write(
    array: &dyn Array,
    is_nullable: bool,
    encoding: Encoding,
    version: Version,
    compression: CompressionOptions,
) -> Vec<u8> {
    let options = WriteOptions {
        statistics: StatisticsOptions::empty(),
        version,
        compression,
        data_page_size: Some(2000),
    };
    let schema = ArrowSchema::from_iter([Field::new("x".into(), array.dtype().clone(), is_nullable)]);
    let mut writer = FileWriter::try_new(Vec::new(), schema, options).unwrap();
    let column = writer.parquet_schema().fields()[0].clone();
    let pages = array_to_columns(array, column, options, &[encoding]).unwrap().remove(0);
    let pages = pages.map(|page| page.map_err(|error| ParquetError::OutOfSpec(error.to_string())));
    let pages: Vec<CompressedPage> =
        Iterator::collect::<Result<_, _>>(Compressor::new(pages, compression, Vec::new())).unwrap();
    let column = Ok(DynStreamingIterator::new(fallible_streaming_iterator::convert(pages.iter().map(Ok))));
    writer.write(array.len() as u64, DynIter::new([column].into_iter())).unwrap();
    writer.end(None).unwrap();
    writer.into_inner()
}

/// Integers of any width and text in any form look the same here.
fn cells(array: &dyn Array) -> Vec<String> {
    let column = Column::of_arrow(array, "x", &[]).ok().unwrap();
    (0..array.len()).map(|row| format!("{:?}", column.cell(row))).collect()
}

/// What the flat decoder makes of some rows, and what polars does if that is anything.
fn decode_both_ways(
    file: &[u8],
    rows: Range<usize>,
    buffers: &mut Buffers,
) -> Option<[Option<Vec<String>>; 2]> {
    let mut stored = tempfile::tempfile().unwrap();
    stored.write_all(file).unwrap();
    let source = ByteSource::new(stored).unwrap();
    let footer = read_footer(&source, false).ok()?;
    let field = schema::field(&footer.schema().fields()[0]).ok()?;
    let metadata = footer.row_groups[0].columns_under_root_iter("x")?.next()?;
    let chunk = IndexedChunk::index(&source, metadata, ROWS, false).ok()?;
    let pages = chunk.pages_of(&source, &rows);
    let ours = pages.decode(&field.dtype, buffers)?;
    let both =
        [Some(cells(&*ours)), chunk.decode_with_polars(&field, &pages).ok().map(|theirs| cells(&*theirs))];
    buffers.keep(vec![ours]);
    Some(both)
}

/// Each file with its values. Text is read only through a dictionary.
fn files(random: &mut Random) -> Vec<(Box<dyn Array>, Vec<u8>)> {
    use CompressionOptions::*;
    let mut files = Vec::new();
    for distinct in [1, 2, 3, 100, 200, 700] {
        for array in arrays(distinct, random) {
            for encoding in [Encoding::Plain, Encoding::RleDictionary] {
                let version = [Version::V1, Version::V2][random.random_range(0..2)];
                let codec = [Uncompressed, Uncompressed, Snappy, Zstd(None), Lz4Raw, Gzip(None)]
                    [random.random_range(0..6)];
                if encoding == Encoding::RleDictionary || !array.as_any().is::<Utf8ViewArray>() {
                    files.push((array.clone(), write(&*array, random.random(), encoding, version, codec)));
                }
            }
        }
    }
    files
}

fn some_rows(random: &mut Random) -> Range<usize> {
    let start = random.random_range(0..ROWS);
    start..random.random_range(start + 1..=ROWS)
}

#[test]
fn any_rows_of_common_pages_are_read_as_they_were_written() {
    let (mut random, mut buffers) = (Random::seed_from_u64(1), Buffers::default());
    for (array, file) in files(&mut random) {
        for rows in [0..ROWS, ROWS - 1..ROWS, some_rows(&mut random), some_rows(&mut random)] {
            let written = Some(cells(&*array.sliced(rows.start, rows.len())));
            let found = decode_both_ways(&file, rows.clone(), &mut buffers);
            assert!(found == Some([written.clone(), written]), "{rows:?} of {:?}", array.dtype());
        }
    }
}

#[test]
fn a_page_with_a_null_is_left_to_polars() {
    for null in [0, 7, 8, 1234, ROWS - 1] {
        let array =
            PrimitiveArray::from_iter((0..ROWS).map(|row| (row != null).then_some(i32::from(row % 3 == 0))));
        for (encoding, version) in [
            (Encoding::Plain, Version::V1),
            (Encoding::RleDictionary, Version::V1),
            (Encoding::Plain, Version::V2),
        ] {
            let file = write(&array, true, encoding, version, CompressionOptions::Snappy);
            assert_eq!(decode_both_ways(&file, 0..ROWS, &mut Buffers::default()), None);
        }
    }
}

#[test]
fn a_corrupt_page_is_read_as_polars_reads_it_or_is_left_to_it() {
    let (mut random, mut buffers) = (Random::seed_from_u64(2), Buffers::default());
    let (mut read, mut left) = (0, 0);
    for (array, clean) in files(&mut random) {
        let footer_len = u32::from_le_bytes(*clean[clean.len() - 8..].first_chunk().unwrap()) as usize;
        for _ in 0..25 {
            let mut file = clean.clone();
            // Headers, levels and widths are near the start, so half of the changes go there.
            let end = [60, file.len()][random.random_range(0..2)].min(file.len() - 8 - footer_len);
            let place = random.random_range(4..end);
            file[place] ^= 1 << random.random_range(0..8);
            match decode_both_ways(&file, 0..ROWS, &mut buffers) {
                Some([ours, theirs]) => {
                    assert!(ours == theirs, "byte {place} of {:?}", array.dtype());
                    read += 1;
                }
                None => left += 1,
            }
        }
    }
    assert!(read > 200 && left > 200, "{read} were read, and {left} left");
}
