//! What a merge does with the options of its two sides, and with a side that has no rows.

use bineval::{Accumulator, Method, Options, WeightKind};
use bineval_tests::check::accumulate;
use bineval_tests::data::Rows;
use bineval_tests::paths::in_fixtures;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};

use super::{eval, reloaded, saved};
use crate::command::json;

fn weighted_rows() -> [Rows; 1] {
    [Rows::draw(Shape::Ties(10), 50, 1).weighted(Some(Weights::Ordinary), 1)]
}

#[test]
fn unset_options_are_taken_over() {
    let question = Options::new().threshold(0.3).beta(2.0).eps(0.01).require("roc_auc > 2");
    for options in [
        question.clone().max_fpr(0.2).confidence(0.9).weight_kind(WeightKind::Frequency),
        question.logits(true).method(Method::Binned),
    ] {
        let mut other = accumulate(&weighted_rows(), &options).named("pctr");
        let expected = other.report().unwrap();
        assert!(!expected.gates[0].passed);
        let mut merged = Accumulator::new(&Options::new()).unwrap();
        merged.merge(&mut other).unwrap();
        assert_eq!(merged.report().unwrap(), expected);
    }
}

#[test]
fn a_side_with_rows_takes_the_gate_of_an_empty_one() {
    let mut ours = accumulate(&weighted_rows(), &Options::new());
    ours.merge(&mut Accumulator::new(&Options::new().require("roc_auc > 2")).unwrap()).unwrap();
    assert!(!ours.report().unwrap().gates[0].passed);
}

#[test]
fn options_that_conflict_are_refused_and_change_nothing() {
    let new = Options::new;
    for (ours, theirs, name) in [
        (new().threshold(0.3), new().threshold(0.5), "threshold"),
        (new().beta(1.0), new().beta(2.0), "beta"),
        (new().max_fpr(0.1), new().max_fpr(0.2), "max_fpr"),
        (new().eps(f64::EPSILON), new().eps(0.01), "eps"),
        (new().confidence(0.9), new().confidence(0.95), "confidence"),
        (new().weight_kind(WeightKind::Sampling), new().weight_kind(WeightKind::Frequency), "weight_kind"),
        (new().require("brier < 1"), new().require("brier < 0"), "require"),
    ] {
        let mut ours = accumulate(&weighted_rows(), &ours);
        let before = ours.report().unwrap();
        assert_error(ours.merge(&mut accumulate(&weighted_rows(), &theirs)), &[name]);
        assert_eq!(ours.report().unwrap(), before);
    }
    let mut logits = Accumulator::new(&new().logits(true)).unwrap();
    assert_error(logits.merge(&mut accumulate(&weighted_rows(), &new())), &["logits"]);
    let mut named = Accumulator::new(&new()).unwrap().named("rival");
    assert_error(named.merge(&mut accumulate(&weighted_rows(), &new())), &["rival"]);
}

#[test]
fn an_empty_state_merges_with_anything() {
    let mut empty =
        Accumulator::new(&Options::new().logits(true).method(Method::Binned)).unwrap().named("other");
    let mut full = accumulate(&weighted_rows(), &Options::new());
    let expected = full.report().unwrap();
    let mut loaded = reloaded(&mut empty, &Options::new());
    full.merge(&mut loaded).unwrap();
    assert_eq!(full.report().unwrap(), expected);
    loaded.merge(&mut full).unwrap();
    assert_eq!(loaded.report().unwrap(), expected);

    let saved_empty = saved(&mut empty);
    let results = |inputs: &str| json(&eval(&in_fixtures("states"), inputs, &saved_empty))["results"].take();
    for inputs in ["- sliced.state", "sliced.state -"] {
        assert_eq!(results(inputs), results("sliced.state"));
    }
}
