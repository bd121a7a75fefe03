//! Which files a folder or a glob stands for: each once, and none that a table may have replaced.

use super::{ROWS, assert_rows, csv, eval_in, folder_of};
use crate::command::assert_refused;

#[test]
fn names_are_hidden_as_spark_hides_them() {
    let folder = folder_of(&[
        ("out/_day=1/part", csv().into()),
        ("out/_day=2/part", csv().into()),
        ("out/_day=2/next._COPYING_", csv().into()),
        ("out/_day=2/_note=1", b"not data".into()),
        ("out/.stage=1/part", csv().into()),
    ]);
    for input in ["out", "out/*", "out/*/*", "out/**", "out/_day=*/", "**/part"] {
        assert_rows(&eval_in(folder.path(), &[input], b""), &ROWS.repeat(2));
    }
    assert_rows(&eval_in(folder.path(), &["out", "--where", "_day in 2,3"], b""), &ROWS);
    assert_rows(&eval_in(folder.path(), &["out/.st*/*"], b""), &ROWS);
}

#[test]
fn a_file_that_is_reached_twice_is_refused_unless_that_is_allowed() {
    let folder = folder_of(&[("out/a", csv().into()), ("copy", csv().into())]);
    std::fs::hard_link(folder.path().join("out/a"), folder.path().join("linked")).unwrap();
    let mut others = vec!["out/a", "./out/../out/a", "out/*"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("out", folder.path().join("latest")).unwrap();
        others.extend(["latest", "linked"]);
    }
    for other in others {
        let name = other.trim_end_matches('*');
        assert_refused(&eval_in(folder.path(), &["out", other], b""), &["out/a", name, "--allow-repeats"]);
        assert_rows(&eval_in(folder.path(), &["out", other, "--allow-repeats"], b""), &ROWS.repeat(2));
    }
    assert_rows(&eval_in(folder.path(), &["out", "copy"], b""), &ROWS.repeat(2));
}

#[test]
#[cfg(unix)]
fn a_loop_of_links_is_refused_and_a_broken_link_matters_only_if_it_matches() {
    use std::os::unix::fs::symlink;
    let folder = folder_of(&[("out/day/a.csv", csv().into())]);
    symlink("absent", folder.path().join("out/broken")).unwrap();
    symlink("..", folder.path().join("out/day/.up")).unwrap();
    assert_rows(&eval_in(folder.path(), &["out/**/*.csv"], b""), &ROWS);
    assert_refused(&eval_in(folder.path(), &["out/*"], b""), &["broken"]);

    std::fs::remove_file(folder.path().join("out/broken")).unwrap();
    symlink("..", folder.path().join("out/day/up")).unwrap();
    for input in ["out", "out/**/*.csv"] {
        assert_refused(&eval_in(folder.path(), &[input], b""), &["loop", "out/day/up"]);
    }
}

#[test]
fn a_table_whose_log_cannot_be_obeyed_is_refused_from_anywhere_around_or_inside_it() {
    for (log, format) in [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("_spark_metadata/0", "Spark"),
        ("metadata/00001-a1.metadata.json", "Iceberg"),
    ] {
        let folder = folder_of(&[
            (&format!("lake/clicks/{log}"), b"{}".into()),
            ("lake/clicks/day=1/old", csv().into()),
            ("lake/clicks/day=1/new", csv().into()),
        ]);
        for inputs in [
            &["lake"][..],
            &["lake/clicks"],
            &["lake/clicks/day=1"],
            &["lake/*/*/*"],
            &["lake/clicks/day=1/old", "lake/clicks/day=1/new"],
        ] {
            assert_refused(
                &eval_in(folder.path(), inputs, b""),
                &[format, "lake/clicks", "--ignore-table-log"],
            );
            let ignoring = [inputs, &["--ignore-table-log"]].concat();
            assert_rows(&eval_in(folder.path(), &ignoring, b""), &ROWS.repeat(2));
        }
        assert_refused(&eval_in(&folder.path().join("lake/clicks/day=1"), &["."], b""), &[format]);
        assert_rows(&eval_in(folder.path(), &["lake/clicks/day=1/new"], b""), &ROWS);
    }
}

#[test]
fn a_folder_called_metadata_is_no_table() {
    let folder = folder_of(&[("metadata/model.metadata.json", b"{}".into()), ("data/a", csv().into())]);
    assert_rows(&eval_in(folder.path(), &["data"], b""), &ROWS);
}

#[test]
fn an_unfinished_upload_that_a_shell_names_is_refused() {
    let folder = folder_of(&[("a", csv().into()), ("b._COPYING_", csv().into())]);
    assert_refused(&eval_in(folder.path(), &["a", "b._COPYING_"], b""), &["b._COPYING_", "not finished"]);
    assert_rows(&eval_in(folder.path(), &["b._COPYING_"], b""), &ROWS);
}

#[cfg(unix)]
#[test]
fn a_table_whose_files_are_links_is_refused() {
    let folder = folder_of(&[("lake/t/_delta_log/0.json", b"{}".into()), ("store/1", csv().into())]);
    std::os::unix::fs::symlink("../../store/1", folder.path().join("lake/t/part")).unwrap();
    for input in ["lake", "lake/t/p*"] {
        assert_refused(&eval_in(folder.path(), &[input], b""), &["Delta"]);
    }
}
