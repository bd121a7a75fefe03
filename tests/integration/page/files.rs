//! Where a page or a plot may be written, and what else the command does.

use std::fs;
use std::path::Path;
use std::process::Output;

use tempfile::TempDir;

use crate::command::{assert_refused, run_line};

const DATA: &str = "y,a,b\n1,0.9,0.8\n0,0.2,0.3\n1,0.4,0.7\n0,0.5,0.1\n";
const COMMANDS: [(&str, &str); 3] = [
    ("eval --score a", "--html"),
    ("compare --baseline a --candidate b", "--html"),
    ("curve roc --score a", "--plot"),
];

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("data/rows"), DATA).unwrap();
    folder
}

fn run_labelled(folder: &Path, line: &str) -> Output {
    run_line(folder, &format!("{line} --label y"), b"")
}

#[test]
fn the_report_is_printed_as_usual_and_an_earlier_picture_is_replaced() {
    let folder = folder();
    for (command, flag) in COMMANDS {
        fs::write(folder.path().join("out"), "<svg/>").unwrap();
        let drawing = run_labelled(folder.path(), &format!("{command} data {flag} out"));
        assert_eq!(drawing.status.code(), Some(0));
        assert_eq!(drawing.stdout, run_labelled(folder.path(), &format!("{command} data")).stdout);
        assert!(fs::read_to_string(folder.path().join("out")).unwrap().contains("ROC curve"));
    }
}

#[test]
fn a_bad_path_is_refused_before_the_read() {
    let folder = folder();
    for (command, flag) in COMMANDS {
        for (input, path, reason) in [
            ("data", "nowhere/out", "nowhere/out"),
            ("data", "-", "name a file"),
            ("data/rows", "data", "not a regular file"),
            ("data", "data/out", "inside an input folder"),
            ("data/rows", "./data/rows", "one of the inputs"),
            ("data/r*", "data/rows", "neither HTML nor SVG"),
        ] {
            // Reading would fail on the column first.
            let line = format!("{command} {input} --weight absent {flag} {path}");
            assert_refused(&run_labelled(folder.path(), &line), &["cannot write", reason]);
        }
    }
    assert_refused(
        &run_labelled(folder.path(), "eval data --score a --save-state out --html out"),
        &["--save-state"],
    );
    assert_refused(&run_labelled(folder.path(), "curve roc data --score a --plot out.png"), &["SVG"]);
    assert_eq!(fs::read_to_string(folder.path().join("data/rows")).unwrap(), DATA);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_failed_read_leaves_the_earlier_picture() {
    let folder = folder();
    fs::write(folder.path().join("out"), "<svg/>").unwrap();
    for (command, flag) in COMMANDS {
        assert_refused(
            &run_labelled(folder.path(), &format!("{command} data --weight absent {flag} out")),
            &["absent"],
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), "<svg/>");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_failed_write_prints_no_report_and_leaves_no_file() {
    let folder = folder();
    for (command, flag) in COMMANDS {
        let line = format!("{command} data --label y {flag} out");
        assert_refused(&crate::command::run_with_file_limit(folder.path(), &line, 1), &["cannot write out"]);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
