//! States of each format, which every later release must open and merge.

use bineval_oracle::{Settings, compare};
use bineval_tests::check::{assert_bounded, expected};
use bineval_tests::data::Rows;
use bineval_tests::paths::{in_fixtures, state_fixture};

use super::eval;
use crate::command::{assert_refused, json};

/// Each state, with the flags that counted `rows.csv` into it.
const STATES: [(&str, &str); 7] = [
    ("float32", "--score p"),
    ("float64", "--score p"),
    ("weighted", "--score p --weight w"),
    ("logits", "--score logit --logits"),
    ("two-scores", "--score p --score q"),
    ("binned", "--score p --method binned --threshold 0.5 --threshold 0.1"),
    ("binned-weighted", "--score logit --logits --weight w --method binned --threshold 0.5 --threshold 0.1"),
];

/// The files of [`STATES`] in every format, each with its flags.
fn every_state() -> impl Iterator<Item = (String, &'static str)> {
    ["", "format-2/"]
        .into_iter()
        .flat_map(|folder| STATES.map(|(name, flags)| (format!("{folder}{name}"), flags)))
}

fn assert_every_state_matches(with_fresh_rows: bool) {
    let source = String::from_utf8(state_fixture("rows.csv")).unwrap();
    for (name, flags) in every_state() {
        // From a pipe, since a state may know the file that it was counted from.
        let fresh =
            if with_fresh_rows { format!("- --label y --missing drop {flags}") } else { String::new() };
        let input = if with_fresh_rows { source.as_bytes() } else { b"" };
        let report = json(&eval(&in_fixtures("states"), &format!("{name}.state {fresh}"), input));
        let copies = 1 + usize::from(with_fresh_rows);
        assert_eq!(report["rows_dropped"], copies, "{name}");

        let is_binned = flags.contains("binned");
        let thresholds = if is_binned { vec![0.5, 0.1] } else { Vec::new() };
        let settings = Settings { thresholds, logits: flags.contains("--logits"), ..Settings::default() };
        for (index, score) in
            flags.split("--score ").skip(1).flat_map(|rest| rest.split(' ').next()).enumerate()
        {
            let rows = Rows::from_csv(&source, score, flags.contains("--weight").then_some("w"));
            let batches = [rows.clone().narrowed(name.ends_with("float32")), rows];
            let (found, expected) = (&report["results"][index], expected(&batches[..copies], &settings));
            assert_eq!(found["score"], score, "{name}");
            match is_binned {
                true => assert_bounded(found, &expected, &name),
                false => assert_eq!(expected.compare(found), Ok(()), "{name}"),
            }
        }
    }
}

#[test]
fn each_gives_the_answer_of_its_source_rows() {
    assert_every_state_matches(false);
}

#[test]
fn each_merges_with_fresh_rows() {
    assert_every_state_matches(true);
}

#[test]
fn binned_ones_have_the_bins_of_a_fresh_run() {
    let results = |arguments: &str| json(&eval(&in_fixtures("states"), arguments, b""))["results"].take();
    for (name, flags) in every_state().filter(|(_, flags)| flags.contains("binned")) {
        let fresh = results(&format!("rows.csv --label y --missing drop {flags}"));
        assert_eq!(compare(&fresh, &results(&format!("{name}.state"))), Ok(()), "{name}");
    }
}

#[test]
fn format_2_keeps_the_positive_class() {
    let folder = in_fixtures("states");
    let state = json(&eval(&folder, "format-2/chosen-rows.state", b""));
    let fresh =
        json(&eval(&folder, "rows.csv --label y --missing drop --score p --positive 0 --where w>=1", b""));
    assert_eq!(compare(&fresh["results"], &state["results"]), Ok(()));
    assert_eq!(state["run"]["positive"], "0");
    assert_refused(&eval(&folder, "format-2/chosen-rows.state format-2/piped.state", b""), &["positive"]);
}

#[test]
fn format_2_keeps_its_sources() {
    for name in ["piped", "float64", "chosen-rows"] {
        let name = format!("format-2/{name}.state");
        let copy_on_a_pipe = state_fixture(&name);
        assert_refused(
            &eval(&in_fixtures("states"), &format!("{name} -"), &copy_on_a_pipe),
            &["--allow-repeats"],
        );
    }
}

#[test]
fn format_2_keeps_periods_bands_and_negated_scores() {
    let folder = in_fixtures("states");
    let results = |arguments: &str, input: &[u8]| json(&eval(&folder, arguments, input))["results"].take();
    let rows = state_fixture("timed-rows.csv");
    let cases = [
        ("periods-and-bands", "--by week(t),bins(n,20,100) --by hour(t)"),
        ("lower-is-positive", "--lower-is-positive p"),
        ("binned-lower-is-positive", "--lower-is-positive p --method binned --threshold 0.25"),
    ];
    for (name, flags) in cases {
        let (state, flags) = (format!("format-2/{name}.state"), format!("--label y --score p {flags}"));
        assert_eq!(compare(&results(&format!("- {flags}"), &rows), &results(&state, b"")), Ok(()), "{name}");
        let twice = results(&format!("timed-rows.csv - {flags}"), &rows);
        assert_eq!(compare(&twice, &results(&format!("{state} - {flags}"), &rows)), Ok(()), "{name}");
    }
}

#[test]
fn only_an_exact_state_can_be_negated_as_it_is_read() {
    let run = |arguments: &str| eval(&in_fixtures("states"), arguments, b"");
    let fresh = json(&run("rows.csv --label y --missing drop --score p --lower-is-positive p"));
    let saved = json(&run("format-2/float64.state --lower-is-positive p"));
    assert_eq!(compare(&fresh["results"], &saved["results"]), Ok(()));
    for arguments in [
        "format-2/binned.state --lower-is-positive p",
        "format-2/lower-is-positive.state --label y --score p",
    ] {
        assert_refused(&run(arguments), &["--lower-is-positive"]);
    }
}
