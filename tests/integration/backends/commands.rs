//! Backends and methods as the command line offers them.

use std::process::Output;

use bineval_gpu::Tuning;
use bineval_tests::paths::in_repository;
use serde_json::Value;

use super::device;
use crate::command::{assert_refused, complaints, json, printed, run_line};

const SAMPLE: &str = "eval datasets/breast_cancer.csv --label malignant --score logistic";

fn run(line: &str) -> Output {
    run_line(&in_repository(""), line, b"")
}

#[test]
fn the_table_prints_the_bounds() {
    let output = run(&format!("{SAMPLE} --method binned"));
    let table = printed(&output, 0);
    assert!(table.contains("at least") && table.contains("~0.99"), "{table}");
}

#[test]
fn the_gpu_is_named_and_gives_the_results_of_the_cpu() {
    let Some(device) = device(Tuning::default()) else { return };
    let output = run(&format!("{SAMPLE} --backend gpu --format json"));
    let report = json(&output);
    assert_eq!(
        [&report["backend"], &report["method"], &report["adapter"]],
        ["gpu", "binned", &device.adapter.name]
    );
    assert_eq!(report["results"], json(&run(&format!("{SAMPLE} --method binned --format json")))["results"]);
    assert_eq!(complaints(&output).contains("is software"), device.adapter.is_software);
}

#[test]
fn what_the_gpu_cannot_do_is_refused_with_the_flag_that_works() {
    let Some(device) = device(Tuning::default()) else { return };
    // No such file is there, so each of these is refused before any row is read.
    for (flags, named) in [
        ("--method exact --weight w", "--weight"),
        ("--method exact --by a", "--by"),
        ("--ci 0.9", "--ci"),
        ("--gauc user", "--gauc"),
        ("--cluster user", "--cluster"),
    ] {
        let line = format!("eval none.csv --label y --score s --backend gpu {flags}");
        assert_refused(&run(&line), &[named, "--backend cpu"]);
    }
    assert_refused(&run(&format!("{SAMPLE} --backend gpu --method exact")), &["float64", "--method binned"]);
    assert_refused(
        &run(&format!("{SAMPLE} --backend gpu --adapter abacus")),
        &["abacus", &device.adapter.name],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn no_adapter_is_an_error_and_not_a_fallback() {
    let mut command = crate::command::bineval(&in_repository(""), &format!("{SAMPLE} --backend gpu"));
    assert_refused(&command.env("VK_DRIVER_FILES", "none.json").output().unwrap(), &["no GPU adapter"]);
}

#[test]
fn bench_times_each_backend_and_method() {
    let Some(_) = device(Tuning::default()) else { return };
    let report = json(&run("bench --rows 1e5 --shape ties --repeats 1 --format json"));
    let results = report["results"].as_array().unwrap();
    let names: Vec<_> = results.iter().map(|run| [&run["backend"], &run["method"]]).collect();
    assert_eq!(names, [["cpu", "exact"], ["cpu", "binned"], ["gpu", "exact"], ["gpu", "binned"]]);
    let are_positive = |of: &Value, keys: &[&str]| keys.iter().all(|key| of[key].as_f64().unwrap() > 0.0);
    assert!(results.iter().all(|run| are_positive(run, &["rows_per_second", "parquet_rows_per_second"])));
    assert!(results[2..].iter().all(|run| are_positive(run, &["setup_seconds", "host_share", "bus_share"])));
    assert_eq!(results[2]["device_share"], 1.0);
    assert!(are_positive(&report["ceilings"], &["host_copy", "staging", "plain_upload", "upload"]));
    assert_eq!(report["advice"], serde_json::json!([]), "so few rows say nothing of speed");
}

#[test]
fn the_table_of_slices_marks_estimates_and_prints_their_bounds() {
    let output = run(&format!("{SAMPLE} --method binned --by forest"));
    let table = printed(&output, 0);
    let of_slices = &table[table.find("by forest").unwrap()..];
    assert!(of_slices.contains("at least") && of_slices.contains("~0."), "{table}");
}
