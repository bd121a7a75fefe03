//! Slices by the hour, day, week, month or year of a time.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDateTime, Weekday};
use polars_arrow::array::{Array, DictionaryArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, TimeUnit};

use super::derived::{arrow_of, csv_of, slices, slices_by};
use super::eval;
use crate::command::assert_refused;

const PERIODS: [&str; 5] = ["hour(x)", "day(x)", "week(x)", "month(x)", "year(x)"];

/// The seconds on either side of 1970, of a leap day, and of both ends of the loader's tight loop. Each is there twice.
fn times() -> Vec<Option<NaiveDateTime>> {
    let days =
        ["1700-01-01", "1900-01-01", "1969-12-29", "1970-01-01", "2024-03-01", "2258-11-12", "2260-01-01"];
    let around = |day: &str| {
        let midnight = format!("{day}T00:00:00Z").parse::<DateTime<chrono::Utc>>().unwrap().timestamp();
        [-86_401, -3601, -1, 0, 3599, 86_400]
            .map(|shift| DateTime::from_timestamp(midnight + shift, 0).map(|time| time.naive_utc()))
    };
    let times = Vec::from_iter(days.into_iter().flat_map(around).chain([None]));
    times.repeat(2)
}

#[track_caller]
fn assert_periods(content: &[u8], times: &[Option<NaiveDateTime>]) {
    let output = eval(content, &PERIODS.map(|period| ["--by", period]).concat());
    for period in PERIODS {
        let start = |time: NaiveDateTime| match period {
            "hour(x)" => time.format("%F %H:00:00").to_string(),
            "day(x)" => time.format("%F").to_string(),
            "week(x)" => time.date().week(Weekday::Mon).first_day().to_string(),
            "month(x)" => time.format("%Y-%m-01").to_string(),
            _ => time.format("%Y-01-01").to_string(),
        };
        let mut counts = BTreeMap::new();
        for time in times {
            *counts.entry(time.map_or("null".to_owned(), start)).or_insert(0) += 1;
        }
        let expected = Vec::from_iter(counts.iter().map(|(start, rows)| format!("{start}: {rows}")));
        assert_eq!(slices(&output, &[period]), expected, "{period}");
    }
}

#[test]
fn timestamps_of_every_unit_and_zone() {
    use TimeUnit::*;
    for (unit, per_second) in
        [(Second, 1), (Millisecond, 1000), (Microsecond, 1_000_000), (Nanosecond, 1_000_000_000)]
    {
        for zone in [None, Some("Asia/Kathmandu".into())] {
            let last_tick = |time: NaiveDateTime| (time.and_utc().timestamp() + 1) * per_second - 1;
            let ticks = PrimitiveArray::from_iter(times().into_iter().map(|time| time.map(last_tick)));
            assert_periods(&arrow_of(ticks.to(ArrowDataType::Timestamp(unit, zone)).boxed()), &times());
        }
    }
}

#[test]
fn dates_of_both_widths() {
    let dates = Vec::from_iter(times().into_iter().map(|time| Some(NaiveDateTime::from(time?.date()))));
    let days =
        PrimitiveArray::from_iter(dates.iter().map(|date| date.map(|date| date.date().to_epoch_days())));
    assert_periods(&arrow_of(days.to(ArrowDataType::Date32).boxed()), &dates);
    let ticks = PrimitiveArray::from_iter(
        dates.iter().map(|date| date.map(|date| date.and_utc().timestamp_millis())),
    );
    assert_periods(&arrow_of(ticks.to(ArrowDataType::Date64).boxed()), &dates);
}

#[test]
fn text_in_files_arrays_and_dictionaries() {
    let texts = Vec::from_iter(times().into_iter().map(|time| time.map(|time| time.to_string())));
    let fields = Vec::from_iter(texts.iter().map(|text| text.as_deref().unwrap_or("NA")));
    assert_periods(csv_of(&fields).as_bytes(), &times());
    let array = Utf8ViewArray::from_slice(&texts).boxed();
    assert_periods(&arrow_of(array.clone()), &times());

    // Enough rows that later batches meet entries again.
    let rows = || (0..40_000u32).map(|row| (row % 11 != 0).then_some(row % 50));
    let coded: Box<dyn Array> =
        DictionaryArray::try_from_keys(PrimitiveArray::from_iter(rows()), array, false).unwrap().boxed();
    let times = times();
    assert_periods(&arrow_of(coded), &Vec::from_iter(rows().map(|entry| times[entry? as usize])));
}

#[test]
fn text_with_an_offset_is_moved_to_utc() {
    let texts = [
        "2024-01-01T00:30:00+01:00",
        "2023-12-31 18:00:00.5-0500",
        "2023-12-31T23:59Z",
        "2023/12/31 23:10",
        " 2023-12-31 23:59:60 UTC",
    ];
    assert_eq!(slices_by(csv_of(&texts), "hour(x)"), ["2023-12-31 23:00:00: 5"]);
}

#[test]
fn far_years_and_open_ends_are_in_order() {
    let days = PrimitiveArray::from_slice([i32::MAX, 3_000_000, 0, -800_000, -900_000, -i32::MAX]);
    let expected = ["-infinity", "-0495-01-01", "-0221-01-01", "1970-01-01", "+10183-01-01", "infinity"];
    let found = slices_by(arrow_of(days.to(ArrowDataType::Date32).boxed()), "year(x)");
    assert_eq!(found, expected.map(|start| format!("{start}: 1")));
}

#[test]
fn a_month_has_a_year_but_no_week() {
    assert_eq!(slices_by(csv_of(&["2024-05"]), "year(x)"), ["2024-01-01: 1"]);
    assert_refused(&eval(csv_of(&["2024-05"]), &["--by", "week(x)"]), &["2024-05", "not a time"]);
}

#[test]
fn what_is_no_time_is_refused() {
    for value in ["1700000000", "20240131", "2024", "01/02/2024", "2024-02-30", "DE"] {
        let output = eval(csv_of(&["2024-01-31", value]), &["--by", "year(x)"]);
        assert_refused(&output, &["line 3", "column \"x\"", value, "not a time"]);
    }
    let seconds = arrow_of(PrimitiveArray::from_slice([1_700_000_000i64]).boxed());
    assert_refused(&eval(seconds, &["--by", "day(x)"]), &["1700000000 is not a time"]);
    assert_refused(&eval(csv_of(&["2024-01-31"]), &["--by", "day(x,CET)"]), &["one column", "UTC"]);
}
