//! Replacing a state: no other writer's rows, no permissions and no temporary file are lost or left.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Once;

use bineval::{Files, Options, evaluate_files};
use bineval_tests::refusal::assert_error;

use super::{eval, names_in};
use crate::command::json;

const ROW: &[u8] = b"y,s\n1,0.5\n";

fn add_a_row(folder: &Path) {
    let total = if folder.join("total").exists() { "total" } else { "" };
    json(&eval(folder, &format!("{total} - --label y --score s --save-state total"), ROW));
}

#[test]
fn of_two_runs_that_add_to_one_total_the_slower_fails() {
    for earlier_rows in [0, 1] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().to_owned();
        (0..earlier_rows).for_each(|_| add_a_row(&path));
        fs::write(path.join("day.csv"), ROW).unwrap();

        let (faster, its_folder) = (Once::new(), path.clone());
        let files = Files::new([path.join("day.csv")]).label("y").score("s").save_state(path.join("total"));
        let files = files.on_progress(move |_| faster.call_once(|| add_a_row(&its_folder)));
        assert_error(evaluate_files(&files, &Options::new()), &["total", "another run"]);
        assert_eq!(json(&eval(&path, "total", b""))["rows"], earlier_rows + 1);
        assert_eq!(names_in(&path), ["day.csv", "total"]);
    }
}

#[test]
fn every_run_that_succeeds_is_in_the_total() {
    let folder = tempfile::tempdir().unwrap();
    add_a_row(folder.path());
    let add = || eval(folder.path(), "total - --label y --score s --save-state total", ROW).status.success();
    let added: usize = std::thread::scope(|scope| {
        let writers = [(); 4].map(|()| scope.spawn(|| (0..10).filter(|_| add()).count()));
        writers.into_iter().map(|writer| writer.join().unwrap()).sum()
    });
    assert!(added > 0);
    assert_eq!(json(&eval(folder.path(), "total", b""))["rows"], 1 + added);
}

#[test]
fn a_replaced_state_keeps_its_permissions() {
    let folder = tempfile::tempdir().unwrap();
    let total = folder.path().join("total");
    add_a_row(folder.path());
    for mode in [0o600, 0o664] {
        fs::set_permissions(&total, Permissions::from_mode(mode)).unwrap();
        add_a_row(folder.path());
        assert_eq!(total.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_during_a_write_leaves_no_file() {
    use std::os::unix::process::ExitStatusExt;

    for (name, number) in [("TERM", 15), ("KILL", 9)] {
        let folder = tempfile::tempdir().unwrap();
        let mut child =
            crate::command::bineval(folder.path(), "generate rows.csv --rows 1e12").spawn().unwrap();
        let open_files = || crate::command::open_files(&child).into_iter();
        let place = folder.path().canonicalize().unwrap();
        while !open_files().any(|(target, bytes)| target.starts_with(&place) && bytes > 0) {
            std::thread::yield_now();
        }
        let kill = format!("kill -{name} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(names_in(folder.path()), [""; 0]);
    }
}
