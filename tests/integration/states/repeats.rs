//! Rows that states and files hold twice are refused, and rows that only look alike are not.

use std::fs;
use std::io::Write;
use std::process::Output;

use bineval::{Accumulator, Options};
use bineval_tests::check::{accumulate, update};
use bineval_tests::data::Rows;
use bineval_tests::paths::{input_fixture, state_fixture};
use bineval_tests::refusal::assert_error;
use tempfile::TempDir;

use super::{reloaded, saved};
use crate::command::{assert_refused, json, run, words};

const LOG: &str = "y,s,n,country,day
0,0.1,1,DE,2026-02-01
1,0.7,2,FR,2026-02-02
0,0.4,3,,2026-02-03
1,0.6,4,US,2026-02-04
";

/// A folder that starts with `log.csv`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("log.csv", LOG);
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    /// `conditions` are joined by semicolons.
    fn eval(&self, line: &str, conditions: &str) -> Output {
        let mut arguments = words("eval --format json --label y --score s");
        arguments.extend(words(line));
        arguments.extend(conditions.split_terminator(';').flat_map(|condition| ["--where", condition]));
        run(self.0.path(), &arguments, LOG.as_bytes())
    }

    #[track_caller]
    fn save(&self, inputs: &str, conditions: &str, state: &str) {
        json(&self.eval(&format!("{inputs} --save-state {state}"), conditions));
    }

    #[track_caller]
    fn assert_rows(&self, inputs: &str, rows: u64) {
        assert_eq!(json(&self.eval(inputs, ""))["rows"], rows, "{inputs}");
    }

    #[track_caller]
    fn assert_repeated(&self, inputs: &str) {
        assert_refused(&self.eval(inputs, ""), &[&words(inputs)[..], &["--allow-repeats"]].concat());
    }
}

#[test]
fn a_copy_a_week_beside_its_day_and_a_job_run_again_are_refused() {
    let folder = Folder::new();
    folder.save("log.csv", "", "monday");
    folder.save("-", "", "tuesday");
    folder.save("-", "", "wednesday");
    folder.save("monday tuesday", "", "week");
    folder.write("copy", fs::read(folder.0.path().join("tuesday")).unwrap());
    for inputs in ["tuesday copy", "week monday", "tuesday week", "week log.csv"] {
        folder.assert_repeated(inputs);
    }
    folder.assert_rows("week wednesday", 12);

    folder.save("week monday --allow-repeats", "", "doubled");
    folder.assert_rows("doubled", 12);
    folder.assert_repeated("doubled tuesday");
}

#[test]
fn readings_of_one_file_merge_only_if_their_conditions_exclude_each_other() {
    for (first, second, rows) in [
        ("n<3", "n>=3", Some(4)),
        ("n<=2", "n>2.0", Some(4)),
        ("n<2;y=0", "n>2;n<4", Some(2)),
        ("n=1", "n!=1", Some(4)),
        ("n in 1,4", "n>1;n<4", Some(4)),
        ("country=DE", "country in FR,US", Some(3)),
        ("country in DE,FR", "country not in FR,DE", Some(3)),
        ("country is null", "country is not null", Some(4)),
        ("country is null", "country!=DE", Some(3)),
        ("day<2026-02-03", "day>=2026/02/03", Some(4)),
        ("n<=2", "n>=2", None),
        ("n<3", "n>1", None),
        ("n=1", "n=1.0", None),
        ("n!=1", "n!=2", None),
        ("n<3", "s>0.3", None),
        ("n<3", "", None),
        ("country in DE,FR", "country not in DE", None),
        ("country is null", "country is null", None),
        ("day=2026-02-01", "day=2026/02/01", None),
        // In a float32 column these two limits are one.
        ("s<=0.4", "s>=0.4000000001", None),
    ] {
        let folder = Folder::new();
        folder.save("log.csv", first, "first");
        folder.save("log.csv", second, "second");
        for inputs in ["first second", "second first"] {
            let output = folder.eval(inputs, "");
            assert_eq!(output.status.success(), rows.is_some(), "{first} and {second}");
            match rows {
                Some(rows) => folder.assert_rows(inputs, rows),
                None => folder.assert_repeated(inputs),
            }
        }
    }
}

#[test]
fn a_word_that_one_reading_took_for_null_may_be_a_value_to_another() {
    let folder = Folder::new();
    folder.write("log.csv", "y,s,n\n0,0.1,NA\n1,0.7,2\n");
    for (condition, state) in [("n is null", "null"), ("n=NA", "word"), ("n>0", "number")] {
        folder.save("log.csv", condition, state);
    }
    folder.assert_repeated("null word");
    folder.assert_rows("null number", 2);
}

