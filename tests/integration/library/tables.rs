//! Slices, record batches, C streams and data frames, with their nulls.

use std::sync::Arc;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::Int8Type;
use arrow_array::{ArrayRef, BooleanArray, DictionaryArray, Float32Array, RecordBatch, RecordBatchIterator};
use bineval::{Accumulator, Column, Metric, Options, Rows};
use bineval_tests::refusal::assert_error;
use polars_core::prelude::{DataFrame, IntoColumn, NamedFrom, Series};

/// Without the first row and those with a null label or score, ROC AUC is 0.75.
const LABELS: [Option<bool>; 7] =
    [Some(true), Some(false), None, Some(false), Some(true), Some(true), Some(true)];
const SCORES: [Option<f32>; 7] = [Some(0.0), Some(0.1), Some(0.9), Some(0.4), None, Some(0.35), Some(0.8)];
const SITES: [Option<&str>; 7] = [Some("x"), Some("a"), Some("x"), None, Some("x"), Some("a"), None];

fn batches() -> [RecordBatch; 2] {
    let columns: [(&str, ArrayRef); 3] = [
        ("y", Arc::new(BooleanArray::from_iter(LABELS))),
        ("s", Arc::new(Float32Array::from_iter(SCORES))),
        ("site", Arc::new(DictionaryArray::<Int8Type>::from_iter(SITES))),
    ];
    let whole = RecordBatch::try_from_iter(columns).unwrap();
    [whole.slice(1, 2), whole.slice(3, 4)]
}

fn named(rows: Rows) -> Rows {
    rows.label("y").score("s").by(["site"])
}

fn assert_honours_nulls<'a>(rows: impl Fn() -> Rows<'a>) {
    assert_error(named(rows()).evaluate(&Options::new()), &["index 1", "missing"]);
    let report = named(rows()).drop_missing(true).evaluate(&Options::new()).unwrap();
    assert_eq!((report.rows, report.rows_dropped), (4, 2));
    let aucs = Vec::from_iter(report.results.iter().map(|result| result.metric(Metric::RocAuc).unwrap()));
    assert_eq!(aucs, [0.75, 1.0, 1.0]);
    assert_eq!(Vec::from_iter(report.results[2].slice.values()), [("site", None)]);

    let mut accumulator = Accumulator::new(&Options::new()).unwrap();
    accumulator.update_rows(&named(rows()).drop_missing(true)).unwrap();
    assert_error(accumulator.update_rows(&named(rows())), &["missing"]);
    accumulator.update_rows(&rows().label("y").drop_missing(true)).unwrap();
    let twice = accumulator.evaluate(&Options::new()).unwrap();
    assert_eq!(Vec::from_iter(twice.results.iter().map(|result| result.rows)), [8, 4, 4]);
}

#[test]
fn record_batches_and_their_streams() {
    let batches = batches();
    let reader = || RecordBatchIterator::new(batches.clone().map(Ok), batches[0].schema());
    assert_honours_nulls(|| Rows::from_record_batches(&batches));
    assert_honours_nulls(|| Rows::from_record_batch_reader(reader()).unwrap());
    assert_honours_nulls(|| {
        let mut stream = FFI_ArrowArrayStream::new(Box::new(reader()));
        // SAFETY: arrow-rs made the stream, of batches of one schema.
        unsafe { Rows::from_arrow_stream((&raw mut stream).cast()) }.unwrap()
    });
}

#[test]
fn a_data_frame_whose_columns_have_chunks_of_their_own() {
    let mut scores = Series::new("s".into(), &SCORES[1..4]);
    scores.append(&Series::new("s".into(), &SCORES[4..])).unwrap();
    let columns =
        [Series::new("y".into(), LABELS).slice(1, 6), scores, Series::new("site".into(), &SITES[1..])];
    let frame = DataFrame::new(6, columns.map(IntoColumn::into_column).into()).unwrap();
    assert_honours_nulls(|| Rows::from_data_frame(&frame));
}

#[test]
fn a_stream_that_fails_or_changes_its_columns_gives_no_report() {
    let [_, good] = batches();
    let evaluate = |rows: Rows| named(rows).drop_missing(true).evaluate(&Options::new());
    let failing = [Ok(good.clone()), Err(std::io::Error::other("the disk is gone").into())];
    let rows = Rows::from_record_batch_reader(RecordBatchIterator::new(failing, good.schema())).unwrap();
    assert_error(evaluate(rows), &["index 4", "the disk is gone"]);
    let changing = [good.clone(), good.project(&[1, 0, 2]).unwrap()];
    assert_error(evaluate(Rows::from_record_batches(&changing)), &["other columns"]);
    assert_error(evaluate(Rows::from_record_batches(&[])), &["no rows"]);
}

#[test]
fn a_stream_is_read_once() {
    let [_, batch] = batches();
    let reader = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
    let rows = named(Rows::from_record_batch_reader(reader).unwrap()).drop_missing(true);
    assert_eq!(rows.evaluate(&Options::new()).unwrap().rows, 3);
    assert_error(rows.evaluate(&Options::new()), &["read already"]);
}

#[test]
fn slices_of_any_type_are_read_past_the_first_task() {
    let rows = 300_000_u32;
    let labels = Vec::from_iter((0..rows).map(|row| if row % 3 == 0 { "yes" } else { "no" }.to_owned()));
    let scores = Vec::from_iter((0..rows).map(|row| u8::from(row % 3 == 0)));
    let is_late = Vec::from_iter((0..rows).map(|row| row >= 200_000));
    let table =
        |late| Rows::new([Column::new("y", &labels), Column::new("s", &scores), Column::new("site", late)]);
    let report = named(table(&is_late[..])).evaluate(&Options::new()).unwrap();
    let found = report.results.iter().map(|result| (result.rows, result.metric(Metric::RocAuc).unwrap()));
    assert_eq!(Vec::from_iter(found), [(300_000, 1.0), (200_000, 1.0), (100_000, 1.0)]);
    assert_eq!(Vec::from_iter(report.results[2].slice.values()), [("site", Some("true"))]);
    assert_error(named(table(&is_late[1..])).evaluate(&Options::new()), &["300000 rows", "299999"]);
}
