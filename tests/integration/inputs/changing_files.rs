//! A file that changes while it is read gives no report.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Once;

use bineval::{Files, Options, evaluate_files};
use bineval_tests::refusal::assert_error;

const HEADER: &str = "y,s\n";
const LINE: &str = "1,0.5000000000\n";
/// Several blocks, so that most of the file is unread when the first rows are counted.
const ROWS: usize = 400_000;

/// Makes the change as soon as the first rows of `first` have been counted.
fn assert_refused_after(change: fn(&Path), changed: &str) {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["first", "second"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| fs::write(path, HEADER.to_owned() + &LINE.repeat(ROWS)).unwrap());
    let (once, target) = (Once::new(), folder.path().join(changed));
    let files =
        Files::new(paths).label("y").score("s").on_progress(move |_| once.call_once(|| change(&target)));
    assert_error(evaluate_files(&files, &Options::new().threads(1)), &[changed, "changed while"]);
}

#[test]
fn cut_between_two_rows() {
    let cut = |path: &Path| {
        let len = HEADER.len() + LINE.len() * ROWS / 2;
        File::options().write(true).open(path).unwrap().set_len(len as u64).unwrap();
    };
    assert_refused_after(cut, "first");
    assert_refused_after(cut, "second");
}

#[test]
fn written_anew_in_place() {
    assert_refused_after(
        |path| fs::write(path, HEADER.to_owned() + &"0,0.25\n".repeat(3 * ROWS)).unwrap(),
        "first",
    );
}

#[test]
#[cfg(unix)]
fn replaced_by_a_file_of_the_same_size_or_removed() {
    let replace = |path: &Path| {
        fs::write(path.with_extension("new"), HEADER.to_owned() + &LINE.replace('1', "0").repeat(ROWS))
            .unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
    };
    assert_refused_after(replace, "second");
    assert_refused_after(|path| fs::remove_file(path).unwrap(), "second");
}
