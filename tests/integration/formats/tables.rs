//! What people read, on a terminal and as Markdown.

use super::{CURVE, EVAL, THRESHOLD, assert_line_starts, on_rows};
use crate::command::{json, printed, run_on_text, squeezed};

fn table(command: &str, flags: &str) -> String {
    printed(&on_rows(command, flags), 0).to_owned()
}

#[test]
fn the_whole_is_unchanged_and_each_slice_takes_one_line() {
    let (whole, sliced) = (table(EVAL, ""), table(EVAL, "--by country"));
    let added = squeezed(sliced.strip_prefix(&whole).unwrap());
    assert_eq!(added.len(), 8, "{sliced}");
    assert!(added[1].starts_with("old by country: 4 slices"), "{sliced}");
    let starts = [
        "country Rows Positives ROC AUC",
        "de 4 2 0.75",
        "jp 1 0 undefined",
        "us 4 2 0.25",
        "(null) 2 1 1.0",
    ];
    assert!(added[3..].iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{sliced}");

    let report = json(&on_rows(EVAL, "--by country --format json"));
    assert!(added[5].ends_with(report["results"][2]["undefined"]["roc_auc"].as_str().unwrap()), "{sliced}");
}

#[test]
fn each_score_and_slicing_has_a_table() {
    let text = table(EVAL, "--score new --by device --by country,device --gauc user");
    let titles: Vec<_> = text.lines().filter_map(|line| Some(line.split_once(" slices;")?.0)).collect();
    let wanted = ["old", "new"]
        .map(|score| [format!("{score} by device: 2"), format!("{score} by country and device: 6")]);
    assert_eq!(titles, wanted.concat());
    assert_line_starts(&text, "country device Rows Positives ROC AUC GAUC Coverage");
    assert_line_starts(&text, "us phone 2 1 0.000000 0.000000 1.000000");
}

#[test]
fn intervals_stand_beside_their_metrics() {
    let result = &json(&on_rows(EVAL, "--ci 0.995 --format json"))["results"][0];
    let point = &result["thresholds"][0];
    let text = squeezed(&table(EVAL, "--ci 0.995")).join("\n");
    assert!(text.contains("99.5% interval"), "{text}");
    for (title, value, interval) in [
        ("ROC AUC", &result["metrics"]["roc_auc"], &result["intervals"]["roc_auc"]),
        ("Log loss", &result["metrics"]["log_loss"], &result["intervals"]["log_loss"]),
        (
            "Average precision",
            &result["metrics"]["average_precision"],
            &result["intervals"]["average_precision"],
        ),
        (
            "Calibration ratio",
            &result["metrics"]["calibration_ratio"],
            &result["intervals"]["calibration_ratio"],
        ),
        ("MCC", &point["mcc"], &point["intervals"]["mcc"]),
        ("Recall", &point["recall"], &point["intervals"]["recall"]),
    ] {
        let [value, low, high] =
            [value, &interval["low"], &interval["high"]].map(|end| end.as_f64().unwrap());
        assert!(text.contains(&format!("{title} {value:.6} {low:.6} to {high:.6}")), "{title}: {text}");
    }
}

#[test]
fn with_many_thresholds_the_ends_of_intervals_stand_under_their_rates() {
    let flags = "--ci 0.9 --threshold 0.3 --threshold 0.5 --threshold 0.7";
    let point = &json(&on_rows(EVAL, &format!("{flags} --format json")))["results"][0]["thresholds"][1];
    let lines = squeezed(&table(EVAL, flags));
    let place = lines.iter().position(|line| line.starts_with("0.5 ")).unwrap();
    for (line, end) in lines[place + 1..].iter().zip(["low", "high"]) {
        let [first, last] =
            ["accuracy", "lr_negative"].map(|rate| point["intervals"][rate][end].as_f64().unwrap());
        assert!(
            line.starts_with(&format!("90% {end} {first:.6} ")) && line.ends_with(&format!(" {last:.6}")),
            "{line}"
        );
    }
}

#[test]
fn threshold_names_its_goal_and_shows_it_for_each_slice() {
    let text = table(THRESHOLD, "--maximize accuracy --subject-to recall>=1 --by device");
    assert_line_starts(&text, "old: highest accuracy with recall>=1");
    assert_line_starts(&text, "At threshold 0.2 ");
    assert_line_starts(&text, "device Threshold Precision Recall FPR F1 Accuracy TP FP FN TN");
    assert_line_starts(&text, "desk 0.4 1.000000 1.000000 0.000000 1.000000 1.000000 2 0 0 3");
    let text = table(THRESHOLD, "--minimize cost --cost-fp 1 --cost-fn 5");
    assert!(squeezed(&text).iter().any(|line| line.ends_with("Cost 3")), "{text}");
}

#[test]
fn markdown_has_the_cells_of_the_terminal() {
    let words = |text: String| {
        let text = text.replace(['|', '#'], " ").replace(":--", "").replace("--:", "");
        text.split_whitespace().map(String::from).collect::<Vec<_>>()
    };
    let [terminal, markdown] =
        ["table", "markdown"].map(|format| table(CURVE, &format!("--by device --format {format}")));
    assert!(
        markdown.contains("### old where device=desk\n\n| threshold | fpr | tpr |\n|--:|--:|--:|\n| inf | ")
    );
    assert_eq!(words(markdown), words(terminal));
    assert!(table(EVAL, "--format markdown").contains("|:--|--:|\n| ROC AUC | 0.800000 |\n"));
}

#[test]
fn wide_characters_align_and_long_values_keep_both_ends() {
    let long = format!("start{}end", "-".repeat(500));
    let input = format!("y,s,city\n1,0.9,東京\n1,0.9,Kyiv\n1,0.9,Sa\u{303}oP\n1,0.9,{long}\n");
    let output = run_on_text("eval - --label y --score s --by city", &input);
    let after =
        |value| printed(&output, 0).lines().find_map(|line| line.strip_prefix("  ")?.strip_prefix(value));
    // Each of the three is four columns wide.
    assert_eq!([after("東京").unwrap(), after("Sa\u{303}oP").unwrap()], [after("Kyiv").unwrap(); 2]);
    let rest = after("start").unwrap().split(' ').next().unwrap();
    assert!(rest.contains('…') && rest.ends_with("-end") && rest.len() < 50, "{rest}");
}
