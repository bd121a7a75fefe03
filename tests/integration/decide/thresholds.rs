//! The search finds what trying every threshold finds.

use bineval::{Choice, Files, Method, Options, Report, evaluate_files, find_thresholds};
use bineval_oracle::{CELLS, Condition, Goal, OPERATORS, RATES, Settings, compare};
use bineval_tests::check::options;
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{few_rows, recipes, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};
use serde_json::json;

use crate::dumps::{Dump, Format, Kind, Table, formats, roomy_and_cramped};

fn with_beta() -> Settings {
    Settings { beta: Some(2.0), ..Settings::default() }
}

/// Bounds are tenths, quarters and small counts, which a few rows often meet with equality.
fn goals() -> impl Strategy<Value = Goal> {
    let share = prop_oneof![(-2..=10).prop_map(|tenths| f64::from(tenths) / 10.0), select(&[0.25, 0.75])];
    let sums = select([&CELLS[..], &["cost"]].concat());
    let bounded = prop_oneof![3 => (select(&RATES), share), 1 => (sums.clone(), (0..12).prop_map(f64::from))];
    let constraint =
        (bounded, select(&OPERATORS)).prop_map(|((name, bound), sign)| Condition(name, sign, bound));
    let cost = || select(&[1.0, 0.0, 0.25, 3.0, 10.0]);
    let objective = prop_oneof![3 => select(&RATES), 1 => sums, 1 => Just("cost")];
    (objective, any::<bool>(), collection::vec(constraint, 0..3), option::of([cost(), cost()])).prop_map(
        |(objective, maximize, constraints, costs)| {
            let needs_costs =
                objective == "cost" || constraints.iter().any(|constraint| constraint.0 == "cost");
            Goal { objective, maximize, constraints, costs: costs.or(needs_costs.then_some([1.0, 2.0])) }
        },
    )
}

fn maximizing(objective: &'static str, constraints: &[Condition]) -> Goal {
    Goal { objective, maximize: true, constraints: constraints.to_vec(), costs: None }
}

fn cheapest(costs: [f64; 2]) -> Goal {
    Goal { objective: "cost", maximize: false, constraints: Vec::new(), costs: Some(costs) }
}

fn search(files: &Files, options: &Options, goal: &Goal) -> Report<Choice> {
    let asked = match goal.maximize {
        true => bineval::Goal::maximize(goal.objective),
        false => bineval::Goal::minimize(goal.objective),
    };
    let asked = goal.constraints.iter().map(Condition::to_string).fold(asked, bineval::Goal::subject_to);
    let asked = goal.costs.into_iter().fold(asked, |asked, [fp, fn_]| asked.cost_fp(fp).cost_fn(fn_));
    find_thresholds(files, options, &asked).unwrap()
}

#[track_caller]
fn assert_found(dump: &Dump, files: &Files, options: &[Options], goals: &[Goal]) {
    let expected = dump.expected(&with_beta());
    for (goal, options) in goals.iter().flat_map(|goal| options.iter().map(move |options| (goal, options))) {
        let report = search(files, options, goal);
        let is_feasible = std::cell::Cell::new(true);
        expected.assert_each(&json!(report), |expected, found| {
            // Once this passes, the oracle agrees that there is a point, or that there is none.
            is_feasible.set(is_feasible.get() && !found["point"].is_null());
            expected.compare_choice(goal, found).map_err(|fault| format!("{fault}, for {goal:?}"))
        });
        assert_eq!(json!(report)["passed"], is_feasible.get());
    }
}

#[track_caller]
fn assert_best(dump: &Dump, goals: &[Goal]) {
    assert_found(dump, &dump.files(), &[options(&with_beta())], goals);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), goals in collection::vec(goals(), 1..8)) {
        assert_best(&Dump::of(rows), &goals);
    }

    /// Each slice has ten rows of each class, so its rates are tenths and ties abound.
    #[test]
    fn ties_and_bounds_that_are_met_exactly(seed in 0..1000u64, goals in collection::vec(goals(), 1..8)) {
        let mut rows = Rows::draw(Shape::Ties(16), 400, seed);
        rows.labels = (0..400).map(|row| row % 2 == 0).collect();
        let table = Table::new(rows).with_key("a", Kind::Integer, |row| Some(row / 20));
        assert_best(&Dump::new(table, &[Format::Parquet]).by(&["a"]), &goals);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_shape_from_rows_and_from_states(recipe in recipes(3000), formats in formats(), goal in goals()) {
        let table = Table::of_two_models(recipe, recipe.float32).with_random_key("a", Kind::Text, 3);
        let (dump, goals) = (Dump::new(table, &formats).by(&["a"]), [goal]);
        assert_best(&dump, &goals);
        let states = Files::new(dump.states(&Options::new()));
        assert_found(&dump, &states, &roomy_and_cramped(&options(&with_beta())), &goals);
    }
}

