//! States as inputs and outputs of the command.

use bineval::{Accumulator, Options};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use tempfile::TempDir;

use super::{assert_results, csv, eval, flipped, names_in, saved};
use crate::command::{assert_refused, complaints, json};

const COLUMNS: &str = "--label y --score s";

/// A folder with `0.csv` to `2.csv`, and the rows of each.
fn three_days() -> (TempDir, [Rows; 3]) {
    let folder = tempfile::tempdir().unwrap();
    let days = [0, 1, 2].map(|day| {
        let rows = Rows::draw(Shape::Ties(1000), 300, day);
        std::fs::write(folder.path().join(format!("{day}.csv")), csv(&rows)).unwrap();
        rows
    });
    (folder, days)
}

#[test]
fn states_mix_with_data_files_in_folders_and_on_standard_input() {
    let (folder, days) = three_days();
    let folder = folder.path();
    std::fs::create_dir(folder.join("week")).unwrap();
    json(&eval(folder, &format!("0.csv {COLUMNS} --save-state week/0"), b""));
    json(&eval(folder, &format!("1.csv {COLUMNS} --save-state week/1"), b""));
    assert_results(&eval(folder, "week", b""), &[&days[..2]]);
    assert_results(&eval(folder, &format!("2.csv week/* {COLUMNS}"), b""), &[&days]);

    let first = std::fs::read(folder.join("week/0")).unwrap();
    assert_results(&eval(folder, "-", &first), &[&days[..1]]);
    assert_results(&eval(folder, "-", &zstd::encode_all(&first[..], 1).unwrap()), &[&days[..1]]);
    assert_results(&eval(folder, &format!("week/1 - 2.csv {COLUMNS}"), &first), &[&days]);

    std::fs::rename(folder.join("2.csv"), folder.join("week/2.csv")).unwrap();
    assert_results(&eval(folder, &format!("week {COLUMNS}"), b""), &[&days]);
}

#[test]
fn scores_are_matched_by_name_not_by_place() {
    let (folder, days) = three_days();
    json(&eval(folder.path(), "0.csv --label y --score s --score t --save-state 0.state", b""));
    json(&eval(folder.path(), "1.csv --label y --score t --score s --save-state 1.state", b""));
    let output = eval(folder.path(), "0.state 1.state", b"");
    assert_results(&output, &[&days[..2], &days.each_ref().map(flipped)[..2]]);
}

#[test]
fn a_state_can_be_saved_over_one_of_the_inputs() {
    let (folder, days) = three_days();
    for inputs in ["0.csv", "week 1.csv", "2.csv week"] {
        json(&eval(folder.path(), &format!("{inputs} {COLUMNS} --save-state week"), b""));
    }
    assert_results(&eval(folder.path(), "week", b""), &[&days]);
    assert_eq!(names_in(folder.path()), ["0.csv", "1.csv", "2.csv", "week"]);
}

#[test]
fn a_failed_run_leaves_the_old_state_and_no_draft() {
    let (folder, _) = three_days();
    json(&eval(folder.path(), &format!("0.csv {COLUMNS} --save-state week"), b""));
    let before = std::fs::read(folder.path().join("week")).unwrap();
    for target in ["week", "new"] {
        let arguments = format!("week 1.csv - {COLUMNS} --save-state {target}");
        assert_refused(&eval(folder.path(), &arguments, b"y,s\ntrue,oops\n"), &["oops"]);
    }
    assert_refused(&eval(folder.path(), "week --save-state absent/week", b""), &["cannot save absent/week"]);
    assert_eq!(std::fs::read(folder.path().join("week")).unwrap(), before);
    assert_eq!(names_in(folder.path()), ["0.csv", "1.csv", "2.csv", "week"]);
}

#[test]
fn dropped_rows_carry_over() {
    let (folder, text) = (tempfile::tempdir().unwrap(), b"y,s\n0,0.1\n1,\n,0.2\n1,0.7\n");
    let dropped =
        |arguments: &str, input: &[u8]| json(&eval(folder.path(), arguments, input))["rows_dropped"].take();
    assert_eq!(dropped(&format!("- {COLUMNS} --missing drop --save-state week"), text), 2);
    assert_eq!(dropped(&format!("week - {COLUMNS} --missing drop --save-state week"), text), 4);
    assert_eq!(dropped("week", b""), 4);

    let options = Options::new().allow_repeats(true);
    let load = || Accumulator::load(std::fs::File::open(folder.path().join("week")).unwrap(), &options);
    let mut both = load().unwrap();
    both.merge(&mut load().unwrap()).unwrap();
    assert_eq!(dropped("-", &saved(&mut both)), 8);
}

#[test]
fn several_scores_share_one_budget() {
    let rows = Rows::draw(Shape::OnePage, 40_000, 1).weighted(Some(Weights::Ordinary), 1);
    let folder = tempfile::tempdir().unwrap();
    let flags = "- --label y --score s --score t --weight w --memory 100K --threads 3 --save-state both";
    let output = eval(folder.path(), flags, csv(&rows).as_bytes());
    assert!(complaints(&output).contains("more than the memory budget"));
    let (second, first) = ([flipped(&rows)], [rows]);
    assert_results(&output, &[&first, &second]);
    assert_results(&eval(folder.path(), "both --memory 100K", b""), &[&first, &second]);
}
