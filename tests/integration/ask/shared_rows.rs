//! No row may be in both of two samples.

use std::path::Path;
use std::process::Output;

use serde_json::json;

use crate::command::{assert_refused, json, run_line};

const ROWS: &str =
    "y,s,day,site\nill,0.9,1,a\nwell,0.2,1,a\nill,0.4,2,b\nwell,0.5,2,b\nill,0.7,3,b\nwell,0.1,3,b\n";
const COLUMNS: &str = "--label y --positive ill --score s";

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("all")).unwrap();
    std::fs::write(folder.path().join("all/one.csv"), ROWS).unwrap();
    std::fs::write(folder.path().join("all/two.csv"), "y,s,day,site\nill,0.6,1,b\nwell,0.3,1,b\n").unwrap();
    folder
}

fn compare(folder: &Path, flags: &str) -> Output {
    run_line(folder, &format!("compare {flags} --format json"), ROWS.as_bytes())
}

#[test]
fn rows_on_both_sides_are_refused() {
    let folder = folder();
    for flags in [
        "all/one.csv --against all/one.csv",
        "all/one.csv --against ./all/../all/one.csv --where day=1",
        "all --against all/two.csv",
        "all/two.csv --against all",
        "all/one.csv --against-where day=1",
        "all/one.csv --where day>=2 --against-where day<=2",
        "all --where site=b --against-where day=1",
    ] {
        assert_refused(&compare(folder.path(), &format!("{flags} {COLUMNS}")), &["both samples"]);
    }
    assert_refused(
        &compare(folder.path(), &format!("- --where day=1 --against-where day=2 {COLUMNS}")),
        &["once"],
    );
}

#[test]
fn conditions_that_could_overlap_are_held_against_the_rows() {
    let folder = folder();
    for (flags, rows) in [
        ("all/one.csv --where site=b --against-where day=1", [2, 4]),
        ("all/one.csv --where day>1 --against-where day<2", [2, 4]),
        ("all/one.csv --where site=b --against all --against-where day=1", [4, 4]),
        // Only the candidate reads the file whose rows meet both conditions.
        ("all --where site=b --against all/one.csv --against-where day=1", [2, 6]),
        ("- --against all/two.csv", [2, 6]),
    ] {
        let result = &json(&compare(folder.path(), &format!("{flags} {COLUMNS}")))["results"][0];
        assert_eq!(json!([result["baseline"]["rows"], result["candidate"]["rows"]]), json!(rows), "{flags}");
    }
}

#[test]
fn states_must_show_that_they_share_no_row() {
    let folder = folder();
    for (name, condition) in [("first", "day=1"), ("later", "day>1"), ("b", "site=b")] {
        let line =
            format!("eval all/one.csv {COLUMNS} --where {condition} --save-state {name} --format json");
        json(&run_line(folder.path(), &line, b""));
    }
    assert_eq!(json(&compare(folder.path(), "later --against first"))["results"][0]["baseline"]["rows"], 2);
    for flags in
        ["first --against first", "b --against first", &format!("all/one.csv --against first {COLUMNS}")]
    {
        assert_refused(&compare(folder.path(), flags), &["share rows"]);
    }
}
