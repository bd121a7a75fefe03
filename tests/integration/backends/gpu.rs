//! The real shaders, on whichever adapter there is. Small limits stand in for billions of rows.

use std::sync::Arc;

use bineval::{Accumulator, Backend, Evaluation, Method, Options};
use bineval_cpu::Isa;
use bineval_engine::{RunContext, arrays};
use bineval_gpu::{BinnedCounter, Device, Error, Tuning};
use bineval_model::{Interface, Request};
use bineval_oracle::Settings;
use bineval_synthetic::{self as shapes, Dtype};
use bineval_tests::check::{
    as_users_get_it, assert_bounded, assert_matches, binned_on_cpu, core_settings, everything, expected,
    options,
};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{EDGE_NUMBERS, EDGE_PROBABILITIES, Shape};
use bineval_tests::strategies::{Recipe, recipes, seeded, settings};
use proptest::strategy::Strategy;
use proptest::test_runner::TestRunner;
use rayon::prelude::*;

use super::device;

/// Uploads of 1,024 rows, a drain after every few, and room for 7 tables in buffers of 2.
fn cramped() -> Tuning {
    Tuning {
        batch_bytes: 4096,
        rows_per_drain: 5000,
        shelf_bytes: 1 << 20,
        table_bytes: 7 << 19,
        busy_page_rows: 2,
        is_timed: false,
    }
}

fn binned(device: &Arc<Device>, batches: &[Rows], settings: &Settings) -> Evaluation {
    let mut counter = BinnedCounter::new(device.clone(), &core_settings(settings)).unwrap();
    batches.par_iter().for_each(|rows| counter.count(rows.batch()).unwrap());
    as_users_get_it(counter.histogram().unwrap().measurements(&core_settings(settings)).unwrap())
}

/// With the number of rows that the device counted.
fn exact(device: &Arc<Device>, rows: &Rows, settings: &Settings) -> (Evaluation, u64) {
    let request = Request::of_options(&options(settings).backend(Backend::Gpu).method(Method::Exact));
    let context = RunContext { device: Some(device.clone()), ..RunContext::default() };
    let evaluation = arrays::evaluate(rows.batch(), request, &context).unwrap();
    (evaluation.worded_for(Interface::Rust), device.take_counted_rows())
}

fn for_each_case(cases: u32, test: impl Fn(Recipe, Settings)) {
    let unweighted = recipes(20_000).prop_map(|recipe| Recipe { weights: None, ..recipe });
    let run = |(recipe, settings)| {
        test(recipe, settings);
        Ok(())
    };
    TestRunner::new(seeded(cases)).run(&(unweighted, settings()), run).unwrap();
}

#[test]
fn binned_reports_are_identical_to_those_of_the_cpu() {
    let Some(device) = device(cramped()) else { return };
    for_each_case(25, |recipe, settings| {
        let batches = recipe.make().split(5, recipe.seed);
        let found = binned(&device, &batches, &settings);
        assert_eq!(found, binned_on_cpu(&batches, &settings, Isa::best()));
        assert_bounded(&serde_json::json!(found), &expected(&batches, &settings), "gpu binned");
    });
}

#[test]
fn every_shape_and_both_widths_fall_in_the_bins_of_the_cpu() {
    let Some(device) = device(Tuning::default()) else { return };
    let thresholds = EDGE_NUMBERS.into_iter().chain(EDGE_PROBABILITIES).collect();
    let settings = Settings { thresholds, logits: true, ..Settings::default() };
    // Each distance to 1 that a float64 can have takes its own path through the shader's shifts.
    let near_one = (0..3000).map(|row| (row % 2 == 0, 1.0 - 0.5 * 0.987_f64.powi(row)));
    for rows in Shape::ALL.map(|shape| Rows::draw(shape, 40_000, 1)).into_iter().chain([Rows::new(near_one)])
    {
        let batches = [rows.clone().narrowed(true), rows];
        assert_eq!(binned(&device, &batches, &settings), binned_on_cpu(&batches, &settings, Isa::best()));
    }
}

#[test]
fn exact_reports_match_the_oracle_however_few_pages_fit() {
    let Some(device) = device(cramped()) else { return };
    for_each_case(25, |recipe, settings| {
        let rows = Recipe { float32: true, ..recipe }.make();
        assert_matches(&exact(&device, &rows, &settings).0, &expected(&[rows], &settings), "gpu exact");
    });
}

#[test]
fn busy_pages_are_counted_on_the_device_across_several_buffers() {
    let Some(device) = device(cramped()) else { return };
    let busy = [-3.0, -0.0, 1e-44, 0.25, 0.75, f64::INFINITY];
    let rows = Rows::new((0..60_000).map(|row| (row % 5 == 0, busy[row % 6]))).narrowed(true);
    let (found, device_rows) = exact(&device, &rows, &everything());
    assert_matches(&found, &expected(&[rows], &everything()), "busy pages");
    assert!(device_rows > 40_000, "the device counted {device_rows} rows");
}

#[test]
fn a_lost_device_is_an_error_from_then_on() {
    let Some(device) = device(cramped()) else { return };
    let rows = Rows::draw(Shape::ALL[0], 10_000, 0);
    let mut binner = BinnedCounter::new(device.clone(), &Default::default()).unwrap();
    binner.count(rows.batch()).unwrap();
    device.destroy();
    for _ in 0..2 {
        let error = binner.histogram().err().unwrap();
        assert!(matches!(error, Error::Lost(_)), "{error}");
    }
    assert!(binner.count(rows.batch()).is_err());
}

#[test]
fn an_accumulator_refuses_what_the_gpu_cannot_do_and_carries_on() {
    let Some(_) = device(Tuning::default()) else { return };
    let mut accumulator =
        Accumulator::new(&Options::new().backend(Backend::Gpu).method(Method::Exact)).unwrap();
    let labels = [false, true];
    assert_error(accumulator.update_weighted(&labels, &[0.1_f32, 0.9], &[1.0; 2]), &["`weight`"]);
    assert_error(accumulator.update(&labels, &[0.1_f64, 0.9]), &["`Method::Binned`"]);
    accumulator.update(&labels, &[0.1_f32, 0.9]).unwrap();
    assert_eq!(
        accumulator.report().unwrap(),
        bineval::evaluate(&labels, &[0.1_f32, 0.9], &Options::new()).unwrap()
    );
}

#[test]
#[ignore = "sends over four billion rows through each method"]
fn one_cell_counts_past_two_to_the_32() {
    // 256 batches of 2^24 rows make 2^32.
    const REPEATS: u32 = 260;
    let Some(_) = device(Tuning::default()) else { return };
    let mut sample = shapes::Shape::Ties.sample(1 << 24, 0, Dtype::F32);
    sample.narrow_scores.fill(0.75);
    sample.labels.fill(true);
    (sample.labels[0], sample.narrow_scores[0]) = (false, 0.25);
    for method in [Method::Binned, Method::Exact] {
        let mut accumulator = Accumulator::new(&Options::new().backend(Backend::Gpu).method(method)).unwrap();
        (0..REPEATS).for_each(|_| accumulator.update(&sample.labels, &sample.narrow_scores).unwrap());
        let point = accumulator.report().unwrap().thresholds[0];
        let repeats = f64::from(REPEATS);
        assert_eq!(
            (point.true_positives, point.true_negatives),
            (repeats * f64::from((1 << 24) - 1), repeats)
        );
    }
}
