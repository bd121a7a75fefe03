//! The bins of ECE, and probabilities that rounding left just outside [0, 1].

use bineval::{CurveKind, EceBinning, Method, Metric, Options, evaluate, evaluate_files, trace_curves};
use bineval_oracle::{Settings, compare};
use bineval_tests::check::{accumulate, assert_matches, expected, options};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use serde_json::json;

use super::two_models;
use crate::dumps::{Dump, Format};

#[test]
fn a_probability_on_an_edge_falls_in_the_upper_bin() {
    let options = Options::new().ece_bins(4).ece_binning(EceBinning::Width);
    // The bins hold 0.125, then 0.25 with 0.375, and 0.75 with 1.
    let result = evaluate(&[false, true, false, true, false], &[0.125, 0.25, 0.375, 0.75, 1.0], &options);
    assert_eq!(result.unwrap().metric(Metric::Ece), Some((0.125 + 0.375 + 0.75) / 5.0));
}

#[test]
fn a_logit_of_zero_is_on_the_middle_edge_whatever_its_neighbours() {
    let settings = Settings { logits: true, ece_bins: 2, ece_by_width: true, ..Settings::default() };
    for thousandths in 1..40 {
        let step = f64::from(thousandths) / 4000.0;
        let rows = [Rows::new([(false, step), (true, 0.0), (false, -step), (false, -step)])];
        let found = evaluate(&rows[0].labels, &rows[0].scores, &options(&settings)).unwrap();
        assert_matches(&found, &expected(&rows, &settings), &format!("a step of {step}"));
    }
}

/// A third of the scores lie outside [0, 1], and so tie with 0 or 1 over many blocks.
fn stretched(mut rows: Rows) -> Rows {
    let outside = |score: f64| if score < 0.5 { -score * 5e-4 } else { 1.0 + (1.0 - score) * 5e-4 };
    for score in rows.scores.iter_mut().filter(|score| !(0.17..0.83).contains(*score)) {
        *score = outside(*score);
    }
    let float32 = rows.narrow_scores.is_some();
    rows.narrowed(float32)
}

#[test]
fn scores_just_outside_are_clipped_for_metrics_intervals_differences_and_the_curve() {
    for (float32, weights, ece_by_width) in [(true, None, false), (false, Some(Weights::Ordinary), true)] {
        let mut table = two_models(Shape::Uniform, 5000, float32, weights);
        table.models = table.models.into_iter().map(stretched).collect();
        let settings = Settings { ece_by_width, confidence: Some(0.95), ..Settings::default() };
        let (rows, dump) = (table.models[..1].to_vec(), Dump::new(table, &[Format::Parquet]).by(&["a"]));

        let found = accumulate(&rows, &options(&settings)).report().unwrap();
        assert_matches(&found, &expected(&rows, &settings), "clipped");
        assert!(
            found.metric(Metric::Ece).is_some() && found.notes.iter().any(|note| note.contains("outside"))
        );
        let curves = trace_curves(
            &dump.files(),
            &options(&Settings { confidence: None, ..settings.clone() }),
            CurveKind::Calibration,
            None,
        );
        dump.expected(&settings).assert_each(&json!(curves.unwrap()), |expected, found| {
            compare(&json!(expected.points("calibration")), &found["points"])
        });
        let binned = evaluate_files(&dump.files(), &Options::new().method(Method::Binned)).unwrap();
        assert_eq!(binned.results[0].metric(Metric::LogLoss), None);

        dump.assert_compared(&settings);
        dump.cluster("user").assert_compared(&settings);
    }
}

#[test]
fn a_score_further_out_leaves_the_probability_metrics_undefined() {
    for (score, is_defined) in [(-1e-4, true), (1.0001, true), (-1.01e-4, false), (1.000101, false)] {
        for float32 in [false, true] {
            let rows = [Rows::new([(true, score), (false, 0.5)]).narrowed(float32)];
            let found = accumulate(&rows, &Options::new()).report().unwrap();
            assert_eq!(found.metric(Metric::Brier).is_some(), is_defined, "{score}, {float32}");
        }
    }
}
