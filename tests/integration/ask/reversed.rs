//! A score whose lower values are the positive ones has the figures of its negative, and thresholds on its own scale.

use bineval::{
    Accumulator, CurveKind, Files, Method, Metric, Options, evaluate, evaluate_files, find_thresholds,
    trace_curves,
};
use bineval_oracle::{Condition, Goal, Settings, compare};
use bineval_tests::check::{accumulate, assert_matches, expected, options, reloaded, update};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use serde_json::json;

use super::{tables, two_models, with_points, with_points_and_intervals};
use crate::dumps::{Dump, Format, roomy_and_cramped};

fn reversed() -> Settings {
    Settings { lower_is_positive: true, ..with_points_and_intervals() }
}

#[test]
fn a_row_on_the_threshold_is_flagged() {
    let options = Options::new().lower_is_positive("score").threshold(0.05).threshold(0.0);
    let result = evaluate(&[true, true, false, false], &[0.0f32, 0.05, 0.06, 0.9], &options).unwrap();
    let flagged = Vec::from_iter(result.thresholds.iter().map(|point| point.true_positives));
    assert_eq!((flagged, result.metric(Metric::RocAuc)), (vec![2.0, 1.0], Some(1.0)));
    assert!(result.thresholds[1].threshold.is_sign_positive() && result.metric(Metric::Brier).is_none());
}

#[test]
fn one_of_two_scores_in_eval_and_compare() {
    for (table, score) in tables().into_iter().zip(["s", "t", "t", "s"]) {
        let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["a"]).reversed(score);
        let expected = dump.expected(&with_points_and_intervals());
        for options in roomy_and_cramped(&dump.options(&with_points_and_intervals())) {
            expected.assert_evaluated(&dump.files(), &options);
        }
        dump.assert_evaluated(&Settings { logits: true, ..Settings::default() });
        dump.assert_compared(&with_points());
        let dump = dump.gauc("user");
        dump.assert_evaluated(&with_points_and_intervals());
        dump.assert_compared(&with_points());
    }
}

#[test]
fn thresholds_and_curves() {
    let constraints = vec![Condition("fpr", "<=", 0.3)];
    let recall = Goal { objective: "recall", maximize: true, constraints, costs: None };
    let cost =
        Goal { objective: "cost", maximize: false, constraints: Vec::new(), costs: Some([500.0, 1.0]) };
    let goals = [
        (recall, bineval::Goal::maximize("recall").subject_to("fpr<=0.3")),
        (cost, bineval::Goal::minimize("cost").cost_fp(500.0).cost_fn(1.0)),
    ];
    for table in tables() {
        let dump = Dump::new(table, &[Format::Parquet]).by(&["a"]).reversed("s");
        let (expected, options) = (dump.expected(&Settings::default()), dump.options(&Settings::default()));
        for (goal, asked) in &goals {
            let report = json!(find_thresholds(&dump.files(), &options, asked).unwrap());
            expected.assert_each(&report, |expected, found| expected.compare_choice(goal, found));
        }
        for (kind, name) in
            [(CurveKind::Roc, "roc"), (CurveKind::Pr, "pr"), (CurveKind::Calibration, "calibration")]
        {
            let report = json!(trace_curves(&dump.files(), &options, kind, None).unwrap());
            expected.assert_each(&report, |expected, found| {
                compare(&json!(expected.points(name)), &found["points"])
            });
        }
    }
}

#[test]
fn the_binned_method_from_rows_and_from_states() {
    for (table, thresholds) in tables().into_iter().zip([vec![0.7, 0.25], vec![], vec![0.0], vec![1.0]]) {
        let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["a"]).reversed("t");
        let settings = Settings { thresholds, ..Settings::default() };
        let (expected, options) = (dump.expected(&settings), dump.options(&settings).method(Method::Binned));
        let report = evaluate_files(&dump.files(), &options).unwrap();
        expected.assert_bounded(&report);
        expected
            .assert_bounded(&evaluate_files(&Files::new(dump.states(&options)), &Options::new()).unwrap());

        let best = report.results.iter().find(|result| result.score == "t").unwrap().best.f1.unwrap();
        let again = Options::new().lower_is_positive("s").lower_is_positive("t").threshold(best.threshold);
        let again = evaluate_files(&dump.files(), &again).unwrap().results;
        let point = again.iter().find(|result| result.score == "t").unwrap().thresholds[0];
        assert_eq!(compare(&json!(best), &json!(point)), Ok(()), "the best threshold, fed back");
    }
}

