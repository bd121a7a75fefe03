//! What people read, on a terminal and as Markdown.

use super::{COMPARE, CURVE, EVAL, THRESHOLD, assert_line_starts, on_rows};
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
        ("Recall", &point["recall"], &point["intervals"]["recall"]),
    ] {
        let [value, low, high] =
            [value, &interval["low"], &interval["high"]].map(|end| end.as_f64().unwrap());
        assert!(text.contains(&format!("{title} {value:.6} {low:.6} to {high:.6}")), "{title}: {text}");
    }
}

#[test]
fn compare_leads_with_the_differences() {
    let text = table(COMPARE, "");
    let lines = squeezed(&text);
    assert_eq!(lines[3], "new minus old: 5 positive, 6 negative");
    assert_eq!(lines[5], "Metric Difference 95% interval Better is Better model z p");
    assert!(lines[6].starts_with("ROC AUC +0.200000 -0.0") && lines[6].contains("higher unclear"), "{text}");
    assert_line_starts(&text, "Baseline: old");
    assert_line_starts(&text, "Candidate: new");
}

#[test]
fn the_better_model_follows_the_direction_of_each_metric() {
    for (baseline, candidate, better) in
        [("old", "new", "candidate"), ("new", "old", "baseline"), ("old", "old", "neither")]
    {
        let text =
            table("compare - --label y --ci 0.5", &format!("--baseline {baseline} --candidate {candidate}"));
        for (line, direction) in squeezed(&text)[6..].iter().zip(["higher", "lower", "lower"]) {
            assert!(line.contains(&format!("{direction} {better}")), "{text}");
        }
    }
}

#[test]
fn threshold_names_its_goal_and_shows_it_for_each_slice() {
    let text = table(THRESHOLD, "--maximize accuracy --subject-to recall>=1 --by device");
    assert_line_starts(&text, "old: highest accuracy with recall>=1");
    assert_line_starts(&text, "At threshold 0.2 ");
    assert_line_starts(&text, "device Threshold Precision Recall FPR F1 Accuracy TP FP FN TN");
    assert_line_starts(&text, "desk 0.4 1.000000 1.000000 0.000000 1.000000 1.000000 2 0 0 3");
    assert_line_starts(&table(THRESHOLD, "--minimize cost --cost-fp 1 --cost-fn 5"), "Cost: 3");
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
