//! Every report says what it is of.

use serde_json::json;

use super::{COMPARE, CURVE, EVAL, THRESHOLD, on_rows};
use crate::command::{json, printed};

const FLAGS: &str = "--positive 1 --weight new --where country!=jp --where old>0";

fn commands() -> [String; 4] {
    [EVAL, COMPARE, CURVE, &format!("{THRESHOLD} --maximize f1")].map(str::to_owned)
}

#[test]
fn in_json_with_null_for_what_does_not_apply() {
    let version = env!("CARGO_PKG_VERSION");
    for command in commands() {
        assert_eq!(
            json(&on_rows(&command, &format!("{FLAGS} --format json")))["run"],
            json!({"version": version, "inputs": ["-"], "label": "y", "positive": "1", "weight": "new", "where": ["country!=jp", "old>0"]})
        );
        assert_eq!(
            json(&on_rows(&command, "--format json"))["run"],
            json!({"version": version, "inputs": ["-"], "label": "y", "positive": null, "weight": null, "where": null})
        );
    }
}

#[test]
fn in_tables_markdown_and_pages() {
    let said = "Inputs: standard input; label: y; positive: 1; weight: new; where: country!=jp and old";
    for command in commands() {
        for format in ["table", "markdown"] {
            let output = on_rows(&command, &format!("{FLAGS} --format {format}"));
            assert!(
                printed(&output, 0).lines().take(3).any(|line| line.starts_with(said)),
                "{command} {format}"
            );
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    printed(&on_rows(EVAL, &format!("{FLAGS} --html {}", page.display())), 0);
    assert!(std::fs::read_to_string(page).unwrap().contains(said));
}