#[test]
fn a_state_remembers_its_direction_and_an_exact_one_can_be_reversed() {
    let settings = with_points_and_intervals();
    for table in tables().into_iter().chain([two_models(Shape::AnyBits, 20_000, true, None)]) {
        let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["a"]).reversed("t");
        let (expected, asked) = (dump.expected(&settings), dump.options(&settings));
        let states = Files::new(dump.states(&Options::new().lower_is_positive("t")));
        expected.assert_evaluated(&states, &options(&settings));
        expected.assert_evaluated(&states, &asked);

        let (plain, again) = (dump.states(&Options::new()), dump.folder.path().join("again.state"));
        expected.assert_evaluated(&Files::new(&plain).save_state(&again), &asked);
        expected.assert_evaluated(&Files::new([again]), &options(&settings));
        expected.assert_evaluated(&dump.reading(&[plain[0].clone(), dump.parts[1].clone()]), &asked);
    }
}

#[test]
fn states_of_opposite_directions_merge_only_when_told_which_is_right() {
    let dump = Dump::new(two_models(Shape::Uniform, 100, true, None), &[Format::Parquet; 2]).reversed("t");
    let lower = Options::new().lower_is_positive("t");
    let kept = dump.folder.path().join("lower.state");
    std::fs::rename(&dump.states(&lower)[0], &kept).unwrap();
    let plain = dump.states(&Options::new()).remove(1);
    for states in [[&kept, &plain], [&plain, &kept]] {
        assert_error(evaluate_files(&Files::new(states), &Options::new()), &["`lower_is_positive`"]);
        let samples = Files::new([states[0]]).against(states[1]);
        assert_error(bineval::compare_files(&samples, &Options::new()), &["`lower_is_positive`"]);
        dump.expected(&Settings::default()).assert_evaluated(&Files::new(states), &lower);
    }
    let with_rows = dump.reading(&[kept, dump.parts[1].clone()]);
    assert_error(evaluate_files(&with_rows, &Options::new()), &["`lower_is_positive`"]);
    let binned = Files::new(dump.states(&Options::new().method(Method::Binned)));
    assert_error(evaluate_files(&binned, &lower), &["`lower_is_positive`"]);
}

#[test]
fn arrays_of_few_rows_and_of_many() {
    for count in [500, 70_000] {
        let rows = [Rows::draw(Shape::Logits, count, 1)];
        let (labels, scores, asked) = (&rows[0].labels, &rows[0].scores, options(&reversed()));
        let found = evaluate(labels, scores, &asked.clone().lower_is_positive("score")).unwrap();
        assert_matches(&found, &expected(&rows, &reversed()), "arrays");

        let negated = Vec::from_iter(scores.iter().map(|score| -score));
        let paired = bineval::compare(labels, scores, &negated, None, &asked.lower_is_positive("candidate"));
        assert_eq!(paired.unwrap().delta(Metric::RocAuc).unwrap().value, 0.0);
    }
}

#[test]
fn an_accumulator_keeps_its_direction_through_names_merges_and_states() {
    let batches = Rows::draw(Shape::Ties(1000), 900, 1).weighted(Some(Weights::Ordinary), 1).split(3, 5);
    let (expected, unsaid) = (expected(&batches, &reversed()), options(&reversed()));
    let lower = unsaid.clone().lower_is_positive("p").lower_is_positive("distance");
    let part = |batches: &[Rows]| accumulate(batches, &lower).named("distance");

    let mut merged = Accumulator::new(&unsaid).unwrap();
    merged.merge(&mut part(&[])).unwrap();
    update(&mut merged, &batches[0]).unwrap();
    merged.merge(&mut part(&batches[1..])).unwrap();
    assert_eq!(merged.report().unwrap().score, "distance");
    assert_matches(&merged.report().unwrap(), &expected, "merged");

    let mut loaded = reloaded(&mut part(&batches[..2]), &unsaid).named("renamed");
    update(&mut loaded, &batches[2]).unwrap();
    assert_matches(&reloaded(&mut loaded, &unsaid).report().unwrap(), &expected, "loaded");

    let mut plain = accumulate(&batches, &unsaid).named("distance");
    assert_matches(&reloaded(&mut plain, &lower).report().unwrap(), &expected, "reversed on loading");
    assert_error(plain.merge(&mut part(&batches[..1])), &["`lower_is_positive`"]);
    assert_error(part(&batches[..1]).merge(&mut plain), &["`lower_is_positive`"]);
    assert_error(part(&batches).named("other").report(), &["`lower_is_positive`", "other"]);
}

#[test]
fn an_empty_accumulator_takes_the_direction_of_another_that_has_no_rows_yet() {
    let rows = [Rows::draw(Shape::Uniform, 100, 1)];
    let mut total = Accumulator::new(&Options::new()).unwrap();
    total.merge(&mut accumulate(&[], &options(&reversed()).lower_is_positive("p"))).unwrap();
    update(&mut total, &rows[0]).unwrap();
    assert_matches(&total.report().unwrap(), &expected(&rows, &reversed()), "after an empty shard");
}
