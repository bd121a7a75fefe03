//! The library refuses bad rows and options by name, and a refusal changes nothing.

use bineval::{Accumulator, Error, Options};
use bineval_tests::check::{accumulate, update};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};

/// The rows are float32 and hold 0.7, so even a trace of a refused float64 batch moves the threshold.
#[track_caller]
fn assert_changes_nothing(
    weighted: bool,
    words: &str,
    call: impl FnOnce(&mut Accumulator) -> Result<(), Error>,
) {
    let rows = Rows::new([(true, 0.7), (false, 0.2), (true, 0.1)]).narrowed(true);
    let rows = rows.weighted(weighted.then_some(Weights::Ordinary), 1);
    let mut accumulator = accumulate(&[rows], &Options::new().threshold(0.7));
    let before = accumulator.report().unwrap();
    assert_error(call(&mut accumulator), &[words]);
    assert_eq!(accumulator.report().unwrap(), before);
}

#[test]
fn a_nan_score_refuses_its_whole_batch() {
    // The last index is in a later stripe than the first rows.
    for (index, float32, weighted) in [(0, true, false), (9, false, true), (300_000, false, false)] {
        let mut rows =
            Rows::draw(Shape::Uniform, index + 5, 1).weighted(weighted.then_some(Weights::Whole), 1);
        (rows.scores[index], rows.scores[index + 2]) = (f64::NAN, -f64::NAN);
        let words = format!("index {index} is NaN");
        assert_error(bineval::roc_auc(&rows.labels, &rows.scores), &[words.as_str()]);
        assert_error(bineval::confusion(&rows.labels, &rows.scores, 0.5), &[words.as_str()]);
        assert_changes_nothing(weighted, &words, |accumulator| update(accumulator, &rows.narrowed(float32)));
    }
}

#[test]
fn a_bad_weight_refuses_its_whole_batch() {
    for weight in [-1.0, -f64::MIN_POSITIVE, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        assert_changes_nothing(true, "weight at index 1", |accumulator| {
            accumulator.update_weighted(&[true, false], &[0.1, 0.2], &[1.0, weight])
        });
    }
}

#[test]
fn lengths_must_agree() {
    let words = "2 labels but 1 scores";
    assert_changes_nothing(false, words, |accumulator| accumulator.update(&[true, false], &[0.1]));
    assert_error(bineval::confusion(&[true, false], &[0.1], 0.5), &[words]);
    assert_changes_nothing(true, "1 labels but 2 weights", |accumulator| {
        accumulator.update_weighted(&[true], &[0.1], &[1.0, 1.0])
    });
}

#[test]
fn weighted_and_unweighted_rows_do_not_mix() {
    for weighted in [false, true] {
        let rows = Rows::draw(Shape::Uniform, 5, 1).weighted((!weighted).then_some(Weights::Ordinary), 1);
        let words = "weighted and unweighted";
        assert_changes_nothing(weighted, words, |accumulator| update(accumulator, &rows));
        let mut other = accumulate(&[rows], &Options::new());
        assert_changes_nothing(weighted, words, |accumulator| accumulator.merge(&mut other));
    }
}

#[test]
fn a_refused_first_batch_does_not_decide_the_weighting() {
    let mut accumulator = Accumulator::new(&Options::new()).unwrap();
    assert_error(accumulator.update_weighted(&[true], &[0.1], &[-1.0]), &["weight"]);
    accumulator.update(&[true], &[0.1]).unwrap();
    assert_eq!(accumulator.rows(), 1);
}

#[test]
fn logits_do_not_merge_with_probabilities() {
    let mut logits = accumulate(&[Rows::draw(Shape::Logits, 5, 1)], &Options::new().logits(true));
    assert_changes_nothing(false, "logits", |accumulator| accumulator.merge(&mut logits));
}

#[test]
fn no_rows_is_an_error() {
    assert_error(Accumulator::new(&Options::new()).unwrap().report(), &["no rows"]);
    assert_error(bineval::roc_auc::<f32>(&[], &[]), &["no rows"]);
    assert_error(bineval::confusion::<f64>(&[], &[], 0.5), &["no rows"]);
}

#[test]
fn weights_too_extreme_to_sum_give_no_number() {
    for weight in [f64::MAX, 1e-320] {
        let mut accumulator = Accumulator::new(&Options::new()).unwrap();
        accumulator.update_weighted(&[true, true, false], &[0.1, 0.2, 0.3], &[weight; 3]).unwrap();
        assert_error(accumulator.report(), &["rescale the weights"]);
    }
}

#[test]
fn options_out_of_range_are_named() {
    let refuse = |options: Options, name| assert_error(Accumulator::new(&options), &[name]);
    refuse(Options::new().threshold(f64::NAN), "threshold");
    refuse(Options::new().threads(0), "threads");
    for value in [0.0, -1.0, f64::INFINITY, f64::NAN] {
        refuse(Options::new().beta(value), "beta");
        refuse(Options::new().max_fpr(value), "max_fpr");
        refuse(Options::new().eps(value), "eps");
    }
    refuse(Options::new().max_fpr(1f64.next_up()), "max_fpr");
    refuse(Options::new().eps(0.5), "eps");
    assert_error(bineval::confusion(&[true], &[0.1], f64::NAN), &["threshold"]);
}
