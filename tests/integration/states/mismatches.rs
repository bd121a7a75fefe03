//! States and runs that do not belong together are refused, with the difference named.

use bineval::{Accumulator, Method, Options};
use bineval_tests::check::accumulate;
use bineval_tests::data::Rows;
use bineval_tests::paths::{in_fixtures, state_fixture};
use bineval_tests::refusal::assert_error;

use super::{eval, saved};
use crate::command::{assert_refused, json};

#[track_caller]
fn assert_named(arguments: &str, words: &[&str]) {
    assert_refused(&eval(&in_fixtures("states"), arguments, b""), words);
}

#[test]
fn two_states_that_differ_are_refused_in_either_order() {
    let folder = in_fixtures("states");
    let rows = [Rows::new([(true, 0.5)])];
    let logits = saved(&mut accumulate(&rows, &Options::new().logits(true)).named("p"));
    for (other, words) in [
        (state_fixture("two-scores.state"), [r#"["p"]"#, r#"["p", "q"]"#]),
        (logits, ["logits", "probabilities"]),
        (state_fixture("weighted.state"), ["--weight", "unweighted"]),
        (state_fixture("binned.state"), ["--method binned", "--method exact"]),
    ] {
        assert_refused(&eval(&folder, "float64.state -", &other), &words);
        assert_refused(&eval(&folder, "- float64.state", &other), &words);
    }
}

#[test]
fn a_state_that_differs_from_the_flags_is_refused() {
    assert_named("float64.state --score q", &["float64.state", r#"["p"]"#, r#"["q"]"#]);
    assert_named("float64.state --logits", &["logits", "probabilities"]);
    assert_named("float64.state --weight w", &["--weight", "unweighted"]);
    assert_named("float64.state --method binned", &["--method binned", "--method exact"]);
    assert_named("binned.state --method exact", &["--method binned", "--method exact"]);
}

#[test]
fn a_state_does_not_decide_how_data_files_are_read() {
    let data = "rows.csv --label y --missing drop";
    assert_named(&format!("logits.state {data} --score logit"), &["logits.state", "--logits"]);
    assert_named(&format!("weighted.state {data} --score p"), &["weighted.state", "--weight"]);
    assert_named(&format!("binned.state {data} --score p"), &["binned.state", "--method binned"]);
    assert_named("float64.state rows.csv", &["rows.csv", "--label"]);
}

#[test]
fn a_binned_state_gives_only_the_thresholds_it_was_saved_with() {
    assert_named("binned.state --threshold 0.3", &["binned.state", "0.3 is not one of them"]);
    let thresholds =
        |arguments| json(&eval(&in_fixtures("states"), arguments, b""))["results"][0]["thresholds"].take();
    assert_eq!(thresholds("binned.state --threshold 0.1")[0], thresholds("binned.state")[1]);
}

#[test]
fn a_state_cannot_be_filtered() {
    assert_named("float64.state --where y=1", &["float64.state", "--where", "saved state"]);
}

#[test]
fn a_refused_merge_names_the_difference_and_changes_nothing() {
    let rows = [Rows::new([(false, 0.1), (true, 0.7)])];
    let weighted = [Rows { weights: Some(vec![1.0, 2.0]), ..rows[0].clone() }];
    let (exact, binned) = (Options::new(), Options::new().method(Method::Binned));
    for (options, mut other, word) in [
        (&exact, accumulate(&rows, &exact).named("rival"), "rival"),
        (&exact, accumulate(&rows, &Options::new().logits(true)), "logits"),
        (&exact, accumulate(&weighted, &exact), "unweighted"),
        (&exact, accumulate(&rows, &binned), "Method::Binned"),
        (&binned, accumulate(&rows, &binned.clone().threshold(0.3)), "thresholds"),
    ] {
        let mut ours = accumulate(&rows, options);
        let before = saved(&mut ours);
        assert_error(ours.merge(&mut other), &[word]);
        assert_eq!(saved(&mut ours), before);
    }
}

#[test]
fn an_accumulator_of_two_scores_has_no_single_result() {
    let state = state_fixture("two-scores.state");
    let mut loaded = Accumulator::load(state.as_slice(), &Options::new()).unwrap();
    assert_error(loaded.report(), &[r#"["p", "q"]"#]);
    assert_error(loaded.update(&[true], &[0.5]), &[r#"["p", "q"]"#]);
    assert_eq!(loaded.evaluate(&Options::new()).unwrap().results.len(), 2);
}
