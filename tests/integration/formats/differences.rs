//! The tables of `compare`, and when they name a better model.

use super::{COMPARE, assert_line_starts, column, line_of, on_rows, sheet};
use crate::command::{json, printed, run_line, run_on_text, squeezed};

#[test]
fn compare_leads_with_the_differences() {
    let output = on_rows(COMPARE, "");
    let text = printed(&output, 0);
    let lines = squeezed(text);
    let columns = "Baseline Candidate Difference 95% interval Relative Better is Better p";
    assert_eq!(lines[4], "Baseline: old; candidate: new");
    assert_eq!(lines[6], "new minus old: 5 positive, 6 negative");
    assert_eq!(lines[8], format!("Metric {columns}"));
    assert!(lines[9].starts_with("ROC AUC 0.800000 1.000000 +0.200000 -0.0"), "{text}");
    assert!(lines[9].contains(" +25.00% higher unclear"), "{text}");
    assert_line_starts(text, &format!("At threshold 0.5 {columns}"));
    assert_line_starts(text, "Recall 0.600000 1.000000 +0.400000 -0.0");
    assert_line_starts(text, "Metric old (baseline) 95% interval new 95% interval");
}

#[test]
fn a_difference_without_a_p_names_no_better_model() {
    let input = format!("y,old,new\n{}", "1,2,8\n0,8,2\n".repeat(3));
    assert!(json(&run_on_text(&format!("{COMPARE} --format json"), &input))["results"][0]["delta"]["roc_auc"]["p"].is_null());
    assert!(line_of(printed(&run_on_text(COMPARE, &input), 0), "ROC AUC").ends_with("higher unclear"));
}

#[test]
fn several_candidates_are_ranked_with_their_verdicts() {
    let input = "y,old,bad,good\n1,0.6,0.1,0.9\n1,0.3,0.2,0.8\n0,0.4,0.8,0.2\n0,0.2,0.9,0.1\n";
    let line =
        "compare - --label y --baseline old --candidate bad --candidate good --require delta.roc_auc>0";
    let lines = squeezed(printed(&run_on_text(line, input), 1));
    let place = lines.iter().position(|line| line.starts_with("Candidate Rank Gates ROC AUC")).unwrap();
    assert!(lines[place + 1].starts_with("good 1 pass 1.000000 +0.250000"), "{lines:#?}");
    assert!(lines[place + 2].starts_with("bad 2 FAIL 0.000000 -0.750000"), "{lines:#?}");
}

#[test]
fn two_samples_are_named_and_either_may_lack_a_slice() {
    let command = "compare - --label y --score old --where device=phone --against-where device=desk";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rows.csv"), super::ROWS).unwrap();
    let report = |flags: &str| {
        let line = format!("{} --by country --at fpr<=0.5 {flags}", command.replace(" - ", " rows.csv "));
        printed(&run_line(folder.path(), &line, b""), 0).to_owned()
    };
    let text = report("--threshold 0.5 --output r.md --output r.xml --output r.metrics.json");
    assert_line_starts(&text, "Baseline: rows.csv where device=desk; 2 positive, 3 negative");
    assert_line_starts(&text, "Candidate: rows.csv where device=phone; 3 positive, 3 negative");
    assert!(line_of(&text, "jp 1 ").ends_with("the candidate has no rows here"), "{text}");
    assert!(line_of(&text, "(null) 0 ").ends_with("the baseline has no rows here"), "{text}");

    let rows = sheet(&report("--format csv"));
    assert_eq!(column(&rows, "baseline.rows"), ["5", "2", "1", "2", "0"]);
    assert_eq!(column(&rows, "candidate.rows"), ["6", "2", "0", "2", "2"]);
    assert_eq!(
        [&rows[4]["baseline.roc_auc"], &rows[4]["candidate.roc_auc"], &rows[4]["delta.roc_auc"]],
        ["", "1.0", ""]
    );
}

#[test]
fn the_better_model_follows_the_direction_of_each_metric() {
    for (baseline, candidate, better) in
        [("old", "new", "candidate"), ("new", "old", "baseline"), ("old", "old", "neither")]
    {
        let flags = format!("--baseline {baseline} --candidate {candidate} --gauc user");
        let output = on_rows("compare - --label y --ci 0.1", &flags);
        let text = printed(&output, 0);
        for (direction, metrics) in [
            ("higher", ["ROC AUC", "Average precision", "GAUC", "F1"]),
            ("lower", ["Log loss", "Normalized entropy", "Brier score", "FPR"]),
        ] {
            for metric in metrics {
                assert!(line_of(text, metric).contains(&format!("{direction} {better}")), "{metric}: {text}");
            }
        }
        let of_ratio = line_of(text, "Calibration ratio");
        assert!(
            of_ratio.contains(" to ") && !of_ratio.contains("er ") && !of_ratio.contains(better),
            "{of_ratio}"
        );
    }
}

/// In each slice, `new` ranks so many of 20 positives right that `old` ranks wrong, and so many the other way round.
/// The scores are not probabilities, which leaves ROC AUC alone in the table.
fn slices(changes: &[(&str, usize, usize)]) -> String {
    let slice = |&(name, mended, broken): &(&str, usize, usize)| {
        let rows = [("0,5,5", 20), ("1,2,8", mended), ("1,8,2", broken), ("1,8,8", 20 - mended - broken)];
        rows.map(|(row, copies)| format!("{row},{name}\n").repeat(copies)).concat()
    };
    format!("y,old,new,part\n{}", changes.iter().map(slice).collect::<String>())
}

#[test]
fn in_a_slice_the_better_model_goes_by_q() {
    let input = slices(&[
        ("up", 12, 0),
        ("down", 0, 12),
        ("lucky", 4, 0),
        ("same", 0, 0),
        ("a", 1, 1),
        ("b", 1, 1),
        ("c", 1, 1),
    ]);
    let compare = |flags: &str| run_on_text(&format!("{COMPARE} --by part {flags}"), &input);
    let report = json(&compare("--format json"));
    let lucky =
        report["results"].as_array().unwrap().iter().find(|result| result["slice"]["part"] == "lucky");
    let [low, p, q] = ["low", "p", "q"].map(|key| lucky.unwrap()["delta"]["roc_auc"][key].as_f64().unwrap());
    assert!(low > 0.0 && p < 0.05 && (0.05..0.1).contains(&q), "{low} {p} {q}");

    for (level, limit, of_lucky) in [("0.95", "0.05", "unclear"), ("0.9", "0.1", "candidate")] {
        let output = compare(&format!("--ci {level}"));
        let text = printed(&output, 0);
        let of_lucky = format!("{q:.4} {of_lucky}");
        for (part, end) in
            [("up ", "candidate"), ("down ", "baseline"), ("same ", "neither"), ("lucky ", &of_lucky)]
        {
            assert!(line_of(text, part).ends_with(end), "{part}: {text}");
        }
        assert!(
            line_of(text, "A model is better in a slice only if q").ends_with(&format!(" under {limit}.")),
            "{text}"
        );
    }
}
