//! `--config`: flags from a file mean what they would on the command line.

use std::process::Output;

use serde_json::Value;

use crate::command::{assert_refused, json, printed, run_line};

const ROWS: &str = "y,a,b,site\n0,-0.1,0.2,x\n0,0.4,0.3,x\n1,0.35,0.7,y\n1,0.8,0.9,x\n";

fn run_with(config: &str, line: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("flags.toml"), config).unwrap();
    run_line(folder.path(), line, ROWS.as_bytes())
}

fn report(config: &str, command: &str, flags: &str) -> Value {
    json(&run_with(config, &format!("{command} - --format json {flags}")))
}

#[test]
fn every_kind_of_value_is_its_flag() {
    let config = "\u{feff}label = 'y'\r\nscore = ['a', 'b']\npositive = 1\nthreshold = [-0.25, 1, inf]\nlogits = true\n\
                  no-header = false\nby = 'site'\nmin-rows = 2\ntitle = '--top'";
    let flags = "--label y --score a --score b --positive 1 --threshold -0.25 --threshold 1 --threshold inf --logits \
                 --by site --min-rows 2 --title=--top";
    assert_eq!(report(config, "eval", "--config flags.toml"), report("", "eval", flags));
}

#[test]
fn it_can_hold_flags_that_are_required() {
    for (command, config, flags) in [
        ("compare", "baseline = 'a'\ncandidate = 'b'", "--baseline a --candidate b"),
        ("threshold", "score = 'a'\nmaximize = 'f1'", "--score a --maximize f1"),
        ("curve roc", "score = 'a'\npoints = 3", "--score a --points 3"),
    ] {
        let from_file = report(config, command, "--label y --config=flags.toml");
        assert_eq!(from_file, report("", command, &format!("--label y {flags}")), "{command}");
    }
}

#[test]
fn the_command_line_wins_but_the_gates_of_both_apply() {
    let config = "label = 'y'\nscore = ['a']\nformat = 'csv'\nrequire = ['rows>4']";
    let output = run_with(config, "eval --config flags.toml --score b --require rows>1 --format json -- -");
    let report: Value = serde_json::from_str(printed(&output, 1)).unwrap();
    let [result] = &report["results"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(result["score"], "b");
    assert_eq!([&result["gates"][0]["passed"], &result["gates"][1]["passed"]], [false, true]);
}

#[test]
fn a_faulty_file_is_refused_by_name() {
    for (config, word) in [
        ("min_rows = 3", "min-rows"),
        ("candidate = 'b'", "candidate"),
        ("config = 'other.toml'", "config"),
        ("logits = 'yes'", "true or false"),
        ("[require]\nroc_auc = 0.8", "require"),
        ("beta = 2\nrequire = [", "line 2"),
    ] {
        assert_refused(
            &run_with(config, "eval - --label y --score a --config flags.toml"),
            &["flags.toml", word],
        );
    }
    assert_refused(&run_with("", "eval - --config absent.toml"), &["absent.toml"]);
}
