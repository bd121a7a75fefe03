//! The engine and the oracle against the answers that `tests/fixtures/sklearn/make.py` recorded.

use bineval_oracle::{Settings, compare};
use bineval_tests::check::{accumulate, expected, options};
use bineval_tests::data::Rows;
use bineval_tests::paths::in_fixtures;
use serde_json::{Value, from_value, json};

#[test]
fn the_engine_and_the_oracle_agree_with_scikit_learn() {
    let text = std::fs::read(in_fixtures("sklearn/answers.json")).unwrap();
    let fixture: Value = serde_json::from_slice(&text).unwrap();
    let settings = Settings {
        thresholds: from_value(fixture["thresholds"].clone()).unwrap(),
        beta: fixture["beta"].as_f64(),
        max_fpr: fixture["max_fpr"].as_f64(),
        ..Settings::default()
    };
    let cases = fixture["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 8);
    for case in cases {
        let batches = [Rows {
            labels: case["labels"].as_array().unwrap().iter().map(|label| label == 1).collect(),
            scores: from_value(case["scores"].clone()).unwrap(),
            narrow_scores: None,
            weights: from_value(case["weights"].clone()).unwrap(),
        }];
        let engine = json!(accumulate(&batches, &options(&settings)).report().unwrap());
        assert_eq!(compare(&case["result"], &engine), Ok(()), "the engine on {}", case["name"]);
        let oracle = expected(&batches, &settings).result;
        assert_eq!(compare(&case["result"], &oracle), Ok(()), "the oracle on {}", case["name"]);
    }
}
