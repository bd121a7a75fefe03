//! Several candidates, each against the one baseline.

use bineval::{Options, compare_files};
use bineval_tests::check::options;
use bineval_tests::shapes::Shape;
use serde_json::json;

use super::{tables, two_models, with_points};
use crate::command::{json, run_on_text};
use crate::dumps::{Dump, Format, Table, roomy_and_cramped};

/// The third model has the other width.
fn with_third_model(table: Table) -> Table {
    let (scores, float32) = (table.models[1].shuffled(1).scores, table.models[1].narrow_scores.is_some());
    table.with_model(scores, !float32)
}

#[test]
fn results_come_candidate_by_candidate_and_q_is_taken_over_them_all() {
    for (index, table) in tables().into_iter().enumerate() {
        let dump = Dump::new(with_third_model(table), &[Format::Parquet; 2]).by(&["a"]);
        let dump = if index < 2 { dump.gauc("user") } else { dump };
        let expected = dump.expected_pairs(&with_points());
        for options in roomy_and_cramped(&options(&with_points())) {
            expected.assert_compared(&dump.files(), &options);
        }
    }
}

#[test]
fn one_candidate_may_be_reversed() {
    let table = with_third_model(two_models(Shape::Uniform, 300, true, None));
    Dump::new(table, &[Format::Arrow]).by(&["a"]).reversed("u").assert_compared(&with_points());
}

#[test]
fn a_gate_must_hold_for_every_candidate() {
    let table = two_models(Shape::Uniform, 300, false, None);
    let perfect = table.models[0].labels.iter().map(|&label| f64::from(label)).collect();
    let dump = Dump::new(table.with_model(perfect, false), &[Format::Csv]);
    let report = json!(compare_files(&dump.files(), &Options::new().require("delta.roc_auc>0")).unwrap());
    let results = report["results"].as_array().unwrap().iter();
    let verdicts = results.map(|result| json!([result["candidate"]["score"], result["gates"][0]["passed"]]));
    assert_eq!(
        json!([Vec::from_iter(verdicts), report["passed"]]),
        json!([[["t", false], ["u", true]], false])
    );
}

#[test]
fn a_row_that_one_candidate_lacks_is_dropped_for_all() {
    let line = "compare - --label y --baseline s --candidate t --candidate u --missing drop --format json";
    let report = json(&run_on_text(line, "y,s,t,u\n1,0.9,0.8,0.7\n0,0.2,0.3,0.1\n1,0.1,0.1,\n"));
    assert_eq!(
        [&report["results"][0]["baseline"]["rows"], &report["results"][1]["candidate"]["rows"]],
        [2, 2]
    );
}
