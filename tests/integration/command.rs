//! Runs the `bineval` binary that was built beside these tests.
//!
//! A `line` is split at spaces, so an argument that holds one must go through [`run`].

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub(crate) fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

pub(crate) fn bineval(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bineval"));
    command.current_dir(folder).args(words(line));
    command
}

pub(crate) fn run(folder: &Path, arguments: &[&str], input: &[u8]) -> Output {
    let mut command = bineval(folder, "");
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command that refuses its input may stop reading it.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    })
}

pub(crate) fn run_line(folder: &Path, line: &str, input: &[u8]) -> Output {
    run(folder, &words(line), input)
}

/// For a line that names no file.
pub(crate) fn run_on_text(line: &str, input: &str) -> Output {
    run_line(Path::new("."), line, input.as_bytes())
}

pub(crate) fn run_into_closed_pipe(folder: &Path, line: &str) -> Output {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    bineval(folder, line).stdout(writer).output().unwrap()
}

/// A write past the limit on a file's size fails as it would on a full disk.
#[cfg(unix)]
pub(crate) fn run_with_file_limit(folder: &Path, line: &str, blocks: u32) -> Output {
    run_with_limit(folder, line, &format!("-f {blocks}"))
}

/// `limit` is the arguments of the shell's `ulimit`.
#[cfg(unix)]
pub(crate) fn run_with_limit(folder: &Path, line: &str, limit: &str) -> Output {
    let script = format!(r#"ulimit {limit}; exec "$@""#);
    let limited = bineval(folder, line);
    let mut shell = Command::new("sh");
    shell.current_dir(folder).args(["-c", script.as_str(), "sh"]);
    shell.arg(limited.get_program()).args(limited.get_args()).output().unwrap()
}

/// Where each file that a running command has open is, named or not, and its size.
#[cfg(target_os = "linux")]
pub(crate) fn open_files(child: &std::process::Child) -> Vec<(std::path::PathBuf, u64)> {
    let links = std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
    let files: Vec<_> = links
        .filter_map(|link| Some((link.path().read_link().ok()?, link.path().metadata().ok()?.len())))
        .collect();
    assert!(!files.is_empty(), "the command has ended");
    files
}

/// Standard output, once the exit status is seen to be `status`.
#[track_caller]
pub(crate) fn printed(output: &Output, status: i32) -> &str {
    assert_eq!(output.status.code(), Some(status), "{}", complaints(output));
    str::from_utf8(&output.stdout).unwrap()
}

pub(crate) fn complaints(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}

/// Each line with its runs of spaces cut to one.
pub(crate) fn squeezed(text: &str) -> Vec<String> {
    text.lines().map(|line| words(line).join(" ")).collect()
}

#[track_caller]
pub(crate) fn json(output: &Output) -> Value {
    serde_json::from_str(printed(output, 0)).unwrap()
}

/// Asserts exit 2, nothing on standard output, and each of `words` in the message.
#[track_caller]
pub(crate) fn assert_refused(output: &Output, words: &[&str]) {
    let message = complaints(output);
    assert_eq!(printed(output, 2), "", "there is output after an error");
    assert!(!message.contains("panicked"), "{message}");
    for word in words {
        assert!(message.contains(word), "{word:?} is not in: {message}");
    }
}
