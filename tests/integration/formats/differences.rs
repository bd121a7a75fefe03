//! The tables of `compare`, and when they name a better model.

use super::{COMPARE, assert_line_starts, on_rows};
use crate::command::{json, printed, run_on_text, squeezed};

fn line_of(text: &str, start: &str) -> String {
    squeezed(text)
        .into_iter()
        .find(|line| line.starts_with(start))
        .unwrap_or_else(|| panic!("{start}: {text}"))
}

#[test]
fn compare_leads_with_the_differences() {
    let output = on_rows(COMPARE, "");
    let text = printed(&output, 0);
    let lines = squeezed(text);
    assert_eq!(lines[4], "new minus old: 5 positive, 6 negative");
    assert_eq!(lines[6], "Metric Difference 95% interval Better is Better model z p");
    assert!(lines[7].starts_with("ROC AUC +0.200000 -0.0") && lines[7].contains("higher unclear"), "{text}");
    assert_line_starts(text, "At threshold 0.5 Difference 95% interval Better is Better model z p");
    assert_line_starts(text, "Recall +0.400000 -0.0");
    assert_line_starts(text, "Baseline: old");
    assert_line_starts(text, "Candidate: new");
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