#[test]
fn text_that_has_grown_is_the_same_file_and_text_that_was_replaced_is_not() {
    for rows in [1, 20, 30_000] {
        let folder = Folder::new();
        let text =
            |last: &str| format!("y,s\n{}{}", "0,0.125\n".repeat(rows / 4), last.repeat(rows - rows / 4));
        folder.write("day.csv", text("1,0.5\n"));
        folder.save("day.csv", "", "before");
        let mut file = fs::File::options().append(true).open(folder.0.path().join("day.csv")).unwrap();
        file.write_all("0,0.25\n".repeat(3 * rows).as_bytes()).unwrap();
        folder.assert_repeated("before day.csv");
        folder.save("day.csv", "", "after");
        if cfg!(unix) {
            fs::rename(folder.0.path().join("day.csv"), folder.0.path().join("rotated.csv")).unwrap();
            folder.assert_repeated("before rotated.csv");
        }

        folder.write("day.csv", text("1,0.7\n"));
        folder.assert_rows("before day.csv", 2 * rows as u64);
        folder.assert_repeated("after before");
    }
}

#[test]
fn a_columnar_file_is_known_again_until_it_is_replaced() {
    let folder = Folder::new();
    folder.write("day", input_fixture("zstd.parquet"));
    folder.save("day", "", "total");
    folder.assert_repeated("total day");
    if cfg!(unix) {
        fs::rename(folder.0.path().join("day"), folder.0.path().join("done")).unwrap();
        folder.assert_repeated("total done");
    }
    folder.write("day", input_fixture("types.parquet"));
    folder.assert_rows("total day", 12);
}

#[test]
fn a_state_holds_no_path() {
    let folder = Folder::new();
    folder.save("log.csv", "", "state");
    assert!(!String::from_utf8_lossy(&fs::read(folder.0.path().join("state")).unwrap()).contains("log.csv"));
}

#[test]
fn states_of_format_1_merge_unless_they_are_one_file() {
    let folder = Folder::new();
    ["old", "copy"].iter().for_each(|name| folder.write(name, state_fixture("float64.state")));
    let eval = |line: &str| super::eval(folder.0.path(), line, b"");
    let once = json(&eval("old --save-state new"))["rows"].as_u64().unwrap();
    assert_eq!(json(&eval("old copy"))["rows"], 2 * once);
    assert_refused(&eval("old ./old"), &["--allow-repeats"]);
    assert_refused(&eval("new old"), &["--allow-repeats"]);
}

#[test]
fn accumulators_refuse_rows_that_they_hold_already() {
    let (rows, options) = (Rows::new([(false, 0.1), (true, 0.7)]), Options::new());
    let mut day = accumulate(std::slice::from_ref(&rows), &options);
    let mut earlier = reloaded(&mut day, &options);
    let mut week = Accumulator::new(&options).unwrap();
    week.merge(&mut day).unwrap();
    update(&mut day, &rows).unwrap();
    let before = saved(&mut week);
    assert_error(week.merge(&mut day), &["same rows"]);
    assert_error(earlier.merge(&mut day), &["same rows"]);
    assert_eq!(saved(&mut week), before);

    let mut allowing = reloaded(&mut week, &options.allow_repeats(true));
    allowing.merge(&mut day).unwrap();
    assert_eq!(allowing.rows(), 6);
}

#[test]
fn copies_of_an_empty_accumulator_merge() {
    let mut empty = accumulate(&[Rows::new([])], &Options::new());
    let [mut first, mut second] = [(); 2].map(|()| {
        let mut copy = reloaded(&mut empty, &Options::new());
        update(&mut copy, &Rows::new([(true, 0.7)])).unwrap();
        copy
    });
    first.merge(&mut second).unwrap();
    assert_eq!(first.rows(), 2);
}

#[test]
fn compressed_text_is_known_by_its_text() {
    let folder = Folder::new();
    let long = LOG.to_owned() + &"1,0.5,5,US,2026-02-05\n".repeat(20_000);
    folder.write("log.zst", zstd::encode_all(long.as_bytes(), 1).unwrap());
    folder.save("log.zst", "", "total");
    let grown = long.clone() + "0,0.2,6,US,2026-02-06\n";
    folder.write("log.zst", zstd::encode_all(grown.as_bytes(), 9).unwrap());
    folder.assert_repeated("total log.zst");

    let mut edited = long.into_bytes();
    let digit = (1 << 18) + edited[1 << 18..].iter().position(|&byte| byte == b'5').unwrap();
    edited[digit] = b'4';
    folder.write("log.zst", zstd::encode_all(edited.as_slice(), 1).unwrap());
    folder.assert_rows("total log.zst", 40_008);
}
