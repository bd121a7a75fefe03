//! The library reads the command's JSON back, and renders what the command prints.

use bineval::{
    Choice, Comparison, Curve, CurveKind, ErrorKind, Evaluation, Files, Format, Goal, Metric, Options,
    PointMetric, Render, Report,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{COMPARE, CURVE, EVAL, ROWS, THRESHOLD, on_rows};
use crate::command::{complaints, run_line};

fn printed_as(format: &str, command: &str, flags: &str) -> String {
    let output = on_rows(command, &format!("{flags} --format {format}"));
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", complaints(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// Asserts that it gives the same JSON and CSV again, and can be rendered in each of `others`.
#[track_caller]
fn read_back<T>(command: &str, flags: &str, others: &[Format]) -> Report<T>
where
    Report<T>: DeserializeOwned + Render,
{
    let flags = &format!("{flags} --threads 1");
    let json = printed_as("json", command, flags);
    let report: Report<T> = serde_json::from_str(&json).unwrap_or_else(|error| panic!("{flags}: {error}"));
    assert_eq!(report.render(Format::Json).unwrap(), json, "{flags}");
    assert_eq!(report.render(Format::Csv).unwrap(), printed_as("csv", command, flags), "{flags}");
    for &format in [Format::Table, Format::Markdown].iter().chain(others) {
        assert!(report.render(format).unwrap().contains("old"), "{flags} as {format:?}");
    }
    report
}

const OF_EVALUATIONS: [Format; 2] = [Format::Html, Format::FlatMetrics];
const QUESTIONS: [&str; 6] = [
    "",
    "--by device,country --by country --threshold 0.3 --threshold -inf --ci 0.9 --title T",
    "--weight new --ci 0.95 --beta 2 --cost-fp 0.3 --cost-fn 7 --at fpr<=0.3 --at tp>=99 --by country",
    "--cluster user --gauc user --max-fpr 0.5 --lower-is-positive old --where device=phone",
    "--by country --min-rows 2 --logits --at deciles",
    "--weight new --by device",
];

#[test]
fn evaluations_and_comparisons_are_read_back() {
    for flags in QUESTIONS {
        read_back::<Evaluation>(EVAL, &format!("--score new {flags}"), &OF_EVALUATIONS);
        read_back::<Comparison>(COMPARE, flags, &OF_EVALUATIONS);
    }
    read_back::<Evaluation>(EVAL, "--method binned --by country --require ks>0", &OF_EVALUATIONS);
}

#[test]
fn a_slice_that_one_sample_lacks_is_read_back() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rows.csv"), ROWS).unwrap();
    let line = "compare rows.csv --label y --score old --where device=phone --against-where device=desk \
                --by country --at fpr<=0.5 --require-slices delta.roc_auc>0 --format json";
    let json = String::from_utf8(run_line(folder.path(), line, b"").stdout).unwrap();
    let report: Report<Comparison> = serde_json::from_str(&json).unwrap();
    assert!(report.results.iter().any(|result| result.candidate.is_absent()));
    assert_eq!(report.render(Format::Json).unwrap(), json);
    assert!(report.render(Format::Html).unwrap().contains("FAILED"));
}

#[test]
fn gates_keep_their_verdicts_and_their_numbers() {
    for gates in ["--require ks>0", "--require ks>0 --require-each-slice", "--require-slices brier<0.2"] {
        let flags = format!("--by country --require roc_auc>0.6 --require-slices rows>1 {gates}");
        let report = read_back::<Evaluation>(EVAL, &flags, &[Format::Html, Format::Junit]);
        assert_eq!(report.render(Format::Table).unwrap(), printed_as("table", EVAL, &flags));
    }
}

#[test]
fn a_failure_that_json_leaves_out_is_still_a_failure() {
    let flags = "--by country --min-rows 3 --require-slices roc_auc>0.5 --sort roc_auc:desc --top 1";
    let report = read_back::<Evaluation>(EVAL, flags, &[]);
    assert!(report.results.iter().flat_map(|result| &result.gates).all(|verdict| verdict.passed));
    for format in [Format::Table, Format::Markdown, Format::Html] {
        let text = report.render(format).unwrap();
        assert!(
            text.contains("FAILED") && !text.contains("PASSED") && text.contains("too few rows"),
            "{text}"
        );
    }
    assert!(report.render(Format::Junit).unwrap().contains(r#"failures="1""#));
}

#[test]
fn figures_that_were_read_are_found_by_the_usual_methods() {
    let flags = "--ci 0.9 --beta 2 --weight new";
    let json: Value = serde_json::from_str(&printed_as("json", EVAL, flags)).unwrap();
    let report: Report = serde_json::from_value(json.clone()).unwrap();
    let (result, printed) = (&report.results[0], &json["results"][0]);
    assert_eq!(result.metric(Metric::RocAuc), printed["metrics"]["roc_auc"].as_f64());
    let (point, printed) = (result.thresholds[0], &printed["thresholds"][0]);
    assert_eq!(point.metric(PointMetric::FBeta), printed["fbeta"].as_f64());
    assert_eq!(json!(point.interval(PointMetric::Mcc)), printed["intervals"]["mcc"]);
    assert_eq!((point.metric(PointMetric::Cost), point.interval(PointMetric::Cost)), (None, None));
}

#[test]
fn thresholds_and_curves_are_read_back() {
    for goal in ["--maximize f1", "--minimize cost --cost-fp 1 --cost-fn 3 --weight new --subject-to tp>=1"] {
        read_back::<Choice>(
            THRESHOLD,
            &format!("{goal} --by country"),
            &[Format::Junit, Format::FlatMetrics],
        );
    }
    read_back::<Choice>(THRESHOLD, "--maximize f1 --method binned", &[]);
    use CurveKind::*;
    for (name, kind) in
        [("roc", Roc), ("pr", Pr), ("det", Det), ("gains", Gains), ("calibration", Calibration)]
    {
        let report = read_back::<Curve>(&CURVE.replace("roc", name), "--by country", &[Format::Svg]);
        assert_eq!(report.results[0].kind, kind);
    }
}

#[test]
fn json_of_another_kind_or_shape_is_refused() {
    let text = printed_as("json", EVAL, "--by device --at fpr<0.5 --require ks>0 --require-each-slice");
    assert!(serde_json::from_str::<Report<Comparison>>(&text).is_err());
    assert!(serde_json::from_str::<Report<Choice>>(&text).is_err());
    assert!(serde_json::from_str::<Report<Curve>>(&text).is_err());
    let changes = [
        ("/schema", json!(2), "its schema is 2"),
        ("/results", json!([]), "whole population"),
        ("/results/1/thresholds", json!([]), "lacks rows, thresholds"),
        ("/results/1/at", json!([]), "operating points"),
        ("/results/2/gates", json!([]), "different gates"),
        ("/results/0/metrics/ks", json!("high"), "expected a number"),
    ];
    for (place, value, message) in changes {
        let mut json: Value = serde_json::from_str(&text).unwrap();
        *json.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<Report>(json).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Every way to take one key or item out of `json`, down to this depth.
fn with_a_part_removed(json: &Value, depth: usize) -> Vec<Value> {
    let parts: Vec<(Value, &Value)> = match json {
        Value::Object(object) if depth > 0 => object.iter().map(|(key, part)| (json!(key), part)).collect(),
        Value::Array(list) if depth > 0 => {
            list.iter().enumerate().map(|(at, part)| (json!(at), part)).collect()
        }
        _ => Vec::new(),
    };
    let mut changed = Vec::new();
    for (place, part) in parts {
        for new_part in with_a_part_removed(part, depth - 1).into_iter().map(Some).chain([None]) {
            let mut copy = json.clone();
            let index = place.as_u64().and_then(|index| usize::try_from(index).ok());
            match (index, place.as_str().unwrap_or_default(), new_part) {
                (Some(index), _, Some(part)) => copy[index] = part,
                (None, key, Some(part)) => copy[key] = part,
                (Some(index), _, None) => drop(copy.as_array_mut().unwrap().remove(index)),
                (None, key, None) => drop(copy.as_object_mut().unwrap().remove(key)),
            }
            changed.push(copy);
        }
    }
    changed
}

fn assert_rendered_or_refused<T>(command: &str, flags: &str)
where
    Report<T>: DeserializeOwned + Render,
{
    let json: Value = serde_json::from_str(&printed_as("json", command, flags)).unwrap();
    let changed = with_a_part_removed(&json, 4).into_iter();
    let reports = Vec::from_iter(changed.filter_map(|json| serde_json::from_value::<Report<T>>(json).ok()));
    assert!(reports.len() > 10);
    for (report, format) in
        reports.iter().flat_map(|report| [(report, Format::Table), (report, Format::Html)])
    {
        report.render(format).unwrap();
    }
}

#[test]
fn json_that_lacks_a_part_is_rendered_or_refused() {
    let flags = "--by device --ci 0.9 --at fpr<0.5 --require-slices";
    assert_rendered_or_refused::<Evaluation>(EVAL, &format!("--score new {flags} ks>0.9"));
    assert_rendered_or_refused::<Comparison>(COMPARE, &format!("{flags} delta.roc_auc>0.9"));
}

#[test]
fn the_library_renders_what_the_command_writes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    std::fs::write(&path, ROWS).unwrap();
    let written = |command: &str, flags: &str, name: &str| {
        let line =
            format!("{command} {} --label y --score old --threads 1 {flags} --output {name}", path.display());
        run_line(folder.path(), &line, b"");
        std::fs::read_to_string(folder.path().join(name)).unwrap()
    };
    let (files, options) =
        (Files::new([&path]).label("y").score("old"), Options::new().threads(1).curves(true));

    let report = bineval::evaluate_files(&files, &options.clone().require("ks>0.9")).unwrap();
    let formats = [
        (Format::Html, "a.html"),
        (Format::Junit, "a.xml"),
        (Format::Markdown, "a.md"),
        (Format::FlatMetrics, "a.metrics.json"),
    ];
    for (format, name) in formats {
        assert_eq!(report.render(format).unwrap(), written("eval", "--require ks>0.9", name));
    }
    assert_eq!(report.render(Format::Svg).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(report.render_to(Format::Csv, &mut [0; 9][..]).unwrap_err().kind(), ErrorKind::Resource);

    let choices = bineval::find_thresholds(&files, &options, &Goal::maximize("f1")).unwrap();
    assert_eq!(choices.render(Format::Markdown).unwrap(), written("threshold", "--maximize f1", "b.md"));
    let curves = bineval::trace_curves(&files, &options, CurveKind::Pr, Some(1000)).unwrap();
    assert_eq!(curves.render(Format::Svg).unwrap(), written("curve pr", "", "c.svg"));

    let plain = bineval::evaluate_files(&files, &Options::new()).unwrap();
    assert!(plain.render(Format::Html).unwrap().contains("There are no curves"));
}
