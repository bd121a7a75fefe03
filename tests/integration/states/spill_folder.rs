//! The spill folder stays empty however a run ends, and a failure to write there is never a result.

use std::process::Command;

use bineval::Options;
use bineval_tests::check::{accumulate, update};
use bineval_tests::data::Rows;
use bineval_tests::shapes::Shape;

use super::{assert_results, csv, eval, names_in};
use crate::command::{assert_refused, bineval, run_with_file_limit};

const SPILLING: &str = "--label y --score s --memory 100K --spill-dir .";

fn rows() -> Rows {
    Rows::draw(Shape::OnePage, 30_000, 1)
}

#[test]
fn nothing_is_left_after_success_or_an_error() {
    let (folder, text) = (tempfile::tempdir().unwrap(), csv(&rows()));
    assert_results(&eval(folder.path(), &format!("- {SPILLING}"), text.as_bytes()), &[&[rows()]]);
    assert_eq!(names_in(folder.path()), [""; 0]);

    let inputs = tempfile::tempdir().unwrap();
    std::fs::write(inputs.path().join("1.csv"), text).unwrap();
    std::fs::write(inputs.path().join("2.csv"), "y,s\ntrue,oops\n").unwrap();
    let output = bineval(folder.path(), &format!("eval {SPILLING}")).arg(inputs.path()).output().unwrap();
    assert_refused(&output, &["oops"]);
    assert_eq!(names_in(folder.path()), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_is_visible_during_a_run_or_after_a_kill() {
    use std::io::Write;
    use std::process::Stdio;

    use crate::command::open_files;

    let (folder, text) = (tempfile::tempdir().unwrap(), csv(&rows()));
    let mut command = bineval(folder.path(), &format!("eval - --save-state week {SPILLING}"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let place = folder.path().canonicalize().unwrap();
    let has_spilled =
        || open_files(&child).iter().any(|(target, bytes)| target.starts_with(&place) && *bytes > 0);
    let (header, lines) = text.split_at(text.find('\n').unwrap() + 1);
    stdin.write_all(header.as_bytes()).unwrap();
    let spilled = (0..200).any(|_| stdin.write_all(lines.as_bytes()).is_ok() && has_spilled());
    let during = names_in(folder.path());
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None, "the run ended by itself");
    assert!(spilled);
    assert_eq!(during, [""; 0]);
    assert_eq!(names_in(folder.path()), [""; 0]);
}

#[test]
fn an_unusable_folder_is_refused_even_if_the_rows_would_fit() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rows.csv"), "y,s\n0,0.1\n1,0.7\n").unwrap();
    for place in ["absent", "rows.csv"] {
        let output = eval(folder.path(), &format!("rows.csv --label y --score s --spill-dir {place}"), b"");
        assert_refused(&output, &[&format!("cannot spill to {place}"), "--spill-dir"]);
    }
}

#[test]
fn a_failing_write_is_a_clear_error_and_keeps_the_old_state() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rows.csv"), csv(&rows())).unwrap();
    assert!(eval(folder.path(), "- --label y --score s --save-state old", b"y,s\n1,0.5\n").status.success());
    let old = std::fs::read(folder.path().join("old")).unwrap();
    for (flags, words) in [
        (SPILLING, &["cannot spill to", "Free space", "--memory"][..]),
        ("--label y --score s", &["cannot save old"]),
    ] {
        let line = format!("eval rows.csv --save-state old {flags}");
        assert_refused(&run_with_file_limit(folder.path(), &line, 8), words);
        assert_eq!(names_in(folder.path()), ["old", "rows.csv"]);
        assert_eq!(std::fs::read(folder.path().join("old")).unwrap(), old);
    }
}

/// Runs itself again in a process whose temporary folder does not exist yet.
#[test]
fn an_accumulator_whose_spill_failed_keeps_failing() {
    const MARKER: &str = "BINEVAL_TEST_ABSENT_TMPDIR";
    if std::env::var_os(MARKER).is_none() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg("an_accumulator_whose_spill_failed_keeps_failing");
        let output = command.env(MARKER, "1").env("TMPDIR", folder.path().join("late")).output().unwrap();
        let log = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && log.contains("1 passed"), "{log}");
        return;
    }
    let mut sound = accumulate(&[rows()], &Options::new());
    let [mut counting, mut merging] = [(); 2].map(|()| accumulate(&[], &Options::new().memory(10_000)));
    let firsts = [update(&mut counting, &rows()), merging.merge(&mut sound)];
    std::fs::create_dir(std::env::temp_dir()).unwrap();

    for (mut failed, first) in [counting, merging].into_iter().zip(firsts) {
        let message = first.unwrap_err().to_string();
        assert!(message.contains("cannot spill to"), "{message}");
        let later = [
            update(&mut failed, &rows()),
            failed.report().map(drop),
            failed.save(Vec::new()),
            failed.merge(&mut sound),
            failed.merge(&mut accumulate(&[], &Options::new())),
            sound.merge(&mut failed),
        ];
        for (call, outcome) in later.into_iter().enumerate() {
            assert_eq!(outcome.map_err(|error| error.to_string()), Err(message.clone()), "call {call}");
        }
    }
    assert_eq!(sound.report().unwrap().rows, 30_000, "the other side of a failed merge is still sound");
}
