//! The rows that `generate` writes.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::{generated_report, quietly_printed};
use crate::command::{assert_refused, run_line};

#[test]
fn the_seed_decides_the_generated_bytes() {
    let folder = tempdir().unwrap();
    for file in ["rows.csv", "rows.parquet"] {
        let [first, again, other] = [7, 7, 8].map(|seed| {
            quietly_printed(folder.path(), &format!("generate {file} --rows 1e3 --seed {seed}"), "");
            fs::read(folder.path().join(file)).unwrap()
        });
        assert!(first == again && first != other, "{file}");
    }
}

#[test]
fn each_shape_has_its_prevalence_and_its_ties() {
    for (shape, positives, distinct) in [
        ("ctr", 3000..3700, 90_000..=100_000),
        ("balanced", 49_000..51_000, 90_000..=100_000),
        ("fraud", 60..150, 90_000..=100_000),
        ("saturated", 49_000..51_000, 50_000..=90_000),
        ("ties", 49_000..51_000, 7..=7),
    ] {
        let text = quietly_printed(Path::new("."), &format!("generate - --rows 1e5 --shape {shape}"), "");
        let rows: Vec<_> = text.lines().map(|line| line.split_once(',').unwrap()).collect();
        assert_eq!((rows[0], rows.len()), (("label", "score"), 100_001));
        let found = rows.iter().filter(|row| row.0 == "1").count();
        assert!(positives.contains(&found), "{shape} has {found} positives");
        let found = rows[1..].iter().map(|row| row.1).collect::<HashSet<_>>().len();
        assert!(distinct.contains(&found), "{shape} has {found} distinct scores");
    }
}

#[test]
fn parquet_and_csv_hold_the_same_float64_rows() {
    let folder = tempdir().unwrap();
    let [parquet, csv] = ["rows.parquet", "rows.csv"].map(|file| {
        quietly_printed(folder.path(), &format!("generate {file} --rows 5000 --dtype f64"), "");
        generated_report(folder.path(), file, "")
    });
    assert_eq!(csv["rows"], 5000);
    assert_eq!(bineval_oracle::compare(&csv["results"], &parquet["results"]), Ok(()));
}

#[test]
fn a_failed_write_leaves_no_file() {
    let folder = tempdir().unwrap();
    // A folder in the way fails only at the end, when all the rows have been written.
    fs::create_dir(folder.path().join("taken.csv")).unwrap();
    for file in ["taken.csv", "absent/rows.parquet", "rows.xlsx"] {
        assert_refused(&run_line(folder.path(), &format!("generate {file} --rows 100"), b""), &[file]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "{file}");
    }
}
