//! How the cluster is named and read, and what it cannot go with.

use bineval::{Files, Method, Options, compare_files, evaluate_files};
use bineval_oracle::Settings;
use bineval_tests::check::options;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::Recipe;
use serde_json::json;

use crate::command::{assert_refused, json, run_on_text};
use crate::dumps::{Dump, Format, Kind, Table, roomy_and_cramped};

const ROWS: &str =
    "y,s,t,user,query\n1,0.9,0.8,a,1\n0,0.2,0.3,a,1\n1,0.4,0.7,b,2\n0,0.5,0.1,b,2\n1,0.7,0.6,b,3\n";

fn two_models() -> Table {
    let weights = Some(Weights::Ordinary);
    Table::of_two_models(Recipe { shape: Shape::Uniform, rows: 3000, float32: true, weights, seed: 1 }, false)
}

#[test]
fn a_report_with_intervals_names_its_unit() {
    let (eval, compare) = ("eval - --score s", "compare - --baseline s --candidate t");
    for (command, flags, expected) in [
        (eval, "", json!([null, null, null, null])),
        (eval, "--gauc query", json!([null, null, null, null])),
        (eval, "--ci 0.9", json!([0.9, "row", null, null])),
        (eval, "--cluster user", json!([0.95, "cluster", "user", 2])),
        (eval, "--gauc query --ci 0.9", json!([0.9, "cluster", "query", 3])),
        (eval, "--gauc query --cluster user --ci 0.9", json!([0.9, "cluster", "user", 2])),
        (compare, "", json!([0.95, "row", null, null])),
        (compare, "--gauc query", json!([0.95, "cluster", "query", 3])),
        (compare, "--cluster user", json!([0.95, "cluster", "user", 2])),
    ] {
        let report = json(&run_on_text(&format!("{command} --label y --format json {flags}"), ROWS));
        let result = report["results"][0].get("candidate").unwrap_or(&report["results"][0]);
        let found = json!([report["ci"], report["unit"], report["cluster"], result["clusters"]]);
        assert_eq!(found, expected, "{command} {flags}");
    }
}

#[test]
fn a_null_cluster_is_a_missing_value() {
    for (kind, format) in Kind::ALL.into_iter().zip(Format::ALL) {
        for has_groups in [false, true] {
            let table = two_models().with_random_key("user", kind, 40).with_key("a", Kind::Boolean, Some);
            let dump = Dump::new(table, &[format; 2]).cluster("user").by(&["a"]);
            let mut dump = if has_groups { dump.gauc("user") } else { dump };
            assert_error(evaluate_files(&dump.files(), &Options::new()), &["user", "missing"]);
            assert_error(compare_files(&dump.files(), &Options::new()), &["user", "missing"]);

            let users = dump.table.key("user").codes.clone();
            dump.table = dump.table.pick((0..users.len()).filter(|&row| users[row].is_some()));
            let files = dump.files().drop_missing(true);
            dump.expected_pairs(&Settings::default()).assert_compared(&files, &Options::new());
            let dropped = evaluate_files(&files, &Options::new()).unwrap().rows_dropped;
            assert_eq!(dropped, (users.len() - dump.table.len()) as u64, "{format:?}");
        }
    }
}

#[test]
fn ids_are_told_apart_as_those_of_gauc_are() {
    let ids = ["5", "5.0", "2147483653", "4294967301", "-2147483643", "05", "five", "Five"];
    let rows: String = ids.iter().map(|id| format!("1,0.6,{id}\n0,0.5,{id}\n")).collect();
    let output =
        run_on_text("eval - --label y --score s --cluster user --format json", &format!("y,s,user\n{rows}"));
    assert_eq!(json(&output)["results"][0]["clusters"], 7);
}

#[test]
fn a_run_with_clusters_saves_a_state_that_gives_the_intervals_of_rows() {
    let table = two_models().with_random_ids("user", Kind::Text, 40).with_random_key("a", Kind::Integer, 3);
    let settings = Settings { confidence: Some(0.9), ..Settings::default() };
    let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["a"]);
    let (of_rows, dump) = (dump.expected(&settings), dump.cluster("user"));
    for (index, options) in roomy_and_cramped(&options(&settings)).iter().enumerate() {
        let state = dump.folder.path().join(format!("{index}.state"));
        dump.expected(&settings).assert_evaluated(&dump.files().save_state(&state), options);
        of_rows.assert_evaluated(&Files::new([state]), options);
    }
}

#[test]
fn states_and_the_binned_method_are_refused() {
    let dump = Dump::new(two_models().with_random_ids("user", Kind::Integer, 40), &[Format::Parquet; 2]);
    let (states, dump) = (dump.states(&Options::new()), dump.cluster("user"));
    assert_error(
        evaluate_files(&Files::new(&states).cluster("user"), &Options::new()),
        &["`cluster`", "state"],
    );
    let mixed = dump.reading(&[dump.parts[0].clone(), states[1].clone()]);
    assert_error(evaluate_files(&mixed, &Options::new()), &["`cluster`", "state"]);
    assert_error(
        evaluate_files(&dump.files(), &Options::new().method(Method::Binned)),
        &["`cluster`", "binned"],
    );
}

#[test]
fn the_command_refuses_by_the_name_of_the_flag_or_the_column() {
    let run = |flags: &str| run_on_text(&format!("eval - --label y --score s {flags}"), ROWS);
    assert_refused(&run("--cluster user --method binned"), &["--cluster", "binned"]);
    assert_refused(&run("--cluster person"), &["person", "user", "query"]);
}
