//! A question that has no answer is refused by the name of its flag.

use bineval::{Files, Method, Options, compare_files};
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};

use super::two_models;
use crate::command::{assert_refused, run_on_text};
use crate::dumps::{Dump, Format};

#[test]
fn before_any_row_is_read() {
    for (flags, words) in [
        ("eval --at fpr", &["--at", "fpr"][..]),
        ("eval --at roc_auc>=0.5", &["--at", "roc_auc"]),
        ("eval --at fpr<=NaN", &["--at", "NaN"]),
        ("eval --at cost<5", &["--at", "--cost-fp"]),
        ("eval --at fbeta>0.5", &["--at", "--beta"]),
        ("eval --at fpr<=0.1 --method binned", &["--at", "binned"]),
        ("eval --at fpr<=0.1 --require at.1.recall>0", &["at.1.recall", "--at"]),
        ("eval --cost-fp 1", &["--cost-fp", "--cost-fn"]),
        ("eval --cost-fp -1 --cost-fn 1", &["--cost-fp", "-1"]),
        ("eval --require cost<1", &["cost", "--cost-fp"]),
        ("eval --ece-bins 0", &["--ece-bins"]),
        ("eval --ece-bins 1001", &["--ece-bins", "1000"]),
        ("eval --lower-is-positive y", &["--lower-is-positive", "\"y\""]),
        ("eval --require-slices roc_auc>0.5", &["--require-slices", "--by"]),
        ("eval --by a --sort roc_auc:up", &["--sort", "desc"]),
        ("eval --by a --sort roc_auc.low", &["--sort", "--ci"]),
        ("compare --against other --method binned", &["--against", "binned"]),
        ("compare --against other --baseline s", &["--baseline"]),
        ("compare --against-where a=1 --require delta.roc_auc.q<1", &["--require-slices"]),
    ] {
        let (command, flags) = flags.split_once(' ').unwrap();
        assert_refused(
            &run_on_text(&format!("{command} no-such-file --label y --score s {flags}"), ""),
            words,
        );
    }
}

#[test]
fn samples_that_cannot_be_set_against_each_other() {
    let dump = |weights| Dump::new(two_models(Shape::Uniform, 100, true, weights), &[Format::Parquet; 2]);
    let (plain, weighted, options) = (dump(None), dump(Some(Weights::Ordinary)), Options::new());
    let state = plain.states(&options).remove(0);
    let against = |other: &Dump, saved_with: Options| {
        compare_files(&Files::new([&state]).against(other.states(&saved_with).remove(1)), &options)
    };
    assert_error(against(&weighted, Options::new()), &["weight"]);
    assert_error(against(&dump(None), Options::new().logits(true)), &["logits"]);
    assert_error(against(&dump(None), Options::new().method(Method::Binned)), &["Method::Binned"]);

    let rows = plain.reading(&plain.parts[1..]);
    assert_error(
        compare_files(&rows.clone().against(&state).cluster("user"), &options),
        &["`cluster`", "state"],
    );
    assert_error(compare_files(&rows.clone().against_filter("user=1000"), &options), &["`against_filter`"]);
    assert_error(bineval::evaluate_files(&rows.against(&state), &options), &["`against`", "compare"]);
}