#[test]
fn many_scores_on_any_threads_and_budget() {
    let goals = [
        maximizing("mcc", &[]),
        maximizing("recall", &[Condition("precision", ">=", 0.7)]),
        maximizing("precision", &[Condition("predicted_positive", ">", 500.0), Condition("fpr", "<=", 0.01)]),
        maximizing("f1", &[Condition("youden", ">", 0.99)]),
        cheapest([1.0, 20.0]),
    ];
    for (shape, rows, float32, weights) in [
        (Shape::Skewed, 1_200_000, true, None),
        (Shape::Saturated, 400_000, false, None),
        (Shape::Ties(1000), 400_000, false, Some(Weights::Ordinary)),
    ] {
        let dump = Dump::of(Rows::draw(shape, rows, 1).narrowed(float32).weighted(weights, 1));
        assert_found(&dump, &dump.files(), &roomy_and_cramped(&options(&with_beta())), &goals);
    }
}

/// The rows of a string of labels such as `110`, with scores that count down to 1.
fn ranked(labels: &str) -> Dump {
    Dump::of(Rows::new(labels.chars().rev().zip(1..).map(|(label, score)| (label == '1', f64::from(score)))))
}

fn choice(labels: &str, goal: &Goal) -> Choice {
    let dump = ranked(labels);
    assert_best(&dump, std::slice::from_ref(goal));
    search(&dump.files(), &Options::new(), goal).results.remove(0)
}

#[test]
fn a_bound_that_rounded_rates_would_miss_is_met() {
    // At 10 the rates are 0.7 and 0.4, which differ by less than 0.3 as floats.
    let goal = maximizing("recall", &[Condition("youden", ">=", 0.3)]);
    assert_eq!(choice("00001111111000000111", &goal).point.unwrap().threshold, 10.0);
    // At 16 they are 0.4 and 0.1, which differ by more.
    let goal = maximizing("recall", &[Condition("youden", ">", 0.3)]);
    assert_eq!(choice("01111000000000111111", &goal).point, None);
}

#[test]
fn precision_may_fall_below_its_bound_and_return() {
    let goal = maximizing("recall", &[Condition("precision", ">=", 0.7)]);
    assert_eq!(choice("1000111111000001", &goal).point.unwrap().threshold, 7.0);
}

#[test]
fn flagging_nothing_wins_on_cost_and_wins_a_tie() {
    for (costs, threshold, cost) in
        [([3.0, 1.0], f64::INFINITY, 2.0), ([2.0, 1.0], f64::INFINITY, 2.0), ([1.0, 1.0], 2.0, 1.0)]
    {
        let found = choice("0110", &cheapest(costs));
        assert_eq!((found.point.unwrap().threshold, found.cost), (threshold, Some(cost)), "{costs:?}");
    }
}

#[test]
fn without_a_feasible_threshold_the_nearest_is_named() {
    let found = choice("0011100", &maximizing("recall", &[Condition("precision", ">=", 0.9)]));
    assert_eq!((found.point, found.nearest.unwrap().threshold), (None, 3.0));
    assert!(found.notes.iter().any(|note| note.contains("0.6")), "{:?}", found.notes);
}

#[test]
fn a_chosen_threshold_selects_the_same_rows_when_fed_back() {
    for (float32, method) in
        [(true, Method::Exact), (false, Method::Exact), (true, Method::Binned), (false, Method::Binned)]
    {
        let dump = Dump::of(Rows::draw(Shape::Uniform, 50_000, 1).narrowed(float32));
        let found =
            search(&dump.files(), &Options::new().method(method), &maximizing("f1", &[])).results.remove(0);
        assert_eq!(found.is_approximate, method == Method::Binned);
        let point = found.point.unwrap();
        let again = evaluate_files(&dump.files(), &Options::new().threshold(point.threshold)).unwrap();
        assert_eq!(compare(&json!(point), &json!(again.results[0].thresholds[0])), Ok(()), "{method:?}");
    }
}

#[test]
fn a_goal_that_means_nothing_is_refused() {
    let (dump, f1) = (ranked("10"), || bineval::Goal::maximize("f1"));
    for (goal, words) in [
        (bineval::Goal::maximize("roc_auc"), ["roc_auc", "nearest"]),
        (bineval::Goal::maximize("fbeta"), ["fbeta", "`beta`"]),
        (bineval::Goal::minimize("cost").cost_fp(1.0), ["cost", "`cost_fn`"]),
        (f1().subject_to("precison>=0.5"), ["precison", "precision"]),
        (f1().subject_to("recall>=high"), ["recall", "high"]),
        (f1().subject_to("recall>=NaN"), ["recall", "NaN"]),
        (f1().cost_fp(f64::NAN).cost_fn(1.0), ["`cost_fp`", "NaN"]),
    ] {
        assert_error(find_thresholds(&dump.files(), &Options::new(), &goal), &words);
    }
}
