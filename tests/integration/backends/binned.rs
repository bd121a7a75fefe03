//! The binned method by the real shaders, on whichever adapter there is.

use std::sync::Arc;

use bineval::{Accumulator, Backend, Method, Options, Report};
use bineval_cpu::Isa;
use bineval_engine::inputs::{self, Input};
use bineval_gpu::{Device, Tuning};
use bineval_model::{Interface, Request};
use bineval_oracle::Settings;
use bineval_tests::check::{accumulate, assert_bounded, binned_on_cpu, expected, options, update};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{EDGE_NUMBERS, EDGE_PROBABILITIES, Shape, Weights};
use bineval_tests::strategies::Recipe;
use serde_json::json;

use super::{cramped, device, devices, evaluate, for_each_case, on};
use crate::dumps::{Dump, Format, Kind, Table};

fn evaluate_dump(device: &Arc<Device>, dump: &Dump, settings: &Settings) -> Report {
    let (request, _) = Request::of_files(&dump.files(), &options(settings).backend(Backend::Gpu));
    inputs::evaluate(&Input::Paths(dump.parts.clone()), request, &on(device))
        .unwrap()
        .worded_for(Interface::Rust)
}

#[test]
fn unweighted_reports_are_identical_to_those_of_the_cpu() {
    let Some(device) = device(cramped()) else { return };
    for_each_case(20, 20_000, |recipe, settings| {
        let rows = Recipe { weights: None, ..recipe }.make();
        let found = evaluate(&device, &rows, options(&settings), Method::Binned);
        assert_eq!(found, binned_on_cpu(&[rows], &settings, Isa::best()));
    });
}

#[test]
fn every_shape_and_both_widths_fall_in_the_bins_of_the_cpu() {
    let Some(device) = device(Tuning::default()) else { return };
    let thresholds = EDGE_NUMBERS.into_iter().chain(EDGE_PROBABILITIES).collect();
    let settings = Settings { thresholds, logits: true, ..Settings::default() };
    // Each distance to 1 that a float64 can have takes its own path through the shader's shifts.
    let near_one = (0..3000).map(|row| (row % 2 == 0, 1.0 - 0.5 * 0.987_f64.powi(row)));
    for rows in Shape::ALL.map(|shape| Rows::draw(shape, 10_000, 1)).into_iter().chain([Rows::new(near_one)])
    {
        let table =
            Table::new(rows.clone()).with_model(rows.scores, true).with_random_key("a", Kind::Integer, 2);
        let dump = Dump::new(table, &[Format::Parquet]).by(&["a"]);
        let on_cpu =
            bineval::evaluate_files(&dump.files(), &options(&settings).method(Method::Binned)).unwrap();
        assert_eq!(evaluate_dump(&device, &dump, &settings).results, on_cpu.results);
    }
}

#[test]
fn weights_and_slices_of_two_scores_in_files_of_both_widths_are_bounded() {
    for device in devices(cramped()) {
        for_each_case(20, 4000, |recipe, settings| {
            let table = Table::of_two_models(recipe, !recipe.float32);
            let table = table.with_random_key("a", Kind::Integer, 7).with_random_key("b", Kind::Text, 2);
            let dump =
                Dump::new(table, &[Format::Parquet, Format::Csv, Format::Parquet]).by(&["a"]).by(&["b"]);
            dump.expected(&settings).assert_bounded(&evaluate_dump(&device, &dump, &settings));
        });
    }
}

#[test]
fn sums_of_weights_are_exact_at_every_exponent() {
    let Some(device) = device(Tuning::default()) else { return };
    // All the bits of this mantissa are set, so that every word of a sum carries.
    let full = 2.0_f64.next_down();
    let exponents = (-12..12).chain([-1022, -1010, 940]).map(|exponent| full * 2.0_f64.powi(exponent));
    for weight in exponents.chain([f64::from_bits(1), f64::MIN_POSITIVE.next_down()]) {
        // Neighbours are in other cells, and the second half of the rows in one, as threads sum those in other ways.
        let light = (0..1 << 14).map(|row| (row % 2 == 0 || row >= 1 << 13, 0.75));
        // Heavier rows under the threshold bring the weight of each class within its limits.
        let rows = Rows::new(light.chain([(false, 0.75), (false, 0.25), (true, 0.25)]));
        let rows = Rows { weights: Some([vec![weight; 1 << 14], vec![-0.0, 1.0, 1.0]].concat()), ..rows };
        let found = evaluate(&device, &rows, Options::new(), Method::Binned);
        let point = found.thresholds[0];
        assert_eq!(
            (point.true_positives, point.false_positives),
            (12_288.0 * weight, 4096.0 * weight),
            "{weight:e}"
        );
        assert_eq!(found.negatives, 4098);
    }
}

#[test]
fn weighted_accumulators_report_between_updates_and_merge_with_those_of_the_cpu() {
    let Some(_) = device(Tuning::default()) else { return };
    let settings = Settings::default();
    let rows = Rows::draw(Shape::Uniform, 3000, 1).weighted(Some(Weights::Ranging), 1);
    let parts = rows.split(3, 1);
    let mut accumulator = Accumulator::new(&options(&settings).backend(Backend::Gpu)).unwrap();
    for (index, part) in parts[..2].iter().enumerate() {
        update(&mut accumulator, part).unwrap();
        assert_bounded(
            &json!(accumulator.report().unwrap()),
            &expected(&parts[..=index], &settings),
            "so far",
        );
    }
    accumulator.merge(&mut accumulate(&parts[2..], &options(&settings).method(Method::Binned))).unwrap();
    assert_bounded(&json!(accumulator.report().unwrap()), &expected(&parts, &settings), "merged");
}
