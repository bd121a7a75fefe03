//! The exact method by the real shaders, on whichever adapter there is.

use bineval::{Backend, Method, Options};
use bineval_gpu::Tuning;
use bineval_oracle::Settings;
use bineval_synthetic::Dtype;
use bineval_tests::check::{assert_matches, everything, expected, options};
use bineval_tests::data::Rows;
use bineval_tests::shapes::Shape;
use bineval_tests::strategies::Recipe;

use super::{cramped, device, devices, evaluate, for_each_case};
use crate::dumps::{Dump, Format, Kind, Table};

#[test]
fn reports_with_intervals_match_the_oracle_however_few_tables_fit() {
    for device in devices(cramped()) {
        for_each_case(20, 20_000, |recipe, settings| {
            let rows = Recipe { float32: true, weights: None, ..recipe }.make();
            let settings = Settings { confidence: Some(0.9), ..settings };
            let found = evaluate(&device, &rows, options(&settings), Method::Exact);
            assert_matches(&found, &expected(&[rows], &settings), "gpu exact");
        });
    }
}

#[test]
fn clusters_give_the_intervals_of_the_oracle() {
    let Some(_) = device(Tuning::default()) else { return };
    let recipe = Recipe { shape: Shape::Skewed, rows: 20_000, float32: true, weights: None, seed: 1 };
    let table = Table::of_two_models(recipe, true).with_random_ids("user", Kind::Text, 300);
    let dump = Dump::new(table, &[Format::Parquet; 2]).cluster("user");
    let on_gpu = options(&everything()).backend(Backend::Gpu).method(Method::Exact);
    dump.expected(&everything()).assert_evaluated(&dump.files(), &on_gpu);
}

#[test]
fn the_busiest_sides_are_counted_on_the_device_across_several_buffers() {
    let Some(device) = device(cramped()) else { return };
    let busy = [-3.0, -0.0, 1e-44, 0.25, 0.75, f64::INFINITY, 0.5, 7.0];
    let row = |row: usize| if row.is_multiple_of(100) { (true, 0.1) } else { (row % 8 > 3, busy[row % 8]) };
    let rows = Rows::new((0..60_000).map(row)).narrowed(true);
    let found = evaluate(&device, &rows, options(&everything()), Method::Exact);
    assert_matches(&found, &expected(&[rows], &everything()), "busy sides");
    assert_eq!(device.take_activity().unwrap().counted_rows, 59_400);
}

#[test]
fn a_table_comes_back_right_on_both_sides_of_the_size_at_which_it_is_packed() {
    for device in devices(Tuning::default()) {
        for rows in [65_535, 65_536, 140_000] {
            let one_key = (0..rows).map(|_| (true, 0.75));
            let many_keys =
                (0..rows).map(|row| (false, f32::from_bits(0.75_f32.to_bits() + row * 7 % 65_536).into()));
            let rows = Rows::new(one_key.chain(many_keys)).narrowed(true);
            let on_cpu =
                bineval::evaluate(&rows.labels, rows.narrow_scores.as_deref().unwrap(), &Options::new());
            assert_eq!(evaluate(&device, &rows, Options::new(), Method::Exact), on_cpu.unwrap());
        }
    }
}

#[test]
fn the_device_counts_most_rows_of_a_click_log_and_the_report_is_that_of_the_cpu() {
    let Some(device) = device(Tuning { slot_bytes: 1 << 20, ..Tuning::default() }) else { return };
    let sample = bineval_synthetic::Shape::Ctr.sample(1_500_000, 0, Dtype::F32);
    let on_cpu = bineval::evaluate(&sample.labels, &sample.narrow_scores, &Options::new()).unwrap();
    let rows = Rows {
        labels: sample.labels,
        scores: Vec::new(),
        narrow_scores: Some(sample.narrow_scores),
        weights: None,
    };
    assert_eq!(evaluate(&device, &rows, Options::new(), Method::Exact), on_cpu);
    assert!(device.take_activity().unwrap().counted_rows > 1_300_000);
}
