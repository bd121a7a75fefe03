//! JUnit and `.metrics.json`, whose readers need valid and unique names whatever users' text holds.

use std::collections::HashSet;

use roxmltree::Document;
use serde_json::{Map, Value};

use super::{COMPARE, EVAL, ROWS, THRESHOLD};
use crate::command::{printed, run_line};

fn written(command: &str, name: &str, input: &str, status: i32) -> String {
    let folder = tempfile::tempdir().unwrap();
    printed(&run_line(folder.path(), &format!("{command} --output {name}"), input.as_bytes()), status);
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

/// Values that look alike once they are escaped, cut or made plain, and how many there are.
fn awkward_slices() -> (String, usize) {
    let long = ["a", "b"].map(|middle| format!("{0}{middle}{0}", "x".repeat(300)));
    let values = [
        "a b",
        "a_b",
        "a/b",
        "..",
        "null",
        "(null)",
        "",
        "\u{1b}",
        r"\u{1b}",
        "\u{0}\u{ffff}",
        "<a b='c'>&]]>",
        "東京",
        "大阪",
        &long[0],
        &long[1],
    ];
    let rows = values.map(|value| format!("1,0.9,{value}\n0,0.1,{value}\n"));
    (format!("y,old,k\n{}", rows.concat()), values.len())
}

/// The name of each case, and whether it failed.
fn cases(xml: &str) -> Vec<(String, bool)> {
    let document = Document::parse(xml).unwrap();
    let cases =
        Vec::from_iter(document.descendants().filter(|node| node.has_tag_name("testcase")).map(|case| {
            (
                case.attribute("name").unwrap().to_owned(),
                case.children().any(|child| child.has_tag_name("failure")),
            )
        }));
    let count = |name| document.root_element().attribute(name).unwrap().parse::<usize>().unwrap();
    assert_eq!(
        [count("tests"), count("failures")],
        [cases.len(), cases.iter().filter(|case| case.1).count()]
    );
    cases
}

#[test]
fn junit_has_a_case_for_each_gate_and_slice_past_the_top_too() {
    let command = format!("{EVAL} --by device --top 1 --require rows>1 --require-slices rows<6");
    let wanted = [
        ("rows>1 for old", false),
        ("rows<6 for old where device=desk", false),
        ("rows<6 for old where device=phone", true),
    ];
    assert_eq!(
        cases(&written(&command, "r.xml", ROWS, 1)),
        wanted.map(|(name, failed)| (name.to_owned(), failed))
    );
    assert_eq!(cases(&written(COMPARE, "r.xml", ROWS, 0)), []);
    let command = format!("{THRESHOLD} --maximize f1 --subject-to tp>99");
    assert_eq!(
        cases(&written(&command, "r.xml", ROWS, 1)),
        [("highest f1 with tp>99 for old".to_owned(), true)]
    );
}

#[test]
fn junit_is_valid_and_its_names_differ() {
    let (input, slices) = awkward_slices();
    let command = format!("{EVAL} --by k --require-slices rows>2 --require-slices rows>2 --title <\"\u{7}&");
    let names = HashSet::<_>::from_iter(cases(&written(&command, "r.xml", &input, 1)));
    assert_eq!(names.len(), 2 * slices);
}

/// Each line but the braces has a key, so a repeated one would show.
fn metrics(command: &str, input: &str, status: i32) -> Map<String, Value> {
    let text = written(command, "r.metrics.json", input, status);
    let metrics: Map<String, Value> = serde_json::from_str(&text).unwrap();
    assert_eq!(metrics.len(), text.lines().count() - 2);
    for (key, value) in &metrics {
        let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        assert!(
            value.is_number() && is_plain && key.len() <= 250 && !key.split('.').any(str::is_empty),
            "{key}"
        );
    }
    metrics
}

#[test]
fn metrics_are_finite_numbers_under_the_names_that_gates_use() {
    let flags = "--by country --at fpr<=0.2 --threshold 0.5 --threshold inf --require roc_auc>0.9";
    let found = metrics(&format!("{EVAL} {flags}"), ROWS, 1);
    for (key, value) in [
        ("passed", 0.0),
        ("old.roc_auc", 0.8),
        ("old.recall", 0.6),
        ("old.thresholds.1.recall", 0.0),
        ("old.at.0.threshold", 0.7),
        ("old.gate1.passed", 0.0),
        ("old.country-us.roc_auc", 0.25),
        ("old.country-null.rows", 2.0),
    ] {
        assert_eq!(found[key].as_f64(), Some(value), "{key}");
    }
    assert!(
        !found.contains_key("old.country-jp.roc_auc") && !found.contains_key("old.thresholds.1.threshold")
    );
    let found = metrics(&format!("{COMPARE} --candidate new --cluster user --at fpr<=0.2"), ROWS, 0);
    assert_eq!([&found["new.baseline.roc_auc"], &found["new.candidate.roc_auc"]], [0.8, 1.0]);
    assert!(found.contains_key("new.delta.roc_auc.relative") && found.contains_key("new.delta.at.0.recall"));
    assert_eq!(metrics(&format!("{THRESHOLD} --maximize recall"), ROWS, 0)["old.threshold"], 0.2);
}

#[test]
fn each_slice_has_keys_of_its_own() {
    let (input, slices) = awkward_slices();
    let found = metrics(&format!("{EVAL} --by k"), &input, 0);
    assert_eq!(found.keys().filter(|key| key.ends_with(".roc_auc")).count(), 1 + slices);
}
