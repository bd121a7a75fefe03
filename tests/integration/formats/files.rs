//! `--output`: what is written, and what is refused before any row is read.

use std::fs;
use std::process::Output;

use tempfile::TempDir;

use super::{COMPARE, CURVE, EVAL, ROWS};
use crate::command::{assert_refused, printed, run_line};

const THRESHOLD: &str = "threshold - --label y --score old --maximize f1";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("data/rows.csv"), ROWS).unwrap();
    folder
}

fn run(folder: &TempDir, command: &str, input: &str, flags: &str) -> Output {
    run_line(folder.path(), &format!("{} {flags}", command.replace(" - ", &format!(" {input} "))), b"")
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn one_read_writes_every_format_and_can_be_run_again() {
    for (command, others) in [
        (&*format!("{EVAL} --require-slices roc_auc>0.9 --title T"), "r.html r.xml r.metrics.json"),
        (COMPARE, "r.HTML r.xml r.metrics.json"),
        (THRESHOLD, "r.xml r.metrics.json"),
        (CURVE, "r.svg"),
    ] {
        let folder = folder();
        let status = i32::from(command.contains("--require"));
        let report = |flags: &str| {
            printed(&run(&folder, command, "data", &format!("--by device {flags}")), status).to_owned()
        };
        let names = Vec::from_iter(others.split(' ').chain(["r.json", "r.csv", "r.md"]));
        for _ in 0..2 {
            assert_eq!(report(&format!("--output {}", names.join(" --output "))), report(""));
        }
        for (name, format) in [("r.json", "json"), ("r.csv", "csv"), ("r.md", "markdown")] {
            assert_eq!(read(&folder, name), report(&format!("--format {format}")), "{command}");
        }
        assert!(names.iter().all(|name| read(&folder, name).contains("desk") || name.ends_with("xml")));
    }
}

#[test]
fn a_bad_output_is_refused_before_the_read() {
    let folder = folder();
    for (command, input, flags, reason) in [
        (EVAL, "data", "--output r.txt", ".metrics.json"),
        (EVAL, "data", "--output -", "ending"),
        (EVAL, "data", "--output r.svg", "no .svg form"),
        (THRESHOLD, "data", "--output r.html", "no .html form"),
        (CURVE, "data", "--output r.xml", "no .xml form"),
        (CURVE, "data", "--output r.metrics.json", "no .metrics.json form"),
        (EVAL, "data", "--output nowhere/r.md", "nowhere"),
        (EVAL, "data", "--output r.md --output data/../r.md", "twice"),
        (EVAL, "data", "--output r.html --html r.html", "twice"),
        (EVAL, "data", "--output r.json --save-state r.json", "--save-state"),
        (EVAL, "data", "--output data/r.csv", "input folder"),
        (EVAL, "data/rows.csv", "--output ./data/rows.csv", "one of the inputs"),
        (EVAL, "data/*.csv", "--output data/r.csv", "glob"),
        (EVAL, "d*", "--output data/r.md", "glob"),
        (EVAL, "**/*.csv", "--output r.csv", "glob"),
        (
            "compare - --label y --score old",
            "other.csv",
            "--against data --output data/r.csv",
            "input folder",
        ),
    ] {
        // Reading would fail on the column first.
        assert_refused(
            &run(&folder, command, input, &format!("--weight absent {flags}")),
            &["cannot write", reason],
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(read(&folder, "data/rows.csv"), ROWS);
    printed(&run(&folder, EVAL, "data/*.csv", "--output data/r.md --output r.csv"), 0);
}

#[test]
fn only_a_report_of_the_same_format_is_replaced() {
    let folder = folder();
    let quoting = format!("# Notes\n\n{}", printed(&run(&folder, EVAL, "data", "--format markdown"), 0));
    for (name, text) in [
        ("a.csv", "score,threshold,rows\n0.3,0.5,1\n"),
        ("a.json", "{\"y\":1,\"score\":0.5}\n"),
        ("a.metrics.json", "{\"loss\": 0.1}\n"),
        ("a.xml", "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pytest\"/>\n"),
        ("a.md", &quoting),
        ("b.md", "### gates\nrequire = ['roc_auc>0.5']\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        assert_refused(&run(&folder, EVAL, "data", &format!("--output {name}")), &["not such a report"]);
        assert_eq!(read(&folder, name), text);
    }
}

#[cfg(unix)]
#[test]
fn a_report_that_is_an_input_is_not_replaced() {
    let folder = folder();
    let path = |name| folder.path().join(name);
    printed(&run(&folder, EVAL, "data", "--output r.csv"), 0);
    std::os::unix::fs::symlink("../r.csv", path("data/link")).unwrap();
    fs::hard_link(path("r.csv"), path("twin")).unwrap();
    for input in ["data", "data/l*", "twin"] {
        assert_refused(&run(&folder, EVAL, input, "--output r.csv"), &["one of the inputs"]);
    }
    let mut piped = crate::command::bineval(folder.path(), &format!("{EVAL} --output r.csv"));
    assert_refused(
        &piped.stdin(fs::File::open(path("r.csv")).unwrap()).output().unwrap(),
        &["one of the inputs"],
    );
}

#[cfg(unix)]
#[test]
fn if_one_file_cannot_be_written_none_is() {
    let folder = folder();
    let line = "eval data --label y --score old --output r.xml --output r.html";
    assert_refused(&crate::command::run_with_file_limit(folder.path(), line, 4), &["cannot write r.html"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
