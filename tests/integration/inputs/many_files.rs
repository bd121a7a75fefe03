//! Folders, globs, partitions and pipes.

use bineval_tests::paths::input_fixture;

use super::{ROWS, assert_rows, csv, eval_in, folder_of, gzip, ndjson, text_of};
use crate::command::assert_refused;

#[test]
fn parts_may_differ_in_format_order_and_type() {
    let folder = folder_of(&[
        ("out/part-0", input_fixture("types.parquet")),
        ("out/part-1", input_fixture("empty.parquet")),
        ("out/deep/part-2", text_of("s;y\n", "S;Y\n").into()),
        ("out/part-3", gzip(&ndjson())),
        ("out/_SUCCESS", Vec::new()),
        ("out/.part-0.crc", b"crc".into()),
        ("out/_temporary/part-4", csv().into()),
    ]);
    for input in ["out", "out/*", "out/**/part-*"] {
        let report = assert_rows(&eval_in(folder.path(), &[input], b""), &ROWS.repeat(3));
        assert_eq!(report["files"], 4);
        assert!(report["results"][0]["notes"].to_string().contains("float64"));
    }
}

#[test]
fn a_bad_part_or_input_is_named() {
    let folder =
        folder_of(&[("out/good", csv().into()), ("out/cut", input_fixture("zstd.parquet")[..100].into())]);
    assert_refused(&eval_in(folder.path(), &["out"], b""), &["cut: ", "footer"]);
    assert_refused(&eval_in(folder.path(), &["out/good", "absent"], b""), &["absent"]);
    assert_refused(&eval_in(folder.path(), &["out/*.csv"], b""), &["*.csv", "no files"]);
}

#[test]
fn partitions_are_columns_and_are_pruned_unopened() {
    let folder = folder_of(&[
        ("out/hour=9/y=1/part", b"PAR1\x15".into()),
        ("out/hour=__HIVE_DEFAULT_PARTITION__/y=1/part", b"s\n0.5\n".into()),
        ("out/hour=10/y=a%20b/part", b"s\n0.75\n".into()),
        ("out/hour=10/y=c/part", b"s\n0.5\n".into()),
    ]);
    let output = eval_in(folder.path(), &["out", "--where", "hour > 9", "--positive", "a b"], b"");
    assert_rows(&output, &[(1, 0.75), (0, 0.5)]);
}

#[test]
fn every_format_comes_through_a_pipe() {
    let folder = folder_of(&[]);
    // The second is a pipe with a name, as a shell's <(...) gives.
    for input in ["-", "/dev/stdin"].into_iter().take(if cfg!(unix) { 2 } else { 1 }) {
        for content in ["zstd.parquet", "lz4.arrow", "zstd.arrows"]
            .map(input_fixture)
            .into_iter()
            .chain([csv().into(), gzip(&ndjson())])
        {
            assert_rows(&eval_in(folder.path(), &[input], &content), &ROWS);
        }
    }
    assert_refused(&eval_in(folder.path(), &["-"], b"y,s\n1,high\n"), &["standard input, line 2"]);
    assert_refused(&eval_in(folder.path(), &["-", "-"], csv().as_bytes()), &["only once"]);
}
