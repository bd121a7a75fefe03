//! Version-1 states, which every later release must open and merge.

use bineval_tests::{Settings, compare};

use super::eval;
use crate::command::json;
use crate::metrics::check::{assert_bounded, expected};
use crate::metrics::data::Rows;
use crate::paths::{in_fixtures, state_fixture};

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

fn assert_every_state_matches(with_fresh_rows: bool) {
    let source = String::from_utf8(state_fixture("rows.csv")).unwrap();
    for (name, flags) in STATES {
        let fresh = if with_fresh_rows {
            format!("rows.csv --label y --missing drop {flags}")
        } else {
            String::new()
        };
        let report = json(&eval(&in_fixtures("states"), &format!("{name}.state {fresh}"), b""));
        let copies = 1 + usize::from(with_fresh_rows);
        assert_eq!(report["rows_dropped"], copies, "{name}");

        let is_binned = flags.contains("binned");
        let thresholds = if is_binned { vec![0.5, 0.1] } else { Vec::new() };
        let settings = Settings { thresholds, logits: flags.contains("--logits"), ..Settings::default() };
        for (index, score) in
            flags.split("--score ").skip(1).flat_map(|rest| rest.split(' ').next()).enumerate()
        {
            let rows = Rows::from_csv(&source, score, flags.contains("--weight").then_some("w"));
            let batches = [rows.clone().narrowed(name == "float32"), rows];
            let (found, expected) = (&report["results"][index], expected(&batches[..copies], &settings));
            assert_eq!(found["score"], score, "{name}");
            match is_binned {
                true => assert_bounded(found, &expected, name),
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
    for (name, flags) in STATES.into_iter().filter(|(_, flags)| flags.contains("binned")) {
        let fresh = results(&format!("rows.csv --label y --missing drop {flags}"));
        assert_eq!(compare(&fresh, &results(&format!("{name}.state"))), Ok(()), "{name}");
    }
}
