//! The defaults fit the machine: its disks, its limits and its cores.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::command::{bineval, json, open_files, run_line, run_with_limit};

/// Starts the command, and feeds it rows until `is_ready`.
fn feeding(command: &mut Command, is_ready: impl Fn(&Child) -> bool) -> Child {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let rows: String = (0..200_000).map(|row| format!("{},0.{row}1\n", row % 2)).collect();
    child.stdin.as_mut().unwrap().write_all(b"y,s\n").unwrap();
    let became_ready = (0..100).any(|_| {
        child.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
        is_ready(&child)
    });
    assert!(became_ready);
    child
}

fn finish(mut child: Child) {
    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());
}

fn is_in_ram(folder: &str) -> bool {
    let output = Command::new("stat").args(["--file-system", "--format=%T", folder]).output().unwrap();
    output.stdout == b"tmpfs\n"
}

#[test]
fn a_temporary_folder_in_ram_is_not_spilled_to() {
    if !is_in_ram("/dev/shm") || is_in_ram("/var/tmp") {
        return crate::skip("there is not one folder in RAM and one on disk");
    }
    let mut command = bineval(Path::new("."), "eval - --label y --score s --memory 100K");
    let is_in = |child: &Child, folder| open_files(child).iter().any(|(file, _)| file.starts_with(folder));
    let child = feeding(command.env("TMPDIR", "/dev/shm"), |child| is_in(child, "/var/tmp"));
    assert!(!is_in(&child, "/dev/shm"));
    finish(child);
}

#[test]
fn there_are_never_more_workers_than_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    for (flags, variable) in [("--threads 4096", "0"), ("--memory 1T", "4096")] {
        let mut command = bineval(Path::new("."), &format!("eval - --label y --score s {flags}"));
        let child = feeding(command.env("RAYON_NUM_THREADS", variable), |_| true);
        let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count();
        assert!(threads <= cores + 1, "{threads} threads with {flags}");
        finish(child);
    }
}

#[test]
fn the_default_budget_keeps_within_a_limit_on_address_space() {
    let folder = tempfile::tempdir().unwrap();
    assert!(run_line(folder.path(), "generate rows --rows 1e7 --dtype f64", b"").status.success());
    // In memory, these rows take well over the limit.
    let line = "eval rows rows rows rows rows rows --allow-repeats --label label --score score --format json";
    let report = json(&run_with_limit(folder.path(), line, "-v 400000"));
    assert_eq!(report["rows"], 60_000_000);
    assert_eq!(
        report["results"][0]["thresholds"],
        json(&run_line(folder.path(), line, b""))["results"][0]["thresholds"]
    );
}
